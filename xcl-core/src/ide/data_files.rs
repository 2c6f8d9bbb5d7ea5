//! Hover and definition in TOML, YAML and JSON. They work from the items that such a file was turned into, so the file
//! must be free of syntax errors.

use std::path::Path;

use super::analysis::{Analysis, Declared};
use super::help::Help;
use super::{Location, Workspace};
use crate::base::source::Span;
use crate::program::module::Site;
use crate::schema::{Schema, Struct, Type, ValueKind};
use crate::syntax::ast::{Body, Content, Expr, ExprKind};

/// A key or a reference in a data file.
pub(super) struct Word {
    pub location: Location,
    pub help: Help,
    /// Where what a reference names is declared.
    pub declaration: Option<Location>,
}

/// Looks for the word at one place, in one top-level block.
struct Seeker<'a> {
    analysis: &'a Analysis,
    schema: &'a Schema,
    site: Site<'a>,
    module: usize,
    file: &'a Path,
    offset: usize,
}

impl Workspace {
    pub(super) fn word_in_data(&self, file: &Path, offset: usize) -> Option<Word> {
        self.roots([file]).iter().find_map(|root| {
            let analysis = &Analysis::new(self.program(root));
            let (schema, module) = (&*analysis.program.schema, analysis.root());
            let mut sites = (0..).map_while(|index| analysis.site(Declared { module, index }));
            sites.find_map(|site| Seeker { analysis, schema, site, module, file, offset }.in_site())
        })
    }
}

impl Seeker<'_> {
    /// The word at a span, if that holds the place.
    fn word(&self, span: Span, help: impl FnOnce() -> Help) -> Option<Word> {
        let location = Location::of(self.site.sources, span);
        let is_sought = location.file == self.file && location.range.contains(&self.offset);
        is_sought.then(|| Word { location, help: help(), declaration: None })
    }

    fn in_site(&self) -> Option<Word> {
        let sort = self.site.declaration.sort;
        let header = || self.word(self.site.item.head, || Help::of_sort(self.schema, sort));
        self.in_body(self.schema.body(sort), self.site.body).or_else(|| header().filter(|_| !sort.is_setting()))
    }

    fn in_body(&self, owner: &Struct, body: &Body) -> Option<Word> {
        body.items.iter().find_map(|item| {
            let field = owner.field(&item.name).map(|(_, field)| field);
            let inside = match &item.content {
                Content::Attribute(attribute) => self.in_value(owner.type_of(&item.name), &attribute.expr),
                Content::Block(block) => self.in_body(self.schema.block_struct(field?, block)?, &block.body),
            };
            inside.or_else(|| field.and_then(|field| self.word(item.head, || Help::of_field(self.schema, field))))
        })
    }

    fn in_value(&self, ty: Option<&Type>, value: &Expr) -> Option<Word> {
        let types = |kind| ty.map(|ty| self.schema.types_taking(ty, kind)).unwrap_or_default();
        match &value.kind {
            ExprKind::Object(entries) => {
                let types = types(ValueKind::Object);
                entries.iter().find_map(|[key, entry]| self.in_entry(&types, key, entry))
            }
            ExprKind::List(items) => {
                let list = types(ValueKind::List).first().copied();
                items.iter().enumerate().find_map(|(at, item)| self.in_value(list.and_then(|list| list.part(at)), item))
            }
            _ => {
                let mut found = None;
                value.walk(&mut |expr| found = self.reference(expr).or(found.take()));
                found
            }
        }
    }

    /// `types` are those that the entry's object may have.
    fn in_entry(&self, types: &[&Type], key: &Expr, value: &Expr) -> Option<Word> {
        let name = key.key_text().unwrap_or_default();
        let field = types.iter().find_map(|ty| match ty.bare() {
            Type::Struct(body) => self.schema.fields_named(&self.schema.structs[*body], &name).next(),
            _ => None,
        });
        let ty = field.map(|field| &field.ty).or_else(|| types.first()?.bare().inner());
        let of_key = || field.and_then(|field| self.word(key.span, || Help::of_field(self.schema, field)));
        self.in_value(ty, value).or_else(of_key)
    }

    fn reference(&self, expr: &Expr) -> Option<Word> {
        let ExprKind::Reference(reference) = &expr.kind else { return None };
        let declared =
            Declared { module: self.module, index: self.site.bindings.target(reference)?.declaration as usize };
        let word = self.word(expr.span, || Help::of_declaration(self.analysis, declared))?;
        let site = self.analysis.site(declared)?;
        Some(Word { declaration: Some(Location::of(site.sources, site.item.head)), ..word })
    }
}
