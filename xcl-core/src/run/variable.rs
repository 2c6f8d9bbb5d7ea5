//! Evaluates a `variable`: picks its value, converts it to its type, and runs its validations.

use super::body::Explain;
use super::explain::GivenAt;
use super::inputs::value_of;
use super::locate::locate;
use super::slots::State;
use super::step::Work;
use super::variable_type::Converter;
use super::{Purpose, expression, lost_digits, reach};
use crate::base::path::{Segment, spell};
use crate::base::suggest;
use crate::diagnostic::{Code, Problem};
use crate::expr::Operation;
use crate::program::bindings::Binding;
use crate::program::variable_type::VariableType;
use crate::program::{Input, typed_text};
use crate::schema::Sort;
use crate::syntax::ast::{Block, Item};
use crate::value::Value;
use crate::value::error::ValueError;

/// What a variable gets from outside.
enum Received {
    Nothing,
    /// A mistake that is reported elsewhere has cost it its value.
    Lost,
    Value(Value),
}

impl<'a> Work<'a> {
    pub(super) fn variable(&mut self) -> Value {
        let written = self.built_in_block();
        let sensitive = written.field("sensitive");
        let secret = sensitive.as_bool() == Some(true) || !self.site.is_plain_variable();
        let ty = self.site.body.attribute("type").map(|ty| VariableType::parse(&ty.expr, self.site.sources));
        let ty = ty.unwrap_or(Ok(VariableType::Any)).unwrap_or(VariableType::Any);
        let converter = self.converter(&ty, secret);
        // A default is checked even where it is overridden.
        let default = self.site.body.attribute("default").map(|default| {
            let origin = GivenAt::File(self.site.sources, &default.expr);
            self.convert(&converter, &ty, written.field("default"), Some(origin), secret)
        });
        let refuses_null = written.field("nullable").as_bool() == Some(false);
        let is_refused = |value: &Value| refuses_null && value.unmarked().is_null();
        if let Some(attribute) = self.site.body.attribute("default").filter(|_| default.iter().any(is_refused)) {
            self.refuse_null(Some(GivenAt::File(self.site.sources, &attribute.expr)));
        }
        let value = match (self.received(&ty, secret), default) {
            (Received::Value(value), default) if is_refused(&value) => default.unwrap_or_else(|| {
                self.refuse_null(self.view.given_at(self.slot));
                Value::UNKNOWN
            }),
            (Received::Value(value), _) => self.convert_given(&converter, &ty, value, secret),
            (Received::Lost, default) => {
                self.decoder.evaluator.tainted = true;
                default.filter(|_| self.view.given_at(self.slot).is_none()).unwrap_or(Value::UNKNOWN)
            }
            (Received::Nothing, Some(default)) => default,
            (Received::Nothing, None) => {
                let may_be_unset = self.view.program.unset_is_unknown && self.view.module == 0;
                if !self.site.declaration.faulty && !may_be_unset {
                    self.decoder.problems.push(self.unset(written.field("description").as_str()));
                }
                Value::UNKNOWN
            }
        };
        if sensitive.is_unknown() { Value::UNKNOWN } else { value.marked_if(sensitive.as_bool() == Some(true)) }
    }

    fn refuse_null(&mut self, origin: Option<GivenAt<'_>>) {
        let message = format!("invalid value for `{}`: it cannot be null", self.site.declaration.name);
        let error = ValueError::invalid(message).note("the variable has `nullable = false`");
        self.refuse(self.slot, origin, error);
    }

    fn received(&mut self, ty: &VariableType<'_>, secret: bool) -> Received {
        let slots = self.view.slots;
        let Some(block) = slots.modules[self.view.module].block else {
            return match self.view.given.get(&self.slot).map(|given| &given.input) {
                _ if self.purpose == Purpose::Compile => Received::Value(Value::UNKNOWN),
                Some(Input::Value(value)) if value.is_known() => Received::Value(value.clone()),
                Some(Input::Value(_)) => Received::Lost,
                Some(Input::Text(text)) => self.read_text(text, ty, secret),
                None if self.view.program.lost_variables => Received::Lost,
                None => Received::Nothing,
            };
        };
        let inputs = slots[block].value.unmarked();
        match if inputs.is_unknown() { Some(inputs) } else { inputs.get(&self.site.declaration.name) } {
            Some(given) => {
                self.decoder.evaluator.tainted |= slots[block].faulty && !given.is_known();
                Received::Value(given.clone().marked_if(slots[block].value.is_marked()))
            }
            None if slots[block].faulty && self.is_misplaced(block, inputs) => Received::Lost,
            None => Received::Nothing,
        }
    }

