//! A configuration that is read, declared, checked and put in order, but not evaluated.
//!
//! The text of a module is a `Unit`, which is parsed and checked once. Each use of it is an `Instance`, and each
//! declaration in an instance is a node of the graph.

pub(crate) mod bind;
mod declare;
mod expand;
mod graph;
mod read;
pub(crate) mod resolve;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::base::address::Address;
use crate::base::address::Name;
use crate::base::source::{Source, Span};
use crate::base::suggest::Names;
use crate::base::text::Str;
use crate::diagnostic::Problem;
use crate::host::Host;
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{Block, File, Item, Target};
use crate::value::Value;

/// What the application gives a configuration's variables.
#[derive(Clone, Default)]
pub struct Inputs {
    /// Files of values; a later one outranks an earlier one.
    pub files: Vec<PathBuf>,
    /// Values by name; a later one outranks an earlier one, and all files.
    pub values: Vec<(String, Value)>,
}

/// The files of one directory, or one file.
#[derive(Default)]
pub(crate) struct Unit {
    pub files: Vec<File>,
    pub scope: Scope,
}

/// What a unit declares.
#[derive(Default)]
pub(crate) struct Scope {
    pub declarations: Vec<Declaration>,
    pub index: HashMap<(Sort, Str), u32>,
    /// The keyword and each label of the blocks that could not be declared; an empty label stands for any.
    /// A reference that may mean one of them is not reported.
    rejected: HashSet<(Str, Str)>,
    /// A file could not be read whole, so anything might be declared.
    pub incomplete: bool,
    names: OnceLock<HashMap<Sort, Names>>,
}

pub(crate) struct Declaration {
    pub sort: Sort,
    pub name: Str,
    file: u32,
    item: u32,
    pub edges: Box<[Edge]>,
    pub depends_on: Value,
    /// A mistake in it is reported, so nothing that reads it is.
    pub faulty: bool,
    /// It is not evaluated even for further mistakes.
    pub hopeless: bool,
    /// For a module, its unit.
    pub unit: Option<usize>,
}

/// A reference or a `depends_on` entry.
pub(crate) struct Edge {
    pub target: Target,
    pub span: Span,
    /// The path of the attribute that holds it.
    pub field: Str,
}

pub(crate) struct Instance {
    pub unit: usize,
    /// The node of its first declaration. The others follow, and then, unless this is the root, its end.
    pub first: usize,
    pub modules: Arc<[Name]>,
    /// The node of the `module` block.
    pub opener: Option<usize>,
}

struct Node {
    instance: u32,
    /// For a `module` block, the instance that it opens.
    opens: Option<u32>,
}

/// A configuration that is ready to be evaluated, as far as it is sound.
pub struct Program {
    pub(crate) schema: Arc<Schema>,
    pub(crate) host: Host,
    pub(crate) values: Vec<(String, Value)>,
    pub(crate) variable_files: Vec<File>,
    /// A file of variables could not be read.
    pub(crate) lost_variables: bool,
    pub(crate) units: Vec<Unit>,
    /// The root is the first.
    pub(crate) instances: Vec<Instance>,
    nodes: Vec<Node>,
    /// From each node to those that it waits for. A weight is the index of an [`Edge`]; the waits of a module and
    /// its contents for one another have none.
    graph: DiGraph<(), Option<u32>>,
    order: Vec<usize>,
    pub(crate) problems: Vec<Problem>,
}

/// A node's declaration, and where it is written.
pub(crate) struct Site<'a> {
    pub instance: &'a Instance,
    pub declaration: &'a Declaration,
    pub source: &'a Arc<Source>,
    pub item: &'a Item,
    pub block: &'a Block,
}

impl Program {
    /// Reads the configuration in a directory or a file. What is wrong with it comes out with its evaluation.
    pub fn new(schema: Arc<Schema>, host: Host, path: &Path, inputs: &Inputs) -> Program {
        let mut reader = read::Reader::new(&schema, &host);
        let (root, variable_files, lost_variables) = reader.root(path, &inputs.files);
        let (units, problems) = (reader.units, reader.problems);
        let (values, graph) = (inputs.values.clone(), DiGraph::new());
        let (instances, nodes, order) = Default::default();
        let mut program = Program {
            schema,
            host,
            values,
            variable_files,
            lost_variables,
            units,
            instances,
            nodes,
            graph,
            order,
            problems,
        };
        program.expand(root);
        program.connect();
        bind::check_variable_files(&mut program);
        program
    }

    /// The schema that it was checked against.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// Every node: dependencies first, then as written.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The nodes that a node waits for directly.
    pub fn dependencies(&self, node: usize) -> impl Iterator<Item = usize> {
        self.graph.neighbors(NodeIndex::new(node)).map(NodeIndex::index)
    }

