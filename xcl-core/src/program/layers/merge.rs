//! Merges the body that a later layer has for a block into the earlier one, by the block's struct.

use foldhash::{HashMap, HashSet};

use crate::base::text::Str;
use crate::program::parts::is_null;
use crate::schema::body_rules::Count;
use crate::schema::{Field, Role, Schema, Struct, built_in};
use crate::syntax::ast::{Block, Body, Content, Item};

/// How an item meets those of its name in earlier layers.
enum Meeting<'a> {
    /// It takes the place of them all.
    Replaces,
    /// It merges with the block of the same label, which is empty for a single block. The struct is `None` for an
    /// unknown variant.
    Merges(Str, Option<&'a Struct>),
    /// It is a mistake, which is reported in each layer that makes it.
    Stands,
}

struct Merger<'a> {
    schema: &'a Schema,
    body: &'a Struct,
}

/// Both bodies have their spans in one source.
pub(super) fn merge(schema: &Schema, body: &Struct, earlier: &mut Body, later: Body) {
    let merger = Merger { schema, body };
    let mut kept = std::mem::take(&mut earlier.items).into_vec();
    merger.drop_replaced(&mut kept, &later);
    let mut partners = merger.partners(&kept);
    for item in later.items {
        let partner = match merger.meeting(&item) {
            Meeting::Merges(label, _) => partners.remove(&(merger.name(&item).clone(), label)),
            _ => None,
        };
        match partner {
            Some(partner) => merger.merge_block(&mut kept[partner], item),
            None if merger.only_takes_away(&item) => {}
            None => kept.push(item),
        }
    }
    earlier.items = kept.into();
    earlier.damaged |= later.damaged;
}

impl<'a> Merger<'a> {
    fn field(&self, item: &Item) -> Option<&'a Field> {
        self.body.field(&item.name).map(|(_, field)| field)
    }

    /// An item's name, or for an alias its field's.
    fn name<'i>(&self, item: &'i Item) -> &'i Str
    where
        'a: 'i,
    {
        self.field(item).map_or(&item.name, |field| &field.name)
    }

    fn meeting(&self, item: &Item) -> Meeting<'a> {
        match (self.field(item), &item.content) {
            (Some(_), Content::Attribute(_)) => Meeting::Replaces,
            (Some(field), Content::Block(block)) if field.role == Role::Block => self.block_meeting(field, block),
            (Some(_), Content::Block(_)) => Meeting::Stands,
            (None, Content::Attribute(_)) => {
                let is_word = matches!(item.name.as_str(), "disabled" | "depends_on" | "for_each");
                if is_word || self.body.rest.is_some() || self.body.open { Meeting::Replaces } else { Meeting::Stands }
            }
            (None, Content::Block(_)) => match item.name.as_str() {
                "lifecycle" => Meeting::Merges(Str::default(), Some(&built_in::LIFECYCLE.body)),
                "validation" => Meeting::Replaces,
                _ => Meeting::Stands,
            },
        }
    }

    fn block_meeting(&self, field: &Field, block: &Block) -> Meeting<'a> {
        let body = self.schema.block_struct(field, block);
        match (field.count(), self.schema.block_name(field, block)) {
            (Count::One, _) => Meeting::Merges(Str::default(), body),
            (Count::ByName, Some(name)) => Meeting::Merges(name.clone(), body),
            (Count::ByName, None) => Meeting::Stands,
            (Count::List, Some(name)) if !name.is_empty() => Meeting::Merges(name.clone(), body),
            (Count::List, _) => Meeting::Replaces,
        }
    }

    /// Drops what the later body replaces. Blocks never merge with what is written with `=`.
    fn drop_replaced(&self, earlier: &mut Vec<Item>, later: &Body) {
        let mut replaced = HashSet::default();
        let mut in_blocks = HashSet::default();
        for item in &later.items {
            match self.meeting(item) {
                Meeting::Replaces => _ = replaced.insert(self.name(item)),
                Meeting::Merges(..) => _ = in_blocks.insert(self.name(item)),
                Meeting::Stands => {}
            }
        }
        earlier.retain(|item| {
            let name = self.name(item);
            !replaced.contains(name) && (item.block().is_some() || !in_blocks.contains(name))
        });
    }

    /// The first block with each name and label.
    fn partners(&self, items: &[Item]) -> HashMap<(Str, Str), usize> {
        let mut partners = HashMap::default();
        for (index, item) in items.iter().enumerate() {
            if let Meeting::Merges(label, _) = self.meeting(item) {
                partners.entry((self.name(item).clone(), label)).or_insert(index);
            }
        }
        partners
    }

    /// Another variant replaces the block, and so does a header that differs in another way.
    fn merge_block(&self, earlier: &mut Item, later: Item) {
        let labels = |item: &Item| item.block().map_or(0, |block| block.labels.len());
        let shared = match (self.meeting(earlier), self.meeting(&later)) {
            (Meeting::Merges(_, Some(a)), Meeting::Merges(_, Some(b))) if std::ptr::eq(a, b) => Some(a),
            _ => None,
        };
        let Some(body) = shared.filter(|_| labels(earlier) == labels(&later)) else { return *earlier = later };
        if let (Content::Block(earlier), Content::Block(later)) = (&mut earlier.content, later.content) {
            if !later.labels.is_empty() {
                earlier.labels = later.labels;
            }
            merge(self.schema, body, &mut earlier.body, later.body);
        }
    }

    /// A field reads null as left out by itself, and says so at the null if it is required. The rest do not.
    fn only_takes_away(&self, item: &Item) -> bool {
        self.field(item).is_none()
            && matches!(self.meeting(item), Meeting::Replaces)
            && item.attribute().is_some_and(|attribute| is_null(&attribute.expr))
    }
}
