//! A configuration that is read, declared, checked and put in order, but not evaluated.
//!
//! The text of the root or of a module is a `Module`, which is parsed and checked once. Each `module` block that leads
//! to it is a `Use`, and each declaration in a use is a *node* of the graph. How many instances a node has is known
//! only when it is evaluated.

pub(crate) mod bind;
pub(crate) mod bindings;
#[cfg(feature = "data")]
mod data;
mod declare;
mod expand;
pub(crate) mod field_path;
mod former;
pub(crate) mod front_end;
mod graph;
pub(crate) mod header;
mod include;
mod inputs;
mod layers;
mod mend;
pub(crate) mod module;
mod moves;
mod order;
mod parses;
mod read;
pub(crate) mod resolve;
mod root;
pub mod search;
pub(crate) mod statements;
mod table_advice;
pub(crate) mod variable_type;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::address::{Address, Name};
pub use crate::base::selector::Selector;
use crate::convert::paths::Checkout;
use crate::diagnostic::Problem;
use crate::host::{Access, Host, Recorder};
use crate::schema::{Schema, Sort};
use bindings::Target;
#[cfg(feature = "data")]
pub(crate) use declare::address_of;
pub(crate) use expand::too_many;
#[cfg(feature = "data")]
pub(crate) use front_end::parse_alone;
pub use inputs::{Given, Input, Inputs, Overlay, OverlayKind, Override};
pub(crate) use inputs::{in_capitals, spell_prefix};
pub(crate) use layers::{typed_text, typed_value};
use module::{Declaration, Module, Site};
pub use moves::{Move, Relocations, Removal};
pub use parses::Parses;
pub use root::Root;
pub use root::is_configuration_file;
pub(crate) use root::is_variable_file;
use statements::Statements;

/// The root, or a module as one `module` block uses it.
pub(crate) struct Use {
    /// Its text, among the program's modules.
    pub module: usize,
    /// The node of its first declaration. The others follow, and then, unless this is the root, its *end*: a node that
    /// only waits for them all.
    pub first: usize,
    /// The names of the blocks that lead to it, without keys.
    pub path: Arc<[Name]>,
    /// The node of the `module` block.
    pub block: Option<usize>,
}

struct Node {
    /// The use that holds it.
    holder: u32,
    /// For a `module` block, the use that it opens.
    opens: Option<u32>,
}

/// A configuration that is ready to be evaluated, as far as it is sound.
pub struct Program {
    pub(crate) schema: Arc<Schema>,
    pub(crate) host: Host,
    /// The host reads its files through this.
    recorder: Arc<Recorder>,
    /// The root's own directory, if it could be found.
    directory: PathBuf,
    pub(crate) values: Vec<(String, Input)>,
    /// The files of variables, which declare nothing.
    pub(crate) variable_files: Module,
    /// A file of variables could not be read.
    pub(crate) lost_variables: bool,
    /// As in [`Inputs`].
    pub(crate) unset_is_unknown: bool,
    pub(crate) modules: Vec<Module>,
    /// The root is the first.
    pub(crate) uses: Vec<Use>,
    nodes: Vec<Node>,
    graph: graph::Graph,
    order: Vec<usize>,
    pub(crate) statements: Statements,
    pub(crate) problems: Vec<Problem>,
}

impl Program {
    /// Reads the configuration in a directory or a file. What is wrong with it comes out with its evaluation.
    pub fn new(schema: Arc<Schema>, host: Host, path: &Path, inputs: &Inputs) -> Program {
        Program::read(schema, host, Root::Path(path), inputs)
    }

    /// Like [`new`](Self::new), for any root.
    pub fn read(schema: Arc<Schema>, host: Host, root: Root<'_>, inputs: &Inputs) -> Program {
        let recorder = Arc::new(Recorder::new(host.files.clone()));
        let host = Host { files: recorder.clone(), ..host };
        let read = read::configuration(&schema, &host, root, inputs);
        recorder.end_reading(&read.listed);
        let mut program = Program {
            schema,
            host,
            recorder,
            directory: read.directory,
            values: read.values,
            variable_files: read.variable_files,
            lost_variables: read.lost_variables,
            unset_is_unknown: inputs.unset_is_unknown,
            modules: read.modules,
            uses: Vec::new(),
            nodes: Vec::new(),
            graph: graph::Graph::default(),
            order: Vec::new(),
            statements: Statements::default(),
            problems: read.problems,
        };
        program.expand(read.root);
        program.read_statements();
        program.connect();
        program
    }

