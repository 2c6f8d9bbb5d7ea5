//! The settings of a connection, read as libpq reads them.
//!
//! The client library's own reader knows neither the environment nor certificates, and cannot say what was left out.
//! No message here quotes a value: any of them may be a piece of a mistyped password.

use std::collections::btree_map::{BTreeMap, Entry};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use xcl_core::diagnostic::{Code, Problem};

use super::options::{OPTIONS, Parameter, Support};
use super::{refusal, service_file};

/// Values by libpq's name for the option. None is empty.
#[derive(Clone)]
pub(super) struct Settings(BTreeMap<String, String>);

type Pairs = Vec<(String, String)>;

pub(super) fn invalid(why: impl std::fmt::Display) -> Problem {
    Problem::new(Code::State, format!("the PostgreSQL URL is not valid: {why}"))
        .note("write: postgres://user@host:5432/database?sslmode=verify-full")
}

/// Where libpq looks for a file of the user's, if there is one.
pub(super) fn default_file(on_unix: &str, on_windows: &str) -> Option<PathBuf> {
    let path = if cfg!(windows) {
        Path::new(&std::env::var_os("APPDATA")?).join("postgresql").join(on_windows)
    } else {
        std::env::home_dir()?.join(on_unix)
    };
    path.exists().then_some(path)
}

impl Settings {
    /// What is written in `text` outranks the service, which outranks the environment. An option that is written with
    /// an empty value does so too, and so gets its default.
    pub fn read(text: &str, environment: impl Fn(&str) -> Option<OsString>) -> Result<Settings, Problem> {
        let environment = |name: &str| environment(name).filter(|value| !value.is_empty());
        let mut written = match text.strip_prefix("postgres://").or(text.strip_prefix("postgresql://")) {
            Some(url) => read_url(url)?,
            None => read_keywords(text)?,
        };
        check_names(&written)?;
        let mut settings = Settings(BTreeMap::new());
        // Of an option that is written twice, the later counts.
        written.reverse();
        settings.add_missing(written)?;
        let names_roots = settings.get("sslrootcert").is_some_and(|roots| !roots.is_empty());
        settings.add_service(environment)?;
        settings.add_environment(environment)?;
        settings.0.retain(|_, value| !value.is_empty());
        // With `prefer`, a server could go around the check by offering no TLS.
        if names_roots || settings.get("sslrootcert") == Some("system") {
            settings.0.entry("sslmode".to_owned()).or_insert("verify-full".to_owned());
        }
        Ok(settings)
    }

    /// Adds the options of one source, but for those that a higher source or an earlier pair has given.
    fn add_missing(&mut self, pairs: Pairs) -> Result<(), Problem> {
        for (name, value) in pairs {
            let option = OPTIONS.iter().find(|option| option.name == name).ok_or_else(|| unknown(&name))?;
            if let Entry::Vacant(missing) = self.0.entry(name) {
                check_value(option, &value)?;
                missing.insert(value);
            }
        }
        // `requiressl` is the older spelling of a mode.
        if self.get("requiressl") == Some("1") {
            self.0.entry("sslmode".to_owned()).or_insert("require".to_owned());
        }
        Ok(())
    }

    fn add_service(&mut self, environment: impl Fn(&str) -> Option<OsString>) -> Result<(), Problem> {
        let service = self.get("service").map(OsString::from).or_else(|| environment("PGSERVICE"));
        let Some(service) = service.filter(|service| !service.is_empty()) else { return Ok(()) };
        let name = ".pg_service.conf";
        let users = environment("PGSERVICEFILE").map(PathBuf::from).or_else(|| default_file(name, name));
        let systems = environment("PGSYSCONFDIR").map(|directory| Path::new(&directory).join("pg_service.conf"));
        let files: Vec<PathBuf> = users.into_iter().chain(systems.filter(|file| file.exists())).collect();
        self.add_missing(service_file::find(&service.to_string_lossy(), &files)?)
    }

    fn add_environment(&mut self, environment: impl Fn(&str) -> Option<OsString>) -> Result<(), Problem> {
        let mut pairs = Vec::new();
        for option in OPTIONS.iter().filter(|option| !self.0.contains_key(option.name)) {
            let Some(variable) = option.variable else { continue };
            let Some(value) = environment(variable) else { continue };
            let value = value.into_string().map_err(|_| refusal(format_args!("{variable} is not UTF-8 text")))?;
            pairs.push((option.name.to_owned(), value));
        }
        self.add_missing(pairs)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The entries of an option that has one for each host.
    pub fn list(&self, name: &str) -> Vec<&str> {
        self.get(name).map(|list| list.split(',').collect()).unwrap_or_default()
    }
}

fn unknown(name: &str) -> Problem {
    Problem::new(Code::State, format!("the PostgreSQL option `{name}` is not supported"))
        .suggest(xcl_core::nearest(name, OPTIONS.iter().map(|option| option.name)))
}

/// Refuses an unknown name that follows the password without quoting it, since it may be the rest of the password.
fn check_names(written: &Pairs) -> Result<(), Problem> {
    let is_known = |name: &str| OPTIONS.iter().any(|option| option.name == name);
    match written.iter().position(|(name, _)| !is_known(name)) {
        Some(index) if index > 0 && written[index - 1].0 == "password" => {
            Err(invalid("the option after the password is not supported, or the password needs quotes or escapes"))
        }
        Some(index) => Err(unknown(&written[index].0)),
        None => Ok(()),
    }
}

fn check_value(option: &Parameter, value: &str) -> Result<(), Problem> {
    let why = match option.support {
        _ if value.is_empty() => return Ok(()),
        Support::OneOf(values) if !values.contains(&value) => format!("supports only: {}", values.join(", ")),
        Support::Refused => "is not supported".to_owned(),
        Support::Full | Support::OneOf(_) | Support::Needless => return Ok(()),
    };
    let name = option.name;
    let problem = Problem::new(Code::State, format!("the PostgreSQL option `{name}` {why}"));
    Err(match option.variable {
        Some(variable) => problem.note(format!("it comes from the connection string, the service, or {variable}")),
        None => problem,
    })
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
    // A part of the URL that is empty is left out, unlike an option with an empty value.
    pairs.retain(|(_, value)| !value.is_empty());
    for option in options.split('&').filter(|option| !option.is_empty()) {
        let (name, value) = option.split_once('=').ok_or_else(|| invalid("an option has no `=`"))?;
        pairs.push((name.to_owned(), decode(value)?));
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
            ("host='' port=2 port=3", "port=3"),
            ("postgres://db?port=", "host=db"),
            ("sslrootcert=ca.pem", "host=env port=1 sslmode=verify-full sslrootcert=ca.pem"),
        ];
        let environment = |name: &str| match name {
            "PGHOST" => Some("env".into()),
            "PGPORT" => Some("1".into()),
            _ => None,
        };
        for (text, expected) in table {
            let Settings(values) = Settings::read(text, environment).unwrap();
            let pairs: Vec<String> = values.iter().map(|(name, value)| format!("{name}={value}")).collect();
            assert_eq!(pairs.join(" "), expected, "{text}");
        }
    }
}
