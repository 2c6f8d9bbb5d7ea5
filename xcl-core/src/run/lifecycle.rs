//! Evaluates a resource's `lifecycle` block.

use super::step::Work;
use crate::base::path::Segment;
use crate::program::bindings::Binding;
use crate::program::field_path;
use crate::syntax::ast::ExprKind;

/// What a plan may do to a resource.
#[derive(Debug, Clone, Default)]
pub struct Lifecycle {
    /// `None` if it is not written, so that what state remembers still holds.
    pub prevent_destroy: Option<bool>,
    /// The paths of the fields that keep their value once the resource is created.
    pub(crate) ignore_changes: Vec<Vec<Segment>>,
}

impl Work<'_> {
    pub(super) fn lifecycle(&mut self) -> Option<Lifecycle> {
        let body = &self.view.bindings.items(self.site.body, Binding::Lifecycle).next()?.block()?.body;
        let mut lifecycle = Lifecycle::default();
        if let Some(written) = body.attribute("prevent_destroy") {
            lifecycle.prevent_destroy = self.switch("prevent_destroy", written).and_then(|value| value.as_bool());
        }
        if let Some(ExprKind::List(entries)) = body.attribute("ignore_changes").map(|list| &list.expr.kind) {
            let owner = self.schema.body(self.site.declaration.sort);
            let paths = entries.iter().map(|entry| field_path::ignored(self.schema, owner, entry, self.site.sources));
            lifecycle.ignore_changes = paths.filter_map(Result::ok).collect();
        }
        Some(lifecycle)
    }
}
