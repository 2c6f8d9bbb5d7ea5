//! The text of the root or of one module, and what it declares.

use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};

use super::bindings::{Bindings, Referent, Target};
use super::release::SecondParse;
use crate::base::address::{Address, Name};
use crate::base::source::{Source, Span};
use crate::base::suggest::Names;
use crate::base::text::Str;
use crate::diagnostic::Problem;
use crate::schema::{Schema, Sort};
use crate::syntax::ast::{Body, ExprKind, File, Item, Step, StepKind};
use crate::value::Value;

/// The files of one directory, or one file.
#[derive(Default)]
pub(crate) struct Module {
    pub files: Vec<CheckedFile>,
    pub scope: Scope,
    /// How many declarations it has, with those of the modules that it uses at every depth.
    pub size: usize,
    /// How many uses it has.
    pub uses: usize,
}

/// A parsed file, and what checking has learnt of it.
pub(crate) struct CheckedFile {
    pub parsed: File,
    pub bindings: Bindings,
    /// Present once a load has taken bodies out of `parsed`.
    pub second_parse: Option<SecondParse>,
}

impl CheckedFile {
    pub fn unchecked(parsed: File) -> CheckedFile {
        CheckedFile { parsed, bindings: Bindings::default(), second_parse: None }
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
    /// Its body is only in its file's second parse.
    pub is_released: bool,
    /// For a `module` block, its text.
    pub module: Option<usize>,
}

/// A reference or a `depends_on` entry.
pub(crate) struct Edge {
    pub target: Target,
    pub pick: Pick,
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
    pub file: &'a CheckedFile,
    pub source: &'a Arc<Source>,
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
        let tree = match &file.second_parse {
            Some(second_parse) if declaration.is_released => second_parse.body(&file.parsed.source),
            _ => &file.parsed.body,
        };
        let mut item = &tree.items[declaration.position.item as usize];
        if let Some(inner) = declaration.position.inner {
            item = &item.block()?.body.items[inner as usize];
        }
        let body = item.block().map_or(&*EMPTY, |block| &block.body);
        Some(Site { declaration, scope: &self.scope, file, source: &file.parsed.source, item, body })
    }
}

impl Site<'_> {
    /// Whether a variable is certainly no secret. A syntax error may have swallowed `sensitive`, a mistake may stand
    /// for it, and a stray `}` may have left it outside the block.
    pub fn is_plain_variable(&self) -> bool {
        let is_harmless = |item: &Item| match item.name.as_str() {
            "sensitive" => item.attribute().and_then(|attribute| attribute.expr.literal()) == Some(&false.into()),
            "validation" => item.block().is_some_and(|block| block.body.attribute("sensitive").is_none()),
            name => matches!(name, "default" | "description" | "type" | "disabled" | "depends_on"),
        };
        let next = self.file.parsed.body.items.get(self.declaration.position.item as usize + 1);
        !self.file.parsed.malformed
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
            is_released: false,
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
