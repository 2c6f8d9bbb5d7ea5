//! Strings with `${…}`, `%{ if }` and `%{ for }`.

use super::{Budget, Evaluator, STEP};
use crate::base::source::Span;
use crate::base::text::nfc;
use crate::syntax::ast::{Expr, ForDirective, IfDirective, Part};
use crate::value::Value;
use crate::value::error::ValueError;

/// What a template has written so far.
struct Output {
    /// The whole string.
    span: Span,
    /// `None` once a part is unknown or at fault.
    text: Option<String>,
    secret: bool,
}

impl Evaluator<'_> {
    pub(super) fn template(&mut self, span: Span, parts: &[Part]) -> Value {
        if let [Part::Interpolation(_, only)] = parts {
            return self.evaluate(only);
        }
        let mut output = Output { span, text: Some(String::with_capacity(64)), secret: false };
        self.write_parts(parts, &mut output);
        let Some(text) = output.text else { return Value::UNKNOWN.marked_if(output.secret) };
        Value::string(if self.normalises { nfc(&text) } else { text.into() }).marked_if(output.secret)
    }

    fn write_parts(&mut self, parts: &[Part], output: &mut Output) {
        for part in parts {
            match part {
                Part::Text(literal) => self.write(literal, output),
                Part::Interpolation(_, inner) => self.interpolate(inner, output),
                Part::If(directive) => self.if_directive(directive, output),
                Part::For(directive) => self.for_directive(directive, output),
            }
        }
    }

    fn write(&mut self, piece: &str, output: &mut Output) {
        let Some(text) = &mut output.text else { return };
        let size = (text.len() + piece.len()) as u64;
        let pay = |budget: &mut Budget| budget.room(size).and_then(|()| budget.spend(piece.len() as u64));
        match self.charge(output.span, pay) {
            Some(()) => text.push_str(piece),
            None => output.text = None,
        }
    }

    fn interpolate(&mut self, inner: &Expr, output: &mut Output) {
        let to_text = |value: &Value| {
            let refuse = |_| ValueError::invalid(format!("{} cannot be put in a string", value.kind())).about(value);
            value.to_text().map_err(refuse)
        };
        match self.operand(inner, &mut output.secret, to_text) {
            Some(piece) => self.write(&piece, output),
            None => output.text = None,
        }
    }

    /// Writes what a directive encloses. If a `secret` decides that, a message about it would tell of the secret.
    fn write_section(&mut self, parts: &[Part], secret: bool, output: &mut Output) {
        let outer = self.secret;
        self.secret |= secret;
        self.depth += 1;
        self.write_parts(parts, output);
        self.depth -= 1;
        self.secret = outer;
    }

    fn if_directive(&mut self, directive: &IfDirective, output: &mut Output) {
        let mut secret = false;
        let condition = self.operand(&directive.condition, &mut secret, Value::to_bool);
        output.secret |= secret;
        match (condition, &directive.otherwise) {
            (Some(true), _) => self.write_section(&directive.then.parts, secret, output),
            (Some(false), Some(otherwise)) => self.write_section(&otherwise.parts, secret, output),
            (Some(false), None) => {}
            (None, _) => output.text = None,
        }
    }

    fn for_directive(&mut self, directive: &ForDirective, output: &mut Output) {
        let collection = self.evaluate(&directive.collection);
        let secret = collection.is_marked();
        output.secret |= secret;
        if !self.is_iterable(&collection, directive.collection.span) {
            output.text = None;
            return;
        }
        let errors = self.errors.len();
        for index in 0..collection.unmarked().parts().len() {
            self.enter_loop(&collection, index);
            self.write_section(&directive.body.parts, secret, output);
            self.leave_loop();
            // The same mistake would be made again for each element.
            if self.charge(directive.body.tag, |budget| budget.spend(STEP)).is_none() || self.errors.len() > errors {
                output.text = None;
                return;
            }
        }
    }
}