    /// What a node declares; `None` for the end of a module, which only waits for the module's contents.
    pub fn sort(&self, node: usize) -> Option<Sort> {
        self.site(node).map(|site| site.declaration.sort)
    }

    /// A node's address. The end of a module has the module's.
    pub fn address(&self, node: usize) -> Address {
        let node = self.visible(node);
        let instance = &self.instances[self.nodes[node].instance as usize];
        self.units[instance.unit].scope.declarations[node - instance.first].address(&self.schema, &instance.modules)
    }

    /// Places a problem at a node's block.
    pub fn locate(&self, node: usize, problem: Problem) -> Problem {
        let problem = problem.entity(self.address(node));
        match self.site(node) {
            Some(site) => problem.at(site.source, site.item.head),
            None => problem,
        }
    }

    /// The references and `depends_on` entries of a node: the node that each names, and the attribute that holds it.
    /// A module's variable also refers to the module's block, which gives it its value.
    pub fn references(&self, node: usize) -> Vec<(usize, &str)> {
        let mut references: Vec<_> =
            self.written_edges(node).map(|(target, edge)| (self.visible(target), edge.field.as_str())).collect();
        references.reverse();
        let variable = self.site(node).filter(|site| site.declaration.sort == Sort::Variable);
        references.extend(variable.and_then(|site| site.instance.opener).map(|module| (module, "variables")));
        references
    }

    fn written_edges(&self, node: usize) -> impl Iterator<Item = (usize, &Edge)> {
        let written = self.site(node).map_or(&[][..], |site| &site.declaration.edges);
        self.graph
            .edges(NodeIndex::new(node))
            .filter_map(|edge| Some((edge.target().index(), &written[(*edge.weight())? as usize])))
    }

    /// The node itself, or for the end of a module, its block.
    fn visible(&self, node: usize) -> usize {
        let instance = &self.instances[self.nodes[node].instance as usize];
        instance.opener.filter(|_| node == self.end(instance)).unwrap_or(node)
    }

    fn end(&self, instance: &Instance) -> usize {
        instance.first + self.units[instance.unit].scope.declarations.len()
    }

    pub(crate) fn opened(&self, node: usize) -> Option<&Instance> {
        self.nodes[node].opens.map(|instance| &self.instances[instance as usize])
    }

    pub(crate) fn site(&self, node: usize) -> Option<Site<'_>> {
        let instance = &self.instances[self.nodes[node].instance as usize];
        let unit = &self.units[instance.unit];
        let declaration = unit.scope.declarations.get(node - instance.first)?;
        let file = &unit.files[declaration.file as usize];
        let item = &file.body.items[declaration.item as usize];
        Some(Site { instance, declaration, source: &file.source, item, block: item.block()? })
    }

    /// The node that a reference in an instance reads.
    pub(crate) fn node(&self, instance: &Instance, target: Target) -> Option<usize> {
        let node = instance.first + target.declaration as usize;
        target.output.map_or(Some(node), |output| Some(self.opened(node)?.first + output as usize))
    }
}

impl Declaration {
    pub fn address(&self, schema: &Schema, modules: &Arc<[Name]>) -> Address {
        let kind = schema.kind(self.sort);
        Address {
            modules: modules.clone(),
            type_name: kind.name.clone(),
            subtype: kind.subtype.clone(),
            name: Name::new(self.name.clone(), None),
        }
    }
}

impl Scope {
    pub fn find(&self, sort: Sort, name: &str) -> Option<usize> {
        self.index.get(&(sort, name.into())).map(|index| *index as usize)
    }

    /// The declared names of one sort, if there are any.
    pub fn names(&self, sort: Sort) -> Option<&Names> {
        let by_sort = self.names.get_or_init(|| {
            let mut names = HashMap::<Sort, Vec<Str>>::default();
            self.index.keys().for_each(|(sort, name)| names.entry(*sort).or_default().push(name.clone()));
            names.into_iter().map(|(sort, names)| (sort, Names::new(names))).collect()
        });
        by_sort.get(&sort)
    }

    /// Whether `keyword` and these words may mean a block whose own mistake is reported.
    pub fn excuses(&self, keyword: &str, words: &[&str]) -> bool {
        self.incomplete || self.was_rejected(keyword, words)
    }

    fn was_rejected(&self, keyword: &str, words: &[&str]) -> bool {
        words.iter().take(2).chain([&""]).any(|word| self.rejected.contains(&(keyword.into(), (*word).into())))
    }
}

impl Unit {
    /// Whether a variable is certainly no secret: its block is sound, and `sensitive` is left out or `false`.
    pub fn is_plain_variable(&self, index: usize) -> bool {
        let declaration = &self.scope.declarations[index];
        let item = &self.files[declaration.file as usize].body.items[declaration.item as usize];
        item.block().is_some_and(|block| bind::is_plain_variable(&block.body))
    }
}
