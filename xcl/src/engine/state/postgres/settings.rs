//! The settings of a connection, read as libpq reads them.
//!
//! The client library's own reader knows neither the environment nor certificates, and cannot say what was left out.
//! No message here quotes a value: any of them may be a piece of a mistyped password.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use xcl_core::diagnostic::{Code, Problem};

/// Each option that is supported, with the variable of the environment that stands for it.
const OPTIONS: [(&str, Option<&str>); 24] = [
    ("application_name", Some("PGAPPNAME")),
    ("channel_binding", Some("PGCHANNELBINDING")),
    ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
    ("dbname", Some("PGDATABASE")),
    ("host", Some("PGHOST")),
    ("hostaddr", Some("PGHOSTADDR")),
    ("keepalives", None),
    ("keepalives_count", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
    ("keepalives_retries", None),
    ("load_balance_hosts", None),
    ("options", Some("PGOPTIONS")),
    ("passfile", Some("PGPASSFILE")),
    ("password", Some("PGPASSWORD")),
    ("port", Some("PGPORT")),
    ("sslcert", Some("PGSSLCERT")),
    ("sslkey", Some("PGSSLKEY")),
    ("sslmode", Some("PGSSLMODE")),
    ("sslnegotiation", Some("PGSSLNEGOTIATION")),
    ("sslrootcert", Some("PGSSLROOTCERT")),
    ("target_session_attrs", Some("PGTARGETSESSIONATTRS")),
    ("tcp_user_timeout", None),
    ("user", Some("PGUSER")),
];

/// Values by libpq's name for the option. None is empty.
#[derive(Clone)]
pub(super) struct Settings(BTreeMap<String, String>);

type Pairs = Vec<(String, String)>;

pub(super) fn invalid(why: impl std::fmt::Display) -> Problem {
    Problem::new(Code::State, format!("the PostgreSQL URL is not valid: {why}"))
        .note("write: postgres://user@host:5432/database?sslmode=verify-full")
}

impl Settings {
    pub fn read(text: &str, environment: impl Fn(&str) -> Option<String>) -> Result<Settings, Problem> {
        let pairs = match text.strip_prefix("postgres://").or(text.strip_prefix("postgresql://")) {
            Some(url) => read_url(url)?,
            None => read_keywords(text)?,
        };
        let mut values = BTreeMap::new();
        let mut follows_password = false;
        for (name, value) in pairs {
            if !OPTIONS.iter().any(|(known, _)| *known == name) {
                return Err(unsupported(&name, follows_password));
            }
            follows_password = name == "password";
            values.insert(name, value);
        }
        values.retain(|_, value| !value.is_empty());
        let names_roots = values.contains_key("sslrootcert");
        for (name, variable) in OPTIONS {
            if let Some(value) = variable.and_then(&environment).filter(|value| !value.is_empty()) {
                values.entry(name.to_owned()).or_insert(value);
            }
        }
        // With `prefer`, a server could go around the check by offering no TLS.
        if names_roots || values.get("sslrootcert").is_some_and(|roots| roots == "system") {
            values.entry("sslmode".to_owned()).or_insert("verify-full".to_owned());
        }
        Ok(Settings(values))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The entries of an option that has one for each host.
    pub fn list(&self, name: &str) -> Vec<&str> {
        self.get(name).map(|list| list.split(',').collect()).unwrap_or_default()
    }
}

/// The options of libpq that are not supported.
const OTHERS: &str = "client_encoding fallback_application_name gssdelegation gssencmode gsslib krbsrvname replication \
    require_auth requirepeer requiressl service ssl_max_protocol_version ssl_min_protocol_version sslcertmode \
    sslcompression sslcrl sslcrldir sslpassword sslsni";

fn unsupported(name: &str, follows_password: bool) -> Problem {
    if follows_password && !OTHERS.split(' ').any(|other| other == name) {
        return invalid("the option after the password is not supported, or the password needs quotes or escapes");
    }
    Problem::new(Code::State, format!("the PostgreSQL option `{name}` is not supported"))
        .suggest(xcl_core::nearest(name, OPTIONS.iter().map(|(known, _)| *known)))
}

fn decode(text: &str) -> Result<String, Problem> {
    Ok(percent_decode_str(text).decode_utf8().map_err(|_| invalid("an escape in it is not UTF-8"))?.into_owned())
}

/// Reads `user:password@host:port,host:port/database?name=value`, where every part may be left out.
fn read_url(url: &str) -> Result<Pairs, Problem> {
    let mut pairs = Vec::new();
    let mut add = |name: &str, value: &str| decode(value).map(|value| pairs.push((name.to_owned(), value)));
    // A password may hold `@`, `/` or `?` as it is, and an option may hold `@`.
    let options_start = url.match_indices('?').map(|(at, _)| at).find(|at| starts_with_option(&url[at + 1..]));
    let mut rest = url;
    if let Some(at) = url[..options_start.unwrap_or(url.len())].rfind('@') {
        let (user, password) = url[..at].split_once(':').unwrap_or((&url[..at], ""));
        add("password", password)?;
        add("user", user)?;
        rest = &url[at + 1..];
    }
    let (rest, options) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<&str>, Vec<&str>) = servers.split(',').map(split_port).unzip();
    if !ports.iter().all(|port| port.bytes().all(|byte| byte.is_ascii_digit())) {
        return Err(invalid("a port is not a number"));
    }
    add("host", &hosts.join(","))?;
    add("port", &if ports.concat().is_empty() { String::new() } else { ports.join(",") })?;
    add("dbname", database)?;
    for option in options.split('&').filter(|option| !option.is_empty()) {
        let (name, value) = option.split_once('=').ok_or_else(|| invalid("an option has no `=`"))?;
        add(name, value)?;
    }
    Ok(pairs)
}

fn starts_with_option(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
}

fn split_port(server: &str) -> (&str, &str) {
    match server.strip_prefix('[').and_then(|ipv6| ipv6.split_once(']')) {
        Some((host, port)) => (host, port.strip_prefix(':').unwrap_or(port)),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

/// Reads `name=value name = 'a value'`. A backslash stands before a quote, a space or itself.
fn read_keywords(text: &str) -> Result<Pairs, Problem> {
    let mut pairs = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (name, after) = rest.split_once('=').unwrap_or_default();
        let name = name.trim_end();
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(invalid("it is neither a postgres:// URL nor a list of `name=value`"));
        }
        let after = after.trim_start();
        let is_quoted = after.starts_with('\'');
        let mut characters = after[usize::from(is_quoted)..].chars();
        let mut value = String::new();
        loop {
            match characters.next() {
                None if is_quoted => return Err(invalid("a quote is not closed")),
                None => break,
                Some('\'') if is_quoted => break,
                Some(space) if space.is_whitespace() && !is_quoted => break,
                Some('\\') => value.extend(characters.next()),
                Some(other) => value.push(other),
            }
        }
        pairs.push((name.to_owned(), value));
        rest = characters.as_str().trim_start();
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::Settings;

    #[test]
    fn what_is_written_outranks_the_environment() {
        let table = [
            ("postgres://", "host=env port=1"),
            ("postgres://u:p%40ss@db/app", "dbname=app host=db password=p@ss port=1 user=u"),
            ("postgres://u:a/b?c@d@[::1]:2,other", "host=::1,other password=a/b?c@d port=2, user=u"),
            ("postgresql:///app?host=%2Frun&user=me@cloud", "dbname=app host=/run port=1 user=me@cloud"),
            (r"host = db password='it\'s so' port=3", "host=db password=it's so port=3"),
            ("sslrootcert=ca.pem", "host=env port=1 sslmode=verify-full sslrootcert=ca.pem"),
        ];
        let environment = |name: &str| match name {
            "PGHOST" => Some("env".to_owned()),
            "PGPORT" => Some("1".to_owned()),
            _ => None,
        };
        for (text, expected) in table {
            let Settings(values) = Settings::read(text, environment).unwrap();
            let pairs: Vec<String> = values.iter().map(|(name, value)| format!("{name}={value}")).collect();
            assert_eq!(pairs.join(" "), expected, "{text}");
        }
    }
}
