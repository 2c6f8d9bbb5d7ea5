//! A saved plan.
//!
//! The file holds no value to apply, and so no secret. It holds the options, the diff for a reader, and a fingerprint of
//! all that was decided. To apply it, the plan is made again and must have that fingerprint.

use serde::{Deserialize, Serialize};
use xcl_core::diagnostic::{Code, Problem};
use xcl_core::resource::{self, without_positions};
use xcl_core::schema::Sort;

use super::{Plan, PlanOptions};
use crate::Value;
use crate::engine::state::digest::{Digest, random_name};
use crate::engine::state::key::Sealer;
use crate::engine::state::store::Header;

const FORMAT: u32 = 1;

/// The one key that every format of the file has.
#[derive(Deserialize)]
struct Versioned {
    xcl_plan: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::engine) struct PlanFile {
    xcl_plan: u32,
    pub is_destroy: bool,
    pub options: PlanOptions,
    /// A digest of the state's name, which is part of what the fingerprint is keyed with.
    state: String,
    serial: i64,
    /// The plan as it prints.
    diff: Vec<String>,
    salt: String,
    fingerprint: String,
    /// Of all the above, to tell damage from a plan that is out of date.
    checksum: String,
}

fn refused(why: impl std::fmt::Display) -> Problem {
    Problem::new(Code::StalePlan, format!("cannot apply the saved plan: {why}")).note("nothing was changed; plan again")
}

fn diff(plan: &Plan) -> Vec<String> {
    plan.to_string().lines().map(String::from).collect()
}

impl PlanFile {
    pub(super) fn of(plan: &Plan) -> PlanFile {
        let salt = random_name();
        let mut file = PlanFile {
            xcl_plan: FORMAT,
            is_destroy: plan.is_destroy(),
            options: plan.basis.options.clone(),
            state: Digest::of(&[&plan.basis.header.lineage]),
            serial: plan.basis.header.serial,
            diff: diff(plan),
            fingerprint: fingerprint(plan, &salt),
            salt,
            checksum: String::new(),
        };
        file.checksum = file.expected_checksum();
        file
    }

    pub(super) fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    fn expected_checksum(&self) -> String {
        Digest::of(&[&PlanFile { checksum: String::new(), ..self.clone() }.to_text()])
    }

    pub fn read(text: &str) -> Result<PlanFile, Problem> {
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str::<Versioned>(text) {
            Ok(Versioned { xcl_plan: FORMAT }) => {}
            Ok(_) => return Err(refused("another release of this program wrote it")),
            Err(_) => return Err(refused("it is damaged, or is not what `plan --out` writes")),
        }
        let file = serde_json::from_str::<PlanFile>(text).ok();
        file.filter(|file| file.checksum == file.expected_checksum()).ok_or_else(|| refused("it is damaged"))
    }

    /// Checks that it was made against this state.
    pub fn check_state(&self, header: &Header) -> Result<(), Problem> {
        if self.serial != 0 && self.state != Digest::of(&[&header.lineage]) {
            Err(refused("it was made against another state"))
        } else if self.serial != header.serial {
            Err(refused("the state has changed since it was made"))
        } else {
            Ok(())
        }
    }

    /// Checks that a plan is the one that was saved.
    pub fn check_plan(&self, plan: &Plan) -> Result<(), Problem> {
        if self.fingerprint == fingerprint(plan, &self.salt) {
            return Ok(());
        }
        let problem = refused("the configuration, its variables or the resources have changed since it was made");
        let now = diff(plan);
        Err(match now.iter().zip(&self.diff).find(|(now, then)| now != then) {
            Some((now, then)) => {
                problem.note(format!("it has `{}` where a plan now has `{}`", then.trim(), now.trim()))
            }
            None => {
                problem.note("the difference is in something that a plan does not show, such as a secret or the key")
            }
        })
    }
}

/// Adds a value with its secrets. Its text tells an unknown part from null.
fn add_value(digest: &mut Digest, value: &Value) {
    let value = without_positions(value);
    digest.add(value.to_string());
    digest.add(resource::encode(&value, &Sealer::PLAIN).unwrap_or_default());
}

/// It is keyed with the state's contents and its key, so that guessing a secret from it needs both.
fn fingerprint(plan: &Plan, salt: &str) -> String {
    let work = &plan.work;
    let mut digest = Digest::default();
    digest.add(salt);
    digest.add(&work.version);
    if let Some(key) = &plan.basis.key {
        key.add_to(&mut digest);
    }
    digest.add(plan.basis.sources.as_deref().unwrap_or_default());
    for resource in &plan.resources {
        digest
            .add(format!("{} {:?} {:?} {}", resource.address, resource.action, resource.moved_from, resource.imported));
        // A computed field, such as a counter, may be read differently each time.
        for change in resource.changes.iter().filter(|change| !change.is_computed()) {
            digest.add(change.path());
            add_value(&mut digest, change.old_value());
            add_value(&mut digest, change.new_value());
        }
    }
    let mut steps: Vec<_> = work.steps.values().collect();
    steps.sort_by_key(|step| &step.address);
    for step in steps {
        digest.add(format!("{} {} {}", step.address, step.history.prevent_destroy, step.creates_first()));
        if let (true, Some(adopted)) = (step.is_imported, &step.saved) {
            let schema = &work.registry.schema;
            add_value(&mut digest, &resource::before_update(schema, step.sort, adopted, adopted));
        }
    }
    for output in &plan.output_changes {
        digest.add(output.address.to_string());
        add_value(&mut digest, &output.new);
    }
    // Settings say where the calls go. Their secrets may be short-lived, and are left out.
    let schema = &work.registry.schema;
    let is_settings =
        |address| schema.sort_of(address).is_some_and(|sort| sort != Sort::Output && !schema.is_lookup(sort));
    let mut settings: Vec<_> = work.values.iter().filter(|(address, _)| is_settings(address)).collect();
    settings.sort_by_key(|(address, _)| *address);
    settings.into_iter().for_each(|(_, value)| digest.add(without_positions(value).to_string()));
    digest.finish()
}
