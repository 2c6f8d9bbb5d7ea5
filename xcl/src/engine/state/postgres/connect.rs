//! Connects to the first server of the settings that answers.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config};
use xcl_core::diagnostic::Problem;

use super::settings::{Settings, invalid};
use super::tls::{self, Roots, Tls};
use super::{password_file, refusal, unusable};

/// The options that the client library reads itself, each with its name there and our default. With these keep-alives
/// a server that vanishes is noticed within a minute.
const PASSED_ON: [(&str, &str, Option<&str>); 13] = [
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
    ("target_session_attrs", "target_session_attrs", None),
    ("tcp_user_timeout", "tcp_user_timeout", Some("60000")),
    ("user", "user", None),
];

const SSL_MODES: [&str; 6] = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

struct Server {
    /// A name, an address, or the directory of a socket.
    host: String,
    address: Option<std::net::IpAddr>,
    port: u16,
}

/// Finds what is wrong with the settings without connecting.
pub(super) fn check(settings: &Settings) -> Result<(), Problem> {
    if settings.get("sslmode").is_some_and(|mode| !SSL_MODES.contains(&mode)) {
        return Err(invalid(format_args!("`sslmode` is one of {}", SSL_MODES.join(", "))));
    }
    servers(settings)?;
    timeout(settings)?;
    common_config(settings).map(drop)
}

pub(super) async fn connect(settings: &Settings) -> Result<Client, Problem> {
    let mut result = Err(refusal("no server is named"));
    for server in servers(settings)? {
        let limit = timeout(settings)?;
        result = match tokio::time::timeout(limit, connect_to(settings, &server)).await {
            Ok(Ok(client)) => return Ok(client),
            Ok(failure) => failure,
            Err(_) => Err(refusal(format_args!("the connection timed out: no answer within {} s", limit.as_secs()))
                .note("`connect_timeout` sets that time")),
        };
    }
    result
}

async fn connect_to(settings: &Settings, server: &Server) -> Result<Client, Problem> {
    let mut config = common_config(settings)?;
    config.host(&server.host).port(server.port);
    if let Some(address) = server.address {
        config.hostaddr(address);
    }
    let file = settings.get("passfile").map(PathBuf::from).or_else(|| default_file(".pgpass", "pgpass.conf"));
    let password =
        settings.get("password").map(String::from).or_else(|| password_from(file.as_ref()?, &config, server));
    if let Some(password) = &password {
        config.password(password);
    }
    // libpq never encrypts a local socket.
    let mode = if server.host.starts_with('/') { "disable" } else { settings.get("sslmode").unwrap_or("prefer") };
    config.ssl_mode(match mode {
        "disable" => SslMode::Disable,
        "allow" | "prefer" => SslMode::Prefer,
        _ => SslMode::Require,
    });
    let connector = tls::connector(&tls_settings(settings, mode)).map_err(refusal)?;
    match (config.connect(connector).await, file) {
        (Ok((client, connection)), _) => {
            tokio::spawn(connection);
            Ok(client)
        }
        (Err(error), Some(file)) if password.is_none() && password_file::is_open_to_others(&file) => {
            Err(unusable(error)
                .note(format!("{} is ignored, since others can read it; give it mode 0600", file.display())))
        }
        (Err(error), _) => Err(unusable(error)),
    }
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

fn default_host() -> &'static str {
    let directories = ["/var/run/postgresql", "/tmp"].into_iter();
    directories.filter(|_| cfg!(unix)).find(|directory| Path::new(directory).is_dir()).unwrap_or("localhost")
}

fn servers(settings: &Settings) -> Result<Vec<Server>, Problem> {
    let [hosts, addresses, ports] = ["host", "hostaddr", "port"].map(|name| settings.list(name));
    let count = hosts.len().max(addresses.len()).max(1);
    if ![0, 1, count].contains(&ports.len())
        || ![&hosts, &addresses].iter().all(|list| [0, count].contains(&list.len()))
    {
        return Err(invalid("its hosts, addresses and ports differ in number"));
    }
    let mut servers = Vec::new();
    for index in 0..count {
        let [host, address, port] = [hosts.get(index), addresses.get(index), ports.get(index).or(ports.first())]
            .map(|entry| entry.copied().filter(|entry| !entry.is_empty()));
        servers.push(Server {
            host: host.or(address).unwrap_or(default_host()).to_owned(),
            address: address.map(str::parse).transpose().map_err(|_| invalid("`hostaddr` is not an IP address"))?,
            port: port.map_or(Ok(5432), str::parse).map_err(|_| invalid("a port is not a number up to 65535"))?,
        });
    }
    match settings.get("load_balance_hosts") {
        None | Some("disable") => {}
        Some("random") => servers.sort_by_cached_key(|server| RandomState::new().hash_one(&server.host)),
        Some(_) => return Err(invalid("`load_balance_hosts` is disable or random")),
    }
    Ok(servers)
}

/// Where libpq looks for a file of the user's, if there is one.
fn default_file(on_unix: &str, on_windows: &str) -> Option<PathBuf> {
    let path = if cfg!(windows) {
        Path::new(&std::env::var_os("APPDATA")?).join("postgresql").join(on_windows)
    } else {
        std::env::home_dir()?.join(on_unix)
    };
    path.exists().then_some(path)
}

fn password_from(file: &Path, config: &Config, server: &Server) -> Option<String> {
    let user = config.get_user().map(String::from).or_else(|| whoami::username().ok())?;
    let host = if server.host == default_host() { "localhost" } else { &server.host };
    password_file::find(file, [host, &server.port.to_string(), config.get_dbname().unwrap_or(&user), &user])
}

fn tls_settings(settings: &Settings, mode: &str) -> Tls {
    if mode == "disable" {
        return Tls::default();
    }
    let file = |option, name| {
        settings.get(option).map(PathBuf::from).or_else(|| default_file(&format!(".postgresql/{name}"), name))
    };
    let roots = match file("sslrootcert", "root.crt") {
        Some(path) if path == Path::new("system") => Roots::System,
        Some(path) => Roots::File(path),
        None if mode.starts_with("verify") => Roots::System,
        None => Roots::None,
    };
    Tls {
        // Anyone can get a certificate from the system's roots, so without the name they prove nothing.
        checks_name: mode == "verify-full" || matches!(roots, Roots::System),
        roots,
        certificate: file("sslcert", "postgresql.crt"),
        key: file("sslkey", "postgresql.key"),
    }
}
