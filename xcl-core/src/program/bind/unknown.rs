//! An attribute or a block that is no field of its body: misspelt, or written one level too high or too low.

use super::Checker;
use super::body::written;
use crate::base::path::Segment;
use crate::base::suggest::{self, Correction};
use crate::base::text::clip;
use crate::base::words::{DEPENDS_ON, DISABLED, FOR_EACH};
use crate::diagnostic::Problem;
use crate::program::bindings::Binding;
use crate::schema::body_rules::Mistake;
use crate::schema::{Role, Sort, Struct, built_in};
use crate::syntax::ast::{Body, Item};

/// How many items of a body are looked at, to see whether it has the name that a misspelling is near to.
const MOST_COMPARED: usize = 1000;

impl Checker<'_> {
    pub(super) fn unknown(&mut self, schema: &Struct, body: &Body, item: &Item, depth: usize) -> Binding {
        let mistake = match self.schema.variant_with(schema, &item.name) {
            Some(variant) => Mistake::OfOtherVariant(written(item), variant),
            None if schema.is_tag(&item.name) => Mistake::FromLabel,
            None => Mistake::Unknown(written(item)),
        };
        let fields = || schema.settable().filter(|field| field.deprecated.is_none()).map(|field| field.name.as_str());
        let listed = || fields().chain([DEPENDS_ON, DISABLED].into_iter().filter(|_| schema.entity));
        let mut near = suggest::correction(
            &item.name,
            fields().chain(self.schema.words(schema, self.level(schema, depth)).map(|word| word as &str)),
        );
        let binding = binding_for(schema, near.as_ref());
        if self.current.damaged {
            return binding;
        }
        // To pass over a misspelt `for_each`, `disabled` or `lifecycle` would change which resources exist.
        let is_word_of_resource = near.as_ref().is_some_and(|near| schema.field(&near.meant).is_none())
            && self.current.sort.is_some_and(|sort| self.schema.is_resource(sort));
        let is_allowed = self.allows_unknown(schema) && !matches!(mistake, Mistake::FromLabel) && !is_word_of_resource;
        // A key of another version of the program may hold a secret that this one knows nothing of.
        if !is_allowed {
            self.expose_unknown(schema, item, depth);
        }
        let elsewhere = self.belongs_elsewhere(schema, item);
        if let Some(near) = &mut near {
            let is_set =
                item.block().is_none() && body.items.iter().take(MOST_COMPARED).any(|other| other.name == near.meant);
            near.is_certain &= !is_set && elsewhere.is_none() && matches!(mistake, Mistake::Unknown(_));
        }
        let advice = match elsewhere {
            Some(advice) => {
                self.misplaced.extend((!is_allowed).then(|| item.name.clone()));
                Some(advice)
            }
            None if near.is_some() => None,
            None if listed().next().is_none() => Some("this block takes nothing".to_owned()),
            None => self.habit(item).or_else(|| Some(format!("expected one of: {}", suggest::listing(listed())))),
        };
        let problem = advice.into_iter().fold(mistake.problem(&clip(&item.name)), Problem::note);
        let problem = problem.correct_at(Some(item.name_span()), near);
        self.report(item.head, if is_allowed { problem.warning() } else { problem });
        if is_allowed { Binding::None } else { binding }
    }

    /// Whether an item that a body lacks is only a warning. The built-in blocks are the same in every version of a
    /// program, and a misspelt `prevent_destroy` or `sensitive` must not be passed over.
    pub(super) fn allows_unknown(&self, body: &Struct) -> bool {
        let is_of_program = matches!(self.current.sort, Some(Sort::Entity(_) | Sort::Setting | Sort::Settings));
        self.schema.allows_unknown_keys && is_of_program && !std::ptr::eq(body, &built_in::LIFECYCLE.body)
    }

    /// What to write for an attribute that a built-in block lacks.
    fn habit(&self, item: &Item) -> Option<String> {
        let name = clip(&item.name);
        Some(match (self.current.sort?, name.as_str()) {
            (Sort::Output, "sensitive") => {
                "an output is sensitive when its value is; to make it so, write: value = sensitive(…)".to_owned()
            }
            (Sort::Variable, "value") => "a variable's own value is its default; write: default = …".to_owned(),
            (Sort::Module, _) if item.block().is_none() => module_input(&name),
            _ => return None,
        })
    }

    /// Where an item should be, if a block inside its body or around it has such a field.
    fn belongs_elsewhere(&self, schema: &Struct, item: &Item) -> Option<String> {
        let name = clip(&item.name);
        let module = self.site.and_then(|site| site.declaration.module).zip(self.resolver);
        if module.is_some_and(|(module, resolver)| resolver.modules[module].scope.find(Sort::Variable, &name).is_some())
        {
            return Some(module_input(&name));
        }
        let takes =
            |body: &Struct| self.schema.bodies(body).flat_map(Struct::settable).any(|field| field.has_name(&name));
        let holders: Vec<String> = (schema.settable().filter(|field| field.role == Role::Block))
            .filter(|field| field.ty.body().is_some_and(|body| takes(&self.schema.structs[body])))
            .map(|field| format!("`{}`", field.name))
            .collect();
        if !holders.is_empty() {
            return Some(format!("`{name}` belongs one level down: move it into the {} block", holders.join(" or ")));
        }
        let (outer, block) = self.enclosing()?;
        takes(outer).then(|| format!("`{name}` belongs one level up: move it out of the `{block}` block"))
    }

    /// For an item of a nested block, the struct around that block, and the block's name.
    fn enclosing(&self) -> Option<(&Struct, &str)> {
        let mut names = self.path.iter().filter_map(|segment| match segment {
            Segment::Field(name) => Some(name.as_str()),
            _ => None,
        });
        names.next_back();
        let block = names.next_back()?;
        let mut outer = self.schema.body(self.current.sort?);
        for name in names {
            outer = &self.schema.structs[self.schema.fields_named(outer, name).next()?.ty.body()?];
        }
        Some((outer, block))
    }
}

fn module_input(name: &str) -> String {
    format!("a module's inputs go in `variables`; write: variables = {{ {name} = … }}")
}

/// What an unknown item stands for.
fn binding_for(schema: &Struct, near: Option<&Correction>) -> Binding {
    let meant = near.map_or("", |near| &near.meant);
    match schema.field(meant) {
        Some((index, _)) => Binding::Mistaken(index as u16),
        None if matches!(meant, DISABLED | FOR_EACH) => Binding::Unsure,
        None => Binding::None,
    }
}
