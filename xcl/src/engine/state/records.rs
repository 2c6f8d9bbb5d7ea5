//! State in memory. Changes gather here until a commit makes all of them durable at once.

use std::collections::{BTreeMap, BTreeSet};

use xcl_core::diagnostic::Problem;
use xcl_core::resource::{self, without_positions};

use super::applied_from::AppliedFrom;
use super::digest::{Digest, random_name};
use super::key::{Key, Sealer};
use super::record::Record;
use super::store::{Commit, Contents, FORMAT, Header};
use crate::Value;

#[derive(Clone)]
pub(crate) struct State {
    /// As the store has it.
    header: Header,
    /// A digest of all that was loaded. A serial alone can come twice, when a backup is put back.
    version: String,
    applied_from: AppliedFrom,
    /// `applied_from` has changed since the last commit.
    has_new_origin: bool,
    records: BTreeMap<String, Record>,
    /// The addresses that have changed since the last commit.
    changed: BTreeSet<String>,
}

impl State {
    pub fn read(contents: &Contents, key: Option<&Key>) -> Result<State, Problem> {
        contents.verify()?;
        let header = contents.header.clone();
        let mut version = Digest::default();
        version.add(&header.lineage);
        version.add(header.serial.to_string());
        let mut records = BTreeMap::new();
        let mut changed = BTreeSet::new();
        for row in &contents.rows {
            version.add(&row.checksum);
            let record = Record::from_row(row, header.format, &Sealer::for_row(row, header.format, key))?;
            // A secret that was stored before there was a key is encrypted at the next commit.
            let value = record.stored_value();
            if key.is_some() && value.is_sensitive() && resource::encode(&value, &Sealer::PLAIN)? == row.value {
                changed.insert(row.address.clone());
            }
            records.insert(row.address.clone(), record);
        }
        let applied_from = AppliedFrom::read(&header)?;
        Ok(State { applied_from, has_new_origin: false, header, version: version.finish(), records, changed })
    }

    pub fn applied_from(&self) -> &AppliedFrom {
        &self.applied_from
    }

    pub fn set_applied_from(&mut self, applied_from: AppliedFrom) {
        self.has_new_origin |= applied_from != self.applied_from;
        self.applied_from = applied_from;
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Two states that were loaded with the same version hold the same.
    pub fn version(&self) -> &str {
        &self.version
    }

    pub fn get(&self, address: &str) -> Option<&Record> {
        self.records.get(address)
    }

    /// Every record, in the order of the last apply.
    pub fn with_old_records(&self) -> Vec<&Record> {
        let mut records: Vec<&Record> = self.records.values().collect();
        records.sort_by_key(|record| record.position);
        records
    }

    /// The one record of each address, in the order of the last apply.
    pub fn records(&self) -> Vec<&Record> {
        let mut records = self.with_old_records();
        records.retain(|record| record.old.is_none());
        records
    }

    /// The resources that stand beside those.
    pub fn old_records(&self) -> impl Iterator<Item = &Record> {
        self.records.values().filter(|record| record.old.is_some())
    }

    /// The records of resources, in the order of the last apply.
    pub fn resources(&self) -> Vec<&Record> {
        let mut records = self.records();
        records.retain(|record| record.is_resource());
        records
    }

    /// The records that stand for a list of dependencies.
    pub fn groups(&self) -> impl Iterator<Item = &Record> {
        self.records.values().filter(|record| record.is_group())
    }

    pub fn put(&mut self, mut record: Record) {
        record.value = without_positions(&record.value);
        let address = record.key();
        if !self.records.get(&address).is_some_and(|old| old.is_same(&record)) {
            self.changed.insert(address.clone());
        }
        self.records.insert(address, record);
    }

    pub fn remove(&mut self, address: &str) {
        if self.records.remove(address).is_some() {
            self.changed.insert(address.to_owned());
        }
    }

    /// Makes the next commit write a record, changed or not.
    pub fn rewrite(&mut self, address: &str) {
        self.changed.insert(address.to_owned());
    }

    /// Makes the next commit write every record.
    pub fn rewrite_all(&mut self) {
        self.changed.extend(self.records.keys().cloned());
    }

    pub fn has_secrets(&self) -> bool {
        self.records
            .values()
            .any(|record| [&record.value, &record.triggers, &record.private].into_iter().any(Value::is_sensitive))
    }

    /// The commit that would save every change, if there is any. It also brings an older format up to date.
    pub(super) fn next_commit(&self, key: Option<&Key>) -> Result<Option<Commit>, Problem> {
        if self.changed.is_empty() && !self.has_new_origin {
            return Ok(None);
        }
        let written: Vec<&Record> = match self.header.format {
            FORMAT => self.changed.iter().filter_map(|address| self.records.get(address)).collect(),
            _ => self.records.values().collect(),
        };
        let after = Header {
            format: FORMAT,
            lineage: if self.header.lineage.is_empty() { random_name() } else { self.header.lineage.clone() },
            serial: self.header.serial.wrapping_add(1),
            count: self.records.len() as i64,
            origin: self.applied_from.to_text(),
            checksum: String::new(),
        };
        Ok(Some(Commit {
            before: self.header.clone(),
            after: after.with_checksum(),
            removed: self.changed.iter().filter(|address| !self.records.contains_key(*address)).cloned().collect(),
            written: written.into_iter().map(|record| record.to_row(key)).collect::<Result<_, _>>()?,
        }))
    }

    pub(super) fn committed(&mut self, header: Header) {
        self.header = header;
        self.has_new_origin = false;
        self.changed.clear();
    }
}
