//! The attributes and blocks that are the language's own, for constant code. A field of the same name comes first.

use super::StructTree;
use crate::base::words::{DEPENDS_ON, DISABLED, FOR_EACH, LIFECYCLE};
use crate::schema::Scalar;
use crate::schema::table::{Field, Struct, Type};

/// The words that an entity takes. `depends_on` and `disabled` are checked without its type.
pub(super) const fn of_entity(table: &Struct) -> &'static [&'static str] {
    if table.is_singleton() { &[DEPENDS_ON, DISABLED, LIFECYCLE] } else { &[DEPENDS_ON, DISABLED, LIFECYCLE, FOR_EACH] }
}

pub(super) const OF_NESTED_BLOCK: &[&str] = &[DISABLED];

/// After a mistake that stands for one of these, it is not known what would be evaluated.
pub(super) const DECIDE_WHAT_EXISTS: &[&str] = &[DISABLED, FOR_EACH, "count", "dynamic"];

/// The body of a `lifecycle` block.
pub(super) const LIFECYCLE_BODY: &StructTree = &StructTree {
    table: &Struct {
        name: LIFECYCLE,
        fields: &[
            Field { name: "prevent_destroy", ty: Type::Optional(&Type::Scalar(Scalar::Bool)), ..Field::PLAIN },
            Field { name: "create_before_destroy", ty: Type::Optional(&Type::Scalar(Scalar::Bool)), ..Field::PLAIN },
            Field { name: "replace_triggered_by", ty: Type::Optional(&Type::Scalar(Scalar::Any)), ..Field::PLAIN },
            Field { name: "ignore_changes", ty: Type::Optional(&Type::Scalar(Scalar::Any)), ..Field::PLAIN },
        ],
        ..Struct::PLAIN
    },
    children: &[],
};