    /// Text from the environment or a command line is read by the variable's type.
    fn read_text(&mut self, text: &str, ty: &VariableType<'_>, secret: bool) -> Received {
        match ty {
            VariableType::Any => return Received::Value(typed_text(text)),
            VariableType::String | VariableType::Number | VariableType::Bool => return Received::Value(text.into()),
            _ => {}
        }
        let program = self.view.program;
        match expression::constant(program, text, reach(program, self.purpose), self.decoder.evaluator.budget) {
            Ok(value) => Received::Value(value),
            Err(why) => {
                let error = ValueError::invalid("it is not a valid expression").because(why).redacted_if(secret);
                let error = error.note("a collection is written as in a .vars file: [\"a\", \"b\"], or { key = 1 }");
                self.refuse(self.slot, self.view.given_at(self.slot), error);
                Received::Lost
            }
        }
    }

    /// A converter that has the defaults of a type's optional attributes.
    fn converter(&mut self, ty: &VariableType<'a>, secret: bool) -> Converter {
        let mut converter = Converter::new(self.decoder.evaluator.budget.limits.number_digits);
        ty.each_default(&mut |member, default| {
            let (value, _) = self.decoder.expression(default, secret);
            let value =
                self.convert(&converter, &member.ty, &value, Some(GivenAt::File(self.site.sources, default)), secret);
            converter.add_default(default, value);
        });
        converter
    }

    /// Converts the value that the variable is given. The instances of a module may all be given the same large one.
    fn convert_given(&mut self, converter: &Converter, ty: &VariableType<'_>, value: Value, secret: bool) -> Value {
        if matches!(ty, VariableType::Any) {
            return value;
        }
        let operation = Operation::Convert(std::ptr::from_ref(self.site.declaration).addr());
        let inputs = [value, converter.defaults()];
        if let Some(Ok(converted)) = self.decoder.evaluator.budget.recall(operation, &inputs) {
            return converted;
        }
        let converted = self.convert(converter, ty, &inputs[0], self.view.given_at(self.slot), secret);
        let (cost, is_sound) = (converted.summary().size, !self.decoder.is_faulty());
        let budget = &mut *self.decoder.evaluator.budget;
        if is_sound && let Err(error) = budget.keep(operation, &inputs, &Ok(converted.clone()), cost) {
            self.decoder.report(self.site.item.head, error);
        }
        converted
    }

    fn convert(
        &mut self,
        converter: &Converter,
        ty: &VariableType<'_>,
        value: &Value,
        origin: Option<GivenAt<'a>>,
        secret: bool,
    ) -> Value {
        if matches!(ty, VariableType::Any) {
            return value.clone();
        }
        if let Some(GivenAt::File(source, expr) | GivenAt::Input(source, expr, _)) = origin {
            let mut numbers = Vec::new();
            lost_digits::in_variable(source, expr, ty, &mut numbers);
            self.decoder.problems.extend(numbers.into_iter().map(|span| lost_digits::problem(source, span)));
        }
        let mut errors = Vec::new();
        let converted = converter.convert(ty, value, &mut errors);
        let budget = &mut *self.decoder.evaluator.budget;
        if !budget.exhausted {
            errors.extend(budget.admit(&converted).and_then(|()| budget.spend(converted.summary().size)).err());
        }
        for error in errors {
            let error = error.redacted_if(secret);
            let name = Segment::Field(self.site.declaration.name.clone());
            let prefix = format!("invalid value for `{}`: ", spell([&name].into_iter().chain(&error.0.path)));
            self.refuse(self.slot, origin, error.prefixed(&prefix));
        }
        converted
    }

