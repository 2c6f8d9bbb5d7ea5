//! The resources in state, as today's types have them.

use std::collections::HashMap;

use xcl_core::diagnostic::Problem;
use xcl_core::run::Entry;
use xcl_core::schema::Sort;
use xcl_core::{render, resource};

use super::groups;
use super::paths::Paths;
use super::schedule::{Schedule, waits};
use super::state::Status;
use super::state::record::Record;
use super::state::records::State;
use super::state::store::damaged;
use crate::{Address, Code, Config, Diagnostic, Error, Graph, Registry, Value, ValueError};

#[derive(Clone)]
pub(super) struct Saved {
    pub sort: Sort,
    pub record: Record,
    /// Its create failed and had claimed nothing, so whatever exists under its name is not xcl's.
    pub is_unclaimed: bool,
}

impl Saved {
    /// Its create failed or was cut off.
    pub fn is_half_made(&self) -> bool {
        self.record.unfinished() == Some(Status::Creating)
    }
}

/// The problem for a stored value that its type no longer takes.
pub(crate) fn outgrown(address: &Address, error: &ValueError) -> Problem {
    Problem::new(Code::State, format!("the saved {address} no longer fits its Rust type: {error}"))
        .note("a field that is added to a struct must be optional or have a default, and one that is renamed needs an alias")
        .entity(address)
}

fn unregistered(address: &Address) -> Problem {
    Problem::new(Code::State, format!("the state holds {address}, and no provider is registered for its type"))
        .note(format!("register the provider again and destroy it, or forget it with: state rm {address}"))
        .entity(address)
}

/// Whether two copies of a resource differ in a computed field.
pub(super) fn computed_fields_differ(registry: &Registry, sort: Sort, configured: &Value, copies: [&Value; 2]) -> bool {
    let [one, other] = copies.map(|copy| resource::with_computed(&registry.schema, sort, configured, Some(copy)));
    one != other
}

/// Whether a computed field has another value than its default. In format 1 that is the only sign of a claim.
fn has_computed_value(registry: &Registry, sort: Sort, value: &Value) -> bool {
    let blank = resource::with_computed(&registry.schema, sort, value, None);
    let round_trip = |value| registry.provider(sort)?.round_trip(value);
    match (round_trip(value), round_trip(&blank)) {
        (Some(set), Some(defaults)) => computed_fields_differ(registry, sort, &blank, [&set, &defaults]),
        _ => false,
    }
}

fn resource(registry: &Registry, record: &Record) -> Result<Saved, Problem> {
    let schema = &registry.schema;
    let sort = schema.sort_of(&record.address).filter(|sort| schema.is_resource(*sort));
    let sort = sort.ok_or_else(|| unregistered(&record.address))?;
    let value = resource::upgrade(schema, sort, &record.value);
    schema.build(sort, &value).map_err(|error| outgrown(&record.address, &error))?;
    let is_unclaimed = record.unfinished() == Some(Status::Creating)
        && !record.history.claimed
        && !has_computed_value(registry, sort, &value);
    Ok(Saved { sort, record: Record { value, ..record.clone() }, is_unclaimed })
}

/// Every saved resource, in the order of the last apply. One that no longer fits a type is an error.
pub(super) fn resources(registry: &Registry, state: &State) -> Result<Vec<Saved>, Error> {
    let mut saved = Vec::new();
    let mut problems = Vec::new();
    for record in state.resources() {
        match resource(registry, record) {
            Ok(resource) => saved.push(resource),
            Err(problem) => problems.push(problem),
        }
    }
    let records = state.records();
    if Schedule::new(records.len(), waits(&records)).has_cycle() {
        problems.push(damaged("its resources depend on one another in a cycle"));
    }
    if problems.is_empty() { Ok(saved) } else { Err(xcl_core::diagnostic::failure(problems)) }
}

/// The configuration that state holds. An entity without a provider is left out once its type has outgrown it.
pub(super) fn config(
    registry: &Registry,
    paths: &Paths,
    state: &State,
    warnings: Vec<Diagnostic>,
) -> Result<Config, Error> {
    let schema = &registry.schema;
    resources(registry, state)?;
    let entry = |record: &Record| {
        let sort = schema.sort_of(&record.address)?;
        let value = paths.absolute(sort, &resource::upgrade(schema, sort, &record.value));
        schema.build(sort, &value).ok()?;
        Some(Entry { address: record.address.clone(), sort, value, node: None })
    };
    let records: Vec<Record> = state.records().into_iter().cloned().collect();
    let entries: Vec<Entry> = records.iter().filter_map(entry).collect();
    let addresses: Vec<Address> = entries.iter().map(|entry| entry.address.clone()).collect();
    Config::stored(schema.clone(), entries, Box::new(move || graph(&addresses, &records)), warnings)
}

/// What waits for what among `addresses`, with groups looked through.
fn graph(addresses: &[Address], records: &[Record]) -> Graph {
    let records: HashMap<String, &Record> = records.iter().map(|record| (record.address.to_string(), record)).collect();
    let places: HashMap<&Address, usize> = addresses.iter().zip(0..).collect();
    let mut edges = Vec::new();
    for (from, address) in addresses.iter().enumerate() {
        groups::reach(&records[&address.to_string()].dependencies, |address| match records.get(address) {
            Some(group) if group.is_group() => &group.dependencies,
            other => {
                edges.extend(other.and_then(|other| Some((from, *places.get(&other.address)?, String::new()))));
                &[]
            }
        });
    }
    render::graph(addresses.to_vec(), edges)
}
