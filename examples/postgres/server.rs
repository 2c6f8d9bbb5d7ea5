//! The providers' settings, and the names that go into SQL.

use std::fmt;

use postgres_protocol::escape::escape_identifier;
use tokio_postgres::{Client, NoTls};
use xcl::{Context, Entity, Newtype, ProviderError, Ref, Sensitive};

/// A server, and the account that manages it. Resources name it with a `Ref`, so a new password updates none of them.
#[derive(Clone, Entity)]
pub struct Server {
    #[xcl(label)]
    label: String,
    /// The connection is not encrypted, so this should be the local machine or the directory of a socket.
    #[xcl(default = "localhost")]
    host: String,
    #[xcl(default = 5432)]
    port: u16,
    #[xcl(default = "postgres")]
    user: String,
    password: Sensitive<String>,
}

pub async fn connect(cx: &Context, server: &Ref<Server>) -> Result<Client, ProviderError> {
    let Server { host, port, user, password, .. } = cx.resolve(server)?;
    let mut config = tokio_postgres::Config::new();
    config.host(host).port(*port).user(user).password(password.reveal()).dbname("postgres");
    let (client, connection) = config.connect(NoTls).await?;
    tokio::spawn(connection);
    Ok(client)
}

/// The name of a role or a database. It prints as a quoted identifier, so no name can become SQL.
#[derive(Clone, Newtype)]
pub struct Name(#[xcl(validate = fits)] pub String);

/// The server would cut a longer name short, and it would then be another's.
#[expect(clippy::ptr_arg, reason = "a validator takes the field's own type")]
fn fits(name: &String) -> Result<(), &'static str> {
    if (1..=63).contains(&name.len()) && !name.contains('\0') { Ok(()) } else { Err("a name has 1 to 63 bytes") }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&escape_identifier(&self.0))
    }
}
