//! What loading gives.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::OnceLock;

use xcl_core::diagnostic::{Problem, failure};
use xcl_core::finding::{entries_for_rules, problem_of};
use xcl_core::host::Access;
use xcl_core::program::Program;
use xcl_core::render;
use xcl_core::resource::differences;
use xcl_core::run::{Entry, Evaluation};
use xcl_core::schema::{Sort, Typed};

use super::entries::{Basis, Entries};
use crate::{
    Address, Block, Code, Diagnostic, Difference, Entity, Error, Finding, Graph, Origin, Ref, TextOptions, Value,
    ValueError,
};

/// A loaded configuration: its entities and settings as their Rust types, and its outputs. What is disabled is absent.
pub struct Config {
    entries: Entries,
    /// By the place of each entry.
    typed: Vec<Option<Typed>>,
    /// The settings of `Loader::load_as`, which have no registered type, once a rule asks for them.
    asked_settings: OnceLock<Typed>,
    files: OnceLock<Vec<PathBuf>>,
}

impl Config {
    fn new(entries: Entries, typed: Vec<Option<Typed>>) -> Config {
        Config { entries, typed, asked_settings: OnceLock::new(), files: OnceLock::new() }
    }

    pub(crate) fn of(mut evaluation: Evaluation) -> Result<Config, Error> {
        let warnings = evaluation.conclude()?;
        let (program, list) = (evaluation.program().clone(), evaluation.entries());
        let mut problems = Vec::new();
        let build = |entry: &Entry| {
            program.schema().build(entry.sort, &entry.value).unwrap_or_else(|error| {
                problems.extend(entry.node.map(|node| program.locate(node, unfit(&error)).entity(&entry.address)));
                None
            })
        };
        let typed = list.iter().map(build).collect();
        let entries = Entries::new(program.schema().clone(), list, Basis::Evaluation(Box::new(evaluation)), warnings);
        Config::new(entries, typed).checked(|_| problems)
    }

    /// What rules see of an evaluation in which providers have yet to run.
    pub(crate) fn unfinished(evaluation: &Evaluation) -> Config {
        let program = evaluation.program().clone();
        let schema = program.schema().clone();
        let (mut list, mut typed, mut waiting) = (Vec::new(), Vec::new(), HashSet::new());
        for entry in entries_for_rules(evaluation) {
            match entry.value.is_known().then(|| schema.build(entry.sort, &entry.value)) {
                Some(Ok(built)) => {
                    typed.push(built);
                    list.push(entry);
                }
                _ => _ = waiting.insert(entry.address.to_string()),
            }
        }
        let basis = Basis::Unfinished { program, graph: render::graph_of(evaluation), waiting };
        Config::new(Entries::new(schema, list, basis, Vec::new()), typed)
    }

    /// Adds what a check finds to its warnings, or fails with it.
    pub(crate) fn checked(mut self, check: impl FnOnce(&Config) -> Vec<Problem>) -> Result<Config, Error> {
        let problems = check(&self);
        self.entries.add_problems(problems)?;
        Ok(self)
    }

    /// Gives each finding its place in the files.
    pub(crate) fn problems(&self, findings: impl IntoIterator<Item = Finding>) -> Vec<Problem> {
        let entries = &self.entries;
        findings
            .into_iter()
            .map(|finding| problem_of(finding, entries.places(), |address| entries.get(address)))
            .collect()
    }

    /// The configuration of entries that come from state.
    #[cfg(feature = "apply")]
    pub(crate) fn stored(
        schema: std::sync::Arc<xcl_core::schema::Schema>,
        list: Vec<Entry>,
        graph: super::entries::MakeGraph,
        warnings: Vec<Diagnostic>,
    ) -> Result<Config, Error> {
        let build = |entry: &Entry| {
            schema
                .build(entry.sort, &entry.value)
                .map_err(|error| crate::engine::outgrown(&entry.address, &error).into_error())
        };
        let typed = list.iter().map(build).collect::<Result<_, _>>()?;
        Ok(Config::new(Entries::new(schema, list, Basis::State(graph), warnings), typed))
    }

