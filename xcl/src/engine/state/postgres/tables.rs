//! Finds, locks, reads and writes the tables of a PostgreSQL state.

use std::time::Duration;

use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Error, IsolationLevel, Transaction};
use xcl_core::diagnostic::Problem;

use super::{refusal, unusable};
use crate::engine::state::holder::{Holder, locked};
use crate::engine::state::store::{
    CREATE_TABLES, Commit, Contents, Header, Row, UPGRADE_TABLES, check_format, damaged, overtaken,
};

/// The first key of the advisory lock: "xcl" as a number. The second is a hash of the schema's name.
const LOCK: i32 = 7_889_772;

/// A timeout would end the session, and so free the lock, during a provider's long call. Older servers lack some of
/// them. With keep-alives, the server notices within a minute that a machine is gone, and frees its lock. While a
/// statement waits, it notices that only with the last setting, which not every server has.
const SESSION: &str = "
    SET statement_timeout = 0;
    SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN
        ('idle_session_timeout', 'idle_in_transaction_session_timeout', 'lock_timeout', 'transaction_timeout');
    SET synchronous_commit = on;
    SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
    DO $$ BEGIN
        PERFORM set_config('client_connection_check_interval', '1000', false);
    EXCEPTION WHEN OTHERS THEN NULL;
    END $$";

/// The first schema on the path that has a table of ours, or else the first on the path.
const FIND_SCHEMA: &str = "
    SELECT path.name::text FROM unnest(current_schemas(false)) WITH ORDINALITY AS path (name, place)
    ORDER BY EXISTS (SELECT FROM pg_tables WHERE schemaname = path.name AND tablename IN ('xcl_state', 'xcl_records')) DESC, place
    LIMIT 1";

/// The server leaves a schema off the path, in silence, for a user who may not use it.
const FIND_FORBIDDEN_SCHEMA: &str = r#"
    SELECT schemaname::text FROM pg_tables, regexp_split_to_table(current_setting('search_path'), '\s*,\s*') AS entry
    WHERE tablename = 'xcl_state' AND NOT has_schema_privilege(schemaname, 'USAGE')
        AND (entry = quote_ident(schemaname) OR lower(entry) = schemaname OR (entry = '"$user"' AND schemaname = current_user))
    LIMIT 1"#;

const FIND_HOLDER: &str = "
    SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND classid = $1::int::oid AND objid = hashtext($2)::oid AND objsubid = 2
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

/// Without one, no commit succeeds in a database that publishes all its tables.
const ADD_PRIMARY_KEY: &str = "
    DO $$ BEGIN
        IF NOT EXISTS (SELECT FROM pg_index WHERE indrelid = 'xcl_state'::regclass AND indisprimary) THEN
            ALTER TABLE xcl_state ADD PRIMARY KEY (version);
        END IF;
    END $$";

pub(super) struct Tables {
    client: Client,
    schema: String,
    has_lock: bool,
}

async fn find_text(client: &Client, query: &str) -> Result<Option<String>, Problem> {
    client.query_opt(query, &[]).await.map_err(unusable)?.map(|row| row.try_get(0)).transpose().map_err(unusable)
}

async fn find_schema(client: &Client) -> Result<String, Problem> {
    find_text(client, FIND_SCHEMA).await?.ok_or_else(|| {
        refusal("the search_path names no schema that exists and that this user may use")
            .note("correct its name, or create it: CREATE SCHEMA")
    })
}

impl Tables {
    pub async fn find(client: Client) -> Result<Tables, Problem> {
        client.batch_execute(SESSION).await.map_err(unusable)?;
        if let Some(schema) = find_text(&client, FIND_FORBIDDEN_SCHEMA).await? {
            return Err(refusal(format_args!("the schema `{schema}` holds a state, and this user may not use it"))
                .note("grant USAGE on it, or take it off the search_path"));
        }
        Ok(Tables { schema: find_schema(&client).await?, client, has_lock: false })
    }

    pub async fn lock(&mut self) -> Result<(), Problem> {
        // Every user can read the `application_name` of every session.
        let lock = "SELECT pg_try_advisory_lock($1, hashtext($2)), set_config('application_name', $3, false)";
        let row = self.client.query_one(lock, &[&LOCK, &self.schema, &Holder::this_run().to_text()]).await;
        self.has_lock = row.and_then(|row| row.try_get(0)).map_err(unusable)?;
        if !self.has_lock {
            let holders = self.client.query(FIND_HOLDER, &[&LOCK, &self.schema]).await.unwrap_or_default();
            let holder = holders.first().and_then(|row| Holder::from_text(row.try_get(0).ok()?));
            return Err(locked("PostgreSQL", holder));
        }
        // Another run may have made the tables elsewhere on the path, just before the lock was taken.
        if find_schema(&self.client).await? != self.schema {
            return Err(locked("PostgreSQL", None));
        }
        Ok(())
    }

