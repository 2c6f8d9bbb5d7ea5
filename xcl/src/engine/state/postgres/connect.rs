//! Connects to the first server of the settings that answers, and whose session is of the wanted kind.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustls::AlertDescription;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Config, Error, NoTls, SimpleQueryMessage};
use xcl_core::diagnostic::Problem;

use super::servers::{Server, servers};
use super::settings::{Settings, default_file, invalid};
use super::{describe, password_file, refusal, tls, unusable};

/// The options that the client library reads itself, each with its name there and our default. With these keep-alives
/// a server that vanishes is noticed within a minute.
const PASSED_ON: [(&str, &str, Option<&str>); 12] = [
    ("application_name", "application_name", None),
    ("channel_binding", "channel_binding", None),
    ("dbname", "dbname", None),
    ("keepalives", "keepalives", None),
    ("keepalives_count", "keepalives_retries", Some("3")),
    ("keepalives_idle", "keepalives_idle", Some("30")),
    ("keepalives_interval", "keepalives_interval", Some("10")),
    ("keepalives_retries", "keepalives_retries", None),
    ("options", "options", None),
    ("sslnegotiation", "sslnegotiation", None),
    ("tcp_user_timeout", "tcp_user_timeout", Some("60000")),
    ("user", "user", None),
];

/// Finds what is wrong with the settings without connecting.
pub(super) fn check(settings: &Settings) -> Result<(), Problem> {
    let mode = ssl_mode(settings);
    if settings.get("sslnegotiation") == Some("direct") && mode != SslMode::Require {
        return Err(invalid("`sslnegotiation=direct` needs the `sslmode` require, verify-ca or verify-full"));
    }
    if settings.get("sslrootcert") == Some("system") && mode == SslMode::Prefer {
        return Err(invalid("`sslrootcert=system` needs the `sslmode` verify-full, or a server could offer no TLS"));
    }
    servers(settings)?;
    timeout(settings)?;
    common_config(settings).map(drop)
}

pub(super) async fn connect(settings: &Settings) -> Result<Client, Problem> {
    let rounds = match settings.get("target_session_attrs").unwrap_or("any") {
        "prefer-standby" => vec!["standby", "any"],
        session => vec![session],
    };
    let servers = servers(settings)?;
    let mut search = Search { settings, limit: timeout(settings)?, failures: Vec::new(), notes: Vec::new() };
    for session in rounds {
        search.failures.clear();
        for server in &servers {
            if let Some(client) = search.try_server(server, session).await? {
                return Ok(client);
            }
        }
    }
    Err(search.notes.into_iter().fold(refusal(search.failures.join("; ")), Problem::note))
}

/// The attempts to connect. A method gives `None` if its attempt has failed, and an error if no other could succeed.
struct Search<'a> {
    settings: &'a Settings,
    /// How long one address may take.
    limit: Duration,
    /// Why each attempt has failed, without repeats.
    failures: Vec<String>,
    /// What the user can do about the failures.
    notes: Vec<String>,
}

impl Search<'_> {
    fn fail(&mut self, why: String) {
        if !self.failures.contains(&why) {
            self.failures.push(why);
        }
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn time_out(&mut self) {
        self.fail(format!("the connection timed out: no answer within {} s", self.limit.as_secs()));
        self.note("`connect_timeout` sets that time".to_owned());
    }

    async fn try_server(&mut self, server: &Server, session: &str) -> Result<Option<Client>, Problem> {
        let mut addresses = Vec::new();
        match tokio::time::timeout(self.limit, server.resolve(self.settings)).await {
            Ok(Ok(found)) => addresses = found,
            Ok(Err(error)) => self.fail(format!("error connecting to server: {error}")),
            Err(_) => self.time_out(),
        }
        for address in &addresses {
            match tokio::time::timeout(self.limit, self.try_address(address, session)).await {
                Ok(Ok(None)) => {}
                Ok(result) => return result,
                Err(_) => self.time_out(),
            }
        }
        Ok(None)
    }

    async fn try_address(&mut self, server: &Server, session: &str) -> Result<Option<Client>, Problem> {
        let Some(client) = self.log_in(server).await? else { return Ok(None) };
        match is_session_of_kind(&client, session).await {
            Ok(true) => return Ok(Some(client)),
            Ok(false) => self.fail(format!("the session is not `{session}`, which `target_session_attrs` asks for")),
            Err(error) => self.fail(describe(&error)),
        }
        Ok(None)
    }

    async fn log_in(&mut self, server: &Server) -> Result<Option<Client>, Problem> {
        let mut config = self.config(server)?;
        // libpq never encrypts a local socket.
        let mode = if server.is_socket() { SslMode::Disable } else { ssl_mode(self.settings) };
        if mode != SslMode::Disable {
            match config.ssl_mode(mode).connect(tls::connector(self.settings).map_err(refusal)?).await {
                Ok((client, connection)) => {
                    tokio::spawn(connection);
                    return Ok(Some(client));
                }
                Err(error) => {
                    self.fail(describe(&error));
                    if let Some(explanation) = tls_error(&error).and_then(tls::explain) {
                        self.note(explanation.to_owned());
                    }
                    if mode == SslMode::Require || !is_refusal_of_tls(&error) {
                        return Ok(None);
                    }
                }
            }
        }
        match config.ssl_mode(SslMode::Disable).connect(NoTls).await {
            Ok((client, connection)) => {
                tokio::spawn(connection);
                Ok(Some(client))
            }
            Err(error) => {
                self.fail(describe(&error));
                Ok(None)
            }
        }
    }

    /// The client library's settings for one server, with the password for it.
    fn config(&mut self, server: &Server) -> Result<Config, Problem> {
        let mut config = common_config(self.settings)?;
        config.host(server.name()).port(server.port);
        if let Some(address) = server.address {
            config.hostaddr(address);
        }
        let file = self.settings.get("passfile").map(PathBuf::from).or_else(|| default_file(".pgpass", "pgpass.conf"));
        match (self.settings.get("password"), file) {
            (Some(password), _) => _ = config.password(password),
            (None, Some(file)) if password_file::is_open_to_others(&file) => {
                self.note(format!("{} is ignored, since others can read it; give it mode 0600", file.display()));
            }
            (None, Some(file)) => _ = password_from(&file, &config, server).map(|password| config.password(password)),
            (None, None) => {}
        }
        Ok(config)
    }
}

