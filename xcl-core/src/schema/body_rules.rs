//! The rules for a body, and their messages.
//!
//! They serve blocks, object values and `check_config!`. The last is constant code, so every rule is a `const fn` over
//! plain facts, and a message is a list of parts.

use super::Role;
use crate::base::limits::BLOCK_DEPTH;
use crate::base::text::{clip, quote};
use crate::diagnostic::{Code, Problem};
use crate::value::error::ValueError;

/// How an item of a body is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Written {
    Attribute,
    Block,
    /// As an entry of an object value.
    Key,
}

/// How many blocks a field holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Count {
    One,
    List,
    ByName,
}

/// The labels that a nested block takes.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    /// The variant that its first label names, if it is of an enum.
    pub variant: Option<&'a str>,
    /// Whether its struct has a label field.
    pub takes_name: bool,
}

/// A broken rule. Its message names the attribute, block or key that breaks it.
#[derive(Clone, Copy)]
pub(crate) enum Mistake<'a> {
    Unknown(Written),
    /// It is unknown here, and this other variant has it.
    OfOtherVariant(Written, &'a str),
    Missing(Role),
    RequiredIsNull,
    Computed,
    FromLabel,
    NotABlock,
    NotAnAttribute,
    TooDeep,
    /// A block that is collected by name has none.
    NoName(Header<'a>),
    TooManyLabels(Header<'a>),
    /// A second block for a field that holds one.
    SecondBlock,
    /// A block has this name, and so has one before it.
    SameName(&'a str),
    /// A field of blocks is written both as a block and with `=`.
    BothForms,
    /// It is set under its name and under an alias.
    SetTwice(Written),
    /// An enum's block has no label.
    NoVariantLabel,
    /// An enum's object lacks the tag, which is the key that the message names.
    NoTag,
    /// An enum has no variant of the name that the message names.
    UnknownVariant(Written),
}

/// A text in parts, of which the last may be empty.
pub(crate) type Parts<'a> = [&'a str; 7];

const fn parts<'a>(given: &[&'a str]) -> Parts<'a> {
    let mut all = [""; 7];
    all.split_at_mut(given.len()).0.copy_from_slice(given);
    all
}

/// Whether a field of this role may be written in this way, inside `depth` nested blocks.
pub(crate) const fn check_form(role: Role, written: Written, depth: usize) -> Option<Mistake<'static>> {
    match (role, written) {
        (Role::Computed, _) => Some(Mistake::Computed),
        (Role::Label, Written::Attribute | Written::Block) => Some(Mistake::FromLabel),
        (Role::Attribute, Written::Block) => Some(Mistake::NotABlock),
        (Role::Block, Written::Block) if depth >= BLOCK_DEPTH => Some(Mistake::TooDeep),
        _ => None,
    }
}

/// Whether a nested block may have this many labels after its variant's.
pub(crate) const fn check_labels(count: Count, header: Header<'_>, labels: usize) -> Option<Mistake<'_>> {
    match (count, labels) {
        (Count::ByName, 0) => Some(Mistake::NoName(header)),
        _ if labels > header.takes_name as usize => Some(Mistake::TooManyLabels(header)),
        _ => None,
    }
}

/// The mistake that a block is if an earlier one of its field is like it: any for a single block, and else one of the
/// same name. Blocks of a list that have no name are never alike.
pub(crate) const fn if_repeated(count: Count, name: &str) -> Option<Mistake<'_>> {
    match count {
        Count::One => Some(Mistake::SecondBlock),
        Count::List if name.is_empty() => None,
        Count::List | Count::ByName => Some(Mistake::SameName(name)),
    }
}

/// Whether a `rest` map takes an item that is no field. It takes no block, and no attribute that is a misspelling of a
/// required field which the body lacks.
pub(crate) const fn goes_to_rest(written: Written, is_near_missing_field: bool) -> bool {
    match written {
        Written::Block => false,
        Written::Attribute => !is_near_missing_field,
        Written::Key => true,
    }
}

/// Whether leaving a field out is a mistake. `may_be_absent` says that it has a default or takes null.
pub(crate) const fn is_required(role: Role, count: Count, may_be_absent: bool) -> bool {
    !may_be_absent && matches!((role, count), (Role::Attribute, _) | (Role::Block, Count::One))
}

impl Written {
    const fn noun(self) -> &'static str {
        match self {
            Written::Attribute => "attribute",
            Written::Block => "block",
            Written::Key => "key",
        }
    }
}

