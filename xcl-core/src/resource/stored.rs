//! The lossless JSON that state keeps values in. It never goes through `Serialize`, which hides secrets.
//!
//! Null, bools, strings, lists and 64-bit integers are themselves. Anything else is an object with one key that
//! says what it is, as docs/state.md lists.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::base::address::{Address, Name};
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::value::number::Number;
use crate::value::{Repr, Value};

/// The nesting that stored JSON may have: two levels for each of a value's, and room to spare.
const DEEPEST: usize = 1000;

/// How secrets are kept.
pub trait Seal {
    /// The ciphertext of a secret's JSON; `None` to store it in the clear.
    fn seal(&self, plain: &str) -> Result<Option<String>, Problem>;

    /// The JSON that some ciphertext holds.
    fn open(&self, sealed: &str) -> Result<String, Problem>;
}

/// An address by its parts, so that it can be read without its type being known.
#[derive(Serialize, Deserialize)]
pub struct StoredAddress {
    modules: Vec<StoredName>,
    #[serde(rename = "type")]
    type_name: Str,
    subtype: Str,
    name: StoredName,
}

/// `"web"`, or for an instance `["web", "eu"]`.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredName {
    Block(Str),
    Instance(Str, Str),
}

impl StoredName {
    fn of(name: &Name) -> StoredName {
        match name.key() {
            Some(key) => StoredName::Instance(name.block.clone(), key.clone()),
            None => StoredName::Block(name.block.clone()),
        }
    }

    fn into_name(self) -> Name {
        match self {
            StoredName::Block(block) => Name::new(block, None),
            StoredName::Instance(block, key) => Name::new(block, Some(key)),
        }
    }
}

impl From<&Address> for StoredAddress {
    fn from(address: &Address) -> Self {
        let Address { modules, type_name, subtype, name } = address.clone();
        StoredAddress {
            modules: modules.iter().map(StoredName::of).collect(),
            type_name,
            subtype,
            name: StoredName::of(&name),
        }
    }
}

impl StoredAddress {
    /// An address at the root that no configuration can have, if `type_name` is no identifier.
    pub fn numbered(type_name: &'static str, number: u64) -> StoredAddress {
        let (type_name, name) = (Str::new_static(type_name), StoredName::Block(number.to_string().into()));
        StoredAddress { modules: Vec::new(), type_name, subtype: Str::default(), name }
    }

    /// The address.
    pub fn into_address(self) -> Address {
        Address {
            modules: self.modules.into_iter().map(StoredName::into_name).collect(),
            type_name: self.type_name,
            subtype: self.subtype,
            name: self.name.into_name(),
        }
    }
}

/// A value as the text that state keeps.
pub fn encode(value: &Value, seal: &dyn Seal) -> Result<String, Problem> {
    to_json(value, seal).map(|json| json.to_string())
}

fn to_json(value: &Value, seal: &dyn Seal) -> Result<Json, Problem> {
    Ok(match &value.0 {
        Repr::Null | Repr::Unknown => Json::Null,
        Repr::Bool(flag) => json!(flag),
        Repr::Number(Number::Small(small)) => json!(small),
        Repr::Number(Number::Big(big)) => json!({ "number": format!("{}/{}", big.numerator(), big.denominator()) }),
        Repr::String(text) => json!(text),
        Repr::List(list) => list.items.iter().map(|item| to_json(item, seal)).collect::<Result<_, _>>()?,
        Repr::Object(object) => {
            let entries = object.iter().map(|(key, part)| Ok((key.to_string(), to_json(part, seal)?)));
            Json::from_iter([("object", Json::Object(entries.collect::<Result<_, Problem>>()?))])
        }
        Repr::Opaque(what) => json!({ "opaque": &**what }),
        Repr::Sensitive(inner) => {
            let plain = to_json(inner, seal)?;
            Json::from_iter([seal
                .seal(&plain.to_string())?
                .map_or(("sensitive", plain), |sealed| ("encrypted", sealed.into()))])
        }
    })
}

/// The value that state keeps as this text.
pub fn decode(text: &str, seal: &dyn Seal) -> Result<Value, Problem> {
    from_json(parse(text)?, seal, 0)
}

fn damaged() -> Problem {
    Problem::new(Code::State, "the state is damaged: a value in it cannot be read")
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Problem> {
    serde_json::from_str(text).map_err(|_| damaged())
}

type Raw<'a> = &'a serde_json::value::RawValue;

/// Reads one level at a time: serde_json alone stops at a depth that a value may pass.
fn from_json(raw: Raw<'_>, seal: &dyn Seal, depth: usize) -> Result<Value, Problem> {
    let text = raw.get();
    match text.as_bytes().first() {
        _ if depth > DEEPEST => Err(damaged()),
        Some(b'[') => parse::<Vec<Raw<'_>>>(text)?
            .into_iter()
            .map(|item| from_json(item, seal, depth + 1))
            .collect::<Result<_, _>>()
            .map(Value::list),
        Some(b'{') => {
            let mut tagged = parse::<std::collections::BTreeMap<&str, Raw<'_>>>(text)?;
            let (tag, inner) = tagged.pop_first().filter(|_| tagged.is_empty()).ok_or_else(damaged)?;
            from_tagged(tag, inner, seal, depth + 2)
        }
        _ => parse(text),
    }
}

fn from_tagged(tag: &str, inner: Raw<'_>, seal: &dyn Seal, depth: usize) -> Result<Value, Problem> {
    match tag {
        "object" => {
            let entries = parse::<std::collections::BTreeMap<Str, Raw<'_>>>(inner.get())?.into_iter();
            entries
                .map(|(key, part)| Ok((key, from_json(part, seal, depth)?)))
                .collect::<Result<_, _>>()
                .map(Value::object)
        }
        "number" => {
            let (numerator, denominator) = parse::<&str>(inner.get())?.split_once('/').ok_or_else(damaged)?;
            let parts = numerator
                .parse::<IBig>()
                .ok()
                .zip(denominator.parse::<UBig>().ok().filter(|denominator| !denominator.is_zero()));
            parts
                .map(|(numerator, denominator)| Value::number(RBig::from_parts(numerator, denominator)))
                .ok_or_else(damaged)
        }
        "opaque" => parse::<String>(inner.get()).map(Value::opaque),
        "sensitive" => Ok(from_json(inner, seal, depth)?.marked_if(true)),
        "encrypted" => Ok(from_json(parse(&seal.open(&parse::<String>(inner.get())?)?)?, seal, depth)?.marked_if(true)),
        _ => Err(damaged()),
    }
}
