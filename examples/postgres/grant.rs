//! What a role may do with a database.

use std::collections::BTreeSet;

use tokio_postgres::error::SqlState;
use xcl::{Choice, Context, Entity, Presence, Provider, ProviderError, Ref};

use crate::database::{Database, ONE_AT_A_TIME};
use crate::server::{Name, connect};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Choice)]
enum Privilege {
    Connect,
    Create,
    Temporary,
}

const KEYWORDS: [(Privilege, &str); 3] =
    [(Privilege::Connect, "CONNECT"), (Privilege::Create, "CREATE"), (Privilege::Temporary, "TEMPORARY")];

/// All the privileges of one role on one database. It is made again whenever its database is.
#[derive(Clone, Entity)]
pub struct Grant {
    #[xcl(label)]
    label: String,
    #[xcl(replace)]
    database: Ref<Database>,
    #[xcl(replace)]
    role: Name,
    privileges: BTreeSet<Privilege>,
}

/// Gives the role just these privileges. The statements are one transaction.
async fn set(cx: &Context, grant: &Grant, privileges: &BTreeSet<Privilege>) -> Result<(), ProviderError> {
    let (Database { server, name, .. }, role) = (cx.resolve(&grant.database)?, &grant.role);
    let mut statements = format!("REVOKE ALL ON DATABASE {name} FROM {role};");
    for (_, keyword) in KEYWORDS.iter().filter(|(privilege, _)| privileges.contains(privilege)) {
        statements += &format!("GRANT {keyword} ON DATABASE {name} TO {role};");
    }
    let _turn = ONE_AT_A_TIME.lock().await;
    let done = connect(cx, server).await?.batch_execute(&statements).await;
    match done.as_ref().err().and_then(tokio_postgres::Error::code) {
        // A role or a database that is gone has no privileges to lose.
        Some(&SqlState::UNDEFINED_OBJECT | &SqlState::UNDEFINED_DATABASE) if privileges.is_empty() => Ok(()),
        _ => Ok(done?),
    }
}

pub struct Grants;

impl Provider for Grants {
    type Entity = Grant;

    /// Privileges that are there already are someone else's, and a destroy would revoke them.
    async fn create(&self, cx: &Context, grant: &mut Grant) -> Result<(), ProviderError> {
        let mut present = grant.clone();
        if self.read(cx, &mut present).await? == Presence::Found && !present.privileges.is_empty() {
            return Err(format!("{} has privileges on this database already", grant.role).into());
        }
        set(cx, grant, &grant.privileges).await
    }

    async fn read(&self, cx: &Context, grant: &mut Grant) -> Result<Presence, ProviderError> {
        let database = cx.resolve(&grant.database)?;
        let query = "SELECT array(SELECT privilege_type FROM aclexplode(datacl) WHERE grantee = pg_roles.oid)
            FROM pg_database, pg_roles WHERE datname = $1 AND rolname = $2";
        let row = connect(cx, &database.server).await?.query_opt(query, &[&database.name.0, &grant.role.0]).await?;
        let Some(row) = row else { return Ok(Presence::Gone) };
        let held: Vec<&str> = row.try_get(0)?;
        let held = KEYWORDS.into_iter().filter(|(_, keyword)| held.contains(keyword));
        grant.privileges = held.map(|(privilege, _)| privilege).collect();
        Ok(Presence::Found)
    }

    async fn update(&self, cx: &Context, _: &Grant, new: &mut Grant) -> Result<(), ProviderError> {
        set(cx, new, &new.privileges).await
    }

    async fn destroy(&self, cx: &Context, grant: &Grant) -> Result<(), ProviderError> {
        set(cx, grant, &BTreeSet::new()).await
    }
}
