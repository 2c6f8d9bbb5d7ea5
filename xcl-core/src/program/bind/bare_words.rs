//! Says what a word that names nothing was meant to be: text, a variable, a constant, or a habit from the shell.

use super::Checker;
use crate::base::identifier::{is_shell_name, shell_name};
use crate::base::path::Segment;
use crate::base::source::Span;
use crate::base::suggest::{self, Correction};
use crate::base::text::clip;
use crate::diagnostic::{Certainty, Code, Problem};
use crate::program::resolve::as_text;
use crate::schema::{Field, Reading, Scalar, Schema, Sort, Type, ValueKind};
use crate::syntax::ast::{Body, Expr, ExprKind, Operator};

/// How many items of one body, or variables of `for`, a word is compared with.
const MOST_COMPARED: usize = 64;

/// What would fit where an expression stands.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Wanted {
    /// Text, or any value.
    #[default]
    Text,
    Bool,
    Number,
    Entity,
    Other,
}

impl Wanted {
    /// What a field's value, or each of its elements, is to be.
    pub fn of(schema: &Schema, ty: &Type) -> Wanted {
        match ty.bare() {
            Type::List(element) | Type::Set(element) | Type::Map(element) => Wanted::of(schema, element),
            Type::Scalar(Scalar::Bool) => Wanted::Bool,
            Type::Scalar(Scalar::Signed(_) | Scalar::Unsigned(_) | Scalar::Float(_)) => Wanted::Number,
            Type::Tuple(_) => Wanted::Other,
            Type::Struct(_) | Type::Untagged(_) if schema.takes_kind(ty, ValueKind::String) => Wanted::Text,
            Type::Untagged(_) => Wanted::Other,
            Type::Ref(_) => Wanted::Entity,
            Type::Struct(body) if schema.structs[*body].entity => Wanted::Entity,
            Type::Struct(body) if !schema.structs[*body].is_enum() => Wanted::Other,
            _ => Wanted::Text,
        }
    }
}

fn sets(body: &Body, name: &str) -> bool {
    body.items.iter().take(MOST_COMPARED).any(|item| match item.block() {
        Some(block) => block.body.items.iter().take(MOST_COMPARED).any(|inner| inner.name == name),
        None => item.name == name,
    })
}

