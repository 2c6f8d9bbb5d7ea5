//! The resources in state, as today's types have them.

use std::collections::HashMap;

use xcl_core::diagnostic::Problem;
use xcl_core::resource::Upgraded;
use xcl_core::run::Entry;
use xcl_core::schema::Sort;
use xcl_core::{render, resource};

use super::paths::Paths;
use super::schedule::{Schedule, waits};
use super::state::Status;
use super::state::record::Record;
use super::state::records::State;
use super::state::store::damaged;
use super::{edits, groups};
use crate::{Address, Code, Config, Diagnostic, Error, Graph, Registry, Value, ValueError};

#[derive(Clone)]
pub(super) struct Saved {
    pub sort: Sort,
    pub record: Record,
    /// Its create failed or was cut off before a claim, so whatever exists under its name may be someone else's.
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
        .note("a field that is added to a struct must be optional or have a default")
        .note(
            "for any other change, give the struct a higher `version` and an `upgrade` that converts the saved fields",
        )
        .entity(address)
}

fn lost_fields(address: &Address, fields: &[String]) -> Problem {
    let fields: Vec<String> = fields.iter().map(|field| format!("`{field}`")).collect();
    let message = format!("the saved {address} has a value for {}, which its Rust type lacks", fields.join(", "));
    Problem::new(Code::State, message)
        .note("nothing was changed; if a newer program has written the state, use that program")
        .note("if a field was renamed, give it the old name as an `alias`")
        .note("if a field was removed or converted, give the struct a higher `version`, with an `upgrade` if it needs one")
        .entity(address)
}

fn too_new(record: &Record, version: u32) -> Problem {
    let (address, saved) = (&record.address, record.version);
    Problem::new(
        Code::State,
        format!("the saved {address} has version {saved}, and this program knows version {version}"),
    )
    .note("nothing was changed; use the newer program that wrote the state")
    .entity(address)
}

/// Brings each entity in state up to its struct. All that reads a value from state comes after this.
///
/// A saved field that would be dropped without a higher version is an error, unless the entity has no provider and no
/// resource names it: all of such an entity comes from the configuration again.
pub(super) fn upgrade(registry: &Registry, state: &mut State) -> Result<(), Error> {
    let schema = &registry.schema;
    let (mut upgraded, mut problems, mut referenced) = (Vec::new(), Vec::new(), None);
    for record in state.with_old_records() {
        let Some(sort @ Sort::Entity(_)) = schema.sort_of(&record.address) else { continue };
        let (address, version) = (&record.address, resource::version(schema, sort));
        let mut is_referenced =
            || referenced.get_or_insert_with(|| edits::referenced(state)).contains(&address.to_string());
        match resource::upgrade(schema, sort, &record.value, record.version) {
            _ if record.version > version => problems.push(too_new(record, version)),
            Ok(Upgraded { lost, .. }) if !lost.is_empty() && (record.is_resource() || is_referenced()) => {
                problems.push(lost_fields(address, &lost));
            }
            Ok(Upgraded { value, .. }) => upgraded.push(Record { value, version, ..record.clone() }),
            Err(why) => {
                let message = format!("cannot upgrade the saved {address} from version {}: {why}", record.version);
                problems.push(Problem::new(Code::State, message).note("nothing was changed").entity(address));
            }
        }
    }
    if !problems.is_empty() {
        return Err(xcl_core::diagnostic::failure(problems));
    }
    upgraded.into_iter().for_each(|record| state.put(record));
    Ok(())
}

fn unregistered(record: &Record) -> Problem {
    let address = &record.address;
    Problem::new(Code::State, format!("the state holds {address}, and no provider is registered for its type"))
        .note(format!("register the provider again and destroy it, or forget it with: state rm {}", record.key()))
        .entity(address)
}

/// Whether two copies of a resource differ in a computed field.
pub(super) fn computed_fields_differ(registry: &Registry, sort: Sort, configured: &Value, copies: [&Value; 2]) -> bool {
    let [one, other] = copies.map(|copy| resource::with_computed(&registry.schema, sort, configured, Some(copy)));
    one != other
}

/// Whether a computed field has another value than its default. Before format 3 that is the only sign of a claim.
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
    let sort = sort.ok_or_else(|| unregistered(record))?;
    schema.build(sort, &record.value).map_err(|error| outgrown(&record.address, &error))?;
    let is_claimed =
        || record.history.claimed || (record.history.older_format && has_computed_value(registry, sort, &record.value));
    let is_unclaimed = record.unfinished() == Some(Status::Creating) && !is_claimed();
    Ok(Saved { sort, record: record.clone(), is_unclaimed })
}

/// Every saved resource, in the order of the last apply, and then the old ones. One that no longer fits a type is an error.
pub(super) fn resources(registry: &Registry, state: &State) -> Result<Vec<Saved>, Error> {
    let mut saved = Vec::new();
    let mut problems = Vec::new();
    for record in state.resources().into_iter().chain(state.old_records()) {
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
        let value = paths.absolute(sort, &record.value);
        schema.build(sort, &value).ok()?;
        Some(Entry { address: record.address.clone(), sort, value, node: None })
    };
    let records: Vec<Record> = state.records().into_iter().cloned().collect();
    let entries: Vec<Entry> = records.iter().filter_map(entry).collect();
    let addresses: Vec<Address> = entries.iter().map(|entry| entry.address.clone()).collect();
    Config::stored(schema.clone(), entries, Box::new(move || graph(&addresses, &records)), warnings)
}

/// Which resources wait for which among `addresses`, with groups looked through.
fn graph(addresses: &[Address], records: &[Record]) -> Graph {
    let records: HashMap<String, &Record> = records.iter().map(|record| (record.address.to_string(), record)).collect();
    let places: HashMap<&Address, usize> = addresses.iter().zip(0..).collect();
    let mut edges = Vec::new();
    for (from, address) in addresses.iter().enumerate() {
        let resource = Some(records[&address.to_string()]).filter(|record| record.is_resource());
        groups::reach(resource.into_iter().flat_map(|record| &record.dependencies), |address| {
            match records.get(address) {
                Some(group) if group.is_group() => &group.dependencies,
                other => {
                    edges.extend(other.and_then(|other| Some((from, *places.get(&other.address)?, String::new()))));
                    &[]
                }
            }
        });
    }
    render::graph(addresses.to_vec(), edges)
}
