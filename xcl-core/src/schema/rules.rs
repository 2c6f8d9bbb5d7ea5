//! What makes a schema valid, whether it is registered from Rust types or read from JSON.

use super::{Field, Form, Kind, Role, Scalar, Schema, Struct, Type};
use crate::base::address::name_fault;
use crate::base::identifier::is_identifier;
use crate::base::sorting;
use crate::base::text::Str;
use crate::value::meta::{BUILT_IN, SET_ASIDE};

impl Struct {
    /// Sorts the keys of its values, gives each field its place among them, and indexes the fields by name.
    pub(crate) fn lay_out(&mut self) {
        let own = self.fields.iter().filter(|field| !(self.entity && field.role == Role::Label));
        let mut keys: Vec<Str> = own.map(|field| field.name.clone()).collect();
        let is_taken = |name: &str| keys.iter().any(|key| key == name);
        let built_in =
            [0, 1, 2].map(|index| if is_taken(BUILT_IN[index]) { SET_ASIDE[index] } else { BUILT_IN[index] });
        keys.extend(built_in.map(Str::from_static_str).into_iter().filter(|_| self.entity));
        if !self.tag.is_empty() {
            keys.push(self.tag.clone());
        }
        sorting::sort(&mut keys);
        keys.dedup();
        for field in &mut self.fields {
            field.slot = keys.binary_search(&field.name).ok();
        }
        self.keys = keys.into();
        self.built_in_slots = built_in.map(|name| self.slot(name));
        let mut limits = self.fields.iter().filter_map(|field| field.run_time);
        self.counts_blocks = limits.any(|field| field.least_blocks > 0 || field.most_blocks > 0);
        let fields = self.fields.iter().enumerate().rev();
        self.by_name = fields.flat_map(|(index, field)| field.names().map(move |name| (name.clone(), index))).collect();
    }
}

impl Schema {
    /// A kind with this title, if the title is valid and free. Its struct is left to set.
    pub(crate) fn new_kind(&self, title: &str, singleton: bool) -> Result<Kind, String> {
        let (name, subtype) = title.split_once('.').map_or((title, None), |(name, subtype)| (name, Some(subtype)));
        if matches!(name, "variable" | "output" | "module" | "true" | "false" | "null" | "for") {
            return Err(format!("`{name}` is a word of the language"));
        }
        if !is_identifier(name) || subtype.is_some_and(|subtype| name_fault(subtype).is_some()) {
            return Err("write `type` or `type.subtype`, each of letters, digits, `_` and `-`".to_owned());
        }
        if singleton && subtype.is_some() {
            return Err("a singleton has no subtype; give the struct a `label` or a `meta` field, or drop the subtype"
                .to_owned());
        }
        let clashes = |kind: &&Kind| {
            kind.name == name && (kind.subtype.is_empty() || subtype.is_none_or(|new| kind.has_subtype(new)))
        };
        if let Some(taken) = self.kinds.iter().find(clashes) {
            return Err(format!("the name is taken: `{}` is registered already", taken.title()));
        }
        let subtype = subtype.unwrap_or_default().into();
        Ok(Kind { name: name.into(), subtype, singleton, ..Kind::default() })
    }

    pub(crate) fn check_function_name(&self, name: &str) -> Result<(), &'static str> {
        if !name.split("::").all(is_identifier) {
            Err("a name is made of letters, digits, `_` and `-`")
        } else if self.functions.contains_key(name) {
            Err("it is registered already")
        } else {
            Ok(())
        }
    }

    /// Checks the rules that span structs, for those from `first` on.
    pub(crate) fn check_structs(&self, first: usize) -> Result<(), String> {
        for (index, body) in self.structs.iter().enumerate().skip(first) {
            if (body.untagged || !body.shorthand.is_empty()) && self.is_its_own_form(index) {
                return Err(format!(
                    "{} is one of its own forms; hold the inner one in a list, a map or a field",
                    body.name
                ));
            }
            if let Some(field) = body.fields.iter().find(|field| field.merge && !self.can_merge(field)) {
                let (field, owner) = (&field.name, &body.name);
                return Err(format!(
                    "`{field}` in {owner} is marked `merge`, but an enum or an entity is replaced whole"
                ));
            }
        }
        Ok(())
    }

    fn can_merge(&self, field: &Field) -> bool {
        match field.ty.bare() {
            Type::Struct(body) => !self.structs[*body].is_enum() && !self.structs[*body].entity,
            other => !matches!(other, Type::Untagged(_)),
        }
    }

    /// Marks the fields that may hold a secret, and those that hold a relative path, in the structs from `first` on.
    pub(crate) fn mark_fields(&mut self, first: usize) {
        // Structs may hold each other, so this goes on until nothing more is found.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in first..self.structs.len() {
                let marks: Vec<(bool, bool)> = self.structs[index]
                    .all_fields()
                    .map(|field| (self.holds_secret(field), self.holds_paths(field)))
                    .collect();
                let Struct { fields, rest, .. } = &mut self.structs[index];
                for (field, (secret, holds_paths)) in fields.iter_mut().chain(rest.as_deref_mut()).zip(marks) {
                    changed |= field.secret != secret || field.holds_paths != holds_paths;
                    field.secret = secret;
                    field.holds_paths = holds_paths;
                }
            }
        }
    }

    /// What serde reads cannot be seen into, so it may hold a secret. A whole entity is written as its address.
    fn holds_secret(&self, field: &Field) -> bool {
        field.ty.nested().into_iter().any(|ty| match ty {
            Type::Struct(inner) | Type::Untagged(inner) => {
                self.bodies(&self.structs[*inner]).any(|body| !body.entity && body.holds_secret())
            }
            other => matches!(other, Type::Sensitive(_) | Type::Foreign { form: Form::Serde, .. }),
        })
    }

    fn holds_paths(&self, field: &Field) -> bool {
        field.ty.nested().into_iter().any(|ty| match ty {
            Type::Struct(inner) | Type::Untagged(inner) => self.bodies(&self.structs[*inner]).any(Struct::holds_paths),
            other => matches!(other, Type::Scalar(Scalar::RelativePath)),
        })
    }
}
