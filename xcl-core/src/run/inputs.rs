//! The values that come from outside for the root's variables: files, the environment and the application.

use foldhash::HashMap;

use super::body::{Decoder, Unexplained};
use crate::base::path::Segment;
use crate::base::source::{Giver, Sources};
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::expr::{Budget, Evaluator, NoReferences, Reach};
use crate::program::module::Scope;
use crate::program::{Input, Program, in_capitals};
use crate::schema::Sort;
use crate::value::Value;
use crate::value::error::ValueError;

/// What a variable of the root is given. A value that is lost to a mistake is unknown.
pub(super) struct Given {
    pub input: Input,
    pub supplier: Supplier,
}

pub(super) enum Supplier {
    /// An item of one of the program's files of variables.
    File {
        file: usize,
        item: usize,
    },
    Outside(Giver),
}

/// How a message names a value from outside.
pub(super) fn value_of(giver: &Giver) -> String {
    match giver {
        Giver::Environment(name) | Giver::Flag(name) => format!("the value of {name}"),
        Giver::Application(_) | Giver::Default => "the application's value".to_owned(),
    }
}

/// A value that is given to no variable.
pub(super) struct Undeclared {
    pub error: ValueError,
    /// The variable that it was probably meant for.
    meant: Option<usize>,
}

pub(super) fn undeclared(scope: &Scope, name: &str) -> Undeclared {
    let names = scope.names(Sort::Variable);
    let near = names.and_then(|names| names.nearest(name));
    let error = ValueError::coded(Code::Variable, "a value is given for a variable that is not declared")
        .detailed(format!("a value is given for `{}`, but no such variable is declared", clip(name)));
    let error = match (near, names.and_then(|names| names.listing())) {
        (None, Some(listing)) => error.note(format!("the variables are: {listing}")),
        _ => error.correct(names.and_then(|names| names.correction(name))),
    };
    Undeclared { error, meant: near.and_then(|near| scope.find(Sort::Variable, near)) }
}

struct Gatherer<'a> {
    program: &'a Program,
    given: HashMap<usize, Given>,
    problems: &'a mut Vec<Problem>,
}

/// What each variable of the root is given, by its node. Of several values, that of the highest rank is kept.
pub(super) fn gather(
    program: &Program,
    reach: Reach<'_>,
    budget: &mut Budget,
    problems: &mut Vec<Problem>,
) -> HashMap<usize, Given> {
    let mut gatherer = Gatherer { program, given: HashMap::default(), problems };
    for file in 0..program.variable_files.files.len() {
        gatherer.file(file, reach, budget);
    }
    gatherer.environment(budget);
    for (name, input) in &program.values {
        match gatherer.find(name) {
            Ok(variable) => gatherer.accept(variable, Giver::Application(name.clone()), Ok(input.clone()), budget),
            Err(error) => {
                let problem = error.map(|error| error.redacted_if(input.may_be_padding_of(name)).into_problem());
                gatherer.problems.extend(problem);
            }
        }
    }
    gatherer.given
}

impl Gatherer<'_> {
    /// The variable that a name means, or else the error for it, if that is certain.
    fn find(&mut self, name: &str) -> Result<usize, Option<ValueError>> {
        let scope = &self.program.root().scope;
        scope.find(Sort::Variable, name).ok_or_else(|| {
            let Undeclared { error, meant } = undeclared(scope, name);
            if let Some(meant) = meant {
                self.given.insert(
                    meant,
                    Given {
                        input: Input::Value(Value::UNKNOWN),
                        supplier: Supplier::Outside(Giver::Application(name.to_owned())),
                    },
                );
            }
            (!scope.excuses("variable", &[name])).then_some(error)
        })
    }

    fn file(&mut self, index: usize, reach: Reach<'_>, budget: &mut Budget) {
        let program = self.program;
        let (all, file) = (&program.variable_files, &program.variable_files.files[index]);
        let evaluator = Evaluator::new(&all.sources, &program.schema, reach, &NoReferences, budget);
        let mut decoder = Decoder::new(evaluator, &all.bindings, Value::NULL, &Unexplained);
        for (position, item) in file.parsed.body.items.iter().enumerate() {
            let (variable, value) = match (self.find(&item.name), item.attribute()) {
                (Ok(variable), Some(attribute)) => {
                    let secret = !program.site(variable).is_some_and(|site| site.is_plain_variable());
                    let field = Segment::Field(item.name.clone());
                    (variable, decoder.inside(field, |decoder| decoder.expression(&attribute.expr, secret).0))
                }
                (Ok(variable), None) => (variable, Value::UNKNOWN),
                (Err(Some(error)), Some(_)) => {
                    decoder.report(item.head, error);
                    continue;
                }
                (Err(_), _) => continue,
            };
            self.given.insert(
                variable,
                Given { input: Input::Value(value), supplier: Supplier::File { file: index, item: position } },
            );
        }
        self.problems.append(&mut decoder.problems);
    }

    fn environment(&mut self, budget: &Budget) {
        let declarations = self.program.root().scope.declarations.iter().enumerate();
        let mut by_spelling = None;
        for (variable, declaration) in declarations.filter(|(_, declaration)| declaration.sort == Sort::Variable) {
            // A file that is not trusted must not get at the environment by declaring a variable.
            if self.program.site(variable).is_some_and(|site| site.sources.of(site.item.head).confined_to().is_some()) {
                continue;
            }
            let name = format!("XCL_VAR_{}", declaration.name);
            if let Some(text) = self.program.host.variable(&name).transpose() {
                self.accept(variable, Giver::Environment(name), text.map(Input::Text), budget);
            } else if let Some(other) = by_spelling.get_or_insert_with(|| self.stray_names()).get(&in_capitals(&name)) {
                let error = ValueError::coded(Code::Variable, format!("it has to be spelt {name}"))
                    .note("the name after `XCL_VAR_` is spelt exactly as the variable is declared");
                self.accept(variable, Giver::Environment(other.clone()), Err(error), budget);
            }
        }
    }

    /// The `XCL_VAR_` names of the environment that set no variable, by their spelling in capitals.
    fn stray_names(&self) -> HashMap<Str, String> {
        let scope = &self.program.root().scope;
        let is_stray = |name: &String| {
            let sets_variable =
                name.strip_prefix("XCL_VAR_").is_some_and(|name| scope.find(Sort::Variable, name).is_some());
            !sets_variable && name.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("XCL_VAR_"))
        };
        let names = self.program.host.environment.all().into_iter().map(|(name, _)| name);
        names.filter(is_stray).map(|name| (in_capitals(&name), name)).collect()
    }

    fn accept(&mut self, variable: usize, giver: Giver, input: Result<Input, ValueError>, budget: &Budget) {
        let checked = input.and_then(|input| input.admit(budget).map(|()| input));
        let input = checked.unwrap_or_else(|error| {
            let problem = error.prefixed(&format!("cannot use {}: ", value_of(&giver))).into_problem();
            self.problems.push(self.program.locate(variable, problem));
            Input::Value(Value::UNKNOWN)
        });
        self.given.insert(variable, Given { input, supplier: Supplier::Outside(giver) });
    }
}
