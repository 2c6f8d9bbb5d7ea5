//! Databases.

use tokio::sync::Mutex;
use tokio_postgres::Client;
use xcl::{Context, Entity, Presence, Provider, ProviderError, Ref};

use crate::server::{Name, Server, connect};

/// A database's options and privileges are one row, and the server refuses the second of two changes to it that overlap.
pub static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

/// A database. The server knows it by `name`, so its block can be renamed.
#[derive(Clone, Entity)]
pub struct Database {
    #[xcl(label)]
    label: String,
    #[xcl(replace)]
    pub server: Ref<Server>,
    #[xcl(replace)]
    pub name: Name,
    owner: Name,
    /// -1 for no limit.
    #[xcl(default = -1)]
    connection_limit: i32,
    #[xcl(computed)]
    oid: Option<u32>,
}

async fn refresh(client: &Client, database: &mut Database) -> Result<Presence, ProviderError> {
    let query = "SELECT oid, pg_get_userbyid(datdba)::text, datconnlimit FROM pg_database WHERE datname = $1";
    let Some(row) = client.query_opt(query, &[&database.name.0]).await? else { return Ok(Presence::Gone) };
    database.oid = Some(row.try_get(0)?);
    database.owner = Name(row.try_get(1)?);
    database.connection_limit = row.try_get(2)?;
    Ok(Presence::Found)
}

pub struct Databases;

impl Provider for Databases {
    type Entity = Database;

    async fn create(&self, cx: &Context, database: &mut Database) -> Result<(), ProviderError> {
        let client = connect(cx, &database.server).await?;
        let Database { name, owner, connection_limit, .. } = &database;
        // If the database exists already this fails, and nothing is claimed: xcl will never drop it.
        client
            .batch_execute(&format!("CREATE DATABASE {name} OWNER {owner} CONNECTION LIMIT {connection_limit}"))
            .await?;
        // From here on it is xcl's own, even if the process is killed.
        cx.claim(database).await?;
        refresh(&client, database).await.map(drop)
    }

    async fn read(&self, cx: &Context, database: &mut Database) -> Result<Presence, ProviderError> {
        refresh(&connect(cx, &database.server).await?, database).await
    }

    async fn update(&self, cx: &Context, _: &Database, new: &mut Database) -> Result<(), ProviderError> {
        let Database { server, name, owner, connection_limit, .. } = &new;
        let statements = format!(
            "ALTER DATABASE {name} OWNER TO {owner}; ALTER DATABASE {name} CONNECTION LIMIT {connection_limit}"
        );
        let _turn = ONE_AT_A_TIME.lock().await;
        Ok(connect(cx, server).await?.batch_execute(&statements).await?)
    }

    async fn destroy(&self, cx: &Context, database: &Database) -> Result<(), ProviderError> {
        let statement = format!("DROP DATABASE IF EXISTS {}", database.name);
        Ok(connect(cx, &database.server).await?.batch_execute(&statement).await?)
    }
}
