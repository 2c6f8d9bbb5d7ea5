//! The attributes and blocks of a body, and the entries of an object that stands for one.

use super::Verifier;
use crate::base::words::{DISABLED, FOR_EACH, LIFECYCLE};
use crate::compile_time::fields::{Fields, MOST_FIELDS, has_field, variant_with};
use crate::compile_time::message::{among, same};
use crate::compile_time::{Item, Seen, StructTree, words};
use crate::schema::Role;
use crate::schema::body_rules::{self, Count, Header, Mistake, Written, check_form, check_labels, if_repeated};
use crate::schema::table::{self, Fallback, Field, Type};

/// How the items of a body are checked.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub depth: usize,
    /// The entity is certain to be evaluated, so what it requires must be there.
    pub evaluated: bool,
    /// No other layer adds to it.
    pub is_complete: bool,
    /// They are the entries of an object, where a block too is written as a value.
    pub object: bool,
    /// The language's words that the body takes.
    pub words: &'static [&'static str],
    /// The enum that the body is a variant of.
    pub of_enum: Option<&'static StructTree>,
}

impl Context {
    pub const TOP: Context =
        Context { depth: 0, evaluated: true, is_complete: true, object: false, words: &[], of_enum: None };

    const fn written(self, item: &Item) -> Written {
        match item.seen {
            _ if self.object => Written::Key,
            Seen::Block { .. } => Written::Block,
            _ => Written::Attribute,
        }
    }
}

impl Verifier {
    pub(super) const fn body(&mut self, owner: &Item, tree: Option<&'static StructTree>, context: Context) {
        let Some(fields) = Fields::of(tree) else { return };
        let mut given = [false; MOST_FIELDS];
        let mut evaluated = context.evaluated;
        let mut items = owner.parts;
        while let [item, rest @ ..] = items {
            items = rest;
            if let Some(index) = fields.find(item.name) {
                given[index] = !(context.object && matches!(item.seen, Seen::Null));
                self.field(item, fields.all[index], context);
            } else if among(item.name, context.words) {
                self.word(item, context);
            } else if !((context.object && same(item.name, fields.tag))
                || self.is_word_of_table(item.name, tree, context))
            {
                let near = fields.nearest(item.name, context.words);
                if is_rest(&fields, owner, item, near, context) {
                    self.rest(&fields, item, context);
                    continue;
                }
                self.unknown(item, near, context);
                evaluated &= !among(near, words::DECIDE_WHAT_EXISTS) && !among(item.name, words::DECIDE_WHAT_EXISTS);
                if let Some(meant) = fields.find(near) {
                    given[meant] = true;
                }
            }
        }
        let mut index = 0;
        evaluated &= self.must_be_whole(owner);
        while evaluated && context.is_complete && index < fields.count {
            let field = fields.all[index].0;
            if !given[index] && is_required(field) {
                self.refuse(owner, Mistake::Missing(role(field)), field.name);
            }
            index += 1;
        }
    }

    const fn rest(&mut self, fields: &Fields, item: &Item, context: Context) {
        if let Some((Field { ty: Type::Map(entry), .. }, tree)) = fields.rest
            && context.evaluated
            && !matches!(item.seen, Seen::Null)
        {
            self.value(item, item.name, entry, tree, false);
        }
    }

    const fn unknown(&mut self, item: &Item, near: &str, context: Context) {
        let mistake = match variant_with(context.of_enum, item.name) {
            Some(variant) => Mistake::OfOtherVariant(context.written(item), variant),
            None => Mistake::Unknown(context.written(item)),
        };
        self.refuse(item, mistake, item.name);
        self.suggest(near);
    }