    /// The settings, as the struct that [`Registry::settings`](crate::Registry::settings) or
    /// [`Loader::load_as`](crate::Loader::load_as) was given.
    pub fn settings<T: Block + Send + Sync + 'static>(&self) -> Result<&T, Error> {
        let typed = match (&self.typed[self.settings_place()?], self.asked_settings.get()) {
            (Some(typed), _) | (_, Some(typed)) => Some(typed),
            _ if self.entries.schema.has_settings_of(T::__XCL_STRUCT) => {
                let built = Box::new(self.build_settings::<T>()?);
                Some(self.asked_settings.get_or_init(|| built))
            }
            _ => None,
        };
        typed.and_then(|typed| typed.downcast_ref()).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("the settings are not of the type {}", T::__XCL_STRUCT.name))
                .into_error()
        })
    }

    pub(super) fn build_settings<T: Block>(&self) -> Result<T, Error> {
        let value = &self.entries.list[self.settings_place()?].value;
        // A function that was read from a schema's JSON has no body to call.
        let built = if value.is_known() { T::__xcl_read(value) } else { Err(ValueError::new("a value is not known")) };
        built.map_err(|error| unfit(&error).into_error())
    }

    /// The place of the settings among the entries.
    fn settings_place(&self) -> Result<usize, Error> {
        self.entries.settings().ok_or_else(|| {
            let message = match (self.entries.schema.settings_address(), self.entries.program()) {
                (None, _) => "the registry has no settings; register them with `Registry::settings`",
                (_, None) => "state does not hold the settings",
                _ => "the settings have a value that is not known until a provider has run",
            };
            Problem::new(Code::NotFound, message).into_error()
        })
    }

    /// The entity at an address, such as `"app.web"` or `"module.site.database.postgres.main"`.
    ///
    /// An instance's key may have double quotes, single ones or none: `"app.web[eu]"`.
    pub fn find<T: Entity>(&self, address: &str) -> Result<&T, Error> {
        let found = self.typed[self.entries.position(address)?].as_ref().and_then(|typed| typed.downcast_ref());
        found.ok_or_else(|| {
            Problem::new(Code::NotFound, format!("`{address}` is not of the type {}", T::__XCL_STRUCT.name))
                .into_error()
        })
    }

    /// The entity at an address, if there is one of this type.
    pub fn get<T: Entity>(&self, address: &Address) -> Option<&T> {
        let place = *self.entries.index().get(&address.to_string())?;
        self.typed[place].as_ref()?.downcast_ref()
    }

    /// The entity that a [`Ref`] names. For a `Ref` of several types, use [`get`](Self::get) with its address.
    pub fn resolve<T: Entity>(&self, reference: &Ref<T>) -> Result<&T, Error> {
        self.find(&reference.to_string())
    }

    /// The report for what the program finds wrong after loading, such as a file that is missing.
    ///
    /// It has these findings and no more, each with the excerpt of its attribute, even if all are warnings.
    pub fn report(&self, findings: impl IntoIterator<Item = Finding>) -> Error {
        failure(self.problems(findings))
    }

    /// Every entity of a type, in modules too: dependencies first, then as written.
    pub fn all<T: Entity>(&self) -> impl Iterator<Item = (&Address, &T)> {
        let entries = self.entries.list.iter().zip(&self.typed);
        entries.filter_map(|(entry, typed)| Some((&entry.address, typed.as_ref()?.downcast_ref()?)))
    }

    /// Every output, those of modules at every depth too.
    pub fn outputs(&self) -> impl Iterator<Item = (&Address, &Value)> {
        self.entries.values(|sort| sort == Sort::Output)
    }

    /// What a reference to an address reads: an output's or a variable's value, or an entity as an object.
    /// For a block with `for_each` it is the object of its instances.
    pub fn value(&self, address: &str) -> Result<&Value, Error> {
        self.entries.value(address)
    }

    /// Where the value at a path was given: a setting such as `"api.port"`, an attribute such as `"app.web.image"`, an
    /// output or a variable. `None` if there is no such value.
    pub fn origin(&self, path: &str) -> Option<Origin> {
        self.entries.origin(path)
    }

    /// Every file and directory that was read or looked for, in order of path: those of modules, overlays and
    /// functions such as `file` too.
    pub fn files(&self) -> &[PathBuf] {
        self.files.get_or_init(|| {
            let accesses = self.entries.program().map(Program::accesses).unwrap_or_default().into_iter();
            let mut paths: Vec<PathBuf> =
                accesses.filter(|(_, access)| *access != Access::Resolved).map(|(path, _)| path).collect();
            paths.dedup();
            paths
        })
    }

    /// How its entities, outputs and settings differ from those of an older configuration.
    ///
    /// What is removed comes first, readers before what they read, and then what is added or changed, dependencies
    /// first. Where a thing is written makes no difference.
    pub fn diff(&self, older: &Config) -> Vec<Difference> {
        differences(&older.entries.side(), &self.entries.side())
    }

    /// Every value, those of variables too.
    #[cfg(feature = "watch")]
    pub(super) fn values(&self) -> impl Iterator<Item = (&Address, &Value)> {
        self.entries.values(|_| true)
    }

    /// The warnings, such as those for deprecated fields.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.entries.warnings
    }

    /// What refers to what.
    pub fn graph(&self) -> &Graph {
        self.entries.graph()
    }

    /// Every entity and output as configuration text.
    pub fn to_text(&self, options: TextOptions) -> Result<String, Error> {
        self.entries.text(None, options)
    }

    /// The entity, output or variable at an address as configuration text.
    pub fn entity_to_text(&self, address: &str, options: TextOptions) -> Result<String, Error> {
        self.entries.text(Some(address), options)
    }
}

/// The error for a value that its own Rust type refuses.
fn unfit(error: &ValueError) -> Problem {
    Problem::new(Code::InvalidValue, format!("the entity does not fit its Rust type: {error}"))
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries.debug("Config", f)
    }
}