impl Checker<'_> {
    /// Gives the problem of a word without steps the advice that fits. If it may be a `secret`, none of it is quoted.
    pub(super) fn advise_on_word(&self, span: Span, problem: Problem, secret: bool) -> Problem {
        let (sources, word) = (self.sources, self.sources.slice(span));
        let shown = if secret { "…".to_owned() } else { clip(word) };
        let is_placeholder = sources.text_before(span).trim_end().ends_with("${");
        let problem = problem.without_notes();
        if let Some(constant) = self.constant_for(word).filter(|_| !secret && !is_placeholder) {
            return problem.suggest(Some(constant)).fix_by_writing(sources, span, constant);
        }
        let loop_variables =
            || self.loop_variables.iter().rev().take(MOST_COMPARED).map(|variable| sources.slice(*variable));
        let may_be_number = |name: &str| {
            loop_variables().any(|variable| variable == name)
                || (self.wanted != Wanted::Text && self.start_of_address(name).is_some())
        };
        let meant = suggest::subtraction(word, may_be_number);
        if let Some(correction) =
            meant.or_else(|| suggest::correction(word, loop_variables()).map(Correction::of_declared_name))
        {
            return problem.correct(Some(correction));
        }
        if let Some(start) = self.start_of_address(word) {
            let problem = problem.suggest(Some(&format!("{start}.{shown}")));
            return problem.fix(sources, format!("add `{start}.`"), [(span.before(), format!("{start}."))]);
        }
        if self.is_sibling(word) {
            let problem = problem.note("an attribute cannot read another one by its name");
            return match self.resolver {
                Some(_) => problem
                    .note(format!("move the value to `locals {{ {shown} = … }}`, and write local.{shown} in both")),
                None => problem,
            };
        }
        if is_placeholder {
            return problem.note(environment_advice(&shown)).note(as_text(sources, span, &shown));
        }
        match self.wanted {
            Wanted::Text => self.offer_quotes(problem.note(as_text(sources, span, &shown)), span, secret),
            Wanted::Bool => problem.note("write true or false"),
            Wanted::Number => problem.note("write a number, or a reference such as variable.name"),
            Wanted::Entity => problem.note("write the entity's whole address, such as type.name"),
            Wanted::Other => problem.note(as_text(sources, span, &shown)),
        }
    }

    /// A word for a secret is more likely the name of one than the secret itself, so only an editor quotes that.
    fn offer_quotes(&self, problem: Problem, word: Span, secret: bool) -> Problem {
        let certainty = if self.may_quote(secret) { Certainty::Certain } else { Certainty::Guess };
        problem.fix_by_quoting(self.sources, &[word]).with_certainty(certainty)
    }

    pub(super) fn may_quote(&self, secret: bool) -> bool {
        !self.is_for_sensitive_variable.unwrap_or(secret)
    }

    /// For a variable's default and a module's inputs, whether they may go to a sensitive variable.
    pub(super) fn gives_sensitive_variable(&self, field: &Field) -> Option<bool> {
        let is_sensitive = |body: &Body| {
            let is_like = |name: &str| name == "sensitive" || suggest::nearest(name, ["sensitive"]).is_some();
            body.damaged || body.items.iter().any(|item| is_like(&item.name))
        };
        match field.reading {
            Reading::VariableDefault => Some(is_sensitive(self.site?.body)),
            Reading::ModuleInputs => {
                let module = self.site?.declaration.module.zip(self.resolver);
                let Some(module) = module.map(|(index, resolver)| &resolver.modules[index]) else { return Some(true) };
                let declarations = module.scope.declarations.iter().enumerate();
                let mut variables = declarations.filter(|(_, declaration)| declaration.sort == Sort::Variable);
                Some(variables.any(|(index, _)| module.site(index).is_none_or(|site| is_sensitive(site.body))))
            }
            _ => None,
        }
    }

    /// The constant that a word is in another language.
    fn constant_for(&self, word: &str) -> Option<&'static str> {
        match (word.to_ascii_lowercase().as_str(), self.wanted) {
            ("true", _) | ("yes" | "on", Wanted::Bool) => Some("true"),
            ("false", _) | ("no" | "off", Wanted::Bool) => Some("false"),
            ("null", _) => Some("null"),
            _ if matches!(word, "None" | "nil") => Some("null"),
            (_, Wanted::Text) => None,
            _ => suggest::nearest(word, ["true", "false", "null"]),
        }
    }

    /// What must stand before a name to make it the address of the one thing that is so named.
    fn start_of_address(&self, name: &str) -> Option<String> {
        let scope = self.resolver?.scope;
        let setting = self.schema.settings_body().and_then(|settings| settings.field(name));
        // A word where text is wanted is more likely that text than a setting which is none.
        let could_fit =
            |ty: &Type| self.wanted != Wanted::Text || matches!(ty.bare(), Type::Scalar(_) | Type::Choice(_));
        let setting = setting.filter(|(_, field)| could_fit(&field.ty)).map(|_| Sort::Setting);
        let values = [Sort::Variable, Sort::Local].into_iter().chain(setting);
        let entities = (0..self.schema.kinds.len() as u32).map(Sort::Entity).filter(|_| self.wanted == Wanted::Entity);
        let mut sorts = entities.chain(values).filter(|sort| scope.find(*sort, name).is_some());
        // An attribute does not mean to read itself.
        let is_own =
            |sort: Sort| self.current.sort == Some(sort) && self.site.is_some_and(|site| site.declaration.name == name);
        let sort = sorts.next().filter(|sort| !is_own(*sort))?;
        (!matches!(sort, Sort::Entity(_)) || sorts.next().is_none()).then(|| self.schema.kind(sort).title())
    }

    /// Whether another attribute of the block has this name.
    fn is_sibling(&self, name: &str) -> bool {
        let is_own = matches!(self.path.last(), Some(Segment::Field(own)) if own == name);
        !is_own && self.site.is_some_and(|site| sets(site.body, name))
    }

    /// The one problem of `library/nginx`, which reads as a division of two words that name nothing.
    pub(super) fn unquoted_path(&self, expr: &Expr, secret: bool) -> Option<Problem> {
        let ExprKind::Binary(Operator::Divide, operands) = &expr.kind else { return None };
        let written = self.sources.slice(expr.span);
        let is_path = written.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
        if self.wanted != Wanted::Text || !is_path || !matches!(operands[1].kind, ExprKind::Reference(_)) {
            return None;
        }
        let mut names_something = false;
        expr.walk(&mut |part| match &part.kind {
            ExprKind::Reference(reference) => {
                let root = self.sources.slice(reference.root);
                let starts_address = self.is_keyword(root) || matches!(root, "var" | "each");
                names_something |= starts_address && !reference.steps.is_empty();
                names_something |= self.start_of_address(root).is_some() || self.is_sibling(root);
            }
            ExprKind::Local(_) => names_something = true,
            _ => {}
        });
        let problem = Problem::new(Code::Reference, "this text needs quotes").note("write it in double quotes: \"…\"");
        (!names_something).then(|| self.offer_quotes(problem, expr.span, secret))
    }
}

/// What to write for `${NAME}`, or for the shell's `${NAME-default}`.
fn environment_advice(word: &str) -> String {
    match word.split('-').next().filter(|name| is_shell_name(name)) {
        Some(name) => format!("`${{{name}}}` is how the shell reads a variable; here, write ${{env(\"{name}\")}}"),
        None => format!("a variable is read as ${{variable.{word}}}, and the environment as ${{env(\"{word}\")}}"),
    }
}

/// What to write for a reference that starts as one does in Terraform or another tool. `last` is its last name, if
/// that may be shown.
pub(super) fn borrowed_reference(root: &str, last: Option<&str>) -> Option<String> {
    let advice = match root {
        "env" | "ENV" | "os" | "process" => {
            return Some(format!("to read the environment, write env(\"{}\")", shell_name(last.unwrap_or_default())));
        }
        "path" => "there is no `path.module`; write dir() for the directory of this file",
        "self" | "this" => "a block cannot read itself; move the value to `locals { name = … }`, and write local.name",
        "count" => "there is no `count`; repeat the block with `for_each`, and write each.key or each.value",
        "data" => "there is no `data`; an address starts with the type",
        _ => return None,
    };
    Some(advice.to_owned())
}
