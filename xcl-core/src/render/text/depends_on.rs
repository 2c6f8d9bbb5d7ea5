//! `depends_on` in text that loads back, where each instance is a block of its own and there are no locals.

use crate::base::address::{Address, Name};
use crate::base::selector::Selector;
use crate::schema::{Schema, Sort};
use crate::value::Value;

/// The enabled entities that an address names: one, or all the instances of a block.
pub type Expand<'a> = &'a dyn Fn(&Address) -> Vec<Address>;

/// The entries of an entity's `depends_on`, with each instance by its label and without what the text does not hold.
pub(super) fn rewritten(schema: &Schema, entity: &Address, written: &Value, expand: Expand<'_>) -> Value {
    let mut entries = Vec::new();
    for entry in written.parts() {
        let text = entry.as_str().unwrap_or_default();
        match schema.parse_address(text) {
            Some(address) if matches!(schema.sort_of(&address), Some(Sort::Entity(_))) => {
                let named = expand(&Address { modules: entity.modules.clone(), ..address });
                entries.extend(named.into_iter().map(by_label));
            }
            None if Selector::parse(text).is_some_and(|path| path.steps[0].block == "local") => {}
            _ => entries.push(entry.clone()),
        }
    }
    Value::list(entries)
}

fn by_label(address: Address) -> Value {
    let name = Name::new(address.name.label().clone(), None);
    Address { modules: [].into(), name, ..address }.to_string().into()
}
