//! The references and `depends_on` entries of a body, which become the edges of the graph.

use super::Checker;
use super::bare_words::{Wanted, borrowed_reference};
use super::words::Each;
use crate::base::path::{Segment, spell};
use crate::base::selector::Selector;
use crate::base::source::Span;
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::base::words::DEPENDS_ON;
use crate::diagnostic::{Code, Problem};
use crate::program::bindings::{Referent, Target};
use crate::program::field_path::Renamed;
use crate::program::mend::Spelt;
use crate::program::module::{Edge, Pick};
use crate::program::resolve::{as_text, stray};
use crate::program::statements::spelt_address;
use crate::schema::SETTINGS;
use crate::syntax::ast::{Expr, ExprKind, Part, Reference, StepKind};
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn depends_on(&mut self, list: &Expr) {
        let not_literal = || {
            Problem::new(
                Code::InvalidValue,
                "`depends_on` is a list of addresses that are spelt out, with nothing computed",
            )
            .note("write: depends_on = [type.name]")
        };
        let entries = match &list.kind {
            ExprKind::List(entries) => entries,
            ExprKind::Literal(null) if null.is_null() => return,
            _ if list.is_broken() => return self.current.broken = true,
            _ if spelt_address(list, self.sources).is_some() => {
                return self.report(list.span, not_literal().fix_by_bracketing(self.sources, list.span));
            }
            _ => return self.report(list.span, not_literal()),
        };
        let mut written = Vec::new();
        for entry in entries {
            let (Some(address), Some(resolver)) = (spelt_address(entry, self.sources), self.resolver) else {
                self.report(entry.span, not_literal());
                continue;
            };
            let address = Selector { steps: self.schema.with_bracketed_names(address.steps) };
            match resolver.entry(&address) {
                Ok((target, pick)) => self.edges.push(Edge {
                    target,
                    pick,
                    picked_output: None,
                    span: entry.span,
                    field: Str::from_static_str(DEPENDS_ON),
                }),
                Err(Some(problem)) => {
                    self.report(entry.span, resolver.mend(&Spelt::of_entry(entry, self.sources), self.sources, problem))
                }
                Err(None) => {}
            }
            written.push(entry.literal().cloned().unwrap_or_else(|| address.to_string().into()));
        }
        self.current.depends_on = Some(Value::list(written));
    }

    /// Resolves the references in an expression. In a `secret` one, what starts with no type's name is taken for
    /// the secret without its quotes.
    pub fn expression(&mut self, expr: &Expr, secret: bool) {
        if expr.is_broken() {
            self.current.broken = true;
            if self.may_quote(secret) {
                self.sources.of(expr.span).exposure().quotable.insert(expr.span);
            }
            return self.resolve_quietly(expr);
        }
        if let Some(problem) = self.unquoted_path(expr, secret) {
            self.sources.garble(expr.span);
            return self.report(expr.span, problem);
        }
        let (wanted, outer_variables) = (self.wanted, self.loop_variables.len());
        match &expr.kind {
            ExprKind::For(each) => self.loop_variables.extend(each.variables.spans()),
            ExprKind::Template(parts) => add_loop_variables(parts, &mut self.loop_variables),
            _ => {}
        }
        if !matches!(expr.kind, ExprKind::List(_) | ExprKind::Object(_)) {
            self.wanted = Wanted::Other;
        }
        expr.children(&mut |child| self.expression(child, secret));
        self.wanted = wanted;
        self.loop_variables.truncate(outer_variables);
        if let ExprKind::Reference(reference) = &expr.kind {
            self.reference(reference, expr.span, secret);
        }
    }

    /// Resolves what it can of a value with a syntax error, for an editor. That makes no edge and no further report.
    fn resolve_quietly(&mut self, broken: &Expr) {
        let Some(resolver) = self.resolver else { return };
        broken.walk(&mut |expr| {
            if let ExprKind::Reference(reference) = &expr.kind
                && let Ok((target, _)) = resolver.reference(reference, self.sources, expr.span)
            {
                self.bindings.resolve(reference, Referent::Declared(target), None);
            }
        });
    }

    fn reference(&mut self, reference: &Reference, span: Span, secret: bool) {
        #[cfg(feature = "data")]
        if let (Some(quoted), Some(resolver)) = (&reference.quoted, self.resolver) {
            return self.quoted_reference(reference, quoted, resolver);
        }
        let root = self.sources.slice(reference.root);
        let Some(resolver) = self.resolver else {
            let problem = stray(self.sources, span, reference, "this file can hold none");
            return self.unresolved(reference, span, problem, secret);
        };
        match root {
            "each" | "count" if self.current.each == Each::Meant && !self.schema.has_type(root) => {
                self.current.broken = true
            }
            "each"
                if !self.schema.has_type(root)
                    && (self.current.each == Each::Present || !reference.steps.is_empty()) =>
            {
                self.each(reference, span)
            }
            _ => match resolver.reference(reference, self.sources, span) {
                Ok((target, renamed)) => self.resolved(reference, span, target, renamed),
                Err((span, Some(problem))) => self.unresolved(reference, span, problem, secret),
                Err((_, None)) => self.current.broken = true,
            },
        }
    }

    fn each(&mut self, reference: &Reference, span: Span) {
        if self.current.each == Each::Absent {
            let problem = Problem::new(
                Code::Reference,
                "`each` can be read only in a block with `for_each`, and not in `for_each` itself",
            );
            return self
                .report(span, problem.note("to use it inside a module, hand it on in the module's `variables`"));
        }
        match reference.steps.first().and_then(|step| Some((step.span, step.name()?))) {
            None | Some((_, "key" | "value")) => self.bindings.resolve(reference, Referent::Each, None),
            Some((span, name)) => {
                let problem = Problem::new(Code::Reference, format!("`each` has no attribute `{}`", clip(name)));
                let advice =
                    || format!("it has `key` and `value`; for a part of the value, write each.value.{}", clip(name));
                let meant = suggest::subtraction(name, |left| matches!(left, "key" | "value"));
                let meant = meant.or_else(|| suggest::correction(name, ["key", "value"]));
                self.report(span, problem.correct_or(meant, advice));
            }
        }
    }

    fn resolved(&mut self, reference: &Reference, span: Span, target: Target, renamed: Vec<Renamed>) {
        let steps = (!renamed.is_empty()).then(|| {
            let mut steps = reference.steps.clone();
            renamed.into_iter().for_each(|(index, name)| steps[index].kind = StepKind::Name(name));
            steps
        });
        self.bindings.resolve(reference, Referent::Declared(target), steps);
        let is_repeated =
            self.resolver.is_some_and(|resolver| resolver.scope.declarations[target.declaration as usize].repeated);
        let pick = Pick::of(reference.steps.get(usize::from(target.steps)).filter(|_| is_repeated), self.bindings);
        let picked_output = match reference.steps.get(usize::from(target.steps) + 1..) {
            Some([word, name, ..]) if pick != Pick::All && word.name() == Some("output") => name.name().map(Str::from),
            _ => None,
        };
        self.add_edge(target, pick, picked_output, span);
    }

    pub(super) fn add_edge(&mut self, target: Target, pick: Pick, picked_output: Option<Str>, span: Span) {
        let field = match &self.path[..] {
            [Segment::Field(name)] => name.clone(),
            path => spell(path).into(),
        };
        let is_same = |last: &Edge| {
            last.target == target && last.pick == pick && last.picked_output == picked_output && last.field == field
        };
        if !self.edges.last().is_some_and(is_same) {
            self.edges.push(Edge { target, pick, picked_output, span, field });
        }
    }

    /// Whether an address can start with this word.
    pub(super) fn is_keyword(&self, word: &str) -> bool {
        let is_settings = word == SETTINGS && self.schema.settings.is_some();
        is_settings || word == "local" || self.schema.sorts().any(|(_, kind)| kind.name == word)
    }

    fn unresolved(&mut self, reference: &Reference, span: Span, mut problem: Problem, secret: bool) {
        let root = self.sources.slice(reference.root);
        let is_word = reference.steps.is_empty();
        let is_address = self.is_keyword(root) && !(is_word && root == "local");
        let secret = secret && !is_address;
        let near = self.resolver.as_ref().and_then(|resolver| resolver.near_type(root));
        if secret {
            self.sources.garble(span);
            let advice = near.map(|near| format!("did you mean to start it with `{near}`?"));
            problem = Problem::new(Code::Reference, "this word names nothing");
            problem = problem.note(advice.unwrap_or_else(|| as_text(self.sources, span, "…")));
        }
        let last = reference.steps.last().and_then(|step| step.name()).filter(|_| !secret);
        let near_each = suggest::correction(root, ["each"]).filter(|_| self.current.each == Each::Present);
        if is_word && !is_address {
            problem = self.advise_on_word(span, problem, secret);
        } else if near_each.is_some() && !is_address {
            problem = problem.without_notes().correct_at(Some(reference.root), near_each);
        } else if let Some(advice) = borrowed_reference(root, last).filter(|_| !is_address) {
            problem = problem.without_notes().note(advice);
        } else if self.wanted == Wanted::Text && !secret && (is_word || (!is_address && near.is_none())) {
            problem = problem.note("if it is text, it needs quotes: \"…\"");
        }
        if let Some(resolver) = self.resolver {
            problem = resolver.mend(&Spelt::of_reference(reference, self.sources), self.sources, problem);
        }
        self.report(span, problem);
    }
}

/// Adds the variables of each `%{ for }` in a string.
fn add_loop_variables(parts: &[Part], variables: &mut Vec<Span>) {
    for part in parts {
        match part {
            Part::For(directive) => {
                variables.extend(directive.variables.spans());
                add_loop_variables(&directive.body.parts, variables);
            }
            Part::If(directive) => {
                let sections = [&directive.then].into_iter().chain(&directive.otherwise);
                sections.for_each(|section| add_loop_variables(&section.parts, variables));
            }
            Part::Text(_) | Part::Interpolation(..) => {}
        }
    }
}
