//! The sorts of top-level block, built in and registered, and the addresses that they have.

use super::{Kind, Schema, Struct, Type, built_in, table};
use crate::base::address::{Address, Name, SETTINGS, any_name_fault, name_fault};
use crate::base::path::{self, Segment};

/// What a top-level block declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    /// A `variable`.
    Variable,
    /// An `output`.
    Output,
    /// A `module`.
    Module,
    /// One attribute of a `locals` block.
    Local,
    /// The `validation` blocks of one variable. They may read what reads the variable, so they stand apart from it.
    Validation,
    /// A `moved` block.
    Moved,
    /// An `import` block.
    Import,
    /// A `removed` block.
    Removed,
    /// One field of the settings.
    Setting,
    /// The settings as a whole.
    Settings,
    /// An entity of the type that was registered at this place.
    Entity(u32),
}

impl Sort {
    /// Whether what it declares is a part of a loaded configuration, and not only a means to one.
    pub fn is_in_result(self) -> bool {
        matches!(self, Sort::Entity(_) | Sort::Output | Sort::Variable | Sort::Settings)
    }

    /// Whether it is the settings, or one of them.
    pub fn is_setting(self) -> bool {
        matches!(self, Sort::Setting | Sort::Settings)
    }
}

impl Schema {
    pub(crate) fn kind(&self, sort: Sort) -> &Kind {
        match (sort, &self.settings) {
            (Sort::Entity(index), _) => &self.kinds[index as usize],
            (Sort::Setting | Sort::Settings, Some(settings)) => settings,
            _ => &built_in::block(sort).kind,
        }
    }

    pub(crate) fn body(&self, sort: Sort) -> &Struct {
        match (sort, &self.settings) {
            (Sort::Entity(index), _) => &self.structs[self.kinds[index as usize].body],
            (Sort::Setting | Sort::Settings, Some(settings)) => &self.structs[settings.body],
            _ => &built_in::block(sort).body,
        }
    }

    /// The struct of the settings, if the program has any.
    pub(crate) fn settings_body(&self) -> Option<&Struct> {
        self.settings.as_ref().map(|settings| &self.structs[settings.body])
    }

    /// Whether the settings are the struct of this table.
    pub fn has_settings_of(&self, table: &table::Struct) -> bool {
        self.settings_body().is_some_and(|body| body.id == Some((table.id)()))
    }

    /// The sorts whose blocks have an address: the registered ones, then the built-in ones.
    pub(crate) fn sorts(&self) -> impl Iterator<Item = (Sort, &Kind)> {
        let sorts = (0..self.kinds.len() as u32).map(Sort::Entity).chain([Sort::Variable, Sort::Output, Sort::Module]);
        sorts.map(|sort| (sort, self.kind(sort)))
    }

    /// The sorts whose blocks have this keyword. There are several if it has subtypes.
    pub(crate) fn sorts_named(&self, keyword: &str) -> impl Iterator<Item = (Sort, &Kind)> {
        let built_in = match keyword {
            "variable" => Some(Sort::Variable),
            "output" => Some(Sort::Output),
            "module" => Some(Sort::Module),
            _ => None,
        };
        let registered = self.kinds.iter().enumerate().filter(move |(_, kind)| kind.name == keyword);
        registered
            .map(|(index, kind)| (Sort::Entity(index as u32), kind))
            .chain(built_in.map(|sort| (sort, self.kind(sort))))
    }

    pub(crate) fn find(&self, name: &str, subtype: &str) -> Option<Sort> {
        self.sorts().find(|(_, kind)| kind.name == name && kind.subtype == subtype).map(|(sort, _)| sort)
    }

    /// Whether the program has a type of this name. A word that the language gained later yields to it.
    pub(crate) fn has_type(&self, name: &str) -> bool {
        self.kinds.iter().any(|kind| kind.name == name)
    }

    /// The built-in blocks that take no label, by their keywords.
    pub(crate) fn unlabelled_sorts(&self) -> impl Iterator<Item = (&'static str, Sort)> {
        let all =
            [("locals", Sort::Local), ("moved", Sort::Moved), ("import", Sort::Import), ("removed", Sort::Removed)];
        all.into_iter().filter(|(keyword, sort)| !self.has_type(keyword) && !self.has_type(&self.kind(*sort).name))
    }

