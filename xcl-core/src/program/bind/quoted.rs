//! Resolves a string of a TOML, YAML or JSON file that names an entity.

use super::Checker;
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::diagnostic::{Code, Problem};
use crate::program::bindings::{Referent, Target};
use crate::program::module::Pick;
use crate::program::resolve::{Resolver, Unresolved};
use crate::schema::Sort;
use crate::syntax::ast::{QuotedReference, Reference, Step, StepKind};

impl Checker<'_> {
    pub(super) fn quoted_reference(&mut self, reference: &Reference, quoted: &QuotedReference, resolver: Resolver<'_>) {
        let (declaration, key) = match resolver.quoted(quoted) {
            Ok(found) => found,
            Err(Some(problem)) => return self.report(reference.root, problem),
            Err(None) => return self.current.broken = true,
        };
        let target = Target { declaration: declaration as u32, output: None, steps: 0 };
        let steps = key.clone().map(|key| Box::from([Step { span: reference.root, kind: StepKind::Name(key) }]));
        self.bindings.resolve(reference, Referent::Declared(target), steps);
        self.add_edge(target, key.map_or(Pick::All, Pick::Key), None, reference.root);
    }
}

/// The index of a declaration, and the key of one of its instances if one is named.
type Found = (usize, Option<Str>);

impl Resolver<'_> {
    /// What a string names.
    pub fn quoted(&self, quoted: &QuotedReference) -> Result<Found, Unresolved> {
        self.by_address(quoted).map_or_else(|| self.by_name(quoted), Ok)
    }

    /// The entity whose address the text is. It may be of a type that the field refuses, which evaluation reports.
    fn by_address(&self, quoted: &QuotedReference) -> Option<Found> {
        let address = self.schema.parse_address(&quoted.text).filter(|address| address.modules.is_empty())?;
        let sort = self.schema.sort_of(&address).filter(|sort| matches!(sort, Sort::Entity(_)))?;
        let found = self.scope.find(sort, &address.name.block)?;
        let key = address.name.key().cloned();
        (key.is_none() || self.scope.declarations[found].repeated).then_some((found, key))
    }

    /// The one entity that has the text as its name, among those that the field takes.
    fn by_name(&self, quoted: &QuotedReference) -> Result<Found, Unresolved> {
        let sorts = quoted.kinds.iter().map(|kind| Sort::Entity(*kind));
        let found: Vec<usize> = sorts.filter_map(|sort| self.scope.find(sort, &quoted.text)).collect();
        let address = |index: &usize| self.scope.declarations[*index].address(self.schema, &[].into()).to_string();
        match found[..] {
            [only] => Ok((only, None)),
            [] => Err(self.not_declared(quoted)),
            _ => {
                let problem =
                    Problem::new(Code::Reference, format!("several entities are named `{}`", clip(&quoted.text)));
                let addresses: Vec<String> = found.iter().map(address).collect();
                Err(Some(
                    problem.note(format!("write one of: {}", suggest::listing(addresses.iter().map(String::as_str)))),
                ))
            }
        }
    }

    fn not_declared(&self, quoted: &QuotedReference) -> Unresolved {
        let (text, sorts) = (quoted.text.as_str(), || quoted.kinds.iter().map(|kind| Sort::Entity(*kind)));
        let address = self.schema.parse_address(text);
        let name = address.as_ref().map_or(text, |address| &address.name.block);
        if sorts().any(|sort| self.scope.excuses(&self.schema.kind(sort).name, &[name])) {
            return None;
        }
        let names = || sorts().filter_map(|sort| self.scope.names(sort));
        let near = suggest::correction(name, names().filter_map(|names| names.nearest(name)));
        let titles: Vec<String> = sorts().map(|sort| self.schema.kind(sort).title()).collect();
        let listing = || match names().find_map(|names| names.listing()).filter(|_| titles.len() == 1) {
            Some(listing) => format!("those declared are: {listing}"),
            None => format!(
                "this field takes the name or the address of: {}",
                suggest::listing(titles.iter().map(String::as_str))
            ),
        };
        Some(Problem::new(Code::Reference, format!("`{}` is not declared", clip(text))).correct_or(near, listing))
    }
}
