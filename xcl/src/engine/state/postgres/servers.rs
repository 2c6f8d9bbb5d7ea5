//! The servers that the settings name, in the order in which they are tried.

use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::path::Path;

use xcl_core::diagnostic::Problem;

use super::settings::{Settings, invalid};

pub(super) struct Server {
    /// A name, an address, or the directory of a socket.
    pub host: String,
    /// Where to connect over TCP, whatever `host` is.
    pub address: Option<IpAddr>,
    pub port: u16,
}

impl Server {
    fn names_directory(&self) -> bool {
        cfg!(unix) && self.host.starts_with('/')
    }

    pub fn is_socket(&self) -> bool {
        self.names_directory() && self.address.is_none()
    }

    /// The name that the client library gets. Over TCP it is the name that a certificate must have, which a directory
    /// cannot be.
    pub fn name(&self) -> String {
        match self.address {
            Some(address) if self.names_directory() => address.to_string(),
            _ => self.host.clone(),
        }
    }

    /// What the first field of a line in the password file is compared with.
    pub fn name_in_password_file(&self) -> &str {
        if self.host == default_host() { "localhost" } else { &self.host }
    }

    /// The server at each of the addresses that its name has.
    pub async fn resolve(&self, settings: &Settings) -> std::io::Result<Vec<Server>> {
        let at = |address| Server { host: self.host.clone(), address, port: self.port };
        if self.address.is_some() || self.is_socket() {
            return Ok(vec![at(self.address)]);
        }
        let found = tokio::net::lookup_host((self.host.as_str(), self.port)).await?;
        Ok(balance(found.map(|socket| at(Some(socket.ip()))).collect(), settings))
    }
}

fn default_host() -> &'static str {
    let directories = ["/var/run/postgresql", "/tmp"].into_iter();
    directories.filter(|_| cfg!(unix)).find(|directory| Path::new(directory).is_dir()).unwrap_or("localhost")
}

/// Shuffles the servers if `load_balance_hosts` asks for that.
fn balance(mut servers: Vec<Server>, settings: &Settings) -> Vec<Server> {
    if settings.get("load_balance_hosts") == Some("random") {
        servers.sort_by_cached_key(|server| RandomState::new().hash_one(&server.host));
    }
    servers
}

pub(super) fn servers(settings: &Settings) -> Result<Vec<Server>, Problem> {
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
        if address.is_none() && host.is_some_and(|host| host.starts_with('@')) {
            return Err(invalid("a `host` that starts with `@`, an abstract socket, is not supported"));
        }
        servers.push(Server {
            host: host.or(address).unwrap_or(default_host()).to_owned(),
            address: address.map(str::parse).transpose().map_err(|_| invalid("`hostaddr` is not an IP address"))?,
            port: port.map_or(Ok(5432), str::parse).map_err(|_| invalid("a port is not a number up to 65535"))?,
        });
    }
    Ok(balance(servers, settings))
}
