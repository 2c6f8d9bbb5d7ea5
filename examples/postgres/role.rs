//! Roles, and the lookup of a role's members.

use postgres_protocol::escape::escape_literal;
use postgres_protocol::password::scram_sha_256;
use xcl::{Context, Entity, Lookup, Presence, Provider, ProviderError, Ref, Sensitive};

use crate::server::{Name, Server, connect};

/// A user or a group.
#[derive(Clone, Entity)]
pub struct Role {
    #[xcl(label)]
    label: String,
    #[xcl(replace)]
    server: Ref<Server>,
    #[xcl(replace)]
    name: Name,
    #[xcl(default = true)]
    login: bool,
    /// The server keeps only a hash, so a change that is made there is not noticed.
    password: Option<Sensitive<String>>,
}

impl Role {
    /// The password is hashed here, which keeps it out of the server's log.
    fn options(&self) -> String {
        let hash = self.password.as_ref().map(|password| escape_literal(&scram_sha_256(password.reveal().as_bytes())));
        format!("{} PASSWORD {}", if self.login { "LOGIN" } else { "NOLOGIN" }, hash.as_deref().unwrap_or("NULL"))
    }
}

pub struct Roles;

impl Provider for Roles {
    type Entity = Role;

    /// One statement makes the role whole or not at all, so there is nothing to claim before it ends.
    async fn create(&self, cx: &Context, role: &mut Role) -> Result<(), ProviderError> {
        let statement = format!("CREATE ROLE {} {}", role.name, role.options());
        Ok(connect(cx, &role.server).await?.batch_execute(&statement).await?)
    }

    async fn read(&self, cx: &Context, role: &mut Role) -> Result<Presence, ProviderError> {
        let query = "SELECT rolcanlogin FROM pg_roles WHERE rolname = $1";
        let Some(row) = connect(cx, &role.server).await?.query_opt(query, &[&role.name.0]).await? else {
            return Ok(Presence::Gone);
        };
        role.login = row.try_get(0)?;
        Ok(Presence::Found)
    }

    async fn update(&self, cx: &Context, _: &Role, new: &mut Role) -> Result<(), ProviderError> {
        let statement = format!("ALTER ROLE {} {}", new.name, new.options());
        Ok(connect(cx, &new.server).await?.batch_execute(&statement).await?)
    }

    async fn destroy(&self, cx: &Context, role: &Role) -> Result<(), ProviderError> {
        let statement = format!("DROP ROLE IF EXISTS {}", role.name);
        Ok(connect(cx, &role.server).await?.batch_execute(&statement).await?)
    }
}

/// The members of a role that someone else manages.
#[derive(Clone, Entity)]
pub struct Members {
    #[xcl(label)]
    label: String,
    server: Ref<Server>,
    of: Name,
    #[xcl(computed)]
    names: Vec<String>,
}

impl Lookup for Roles {
    type Entity = Members;

    /// A role that does not exist is an error. As an empty list it would delete all that is repeated over it.
    async fn read(&self, cx: &Context, members: &mut Members) -> Result<(), ProviderError> {
        let query =
            "SELECT array(SELECT pg_get_userbyid(member)::text FROM pg_auth_members WHERE roleid = role.oid ORDER BY 1)
            FROM pg_roles AS role WHERE rolname = $1";
        let row = connect(cx, &members.server).await?.query_opt(query, &[&members.of.0]).await?;
        members.names = row.ok_or_else(|| format!("there is no role {}", members.of))?.try_get(0)?;
        Ok(())
    }
}
