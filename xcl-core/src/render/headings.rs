//! The headings of the structs in the reference, which links lead to.

use foldhash::HashSet;

use crate::base::words::{FOR_EACH, LIFECYCLE, VALIDATION};
use crate::schema::Schema;

/// The headings of the reference that are the same for every program, and that a struct's name could equal.
const FIXED: [&str; 5] = ["settings", "types", "variable", "output", "module"];

/// The anchor that a Markdown viewer gives a heading.
pub(super) fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|c| c.is_alphanumeric() || " _-".contains(*c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

/// For each struct, a heading whose anchor no heading before it has. Those without a section of their own get none.
pub(super) fn of_structs(schema: &Schema) -> Vec<String> {
    let types = schema.sorts().flat_map(|(_, kind)| [anchor(&kind.name), anchor(&kind.title())]);
    let variants = schema.structs.iter().flat_map(|body| &body.variants).map(|variant| anchor(&variant.name));
    let built_in = schema.unlabelled_sorts().map(|(keyword, _)| keyword).chain([FOR_EACH, LIFECYCLE, VALIDATION]);
    let others: HashSet<String> = types.chain(variants).chain(built_in.chain(FIXED).map(anchor)).collect();
    let mut taken = others.clone();
    let mut headings = Vec::with_capacity(schema.structs.len());
    for body in &schema.structs {
        if body.entity || body.variant_of.is_some() {
            headings.push(String::new());
            continue;
        }
        let suffix = if others.contains(&anchor(&body.name)) { " (object)" } else { "" };
        let (mut heading, mut number) = (format!("{}{suffix}", body.name), 1);
        while !taken.insert(anchor(&heading)) {
            number += 1;
            heading = format!("{}{number}{suffix}", body.name);
        }
        headings.push(heading);
    }
    headings
}