    /// The schema that it was checked against.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// What has been asked of the file system so far, by reading it and by evaluating it, in order of path.
    pub fn accesses(&self) -> Vec<(PathBuf, Access)> {
        self.recorder.accesses()
    }

    /// Where it lies, which its relative paths are told from.
    pub fn checkout(&self) -> Checkout {
        let files = self.modules.iter().flat_map(|module| &module.files);
        Checkout::new(&self.directory, files.map(|file| file.parsed.source.directory.as_path()))
    }

    /// Every node: dependencies first, then as written.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The nodes that a node waits for directly.
    pub fn dependencies(&self, node: usize) -> impl Iterator<Item = usize> {
        self.graph.edges(node).map(|(target, _)| target)
    }

    /// What a node declares; `None` for the end of a module.
    pub fn sort(&self, node: usize) -> Option<Sort> {
        self.declaration(node).map(|declaration| declaration.sort)
    }

    /// A node's address, without keys. The end of a module has the module's.
    pub fn address(&self, node: usize) -> Address {
        let node = self.visible(node);
        let holder = self.holder(node);
        self.modules[holder.module].scope.declarations[node - holder.first].address(&self.schema, &holder.path)
    }

    /// Places a problem at a node's block.
    pub fn locate(&self, node: usize, problem: Problem) -> Problem {
        let problem = problem.entity(self.address(node));
        match self.site(node) {
            Some(site) => problem.at(site.sources, site.item.head),
            None => problem,
        }
    }

    /// The `moved` and `removed` blocks.
    pub fn relocations(&self) -> Relocations<'_> {
        Relocations::new(&self.statements.moves, &self.statements.removals)
    }

    /// The text of each file of the configuration and its modules, with the directory that holds it.
    pub fn texts(&self) -> impl Iterator<Item = (&Path, &str)> {
        let sources = self.modules.iter().flat_map(|module| &module.files).map(|file| &file.parsed.source);
        sources.map(|source| (source.directory.as_path(), source.text()))
    }

    pub(crate) fn root(&self) -> &Module {
        &self.modules[self.uses[0].module]
    }

    /// The index of the use that holds a node.
    pub(crate) fn use_of(&self, node: usize) -> usize {
        self.nodes[node].holder as usize
    }

    pub(crate) fn holder(&self, node: usize) -> &Use {
        &self.uses[self.use_of(node)]
    }

    /// The index of the use that a `module` block opens, if its text could be read.
    pub(crate) fn opens(&self, node: usize) -> Option<usize> {
        self.nodes[node].opens.map(|opened| opened as usize)
    }

    pub(crate) fn opened(&self, node: usize) -> Option<&Use> {
        self.opens(node).map(|opened| &self.uses[opened])
    }

    /// The node after the declarations of a use.
    pub(crate) fn end(&self, used: &Use) -> usize {
        used.first + self.modules[used.module].scope.declarations.len()
    }

    /// The node itself, or for the end of a module, its block.
    pub(crate) fn visible(&self, node: usize) -> usize {
        let holder = self.holder(node);
        holder.block.filter(|_| node == self.end(holder)).unwrap_or(node)
    }

    /// `None` for the end of a module.
    pub(crate) fn declaration(&self, node: usize) -> Option<&Declaration> {
        let holder = self.holder(node);
        self.modules[holder.module].scope.declarations.get(node - holder.first)
    }

    /// A node's declaration and where it is written; `None` for the end of a module.
    pub(crate) fn site(&self, node: usize) -> Option<Site<'_>> {
        let holder = self.holder(node);
        self.modules[holder.module].site(node - holder.first)
    }

    /// The node that a reference in a use reads.
    fn node(&self, holder: &Use, target: Target) -> usize {
        let node = holder.first + target.declaration as usize;
        match (target.output, self.opened(node)) {
            (Some(output), Some(opened)) => opened.first + output as usize,
            _ => node,
        }
    }
}
