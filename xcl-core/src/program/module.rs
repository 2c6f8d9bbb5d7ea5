//! The text of the root or of one module, and what it declares.

use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};

use super::bindings::{Bindings, Referent, Target};
use crate::base::address::{Address, Name};
use crate::base::source::{FileId, Source, SourceTable, Span};
use crate::base::suggest::Names;
use crate::base::text::Str;
use crate::base::words::{DEPENDS_ON, DISABLED, VALIDATION};
use crate::diagnostic::Problem;
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{Body, ExprKind, File, IdCounts, Item, Step, StepKind};
use crate::value::Value;

/// The files of one directory, or one file.
#[derive(Default)]
pub(crate) struct Module {
    pub files: Vec<ModuleFile>,
    /// Those of its files, and in the root those of the layers.
    pub sources: SourceTable,
    pub bindings: Bindings,
    /// The fields that are reported as written at the wrong level, by the header of their top-level block.
    pub misplaced: HashMap<Span, Vec<Str>>,
    pub scope: Scope,
    /// How many declarations it has, with those of the modules that it uses at every depth.
    pub size: usize,
}

/// A file of a module. After layers are merged, its blocks may hold items of other files.
pub(crate) struct ModuleFile {
    pub parsed: File,
    /// A variable in it may be a secret without saying so: a syntax error may have swallowed `sensitive`, or an
    /// overlay may have misspelt the name of a sensitive variable.
    pub variables_may_be_secret: bool,
}

impl From<File> for ModuleFile {
    fn from(parsed: File) -> ModuleFile {
        ModuleFile { variables_may_be_secret: parsed.has_syntax_error, parsed }
    }
}

/// What a module declares.
#[derive(Default)]
pub(crate) struct Scope {
    /// In the order of their files.
    pub declarations: Vec<Declaration>,
    pub index: HashMap<(Sort, Str), u32>,
    /// The keyword and each label of the blocks that could not be declared; an empty label stands for any.
    /// A reference that may mean one of them is not reported.
    pub rejected: HashSet<(Str, Str)>,
    /// A file could not be read whole, so anything might be declared.
    pub incomplete: bool,
    names: OnceLock<HashMap<Sort, Names>>,
}

/// Where a declaration is written, by indexes.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub file: u32,
    /// Among the file's top-level items.
    pub item: u32,
    /// For a local, among the items of its `locals` block.
    pub inner: Option<u32>,
}

pub(crate) struct Declaration {
    pub sort: Sort,
    pub name: Str,
    pub position: Position,
    pub edges: Box<[Edge]>,
    pub depends_on: Value,
    /// It has `for_each`.
    pub repeated: bool,
    /// A mistake in it is reported, so nothing that reads it is.
    pub faulty: bool,
    /// It is not evaluated, even for further mistakes.
    pub skipped: bool,
    /// For a `module` block, its text.
    pub module: Option<usize>,
}

/// A reference or a `depends_on` entry.
pub(crate) struct Edge {
    pub target: Target,
    pub pick: Pick,
    /// The output that is read, if the instance that is picked is one of a module.
    pub picked_output: Option<Str>,
    pub span: Span,
    /// The path of the attribute that holds it.
    pub field: Str,
}

/// Which instances of a repeated block are read, as far as the text tells.
#[derive(Clone, PartialEq)]
pub(crate) enum Pick {
    All,
    /// `app.web["eu"]`.
    Key(Str),
    /// The one with the reader's own key: `app.web[each.key]`, or `for_each = app.web`.
    OwnKey,
}

impl Pick {
    /// What the step after a repeated block's address picks.
    pub fn of(step: Option<&Step>, bindings: &Bindings) -> Pick {
        let Some(step) = step else { return Pick::All };
        if let Some(key) = step.name() {
            return Pick::Key(key.into());
        }
        if let StepKind::Index(index) = &step.kind
            && let ExprKind::Reference(reference) = &index.kind
            && bindings.referent(reference) == Referent::Each
            && matches!(&*reference.steps, [only] if only.name() == Some("key"))
        {
            return Pick::OwnKey;
        }
        Pick::All
    }
}

/// A declaration with its text.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub declaration: &'a Declaration,
    /// All that its module declares.
    pub scope: &'a Scope,
    pub module: &'a Module,
    pub sources: &'a SourceTable,
    pub bindings: &'a Bindings,
    /// Its block, or a local's attribute.
    pub item: &'a Item,
    /// Empty for a local.
    pub body: &'a Body,
}

