//! The results that one evaluation keeps, so that what many entities ask of one large table is worked out once.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use crate::base::text::Str;
use crate::value::collection::Role;
use crate::value::error::ValueError;
use crate::value::number::Number;
use crate::value::{Repr, Value};

/// A list or an object with more parts than this is told from others by where it lies, not by what it holds.
const FEW_PARTS: usize = 16;
/// So is a string with more bytes than this.
const SHORT_TEXT: usize = 256;
/// And so is every list and object, once a key has this many tokens.
const MOST_TOKENS: usize = 64;

pub(crate) type Outcome = Result<Value, ValueError>;

/// Something that gives the same result whenever it is given the same values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    /// A call of the built-in function of this name.
    Call(&'static str),
    /// The same, with `...` after the last argument.
    SpreadCall(&'static str),
    Compare,
    /// Converting one result of a conditional to the type that it has in common with the other.
    Unify,
    /// Picking one part of each type from a list or an object.
    Sample,
    /// Converting the parts of a list or an object as those of its sample are.
    ConvertParts,
    Splat,
    Reveal,
    /// Searching a list for the first time, which needs no index.
    FirstSearch,
    /// Sorting the positions of a list by their elements.
    Index,
    /// Converting to the type of the variable whose declaration lies at this place in memory.
    Convert(usize),
}

/// Where a value lies in memory, and for a string its length. `None` for one that is copied whole when it is cloned.
pub(super) fn place(value: &Value) -> Option<(usize, usize)> {
    match &value.0 {
        Repr::String(text) if text.len() > SHORT_TEXT => Some((text.as_ptr().addr(), text.len())),
        _ => Some((value.place()?, 0)),
    }
}

/// A value that equals only its own clones. Holding it keeps its place in memory from being used again.
struct Shared(Value);

impl PartialEq for Shared {
    fn eq(&self, other: &Shared) -> bool {
        place(&self.0) == place(&other.0)
    }
}

impl Eq for Shared {}

impl Hash for Shared {
    fn hash<H: Hasher>(&self, state: &mut H) {
        place(&self.0).hash(state);
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Token {
    Null,
    Unknown,
    Bool(bool),
    Number(Number),
    Text(Str),
    /// This many elements follow.
    List(usize),
    /// The list that follows is a set.
    Set,
    /// This many keys follow, each with its value.
    Object(usize),
    /// The value that follows is a secret.
    Secret,
    Shared(Shared),
}

/// The inputs of an operation, in a form that is quick to compare however large they are.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Key(Vec<Token>);

impl Key {
    /// `None` if these inputs cannot come again.
    pub fn of(inputs: &[Value]) -> Option<Key> {
        if inputs.iter().any(is_large_and_unshared) {
            return None;
        }
        let mut key = Key::default();
        inputs.iter().try_for_each(|input| key.add(input))?;
        Some(key)
    }

    fn add(&mut self, value: &Value) -> Option<()> {
        let is_small = value.parts().len() <= FEW_PARTS && self.0.len() < MOST_TOKENS;
        let token = match &value.0 {
            Repr::Null => Token::Null,
            Repr::Unknown { .. } => Token::Unknown,
            Repr::Bool(flag) => Token::Bool(*flag),
            Repr::SmallNumber(_) | Repr::BigNumber(_) => Token::Number(value.as_number()?),
            Repr::String(text) if text.len() <= SHORT_TEXT => Token::Text(text.clone()),
            Repr::Sensitive(inner) => {
                self.0.push(Token::Secret);
                return self.add(inner);
            }
            Repr::List(list) if is_small => {
                self.0.extend(value.is_set().then_some(Token::Set));
                self.0.push(Token::List(list.items().len()));
                return list.items().iter().try_for_each(|item| self.add(item));
            }
            Repr::Object(object) if is_small && object.role == Role::Plain && !object.keys.order_matters() => {
                self.0.push(Token::Object(object.keys.len()));
                for (name, part) in object.in_written_order() {
                    self.add(&Value::string(name.clone()))?;
                    self.add(part)?;
                }
                return Some(());
            }
            Repr::Opaque(_) | Repr::StandIn(_) => return None,
            Repr::String(_) | Repr::List(_) | Repr::Object(_) => Token::Shared(Shared(value.clone())),
        };
        self.0.push(token);
        Some(())
    }

    /// The bytes that it takes itself.
    pub fn size(&self) -> u64 {
        size_of_val(self.0.as_slice()) as u64
    }
}

fn is_large_and_unshared(value: &Value) -> bool {
    value.parts().len() > FEW_PARTS && value.is_unshared()
}

/// A kept result.
struct Kept {
    outcome: Outcome,
    /// It was asked for again since room was last made.
    is_used: bool,
}

#[derive(Default)]
pub(super) struct Memo {
    results: HashMap<Operation, HashMap<Key, Kept>>,
    /// The bytes that were added since room was last made.
    added: u64,
}

impl Memo {
    pub fn get(&mut self, operation: Operation, inputs: &[Value]) -> Option<Outcome> {
        let kept = self.results.get_mut(&operation)?.get_mut(&Key::of(inputs)?)?;
        kept.is_used = true;
        Some(kept.outcome.clone())
    }

    /// Keeps a result that holds on to `size` bytes. Whenever `room` bytes have come together, those results that
    /// nobody asked for again are dropped.
    pub fn add(&mut self, operation: Operation, key: Key, outcome: Outcome, size: u64, room: u64) {
        if self.added > room {
            self.added = 0;
            for results in self.results.values_mut() {
                results.retain(|_, kept| std::mem::take(&mut kept.is_used));
            }
        }
        self.added = self.added.saturating_add(size);
        self.results.entry(operation).or_default().insert(key, Kept { outcome, is_used: false });
    }
}
