//! Says where a value of the result was given.

use std::fmt;
use std::path::{Path, PathBuf};

use super::explain::GivenAt;
use super::place::{Place, Places};
use super::view::View;
use super::{Entry, Evaluation};
use crate::base::address::Address;
use crate::base::path::{self, Segment, spell};
use crate::base::source::{Giver, Sources, Span};
use crate::base::text::Str;
use crate::schema::{Role, Schema, Sort, Type};
use crate::value::Value;

/// How many segments at the start of a path are tried as an address.
const LONGEST_ADDRESS: usize = 80;

/// Where a value was given. It prints as `local.xcl:3`, as a name in the environment such as `APP_API_PORT`, as a flag such
/// as `--workers`, as `set` for a value from the application, or as `default`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin(Kind);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Kind {
    File(PathBuf, usize),
    Given(Giver),
}

impl Origin {
    const DEFAULT: Origin = Origin(Kind::Given(Giver::Default));

    fn at(sources: &dyn Sources, span: Span) -> Origin {
        let (source, span) = sources.shown(span);
        Origin(match &source.giver {
            Some(giver) => Kind::Given(giver.clone()),
            None => Kind::File(source.path.clone().unwrap_or_default(), source.line(span.start)),
        })
    }

    /// The file, if the value is written in one.
    pub fn file(&self) -> Option<&Path> {
        if let Kind::File(file, _) = &self.0 { Some(file) } else { None }
    }

    /// The line in that file, from 1.
    pub fn line(&self) -> Option<usize> {
        if let Kind::File(_, line) = self.0 { Some(line) } else { None }
    }

    /// The name of the environment variable, if the value comes from one.
    pub fn environment_variable(&self) -> Option<&str> {
        if let Kind::Given(Giver::Environment(name)) = &self.0 { Some(name) } else { None }
    }

    /// Whether nothing gives the value, so that it is its field's default.
    pub fn is_default(&self) -> bool {
        *self == Origin::DEFAULT
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::File(file, line) => f.pad(&format!("{}:{line}", file.display())),
            Kind::Given(Giver::Environment(name) | Giver::Flag(name)) => f.pad(name),
            Kind::Given(Giver::Application(_)) => f.pad("set"),
            Kind::Given(Giver::Default) => f.pad("default"),
        }
    }
}

/// One value of the result, with its whole path.
pub struct Traced {
    /// Such as `api.port` or `app.web.image`.
    pub path: String,
    /// The value.
    pub value: Value,
    /// Where it was given.
    pub origin: Origin,
}

