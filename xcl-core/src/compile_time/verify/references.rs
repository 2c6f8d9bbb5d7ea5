//! The paths that references read in an entity.

use super::Verifier;
use crate::compile_time::fields::Fields;
use crate::compile_time::message::{among, same};
use crate::compile_time::{Item, Seen, StructTree};
use crate::schema::table::Type;
use crate::value::meta::BUILT_IN;

impl Verifier {
    /// Checks the steps of a reference into a struct. Which variant an enum holds is known only when it is evaluated.
    pub(super) const fn steps(&mut self, steps: &[Item], tree: Option<&'static StructTree>, owner: &str) {
        let ([step @ Item { seen: Seen::Name, .. }, rest @ ..], Some(fields), Some(StructTree { table, .. })) =
            (steps, Fields::of(tree), tree)
        else {
            return;
        };
        let Some(index) = fields.find(step.name) else {
            let is_built_in = same(step.name, table.tag) || (table.entity && among(step.name, &BUILT_IN));
            if !is_built_in && fields.rest.is_none() {
                self.report(step, &["`", owner, "` has no attribute `", step.name, "`"]);
                self.suggest(fields.nearest(step.name, if table.entity { &BUILT_IN } else { &[] }));
            }
            return;
        };
        let (field, child) = fields.all[index];
        let (mut ty, mut rest) = (field.ty.bare(), rest);
        while let (Type::List(inner) | Type::Set(inner), [Item { seen: Seen::Index, .. }, after @ ..])
        | (Type::Map(inner), [Item { seen: Seen::Name, .. }, after @ ..]) = (ty, rest)
        {
            (ty, rest) = (inner.bare(), after);
        }
        if matches!(ty, Type::Struct(_)) {
            self.steps(rest, child, field.name);
        }
    }
}
