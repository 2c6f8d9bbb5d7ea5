//! Checks a table of [`Item`]s against the Rust types, in constant code. It reports only what `load` would too.

mod body;
mod data;
mod forms;
mod references;
mod values;

use super::fields::{has_field, nearest_variant, variant};
use super::message::Message;
use super::{Item, Seen, StructTree, words};
use crate::base::words::FOR_EACH;
use crate::program::header::labels_taken;
use crate::schema::body_rules::{Mistake, Written};
use body::Context;
use data::Syntax;

/// A type that the macro is given: its tree, and whether its name has a subtype.
type Kind = (Option<&'static StructTree>, bool);

struct Verifier(Message, Syntax);

/// Every problem in a configuration, or no text.
pub const fn verify(items: &[Item], kinds: &[Kind]) -> Message {
    let mut verifier = Verifier(Message::new(), Syntax::Hcl);
    if !assumptions_hold(items, kinds) {
        return verifier.0;
    }
    verifier.check_guesses(items, kinds);
    if verifier.0.text().is_some() {
        return verifier.0;
    }
    let mut left = items;
    while let [item, rest @ ..] = left {
        match item.seen {
            Seen::Entity(kind, named, evaluated) => verifier.entity(item, kinds[kind], named, evaluated),
            Seen::Settings(kind, is_complete) => verifier.settings(item, kinds[kind].0, is_complete),
            Seen::Reference(kind, repeated) => {
                let tree = struct_of(item, kinds[kind].0);
                // With a field of that name, `for_each` repeats nothing, and the step after the address was no key.
                if !(repeated && has_field(tree, FOR_EACH)) {
                    verifier.steps(item.parts, tree, item.name);
                }
            }
            Seen::Tables(kind) => verifier.tables(item, kinds[kind].0),
            Seen::Entries(kind, is_complete) => verifier.entries(item, kinds[kind].0, is_complete),
            Seen::Assumed(..) => {}
            Seen::UnusualName(kind) if matches!(kinds[kind].0, Some(tree) if tree.table.any_name) => {}
            Seen::Undeclared(kind) if may_be_declared(items, kind, kinds[kind].0) => {}
            _ => verifier.report(item, &[item.name]),
        }
        left = rest;
    }
    verifier.0
}

/// Whether this is the table for these types, of those that were made for each way to read the configuration.
const fn assumptions_hold(mut items: &[Item], kinds: &[Kind]) -> bool {
    while let [item, rest @ ..] = items {
        if let Seen::Assumed(kind, is_setting) = item.seen
            && has_field(kinds[kind].0, item.name) != is_setting
        {
            return false;
        }
        items = rest;
    }
    true
}

/// The struct of an entity, or of the one that a reference reads: for an enum, that of its variant.
const fn struct_of(item: &Item, tree: Option<&'static StructTree>) -> Option<&'static StructTree> {
    match tree {
        Some(tree) if tree.is_enum() => variant(tree, item.text),
        _ => tree,
    }
}

/// Whether an entity of an enum that the survey did not find may be there under an alias, or under a misspelt variant.
const fn may_be_declared(mut items: &[Item], kind: usize, tree: Option<&'static StructTree>) -> bool {
    let Some(tree) = tree else { return true };
    let mut variants = tree.table.variants;
    while let [first, rest @ ..] = variants {
        if !first.aliases.is_empty() {
            return true;
        }
        variants = rest;
    }
    while let [item, rest @ ..] = items {
        if matches!(item.seen, Seen::Entity(own, ..) if own == kind) && struct_of(item, Some(tree)).is_none() {
            return true;
        }
        items = rest;
    }
    false
}

impl Verifier {
    const fn report(&mut self, item: &Item, message: &[&str]) {
        if self.0.text().is_none() {
            self.0.push(&["the configuration does not fit the types"]);
        }
        self.0.push(&["\n", item.at, ": "]);
        self.0.push(message);
    }

    /// Reports a broken rule of a body, about the attribute, block or key of this name.
    const fn refuse(&mut self, item: &Item, mistake: Mistake<'_>, name: &str) {
        self.report(item, &mistake.message(name));
    }

    const fn suggest(&mut self, near: &str) {
        if !near.is_empty() {
            self.0.push(&["; did you mean `", near, "`?"]);
        }
    }

    /// The survey guessed from their labels which types are enums. Where it guessed wrong those labels are wrong, and
    /// all else that it found is unsure.
    const fn check_guesses(&mut self, mut items: &[Item], kinds: &[Kind]) {
        while let [item, rest @ ..] = items {
            if let Seen::Entity(kind, ..) = item.seen
                && let (Some(tree), false) = kinds[kind]
            {
                if !tree.table.entity {
                    self.report(item, &["settings stand at the top level of a file, with no block around them"]);
                } else if tree.is_enum() == item.text.is_empty() {
                    self.wrong_labels(item, tree, false);
                }
            }
            items = rest;
        }
    }

    const fn wrong_labels(&mut self, item: &Item, tree: &StructTree, has_subtype: bool) {
        let wanted = labels_taken(tree.table.is_singleton(), has_subtype || tree.is_enum());
        self.report(item, &["`", item.name, "` blocks take ", wanted]);
    }

    const fn entity(&mut self, item: &Item, (tree, has_subtype): Kind, named: bool, evaluated: bool) {
        let Some(tree) = tree else { return };
        if named == tree.table.is_singleton() {
            self.wrong_labels(item, tree, has_subtype);
        }
        let context = Context { evaluated, words: words::of_entity(tree.table), ..Context::TOP };
        if !tree.is_enum() {
            self.body(item, Some(tree), context);
        } else if let Some(body) = self.labelled_variant(item, tree) {
            self.body(item, Some(body), Context { of_enum: Some(tree), ..context });
        }
    }

    /// An entity type that is named `settings` has no settings.
    const fn settings(&mut self, item: &Item, tree: Option<&'static StructTree>, is_complete: bool) {
        match (tree, item.parts) {
            (Some(tree), [first, ..]) if tree.table.entity => {
                self.report(first, &["`", first.name, "` stands outside any block of a known type"])
            }
            _ => self.body(item, tree, Context { is_complete, ..Context::TOP }),
        }
    }

    /// The variant that a block's first label names. If there is none, that is reported.
    const fn labelled_variant(&mut self, block: &Item, tree: &'static StructTree) -> Option<&'static StructTree> {
        let found = variant(tree, block.text);
        if found.is_none() {
            self.refuse(block, Mistake::UnknownVariant(Written::Block), block.text);
            self.suggest(nearest_variant(tree, block.text));
        }
        found
    }
}
