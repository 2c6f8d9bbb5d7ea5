//! What loading and validating give.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::{Arc, OnceLock};

use xcl_core::diagnostic::{Problem, failure};
use xcl_core::finding::{conclude_with, entries_for_rules, problem_of};
use xcl_core::nearest;
use xcl_core::program::Program;
use xcl_core::render::{self, text};
use xcl_core::run::{Entry, Evaluation};
use xcl_core::schema::{Schema, Sort, Typed};

use crate::{Address, Code, Diagnostic, Entity, Error, Finding, Graph, Ref, TextOptions, Value};

/// Evaluated entities, outputs and variables, without their Rust types.
struct Entries {
    schema: Arc<Schema>,
    list: Vec<Entry>,
    origin: Origin,
    warnings: Vec<Diagnostic>,
    by_address: OnceLock<HashMap<String, usize>>,
    graph: OnceLock<Graph>,
}

enum Origin {
    Evaluation(Box<Evaluation>),
    /// An evaluation that goes on, as rules see it.
    Unfinished {
        program: Arc<Program>,
        graph: Graph,
        /// The addresses of the entries that are left out, since they wait for a provider.
        waiting: HashSet<String>,
    },
    /// With what makes their graph.
    #[cfg_attr(not(feature = "apply"), expect(dead_code))]
    State(MakeGraph),
}

type MakeGraph = Box<dyn Fn() -> Graph + Send + Sync>;

impl Entries {
    fn new(schema: Arc<Schema>, list: Vec<Entry>, origin: Origin, warnings: Vec<Diagnostic>) -> Entries {
        Entries { schema, list, origin, warnings, by_address: OnceLock::new(), graph: OnceLock::new() }
    }

    fn evaluation(&self) -> Option<&Evaluation> {
        if let Origin::Evaluation(evaluation) = &self.origin { Some(evaluation) } else { None }
    }

    fn program(&self) -> Option<&Program> {
        match &self.origin {
            Origin::Evaluation(evaluation) => Some(evaluation.program()),
            Origin::Unfinished { program, .. } => Some(program),
            Origin::State(_) => None,
        }
    }

    /// Adds problems to the warnings. If one of them is an error, they all become the error.
    fn add_problems(&mut self, problems: Vec<Problem>) -> Result<(), Error> {
        if let Origin::Evaluation(evaluation) = &self.origin {
            self.warnings = conclude_with(evaluation.program(), std::mem::take(&mut self.warnings), problems)?;
        }
        Ok(())
    }

    /// The place of each entry, by its address.
    fn index(&self) -> &HashMap<String, usize> {
        self.by_address.get_or_init(|| {
            self.list.iter().enumerate().map(|(place, entry)| (entry.address.to_string(), place)).collect()
        })
    }

    fn position(&self, address: &str) -> Result<usize, Error> {
        let index = self.index();
        index.get(address).copied().ok_or_else(|| {
            if matches!(&self.origin, Origin::Unfinished { waiting, .. } if waiting.contains(address)) {
                let message = format!("`{address}` has a value that is not known until a provider has run");
                return Problem::new(Code::NotFound, message).into_error();
            }
            let mut owners = address.match_indices(['.', '[']).take(64).map(|(end, _)| &address[..end]);
            let problem = Problem::new(
                Code::NotFound,
                match owners.find(|owner| index.contains_key(*owner)) {
                    Some(owner) => format!("`{address}` is a part of `{owner}`, not an address"),
                    None if self.program().is_none() => format!("there is no `{address}` in state"),
                    None if index
                        .keys()
                        .any(|known| known.strip_prefix(address).is_some_and(|rest| rest.starts_with('.'))) =>
                    {
                        format!("`{address}` is only the start of an address")
                    }
                    None => format!("there is no `{address}`, or it is disabled"),
                },
            );
            problem.suggest(nearest(address, index.keys().map(String::as_str))).into_error()
        })
    }

    fn value(&self, address: &str) -> Result<&Value, Error> {
        self.position(address).map(|place| &self.list[place].value)
    }

    fn values(&self, is_wanted: fn(Sort) -> bool) -> impl Iterator<Item = (&Address, &Value)> {
        self.list.iter().filter(move |entry| is_wanted(entry.sort)).map(|entry| (&entry.address, &entry.value))
    }

