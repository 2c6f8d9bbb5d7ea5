//! Values as MessagePack. A part that does not fit its shape becomes null and is noted, so that the rest is not lost.

use rmpv::Value as Packed;
use xcl_core::run_time::values::{self, field};
use xcl_core::run_time::{Segment, Shape, spell};

use super::messages::DynamicValue;
use super::normal::normal;
use super::{DEEPEST, json, types};
use crate::Value;

#[derive(Default)]
pub(in crate::plugin) struct Codec {
    /// The members that lead to the part in hand. Keys are left out, since they may be secrets.
    path: Vec<Segment>,
    /// What is wrong with the first part that did not fit.
    fault: Option<String>,
    /// Each value that was read together with its type. The same value is written back with the same type.
    typed: Vec<(Value, Packed)>,
}

fn noun(shape: &Shape) -> &'static str {
    match shape {
        Shape::Any => "value with its type",
        Shape::String => "string",
        Shape::Number => "number",
        Shape::Bool => "bool",
        Shape::List(_) | Shape::Set(_) => "list",
        Shape::Tuple(_) => "list of the right length",
        Shape::Map(_) => "map",
        Shape::Object(_) => "object with just its attributes",
    }
}

impl Codec {
    /// The error for the first part that has not fitted since this was last asked.
    pub fn check(&mut self) -> Result<(), String> {
        self.fault.take().map_or(Ok(()), Err)
    }

    fn misfit<T>(&mut self, shape: &Shape, null: T) -> T {
        let part = if self.path.is_empty() { "the value".to_owned() } else { format!("`{}`", spell(&self.path)) };
        self.fault.get_or_insert_with(|| format!("{part} is no {}", noun(shape)));
        null
    }

    fn inside<T>(&mut self, name: &str, work: impl FnOnce(&mut Codec) -> T) -> T {
        self.path.push(Segment::Field(name.into()));
        let result = work(self);
        self.path.pop();
        result
    }

    /// Secrets are written as they are.
    pub fn write(&mut self, shape: &Shape, value: &Value) -> Option<DynamicValue> {
        let mut msgpack = Vec::new();
        rmpv::encode::write_value(&mut msgpack, &self.pack(shape, &normal(shape, &value.reveal()))).ok()?;
        Some(DynamicValue { msgpack, json: Vec::new() })
    }

    /// A value that is absent is null.
    pub fn read(&mut self, shape: &Shape, value: Option<&DynamicValue>) -> Value {
        let packed = match value {
            // Each level of a value takes up to four of the decoder's.
            Some(value) if !value.msgpack.is_empty() => {
                rmpv::decode::read_value_with_max_depth(&mut &value.msgpack[..], 4 * DEEPEST).ok()
            }
            Some(value) if !value.json.is_empty() => {
                json::read(shape, &value.json).map(|read| self.pack(shape, &normal(shape, &read)))
            }
            _ => Some(Packed::Nil),
        };
        let Some(packed) = packed else {
            self.fault.get_or_insert_with(|| format!("the value is damaged, or nested more than {DEEPEST} deep"));
            return Value::default();
        };
        normal(shape, &self.unpack(shape, &packed))
    }

    fn pack(&mut self, shape: &Shape, value: &Value) -> Packed {
        let packed = match shape {
            _ if value.is_null() => Some(Packed::Nil),
            _ if values::is_unknown(value) => Some(Packed::Ext(0, vec![0])),
            Shape::Any => self.pack_with_type(value),
            Shape::String => value.as_str().map(Packed::from),
            Shape::Bool => value.as_bool().map(Packed::from),
            Shape::Number => {
                value.as_i64().map(Packed::from).or_else(|| value.as_f64().map(|_| value.to_string().into()))
            }
            Shape::List(inner) | Shape::Set(inner) => {
                value.as_list().map(|elements| elements.iter().map(|element| self.pack(inner, element)).collect())
            }
            Shape::Tuple(shapes) => value.as_list().filter(|elements| elements.len() == shapes.len()).map(|elements| {
                shapes.iter().zip(elements).map(|(shape, element)| self.pack(shape, element)).collect()
            }),
            Shape::Map(inner) => value
                .entries()
                .map(|entries| Packed::Map(entries.map(|(key, part)| (key.into(), self.pack(inner, part))).collect())),
            Shape::Object(members) => value.entries().map(|_| {
                let mut entry =
                    |name: &str, shape| (name.into(), self.inside(name, |codec| codec.pack(shape, field(value, name))));
                Packed::Map(members.iter().map(|member| entry(&member.name, &member.shape)).collect())
            }),
        };
        packed.unwrap_or_else(|| self.misfit(shape, Packed::Nil))
    }

    fn pack_with_type(&mut self, value: &Value) -> Option<Packed> {
        if let Some((_, packed)) = self.typed.iter().find(|(read, _)| read == value) {
            return Some(packed.clone());
        }
        let shape = Some(types::of_value(value)).filter(|shape| *shape != Shape::Any)?;
        Some(Packed::Array(vec![Packed::Binary(types::write(&shape).into()), self.pack(&shape, value)]))
    }

    fn unpack(&mut self, shape: &Shape, packed: &Packed) -> Value {
        let value = match (shape, packed) {
            (_, Packed::Nil) => Some(Value::default()),
            (_, Packed::Ext(..)) => Some(values::UNKNOWN),
            (Shape::Any, Packed::Array(pair)) => self.unpack_with_type(pair),
            (Shape::String, Packed::String(text)) => text.as_str().map(Value::from),
            (Shape::Bool, Packed::Boolean(flag)) => Some((*flag).into()),
            (Shape::Number, Packed::Integer(_) | Packed::F32(_) | Packed::F64(_)) => {
                values::number(&packed.to_string())
            }
            (Shape::Number, Packed::String(text)) => text.as_str().and_then(values::number),
            (Shape::List(inner) | Shape::Set(inner), Packed::Array(elements)) => {
                Some(elements.iter().map(|element| self.unpack(inner, element)).collect::<Vec<_>>().into())
            }
            (Shape::Tuple(shapes), Packed::Array(elements)) if shapes.len() == elements.len() => Some(
                shapes
                    .iter()
                    .zip(elements)
                    .map(|(shape, element)| self.unpack(shape, element))
                    .collect::<Vec<_>>()
                    .into(),
            ),
            (Shape::Map(inner), Packed::Map(entries)) => {
                let entries = entries.iter().map(|(key, part)| Some((key.as_str()?, self.unpack(inner, part))));
                entries.collect::<Option<Vec<_>>>().map(values::object)
            }
            (Shape::Object(_), Packed::Map(entries)) => Some(self.unpack_object(shape, entries)),
            _ => None,
        };
        value.unwrap_or_else(|| self.misfit(shape, Value::default()))
    }

    fn unpack_object(&mut self, shape: &Shape, entries: &[(Packed, Packed)]) -> Value {
        let mut fields = Vec::new();
        for (key, part) in entries {
            match key.as_str().and_then(|name| shape.member(name)) {
                Some(member) => {
                    fields.push((&member.name, self.inside(&member.name, |codec| codec.unpack(&member.shape, part))))
                }
                None => self.misfit(shape, ()),
            }
        }
        values::object(fields)
    }

    fn unpack_with_type(&mut self, pair: &[Packed]) -> Option<Value> {
        let [ty, packed] = pair else { return None };
        let shape = types::read(ty.as_slice()?)?;
        let value = normal(&shape, &self.unpack(&shape, packed));
        self.typed.push((value.clone(), Packed::Array(pair.to_vec())));
        Some(value)
    }
}
