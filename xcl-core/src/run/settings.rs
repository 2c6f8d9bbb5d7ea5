//! Evaluates the settings: each top-level one by itself, so that one may read another, and then all as one object.

use super::step::Work;
use crate::base::path::Segment;
use crate::program::bindings::Binding;
use crate::schema::{Field, Sort};
use crate::value::Value;
use crate::value::collection::Role;

impl Work<'_> {
    pub(super) fn setting(&mut self) -> Value {
        let site = self.site;
        let Some((index, field)) = self.schema.body(Sort::Settings).field(&site.declaration.name) else {
            return Value::UNKNOWN;
        };
        // A misspelling of it is reported with the settings as a whole.
        let is_misspelt = self.view.bindings.items(site.body, Binding::Mistaken(index as u16)).next().is_some();
        self.decoder.evaluator.tainted |= is_misspelt;
        let name = Segment::Field(field.name.clone());
        self.decoder.inside(name, |decoder| decoder.field(field, index, site.body, site.item.head))
    }

    pub(super) fn settings(&mut self) -> Value {
        let site = self.site;
        let schema = self.schema.body(Sort::Settings);
        let mut values = vec![Value::NULL; schema.keys.len()];
        for field in &schema.fields {
            if let Some(slot) = field.slot {
                values[slot] = self.read_setting(field);
            }
        }
        let value = self.decoder.with_rest(schema, schema.value(values, Role::Plain), site.body, site.item.head);
        if !site.declaration.faulty && !self.decoder.is_faulty() {
            self.decoder.validate(schema, &value, site.item.head);
        }
        value
    }

    /// A label is no setting, and a file has none to give it.
    fn read_setting(&mut self, field: &Field) -> Value {
        let Some(declaration) = self.site.scope.find(Sort::Setting, &field.name) else { return "".into() };
        let value = self.view.slots.read(self.view.slot(declaration as u32)).cloned();
        self.decoder.evaluator.tainted |= value.is_none();
        value.unwrap_or(Value::UNKNOWN)
    }
}
