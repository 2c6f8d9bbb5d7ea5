//! Converts a value to a variable's `type`.

use std::collections::BTreeMap;

use crate::base::path::Segment;
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::Code;
use crate::program::variable_type::{Member, VariableType};
use crate::syntax::ast::Expr;
use crate::value::Value;
use crate::value::collection::{Object, Role};
use crate::value::error::ValueError;
use crate::value::unify::{to_set, unify};

/// How many errors of one value are collected.
const MOST_ERRORS: usize = 20;

pub(super) struct Converter {
    number_digits: usize,
    /// The value of each `optional`'s default, by where its expression starts.
    defaults: BTreeMap<u32, Value>,
}

fn holds_any(ty: &VariableType<'_>) -> bool {
    match ty {
        VariableType::Any => true,
        VariableType::String | VariableType::Number | VariableType::Bool => false,
        VariableType::List(element) | VariableType::Set(element) | VariableType::Map(element) => holds_any(element),
        VariableType::Tuple(types) => types.iter().any(holds_any),
        VariableType::Object(members) => members.iter().any(|member| holds_any(&member.ty)),
    }
}

impl Converter {
    pub fn new(number_digits: usize) -> Converter {
        Converter { number_digits, defaults: BTreeMap::new() }
    }

    pub fn add_default(&mut self, expr: &Expr, value: Value) {
        self.defaults.insert(expr.span.start, value);
    }

    /// The defaults as a list. They may differ between the instances of a module.
    pub fn defaults(&self) -> Value {
        Value::list(self.defaults.values().cloned().collect())
    }

    /// Null fits every type, secrets stay secret, and a part that does not fit becomes unknown.
    pub fn convert(&self, ty: &VariableType<'_>, value: &Value, errors: &mut Vec<ValueError>) -> Value {
        let plain = value.unmarked();
        if plain.is_null() || plain.is_unknown() || errors.len() >= MOST_ERRORS {
            return value.clone();
        }
        let before = errors.len();
        let converted = self.convert_plain(ty, plain, errors).unwrap_or_else(|error| {
            errors.push(error);
            Value::UNKNOWN
        });
        if value.is_marked() {
            let inside: Vec<ValueError> = errors.drain(before..).collect();
            errors.extend(inside.into_iter().take(1).map(|error| error.redacted_if(true)));
        }
        converted.marked_if(value.is_marked())
    }

    fn part(&self, segment: Segment, ty: &VariableType<'_>, value: &Value, errors: &mut Vec<ValueError>) -> Value {
        let before = errors.len();
        let converted = self.convert(ty, value, errors);
        errors[before..].iter_mut().for_each(|error| error.0.path.insert(0, segment.clone()));
        converted
    }

    fn convert_plain(
        &self,
        ty: &VariableType<'_>,
        value: &Value,
        errors: &mut Vec<ValueError>,
    ) -> Result<Value, ValueError> {
        Ok(match ty {
            VariableType::Any => value.clone(),
            VariableType::String if value.as_str().is_some() => value.clone(),
            VariableType::String => Value::string(value.to_text()?),
            VariableType::Number => Value::number(value.to_number(self.number_digits)?),
            VariableType::Bool => value.to_bool()?.into(),
            VariableType::List(element) => {
                Value::list(self.elements(element, value.to_list()?, Segment::Index, errors)?)
            }
            VariableType::Set(element) => {
                let elements = Value::list(self.elements(element, value.to_list()?, Segment::Index, errors)?);
                // The order of a set would tell something of its secrets.
                let set = if elements.is_known() { to_set(elements.parts().to_vec()) } else { Value::UNKNOWN };
                set.marked_if(elements.is_sensitive())
            }
            VariableType::Map(element) => {
                let object = value.to_object()?;
                let values =
                    self.elements(element, object.values(), |index| Segment::Key(object.keys[index].clone()), errors)?;
                object.with_converted(values, Role::Plain)
            }
            VariableType::Tuple(types) => {
                let items = value.to_list()?;
                if items.len() != types.len() {
                    return Err(ValueError::invalid(format!(
                        "expected a list of {} elements, found {}",
                        types.len(),
                        items.len()
                    )));
                }
                let parts = types.iter().zip(items).enumerate();
                Value::list(
                    parts.map(|(index, (ty, item))| self.part(Segment::Index(index), ty, item, errors)).collect(),
                )
            }
            VariableType::Object(members) => self.object(members, value.to_object()?, errors),
        })
    }

    /// The elements of a collection are all of one type, also where that is or holds `any`.
    fn elements(
        &self,
        ty: &VariableType<'_>,
        items: &[Value],
        segment: impl Fn(usize) -> Segment,
        errors: &mut Vec<ValueError>,
    ) -> Result<Vec<Value>, ValueError> {
        if matches!(ty, VariableType::Any) {
            return unify(items);
        }
        let converted: Vec<Value> =
            items.iter().enumerate().map(|(index, item)| self.part(segment(index), ty, item, errors)).collect();
        if errors.is_empty() && holds_any(ty) { unify(&converted) } else { Ok(converted) }
    }

    /// `members` are sorted by name.
    fn object(&self, members: &[Member<'_>], given: &Object, errors: &mut Vec<ValueError>) -> Value {
        let names = || members.iter().map(|member| member.name.as_str());
        let is_unknown =
            |key: &&Str| given.role != Role::Entity && members.binary_search_by(|member| member.name.cmp(key)).is_err();
        let mut misspelt = Vec::new();
        for key in given.keys.iter().filter(is_unknown).take(MOST_ERRORS) {
            let near = suggest::nearest(key, names());
            let mut error = ValueError::coded(Code::UnknownAttribute, "unknown key")
                .detailed(format!("unknown key `{}`", clip(key)))
                .correct(suggest::correction(key, names()).map(|near| near.of_declared_name().unless_in(&given.keys)));
            if near.is_none() {
                error = error.note(format!("the keys are: {}", suggest::listing(names())));
            }
            errors.push(error.inside(Segment::Field(key.clone())));
            misspelt.extend(near);
        }
        let mut values = Vec::with_capacity(members.len());
        for member in members {
            values.push(match given.get(&member.name).filter(|value| !(member.optional && value.is_null())) {
                Some(value) => self.part(Segment::Field(member.name.clone()), &member.ty, value, errors),
                None if member.optional => member
                    .default
                    .and_then(|default| self.defaults.get(&default.span.start))
                    .cloned()
                    .unwrap_or_default(),
                None => {
                    if !misspelt.contains(&member.name.as_str()) {
                        errors.push(ValueError::coded(
                            Code::MissingAttribute,
                            format!("missing required attribute `{}`", member.name),
                        ));
                    }
                    Value::UNKNOWN
                }
            });
        }
        Value::record(members.iter().map(|member| member.name.clone()).collect(), values, Role::Plain)
    }
}