    /// The lock lasts as long as the connection, whose end is noticed only while the runtime runs.
    pub async fn has_lost_lock(&self) -> bool {
        tokio::time::sleep(Duration::from_millis(1)).await;
        self.has_lock && self.client.is_closed()
    }

    /// Closing the connection frees the lock too, but only some moments later.
    pub async fn unlock(&self) {
        if self.has_lock {
            let unlock = self.client.batch_execute("SELECT pg_advisory_unlock_all()");
            let _ = tokio::time::timeout(Duration::from_secs(5), unlock).await;
        }
    }

    pub async fn load(&mut self) -> Result<Contents, Problem> {
        // From here on a table's name means ours, whichever schemas are created later.
        let pin = "SELECT set_config('search_path', quote_ident($1), false)";
        self.client.execute(pin, &[&self.schema]).await.map_err(unusable)?;
        let start = self.client.build_transaction().isolation_level(IsolationLevel::RepeatableRead).read_only(true);
        let transaction = start.start().await.map_err(unusable)?;
        let number = async |query| transaction.query_one(query, &[]).await?.try_get::<_, i64>(0);
        let tables = "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename IN ('xcl_state', 'xcl_records')";
        let contents = match number(tables).await.map_err(unusable)? {
            0 => Contents::default(),
            1 => return Err(damaged("one of its two tables is missing")),
            _ if number("SELECT count(*) FROM xcl_state").await.map_err(unusable)? != 1 => {
                return Err(damaged("the table xcl_state does not have one row"));
            }
            _ => {
                let format = number("SELECT version FROM xcl_state").await.map_err(unusable)?;
                check_format(format)?;
                read(&transaction, format).await.map_err(unusable)?
            }
        };
        transaction.commit().await.map_err(unusable)?;
        Ok(contents)
    }

    pub async fn commit(&mut self, commit: &Commit) -> Result<(), Problem> {
        match write(&mut self.client, commit).await {
            Ok(true) => Ok(()),
            Ok(false) => Err(overtaken()),
            Err(error) if matches!(error.code(), Some(&SqlState::DUPLICATE_TABLE | &SqlState::DUPLICATE_COLUMN)) => {
                Err(overtaken())
            }
            Err(error) if commit.before.format == 1 && error.code() == Some(&SqlState::INSUFFICIENT_PRIVILEGE) => {
                Err(unusable(error).note("the upgrade from format 1 alters the tables, so their owner must apply once"))
            }
            Err(error) => Err(unusable(error)),
        }
    }
}

async fn read(transaction: &Transaction<'_>, format: i64) -> Result<Contents, Error> {
    let row = transaction.query_one("SELECT * FROM xcl_state", &[]).await?;
    let mut header = Header {
        format,
        lineage: row.try_get("lineage")?,
        serial: row.try_get("serial")?,
        count: row.try_get("records")?,
        ..Header::default()
    };
    header = match format {
        1 => header.with_checksum(),
        _ => Header { origin: row.try_get("origin")?, checksum: row.try_get("checksum")?, ..header },
    };
    let mut rows = Vec::new();
    for row in transaction.query("SELECT * FROM xcl_records", &[]).await? {
        let (address, record, value) = (row.try_get("address")?, row.try_get("record")?, row.try_get("value")?);
        rows.push(match format {
            1 => Row::new(address, record, value),
            _ => Row { address, record, value, checksum: row.try_get("checksum")? },
        });
    }
    Ok(Contents { header, rows })
}

/// Gives `false`, and writes nothing, if the state is no longer the one that the commit starts from.
async fn write(client: &mut Client, commit: &Commit) -> Result<bool, Error> {
    let Commit { before, after, removed, written } = commit;
    let transaction = client.transaction().await?;
    match before.format {
        0 => transaction.batch_execute(CREATE_TABLES).await?,
        1 => transaction.batch_execute(&format!("{UPGRADE_TABLES} {ADD_PRIMARY_KEY}")).await?,
        _ => {}
    }
    let update =
        "UPDATE xcl_state SET version = $1, lineage = $2, serial = $3, records = $4, origin = $5, checksum = $6
        WHERE lineage = $7 AND serial = $8";
    let Header { format, lineage, serial, count, origin, checksum } = after;
    if transaction
        .execute(update, &[format, lineage, serial, count, origin, checksum, &before.lineage, &before.serial])
        .await?
        != 1
    {
        return Ok(false);
    }
    let column = |of: fn(&Row) -> &String| written.iter().map(of).collect::<Vec<_>>();
    let addresses = column(|row| &row.address);
    transaction
        .execute("DELETE FROM xcl_records WHERE address = ANY($1) OR address = ANY($2)", &[removed, &addresses])
        .await?;
    transaction
        .execute(
            "INSERT INTO xcl_records SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[])",
            &[&addresses, &column(|row| &row.record), &column(|row| &row.value), &column(|row| &row.checksum)],
        )
        .await?;
    transaction.commit().await?;
    Ok(true)
}
