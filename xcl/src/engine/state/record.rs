//! What state knows of one entity or output.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use xcl_core::diagnostic::Problem;
use xcl_core::resource::{self, Seal, StoredAddress};

use super::key::{Key, Sealer};
use super::store::{FORMAT, Row, damaged, unreadable};
use crate::{Address, ToValue, Value};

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) old: Option<u32>,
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

    /// Whether it is left over from a replacement with `create_before_destroy`, and stands beside the resource that
    /// now has its address. The next apply destroys it.
    pub fn is_old(&self) -> bool {
        self.old.is_some()
    }
}

/// Its address; for an old resource with its number, as in `app.web (old 1)`.
impl fmt::Display for SavedResource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&key_of(&self.address, self.old))
    }
}

/// What state and its store know a record by.
pub(crate) fn key_of(address: &Address, old: Option<u32>) -> String {
    match old {
        Some(number) => format!("{address} (old {number})"),
        None => address.to_string(),
    }
}

#[derive(Clone)]
pub(crate) struct Record {
    pub address: Address,
    /// A number, if it stands beside the record that has its address. That is so for the new resource of a
    /// `create_before_destroy` until its create has succeeded, and from then on for the old one.
    pub old: Option<u32>,
    /// `None` for an output, an entity without a provider, or a group.
    pub status: Option<Status>,
    /// Its place in the order of the last apply that reached it.
    pub position: usize,
    /// The addresses of the resources and groups that it waits for, with everything else looked through. Sorted.
    pub dependencies: Vec<String>,
    /// For a group: what waits for it reads some of its members, and it cannot be told which.
    pub is_one_of: bool,
    /// The `version` of the struct that `value` was saved from.
    pub version: u32,
    pub history: History,
    pub value: Value,
    /// What each entry of its `replace_triggered_by` came to when it was last applied; null without that option.
    pub triggers: Value,
    /// What the provider of a run-time type keeps beside the resource; else null.
    pub private: Value,
}

/// What state remembers of a resource's past. Format 1 has none of it.
///
/// Times are *rounds*: each apply has a higher one than any in the state that it starts from.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct History {
    /// It comes from format 1 or 2, and no apply has reached it since. Those formats do not record whether a create
    /// has claimed its resource, what an output reads, or which dependencies are certain.
    #[serde(skip_serializing_if = "is_default")]
    pub older_format: bool,
    /// While its create is unfinished: the provider has said that it made the resource, so that is xcl's own.
    #[serde(skip_serializing_if = "is_default")]
    pub claimed: bool,
    /// While it is `Destroying`: the create or update that was unfinished before that.
    #[serde(skip_serializing_if = "is_default")]
    pub unfinished: Option<Status>,
    #[serde(skip_serializing_if = "is_default")]
    pub prevent_destroy: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub create_before_destroy: bool,
    /// The address at which its provider last saw it, until a read finds it at this one.
    #[serde(skip_serializing_if = "is_default")]
    pub moved_from: Option<String>,
    /// The round that created it.
    #[serde(skip_serializing_if = "is_default")]
    pub created: u64,
    /// The round that last updated it.
    #[serde(skip_serializing_if = "is_default")]
    pub updated: u64,
    /// Its provider knows what happened to its dependencies up to this round.
    #[serde(skip_serializing_if = "is_default")]
    pub told: u64,
}

impl History {
    /// The history once an apply has reached the resource, and found nothing unfinished.
    pub fn finished(&self) -> History {
        History { older_format: false, claimed: false, unfinished: None, ..self.clone() }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn first_version() -> u32 {
    1
}

fn is_first_version(version: &u32) -> bool {
    *version == first_version()
}

/// The JSON in a row's `record`. A key that this program does not know is an error, since a commit would drop it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredRecord {
    address: StoredAddress,
    #[serde(default, skip_serializing_if = "is_default")]
    old: Option<u32>,
    // Without a default, so that a lost field is damage and not a record that may be dropped.
    #[serde(deserialize_with = "Option::deserialize")]
    status: Option<Status>,
    position: usize,
    dependencies: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    one_of: bool,
    #[serde(default = "first_version", skip_serializing_if = "is_first_version")]
    version: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    history: History,
}

impl StoredRecord {
    /// Reads the `record` of a row in any format, and gives it in today's.
    fn read(row: &Row, format: i64) -> Result<StoredRecord, Problem> {
        let mut stored: StoredRecord = serde_json::from_str(&row.record).map_err(|_| unreadable_row(row))?;
        if format < FORMAT {
            // Format 2 also wrote `claimed` before the provider was called.
            stored.history = History { older_format: true, claimed: false, ..stored.history };
        }
        Ok(stored)
    }