fn ssl_mode(settings: &Settings) -> SslMode {
    match settings.get("sslmode") {
        Some("disable") => SslMode::Disable,
        None | Some("allow" | "prefer") => SslMode::Prefer,
        Some(_) => SslMode::Require,
    }
}

fn io_error(error: &Error) -> Option<&io::Error> {
    std::error::Error::source(error)?.downcast_ref()
}

fn tls_error(error: &Error) -> Option<&rustls::Error> {
    io_error(error)?.get_ref()?.downcast_ref()
}

/// Whether the server has turned down a connection with TLS, so that `prefer` tries one without.
///
/// libpq tries again after more than this. But a wrong password must not be sent again in the clear. And where rustls
/// refuses a certificate or shares no algorithm with the server, libpq may well encrypt, so the user has to be told.
fn is_refusal_of_tls(error: &Error) -> bool {
    match (tls_error(error), io_error(error)) {
        (Some(rustls::Error::AlertReceived(alert)), _) => *alert != AlertDescription::HandshakeFailure,
        (Some(rustls::Error::InvalidMessage(_)), _) => true,
        (_, Some(error)) => matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset),
        // No line of pg_hba.conf lets the client in.
        (_, None) => error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION),
    }
}

/// `kind` is a value of `target_session_attrs`.
async fn is_session_of_kind(client: &Client, kind: &str) -> Result<bool, Error> {
    let query = match kind {
        "read-write" => "SELECT pg_catalog.current_setting('transaction_read_only') = 'off'",
        "read-only" => "SELECT pg_catalog.current_setting('transaction_read_only') = 'on'",
        "primary" => "SELECT NOT pg_catalog.pg_is_in_recovery()",
        "standby" => "SELECT pg_catalog.pg_is_in_recovery()",
        _ => return Ok(true),
    };
    let is_yes = |message: &SimpleQueryMessage| match message {
        SimpleQueryMessage::Row(row) => matches!(row.try_get(0), Ok(Some("t"))),
        _ => false,
    };
    Ok(client.simple_query(query).await?.iter().any(is_yes))
}

fn common_config(settings: &Settings) -> Result<Config, Problem> {
    let mut pairs = Vec::new();
    for (name, passed_as, default) in PASSED_ON {
        if let Some(value) = settings.get(name).or(default) {
            pairs.push(format!("{passed_as}='{}'", value.replace('\\', r"\\").replace('\'', r"\'")));
        }
    }
    // The library's error names the option, and not its value.
    pairs.join(" ").parse().map_err(unusable)
}

fn timeout(settings: &Settings) -> Result<Duration, Problem> {
    let seconds = settings.get("connect_timeout").map_or(Ok(30), str::parse::<i32>);
    match seconds.map_err(|_| invalid("`connect_timeout` is a number of seconds"))? {
        ..=0 => Ok(Duration::MAX),
        seconds => Ok(Duration::from_secs(seconds as u64)),
    }
}

fn password_from(file: &Path, config: &Config, server: &Server) -> Option<String> {
    let user = config.get_user().map(String::from).or_else(|| whoami::username().ok())?;
    let database = config.get_dbname().unwrap_or(&user);
    password_file::find(file, [server.name_in_password_file(), &server.port.to_string(), database, &user])
}
