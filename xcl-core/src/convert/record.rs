//! What the code of a derived struct or enum calls.

use std::fmt::Display;
use std::sync::Arc;

use super::FromValue;
use super::round_trip::may_be_inexact;
use crate::base::path::Segment;
use crate::base::suggest;
use crate::base::text::{Str, quote};
use crate::base::words::{DEPENDS_ON, DISABLED};
use crate::schema::table::{Choice, Role, Struct};
use crate::value::error::{ValueError, not_valid};
use crate::value::keys::Keys;
use crate::value::meta::{BUILT_IN, Meta};
use crate::value::{Value, collection};

/// The result of reading a value.
pub type Decoded<T> = Result<T, ValueError>;

/// What a validator says.
pub type Verdict = Result<(), String>;

/// A struct or an enum that derives `Entity` or `Block`. Its items are in scope wherever those are bounds, hence their names.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a block", note = "put `#[derive(xcl::Block)]` on it")]
pub trait Record: FromValue + 'static {
    /// Its description.
    #[doc(hidden)]
    const __XCL_STRUCT: &'static Struct;

    /// Reads its fields.
    #[doc(hidden)]
    fn __xcl_decode(fields: &Fields<'_>) -> Decoded<Self>;

    /// Writes its fields.
    #[doc(hidden)]
    fn __xcl_encode(&self, encoder: &mut Encoder);

    /// Runs its validator, after those of the structs flattened into it.
    #[doc(hidden)]
    fn __xcl_validate(&self) -> Verdict {
        Ok(())
    }
}

macro_rules! pointers {
    ($($pointer:ident)*) => {$(
        impl<T: Record> Record for $pointer<T> {
            const __XCL_STRUCT: &'static Struct = T::__XCL_STRUCT;

            fn __xcl_decode(fields: &Fields<'_>) -> Decoded<Self> {
                T::__xcl_decode(fields).map($pointer::new)
            }

            fn __xcl_encode(&self, encoder: &mut Encoder) {
                T::__xcl_encode(self, encoder);
            }

            fn __xcl_validate(&self) -> Verdict {
                T::__xcl_validate(self)
            }
        }
    )*};
}
pointers!(Box Arc);

/// The object that a struct is read from.
pub struct Fields<'a> {
    value: &'a Value,
    table: &'static Struct,
}

impl<'a> Fields<'a> {
    /// The position of an enum's variant, and the fields of that.
    pub fn variant(&self) -> Decoded<(usize, Fields<'a>)> {
        let Struct { entity, tag, variants, .. } = self.table;
        let name = match self.value.as_object() {
            None => self.value,
            Some(_) if *entity => self.value.field("meta").field("subtype"),
            Some(_) => self.value.field(tag),
        };
        let position = match variants.iter().position(|variant| is_alias(name, variant.aliases)) {
            Some(position) => position,
            None => choose(name, variants.iter().map(|variant| variant.name))?,
        };
        Ok(self.of_variant(position))
    }

    /// A position among an enum's variants, and the fields of that variant.
    pub(super) fn of_variant(&self, position: usize) -> (usize, Fields<'a>) {
        (position, Fields { value: self.value, table: &self.table.variants[position].body })
    }

