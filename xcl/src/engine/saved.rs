//! The resources in state, as today's types have them.

use std::collections::HashMap;

use xcl_core::diagnostic::Problem;
use xcl_core::run::Entry;
use xcl_core::schema::{Schema, Sort};
use xcl_core::{render, resource};

use super::groups;
use super::state::record::Record;
use super::state::session::Session;
use super::state::store::damaged;
use super::walk::Schedule;
use crate::{Address, Code, Config, Error, Graph, Registry, ValueError};

pub(super) struct Saved {
    pub sort: Sort,
    pub record: Record,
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

/// Every saved resource, in the order of the last apply.
pub(super) fn resources(schema: &Schema, session: &Session) -> Result<Vec<Saved>, Error> {
    let (mut saved, mut problems) = (Vec::new(), Vec::new());
    for record in session.records().into_iter().filter(|record| record.status.is_some()) {
        let Some(sort) = schema.sort_of(&record.address).filter(|sort| schema.is_resource(*sort)) else {
            problems.push(unregistered(&record.address));
            continue;
        };
        let value = resource::upgrade(schema, sort, &record.value);
        problems.extend(schema.build(sort, &value).err().map(|error| outgrown(&record.address, &error)));
        saved.push(Saved { sort, record: Record { value, ..record.clone() } });
    }
    if !schedule(&saved, session).completes() {
        problems.push(damaged("its resources depend on one another in a cycle"));
    }
    if problems.is_empty() { Ok(saved) } else { Err(xcl_core::diagnostic::failure(problems)) }
}

/// The order of these resources, dependencies first. The tasks after theirs are the groups.
pub(super) fn schedule(saved: &[Saved], session: &Session) -> Schedule {
    let records: Vec<&Record> = saved.iter().map(|saved| &saved.record).chain(session.groups()).collect();
    Schedule::new(records.len(), waits(&records))
}

/// Pairs of a record's place and that of one that it depends on.
pub(super) fn waits(records: &[&Record]) -> Vec<(usize, usize)> {
    let places: HashMap<String, usize> =
        records.iter().enumerate().map(|(place, record)| (record.address.to_string(), place)).collect();
    let of = |(place, record): (usize, &&Record)| {
        record.dependencies.iter().filter_map(|address| Some((place, *places.get(address)?))).collect::<Vec<_>>()
    };
    records.iter().enumerate().flat_map(of).collect()
}

/// The configuration that state holds. An entity without a provider is left out once its type has outgrown it.
pub(super) fn config(registry: &Registry, session: &Session) -> Result<Config, Error> {
    let schema = &registry.schema;
    resources(schema, session)?;
    let entry = |record: &Record| {
        let sort = schema.sort_of(&record.address)?;
        let value = resource::upgrade(schema, sort, &record.value);
        schema.build(sort, &value).is_ok().then(|| Entry { address: record.address.clone(), sort, value, node: None })
    };
    let records: Vec<Record> = session.records().into_iter().cloned().collect();
    let entries: Vec<Entry> = records.iter().filter_map(entry).collect();
    let addresses: Vec<Address> = entries.iter().map(|entry| entry.address.clone()).collect();
    Config::stored(schema.clone(), entries, Box::new(move || graph(&addresses, &records)))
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

/// The records at an address: one resource, or all that a module holds.
fn chosen(session: &Session, address: &str) -> Result<Vec<Record>, Problem> {
    let module: Option<Vec<&str>> = address.strip_prefix("module.").map(|path| path.split('.').collect());
    let is_inside = |record: &&Record| {
        module.as_ref().is_some_and(|path| record.address.modules().take(path.len()).eq(path.iter().copied()))
    };
    let found: Vec<Record> = match session.get(address) {
        Some(record) if record.status.is_some() => vec![record.clone()],
        _ => session.records().into_iter().filter(is_inside).cloned().collect(),
    };
    if found.is_empty() {
        let known: Vec<String> = session
            .records()
            .iter()
            .filter(|record| record.status.is_some())
            .map(|record| record.address.to_string())
            .collect();
        let near = xcl_core::nearest(address, known.iter().map(String::as_str));
        return Err(Problem::new(Code::NotFound, format!("the state holds no resource `{address}`")).suggest(near));
    }
    Ok(found)
}

/// Each record leaves a group in its place, so that what waited for it still waits for what it did.
pub(super) fn forget(session: &mut Session, address: &str) -> Result<(), Problem> {
    let mut replaced = HashMap::new();
    for (record, number) in chosen(session, address)?.into_iter().zip(groups::free_number(session)..) {
        let (old, group) = (record.address.to_string(), Record::group(number, record.dependencies));
        session.remove(&old);
        replaced.insert(old, group.address.to_string());
        session.put(group);
    }
    redirect(session, &replaced, |_, _| true);
    groups::sweep(session);
    Ok(())
}

pub(super) fn rename(schema: &Schema, session: &mut Session, from: &str, to: &str) -> Result<(), Problem> {
    let mut renamed = HashMap::new();
    for record in chosen(session, from)? {
        let old = record.address.to_string();
        let new = format!("{to}{}", &old[from.len()..]);
        let refuse = |why| Problem::new(Code::State, format!("cannot move {old} to {new}: {why}"));
        let is_same_type = |address: &Address| {
            (address.type_name(), address.subtype()) == (record.address.type_name(), record.address.subtype())
        };
        // A type that is no longer registered may move to the name that it has now.
        let fits = |address: &Address| is_same_type(address) || schema.sort_of(&record.address).is_none();
        let address =
            schema.parse_address(&new).filter(fits).ok_or_else(|| refuse("that is not an address of the same type"))?;
        if session.get(&new).is_some() {
            return Err(refuse("the state holds that address already"));
        }
        session.remove(&old);
        let value = if address.type_name() == "output" {
            record.value.clone()
        } else {
            resource::with_moves(&record.value, &HashMap::from([(old.clone(), address.clone())]))
        };
        session.put(Record { address, value, ..record });
        renamed.insert(old, new);
    }
    // An entry that named nothing must not come to name what was moved.
    redirect(session, &renamed, |session, address| {
        session.get(address).is_some() && !(address == to || address.starts_with(&format!("{to}.")))
    });
    Ok(())
}

/// Points each dependency in `moved` at its new address. Of the others, those stay that `is_kept` accepts.
fn redirect(session: &mut Session, moved: &HashMap<String, String>, is_kept: impl Fn(&Session, &str) -> bool) {
    for mut record in session.records().into_iter().cloned().collect::<Vec<_>>() {
        record.dependencies.retain(|address| moved.contains_key(address) || is_kept(session, address));
        record.dependencies.iter_mut().for_each(|address| *address = moved.get(address).unwrap_or(address).clone());
        session.put(record);
    }
}