impl Module {
    pub fn site(&self, declaration: usize) -> Option<Site<'_>> {
        static EMPTY: LazyLock<Body> = LazyLock::new(Body::default);
        let declaration = self.scope.declarations.get(declaration)?;
        let file = &self.files[declaration.position.file as usize];
        let mut item = &file.parsed.body.items[declaration.position.item as usize];
        if let Some(inner) = declaration.position.inner {
            item = &item.block()?.body.items[inner as usize];
        }
        let body = item.block().map_or(&*EMPTY, |block| &block.body);
        Some(Site {
            declaration,
            scope: &self.scope,
            module: self,
            sources: &self.sources,
            bindings: &self.bindings,
            item,
            body,
        })
    }
}

impl<'a> Site<'a> {
    /// The file that holds the declaration's header.
    pub fn file(&self) -> &'a ModuleFile {
        &self.module.files[self.declaration.position.file as usize]
    }

    /// The fields that are reported as written at the wrong level of its block, and so are not also missing.
    pub fn misplaced(&self) -> &'a [Str] {
        self.module.misplaced.get(&self.item.head).map_or(&[], Vec::as_slice)
    }

    /// Whether a variable is certainly no secret. A syntax error may have swallowed `sensitive`, a mistake may stand
    /// for it, and a stray `}` may have left it outside the block.
    pub fn is_plain_variable(&self) -> bool {
        let is_harmless = |item: &Item| match item.name.as_str() {
            "sensitive" => item.attribute().and_then(|attribute| attribute.expr.literal()) == Some(&false.into()),
            VALIDATION => item.block().is_some_and(|block| block.body.attribute("sensitive").is_none()),
            name => matches!(name, "default" | "description" | "type" | DISABLED | DEPENDS_ON),
        };
        let next = self.file().parsed.body.items.get(self.declaration.position.item as usize + 1);
        !self.file().variables_may_be_secret
            && self.body.items.iter().all(is_harmless)
            && next.is_none_or(|next| next.name != "sensitive")
    }
}

impl Declaration {
    pub fn new(sort: Sort, name: Str, position: Position) -> Declaration {
        Declaration {
            sort,
            name,
            position,
            edges: Box::new([]),
            depends_on: Value::list(Vec::new()),
            repeated: false,
            faulty: false,
            skipped: false,
            module: None,
        }
    }

    /// Says that a problem is in this declaration. One in the settings is told by its path alone.
    pub fn claim(&self, problem: Problem, address: impl FnOnce() -> Address) -> Problem {
        if self.sort.is_setting() { problem } else { problem.entity(address()) }
    }

    /// Its address inside these modules, without a key of its own.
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

    pub fn was_rejected(&self, keyword: &str, words: &[&str]) -> bool {
        words.iter().take(2).chain([&""]).any(|word| self.rejected.contains(&(keyword.into(), (*word).into())))
    }
}

/// The sources of a module while it is being read, and how many ids each of them has.
pub(super) struct Texts {
    sources: SourceTable,
    counts: Vec<IdCounts>,
}

impl Texts {
    pub fn starting_at(first: FileId) -> Texts {
        Texts { sources: SourceTable::starting_at(first), counts: Vec::new() }
    }

    pub fn sources(&self) -> &SourceTable {
        &self.sources
    }

    pub fn add(&mut self, source: Arc<Source>, ids: IdCounts) {
        self.sources.push(source);
        self.counts.push(ids);
    }

    /// Says how many ids a source has, which for TOML, YAML and JSON is known only after it was added.
    #[cfg(feature = "data")]
    pub fn set_ids(&mut self, file: FileId, ids: IdCounts) {
        self.counts[(file - self.sources.ids().start) as usize] = ids;
    }

    /// A module that has these sources, and declares nothing yet.
    pub fn into_module(self, is_incomplete: bool) -> Module {
        let bindings = Bindings::new(self.sources.ids().start, &self.counts);
        let scope = Scope { incomplete: is_incomplete, ..Scope::default() };
        Module { sources: self.sources, bindings, scope, ..Module::default() }
    }
}

/// What a file is read as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    /// Settings and blocks.
    Configuration,
    /// The values of variables.
    Variables,
}
