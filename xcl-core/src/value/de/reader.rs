//! The deserializer, which hands a value to a serde type.

use std::borrow::Cow;
use std::cell::RefCell;

use foldhash::HashMap;
use serde::de::value::{MapAccessDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::error::ReadError;
use crate::base::identifier::is_identifier;
use crate::base::limits::Limits;
use crate::base::path::Segment;
use crate::base::text::Str;
use crate::value::collection::Object;
use crate::value::error::ValueError;
use crate::value::number::Number;
use crate::value::{Repr, Value, duration};

/// A key whose value the type skipped.
pub(crate) struct IgnoredKey {
    pub path: Vec<Segment>,
    /// The names of the fields of the struct that it stands in, if serde told them.
    pub known: &'static [&'static str],
}

/// What a string is handed over as, in place of itself.
#[derive(Clone)]
pub(super) enum Conversion {
    Number(Number),
    Bool(bool),
    Duration(std::time::Duration),
}

/// What one attempt at reading a value shares.
pub(super) struct Attempt<'a> {
    /// By where each string lies in memory.
    conversions: &'a HashMap<usize, Conversion>,
    path: RefCell<Vec<Segment>>,
    pub remarks: RefCell<Remarks>,
}

/// What a type did with a value, beside taking it.
#[derive(Default)]
pub(crate) struct Remarks {
    /// The keys of each object that it read as a map.
    pub maps: Vec<crate::value::keys::Keys>,
    pub ignored: Vec<IgnoredKey>,
    /// The path of each number that it read as text.
    pub numbers_as_text: Vec<Vec<Segment>>,
}

impl<'a> Attempt<'a> {
    pub fn new(conversions: &'a HashMap<usize, Conversion>) -> Self {
        Attempt { conversions, path: RefCell::default(), remarks: RefCell::default() }
    }

    pub fn reader(&'a self, value: &'a Value) -> Reader<'a> {
        Reader { attempt: self, node: Node::Value(value), siblings: None }
    }

    fn inside<T>(&self, segment: Segment, read: impl FnOnce() -> Result<T, ReadError>) -> Result<T, ReadError> {
        self.path.borrow_mut().push(segment.clone());
        let result = read();
        self.path.borrow_mut().pop();
        result.map_err(|error| error.inside(segment))
    }
}

#[derive(Clone, Copy)]
enum Node<'de> {
    Value(&'de Value),
    Key(&'de Str),
}

pub(super) struct Reader<'de> {
    attempt: &'de Attempt<'de>,
    node: Node<'de>,
    /// For the value of a key that is no known field: the names of those that are.
    siblings: Option<&'static [&'static str]>,
}

/// The step to the value under a key.
pub(crate) fn segment(key: &Str) -> Segment {
    if is_identifier(key) { Segment::Field(key.clone()) } else { Segment::Key(key.clone()) }
}

fn visit_number<'de, V: Visitor<'de>>(number: &Number, visitor: V) -> Result<V::Value, ReadError> {
    match (number.to_integer::<i64>(), number.to_integer::<u64>()) {
        (Some(signed), _) => visitor.visit_i64(signed),
        (_, Some(unsigned)) => visitor.visit_u64(unsigned),
        _ if number.to_f64().is_finite() => visitor.visit_f64(number.to_f64()),
        _ => Err(ValueError::invalid("the number is beyond the range of a 64-bit float").into()),
    }
}

fn visit_duration<'de, V: Visitor<'de>>(length: std::time::Duration, visitor: V) -> Result<V::Value, ReadError> {
    visitor.visit_seq(SeqDeserializer::new([length.as_secs(), length.subsec_nanos().into()].into_iter()))
}

impl<'de> Reader<'de> {
    fn value(&self) -> Cow<'de, Value> {
        match self.node {
            Node::Value(value) => Cow::Borrowed(value),
            Node::Key(key) => Cow::Owned(Value::string(key.clone())),
        }
    }

    fn wide_integer<T: TryFrom<i64> + TryFrom<dashu_int::IBig>>(&self) -> Result<T, ValueError> {
        let value = self.value();
        let integer = value.to_number(Limits::DEFAULT.number_digits).ok().and_then(|number| number.to_integer());
        integer.ok_or_else(|| value.unfit("a whole number that fits 128 bits").redacted_if(true))
    }

    /// The text is lent, so that a type that refuses it later, out of serde's buffer, shows which string it was.
    fn visit_text<V: Visitor<'de>>(&self, text: &'de str, visitor: V) -> Result<V::Value, ReadError> {
        match self.attempt.conversions.get(&text.as_ptr().addr()) {
            None => visitor.visit_borrowed_str(text),
            Some(Conversion::Number(number)) => visit_number(number, visitor),
            Some(Conversion::Bool(flag)) => visitor.visit_bool(*flag),
            Some(Conversion::Duration(length)) => visit_duration(*length, visitor),
        }
    }

    fn visit_list<V: Visitor<'de>>(&self, items: &'de [Value], visitor: V) -> Result<V::Value, ReadError> {
        let mut elements = Elements { attempt: self.attempt, items, next: 0 };
        let read = visitor.visit_seq(&mut elements)?;
        if elements.next < items.len() {
            let message = format!("expected a list of {} elements, found {}", elements.next, items.len());
            return Err(ValueError::invalid(message).into());
        }
        Ok(read)
    }

    fn entries(&self, fields: &'static [&'static str]) -> Option<Entries<'de>> {
        let Node::Value(value) = self.node else { return None };
        Some(Entries { attempt: self.attempt, object: value.as_object()?, fields, next: 0 })
    }
}

