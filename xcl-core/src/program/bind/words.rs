//! The attributes and blocks that are the language's own: `disabled`, `depends_on`, `for_each`, `lifecycle` and
//! `validation`. A field of the same name comes first.

use super::Checker;
use super::bare_words::Wanted;
use crate::base::suggest;
use crate::base::text::clip;
use crate::base::words::{DEPENDS_ON, DISABLED, FOR_EACH, LIFECYCLE, VALIDATION};
use crate::diagnostic::{Code, Problem};
use crate::program::bindings::Binding;
use crate::program::field_path;
use crate::program::module::{Pick, Site};
use crate::schema::body_rules::{Header, Mistake};
use crate::schema::{Level, Schema, Sort, Struct, Type, built_in};
use crate::syntax::ast::{Attribute, Block, Content, ExprKind, Item};

/// Whether `each` can be read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Each {
    #[default]
    Absent,
    Present,
    /// The block is meant to be repeated, in a way that is reported as a mistake.
    Meant,
}

impl Each {
    pub fn of(schema: &Schema, site: Site<'_>) -> Each {
        let body = schema.body(site.declaration.sort);
        let means_to_repeat = |item: &Item| {
            let name = item.name.as_str();
            let is_near =
                name.starts_with(['f', 'F']) && (name == FOR_EACH || suggest::nearest(name, [FOR_EACH]).is_some());
            let is_rest = body.rest.is_some() && name != FOR_EACH;
            (name == "count" || is_near) && body.field(name).is_none() && !is_rest
        };
        match site.declaration.repeated {
            true => Each::Present,
            false if site.body.damaged || site.body.items.iter().any(means_to_repeat) => Each::Meant,
            false => Each::Absent,
        }
    }
}

