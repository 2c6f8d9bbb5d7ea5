//! What state knows of one entity or output.

use std::fmt;

use serde::{Deserialize, Serialize};
use xcl_core::diagnostic::Problem;
use xcl_core::resource::{self, StoredAddress};

use super::key::Sealer;
use super::store::{Row, damaged};
use crate::{Address, Value};

/// How the last operation on a resource stands. Any but `Ready` means that it failed or was cut off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It succeeded.
    Ready,
    /// A create was begun.
    Creating,
    /// An update was begun.
    Updating,
    /// A destroy was begun.
    Destroying,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// A resource that state remembers.
#[derive(Debug, Clone, Serialize)]
pub struct SavedResource {
    pub(crate) address: Address,
    pub(crate) status: Status,
}

impl SavedResource {
    /// Its address.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// How its last operation stands.
    pub fn status(&self) -> Status {
        self.status
    }
}

#[derive(Clone)]
pub(crate) struct Record {
    pub address: Address,
    /// `None` for an output, an entity without a provider, or a group.
    pub status: Option<Status>,
    /// Its place in the order of the last apply that reached it.
    pub position: usize,
    /// The addresses of the resources and groups that it waits for, with everything else looked through.
    pub dependencies: Vec<String>,
    pub value: Value,
}

#[derive(Serialize, Deserialize)]
struct Header {
    address: StoredAddress,
    // Without a default, so that a lost field is damage and not a record that may be dropped.
    #[serde(deserialize_with = "Option::deserialize")]
    status: Option<Status>,
    position: usize,
    dependencies: Vec<String>,
}

/// The type in the address of a group.
const GROUP: &str = "(group)";

impl Record {
    /// A record that only stands for a list of dependencies.
    pub fn group(number: u64, dependencies: Vec<String>) -> Record {
        let address = StoredAddress::numbered(GROUP, number).into_address();
        Record { address, status: None, position: 0, dependencies, value: Value::default() }
    }

    pub fn is_group(&self) -> bool {
        self.address.type_name() == GROUP
    }

    pub fn to_row(&self, sealer: &Sealer<'_>) -> Result<Row, Problem> {
        let Record { address, status, position, dependencies, value } = self;
        let header = Header {
            address: address.into(),
            status: *status,
            position: *position,
            dependencies: dependencies.clone(),
        };
        Ok(Row { record: serde_json::to_string(&header).map_err(damaged)?, value: resource::encode(value, sealer)? })
    }

    pub fn from_row(key: &str, row: &Row, sealer: &Sealer<'_>) -> Result<Record, Problem> {
        let unreadable = || damaged("a record cannot be read").entity(key);
        let Header { address, status, position, dependencies } =
            serde_json::from_str(&row.record).map_err(|_| unreadable())?;
        let (address, value) =
            (address.into_address(), resource::decode(&row.value, sealer).map_err(|problem| problem.entity(key))?);
        if address.to_string() != key || (status.is_some() && value.entries().is_none()) {
            return Err(unreadable());
        }
        Ok(Record { address, status, position, dependencies, value })
    }
}