macro_rules! numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
            match self.value().to_number(Limits::DEFAULT.number_digits) {
                Ok(number) => visit_number(&number, visitor),
                Err(_) => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = ReadError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        let value = match self.node {
            Node::Key(key) => return self.visit_text(key, visitor),
            Node::Value(value) => value,
        };
        match &value.0 {
            Repr::Null => visitor.visit_unit(),
            Repr::Bool(flag) => visitor.visit_bool(*flag),
            Repr::SmallNumber(small) => visit_number(&Number::Small(*small), visitor),
            Repr::BigNumber(big) => visit_number(&Number::Big(big.clone()), visitor),
            Repr::String(text) => self.visit_text(text, visitor),
            Repr::StandIn(stand_in) => self.visit_text(&stand_in.text, visitor),
            Repr::List(list) => self.visit_list(list.items(), visitor),
            Repr::Object(object) => visitor.visit_map(Entries { attempt: self.attempt, object, fields: &[], next: 0 }),
            Repr::Opaque(what) => visitor.visit_f64(what.parse().map_err(|_| value.unfit("a value"))?),
            Repr::Sensitive(_) | Repr::Unknown { .. } => Err(value.unfit("a known value").into()),
        }
    }

    numbers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_f32
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_f64
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_i128(self.wide_integer()?)
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_u128(self.wide_integer()?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.value().to_bool() {
            Ok(flag) => visitor.visit_bool(flag),
            Err(_) => self.deserialize_any(visitor),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        if self.value().as_number().is_some() {
            self.attempt.remarks.borrow_mut().numbers_as_text.push(self.attempt.path.borrow().clone());
        }
        match self.value().to_text() {
            Ok(text) => visitor.visit_str(&text),
            Err(_) => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        if self.value().is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        let value = self.value();
        match (value.as_str(), self.entries(&[])) {
            (Some(text), _) => visitor.visit_enum(StrDeserializer::new(text)),
            (_, Some(entries)) if value.parts().len() == 1 => visitor.visit_enum(MapAccessDeserializer::new(entries)),
            _ => {
                let message = format!("expected a string or an object with one key, found {}", value.kind());
                Err(ValueError::invalid(message).into())
            }
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        let value = self.value();
        if let ("Duration", ["secs", "nanos"], Some(text)) = (name, fields, value.as_str()) {
            let length =
                duration::from_text(text).ok_or_else(|| value.unfit(duration::FIELD_FORM).redacted_if(true))?;
            return visit_duration(length, visitor);
        }
        match self.entries(fields) {
            Some(entries) => visitor.visit_map(entries),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        if self.value().as_object().is_none() {
            return self.deserialize_any(visitor);
        }
        let advice = "in a plain document, blocks are a list when the `list` option names their type";
        self.deserialize_any(visitor).map_err(|failed| failed.error.note(advice).into())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        if let Some(known) = self.siblings {
            let path = self.attempt.path.borrow().clone();
            self.attempt.remarks.borrow_mut().ignored.push(IgnoredKey { path, known });
        }
        visitor.visit_unit()
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        self.attempt.remarks.borrow_mut().maps.extend(self.value().as_object().map(|object| object.keys.clone()));
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        char bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

struct Elements<'de> {
    attempt: &'de Attempt<'de>,
    items: &'de [Value],
    next: usize,
}

impl<'de> de::SeqAccess<'de> for Elements<'de> {
    type Error = ReadError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, ReadError> {
        let Some(item) = self.items.get(self.next) else { return Ok(None) };
        let place = Segment::Index(self.next);
        self.next += 1;
        self.attempt.inside(place, || seed.deserialize(self.attempt.reader(item))).map(Some)
    }
}

struct Entries<'de> {
    attempt: &'de Attempt<'de>,
    object: &'de Object,
    /// The names of the struct's fields, if it is one.
    fields: &'static [&'static str],
    next: usize,
}

impl Entries<'_> {
    /// The position of the next entry in written order, which a map such as `IndexMap` keeps.
    fn position(&self) -> usize {
        self.object.keys.written_after(self.next)
    }
}

impl<'de> de::MapAccess<'de> for Entries<'de> {
    type Error = ReadError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, ReadError> {
        let Some(key) = self.object.keys.get(self.position()) else { return Ok(None) };
        let reader = Reader { attempt: self.attempt, node: Node::Key(key), siblings: None };
        seed.deserialize(reader).map(Some).map_err(|error| error.inside(segment(key)))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, ReadError> {
        let position = self.position();
        let (Some(key), Some(value)) = (self.object.keys.get(position), self.object.values().get(position)) else {
            return Err(ValueError::invalid("the object has no more entries").into());
        };
        self.next += 1;
        let siblings = Some(self.fields).filter(|fields| !fields.contains(&key.as_str()));
        self.attempt.inside(segment(key), || seed.deserialize(Reader { siblings, ..self.attempt.reader(value) }))
    }
}
