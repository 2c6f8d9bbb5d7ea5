//! Merges a table of a TOML, YAML or JSON file into what earlier layers have, key by key at any depth.

use std::cell::RefCell;

use super::draft::{DraftAttribute, DraftBlock, DraftObject, DraftValue, Group};
use super::joining::{Clash, add_to};
use crate::schema::body_rules::Count;
use crate::schema::{Field, Schema, Struct, Type, ValueKind};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Value;

pub(super) struct TableMerger<'a> {
    pub schema: &'a Schema,
    pub clashes: &'a RefCell<Vec<Clash>>,
}

impl<'a> TableMerger<'a> {
    /// Merges what a data file has for one name, unless both layers have it as blocks. `later` is given back if the
    /// rules for HCL hold for it.
    pub fn merge_group(
        &self,
        owner: &'a Struct,
        field: Option<&'a Field>,
        earlier: &mut Group,
        later: Group,
    ) -> Option<Group> {
        let is_table = |group: &Group| match (&group.attributes[..], field) {
            ([only], _) => matches!(only.value, DraftValue::Object(_)) && group.blocks.is_empty(),
            ([], Some(field)) => !group.blocks.is_empty() && field.count() != Count::List,
            _ => false,
        };
        let is_list = field.is_some_and(|field| field.count() == Count::List && !field.merge);
        // Blocks that stand under their names are a table, even for a field that is a list.
        let is_under_name =
            |block: &DraftBlock| block.block.labels.last().is_some_and(|name| name.span == block.head.span);
        if is_list && !later.blocks.iter().all(is_under_name) {
            earlier.clear();
        }
        let has_one_value = earlier.blocks.is_empty() && earlier.attributes.len() == 1;
        if !is_table(&later) || !(has_one_value || (is_table(earlier) && later.blocks.is_empty())) {
            return Some(later);
        }
        let mut own = self.as_attribute(field, std::mem::take(earlier))?;
        let (name, added) = (later.name.clone(), self.as_attribute(field, later)?);
        let ty = field.map(|field| &field.ty).or_else(|| owner.type_of(&name));
        if self.merge_value(ty, field, &mut own.value, added.value) {
            (own.head, own.span) = (added.head, added.span);
        }
        *earlier = Group { name, attributes: vec![own], ..Group::default() };
        None
    }

    /// Says whether the later value has replaced the earlier one.
    fn merge_value(
        &self,
        ty: Option<&'a Type>,
        field: Option<&Field>,
        earlier: &mut DraftValue,
        later: DraftValue,
    ) -> bool {
        let DraftValue::Object(table) = later else {
            match (field.filter(|field| field.merge && !later.is_null()), later) {
                (Some(field), later) => add_to(self.schema, &field.ty, earlier, later),
                (None, later) => *earlier = later,
            }
            return true;
        };
        let ty = ty.and_then(|ty| self.object_type(ty, earlier, &table));
        let body =
            if let Some(Type::Struct(body)) = ty.map(Type::bare) { Some(&self.schema.structs[*body]) } else { None };
        body.into_iter().for_each(|body| earlier.expand(self.schema, body));
        match earlier {
            DraftValue::Object(object) if ty.is_some() && self.is_same_variant(body, object, &table) => {
                self.merge_entries(ty, body, object, table);
                return false;
            }
            DraftValue::Merged(..) | DraftValue::Other(_) if earlier.kind().is_none() && !earlier.is_null() => {
                match field {
                    Some(field) if field.merge => add_to(self.schema, &field.ty, earlier, DraftValue::Object(table)),
                    _ => self.clashes.borrow_mut().push(Clash { table: table.span, expression: earlier.span() }),
                }
            }
            _ => *earlier = DraftValue::Object(table),
        }
        true
    }