    /// The whole value, which a variant of an untagged enum wraps.
    pub fn whole(&self) -> &'a Value {
        self.value
    }

    /// The object of the entries that no field takes.
    pub fn rest(&self) -> Value {
        let mut taken = Vec::from_iter(Some(self.table.tag).filter(|tag| !tag.is_empty()));
        if self.table.entity {
            taken.extend(BUILT_IN);
        }
        self.table.each_field(&mut |field| {
            if !matches!(field.role, Role::Rest) {
                taken.push(field.name);
            }
        });
        let entries = self.value.as_object().into_iter().flat_map(|object| object.cloned());
        Value::object(entries.filter(|(key, _)| !taken.contains(&key.as_str())).collect())
    }

    /// A field without a default.
    pub fn get<T>(&self, name: &'static str, decode: fn(&Value) -> Decoded<T>) -> Decoded<T> {
        decode_field(name, self.value.field(name), decode)
    }

    /// A field with a default. A value equal to the default gives the default itself, which need not survive
    /// being written and read.
    pub fn or<T>(
        &self,
        name: &'static str,
        decode: fn(&Value) -> Decoded<T>,
        encode: fn(&T) -> Value,
        default: T,
    ) -> Decoded<T> {
        match self.value.get(name) {
            Some(value) if value.is_null() => Ok(decode(value).unwrap_or(default)),
            Some(value) if !value.is_same(&encode(&default)) => decode_field(name, value, decode),
            _ => Ok(default),
        }
    }

    /// Like [`or`](Self::or), for a default that is an expression of the program's, which runs only if the field was
    /// left out. The value that the field was given then is read like any other, if that gives the default back.
    pub fn or_else<T>(
        &self,
        name: &'static str,
        decode: fn(&Value) -> Decoded<T>,
        encode: fn(&T) -> Value,
        default: fn() -> T,
    ) -> Decoded<T> {
        if self.is_exact(name)
            && let Ok(typed) = self.get(name, decode)
        {
            return Ok(typed);
        }
        self.or(name, decode, encode, default())
    }

    /// Whether a field has a value that says all there is to say of its Rust value.
    fn is_exact(&self, name: &str) -> bool {
        let Some(value) = self.value.get(name) else { return false };
        let mut is_exact = true;
        if !value.unmarked().parts().is_empty() || value.unmarked().as_str().is_some() {
            self.table.each_field(&mut |field| is_exact &= field.name != name || !may_be_inexact(&field.ty, value));
        }
        is_exact
    }

    /// A field whose default is a string.
    pub fn or_text<T>(&self, name: &'static str, decode: fn(&Value) -> Decoded<T>, text: &str) -> Decoded<T> {
        match self.value.get(name) {
            Some(value) => decode_field(name, value, decode),
            None => decode(&text.into()),
        }
    }

    /// A field marked `optional`: only a block may lack a `Default`.
    pub fn optional<T>(
        &self,
        name: &'static str,
        decode: fn(&Value) -> Decoded<T>,
        encode: fn(&T) -> Value,
        default: Option<fn() -> T>,
    ) -> Decoded<T> {
        match default {
            Some(default) => self.or(name, decode, encode, default()),
            None if self.value.field(name).is_null() => decode(&Value::object(Vec::new())),
            None => self.get(name, decode),
        }
    }

    /// A label. An entity keeps its labels in `meta`, where the last one is its name.
    pub fn label<T>(&self, name: &'static str, decode: fn(&Value) -> Decoded<T>) -> Decoded<T> {
        if !self.table.entity {
            return self.or_text(name, decode, "");
        }
        let mut is_last = false;
        self.table.each_field(&mut |field| {
            is_last = if matches!(field.role, Role::Label) { field.name == name } else { is_last }
        });
        decode(self.value.field("meta").field(if is_last { "name" } else { "subtype" }))
    }

    /// The `meta` field.
    pub fn meta(&self) -> Meta {
        if self.table.entity { Meta::of(self.value) } else { Meta::default() }
    }
}

fn decode_field<T>(name: &'static str, value: &Value, decode: fn(&Value) -> Decoded<T>) -> Decoded<T> {
    decode(value).map_err(|error| error.inside(Segment::Field(Str::from_static_str(name))))
}

/// Collects the fields of a struct that is written as a value.
#[derive(Default)]
pub struct Encoder {
    fields: Vec<(Str, Value)>,
    labels: Vec<(Str, Value)>,
    meta: Option<Meta>,
    variant: Option<&'static str>,
    rest: Value,
    whole: Option<Value>,
}

impl Encoder {
    /// Names the variant of an enum.
    pub fn variant(&mut self, name: &'static str) {
        self.variant = Some(name);
    }

    /// Gives what a variant of an untagged enum wraps.
    pub fn whole(&mut self, value: Value) {
        self.whole = Some(value);
    }

    /// The position of an untagged enum's variant, and its value.
    pub(super) fn finish_untagged(mut self, table: &'static Struct) -> (usize, Value) {
        let name = self.variant.take().unwrap_or_default();
        let position = table.variants.iter().position(|variant| variant.name == name).unwrap_or_default();
        let value = match (self.whole.take(), &table.variants[position].body) {
            (Some(wrapped), _) => wrapped,
            (None, Struct { fields: [], .. }) => name.into(),
            (None, body) => self.finish(body),
        };
        (position, value)
    }

    /// Adds the entries of the `rest` field.
    pub fn rest(&mut self, map: Value) {
        self.rest = map;
    }

    /// Adds a field.
    pub fn field(&mut self, name: &'static str, value: Value) {
        self.fields.push((Str::from_static_str(name), value));
    }

    /// Adds a label.
    pub fn label(&mut self, name: &'static str, value: Value) {
        self.labels.push((Str::from_static_str(name), value));
    }

