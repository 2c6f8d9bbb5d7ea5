//! Checks what can be checked without evaluating: that each attribute and block belongs where it stands, and that
//! each reference leads somewhere. It fills in the [`Bindings`], and collects the edges of the graph.

mod bare_words;
pub(crate) mod body;
mod exposure;
mod module;
#[cfg(feature = "data")]
mod quoted;
mod references;
mod settings;
mod unknown;
mod words;

use std::cell::OnceCell;

use super::bindings::{Binding, Bindings};
use super::module::{Edge, Site};
use super::resolve::Resolver;
use super::variable_type::VariableType;
use crate::base::identifier::is_identifier;
use crate::base::path::Segment;
use crate::base::source::{Sources, Span};
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::schema::{Schema, Sort};
use crate::syntax::ast::Attribute;
use crate::value::Value;
use bare_words::Wanted;
pub(super) use module::{check_module, check_variable_files};
use words::Each;

/// Checks declarations one after another, or a file or an expression that stands by itself.
pub(crate) struct Checker<'a> {
    schema: &'a Schema,
    /// `None` where there are no references.
    resolver: Option<Resolver<'a>>,
    sources: &'a dyn Sources,
    bindings: &'a Bindings,
    /// The spans that excerpts may show.
    plain: Vec<Span>,
    problems: Vec<Problem>,
    path: Vec<Segment>,
    edges: Vec<Edge>,
    current: Current,
    /// The declaration that is being checked, unless it is a file of variables or a lone expression.
    site: Option<Site<'a>>,
    wanted: Wanted,
    /// Whether the expression gives a value to a sensitive variable, if it gives one to a variable at all.
    is_for_sensitive_variable: Option<bool>,
    /// The names of the `for` variables of the expression that is being checked.
    loop_variables: Vec<Span>,
    /// The fields of the current declaration that are written at the wrong level.
    misplaced: Vec<Str>,
    /// Whether any type of the program could take a secret, once that has been asked.
    schema_may_hold_secrets: OnceCell<bool>,
}

/// What is known of the declaration that is being checked.
#[derive(Default)]
struct Current {
    /// `None` outside any declaration.
    sort: Option<Sort>,
    /// A syntax error leaves unsure which block an item belongs to.
    damaged: bool,
    /// It is a variable that may be sensitive.
    may_be_secret: bool,
    each: Each,
    has_lifecycle: bool,
    /// It holds a syntax error, or reads something whose mistake is reported elsewhere.
    broken: bool,
    depends_on: Option<Value>,
}

/// What checking finds out about a declaration.
struct Findings {
    edges: Box<[Edge]>,
    depends_on: Option<Value>,
    misplaced: Vec<Str>,
    faulty: bool,
}

impl<'a> Checker<'a> {
    pub fn new(
        schema: &'a Schema,
        resolver: Option<Resolver<'a>>,
        sources: &'a dyn Sources,
        bindings: &'a Bindings,
    ) -> Self {
        Checker {
            schema,
            resolver,
            sources,
            bindings,
            plain: Vec::new(),
            problems: Vec::new(),
            path: Vec::new(),
            edges: Vec::new(),
            current: Current::default(),
            site: None,
            wanted: Wanted::default(),
            is_for_sensitive_variable: None,
            loop_variables: Vec::new(),
            misplaced: Vec::new(),
            schema_may_hold_secrets: OnceCell::new(),
        }
    }

    /// Lets excerpts show what has been found to be no secret, and gives the problems.
    pub fn finish(self) -> Vec<Problem> {
        exposure::expose(self.sources, self.plain);
        self.problems
    }

    fn report(&mut self, span: Span, problem: Problem) {
        self.problems.push(problem.at(self.sources, span).path(&self.path));
    }

    fn declaration(&mut self, site: Site<'a>) -> Findings {
        let sort = site.declaration.sort;
        self.site = Some(site);
        self.current = Current {
            sort: Some(sort),
            damaged: site.body.damaged || (sort == Sort::Local && site.declaration.skipped),
            may_be_secret: matches!(sort, Sort::Variable | Sort::Validation) && !site.is_plain_variable(),
            each: Each::of(self.schema, site),
            ..Current::default()
        };
        match (sort, site.item.attribute()) {
            (_, Some(local)) => self.attribute(local, false),
            (Sort::Validation, _) => self.validations(site),
            (Sort::Setting, _) => self.setting(site),
            (Sort::Settings, _) => self.settings(site),
            _ => self.body(self.schema.body(sort), site.body, 0),
        }
        if let Some(ty) = site.body.attribute("type").filter(|_| sort == Sort::Variable) {
            self.variable_type(ty);
        }
        if let Some(version) = site.body.attribute("version").filter(|_| sort == Sort::Module) {
            let problem = Problem::new(Code::Module, "a module's `version` has no effect").warning();
            let advice = "the module is whatever lies at its `source`, since xcl downloads nothing; remove `version`";
            self.problems.push(problem.note(advice).at(self.sources, version.span).field("version".to_owned()));
        }
        Findings {
            edges: self.edges.drain(..).collect(),
            depends_on: self.current.depends_on.take(),
            misplaced: std::mem::take(&mut self.misplaced),
            faulty: self.current.broken || self.problems.iter().any(Problem::is_error),
        }
    }

    /// The variable comes first, and has bound its `validation` blocks.
    fn validations(&mut self, variable: Site<'a>) {
        for item in &variable.body.items {
            if let Some(block) = item.block().filter(|_| self.bindings.of(item) == Binding::Validation) {
                self.path.push(Segment::Field(item.name.clone()));
                self.body(self.schema.body(Sort::Validation), &block.body, 0);
                self.path.pop();
            }
        }
    }

    fn variable_type(&mut self, attribute: &Attribute) {
        self.path.push(Segment::Field("type".into()));
        match VariableType::parse(&attribute.expr, self.sources) {
            Ok(ty) => ty.each_default(&mut |_, default| self.expression(default, self.current.may_be_secret)),
            Err(_) if attribute.expr.is_broken() => {}
            Err((span, problem)) if is_quoted_word(self.sources.slice(span)) => {
                self.report(span, problem.fix_by_unquoting(self.sources, span))
            }
            Err((span, problem)) => self.report(span, problem),
        }
        self.path.pop();
    }

    fn attribute(&mut self, attribute: &Attribute, secret: bool) {
        if !secret {
            self.expose(attribute);
        }
        self.expression(&attribute.expr, secret);
    }
}

fn is_quoted_word(written: &str) -> bool {
    written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).is_some_and(is_identifier)
}
