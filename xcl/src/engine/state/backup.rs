//! A whole state as JSON: what `state pull` writes, and `state push` reads.

use serde::{Deserialize, Serialize};
use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource::Seal;

use super::digest::Digest;
use super::key::Key;
use super::record::Record;
use super::records::State;
use super::store::{Commit, Contents, FORMAT, Header, Row, check_format};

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
    if contents.header.format < FORMAT {
        let state = State::read(&contents, key)?;
        let rows = contents.rows.iter().filter_map(|row| state.get(&row.address)).map(|record| record.to_row(key));
        return Ok(Contents {
            rows: rows.collect::<Result<_, _>>()?,
            header: Header { format: FORMAT, ..contents.header },
        });
    }
    if key.is_some() {
        State::read(&contents, key)?;
    } else {
        contents.rows.iter().try_for_each(|row| Record::from_row(row, &Unopened).map(drop))?;
    }
    Ok(contents)
}

/// Decides whether the first state may be overwritten with the second.
pub(crate) type Check = fn(&Contents, &Contents) -> Result<(), Problem>;

/// Refuses to push over state that the backup does not come after.
pub(crate) fn check_succession(stored: &Contents, pushed: &Contents) -> Result<(), Problem> {
    let (old, new) = (&stored.header, &pushed.header);
    let why = if old.format == 0 {
        return Ok(());
    } else if old.lineage != new.lineage {
        "the store holds an unrelated state".to_owned()
    } else if old.serial > new.serial {
        format!("the store holds a newer state, of serial {} where this has {}", old.serial, new.serial)
    } else if old.serial == new.serial && old.format == FORMAT && stored != pushed {
        format!("the store holds other contents under the same serial, {}", old.serial)
    } else {
        return Ok(());
    };
    Err(refused(why).note("--force overwrites it; pull a backup of it first"))
}

/// The commit that puts one state in the place of another.
pub(crate) fn overwrite(stored: Contents, pushed: Contents) -> Commit {
    let removed = stored.rows.into_iter().map(|row| row.address).collect();
    Commit { before: stored.header, after: pushed.header, removed, written: pushed.rows }
}
