//! Merges the body that a later layer has for a block into the earlier one, by the block's struct.

use std::cell::RefCell;

use foldhash::HashSet;

use super::draft::{DraftBlock, DraftBody, Group};
use super::joining::{Clash, add_to};
use crate::base::words::{DEPENDS_ON, DISABLED, FOR_EACH, LIFECYCLE, VALIDATION};
use crate::schema::body_rules::Count;
use crate::schema::{Field, Role, Schema, Struct};
use crate::value::Value;

/// How an item meets those of its name in earlier layers.
#[derive(Clone, Copy, PartialEq)]
enum Meeting {
    /// It takes the place of them all.
    Replaces,
    /// It merges with the block that has the same label.
    Merges,
    /// It stands beside them: it is added to a list, or is a mistake that is reported in each layer that makes it.
    Stands,
}

/// Merges the items of one name.
struct Merger<'a> {
    schema: &'a Schema,
    /// The struct of the body that holds them.
    owner: &'a Struct,
    field: Option<&'a Field>,
    layer: Layer<'a>,
}

/// Whose rules hold for what a later layer has.
#[derive(Clone, Copy)]
pub(super) enum Layer<'a> {
    /// Blocks merge, and values replace.
    Hcl,
    /// Tables merge at any depth. Where one cannot, that is added to the list.
    #[cfg_attr(not(feature = "data"), expect(dead_code))]
    Data(&'a RefCell<Vec<Clash>>),
}

pub(super) fn merge(schema: &Schema, owner: &Struct, earlier: &mut DraftBody, later: DraftBody, layer: Layer<'_>) {
    earlier.damaged |= later.damaged;
    for group in later.groups {
        let field = owner.field(&group.name).map(|(_, field)| field);
        let own = earlier.group_mut(&group.name);
        let left = match layer {
            #[cfg(feature = "data")]
            Layer::Data(clashes) => {
                super::tables::TableMerger { schema, clashes }.merge_group(owner, field, own, group)
            }
            _ => Some(group),
        };
        left.into_iter().for_each(|group| Merger { schema, owner, field, layer }.merge_group(own, group));
    }
}

impl Merger<'_> {
    fn merge_group(&self, earlier: &mut Group, mut later: Group) {
        if let Some(field) = self.field.filter(|field| field.merge)
            && let ([], [added]) = (&later.blocks[..], &mut later.attributes[..])
            && !added.value.is_null()
        {
            match &mut earlier.attributes[..] {
                [own] if earlier.blocks.is_empty() => {
                    (own.head, own.span) = (added.head.clone(), added.span);
                    return add_to(self.schema, &field.ty, &mut own.value, added.value.clone());
                }
                // Blocks and a value cannot be joined. Both stay, for checking to report.
                _ if !earlier.blocks.is_empty() => return earlier.attributes.append(&mut later.attributes),
                _ => {}
            }
        }
        let replaces = !later.attributes.is_empty() && self.attribute_meeting(&later.name) == Meeting::Replaces;
        let has_block = |meeting| later.blocks.iter().any(|block| self.block_meeting(block) == meeting);
        if replaces || has_block(Meeting::Replaces) {
            earlier.clear();
        } else if has_block(Meeting::Merges) && !self.field.is_some_and(|field| field.merge) {
            // Blocks never merge with what is written with `=`.
            earlier.attributes.clear();
        }
        // A field reads null as left out by itself, and says so at the null if it is required. Other names do not.
        let keeps_null = self.field.is_some() || !replaces;
        earlier.attributes.extend(
            later.attributes.into_iter().filter(|own| keeps_null || !own.value.literal().is_some_and(Value::is_null)),
        );
        self.merge_blocks(earlier, later.blocks);
    }

    fn attribute_meeting(&self, name: &str) -> Meeting {
        let is_word = matches!(name, DISABLED | DEPENDS_ON | FOR_EACH);
        let is_taken = self.field.is_some() || is_word || self.owner.rest.is_some() || self.owner.open;
        if is_taken { Meeting::Replaces } else { Meeting::Stands }
    }

    fn block_meeting(&self, block: &DraftBlock) -> Meeting {
        let Some(field) = self.field else {
            return match block.head.name.as_str() {
                LIFECYCLE => Meeting::Merges,
                VALIDATION => Meeting::Replaces,
                _ => Meeting::Stands,
            };
        };
        match (field.count(), &block.label) {
            _ if field.role != Role::Block => Meeting::Stands,
            (Count::List, Some(label)) if !label.is_empty() => Meeting::Merges,
            (Count::List, _) if field.merge => Meeting::Stands,
            (Count::List, _) => Meeting::Replaces,
            (_, Some(_)) => Meeting::Merges,
            (_, None) => Meeting::Stands,
        }
    }

    /// A label that one layer has twice stays twice, for checking to report.
    fn merge_blocks(&self, earlier: &mut Group, later: Vec<DraftBlock>) {
        let mut seen = HashSet::default();
        for block in later {
            let label = block.label.clone().filter(|_| self.block_meeting(&block) == Meeting::Merges);
            match label.filter(|label| seen.insert(label.clone())).and_then(|label| earlier.labels.get(&label)) {
                Some(partner) => self.merge_block(&mut earlier.blocks[partner], block),
                None => _ = earlier.push_block(block),
            }
        }
    }

    /// Another variant replaces the block, and so does a header that differs in another way.
    fn merge_block(&self, earlier: &mut DraftBlock, later: DraftBlock) {
        match (earlier.fields(self.schema, self.field), later.fields(self.schema, self.field)) {
            (Some(fields), Some(other))
                if std::ptr::eq(fields, other) && earlier.block.labels.len() == later.block.labels.len() =>
            {
                merge(self.schema, fields, &mut earlier.body, later.body, self.layer)
            }
            _ => *earlier = later,
        }
    }
}