    fn graph(&self) -> &Graph {
        match &self.origin {
            Origin::Evaluation(evaluation) => self.graph.get_or_init(|| render::graph_of(evaluation)),
            Origin::Unfinished { graph, .. } => graph,
            Origin::State(make) => self.graph.get_or_init(make),
        }
    }

    fn text(&self, address: Option<&str>, options: TextOptions) -> Result<String, Error> {
        let chosen: Vec<&Entry> = match address {
            Some(address) => vec![&self.list[self.position(address)?]],
            None => self
                .list
                .iter()
                .filter(|entry| entry.sort != Sort::Variable || text::wants_variables(options))
                .collect(),
        };
        text::entries(&self.schema, self.program(), chosen, options).map_err(Problem::into_error)
    }

    fn debug(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{name} ")?;
        f.debug_map()
            .entries(self.values(|sort| sort != Sort::Variable).map(|(address, value)| (address.to_string(), value)))
            .finish()
    }
}

/// A loaded configuration: its entities as their Rust types, and its outputs. What is disabled is absent.
pub struct Config {
    entries: Entries,
    /// By the place of each entry.
    typed: Vec<Option<Typed>>,
}

impl Config {
    pub(crate) fn of(mut evaluation: Evaluation) -> Result<Config, Error> {
        let mut warnings = evaluation.conclude()?;
        let (schema, list) = (evaluation.program().schema().clone(), evaluation.entries());
        let typed = evaluation.typed(&list);
        warnings.extend(evaluation.conclude()?);
        Ok(Config { entries: Entries::new(schema, list, Origin::Evaluation(Box::new(evaluation)), warnings), typed })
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
        let origin = Origin::Unfinished { program, graph: render::graph_of(evaluation), waiting };
        Config { entries: Entries::new(schema, list, origin, Vec::new()), typed }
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
        let find = |address: &Address| Some(&entries.list[*entries.index().get(&address.to_string())?]);
        findings.into_iter().map(|finding| problem_of(finding, entries.program(), find)).collect()
    }

    /// The configuration of entries that come from state.
    #[cfg(feature = "apply")]
    pub(crate) fn stored(schema: Arc<Schema>, list: Vec<Entry>, graph: MakeGraph) -> Result<Config, Error> {
        let build = |entry: &Entry| {
            schema
                .build(entry.sort, &entry.value)
                .map_err(|error| crate::engine::outgrown(&entry.address, &error).into_error())
        };
        let typed = list.iter().map(build).collect::<Result<_, _>>()?;
        Ok(Config { entries: Entries::new(schema, list, Origin::State(graph), Vec::new()), typed })
    }

    /// The entity at an address, such as `"app.web"` or `"module.site.database.postgres.main"`.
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
    pub fn value(&self, address: &str) -> Result<&Value, Error> {
        self.entries.value(address)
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

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries.debug("Config", f)
    }
}

/// A valid configuration before any provider has run. What one has yet to compute is `(known after apply)`, so it
/// holds values and no Rust types.
pub struct Preview {
    entries: Entries,
}

impl Preview {
    pub(crate) fn of(mut evaluation: Evaluation) -> Result<Preview, Error> {
        let warnings = evaluation.conclude()?;
        Ok(Preview {
            entries: Entries::new(
                evaluation.program().schema().clone(),
                evaluation.entries(),
                Origin::Evaluation(Box::new(evaluation)),
                warnings,
            ),
        })
    }

    /// Adds what a check finds to its warnings, or fails with it.
    pub(crate) fn checked(mut self, check: impl FnOnce(&Evaluation) -> Vec<Problem>) -> Result<Preview, Error> {
        let problems = self.entries.evaluation().map(check).unwrap_or_default();
        self.entries.add_problems(problems)?;
        Ok(self)
    }

    /// Every entity and output: dependencies first, then as written.
    pub fn values(&self) -> impl Iterator<Item = (&Address, &Value)> {
        self.entries.values(|sort| sort != Sort::Variable)
    }

    /// What a reference to an address reads: an output's or a variable's value, or an entity as an object.
    pub fn value(&self, address: &str) -> Result<&Value, Error> {
        self.entries.value(address)
    }

    /// Evaluates an expression as if it stood in the root of the configuration.
    pub fn eval(&self, expression: &str) -> Result<Value, Error> {
        self.entries.evaluation().map_or(Ok(Value::default()), |evaluation| evaluation.expression(expression))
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

impl fmt::Debug for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries.debug("Preview", f)
    }
}
