//! Evaluates an entity of a registered type.

use super::slots::State;
use super::step::Work;
use crate::base::address::Address;
use crate::base::source::Sources;
use crate::program::bindings::Binding;
use crate::value::Value;
use crate::value::collection::Role;
use crate::value::meta;

impl Work<'_> {
    /// A disabled entity has its `disabled` and its `meta`, and null for all else.
    pub(super) fn entity(&mut self, state: State) -> Value {
        let site = self.site;
        let schema = self.schema.body(site.declaration.sort);
        if schema.open {
            return Value::UNKNOWN;
        }
        let disabled = state == State::Disabled;
        let address = self.address();
        let mut values = match disabled {
            true => vec![Value::NULL; schema.keys.len()],
            false => self.decoder.fields(schema, site.body, &self.labels(&address), site.item.head),
        };
        let source = site.sources.of(site.item.head);
        let meta = meta::value_at(&address, source.absolute.clone(), source.position(site.item.head.start));
        let depends_on = if disabled { Value::NULL } else { site.declaration.depends_on.clone() };
        for (slot, value) in schema.built_in_slots.into_iter().zip([depends_on, disabled.into(), meta]) {
            if let Some(slot) = slot {
                values[slot] = value;
            }
        }
        if !disabled {
            self.fill_in_provider(&mut values);
        }
        let value = schema.value(values, Role::Entity);
        let value = match disabled {
            true => schema.with_rest(&value, &self.null_rest()),
            false => self.decoder.with_rest(schema, value, site.body, site.item.head),
        };
        if let Err(error) = self.decoder.evaluator.budget.admit(&value) {
            self.decoder.report(site.item.head, error);
        } else if !disabled && !site.declaration.faulty && !self.decoder.is_faulty() && !self.lacks_key() {
            self.decoder.validate(schema, &value, site.item.head);
        }
        value
    }

    /// Null for each attribute that a `rest` map would take.
    fn null_rest(&self) -> Value {
        let items = self.view.bindings.items(self.site.body, Binding::Rest);
        Value::object(items.map(|item| (item.name.clone(), Value::NULL)).collect())
    }

    /// The labels of the block's header, with an instance's own in place of the block's name.
    fn labels(&self, address: &Address) -> [Value; 2] {
        let name = if self.lacks_key() { Value::UNKNOWN } else { Value::string(address.name.label().clone()) };
        [Value::string(address.subtype.clone()), name]
    }

    /// Whether a repeated block is only tried, so that its label is not that of any instance.
    fn lacks_key(&self) -> bool {
        self.site.declaration.repeated && self.view.slots[self.slot].key.is_none()
    }
}
