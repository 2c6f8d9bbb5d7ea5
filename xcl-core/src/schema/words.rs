//! Which of the language's own attributes and blocks a body takes. A field of the same name comes first.

use super::{Schema, Sort, Struct};
use crate::base::words::{DEPENDS_ON, DISABLED, FOR_EACH, LIFECYCLE, VALIDATION};
use crate::syntax::ast::{Attribute, Body};

/// Where a body stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Level {
    /// It is that of a top-level block.
    Top(Sort),
    /// It is that of a block inside another.
    Nested,
    /// It is an object, or the body of a block such as `lifecycle`, and takes no word of the language.
    Plain,
}

impl Schema {
    /// Whether a name is the language's word in a body of a struct, and the body takes it.
    pub(crate) fn takes_word(&self, fields: &Struct, level: Level, name: &str) -> bool {
        let is_taken = match (level, name) {
            (Level::Nested, DISABLED) | (Level::Top(Sort::Variable), VALIDATION) => true,
            (Level::Top(_), DISABLED | DEPENDS_ON) => fields.entity,
            (Level::Top(Sort::Entity(_)), LIFECYCLE) | (Level::Top(Sort::Module | Sort::Import), FOR_EACH) => true,
            (Level::Top(sort @ Sort::Entity(_)), FOR_EACH) => !self.kind(sort).singleton,
            _ => false,
        };
        is_taken && fields.field(name).is_none()
    }

    /// The words that a body takes.
    pub(crate) fn words(&self, fields: &Struct, level: Level) -> impl Iterator<Item = &'static str> {
        let all = [DEPENDS_ON, DISABLED, LIFECYCLE, VALIDATION, FOR_EACH];
        all.into_iter().filter(move |word| self.takes_word(fields, level, word))
    }

    /// Whether `for_each` is the language's word in a top-level block of this sort, and repeats it.
    pub(crate) fn can_repeat(&self, sort: Sort) -> bool {
        self.takes_word(self.body(sort), Level::Top(sort), FOR_EACH)
    }
}

impl Struct {
    /// The `disabled` of a nested block of this struct, unless that is one of the struct's own fields.
    pub fn switch<'b>(&self, body: &'b Body) -> Option<&'b Attribute> {
        body.attribute(DISABLED).filter(|_| self.field(DISABLED).is_none())
    }
}
