//! Evaluates a resource's `lifecycle` block.

use super::step::Work;
use crate::base::path::Segment;
use crate::base::source::Sources;
use crate::program::bindings::Binding;
use crate::program::field_path;
use crate::syntax::ast::ExprKind;
use crate::value::Value;

/// What a plan may do to a resource.
#[derive(Debug, Clone, Default)]
pub struct Lifecycle {
    /// `None` if it is not written, so that what state remembers still holds.
    pub prevent_destroy: Option<bool>,
    /// Whether a replacement makes the new resource before it destroys the old.
    pub create_before_destroy: bool,
    /// The text and the value of each entry.
    pub replace_triggered_by: Vec<(String, Value)>,
    /// Every field keeps its value once the resource is created.
    pub(crate) ignores_all: bool,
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
        if let Some(written) = body.attribute("create_before_destroy") {
            let value = self.switch("create_before_destroy", written);
            lifecycle.create_before_destroy = value.is_some_and(|value| value.as_bool() == Some(true));
        }
        if let Some(ExprKind::List(entries)) = body.attribute("replace_triggered_by").map(|list| &list.expr.kind) {
            for entry in entries {
                let text = self.site.sources.slice(entry.span).split_whitespace().collect();
                lifecycle.replace_triggered_by.push((text, self.decoder.expression(entry, false).0));
            }
        }
        lifecycle.ignores_all =
            body.attribute("ignore_changes").is_some_and(|list| field_path::is_all(&list.expr, self.site.sources));
        if let Some(ExprKind::List(entries)) = body.attribute("ignore_changes").map(|list| &list.expr.kind) {
            let owner = self.schema.body(self.site.declaration.sort);
            let paths = entries.iter().map(|entry| field_path::ignored(self.schema, owner, entry, self.site.sources));
            lifecycle.ignore_changes = paths.filter_map(Result::ok).collect();
        }
        Some(lifecycle)
    }
}