    fn to_text(&self) -> Result<String, Problem> {
        serde_json::to_string(self).map_err(damaged)
    }
}

fn unreadable_row(row: &Row) -> Problem {
    unreadable(format_args!("the row of {}", row.address)).entity(&row.address)
}

/// A row of format 2 in today's format. Its value stays as it is, so this needs no key.
pub(super) fn upgrade_row(row: &Row) -> Result<Row, Problem> {
    Ok(Row::new(row.address.clone(), StoredRecord::read(row, 2)?.to_text()?, row.value.clone()))
}

/// The type in the address of a group.
const GROUP: &str = "(group)";

/// The keys of a resource's triggers and of its private data in its stored value. No field can have these names.
const TRIGGERS: &str = "(triggers)";
const PRIVATE: &str = "(private)";

fn owned((key, value): (&str, &Value)) -> (String, Value) {
    (key.to_owned(), value.clone())
}

/// Takes a key out of a resource's stored value, and gives what it held.
fn take(stored: &mut Value, wanted: &str) -> Value {
    let Some(taken) = stored.get(wanted).cloned() else { return Value::default() };
    let others = stored.entries().into_iter().flatten().filter(|(key, _)| *key != wanted);
    *stored = others.map(owned).collect::<BTreeMap<_, _>>().to_value();
    taken
}

/// Whether an entry of a record's `dependencies` names a group.
pub(crate) fn is_group_address(address: &str) -> bool {
    address.starts_with(GROUP)
}

impl Record {
    /// The record of an output, or of an entity without a provider.
    pub fn plain(address: Address, position: usize, value: Value) -> Record {
        Record {
            address,
            old: None,
            triggers: Value::default(),
            private: Value::default(),
            status: None,
            position,
            dependencies: Vec::new(),
            is_one_of: false,
            version: first_version(),
            history: History::default(),
            value,
        }
    }

    /// A record that only stands for a list of dependencies.
    pub fn group(number: u64, dependencies: Vec<String>) -> Record {
        let address = StoredAddress::numbered(GROUP, number).into_address();
        Record { dependencies, ..Record::plain(address, 0, Value::default()) }
    }

    pub fn key(&self) -> String {
        key_of(&self.address, self.old)
    }

    /// What a row's `value` holds. The triggers and the private data lie in it, so that their secrets are encrypted too.
    pub fn stored_value(&self) -> Value {
        let mut extras = vec![(TRIGGERS, &self.triggers), (PRIVATE, &self.private)];
        extras.retain(|(_, extra)| !extra.is_null());
        let Some(fields) = self.value.entries().filter(|_| !extras.is_empty()) else { return self.value.clone() };
        fields.chain(extras).map(owned).collect::<BTreeMap<_, _>>().to_value()
    }

    pub fn is_group(&self) -> bool {
        self.address.type_name() == GROUP
    }

    pub fn is_resource(&self) -> bool {
        self.status.is_some()
    }

    /// The create or update that did not succeed, also if a destroy has failed since.
    pub fn unfinished(&self) -> Option<Status> {
        match self.status? {
            Status::Ready => None,
            Status::Destroying => self.history.unfinished,
            status => Some(status),
        }
    }

    /// Whether a store would hold the same for both.
    pub fn is_same(&self, other: &Record) -> bool {
        let (own, others) = (self.stored_value(), other.stored_value());
        let stored = |value| resource::encode(value, &Sealer::PLAIN).ok();
        // Values are equal whichever of their parts are secret.
        let has_secrets = own.is_sensitive() || others.is_sensitive();
        self.status == other.status
            && self.position == other.position
            && self.dependencies == other.dependencies
            && self.is_one_of == other.is_one_of
            && self.version == other.version
            && self.history == other.history
            && own == others
            && (!has_secrets || stored(&own) == stored(&others))
    }

    pub fn to_row(&self, key: Option<&Key>) -> Result<Row, Problem> {
        let address = self.key();
        let stored = StoredRecord {
            address: (&self.address).into(),
            old: self.old,
            status: self.status,
            position: self.position,
            dependencies: self.dependencies.clone(),
            one_of: self.is_one_of,
            version: self.version,
            history: self.history.clone(),
        };
        let value = resource::encode(&self.stored_value(), &Sealer { key, address: Some(&address) })?;
        Ok(Row::new(address, stored.to_text()?, value))
    }

    pub fn from_row(row: &Row, format: i64, seal: &dyn Seal) -> Result<Record, Problem> {
        let StoredRecord { address, old, status, position, mut dependencies, one_of, version, history } =
            StoredRecord::read(row, format)?;
        let address = address.into_address();
        let mut value = resource::decode(&row.value, seal).map_err(|problem| problem.entity(&row.address))?;
        if key_of(&address, old) != row.address || (status.is_some() && value.entries().is_none()) {
            return Err(unreadable_row(row));
        }
        dependencies.sort();
        let [triggers, private] =
            [TRIGGERS, PRIVATE].map(|key| if status.is_some() { take(&mut value, key) } else { Value::default() });
        Ok(Record {
            address,
            old,
            triggers,
            private,
            status,
            position,
            dependencies,
            is_one_of: one_of,
            version,
            history,
            value,
        })
    }
}
