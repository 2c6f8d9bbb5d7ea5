//! What a plan is asked for, with all that can be checked before state is opened.

use std::path::Path;
use std::sync::Arc;

use xcl_core::diagnostic::Problem;
use xcl_core::program::{Program, Selector};
use xcl_core::resource::Selection;
use xcl_core::run::{Evaluation, Purpose};

use crate::engine::origin::Origin;
use crate::engine::plan::PlanFile;
#[cfg(feature = "cli")]
use crate::engine::state::store::Access;
use crate::{Code, Engine, Error, PlanOptions};

pub(crate) struct Intent {
    pub(super) goal: Goal,
    pub(super) options: PlanOptions,
    pub(super) targets: Selection,
    pub(super) replacements: Selection,
    /// The saved plan that the new one must equal.
    pub(super) file: Option<PlanFile>,
}

pub(super) enum Goal {
    Apply(Configuration),
    Destroy(Option<Configuration>),
}

pub(super) struct Configuration {
    pub program: Arc<Program>,
    pub origin: Origin,
    /// Its values, as far as they are known without state or a provider.
    pub rehearsal: Evaluation,
}

fn selectors(addresses: &[String]) -> Result<Selection, Error> {
    let malformed = |text| {
        let problem = Problem::new(Code::NotFound, format!("`{text}` is not an address"));
        problem.note("write: type.name, type.name[\"key\"] or module.name").into_error()
    };
    let selectors = addresses.iter().map(|text| Selector::parse(text).ok_or_else(|| malformed(text)));
    selectors.collect::<Result<_, _>>().map(Selection::new)
}

impl Intent {
    fn new(goal: Goal, options: PlanOptions) -> Result<Intent, Error> {
        let (targets, replacements) = (selectors(&options.targets)?, selectors(&options.replacements)?);
        Ok(Intent { goal, options, targets, replacements, file: None })
    }

    /// How state is opened to plan and to apply under one lock.
    #[cfg(feature = "cli")]
    pub(crate) fn access(&self) -> Access {
        if matches!(self.goal, Goal::Apply(_)) { Access::Create } else { Access::Lock }
    }

    /// Whether an address is among the targets, if there are any.
    pub(super) fn aims_at(&self, address: &crate::Address) -> bool {
        self.targets.is_empty() || self.targets.contains(address)
    }
}

impl Engine {
    pub(crate) fn intend_apply(&self, path: &Path, options: PlanOptions) -> Result<Intent, Error> {
        Intent::new(Goal::Apply(self.rehearse(path)?), options)
    }

    pub(crate) fn intend_destroy(&self, path: Option<&Path>, options: PlanOptions) -> Result<Intent, Error> {
        Intent::new(Goal::Destroy(path.map(|path| self.rehearse(path)).transpose()?), options)
    }

    pub(crate) fn intend_saved(&self, path: &Path, saved: &str) -> Result<Intent, Error> {
        let file = PlanFile::read(saved).map_err(Problem::into_error)?;
        let options = file.options.clone();
        let intent =
            if file.is_destroy { self.intend_destroy(Some(path), options) } else { self.intend_apply(path, options) };
        Ok(Intent { file: Some(file), ..intent? })
    }

    /// Reads a configuration, and finds every mistake that needs neither state nor a provider.
    fn rehearse(&self, path: &Path) -> Result<Configuration, Error> {
        let path = self.loader.chosen_path.as_deref().unwrap_or(path);
        let _run = self.loader.registry.begin_run();
        let program = self.loader.program(path);
        let mut rehearsal = Evaluation::complete(program.clone(), Purpose::Rehearse);
        rehearsal.conclude()?;
        Ok(Configuration { program, origin: Origin::of(&self.loader, path), rehearsal })
    }
}
