//! Checks the settings. Their declarations share one body, of which each checks its own items.

use super::Checker;
use crate::program::bindings::Target;
use crate::program::module::{Edge, Pick, Site};
use crate::schema::Sort;
use crate::syntax::ast::Item;

impl Checker<'_> {
    pub(super) fn setting(&mut self, site: Site<'_>) {
        let schema = self.schema.body(Sort::Settings);
        let Some((_, field)) = schema.field(&site.declaration.name) else { return };
        self.current.damaged = site.declaration.skipped;
        self.items(schema, site.body, 0, |item| field.has_name(&item.name));
    }

    /// The whole has the items that are no setting's, and waits for every setting.
    pub(super) fn settings(&mut self, site: Site<'_>) {
        let schema = self.schema.body(Sort::Settings);
        let declared = |name: &str| site.scope.find(Sort::Setting, name);
        let is_other = |item: &Item| schema.field(&item.name).and_then(|(_, field)| declared(&field.name)).is_none();
        let mut blocks = site.body.items.iter().filter(|item| is_other(item)).filter_map(Item::block);
        self.current.damaged = blocks.any(|block| block.body.damaged);
        self.items(schema, site.body, 0, is_other);
        for field in &schema.fields {
            if let Some(declaration) = declared(&field.name) {
                let target = Target { declaration: declaration as u32, output: None, steps: 1 };
                let span = site.body.items.iter().find(|item| field.has_name(&item.name)).unwrap_or(site.item).head;
                self.edges.push(Edge { target, pick: Pick::All, picked_output: None, span, field: field.name.clone() });
            }
        }
    }
}
