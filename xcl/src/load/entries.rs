//! The values behind a `Config` and a `Preview`.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::{Arc, OnceLock};

use xcl_core::diagnostic::Problem;
use xcl_core::finding::conclude_with;
use xcl_core::nearest;
use xcl_core::program::Program;
use xcl_core::render::{self, text};
use xcl_core::resource::Side;
use xcl_core::run::{Entry, Evaluation};
use xcl_core::schema::{Schema, Sort};

use crate::{Address, Code, Diagnostic, Error, Graph, Origin, TextOptions, Value};

/// Evaluated entities, outputs and variables, without their Rust types.
pub(super) struct Entries {
    pub schema: Arc<Schema>,
    pub list: Vec<Entry>,
    basis: Basis,
    pub warnings: Vec<Diagnostic>,
    by_address: OnceLock<HashMap<String, usize>>,
    graph: OnceLock<Graph>,
    settings: OnceLock<Option<usize>>,
}

/// What the entries were made from.
pub(super) enum Basis {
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

pub(crate) type MakeGraph = Box<dyn Fn() -> Graph + Send + Sync>;

impl Entries {
    pub fn new(schema: Arc<Schema>, list: Vec<Entry>, basis: Basis, warnings: Vec<Diagnostic>) -> Entries {
        Entries {
            schema,
            list,
            basis,
            warnings,
            by_address: OnceLock::new(),
            graph: OnceLock::new(),
            settings: OnceLock::new(),
        }
    }

    pub fn evaluation(&self) -> Option<&Evaluation> {
        if let Basis::Evaluation(evaluation) = &self.basis { Some(evaluation) } else { None }
    }

    pub fn program(&self) -> Option<&Program> {
        match &self.basis {
            Basis::Evaluation(evaluation) => Some(evaluation.program()),
            Basis::Unfinished { program, .. } => Some(program),
            Basis::State(_) => None,
        }
    }

    /// Adds problems to the warnings. If one of them is an error, they all become the error.
    pub fn add_problems(&mut self, problems: Vec<Problem>) -> Result<(), Error> {
        if let Basis::Evaluation(evaluation) = &self.basis {
            self.warnings = conclude_with(evaluation.program(), std::mem::take(&mut self.warnings), problems)?;
        }
        Ok(())
    }

    /// The place of each entry, by its address.
    pub fn index(&self) -> &HashMap<String, usize> {
        self.by_address.get_or_init(|| {
            self.list.iter().enumerate().map(|(place, entry)| (entry.address.to_string(), place)).collect()
        })
    }

    pub fn position(&self, address: &str) -> Result<usize, Error> {
        let index = self.index();
        index.get(address).copied().ok_or_else(|| {
            if matches!(&self.basis, Basis::Unfinished { waiting, .. } if waiting.contains(address)) {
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

    pub fn value(&self, address: &str) -> Result<&Value, Error> {
        self.position(address).map(|place| &self.list[place].value)
    }

    pub fn values(&self, is_wanted: fn(Sort) -> bool) -> impl Iterator<Item = (&Address, &Value)> {
        self.list.iter().filter(move |entry| is_wanted(entry.sort)).map(|entry| (&entry.address, &entry.value))
    }

    pub fn graph(&self) -> &Graph {
        match &self.basis {
            Basis::Evaluation(evaluation) => self.graph.get_or_init(|| render::graph_of(evaluation)),
            Basis::Unfinished { graph, .. } => graph,
            Basis::State(make) => self.graph.get_or_init(make),
        }
    }

    pub fn text(&self, address: Option<&str>, options: TextOptions) -> Result<String, Error> {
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

    /// The place of the settings.
    pub fn settings(&self) -> Option<usize> {
        *self.settings.get_or_init(|| self.list.iter().position(|entry| entry.sort == Sort::Settings))
    }

    /// Where the value at a path was given. The path is a setting's, or starts with an address.
    pub fn origin(&self, path: &str) -> Option<Origin> {
        let evaluation = self.evaluation()?;
        let of_entry = |end: usize| {
            let place = self.index().get(&self.schema.parse_address(&path[..end])?.to_string())?;
            evaluation.origin(&self.list[*place], &path[end..])
        };
        let mut ends = path.match_indices(['.', '[']).map(|(end, _)| end).take(64).chain([path.len()]);
        let settings = self.settings().filter(|_| !path.is_empty()).map(|place| &self.list[place]);
        settings.and_then(|settings| evaluation.origin(settings, path)).or_else(|| ends.find_map(of_entry))
    }

    pub fn side(&self) -> Side<'_> {
        let checkout = self.program().map(Program::checkout).unwrap_or_default();
        Side { schema: &self.schema, entries: &self.list, checkout }
    }

    pub fn debug(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{name} ")?;
        f.debug_map()
            .entries(self.values(|sort| sort != Sort::Variable).map(|(address, value)| (address.to_string(), value)))
            .finish()
    }
}