impl<'a> Mistake<'a> {
    pub const fn code(self) -> Code {
        match self {
            Mistake::Unknown(Written::Block) | Mistake::OfOtherVariant(Written::Block, _) | Mistake::NotABlock => {
                Code::UnknownBlock
            }
            Mistake::Unknown(_) | Mistake::OfOtherVariant(..) | Mistake::FromLabel | Mistake::NotAnAttribute => {
                Code::UnknownAttribute
            }
            Mistake::Missing(Role::Block) => Code::MissingBlock,
            Mistake::Missing(_) | Mistake::NoTag => Code::MissingAttribute,
            Mistake::Computed => Code::Computed,
            Mistake::TooDeep => Code::Limit,
            Mistake::NoName(_)
            | Mistake::TooManyLabels(_)
            | Mistake::NoVariantLabel
            | Mistake::UnknownVariant(Written::Block) => Code::Label,
            Mistake::SecondBlock | Mistake::SameName(_) | Mistake::BothForms => Code::DuplicateBlock,
            Mistake::SetTwice(Written::Attribute) => Code::Syntax,
            Mistake::SetTwice(_) | Mistake::RequiredIsNull | Mistake::UnknownVariant(_) => Code::InvalidValue,
        }
    }

    pub const fn message(self, name: &'a str) -> Parts<'a> {
        const _: () = assert!(BLOCK_DEPTH == 10, "a message spells the limit out");
        match self {
            Mistake::Unknown(written) => parts(&["unknown ", written.noun(), " `", name, "`"]),
            Mistake::OfOtherVariant(written, variant) => {
                parts(&["the ", written.noun(), " `", name, "` belongs to the variant \"", variant, "\""])
            }
            Mistake::Missing(Role::Block) => parts(&["missing required block `", name, "`"]),
            Mistake::Missing(_) => parts(&["missing required attribute `", name, "`"]),
            Mistake::RequiredIsNull => parts(&["`", name, "` is required, and its value is null"]),
            Mistake::Computed => parts(&["`", name, "` is computed, and cannot be set"]),
            Mistake::FromLabel => parts(&["`", name, "` comes from the block's label, and cannot be set"]),
            Mistake::NotABlock => parts(&["`", name, "` is an attribute, not a block"]),
            Mistake::NotAnAttribute => parts(&["`", name, "` is a block, not an attribute"]),
            Mistake::TooDeep => parts(&[name, " is nested 11 blocks deep, and blocks nest at most 10 deep"]),
            Mistake::NoName(_) => parts(&[name, " blocks are collected by name, and this one has none"]),
            Mistake::TooManyLabels(header) => {
                let wanted = match (header.variant, header.takes_name) {
                    (None, false) => "no label",
                    (None, true) => "one label, a name",
                    (Some(_), false) => "one label, the variant",
                    (Some(_), true) => "two labels, the variant and a name",
                };
                parts(&["`", name, "` blocks take ", wanted])
            }
            Mistake::SecondBlock => parts(&["there can be only one `", name, "` block here"]),
            Mistake::SameName(label) => {
                parts(&["Duplicate ", name, " name: A ", name, " named \"", label, "\" was already defined"])
            }
            Mistake::BothForms => parts(&["`", name, "` is written both as a block and with `=`"]),
            Mistake::SetTwice(written) => {
                parts(&["the ", written.noun(), " `", name, "` is set twice, under two of its names"])
            }
            Mistake::NoVariantLabel => parts(&["`", name, "` blocks take a variant as their first label"]),
            Mistake::NoTag => parts(&["missing the key `", name, "`, which names the variant"]),
            Mistake::UnknownVariant(_) => parts(&["unknown variant \"", name, "\""]),
        }
    }

    /// What to write instead; empty if the message says it all.
    const fn advice(self, name: &'a str) -> Parts<'a> {
        match self {
            Mistake::Computed => parts(&["its provider gives it a value, which other blocks can read"]),
            Mistake::NotABlock => parts(&["write it with `=`: ", name, " = …"]),
            Mistake::NotAnAttribute => parts(&["leave out the `=`: ", name, " { … }"]),
            Mistake::BothForms => parts(&["use one of the two forms; `concat` and `merge` join values"]),
            Mistake::NoName(header) | Mistake::TooManyLabels(header) => {
                let label = if header.takes_name { " \"name\" {" } else { " {" };
                match header.variant {
                    Some(variant) => parts(&["write: ", name, " \"", variant, "\"", label]),
                    None => parts(&["write: ", name, label]),
                }
            }
            _ => parts(&[]),
        }
    }

    /// The error for a name that is the schema's own.
    pub fn error(self, name: &'a str) -> ValueError {
        let error = match self {
            // The name is the user's text, and may come from a secret.
            Mistake::SameName(label) => {
                let quoted = quote(&clip(label));
                ValueError::coded(self.code(), Mistake::SameName("…").message(name).concat())
                    .detailed(Mistake::SameName(&quoted[1..quoted.len() - 1]).message(name).concat())
            }
            _ => ValueError::coded(self.code(), self.message(name).concat()),
        };
        let advice = self.advice(name).concat();
        if advice.is_empty() { error } else { error.note(advice) }
    }

    /// The error for a name that comes from a value, and so is left out if that is a secret.
    pub fn error_quoting(self, name: &'a str) -> ValueError {
        self.error("…").detailed(self.message(name).concat())
    }

    pub fn problem(self, name: &'a str) -> Problem {
        self.error(name).into_problem()
    }
}
