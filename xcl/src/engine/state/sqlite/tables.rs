//! Reads and writes the tables of an SQLite state.

use rusqlite::{Connection, TransactionBehavior};
use xcl_core::diagnostic::Problem;

use crate::engine::state::store::{
    CREATE_TABLES, Commit, Contents, Header, Row, UPGRADE_TABLES, check_format, damaged, overtaken,
};

pub(super) enum Failure {
    Sqlite(rusqlite::Error),
    State(Problem),
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Failure {
        Failure::Sqlite(error)
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        Failure::State(problem)
    }
}

/// A column as text, whatever damage has made of it, so that the row's checksum can name the address.
fn text(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes().unwrap_or_default()).into_owned())
}

fn header(database: &Connection) -> Result<Header, Failure> {
    let number = |query| database.prepare_cached(query)?.query_one([], |row| row.get::<_, i64>(0));
    if number("SELECT count(*) FROM sqlite_schema")? == 0 {
        return Ok(Header::default());
    }
    let format = number("SELECT version FROM xcl_state")?;
    check_format(format)?;
    let query = match format {
        1 => "SELECT lineage, serial, records, '', '' FROM xcl_state",
        _ => "SELECT lineage, serial, records, origin, checksum FROM xcl_state",
    };
    let header = database.prepare_cached(query)?.query_one([], |row| {
        Ok(Header {
            format,
            lineage: text(row, 0)?,
            serial: row.get(1)?,
            count: row.get(2)?,
            origin: text(row, 3)?,
            checksum: text(row, 4)?,
        })
    })?;
    Ok(if format == 1 { header.with_checksum() } else { header })
}

fn rows(database: &Connection, format: i64) -> rusqlite::Result<Vec<Row>> {
    match format {
        0 => Ok(Vec::new()),
        1 => database
            .prepare("SELECT address, record, value FROM xcl_records")?
            .query_map([], |row| Ok(Row::new(row.get(0)?, row.get(1)?, row.get(2)?)))?
            .collect(),
        _ => database
            .prepare("SELECT address, record, value, checksum FROM xcl_records")?
            .query_map([], |row| {
                Ok(Row { address: text(row, 0)?, record: text(row, 1)?, value: text(row, 2)?, checksum: text(row, 3)? })
            })?
            .collect(),
    }
}

pub(super) fn load(database: &mut Connection) -> Result<Contents, Failure> {
    let transaction = database.transaction()?;
    let header = header(&transaction)?;
    let contents = Contents { rows: rows(&transaction, header.format)?, header };
    if transaction.query_row("PRAGMA integrity_check(1)", [], |row| text(row, 0))? != "ok" {
        // A checksum can say where.
        contents.verify()?;
        return Err(damaged("its file fails SQLite's integrity check").into());
    }
    Ok(contents)
}

pub(super) fn commit(database: &mut Connection, commit: &Commit) -> Result<(), Failure> {
    let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if header(&transaction)? != commit.before {
        return Err(overtaken().into());
    }
    match commit.before.format {
        0 => transaction.execute_batch(CREATE_TABLES)?,
        1 => transaction.execute_batch(UPGRADE_TABLES)?,
        _ => {}
    }
    for address in &commit.removed {
        transaction.prepare_cached("DELETE FROM xcl_records WHERE address = ?")?.execute([address])?;
    }
    for Row { address, record, value, checksum } in &commit.written {
        let mut insert = transaction.prepare_cached("INSERT OR REPLACE INTO xcl_records VALUES (?, ?, ?, ?)")?;
        insert.execute((address, record, value, checksum))?;
    }
    let Header { format, lineage, serial, count, origin, checksum } = &commit.after;
    transaction
        .prepare_cached(
            "UPDATE xcl_state SET version = ?, lineage = ?, serial = ?, records = ?, origin = ?, checksum = ?",
        )?
        .execute((format, lineage, serial, count, origin, checksum))?;
    Ok(transaction.commit()?)
}
