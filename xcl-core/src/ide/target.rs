//! Follows a path one step at a time, and knows which steps could come next.

use super::analysis::{Analysis, Declared, FileView};
use crate::base::source::Span;
use crate::base::text::Str;
use crate::schema::{Field, Role, SETTINGS, Schema, Sort, Struct, Type};
use crate::syntax::cursor::{ForVariable, PathStep, Scanner};
use crate::value::meta;

/// Something that is named in several places: a declaration, or a part of one.
#[derive(Clone, PartialEq)]
pub(super) struct Subject {
    pub owner: Owner,
    /// The fields and keys that lead to the part.
    pub parts: Vec<Str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Declared(Declared),
    Settings,
    /// By the place of its name, in the file at hand.
    ForVariable(Span),
}

/// What a path has reached.
#[derive(Clone)]
pub(super) struct Target<'a> {
    pub shape: Shape<'a>,
    pub subject: Option<Subject>,
    /// The field that the last step read.
    pub field: Option<&'a Field>,
    /// The last step was the subject's own name, and no key or other way to it.
    pub is_named: bool,
}

/// What decides the next step.
#[derive(Clone)]
pub(super) enum Shape<'a> {
    /// A type's keyword in a module, which takes a subtype.
    Subtypes(usize, &'a str),
    /// The declarations of one sort in a module.
    Names(usize, Sort),
    /// The instances of a block with `for_each`, each of this shape.
    Instances(Box<Shape<'a>>),
    /// A `module` block, by its text.
    Module(usize),
    /// `each`, with the shape of its value.
    Each(Box<Shape<'a>>),
    Struct(&'a Struct),
    Typed(&'a Type),
    /// Only its value can tell.
    Untyped,
}

impl Subject {
    pub fn of(owner: Owner) -> Subject {
        Subject { owner, parts: Vec::new() }
    }

    /// One of its parts. Those of a `for` variable are written nowhere.
    pub fn part(&self, name: &str) -> Option<Subject> {
        let parts = self.parts.iter().cloned().chain([name.into()]).collect();
        (!matches!(self.owner, Owner::ForVariable(_))).then_some(Subject { owner: self.owner, parts })
    }
}

impl<'a> Shape<'a> {
    pub fn of(schema: &'a Schema, ty: &'a Type) -> Shape<'a> {
        match ty.bare() {
            Type::Struct(body) => Shape::Struct(&schema.structs[*body]),
            other => Shape::Typed(other),
        }
    }

    fn element(&self, schema: &'a Schema) -> Shape<'a> {
        match self {
            Shape::Instances(instance) => (**instance).clone(),
            Shape::Typed(ty) => ty.inner().map_or(Shape::Untyped, |inner| Shape::of(schema, inner)),
            _ => Shape::Untyped,
        }
    }
}

impl<'a> Target<'a> {
    pub fn unnamed(shape: Shape<'a>) -> Target<'a> {
        Target { shape, subject: None, field: None, is_named: false }
    }

    pub fn named(shape: Shape<'a>, subject: Option<Subject>) -> Target<'a> {
        Target { shape, subject, field: None, is_named: true }
    }

    /// Whether it is only the start of an address.
    pub fn is_incomplete(&self) -> bool {
        matches!(self.shape, Shape::Subtypes(..) | Shape::Names(..))
    }

    /// The declaration that it is, as a whole or in one instance.
    pub fn declared(&self) -> Option<Declared> {
        match self.subject.as_ref()? {
            Subject { owner: Owner::Declared(declared), parts } if parts.is_empty() => Some(*declared),
            _ => None,
        }
    }
}

impl Analysis {
    /// The sorts that a reference can name.
    pub fn sorts(&self) -> impl Iterator<Item = Sort> {
        let schema = &self.program.schema;
        let local = schema.unlabelled_sorts().map(|(_, sort)| sort).filter(|sort| *sort == Sort::Local);
        schema.sorts().map(|(sort, _)| sort).chain(local)
    }

    /// Where the first word of an address leads in a module.
    pub fn keyword(&self, module: usize, word: &str) -> Option<Target<'_>> {
        let sort = self.sorts().find(|sort| self.program.schema.kind(*sort).name == word)?;
        let kind = self.program.schema.kind(sort);
        match kind.subtype.is_empty() {
            true => Some(self.of_sort(module, sort)),
            false => Some(Target::unnamed(Shape::Subtypes(module, &kind.name))),
        }
    }

    fn of_sort(&self, module: usize, sort: Sort) -> Target<'_> {
        let only = if self.program.schema.kind(sort).singleton { self.declaration(module, sort, "") } else { None };
        only.unwrap_or(Target::unnamed(Shape::Names(module, sort)))
    }

    pub fn declaration(&self, module: usize, sort: Sort, name: &str) -> Option<Target<'_>> {
        let declared = self.find(module, sort, name)?;
        let declaration = self.site(declared)?.declaration;
        let shape = match (sort, declaration.module) {
            (Sort::Entity(_), _) => Shape::Struct(self.program.schema.body(sort)),
            (_, Some(used)) => Shape::Module(used),
            _ => Shape::Untyped,
        };
        let shape = if declaration.repeated { Shape::Instances(Box::new(shape)) } else { shape };
        Some(Target::named(shape, Some(Subject::of(Owner::Declared(declared)))))
    }

    /// Where a step with a name leads.
    pub fn step<'a>(&'a self, from: &Target<'a>, name: &str) -> Option<Target<'a>> {
        let schema = &*self.program.schema;
        let part = |name: &str| from.subject.as_ref()?.part(name);
        match &from.shape {
            Shape::Subtypes(module, keyword) => {
                let (sort, _) = schema.sorts().find(|(_, kind)| kind.name == *keyword && kind.has_subtype(name))?;
                Some(self.of_sort(*module, sort))
            }
            Shape::Names(module, sort) => self.declaration(*module, *sort, name),
            Shape::Instances(_) => Some(self.element(from)),
            // An address in state may lead to anything inside, and writes `module` only once.
            Shape::Module(used) => self.keyword(*used, name).or_else(|| self.declaration(*used, Sort::Module, name)),
            Shape::Each(value) if name == "value" => Some(Target::unnamed((**value).clone())),
            Shape::Struct(body) => Some(match schema.bodies(body).find_map(|body| body.field(name)) {
                Some((_, field)) => {
                    Target { field: Some(field), ..Target::named(Shape::of(schema, &field.ty), part(&field.name)) }
                }
                None => Target::named(body.type_of(name).map_or(Shape::Untyped, Shape::Typed), part(name)),
            }),
            other => Some(Target::named(other.element(schema), part(name))),
        }
    }

    fn element<'a>(&'a self, from: &Target<'a>) -> Target<'a> {
        Target { subject: from.subject.clone(), ..Target::unnamed(from.shape.element(&self.program.schema)) }
    }

    /// The names that can follow a target, as far as they are known without its value.
    pub fn next_names<'a>(&'a self, from: &Target<'a>) -> Vec<&'a str> {
        let schema = &*self.program.schema;
        match &from.shape {
            Shape::Subtypes(module, keyword) => {
                let kinds = schema.sorts().filter(|(_, kind)| kind.name == *keyword);
                let declared = kinds.filter(|(sort, _)| self.names(*module, *sort).next().is_some());
                declared.map(|(_, kind)| kind.subtype.as_str()).collect()
            }
            Shape::Names(module, sort) => self.names(*module, *sort).collect(),
            Shape::Module(_) => vec!["output"],
            Shape::Each(_) => vec!["key", "value"],
            Shape::Struct(body) => {
                let fields = schema.bodies(body).flat_map(|body| &body.fields);
                let (labels, others): (Vec<_>, Vec<_>) = fields.partition(|field| field.role == Role::Label);
                let own = others.into_iter().chain(labels).map(|field| field.name.as_str());
                let built_in = meta::BUILT_IN.into_iter().filter(|_| body.entity);
                own.chain(built_in).chain([body.tag.as_str()]).collect()
            }
            Shape::Instances(_) | Shape::Typed(_) | Shape::Untyped => Vec::new(),
        }
    }
}

/// What the first word of a path can mean at one place.
#[derive(Clone, Copy)]
pub(super) struct Visible<'a, 'v> {
    pub file: FileView<'a>,
    /// The expression that the block is repeated over.
    pub for_each: Option<&'a str>,
    pub variables: &'v [&'v ForVariable],
}

impl<'a> Visible<'a, '_> {
    /// Where the first word of a path leads.
    pub fn start(self, word: &str) -> Option<Target<'a>> {
        let FileView { analysis, module, .. } = self.file;
        if let Some(index) = self.variables.iter().rposition(|variable| variable.name.text == word) {
            let variable = self.variables[index];
            let outside = Visible { variables: &self.variables[..index], ..self };
            let collection = self.file.source.slice(variable.collection);
            let shape = if variable.is_key { Shape::Untyped } else { outside.element_of(collection) };
            return Some(Target::named(shape, Some(Subject::of(Owner::ForVariable(variable.name.span)))));
        }
        analysis.keyword(module, word).or_else(|| match word {
            "each" => {
                let outside = Visible { for_each: None, variables: &[], ..self };
                Some(Target::unnamed(Shape::Each(Box::new(outside.element_of(self.for_each?)))))
            }
            SETTINGS => Some(Target::named(Shape::Struct(self.file.settings()?), Some(Subject::of(Owner::Settings)))),
            _ => None,
        })
    }

    /// The shape of the elements of the collection that an expression gives.
    fn element_of(self, collection: &str) -> Shape<'a> {
        let target = Scanner::path(collection).and_then(|path| self.follow(&path.steps));
        target.map_or(Shape::Untyped, |target| target.shape.element(self.file.schema))
    }

    /// Where a whole path leads.
    pub fn follow(self, steps: &[PathStep]) -> Option<Target<'a>> {
        let analysis = self.file.analysis;
        let (first, rest) = steps.split_first()?;
        let mut target = match first.name() {
            Some(word) => self.start(word)?,
            None => Target::unnamed(Shape::Untyped),
        };
        for step in rest {
            target = match (step, &target.shape) {
                (PathStep::Name(word), _) => analysis.step(&target, &word.text)?,
                (_, Shape::Subtypes(..) | Shape::Names(..)) => return None,
                // A splat takes what is no list for a list of one.
                (PathStep::Splat, shape) if !matches!(shape, Shape::Typed(Type::List(_) | Type::Set(_))) => continue,
                _ => analysis.element(&target),
            };
        }
        Some(target)
    }
}