impl Checker<'_> {
    /// Lets an expression that stands in no block read `each`.
    pub fn allow_each(&mut self) {
        self.current.each = Each::Present;
    }

    /// Where a body of the current declaration stands, which lies `depth` blocks deep.
    pub(super) fn level(&self, schema: &Struct, depth: usize) -> Level {
        match self.current.sort {
            _ if depth > 0 => Level::Nested,
            Some(sort) if schema.entity || sort == Sort::Import => Level::Top(sort),
            _ => Level::Plain,
        }
    }

    /// Checks an item that is no field. `None` if it is no word of the language either.
    pub(super) fn word(&mut self, schema: &Struct, item: &Item, depth: usize) -> Option<Binding> {
        let name = item.name.as_str();
        // In a data file, only an entity takes words, and only these.
        if self.sources.of(item.head).is_data && !(schema.entity && matches!(name, DISABLED | DEPENDS_ON)) {
            return None;
        }
        let level = self.level(schema, depth);
        let takes = self.schema.takes_word(schema, level, name);
        let (problem, binding) = match (name, &item.content) {
            ("meta", _) if schema.entity => {
                (Problem::new(Code::Computed, "`meta` is filled in by xcl, and cannot be set"), Binding::None)
            }
            (DISABLED | DEPENDS_ON | FOR_EACH, Content::Attribute(attribute)) if takes => {
                return Some(self.word_attribute(name, attribute));
            }
            _ if schema.open && !matches!(name, DISABLED | DEPENDS_ON) => return None,
            (LIFECYCLE | VALIDATION, Content::Block(block)) if takes => {
                return Some(self.word_block(schema, item, block));
            }
            (LIFECYCLE | VALIDATION, Content::Attribute(_)) if takes => {
                (Mistake::NotAnAttribute.problem(name), Binding::None)
            }
            (DEPENDS_ON, _) if takes => (Mistake::NotABlock.problem(name), Binding::None),
            _ if takes => (Mistake::NotABlock.problem(name), Binding::Unsure),
            ("count" | "dynamic", _) if self.allows_unknown(schema) => return None,
            (FOR_EACH, _) if schema.entity || depth > 0 => (self.cannot_repeat(depth), Binding::Unsure),
            ("count", Content::Attribute(_))
                if schema.rest.is_none() && self.schema.takes_word(schema, level, FOR_EACH) =>
            {
                (count(schema), Binding::Unsure)
            }
            ("dynamic", Content::Block(block)) => dynamic(schema, block),
            _ => return None,
        };
        self.report(item.head, problem);
        Some(binding)
    }

    fn word_attribute(&mut self, name: &str, attribute: &Attribute) -> Binding {
        match name {
            DISABLED => {
                self.wanted = Wanted::Bool;
                self.attribute(attribute, false);
                self.wanted = Wanted::default();
                Binding::Disabled
            }
            FOR_EACH => {
                self.for_each(attribute);
                Binding::ForEach
            }
            _ => {
                self.expose(attribute);
                self.depends_on(&attribute.expr);
                Binding::None
            }
        }
    }

    fn for_each(&mut self, attribute: &Attribute) {
        // Its values may be on their way to secret fields, and only its keys are certain not to be.
        let has_secrets = self.current.sort.is_some_and(|sort| self.schema.body(sort).holds_secret());
        if !has_secrets || matches!(attribute.expr.kind, ExprKind::List(_) | ExprKind::Literal(_)) {
            self.expose(attribute);
        }
        self.expose_keys(&attribute.expr);
        let inside = std::mem::replace(&mut self.current.each, Each::Absent);
        let is_written_out = matches!(attribute.expr.kind, ExprKind::List(_) | ExprKind::Object(_));
        self.wanted = if is_written_out { Wanted::Text } else { Wanted::Other };
        self.expression(&attribute.expr, false);
        self.wanted = Wanted::default();
        self.current.each = inside;
        // With `for_each = app.web`, each instance reads the one with its own key.
        if let ExprKind::Reference(reference) = &attribute.expr.kind
            && self.bindings.target(reference).is_some_and(|target| usize::from(target.steps) == reference.steps.len())
            && let Some(edge) = self.edges.last_mut()
        {
            edge.pick = Pick::OwnKey;
        }
    }

    fn word_block(&mut self, owner: &Struct, item: &Item, block: &Block) -> Binding {
        if !block.labels.is_empty() {
            let header = Header { variant: None, takes_name: false };
            self.report(item.head, Mistake::TooManyLabels(header).problem(&item.name));
        }
        if item.name == VALIDATION {
            return Binding::Validation;
        }
        if std::mem::replace(&mut self.current.has_lifecycle, true) {
            self.report(item.head, Mistake::SecondBlock.problem(&item.name));
        }
        if self.current.sort.is_some_and(|sort| !self.schema.is_resource(sort) || self.schema.is_lookup(sort)) {
            let message = "`lifecycle` has no effect here, since no provider creates this type";
            self.report(item.head, Problem::new(Code::Provider, message).warning());
        }
        self.body(&built_in::LIFECYCLE.body, &block.body, 0);
        if let Some(list) = block.body.attribute("ignore_changes").filter(|list| !list.expr.is_broken()) {
            self.ignore_changes(owner, list);
        }
        if let Some(list) = block.body.attribute("replace_triggered_by").filter(|list| !list.expr.is_broken()) {
            self.replace_triggered_by(list);
        }
        Binding::Lifecycle
    }

    fn replace_triggered_by(&mut self, list: &Attribute) {
        let not_references = || {
            Problem::new(Code::InvalidValue, "`replace_triggered_by` is a list of references")
                .note("write: replace_triggered_by = [type.name, type.name.field]")
        };
        let ExprKind::List(entries) = &list.expr.kind else { return self.report(list.span, not_references()) };
        for entry in entries {
            match entry.literal() {
                Some(_) => self.report(entry.span, not_references()),
                None => self.expression(entry, false),
            }
        }
    }

    fn ignore_changes(&mut self, owner: &Struct, list: &Attribute) {
        if field_path::is_all(&list.expr, self.sources) {
            return;
        }
        let ExprKind::List(entries) = &list.expr.kind else {
            let problem =
                Problem::new(Code::InvalidValue, "`ignore_changes` is a list of the paths of fields, or `all`");
            return self.report(list.span, problem.note("write: ignore_changes = [owner]"));
        };
        for entry in entries {
            if let Err(problem) = field_path::ignored(self.schema, owner, entry, self.sources) {
                self.report(entry.span, problem);
            }
        }
    }

    fn cannot_repeat(&self, depth: usize) -> Problem {
        let (what, advice) = match self.current.sort {
            _ if depth > 0 => ("a nested block", "compute the blocks with `=` in their place: name = [for … : { … }]"),
            Some(Sort::Entity(_)) => ("a type that has no name", "there is only one of it in each module"),
            _ => ("a variable or an output", "give it a list or an object: [for … : …]"),
        };
        Problem::new(Code::UnknownAttribute, format!("{what} takes no `for_each`")).note(advice)
    }
}

fn count(schema: &Struct) -> Problem {
    let switch = if schema.field(DISABLED).is_none() { "disabled = …" } else { "for_each = … ? [1] : []" };
    Problem::new(Code::UnknownAttribute, "there is no `count`; a block is repeated with `for_each`")
        .note("for `count = N`, write `for_each = range(N)`, and `each.value` for `count.index`")
        .note(format!("for one or none, write `{switch}`"))
}

fn dynamic(schema: &Struct, block: &Block) -> (Problem, Binding) {
    let name = block.label(0).map_or("name", |label| label);
    let field = schema.field(name);
    let form = match field.map(|(_, field)| &field.ty) {
        Some(Type::Map(_)) => "{ for key, item in … : key => { … } }",
        _ => "[for item in … : { … }]",
    };
    let problem = Problem::new(Code::UnknownBlock, "there are no `dynamic` blocks; blocks are computed with `=`")
        .note(format!("write: {} = {form}", clip(name)))
        .note(format!(
            "`for_each` fills the first gap and `content` the second, with `item` for `{}.value`",
            clip(name)
        ));
    (problem, field.map_or(Binding::None, |(index, _)| Binding::Mistaken(index as u16)))
}
