//! Whether the `from` of a `moved` or a `removed` block can name anything in state.
//!
//! It may name a type that is no longer registered, so it cannot simply be looked up. But one that names nothing leaves
//! the resource that was meant to be deleted.

use crate::base::address::{Address, Name, name_fault};
use crate::base::identifier::is_identifier;
use crate::base::selector::Selector;
use crate::schema::{Schema, Sort};

/// The address that some steps spell, if it is that of a registered type's entity.
pub(super) fn entity(schema: &Schema, steps: &[Name]) -> Option<Address> {
    let address = schema.parse_address(&Selector { steps: steps.to_vec() }.to_string())?;
    matches!(schema.sort_of(&address), Some(Sort::Entity(_))).then_some(address)
}

/// The address that is meant by one in OpenTofu's form, which repeats `module`: `module.a.module.b`.
pub(super) fn corrected(schema: &Schema, written: &Selector) -> Option<Selector> {
    let (first, others) = written.steps.split_first()?;
    if entity(schema, &written.steps).is_some() {
        return None;
    }
    let is_keyword = |step: &Name| step.block == "module" && step.key().is_none();
    let mut steps = vec![first.clone()];
    steps.extend(others.iter().filter(|step| !is_keyword(step)).cloned());
    (is_keyword(first) && steps.len() > 1 && steps != written.steps).then_some(Selector { steps })
}

/// Whether some entity or module could have this address. With `may_change_form`, as in a move, a registered type may
/// once have had another number of labels.
pub(super) fn could_be_address(schema: &Schema, from: &Selector, may_change_form: bool) -> bool {
    let steps = &from.steps[..];
    if entity(schema, steps).is_some() {
        return true;
    }
    let Some((last, before)) = steps.split_last() else { return false };
    let is_word = |step: &Name| {
        (name_fault(&step.block).is_none() || is_identifier(&step.block))
            && !matches!(step.block.as_str(), "module" | "output" | "variable")
    };
    let owner = entity(schema, before).and_then(|address| schema.sort_of(&address));
    if owner.is_some_and(|sort| schema.body(sort).has_key(&last.block)) && (before.len() > 1 || !may_change_form) {
        return false;
    }
    if steps[0].block == "module" {
        return steps.len() > 1 && steps[1..].iter().all(is_word);
    }
    let has_form = steps.len() <= 3 && steps.iter().all(is_word) && before.iter().all(|step| step.key().is_none());
    has_form && (may_change_form || is_of_unknown_type(schema, steps))
}

/// Whether steps at the root start with a type, or a type and a subtype, that is not registered.
fn is_of_unknown_type(schema: &Schema, steps: &[Name]) -> bool {
    // `resource.app.web` is another spelling of `app.web` elsewhere.
    if steps[0].block == "resource" && steps.len() > 1 && entity(schema, &steps[1..]).is_some() {
        return false;
    }
    let mut kinds = schema.kinds.iter().filter(|kind| kind.name == steps[0].block);
    kinds.all(|kind| !kind.subtype.is_empty() && steps.len() == 3 && !kind.has_subtype(&steps[1].block))
}
