//! Checks a table of [`Item`]s against the Rust types, in constant code. It reports only what `load` would too.

use super::fields::{Fields, MOST_FIELDS};
use super::message::{Message, Nearest, among, same};
use super::{Item, Seen, StructTree, bit, words};
use crate::base::limits::BLOCK_DEPTH;
use crate::schema::table::{Fallback, Field, Role, Type};
use crate::schema::{Form, Scalar};
use crate::value::meta::BUILT_IN;

/// How the items of a body are checked.
#[derive(Clone, Copy)]
struct Context {
    depth: usize,
    /// The entity is certain to be evaluated, so what it requires must be there.
    evaluated: bool,
    /// They are the entries of an object, where a block too is written as a value.
    object: bool,
    /// The language's words that the body takes.
    words: &'static [&'static str],
}

impl Context {
    const TOP: Context = Context { depth: 0, evaluated: true, object: false, words: &[] };
}

struct Verifier(Message);

/// Every problem in a configuration, or no text. `kinds` has each type's tree, and whether it has a subtype.
pub const fn verify(mut items: &[Item], kinds: &[(Option<&'static StructTree>, bool)]) -> Message {
    let mut verifier = Verifier(Message::new());
    while let [item, rest @ ..] = items {
        match item.seen {
            Seen::Entity(kind, named, evaluated) => verifier.entity(item, kinds[kind], named, evaluated),
            Seen::File => verifier.body(item, kinds[0].0, Context::TOP),
            // With a field of that name, `for_each` repeats nothing, and the step after the address was no key.
            Seen::Reference(kind, true) if has_field(kinds[kind].0, "for_each") => {}
            Seen::Reference(kind, _) => verifier.steps(item.parts, kinds[kind].0, item.name),
            _ => verifier.report(item, &[item.name]),
        }
        items = rest;
    }
    verifier.0
}

impl Verifier {
    const fn report(&mut self, item: &Item, message: &[&str]) {
        if self.0.text().is_none() {
            self.0.push(&["the configuration does not fit the types"]);
        }
        self.0.push(&["\n", item.at, ": "]);
        self.0.push(message);
    }

    const fn suggest(&mut self, near: &str) {
        if !near.is_empty() {
            self.0.push(&["; did you mean `", near, "`?"]);
        }
    }

    const fn entity(
        &mut self,
        item: &Item,
        (tree, has_subtype): (Option<&'static StructTree>, bool),
        named: bool,
        evaluated: bool,
    ) {
        let Some(StructTree { table, .. }) = tree else { return };
        if named == table.is_singleton() {
            let wanted = if named {
                "no label"
            } else if has_subtype {
                "two labels, a subtype and a name"
            } else {
                "one label, a name"
            };
            self.report(item, &["`", item.name, "` blocks take ", wanted]);
        }
        self.body(item, tree, Context { evaluated, words: words::of_entity(table), ..Context::TOP });
    }

    const fn body(&mut self, owner: &Item, tree: Option<&'static StructTree>, context: Context) {
        let Some(fields) = Fields::of(tree) else { return };
        let (mut given, mut items) = ([false; MOST_FIELDS], owner.parts);
        let mut evaluated = context.evaluated;
        while let [item, rest @ ..] = items {
            items = rest;
            if let Some(index) = fields.find(item.name) {
                given[index] = !(context.object && matches!(item.seen, Seen::Null));
                self.field(item, fields.all[index], context);
            } else if among(item.name, context.words) {
                self.word(item, context);
            } else {
                let near = fields.nearest(item.name, context.words);
                self.unknown(item, near, context);
                evaluated &= !among(near, words::DECIDE_WHAT_EXISTS) && !among(item.name, words::DECIDE_WHAT_EXISTS);
                if let Some(meant) = fields.find(near) {
                    given[meant] = true;
                }
            }
        }
        let mut index = 0;
        while evaluated && index < fields.count {
            let field = fields.all[index].0;
            if !given[index] && is_required(field) {
                self.report(
                    owner,
                    &[
                        "missing required ",
                        if matches!(field.role, Role::Block) { "block" } else { "attribute" },
                        " `",
                        field.name,
                        "`",
                    ],
                );
            }
            index += 1;
        }
    }

    const fn unknown(&mut self, item: &Item, near: &str, context: Context) {
        let what = match item.seen {
            _ if context.object => "key",
            Seen::Block(..) => "block",
            _ => "attribute",
        };
        self.report(item, &["unknown ", what, " `", item.name, "`"]);
        self.suggest(near);
    }

    /// Checks one of the language's words.
    const fn word(&mut self, item: &Item, context: Context) {
        match (same(item.name, "lifecycle"), item.seen) {
            (true, Seen::Block(..)) => self.body(item, Some(words::LIFECYCLE), Context { words: &[], ..context }),
            (true, _) => self.report(item, &["`lifecycle` is a block, not an attribute"]),
            (false, Seen::Block(..)) => self.report(item, &["`", item.name, "` is an attribute, not a block"]),
            (false, Seen::Scalar(_)) if same(item.name, "for_each") => {
                self.report(item, &["invalid `for_each`: expected an object or a list"])
            }
            (false, _) => {}
        }
    }

    const fn field(&mut self, item: &Item, (field, child): (&Field, Option<&'static StructTree>), context: Context) {
        let name = item.name;
        match (field.role, item.seen) {
            (_, Seen::Null | Seen::Unknown) if context.object => {}
            (Role::Computed, _) => self.report(item, &["`", name, "` is computed, and cannot be set"]),
            _ if context.object => self.value(item, name, &field.ty, child, false),
            (Role::Label, _) => self.report(item, &["`", name, "` comes from the block's label, and cannot be set"]),
            (Role::Block, Seen::Block(..)) if context.depth >= BLOCK_DEPTH => {
                self.report(item, &[name, " is nested 11 blocks deep, and blocks nest at most 10 deep"]);
            }
            (Role::Block, Seen::Block(labels, again, same_name)) => {
                let takes_name = !matches!(child, Some(tree) if tree.table.count(Role::Label) == 0);
                match (field.ty, labels) {
                    (Type::Map(_), 0) => {
                        self.report(item, &[name, " blocks are collected by name, and this one has none"])
                    }
                    (_, 1..) if !takes_name => self.report(item, &["`", name, "` blocks take no label"]),
                    (_, 2..) => self.report(item, &["`", name, "` blocks take one label, a name"]),
                    (Type::List(_), 0) => {}
                    (Type::Map(_) | Type::List(_), _) if same_name => {
                        self.report(item, &["Duplicate ", name, " name: \"", item.text, "\" is used twice"])
                    }
                    (Type::Map(_) | Type::List(_), _) => {}
                    _ if again => self.report(item, &["there can be only one `", name, "` block here"]),
                    _ => {}
                }
                let evaluated = context.evaluated && (!sets(item, "disabled") || has_field(child, "disabled"));
                let inner = Context { depth: context.depth + 1, evaluated, words: words::OF_NESTED_BLOCK, ..context };
                self.body(item, child, inner);
            }
            (_, Seen::Block(..)) => self.report(item, &["`", name, "` is an attribute, not a block"]),
            _ if !context.evaluated => {}
            (_, Seen::Null) if is_required(field) => {
                self.report(item, &["`", name, "` is required, and its value is null"])
            }
            (_, Seen::Null) => {}
            _ => self.value(item, name, &field.ty, child, false),
        }
    }

    /// No message quotes a literal, and inside a `secret` none names a near choice.
    const fn value(&mut self, item: &Item, name: &str, ty: &Type, tree: Option<&'static StructTree>, secret: bool) {
        let (mut parts, mut near) = (item.parts, Nearest::to(item.text));
        match (*ty, item.seen) {
            (_, Seen::Unknown)
            | (Type::Optional(_), Seen::Null)
            | (Type::Scalar(Scalar::Any) | Type::Foreign(Form::Own | Form::Serde, ..), _) => return,
            (Type::Tuple(_) | Type::Ref(_), _) => return,
            (Type::Optional(inner) | Type::Restricted(inner, _), _) => {
                return self.value(item, name, inner, tree, secret);
            }
            (Type::Sensitive(inner), _) => return self.value(item, name, inner, tree, true),
            (Type::Foreign(..), Seen::Scalar(_)) => return,
            (Type::Scalar(scalar), Seen::Scalar(fits)) if fits >> bit(scalar) & 1 == 1 => return,
            (Type::Choice(mut choices), Seen::Scalar(_)) => {
                while let [choice, rest @ ..] = choices {
                    if same(choice.name, item.text) || among(item.text, choice.aliases) {
                        return;
                    }
                    near.consider(choice.name);
                    choices = rest;
                }
            }
            (Type::List(inner) | Type::Set(inner), Seen::List) | (Type::Map(inner), Seen::Object) => {
                while let [part, rest @ ..] = parts {
                    self.value(part, name, inner, tree, secret);
                    parts = rest;
                }
                return;
            }
            (Type::Struct(_), Seen::Object) => {
                let tree = if matches!(tree, Some(tree) if tree.table.entity) { None } else { tree };
                return self.body(item, tree, Context { object: true, ..Context::TOP });
            }
            _ => {}
        }
        self.report(item, &["invalid `", name, "`: expected "]);
        self.expected(ty, tree);
        self.suggest(if secret { "" } else { near.found });
    }

    const fn expected(&mut self, ty: &Type, tree: Option<&StructTree>) {
        match (*ty, tree) {
            (Type::Scalar(scalar), _) => {
                self.0.push(&[
                    if matches!(scalar, Scalar::IpAddress | Scalar::SocketAddress) { "an " } else { "a " },
                    scalar.noun(),
                ]);
                if let Some((least, most)) = scalar.range() {
                    self.0.push(&[if least < 0 { " from -" } else { " from " }]);
                    self.0.push_number(least.unsigned_abs());
                    self.0.push(&[" to "]);
                    self.0.push_number(most);
                }
            }
            (Type::Choice(mut choices), _) => {
                self.0.push(&["one of "]);
                while let [choice, rest @ ..] = choices {
                    self.0.push(&["\"", choice.name, if rest.is_empty() { "\"" } else { "\", " }]);
                    choices = rest;
                }
            }
            (Type::List(_) | Type::Set(_), _) => self.0.push(&["a list"]),
            (Type::Struct(_), Some(tree)) if tree.table.entity => self.0.push(&["a whole entity, without quotes"]),
            (Type::Map(_) | Type::Struct(_), _) => self.0.push(&["an object"]),
            _ => self.0.push(&["a string"]),
        }
    }

    /// Checks the steps of a reference into a struct.
    const fn steps(&mut self, steps: &[Item], tree: Option<&'static StructTree>, owner: &str) {
        let ([step @ Item { seen: Seen::Name, .. }, rest @ ..], Some(fields), Some(StructTree { table, .. })) =
            (steps, Fields::of(tree), tree)
        else {
            return;
        };
        let Some(index) = fields.find(step.name) else {
            if !(table.entity && among(step.name, &BUILT_IN)) {
                self.report(step, &["`", owner, "` has no attribute `", step.name, "`"]);
                self.suggest(fields.nearest(step.name, if table.entity { &BUILT_IN } else { &[] }));
            }
            return;
        };
        let (field, child) = fields.all[index];
        let (mut ty, mut rest) = (field.ty.bare(), rest);
        while let (Type::List(inner) | Type::Set(inner), [Item { seen: Seen::Index, .. }, after @ ..])
        | (Type::Map(inner), [Item { seen: Seen::Name, .. }, after @ ..]) = (ty, rest)
        {
            (ty, rest) = (inner.bare(), after);
        }
        if matches!(ty, Type::Struct(_)) {
            self.steps(rest, child, field.name);
        }
    }
}

const fn has_field(tree: Option<&StructTree>, name: &str) -> bool {
    matches!(Fields::of(tree), Some(fields) if fields.find(name).is_some())
}

/// Whether a block has an item of this name.
const fn sets(block: &Item, name: &str) -> bool {
    let mut items = block.parts;
    while let [item, rest @ ..] = items {
        if same(item.name, name) {
            return true;
        }
        items = rest;
    }
    false
}

const fn is_required(field: &Field) -> bool {
    let is_settable = matches!((field.role, field.ty), (Role::Attribute, _) | (Role::Block, Type::Struct(_)));
    is_settable && matches!(field.fallback, Fallback::None) && !field.ty.is_optional()
}
