//! Evaluates `import` blocks.

use foldhash::HashMap;

use super::Evaluation;
use super::locate::locate;
use super::slots::State;
use super::step::{Outcome, Work, no_such_instance, not_known_yet};
use crate::base::address::{Address, Name};
use crate::base::path::Segment;
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::convert::fit::Fitter;
use crate::diagnostic::{Code, Problem};
use crate::program::module::Site;
use crate::program::statements::address_with_keys;
use crate::schema::body_rules::Mistake;
use crate::schema::{Role, Struct};
use crate::value::Value;
use crate::value::error::{ValueError, refuse_secret};

#[derive(Default)]
pub(super) struct Imports {
    /// The slot of the block that adopts each address.
    by_address: HashMap<Address, usize>,
    /// The addresses, by the node that declares them.
    by_node: HashMap<usize, Vec<Address>>,
}

impl Evaluation {
    /// What an `import` block gives the resource at an address: an object of computed fields, or for a run-time type an
    /// id. `None` if it has no such block. The block is evaluated before the resource is.
    pub fn import(&self, address: &Address) -> Option<&Value> {
        self.value(*self.imports.by_address.get(address)?)
    }

    pub(super) fn add_import(&mut self, slot: usize, site: Site<'_>, each: Option<&Value>) {
        let program = self.program.clone();
        let Outcome { result: to, faulty } = self.work(slot, site, each, |work| work.import_address());
        self.slots.change(slot).faulty |= faulty;
        let module = &self.slots.modules[self.slots[slot].module];
        let Some(to) = to.filter(|_| !module.is_trial) else { return };
        let Some(import) = program.statements.imports.get(&self.slots[slot].node) else {
            return;
        };
        let address = Address { modules: [&module.path[..], &to.modules[..]].concat().into(), ..to };
        if self.imports.by_address.insert(address.clone(), slot).is_some() {
            return self.report(slot, Problem::new(Code::DuplicateBlock, format!("{address} is imported twice")));
        }
        self.imports.by_node.entry(import.resource).or_default().push(address);
    }

    /// Reports the imports into a node whose key none of its instances has.
    pub(super) fn check_imports(&mut self, node: usize) {
        let Some(addresses) = self.imports.by_node.remove(&node) else { return };
        // The keys of a block as a whole are certain only where it is enabled.
        let wholes = self
            .slots(node)
            .filter(|slot| self.slots[*slot].instances.is_some() && self.slots[*slot].state == State::Enabled);
        let wholes: HashMap<Address, usize> = wholes.map(|slot| (self.address(slot), slot)).collect();
        for address in addresses {
            let whole = Address { name: Name::new(address.name.block.clone(), None), ..address.clone() };
            if let (Some(whole), Some(key)) = (wholes.get(&whole), address.key())
                && self.slots.instance(*whole, key).is_none()
            {
                let problem = no_such_instance(&address);
                self.report(self.imports.by_address[&address], problem);
            }
        }
    }
}

impl Work<'_> {
    /// The block's `to` with its keys computed, as seen from its module. `None` if a key is not known.
    fn import_address(&mut self) -> Option<Address> {
        let (may_wait, decoder) = (self.may_wait, &mut self.decoder);
        let selector = address_with_keys(&self.site.body.attribute("to")?.expr, self.site.sources, &mut |written| {
            let (key, failed) = decoder.expression(written, false);
            let error = match key.to_text() {
                Ok(text) => return Some(text),
                Err(_) if failed || decoder.evaluator.tainted || (key.is_unknown() && may_wait) => return None,
                Err(_) if key.is_marked() => refuse_secret(),
                Err(_) if key.is_unknown() => not_known_yet("to"),
                Err(error) => error,
            };
            decoder.report(written.span, error.prefixed("invalid key in `to`: "));
            None
        })?;
        self.schema.parse_address(&selector.to_string())
    }

    /// What the block's resource is found by.
    pub(super) fn import(&mut self) -> Value {
        let block = self.built_in_block();
        let program = self.view.program;
        let import = program.statements.imports.get(&self.view.slots[self.slot].node);
        let Some(sort) = import.and_then(|import| program.sort(import.resource)) else {
            return Value::object(Vec::new());
        };
        let (resource, takes_id) = (self.schema.body(sort), self.schema.is_run_time(sort));
        let (unwanted, advice) = match takes_id {
            true => ("values", "a plugin finds a resource by its id; write: id = \"…\""),
            false => ("id", "that is for a plugin's resource; give computed fields as in: values = { id = \"…\" }"),
        };
        if let Some(item) = self.site.body.items.iter().find(|item| item.name == unwanted && !resource.open) {
            let error = ValueError::coded(Code::UnknownAttribute, format!("this import takes no `{unwanted}`"));
            self.decoder
                .inside(Segment::Field(item.name.clone()), |decoder| decoder.report(item.head, error.note(advice)));
            return Value::UNKNOWN;
        }
        if takes_id { self.import_id(block.field("id")) } else { self.import_values(resource, block.field("values")) }
    }

    fn import_id(&mut self, id: &Value) -> Value {
        let error = match id.is_known() {
            _ if self.decoder.is_faulty() => return Value::UNKNOWN,
            true if id.is_null() => {
                Mistake::Missing(Role::Attribute).error("id").note("a plugin finds a resource by its id")
            }
            false if !self.may_wait => not_known_yet("id").prefixed("invalid `id`: "),
            _ => return id.clone(),
        };
        self.decoder.report(self.site.body.attribute("id").map_or(self.site.item.head, |written| written.span), error);
        Value::UNKNOWN
    }

    /// The block's `values`, each converted to its computed field.
    fn import_values(&mut self, resource: &Struct, values: &Value) -> Value {
        let Some(written) = self.site.body.attribute("values").filter(|_| !values.is_null()) else {
            return Value::object(Vec::new());
        };
        let error = match values.to_object() {
            _ if resource.open || self.decoder.is_faulty() || (self.may_wait && !values.is_known()) => {
                return Value::UNKNOWN;
            }
            _ if !values.is_known() => not_known_yet("values"),
            Err(error) => error,
            Ok(object) => {
                return self.decoder.inside(Segment::Field(Str::from_static_str("values")), |decoder| {
                    let (converted, errors) = decoder.fit(written.span, |fitter| {
                        object.map(|key, value| computed_field(fitter, resource, key, value))
                    });
                    for error in errors {
                        let is_about_key = error.0.code == Code::UnknownAttribute;
                        decoder.report(locate(&written.expr, &error.0.path, is_about_key).0.span, error);
                    }
                    converted
                });
            }
        };
        self.decoder.report(written.span, error.prefixed("invalid `values`: "));
        Value::UNKNOWN
    }
}

fn computed_field(fitter: &mut Fitter<'_>, resource: &Struct, key: &Str, value: &Value) -> Value {
    let before = fitter.errors.len();
    let converted = match resource.field(key).filter(|(_, field)| field.role == Role::Computed) {
        Some((_, field)) => fitter.value(&field.ty, value),
        None => {
            let computed =
                || resource.fields.iter().filter(|field| field.role == Role::Computed).map(|field| field.name.as_str());
            let error = ValueError::coded(
                Code::UnknownAttribute,
                format!("`{}` is not a computed field of the resource", clip(key)),
            );
            let advice = "`values` sets computed fields; the others come from the resource's block";
            fitter.errors.push(error.correct(suggest::correction(key, computed())).note(advice));
            Value::UNKNOWN
        }
    };
    fitter.errors[before..].iter_mut().for_each(|error| error.0.path.insert(0, Segment::Field(key.clone())));
    converted
}
