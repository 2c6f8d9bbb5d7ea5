//! Nested blocks that are set with `=`: the rules for blocks hold for the objects that stand for them.

use foldhash::HashSet;

use crate::base::path::Segment;
use crate::base::text::Str;
use crate::convert::computed::map_computed;
use crate::convert::fit::Fitter;
use crate::diagnostic::Code;
use crate::schema::body_rules::{Count, Written, check_form, if_repeated};
use crate::schema::{Field, Role, Schema, Struct, Type};
use crate::value::Value;
use crate::value::collection::Object;
use crate::value::error::ValueError;

/// The value of a field of blocks in a body that lies `depth` deep. `computed` is what a computed field reads as.
pub(super) fn fit(
    fitter: &mut Fitter<'_>,
    schema: &Schema,
    field: &Field,
    value: &Value,
    depth: usize,
    computed: &Value,
) -> Value {
    match (Namer { schema, computed }).field(field, value, depth) {
        Ok(named) => fitter.field(field, &named),
        Err(error) => {
            fitter.errors.push(error);
            Value::UNKNOWN
        }
    }
}

/// Gives blocks that are collected by name their labels, and checks their names and their depth. What has the wrong
/// shape is left as it is, for fitting to report.
struct Namer<'a> {
    schema: &'a Schema,
    computed: &'a Value,
}

impl Namer<'_> {
    fn field(&self, field: &Field, value: &Value, depth: usize) -> Result<Value, ValueError> {
        let Some(body) = field.ty.body().map(|body| &self.schema.structs[body]) else { return Ok(value.clone()) };
        let holds_block = match field.count() {
            Count::One => value.as_object().is_some() || value.as_str().is_some(),
            Count::List | Count::ByName => !value.parts().is_empty(),
        };
        if let Some(mistake) = check_form(field.role, Written::Block, depth).filter(|_| holds_block) {
            return Err(mistake.error(&field.name));
        }
        match (&field.ty, value.as_object(), value.as_list()) {
            (Type::Map(_), Some(blocks), _) => {
                let named = blocks.in_written_order().map(|(name, block)| {
                    let block = self.block(body, block, Some(name), depth + 1);
                    Ok((name.clone(), block.map_err(|error| error.inside(Segment::Key(name.clone())))?))
                });
                named.collect::<Result<_, _>>().map(Value::object_in_order)
            }
            (Type::List(_), _, Some(blocks)) => {
                check_names(self.schema, field, body, blocks)?;
                let blocks = blocks.iter().enumerate().map(|(index, block)| {
                    self.block(body, block, None, depth + 1).map_err(|error| error.inside(Segment::Index(index)))
                });
                blocks.collect::<Result<_, _>>().map(Value::list)
            }
            (Type::Map(_) | Type::List(_), ..) => Ok(value.clone()),
            _ => self.block(body, value, None, depth + 1),
        }
    }

    /// `name` is its key, if it is collected by name.
    fn block(&self, body: &Struct, block: &Value, name: Option<&Str>, depth: usize) -> Result<Value, ValueError> {
        if let Some(variant) = block.as_str().and_then(|word| self.schema.variant(body, word))
            && !variant.fields.iter().any(Field::is_required)
        {
            return self.block(body, &Value::object(vec![(body.tag.clone(), block.clone())]), name, depth);
        }
        if let Some(label) = body.label().filter(|_| name.is_some() && body.is_shorthand(block)) {
            let entries =
                vec![(body.shorthand.clone(), block.clone()), (label.name.clone(), name.map(Str::as_str).into())];
            return Ok(Value::object(entries));
        }
        let Some(object) = block.as_object() else { return Ok(block.clone()) };
        let body = self.schema.body_of(body, block);
        let is_copy = object.keys.is_shared_with(&body.keys);
        let mut entries = Vec::with_capacity(object.keys.len() + 1);
        for (key, part) in object.iter() {
            let part = match body.field(key) {
                Some((_, field)) if field.role == Role::Block => {
                    self.field(field, part, depth).map_err(|error| error.inside(Segment::Field(key.clone())))?
                }
                _ => part.clone(),
            };
            entries.push((key.clone(), part));
        }
        let label = body.label().zip(name);
        if let Some((label, name)) =
            label.filter(|(label, name)| object.get(&label.name).and_then(Value::as_str) != Some(name))
        {
            if !is_copy {
                check_label(object, label)?;
            }
            entries.push((label.name.clone(), Value::string(name.clone())));
            // With another name it is another block, which is validated anew, and has nothing computed yet.
            return Ok(map_computed(self.schema, body, &Value::object(entries), None, &|_, _| Value::NULL));
        }
        if !is_copy {
            return Ok(Value::object(entries));
        }
        // The computed fields of a copy are for its own provider to set.
        let copy = Value::record(object.keys.clone(), entries.into_iter().map(|(_, part)| part).collect(), object.role);
        let unset = |field: &Field, _: Option<&Value>| {
            self.computed.clone().marked_if(!self.computed.is_null() && field.ty.is_sensitive())
        };
        Ok(map_computed(self.schema, body, &copy, None, &unset))
    }
}

/// A block that is collected by name has no other name than its key.
fn check_label(block: &Object, label: &Field) -> Result<(), ValueError> {
    if block.get(&label.name).is_none_or(|written| written.is_null() || !written.is_known()) {
        return Ok(());
    }
    let error =
        ValueError::coded(Code::Label, format!("`{}` differs from the block's key, which is its name", label.name));
    Err(error.note(format!("leave `{}` out", label.name)).inside(Segment::Field(label.name.clone())))
}

/// A name is unique among the blocks of a list too.
fn check_names(schema: &Schema, field: &Field, body: &Struct, blocks: &[Value]) -> Result<(), ValueError> {
    let mut seen = HashSet::default();
    for (index, block) in blocks.iter().enumerate() {
        let Some(label) = schema.body_of(body, block).label() else { continue };
        let name = block.field(&label.name).to_text().unwrap_or_default();
        if let Some(mistake) = if_repeated(Count::List, &name)
            && !seen.insert(name.clone())
        {
            return Err(mistake.error(&field.name).inside(Segment::Index(index)));
        }
    }
    Ok(())
}