impl Evaluation {
    /// Where the value at a path was given. The path is a setting's, or starts with an address. `find` gives the entry
    /// at an address.
    pub fn origin<'e>(
        &self,
        places: &Places,
        path: &str,
        find: impl Fn(&Address) -> Option<&'e Entry>,
    ) -> Option<Origin> {
        let path = path::parse(path).filter(|path| !path.is_empty())?;
        let of_setting = find(&Address::settings()).filter(|entry| entry.sort == Sort::Settings);
        let of_entry = |end: usize| {
            let entry = find(&self.program.schema.address_at(&path[..end])?)?;
            self.origin_in(places, entry, &path[end..])
        };
        let ends = 1..=path.len().min(LONGEST_ADDRESS);
        of_setting
            .and_then(|settings| self.origin_in(places, settings, &path))
            .or_else(|| ends.into_iter().find_map(of_entry))
    }

    /// `None` if the entry has no value at the path.
    fn origin_in(&self, places: &Places, entry: &Entry, path: &[Segment]) -> Option<Origin> {
        let path = &path.iter().map(Segment::word).collect::<Vec<_>>()[..];
        let schema = &*self.program.schema;
        let written_path = match entry.sort {
            Sort::Variable => return holds(schema, None, &entry.value, path).then(|| self.variable_origin(entry))?,
            Sort::Output if holds(schema, None, &entry.value, path) => [&["value".into()], path].concat(),
            Sort::Entity(_) | Sort::Settings => {
                let ty = Type::Struct(schema.kind(entry.sort).body);
                holds(schema, Some(&ty), &entry.value, path).then(|| path.to_vec())?
            }
            _ => return None,
        };
        let (source, place) = places.find(entry, &written_path)?;
        Some(match place {
            Place::Written(span) => Origin::at(source, span),
            Place::LeftOut(_) => Origin::DEFAULT,
        })
    }

    fn variable_origin(&self, entry: &Entry) -> Option<Origin> {
        let slot = self.slots.variable_at(&self.program, &entry.address)?;
        let site = self.site(slot)?;
        let (program, module, bindings) = (&*self.program, self.slots[slot].module, site.bindings);
        let view = View { program, slots: &self.slots, given: &self.given, module, bindings, each: None };
        Some(match view.given_at(slot) {
            Some(GivenAt::File(sources, expr) | GivenAt::Input(sources, expr, _)) => Origin::at(sources, expr.span),
            Some(GivenAt::Outside(giver)) => Origin(Kind::Given(giver.clone())),
            None => Origin::at(site.sources, site.body.attribute("default")?.span),
        })
    }

    /// Each attribute of an entry, in its nested blocks too, with where it was given.
    pub fn trace(&self, places: &Places, entry: &Entry) -> Vec<Traced> {
        let schema = &*self.program.schema;
        let mut attributes = Vec::new();
        match entry.sort {
            Sort::Entity(_) | Sort::Settings => {
                let ty = Type::Struct(schema.kind(entry.sort).body);
                collect_attributes(schema, &ty, &entry.value, &mut Vec::new(), &mut attributes);
            }
            _ => attributes.push((Vec::new(), entry.value.clone())),
        }
        let trace = |(path, value): (Vec<Segment>, Value)| {
            let origin = self.origin_in(places, entry, &path)?;
            let path = spell(&path);
            let path = match entry.sort {
                Sort::Settings => path,
                _ if path.is_empty() => entry.address.to_string(),
                _ => format!("{}.{path}", entry.address),
            };
            Some(Traced { path, value, origin })
        };
        attributes.into_iter().filter_map(trace).collect()
    }
}

/// Whether a value has a part at a path, in which a field may have any of its names.
fn holds(schema: &Schema, ty: Option<&Type>, value: &Value, path: &[Str]) -> bool {
    let Some((word, further)) = path.split_first() else { return true };
    let value = value.unmarked();
    let (part, inner) = match (ty.map(Type::bare), word.parse::<usize>()) {
        (Some(Type::Struct(body)), _) => {
            let body = schema.body_of(&schema.structs[*body], value);
            (value.get(body.field(word).map_or(word, |(_, field)| &field.name)), body.type_of(word))
        }
        (ty, Ok(index)) if value.as_list().is_some() => (value.parts().get(index), ty.and_then(|ty| ty.part(index))),
        (ty, _) => (value.get(word), ty.and_then(Type::inner)),
    };
    part.is_some_and(|part| holds(schema, inner, part, further))
}

/// Adds the paths and values of the attributes of a block, or of each block in a list or a map.
fn collect_attributes(
    schema: &Schema,
    ty: &Type,
    value: &Value,
    path: &mut Vec<Segment>,
    found: &mut Vec<(Vec<Segment>, Value)>,
) {
    let mut visit = |segment: Segment, blocks: Option<&Type>, part: &Value| {
        path.push(segment);
        match blocks.filter(|_| !part.parts().is_empty()) {
            Some(ty) => collect_attributes(schema, ty, part, path, found),
            None => found.push((path.clone(), part.clone())),
        }
        path.pop();
    };
    match (ty.bare(), value.as_object()) {
        (Type::Struct(body), _) => {
            let body = schema.body_of(&schema.structs[*body], value);
            if let Some(variant) = value.get(&body.tag).filter(|_| !body.tag.is_empty()) {
                visit(Segment::Field(body.tag.clone()), None, variant);
            }
            for field in body.settable() {
                let blocks = (field.role == Role::Block).then_some(&field.ty);
                visit(Segment::Field(field.name.clone()), blocks, value.field(&field.name));
            }
            body.rest_entries(value).for_each(|(name, part)| visit(Segment::Field(name.clone()), None, part));
        }
        (ty, Some(object)) => object.iter().for_each(|(key, part)| visit(Segment::Key(key.clone()), ty.inner(), part)),
        (ty, None) => {
            value.parts().iter().enumerate().for_each(|(index, part)| visit(Segment::Index(index), ty.inner(), part))
        }
    }
}
