//! The lossless JSON that state keeps values in. It never goes through `Serialize`, which hides secrets.
//!
//! Null, bools, strings, lists and 64-bit integers are themselves. Anything else is an object with one key that
//! says what it is, as docs/state.md lists.

use std::collections::BTreeMap;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::base::address::{Address, Name};
use crate::base::path::Segment;
use crate::base::text::Str;
use crate::diagnostic::{Code, Problem};
use crate::value::{Repr, Value};

/// The nesting that stored JSON may have: two levels for each of a value's, and room to spare.
const DEEPEST: usize = 1000;

/// How secrets are kept. `path` leads from the whole value to the secret, as in `["login"]["keys"][0]`.
pub trait Seal {
    /// The ciphertext of a secret's JSON; `None` to store it in the clear.
    fn seal(&self, plain: &str, path: &str) -> Result<Option<String>, Problem>;

    /// The JSON that some ciphertext holds.
    fn open(&self, sealed: &str, path: &str) -> Result<String, Problem>;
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
        let (type_name, name) = (Str::from_static_str(type_name), StoredName::Block(number.to_string().into()));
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
    Codec { seal, path: Vec::new() }.write(value).map(|json| json.to_string())
}

/// The value that state keeps as this text.
pub fn decode(text: &str, seal: &dyn Seal) -> Result<Value, Problem> {
    Codec { seal, path: Vec::new() }.read(parse(text)?, 0)
}

fn damaged() -> Problem {
    Problem::new(Code::State, "the state is damaged: a value in it cannot be read")
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Problem> {
    serde_json::from_str(text).map_err(|_| damaged())
}

fn parse_fraction(text: &str) -> Option<Value> {
    let (numerator, denominator) = text.split_once('/')?;
    let numerator: IBig = numerator.parse().ok()?;
    let denominator: UBig = denominator.parse().ok()?;
    (!denominator.is_zero()).then(|| Value::number(RBig::from_parts(numerator, denominator)))
}

type Raw<'a> = &'a serde_json::value::RawValue;

struct Codec<'a> {
    seal: &'a dyn Seal,
    /// To the part that is being written or read.
    path: Vec<Segment>,
}

impl Codec<'_> {
    fn inside<T>(&mut self, segment: Segment, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(segment);
        let result = work(self);
        self.path.pop();
        result
    }

    /// Ciphertexts are bound to this text, so it is part of the format, and not what messages print.
    fn path(&self) -> String {
        let step = |segment: &Segment| match segment {
            Segment::Field(key) | Segment::Key(key) => json!([key]).to_string(),
            Segment::Index(index) => json!([index]).to_string(),
        };
        self.path.iter().map(step).collect()
    }

    fn write(&mut self, value: &Value) -> Result<Json, Problem> {
        Ok(match &value.0 {
            Repr::Null | Repr::Unknown { .. } => Json::Null,
            Repr::Bool(flag) => json!(flag),
            Repr::SmallNumber(small) => json!(small),
            Repr::BigNumber(big) => json!({ "number": format!("{}/{}", big.numerator(), big.denominator()) }),
            Repr::String(_) | Repr::StandIn(_) => json!(value.as_str()),
            Repr::List(list) => {
                let mut items = Vec::with_capacity(list.items().len());
                for (index, item) in list.items().iter().enumerate() {
                    items.push(self.inside(Segment::Index(index), |codec| codec.write(item))?);
                }
                Json::Array(items)
            }
            Repr::Object(object) if value.order_matters() => {
                let mut entries = Vec::new();
                for (key, part) in object.in_written_order() {
                    let part = self.inside(Segment::Key(key.clone()), |codec| codec.write(part))?;
                    entries.push(Json::Array(vec![key.as_str().into(), part]));
                }
                Json::from_iter([("ordered", Json::Array(entries))])
            }
            Repr::Object(object) => {
                let mut entries = serde_json::Map::new();
                for (key, part) in object.iter() {
                    entries.insert(key.to_string(), self.inside(Segment::Key(key.clone()), |codec| codec.write(part))?);
                }
                Json::from_iter([("object", Json::Object(entries))])
            }
            Repr::Opaque(what) => json!({ "opaque": &**what }),
            Repr::Sensitive(inner) => {
                let plain = self.write(inner)?;
                match self.seal.seal(&plain.to_string(), &self.path())? {
                    Some(sealed) => json!({ "encrypted": sealed }),
                    None => Json::from_iter([("sensitive", plain)]),
                }
            }
        })
    }

    /// Reads one level at a time: serde_json alone stops at a depth that a value may pass.
    fn read(&mut self, raw: Raw<'_>, depth: usize) -> Result<Value, Problem> {
        let text = raw.get();
        match text.as_bytes().first() {
            _ if depth > DEEPEST => Err(damaged()),
            Some(b'[') => {
                let mut items = Vec::new();
                for (index, item) in parse::<Vec<Raw<'_>>>(text)?.into_iter().enumerate() {
                    items.push(self.inside(Segment::Index(index), |codec| codec.read(item, depth + 1))?);
                }
                Ok(Value::list(items))
            }
            Some(b'{') => {
                let mut tagged = parse::<BTreeMap<&str, Raw<'_>>>(text)?;
                let (tag, inner) = tagged.pop_first().filter(|_| tagged.is_empty()).ok_or_else(damaged)?;
                self.read_tagged(tag, inner, depth + 2)
            }
            _ => parse(text),
        }
    }

    fn read_tagged(&mut self, tag: &str, inner: Raw<'_>, depth: usize) -> Result<Value, Problem> {
        match tag {
            "object" => {
                let mut entries = Vec::new();
                for (key, part) in parse::<BTreeMap<Str, Raw<'_>>>(inner.get())? {
                    entries.push((key.clone(), self.inside(Segment::Key(key), |codec| codec.read(part, depth))?));
                }
                Ok(Value::object(entries))
            }
            "ordered" => {
                let mut entries = Vec::new();
                for (key, part) in parse::<Vec<(Str, Raw<'_>)>>(inner.get())? {
                    entries.push((key.clone(), self.inside(Segment::Key(key), |codec| codec.read(part, depth))?));
                }
                Ok(Value::ordered_map(entries))
            }
            "number" => parse_fraction(parse(inner.get())?).ok_or_else(damaged),
            "opaque" => parse::<String>(inner.get()).map(Value::opaque),
            "sensitive" => Ok(self.read(inner, depth)?.marked_if(true)),
            "encrypted" => {
                let plain = self.seal.open(&parse::<String>(inner.get())?, &self.path())?;
                Ok(self.read(parse(&plain)?, depth)?.marked_if(true))
            }
            _ => Err(damaged()),
        }
    }
}