    /// Reports a mistake in the value of the variable in a slot, where that value was given.
    fn refuse(&mut self, variable: usize, origin: Option<GivenAt<'_>>, error: ValueError) {
        let is_about_key = error.0.code == Code::UnknownAttribute;
        let path = error.0.path.clone();
        let problem = match origin {
            Some(GivenAt::File(sources, expr)) => {
                error.into_problem().at(sources, locate(expr, &path, is_about_key).0.span)
            }
            Some(GivenAt::Input(sources, expr, outside)) => {
                let (at, _) = locate(expr, &path, is_about_key);
                outside.add_origins(at, error.into_problem().at(sources, at.span))
            }
            Some(GivenAt::Outside(giver)) => {
                let problem = error.prefixed(&format!("cannot use {}: ", value_of(giver))).into_problem();
                self.view.program.locate(self.view.slots[variable].node, problem)
            }
            None => self.view.program.locate(self.view.slots[variable].node, error.into_problem()),
        };
        self.decoder.problems.push(problem.field(spell(&path)));
    }

    /// Whether the variable, which comes just before them, passes its `validation` blocks as far as can be told.
    pub(super) fn validations(&mut self) -> bool {
        let variable = &self.view.slots[self.slot - 1];
        if variable.state != State::Enabled || variable.faulty {
            return true;
        }
        let mut passes = true;
        for item in self.view.bindings.items(self.site.body, Binding::Validation) {
            passes &= item.block().is_none_or(|block| self.validation(item, block));
        }
        passes
    }

    fn validation(&mut self, item: &Item, block: &Block) -> bool {
        let secret = !self.site.is_plain_variable();
        let schema = self.schema.body(Sort::Validation);
        let is_complete = self
            .decoder
            .inside(Segment::Field(item.name.clone()), |decoder| decoder.require(schema, &block.body, item.head));
        let (true, Some(condition), Some(message)) =
            (is_complete, block.body.attribute("condition"), block.body.attribute("error_message"))
        else {
            return true;
        };
        let (holds, _) = self.decoder.expression(&condition.expr, secret);
        match holds.unmarked().to_bool() {
            Ok(false) => {}
            Err(error) if !holds.is_unknown() => {
                self.decoder
                    .report(condition.span, error.redacted_if(holds.is_marked()).prefixed("invalid `condition`: "));
                return true;
            }
            _ => return true,
        }
        let (text, _) = self.decoder.expression(&message.expr, secret);
        let error = match text.to_text() {
            Ok(text) => ValueError::coded(Code::Validation, text.as_str()),
            Err(_) if text.is_sensitive() => ValueError::coded(Code::Validation, "the value is not valid")
                .note("its `error_message` is not shown, since it holds a secret"),
            Err(_) => ValueError::coded(Code::Validation, "the value is not valid"),
        };
        let default =
            self.site.body.attribute("default").map(|default| GivenAt::File(self.site.sources, &default.expr));
        self.refuse(self.slot - 1, self.view.given_at(self.slot - 1).or(default), error);
        if let Some(problem) = self.decoder.problems.pop() {
            self.decoder.problems.push(problem.labelled(
                self.site.sources,
                condition.span,
                "this condition is not met",
            ));
        }
        false
    }

    /// Whether a module's block seems to give this variable a value, misspelt or outside `variables`.
    fn is_misplaced(&self, block: usize, inputs: &Value) -> bool {
        let program = self.view.program;
        let name = &self.site.declaration.name;

        let near = inputs.as_object().and_then(|inputs| suggest::nearest_sorted(name, &inputs.keys));
        let items = program.site(self.view.slots[block].node).map_or(&[][..], |module| &module.body.items);
        near.is_some_and(|key| self.site.scope.find(Sort::Variable, key).is_none())
            || items.iter().any(|item| item.name == *name || item.block().is_some())
    }

    fn unset(&self, description: Option<&str>) -> Problem {
        let name = &self.site.declaration.name;
        let message = format!("the variable `{name}` has no default, and is given no value");
        let mut problem = Problem::new(Code::Variable, message).at(self.site.sources, self.site.item.head);
        if let Some(description) = description {
            problem = problem.note(format!("{name}: {description}"));
        }
        let block = self.view.slots.modules[self.view.module].block;
        match block.and_then(|block| self.view.program.site(self.view.slots[block].node)) {
            Some(module) => problem.labelled(
                module.sources,
                module.item.head,
                format!("add `variables = {{ {name} = … }}` to this block"),
            ),
            None => problem.note(format!("set it in a .vars file, or in the environment as XCL_VAR_{name}")),
        }
    }
}