    fn merge_entries(
        &self,
        ty: Option<&'a Type>,
        body: Option<&'a Struct>,
        object: &mut DraftObject,
        table: DraftObject,
    ) {
        let body = body.map(|body| self.variant(body, object).unwrap_or(body));
        for (key, value) in table.entries {
            let name = key.key_text().unwrap_or_default();
            let field = body.and_then(|body| self.schema.fields_named(body, &name).next());
            let inner = match body {
                Some(body) => field.map(|field| &field.ty).or_else(|| body.type_of(&name)),
                None => ty.map(|ty| ty.bare().inner().unwrap_or(ty)),
            };
            match object.position(&name, field) {
                Some(position) => _ = self.merge_value(inner, field, &mut object.entries[position].1, value),
                None => _ = object.push(&name, key.span, value),
            }
        }
    }

    /// The type that two tables have together. Of an untagged enum it is the first variant that has the keys of both,
    /// and `None` if none has, since the later table is then another variant.
    fn object_type(&self, ty: &'a Type, earlier: &DraftValue, table: &DraftObject) -> Option<&'a Type> {
        if !matches!(ty.bare(), Type::Untagged(_)) {
            return Some(ty);
        }
        let own = if let DraftValue::Object(own) = earlier { own } else { table };
        let has_keys = |variant: &&Type| match variant.bare() {
            Type::Struct(body) => {
                let bodies = || self.schema.bodies(&self.schema.structs[*body]);
                own.keys
                    .names()
                    .chain(table.keys.names())
                    .all(|key| bodies().any(|body| body.has_key(key) || body.rest.is_some()))
            }
            _ => true,
        };
        self.schema.types_taking(ty, ValueKind::Object).into_iter().find(has_keys)
    }

    fn variant(&self, body: &Struct, object: &DraftObject) -> Option<&'a Struct> {
        self.schema.variant(body, object.entries[object.keys.get(&body.tag)?].1.literal()?.as_str()?)
    }

    /// A table without a tag means the variant that the earlier layers have.
    fn is_same_variant(&self, body: Option<&Struct>, earlier: &DraftObject, later: &DraftObject) -> bool {
        let Some(body) = body.filter(|body| body.is_enum() && later.keys.get(&body.tag).is_some()) else { return true };
        self.variant(body, earlier).zip(self.variant(body, later)).is_some_and(|(a, b)| std::ptr::eq(a, b))
    }

    /// The items of one name as the attribute that means the same.
    fn as_attribute(&self, field: Option<&Field>, mut group: Group) -> Option<DraftAttribute> {
        let (Some(field), Some(first)) = (field, group.blocks.first()) else { return group.attributes.pop() };
        let (head, span) = (first.head.clone(), first.head.span);
        let mut blocks =
            group.blocks.into_iter().map(|block| (block.label.clone(), block.head.span, self.as_object(field, block)));
        let value = match field.count() {
            Count::One => blocks.next()?.2,
            Count::List => DraftValue::List(span, blocks.map(|(_, _, object)| object).collect()),
            Count::ByName => {
                let mut by_name = DraftObject::new(span, Vec::new());
                blocks.for_each(|(label, span, object)| _ = by_name.push(&label.unwrap_or_default(), span, object));
                DraftValue::Object(by_name)
            }
        };
        Some(DraftAttribute { head, span, value })
    }

    fn as_object(&self, field: &Field, block: DraftBlock) -> DraftValue {
        let (fields, span) = (block.fields(self.schema, Some(field)), block.head.span);
        let mut object = DraftObject::new(span, Vec::new());
        let tag =
            fields.filter(|fields| fields.variant_of.is_some()).map(|fields| &fields.tag).zip(block.block.label(0));
        let label = fields.and_then(Struct::label).map(|label| &label.name).filter(|_| field.count() != Count::ByName);
        for (key, text) in tag.into_iter().chain(label.zip(self.schema.block_name(field, &block.block))) {
            let text = Expr { span, kind: ExprKind::Literal(Value::string(text.clone())) };
            object.push(key, span, DraftValue::Other(text));
        }
        for group in block.body.groups {
            let inner = fields.and_then(|fields| fields.field(&group.name)).map(|(_, field)| field);
            if let Some(attribute) = self.as_attribute(inner, group) {
                object.push(&attribute.head.name, attribute.head.span, attribute.value);
            }
        }
        DraftValue::Object(object)
    }
}