    /// Adds the `meta` field.
    pub fn meta(&mut self, meta: &Meta) {
        self.meta = Some(meta.clone());
    }

    fn finish(mut self, table: &'static Struct) -> Value {
        if table.entity {
            self.add_built_in_fields();
        } else {
            self.fields.append(&mut self.labels);
            if let Some(variant) = self.variant {
                self.field(table.tag, variant.into());
            }
        }
        // Of two equal keys the later counts, so a field wins over an entry of `rest`.
        if let Some(rest) = self.rest.as_object() {
            self.fields.splice(..0, rest.cloned());
        }
        collection::sort_entries(&mut self.fields);
        let (keys, values) = self.fields.into_iter().unzip();
        let role = if table.entity { collection::Role::Entity } else { collection::Role::Plain };
        Value::record(Keys::new(keys, Some(table.id)), values, role)
    }

    /// An entity that has no `meta` of its own gets one that holds its labels.
    fn add_built_in_fields(&mut self) {
        let mut label = || self.labels.pop().and_then(|(_, label)| label.to_text().ok()).unwrap_or_default();
        let name = label();
        let subtype = self.variant.map_or_else(label, Str::from_static_str);
        let is_own =
            |meta: &Meta| !meta.id().is_empty() && self.variant.is_none_or(|variant| variant == meta.subtype());
        let meta = self.meta.take().filter(is_own).unwrap_or_else(|| Meta::named(subtype, name));
        self.field(DEPENDS_ON, meta.depends_on().to_vec().into());
        self.field(DISABLED, meta.disabled().into());
        self.field("meta", meta.into_value());
    }
}

/// Reads a derived struct from a value that has been fitted to it.
pub fn decode<T: Record>(value: &Value) -> Decoded<T> {
    if T::__XCL_STRUCT.tag.is_empty() && !T::__XCL_STRUCT.untagged {
        value.to_object()?;
    }
    T::__xcl_decode(&Fields { value, table: T::__XCL_STRUCT })
}

/// `ToValue` for a derived struct.
pub fn encode<T: Record>(record: &T) -> Value {
    let mut encoder = Encoder::default();
    record.__xcl_encode(&mut encoder);
    encoder.finish(T::__XCL_STRUCT)
}

/// The validator in a derived struct's table.
pub fn validate<T: Record>(value: &Value) -> Verdict {
    verdict(decode::<T>(value))?.__xcl_validate()
}

/// The validator in the description of a `Newtype`, whose own reading runs the program's.
pub fn validate_newtype<T: FromValue>(value: &Value) -> Verdict {
    verdict(T::__xcl_read(value)).map(drop)
}

/// What a validator of a `Newtype` says of a value, as the result of reading it.
pub fn accept(value: &Value, verdict: Verdict) -> Decoded<()> {
    verdict.map_err(|message| not_valid(&message, value))
}

/// A result with its error as text.
pub fn verdict<T, E: Display>(result: Result<T, E>) -> Result<T, String> {
    result.map_err(|error| error.to_string())
}

/// A struct's description, from behind a function.
pub fn table<T: Record>() -> &'static Struct {
    T::__XCL_STRUCT
}

/// A type's `Default` as a value, if it has one.
pub fn default<T>(make: Option<fn() -> T>, encode: fn(&T) -> Value) -> Option<Value> {
    make.map(|make| encode(&make()))
}

/// Stands in for code that a derive could not write, beside the compile error that says why.
pub fn mistaken<T>() -> Decoded<T> {
    Err(ValueError::invalid("the type's derive has errors"))
}

/// The place of a value among the variants of a `Choice`.
pub fn choice(value: &Value, choices: &[Choice]) -> Decoded<usize> {
    match choices.iter().position(|choice| is_alias(value, choice.aliases)) {
        Some(position) => Ok(position),
        None => choose(value, choices.iter().map(|choice| choice.name)),
    }
}

fn is_alias(value: &Value, aliases: &[&str]) -> bool {
    !aliases.is_empty() && value.to_text().is_ok_and(|text| aliases.contains(&text.as_str()))
}

pub(crate) fn choose<'a>(value: &Value, names: impl Iterator<Item = &'a str> + Clone) -> Decoded<usize> {
    let text = value.to_text().ok();
    names.clone().position(|name| Some(name) == text.as_deref()).ok_or_else(|| {
        let quoted: Vec<String> = names.clone().map(quote).collect();
        let error = value.unfit(format_args!("one of {}", suggest::listing(quoted.iter().map(String::as_str))));
        error.correct(text.and_then(|text| suggest::correction(&text, names)))
    })
}
