//! The entities of run-time types: which settings their provider gets, and where its problems stand.

use super::slots::State;
use super::step::Work;
use super::{Entry, Evaluation, Places};
use crate::base::path::{Segment, parse_start};
use crate::base::words::{DEFAULT_SETTINGS, PROVIDER};
use crate::convert::reference::{meta_of, reference_to};
use crate::diagnostic::{Code, Problem};
use crate::schema::Sort;
use crate::value::Value;
use crate::value::error::ValueError;

impl Work<'_> {
    /// Gives `provider`, if it is left out, a reference to the root's `default` settings.
    pub(super) fn fill_in_provider(&mut self, values: &mut [Value]) {
        let sort = self.site.declaration.sort;
        let Some(settings) = self.schema.provider_settings(sort) else { return };
        let picker = self.schema.body(sort).field(PROVIDER).filter(|(_, field)| field.ty.holds_refs());
        if let Some(slot) = picker.and_then(|(_, field)| field.slot).filter(|slot| values[*slot].is_null()) {
            let default = self.view.program.default_settings(self.view.slots[self.slot].node);
            values[slot] = default.map_or(Value::NULL, |default| self.reference_to_default(default));
            self.warn_of_unused_settings(settings, default.is_some());
        }
    }

    fn reference_to_default(&mut self, default: usize) -> Value {
        let slots = self.view.slots;
        if slots[default].state == State::Disabled {
            return Value::NULL;
        }
        if slots[default].instances.is_some() {
            let address = slots.address(self.view.program, default);
            let error =
                ValueError::coded(Code::MissingAttribute, format!("{address} has `for_each`, so one must be picked"));
            self.decoder.report(self.site.item.head, error.note(format!("add: {PROVIDER} = {address}[\"key\"]")));
            return Value::UNKNOWN;
        }
        let meta = slots.read(default).and_then(meta_of);
        self.decoder.evaluator.tainted |= meta.is_none();
        meta.map_or(Value::UNKNOWN, |meta| reference_to(meta.clone()))
    }

    /// Settings that stand beside a block look as if they were its own, and the resource would be made somewhere else.
    fn warn_of_unused_settings(&mut self, settings: Sort, has_default: bool) {
        let (kind, is_in_module) = (self.schema.kind(settings), self.view.module != 0);
        let (gets, advice) = match has_default {
            true if is_in_module && self.site.scope.find(settings, DEFAULT_SETTINGS).is_some() => (
                "the root's `default` settings",
                format!("for the module's, add: {PROVIDER} = {}.{DEFAULT_SETTINGS}", kind.title()),
            ),
            false if self.site.scope.names(settings).is_some() => {
                let header = kind.header(DEFAULT_SETTINGS);
                (
                    "empty settings",
                    format!("add `{PROVIDER} = {}.<name>`, or give the root a block `{header}`", kind.title()),
                )
            }
            _ => return,
        };
        let warning = ValueError::coded(Code::Provider, format!("this block has no `{PROVIDER}`, so it gets {gets}"));
        self.decoder.report(self.site.item.head, warning.note(advice).warning());
    }
}

impl Evaluation {
    /// Places a provider's problem at its field: in the slot's block, or in that of the settings if it names those.
    pub(super) fn locate_for_provider(&self, slot: usize, settings: Sort, problem: Problem) -> Problem {
        let is_named =
            |slot: &usize| problem.subject().is_none_or(|subject| subject == self.address(*slot).to_string());
        let nodes = self.program.order().iter().filter(|node| self.program.sort(**node) == Some(settings));
        let slot = [slot].into_iter().chain(nodes.flat_map(|node| self.slots(*node))).find(is_named).unwrap_or(slot);
        let (address, node) = (self.address(slot), self.slots[slot].node);
        let path: Vec<_> = parse_start(problem.0.field().unwrap_or_default()).0.iter().map(Segment::word).collect();
        let entry =
            |sort| Entry { address: address.clone(), sort, value: self.slots[slot].value.clone(), node: Some(node) };
        let places = Places::new(self.program.clone());
        let located = match self.sort(slot).and_then(|sort| places.find(&entry(sort), &path)) {
            Some((source, place)) => problem.at(source, place.span()),
            None => self.program.locate(node, problem),
        };
        located.entity(address)
    }
}
