//! The values behind a `Config` and a `Preview`.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::{Arc, OnceLock};

use xcl_core::diagnostic::Problem;
use xcl_core::finding::conclude_with;
use xcl_core::program::{Program, Selector};
use xcl_core::render::{self, text};
use xcl_core::resource::Side;
use xcl_core::run::{Entry, Evaluation, Places};
use xcl_core::schema::{Schema, Sort};
use xcl_core::{nearest, repeated_block};

use crate::{Address, Code, Diagnostic, Error, Graph, Origin, TextOptions, Value};

/// Evaluated entities, outputs and variables, without their Rust types.
pub(super) struct Entries {
    pub schema: Arc<Schema>,
    pub list: Vec<Entry>,
    basis: Basis,
    /// `None` for entries from state.
    places: Option<Places>,
    pub warnings: Vec<Diagnostic>,
    by_address: OnceLock<HashMap<String, usize>>,
    repeated: OnceLock<HashMap<String, Repeated>>,
    graph: OnceLock<Graph>,
    settings: OnceLock<Option<usize>>,
}

/// The enabled instances of a block with `for_each`.
struct Repeated {
    places: Vec<usize>,
    by_key: Value,
}

/// An address with its keys written as they print.
fn canonical(address: &str) -> Cow<'_, str> {
    match address.contains(['[', '"']).then(|| Selector::parse(address)).flatten() {
        Some(parsed) => parsed.to_string().into(),
        None => address.into(),
    }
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
        let places = match &basis {
            Basis::Evaluation(evaluation) => Some(Places::new(evaluation.program().clone())),
            Basis::Unfinished { program, .. } => Some(Places::new(program.clone())),
            Basis::State(_) => None,
        };
        Entries {
            places,
            schema,
            list,
            basis,
            warnings,
            by_address: OnceLock::new(),
            repeated: OnceLock::new(),
            graph: OnceLock::new(),
            settings: OnceLock::new(),
        }
    }

    pub fn evaluation(&self) -> Option<&Evaluation> {
        if let Basis::Evaluation(evaluation) = &self.basis { Some(evaluation) } else { None }
    }

    pub fn places(&self) -> Option<&Places> {
        self.places.as_ref()
    }

    pub fn program(&self) -> Option<&Program> {
        self.places().map(Places::program)
    }

    pub fn get(&self, address: &Address) -> Option<&Entry> {
        Some(&self.list[*self.index().get(&address.to_string())?])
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

    /// Each block with `for_each`, by its address.
    fn repeated(&self) -> &HashMap<String, Repeated> {
        self.repeated.get_or_init(|| {
            let mut blocks = HashMap::<Address, Vec<usize>>::new();
            for (place, entry) in self.list.iter().enumerate() {
                if let Some(block) = repeated_block(&entry.address) {
                    blocks.entry(block).or_default().push(place);
                }
            }
            let gather = |(block, places): (Address, Vec<usize>)| {
                let instances = places.iter().map(|place| &self.list[*place]);
                let by_key: BTreeMap<&str, Value> =
                    instances.filter_map(|entry| Some((entry.address.key()?, entry.value.clone()))).collect();
                (block.to_string(), Repeated { places, by_key: by_key.into() })
            };
            blocks.into_iter().map(gather).collect()
        })
    }

    /// The place of the entry at an address, however its keys are written.
    pub fn position(&self, address: &str) -> Result<usize, Error> {
        let found = self.index().get(address).or_else(|| self.index().get(&*canonical(address)));
        found.copied().ok_or_else(|| self.not_found(&canonical(address)).into_error())
    }

    /// The entry at a canonical address, or the instances of the block there.
    fn named(&self, address: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let places = match self.index().get(address) {
            Some(place) => std::slice::from_ref(place),
            None => self.repeated().get(address).map_or(&[][..], |block| &block.places),
        };
        places.iter().map(|place| &self.list[*place])
    }

    /// The entry at an address, or all the instances of the block there.
    pub fn select(&self, address: &str) -> Result<Vec<&Entry>, Error> {
        let address = canonical(address);
        let entries: Vec<&Entry> = self.named(&address).collect();
        if entries.is_empty() { Err(self.not_found(&address).into_error()) } else { Ok(entries) }
    }

    fn not_found(&self, address: &str) -> Problem {
        let refuse = |message: String| Problem::new(Code::NotFound, message);
        if matches!(&self.basis, Basis::Unfinished { waiting, .. } if waiting.contains(address)) {
            return refuse(format!("`{address}` has a value that is not known until a provider has run"));
        }
        let index = self.index();
        let mut owners = address.match_indices(['.', '[']).take(64).map(|(end, _)| &address[..end]);
        let starts_others =
            || index.keys().any(|known| known.strip_prefix(address).is_some_and(|rest| rest.starts_with(['.', '['])));
        let problem = match (self.repeated().get(address), owners.find(|owner| index.contains_key(*owner))) {
            (Some(block), _) => {
                let first = &self.list[block.places[0]].address;
                return refuse(format!("`{address}` has `for_each`; name one of its instances, such as `{first}`"));
            }
            (_, Some(owner)) => refuse(format!("`{address}` is a part of `{owner}`, not an address")),
            _ if self.program().is_none() => refuse(format!("there is no `{address}` in state")),
            _ if starts_others() => refuse(format!("`{address}` is only the start of an address")),
            _ => refuse(format!("there is no `{address}`, or it is disabled")),
        };
        problem.suggest(nearest(address, index.keys().map(String::as_str)))
    }

    /// What a reference to an address reads. For a block with `for_each`, that is its instances by key.
    pub fn value(&self, address: &str) -> Result<&Value, Error> {
        let address = canonical(address);
        match self.index().get(&*address) {
            Some(place) => Ok(&self.list[*place].value),
            None => match self.repeated().get(&*address) {
                Some(block) => Ok(&block.by_key),
                None => Err(self.not_found(&address).into_error()),
            },
        }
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
            Some(address) => self.select(address)?,
            None => self
                .list
                .iter()
                .filter(|entry| entry.sort != Sort::Variable || text::wants_variables(options))
                .collect(),
        };
        let expand = |address: &Address| self.named(&address.to_string()).map(|entry| entry.address.clone()).collect();
        text::entries(&self.schema, self.program(), chosen, options, &expand).map_err(Problem::into_error)
    }

    /// The place of the settings.
    pub fn settings(&self) -> Option<usize> {
        *self.settings.get_or_init(|| self.list.iter().position(|entry| entry.sort == Sort::Settings))
    }

    /// Where the value at a path was given. The path is a setting's, or starts with an address.
    pub fn origin(&self, path: &str) -> Option<Origin> {
        self.evaluation()?.origin(self.places()?, path, |address| self.get(address))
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