    /// Whether any field of the program's types is sensitive, or has a type that xcl cannot see into.
    pub(crate) fn may_hold_secrets(&self) -> bool {
        let mut fields = self.structs.iter().flat_map(Struct::all_fields);
        fields.any(|field| field.secret || field.ty.nested().iter().any(|ty| matches!(ty, Type::Foreign { .. })))
    }

    /// Why `name` cannot name a block of this sort, if it cannot.
    pub(crate) fn name_fault(&self, sort: Sort, name: &str) -> Option<&'static str> {
        // Where the struct is not known, neither is whether it has `any_name`.
        let is_open = matches!(sort, Sort::Entity(_)) && self.body(sort).open;
        if self.kind(sort).any_name || is_open { any_name_fault(name) } else { name_fault(name) }
    }

    /// The steps of an address, where a name in brackets was taken for a key of its type: `plugin.limit["a.b"]`.
    pub(crate) fn with_bracketed_names(&self, steps: Vec<Name>) -> Vec<Name> {
        let mut read: Vec<Name> = Vec::with_capacity(steps.len());
        for step in steps {
            let before = read.last().map_or("", |before| before.block.as_str());
            let ends_title = |kind: &Kind| match kind.subtype.is_empty() {
                true => kind.name == step.block && before != "module" && !self.has_type(before),
                false => kind.subtype == step.block && kind.name == before,
            };
            match step.key().filter(|_| self.kinds.iter().any(|kind| kind.any_name && ends_title(kind))) {
                Some(name) => read.extend([Name::new(step.block.clone(), None), Name::new(name.clone(), None)]),
                None => read.push(step),
            }
        }
        read
    }

    /// Whether it is read in each plan, and never created or destroyed.
    pub fn is_lookup(&self, sort: Sort) -> bool {
        self.kind(sort).lookup
    }

    /// The sort of the entity at an address, if its type is known.
    pub fn sort_of(&self, address: &Address) -> Option<Sort> {
        let is_settings = self.settings_address().as_ref() == Some(address);
        self.find(&address.type_name, &address.subtype).or(is_settings.then_some(Sort::Settings))
    }

    /// The address of the settings, if the program has any.
    pub fn settings_address(&self) -> Option<Address> {
        self.settings.as_ref().map(|_| Address::settings())
    }

    /// Reads an address of a known type. Of several readings, the one with the fewest modules is taken.
    pub fn parse_address(&self, text: &str) -> Option<Address> {
        self.address_at(&path::parse(text)?)
    }

    /// Like [`parse_address`](Self::parse_address), for a path that has been parsed.
    pub(crate) fn address_at(&self, path: &[Segment]) -> Option<Address> {
        let steps = self.with_bracketed_names(Address::steps(path)?);
        let is_settings = matches!(path, [Segment::Field(word)] if word == SETTINGS);
        if steps[0].block != "module" || steps[0].key().is_some() {
            return self.address_in(&[], &steps).or_else(|| self.settings_address().filter(|_| is_settings));
        }
        (2..steps.len()).find_map(|start| self.address_in(&steps[1..start], &steps[start..]))
    }

    /// The address that `steps` spell inside `modules`, if they are a type, any subtype and any name.
    fn address_in(&self, modules: &[Name], steps: &[Name]) -> Option<Address> {
        self.sorts().find_map(|(sort, kind)| {
            // Where the struct is not known, neither is whether it is a singleton.
            let is_singleton = kind.singleton || (steps.len() == 1 && self.body(sort).open);
            let (title, name) = match steps {
                [title @ .., name] if !is_singleton => (title, Some(name)),
                title => (title, None),
            };
            let words = [&kind.name, &kind.subtype].into_iter().filter(|word| !word.is_empty());
            let has_title =
                title.iter().map(|step| &step.block).eq(words) && title.iter().all(|step| step.key().is_none());
            let has_valid_names = modules.iter().all(|module| name_fault(&module.block).is_none())
                && name.is_none_or(|name| self.name_fault(sort, &name.block).is_none());
            (has_title && has_valid_names).then(|| Address {
                modules: modules.into(),
                type_name: kind.name.clone(),
                subtype: kind.subtype.clone(),
                name: name.cloned().unwrap_or_default(),
            })
        })
    }
}
