//! A whole state as JSON: what `state pull` writes, and `state push` reads.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource::Seal;

use super::Status;
use super::applied_from::AppliedFrom;
use super::digest::Digest;
use super::key::Key;
use super::record::{Record, upgrade_row};
use super::records::State;
use super::store::{Commit, Contents, FORMAT, Header, Row, check_format};

/// How many of the resources that a push would forget are named.
const MOST_NAMED: usize = 20;

#[derive(Serialize, Deserialize)]
struct Backup {
    #[serde(flatten)]
    header: Header,
    records: Vec<Row>,
    /// Of the format, the serial and every checksum.
    digest: String,
}

fn digest(Contents { header, rows }: &Contents) -> String {
    let mut digest = Digest::default();
    digest.add(format!("{} {} {}", header.format, header.serial, header.checksum));
    rows.iter().for_each(|row| digest.add(&row.checksum));
    digest.finish()
}

pub(crate) fn to_json(contents: Contents) -> Result<String, Problem> {
    if contents.header.format == 0 {
        return Err(Problem::new(Code::State, "there is no state to pull"));
    }
    contents.verify()?;
    let backup = Backup { digest: digest(&contents), header: contents.header, records: contents.rows };
    serde_json::to_string_pretty(&backup).map_err(|error| Problem::new(Code::NoText, error.to_string()))
}

fn refused(why: impl std::fmt::Display) -> Problem {
    Problem::new(Code::State, format!("cannot push this state: {why}")).note("nothing was changed")
}

/// Checks the form of a value without decrypting its secrets.
struct Unopened;

impl Seal for Unopened {
    fn seal(&self, _: &str, _: &str) -> Result<Option<String>, Problem> {
        Ok(None)
    }

    fn open(&self, _: &str, _: &str) -> Result<String, Problem> {
        Ok("null".to_owned())
    }
}

/// Reads and checks a backup, and gives it in today's format. Only the secrets of format 1 need the key.
pub(crate) fn from_json(json: &str, key: Option<&Key>) -> Result<Contents, Problem> {
    // The parser's own message may quote a secret.
    let backup: Backup = serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| {
        refused(format_args!("it is damaged at line {}, or is not what `state pull` writes", error.line()))
    })?;
    let contents = Contents { header: backup.header, rows: backup.records };
    check_format(contents.header.format)?;
    contents.verify()?;
    if digest(&contents) != backup.digest || !contents.rows.is_sorted_by(|a, b| a.address < b.address) {
        return Err(refused("it is damaged: it does not match its digest"));
    }
    let format = contents.header.format;
    let rows = if format == 1 {
        // Its ciphertexts are bound to nothing, so they are made anew.
        let state = State::read(&contents, key)?;
        let records = contents.rows.iter().filter_map(|row| state.get(&row.address));
        records.map(|record| record.to_row(key)).collect::<Result<_, _>>()?
    } else {
        match key {
            Some(_) => drop(State::read(&contents, key)?),
            None => contents.rows.iter().try_for_each(|row| Record::from_row(row, format, &Unopened).map(drop))?,
        }
        let in_todays_format = |row: &Row| if format == 2 { upgrade_row(row) } else { Ok(row.clone()) };
        contents.rows.iter().map(in_todays_format).collect::<Result<_, _>>()?
    };
    let origin = AppliedFrom::read(&contents.header)?.to_text();
    Ok(Contents { header: Header { format: FORMAT, origin, ..contents.header }.with_checksum(), rows })
}

/// Decides whether the first state may be overwritten with the second.
pub(crate) type Check = fn(&Contents, &Contents) -> Result<(), Problem>;

/// Refuses to push over state that the backup does not come after, or that has a resource which the backup lacks.
pub(crate) fn check_succession(stored: &Contents, pushed: &Contents) -> Result<(), Problem> {
    let (old, new) = (&stored.header, &pushed.header);
    let forgotten = forgotten_resources(stored, pushed);
    let why = if old.format == 0 {
        return Ok(());
    } else if old.lineage != new.lineage {
        "the store holds an unrelated state".to_owned()
    } else if old.serial > new.serial {
        format!("the store holds a newer state, of serial {} where this has {}", old.serial, new.serial)
    } else if old.serial == new.serial && old.format == FORMAT && stored != pushed {
        format!("the store holds other contents under the same serial, {}", old.serial)
    } else if !forgotten.is_empty() {
        "the store holds resources that this state lacks".to_owned()
    } else {
        return Ok(());
    };
    let mut problem = refused(why);
    for address in forgotten.iter().take(MOST_NAMED) {
        problem = problem.note(format!("it would forget {address}"));
    }
    if forgotten.len() > MOST_NAMED {
        problem = problem.note(format!("and {} more", forgotten.len() - MOST_NAMED));
    }
    Err(problem.note("--force overwrites the store; pull a backup of it first"))
}

/// The addresses of the store's resources for which the pushed state has no record, or only that of an earlier
/// resource. A row that cannot be read counts as a resource.
fn forgotten_resources<'a>(stored: &'a Contents, pushed: &Contents) -> Vec<&'a str> {
    let pushed: HashMap<&str, &Row> = pushed.rows.iter().map(|row| (row.address.as_str(), row)).collect();
    let is_owned = |record: &Record| record.unfinished() != Some(Status::Creating) || record.history.claimed;
    let is_forgotten = |row: &&Row| {
        let own = Record::from_row(row, stored.header.format, &Unopened).ok();
        let copy = pushed.get(row.address.as_str()).and_then(|row| Record::from_row(row, FORMAT, &Unopened).ok());
        match (own, copy.filter(Record::is_resource)) {
            (Some(own), _) if !own.is_resource() => false,
            (_, None) => true,
            (None, Some(_)) => false,
            (Some(own), Some(copy)) => {
                copy.history.created < own.history.created || (is_owned(&own) && !is_owned(&copy))
            }
        }
    };
    stored.rows.iter().filter(is_forgotten).map(|row| row.address.as_str()).collect()
}

/// The commit that puts one state in the place of another.
pub(crate) fn overwrite(stored: Contents, pushed: Contents) -> Commit {
    let removed = stored.rows.into_iter().map(|row| row.address).collect();
    Commit { before: stored.header, after: pushed.header, removed, written: pushed.rows }
}
