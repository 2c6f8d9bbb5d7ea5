//! What a host and a plugin share: the handshake, the messages, and the forms of schemas and values.

pub(super) mod codec;
pub(super) mod json;
pub(super) mod messages;
pub(super) mod normal;
pub(super) mod schema;
mod types;

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

/// A variable of the environment, and its value, by which a plugin knows that a host has started it.
pub(super) const COOKIE: (&str, &str) =
    ("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2");
/// The variable in which a host lists the versions of the protocol that it speaks.
pub(super) const VERSIONS: &str = "PLUGIN_PROTOCOL_VERSIONS";
/// The variable in which a host names the directory for the plugin's socket.
pub(super) const SOCKET_DIRECTORY: &str = "PLUGIN_UNIX_SOCKET_DIR";
/// The variable by which a host asks for TLS.
pub(super) const CLIENT_CERTIFICATE: &str = "PLUGIN_CLIENT_CERT";

/// The most bytes of a message. The schema of the largest providers has some tens of millions.
pub(super) const LARGEST_MESSAGE: usize = 64 << 20;

/// How deep the values, types and blocks in a message may be nested.
const DEEPEST: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Version {
    Five = 5,
    Six = 6,
}

impl Version {
    pub fn from_number(number: u8) -> Option<Version> {
        [Version::Five, Version::Six].into_iter().find(|version| *version as u8 == number)
    }
}

/// A call of the protocol.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Rpc {
    Schema,
    ValidateSettings,
    Configure,
    ValidateResource,
    ValidateLookup,
    Upgrade,
    Read,
    Plan,
    Apply,
    Import,
    ReadLookup,
    CallFunction,
    Stop,
}

/// Each call with its name in version 5 and in version 6.
const NAMES: [(Rpc, &str, &str); 13] = [
    (Rpc::Schema, "GetSchema", "GetProviderSchema"),
    (Rpc::ValidateSettings, "PrepareProviderConfig", "ValidateProviderConfig"),
    (Rpc::Configure, "Configure", "ConfigureProvider"),
    (Rpc::ValidateResource, "ValidateResourceTypeConfig", "ValidateResourceConfig"),
    (Rpc::ValidateLookup, "ValidateDataSourceConfig", "ValidateDataResourceConfig"),
    (Rpc::Upgrade, "UpgradeResourceState", "UpgradeResourceState"),
    (Rpc::Read, "ReadResource", "ReadResource"),
    (Rpc::Plan, "PlanResourceChange", "PlanResourceChange"),
    (Rpc::Apply, "ApplyResourceChange", "ApplyResourceChange"),
    (Rpc::Import, "ImportResourceState", "ImportResourceState"),
    (Rpc::ReadLookup, "ReadDataSource", "ReadDataSource"),
    (Rpc::CallFunction, "CallFunction", "CallFunction"),
    (Rpc::Stop, "Stop", "StopProvider"),
];

impl Rpc {
    /// The path that gRPC knows it by.
    pub fn path(self, version: Version) -> String {
        let names = NAMES.iter().find(|(rpc, ..)| *rpc == self);
        let name = names.map_or("", |(_, five, six)| if version == Version::Five { five } else { six });
        format!("/tfplugin{}.Provider/{name}", version as u8)
    }

    /// The call of version 6 that has this path.
    pub fn at(path: &str) -> Option<Rpc> {
        let name = path.strip_prefix("/tfplugin6.Provider/")?;
        NAMES.iter().find(|(.., six)| *six == name).map(|(rpc, ..)| *rpc)
    }
}

/// A new directory for a socket, which no other user can enter.
pub(super) fn private_directory(parent: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("xcl").permissions(Permissions::from_mode(0o700)).tempdir_in(parent)
}