    /// Checks one of the language's words.
    const fn word(&mut self, item: &Item, context: Context) {
        match (same(item.name, LIFECYCLE), item.seen) {
            (true, Seen::Block { .. }) => {
                self.body(item, Some(words::LIFECYCLE_BODY), Context { words: &[], of_enum: None, ..context })
            }
            (true, _) => self.refuse(item, Mistake::NotAnAttribute, item.name),
            (false, Seen::Block { .. }) => self.refuse(item, Mistake::NotABlock, item.name),
            (false, Seen::Scalar(_)) if same(item.name, FOR_EACH) => {
                self.report(item, &["invalid `for_each`: expected an object or a list"])
            }
            (false, _) => {}
        }
    }

    const fn field(&mut self, item: &Item, (field, child): (&Field, Option<&'static StructTree>), context: Context) {
        if context.object && matches!(item.seen, Seen::Null | Seen::Unknown) {
            return;
        }
        if let Some(mistake) = check_form(role(field), context.written(item), context.depth) {
            return self.refuse(item, mistake, item.name);
        }
        match item.seen {
            Seen::Block { .. } => self.block(item, count(field), child, context),
            _ if !context.evaluated => {}
            Seen::Null if is_required(field) => self.refuse(item, Mistake::RequiredIsNull, item.name),
            Seen::Null => {}
            _ => self.value(item, item.name, &field.ty, child, false),
        }
    }

    const fn block(&mut self, item: &Item, count: Count, tree: Option<&'static StructTree>, outer: Context) {
        let (Seen::Block { labels, repeats }, Some(tree)) = (item.seen, tree) else { return };
        let mut body = tree;
        if tree.is_enum() {
            if labels == 0 {
                return self.refuse(item, Mistake::NoVariantLabel, item.name);
            }
            let Some(variant) = self.labelled_variant(item, tree) else { return };
            body = variant;
        }
        let (variant, names, name, has_namesake) = match tree.is_enum() {
            true => (Some(item.text), labels - 1, item.second_label, repeats[2]),
            false => (None, labels, item.text, repeats[1]),
        };
        let header = Header { variant, takes_name: body.table.count(table::Role::Label) > 0 };
        let is_repeated = if matches!(count, Count::One) { repeats[0] } else { has_namesake };
        match (check_labels(count, header, names), if_repeated(count, name)) {
            (Some(mistake), _) => self.refuse(item, mistake, item.name),
            (None, Some(mistake)) if is_repeated => self.refuse(item, mistake, item.name),
            _ => {}
        }
        let inner = Context {
            depth: outer.depth + 1,
            evaluated: outer.evaluated && (item.part(DISABLED).is_none() || has_field(Some(body), DISABLED)),
            is_complete: outer.is_complete,
            object: false,
            words: words::OF_NESTED_BLOCK,
            of_enum: if tree.is_enum() { Some(tree) } else { None },
        };
        self.body(item, Some(body), inner);
    }
}

/// Whether a `rest` map takes an item that is no field. A field counts as missing only where that is certain.
const fn is_rest(fields: &Fields, owner: &Item, item: &Item, near: &str, context: Context) -> bool {
    let is_near_missing_field = match fields.find(near) {
        Some(index) if context.is_complete && context.evaluated => {
            let field = fields.all[index].0;
            is_required(field) && field.aliases.is_empty() && owner.part(near).is_none()
        }
        _ => false,
    };
    fields.rest.is_some() && body_rules::goes_to_rest(context.written(item), is_near_missing_field)
}

const fn role(field: &Field) -> Role {
    match field.role {
        table::Role::Block => Role::Block,
        table::Role::Computed => Role::Computed,
        table::Role::Label => Role::Label,
        _ => Role::Attribute,
    }
}

const fn count(field: &Field) -> Count {
    match (field.role, field.ty) {
        (table::Role::Block, Type::List(_)) => Count::List,
        (table::Role::Block, Type::Map(_)) => Count::ByName,
        _ => Count::One,
    }
}

const fn is_required(field: &Field) -> bool {
    let may_be_absent = !matches!(field.fallback, Fallback::None) || field.ty.is_optional();
    body_rules::is_required(role(field), count(field), may_be_absent)
}
