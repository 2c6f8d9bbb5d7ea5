//! Checks that run in the compiler: of derived structs (`rules`), and of configuration files against them.
//!
//! For `check_config!`, [`survey`] parses and resolves the files inside the macro and lists what only the Rust types
//! can decide. The macro emits that list as one table of [`Item`]s, and [`verify`] goes through it in constant code.

#[cfg(feature = "check")]
mod fields;
#[cfg(feature = "check")]
mod kinds;
mod message;
#[cfg(feature = "check")]
mod row;
pub mod rules;
#[cfg(feature = "check")]
mod survey;
#[cfg(all(feature = "check", feature = "data"))]
mod survey_data;
#[cfg(feature = "check")]
mod tree;
#[cfg(feature = "check")]
mod verify;
#[cfg(feature = "check")]
mod words;

use crate::schema::Scalar;
#[cfg(feature = "check")]
pub use kinds::Against;
pub use message::Message;
#[cfg(feature = "check")]
pub use row::Row;
#[cfg(feature = "check")]
pub use survey::{Survey, survey};
#[cfg(feature = "check")]
pub use tree::{At, Depth, Describe, Described, Holds, NoTree, StructTree, block_tree, entity_tree, settings_tree};
#[cfg(feature = "check")]
pub use verify::verify;

/// One thing in a configuration, for constant code.
pub struct Item {
    /// `file:line`.
    pub at: &'static str,
    /// The name of an attribute, block, key or step; for a problem, its message.
    pub name: &'static str,
    /// A scalar's text, a nested block's first label, or the subtype of an entity or of one that a reference reads.
    pub text: &'static str,
    /// A nested block's second label.
    pub second_label: &'static str,
    /// What it is.
    pub seen: Seen,
    /// A block's items, a value's parts or a reference's steps.
    pub parts: &'static [Item],
}

impl Item {
    /// Its item or its entry of this name.
    const fn part(&self, name: &str) -> Option<&'static Item> {
        let mut parts = self.parts;
        while let [part, rest @ ..] = parts {
            if message::same(part.name, name) {
                return Some(part);
            }
            parts = rest;
        }
        None
    }
}

/// What an [`Item`] is. A kind is the position of a type among the macro's arguments.
#[derive(Debug, Clone, Copy)]
pub enum Seen {
    /// A problem that needs no Rust type to be found.
    Problem,
    /// The problem of a reference to an entity of this kind, which was taken for an enum.
    Undeclared(usize),
    /// A top-level block: its kind, whether it has a name, and whether it is certain to be evaluated.
    Entity(usize, bool, bool),
    /// The root's own attributes and blocks, which are of this kind. The flag says that no other layer adds to them.
    Settings(usize, bool),
    /// The one part of it, which is a table of a TOML, YAML or JSON file, holds the entities of this kind.
    Tables(usize),
    /// Its parts are entries of a TOML, YAML or JSON file, and fields of this kind. The flag says that no other layer
    /// adds to them.
    Entries(usize, bool),
    /// What the whole table assumes: whether the settings, which are of this kind, have a field of this name.
    Assumed(usize, bool),
    /// The problem of an entity of this kind whose name only a type with `any_name` takes.
    UnusualName(usize),
    /// A nested block.
    Block {
        /// How many labels it has.
        labels: usize,
        /// Whether one before it has its keyword; that and its first label; that and its second label.
        repeats: [bool; 3],
    },
    /// A reference to an entity of this kind, and whether its block has a `for_each`, whose key is not among the steps.
    Reference(usize, bool),
    /// A step that spells out a name.
    Name,
    /// A step to one element or to each.
    Index,
    /// A value that is not known at compile time.
    Unknown,
    /// Null.
    Null,
    /// A string, number or bool, with a bit set for each type of `SCALARS` that it converts to.
    Scalar(u32),
    /// A list.
    List,
    /// An object.
    Object,
}

/// The scalar types that a literal is tried against.
const SCALARS: [Scalar; 22] = {
    use Scalar::*;
    [
        Any,
        Bool,
        String,
        Path,
        Duration,
        IpAddress,
        SocketAddress,
        Float(32),
        Float(64),
        Signed(8),
        Signed(16),
        Signed(32),
        Signed(64),
        Signed(128),
        Unsigned(8),
        Unsigned(16),
        Unsigned(32),
        Unsigned(64),
        Unsigned(128),
        Char,
        Ipv4Address,
        Ipv6Address,
    ]
};

/// The place of a type in `SCALARS`.
const fn bit(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Any => 0,
        Scalar::Bool => 1,
        Scalar::String => 2,
        Scalar::Path | Scalar::RelativePath => 3,
        Scalar::Duration => 4,
        Scalar::IpAddress => 5,
        Scalar::SocketAddress => 6,
        Scalar::Float(bits) => 2 + bits.ilog2(),
        Scalar::Signed(bits) => 6 + bits.ilog2(),
        Scalar::Unsigned(bits) => 11 + bits.ilog2(),
        Scalar::Char => 19,
        Scalar::Ipv4Address => 20,
        Scalar::Ipv6Address => 21,
    }
}
