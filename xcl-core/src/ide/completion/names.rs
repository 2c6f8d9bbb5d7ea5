//! What starts a line or an object's entry, and the labels after it: types, fields, variants and variables.

use std::sync::Arc;

use foldhash::HashSet;

use super::snippet::Snippet;
use super::{Completer, CompletionKind, Rank};
use crate::base::identifier::continues_name;
use crate::base::source::{Source, Sources};
use crate::base::text::{quote, unquote};
use crate::ide::context::Expected;
use crate::ide::fields::{Fields, block_body};
use crate::ide::help::Help;
use crate::schema::{Field, Kind, Role, Sort, Struct};
use crate::syntax::cursor::{Entry, Scanner, Word};

/// A subtype or a variant, which is a block's first label.
struct FirstLabel<'a> {
    name: &'a str,
    body: &'a Struct,
    /// A second label follows it.
    has_name: bool,
    help: Help,
}

impl<'a> Completer<'a, '_> {
    pub(super) fn names(&mut self) {
        let file = self.context.file;
        let mut written = Scanner::new(file.text()).entries(self.cursor.body_start);
        written.retain(|entry| entry.name.span.start as usize != self.range.start);
        match self.context.expected {
            Expected::TopLevel if !self.cursor.word.is_quoted => {
                written.extend(self.settings_of_other_files());
                self.types();
            }
            Expected::VariableNames(module) => self.variables(module, &written),
            Expected::Object(fields) if fields.body.is_enum() => return self.keys_of_enum(fields, &written),
            Expected::ObjectOfVariant(_) => return self.keys_of_variants(&written),
            _ => {}
        }
        if let Some(fields) = self.context.fields() {
            self.fields(fields, &written);
        }
    }

    /// The files of the root itself, as against those of the layers over or under it.
    fn own_files(&self) -> impl Fn(&Source) -> bool {
        let (roots, finder) =
            (self.workspace.roots([self.context.file.source.absolute.as_ref()]), self.workspace.finder());
        move |source| {
            let path = source.absolute.as_ref();
            roots.iter().any(|root| root.owns(path)) && !finder.is_overlay(path)
        }
    }

    /// The settings that the root's other files have. Only another layer may set them again.
    fn settings_of_other_files(&self) -> Vec<Entry> {
        let (file, is_own) = (self.context.file, self.own_files());
        let settings = file.analysis.find(file.module, Sort::Settings, "").filter(|_| is_own(file.source));
        let Some(site) = settings.and_then(|settings| file.analysis.site(settings)) else { return Vec::new() };
        let mut entries = Vec::new();
        for item in &site.body.items {
            let source = site.sources.of(item.head);
            if source.path.is_some() && !Arc::ptr_eq(source, file.source) && is_own(source) {
                let name = Word { text: item.name.clone(), ..Word::default() };
                entries.push(Entry { name, value: item.attribute().map(|attribute| attribute.span) });
            }
        }
        entries
    }

    /// Whether the word stands alone, so that what follows a name is to be written too.
    fn is_new(&self) -> bool {
        let after_word = self.rest_of_line().trim_start_matches(continues_name);
        let is_at_end = after_word.trim_start().chars().next().is_none_or(|next| matches!(next, '}' | ',' | '#' | '/'));
        is_at_end && after_word == self.rest_of_line() && !self.cursor.word.is_quoted
    }

    /// Adds a name, and what follows it if that is not there yet.
    fn add_name(&mut self, name: &str, kind: CompletionKind, rank: Rank, help: Help, whole: Snippet) {
        let is_new = self.is_new();
        let added = self.add(name, kind, rank, help);
        if is_new {
            added.text = whole.finish();
        }
    }

    fn add_attribute(&mut self, name: &str, rank: Rank, help: Help) {
        self.add_name(name, CompletionKind::Field, rank, help, Snippet::of(name).text(" = "));
    }

    fn types(&mut self) {
        let (file, mut seen) = (self.context.file, HashSet::default());
        let schema = file.schema;
        for (sort, kind) in schema.sorts().filter(|(_, kind)| seen.insert(&kind.name)) {
            let rank = if matches!(sort, Sort::Entity(_)) { Rank::Possible } else { Rank::Unlikely };
            let (keyword, body) = (Snippet::of(&kind.name), schema.body(sort));
            if kind.subtype.is_empty() {
                let whole = keyword.block(schema, body, !kind.singleton, 0);
                self.add_name(&kind.name, CompletionKind::Block, rank, Help::of_sort(schema, sort), whole);
            } else {
                let doc = body.variant_of.as_ref().map_or("", |of| &schema.structs[of.owner].doc);
                self.add_name(&kind.name, CompletionKind::Block, rank, Help::new("", doc), keyword.label(""));
                self.add_headers(&kind.name, rank, self.subtypes(&kind.name));
            }
        }
        let has_state = schema.sorts().any(|(sort, _)| schema.is_resource(sort));
        for (keyword, sort) in schema.unlabelled_sorts().filter(|(_, sort)| has_state || *sort == Sort::Local) {
            let whole = Snippet::of(keyword).block(schema, schema.body(sort), false, 0);
            self.add_name(keyword, CompletionKind::Block, Rank::Unlikely, Help::of_sort(schema, sort), whole);
        }
    }

    /// Adds a whole block for each subtype or variant.
    fn add_headers(&mut self, keyword: &str, rank: Rank, labels: Vec<FirstLabel<'a>>) {
        if !self.is_new() {
            return;
        }
        for FirstLabel { name, body, has_name, help } in labels {
            let header = format!("{keyword} {}", quote(name));
            let whole = Snippet::of(&header).block(self.context.file.schema, body, has_name, 0);
            self.add_name(&header, CompletionKind::Block, rank, help, whole);
        }
    }

    fn subtypes(&self, keyword: &str) -> Vec<FirstLabel<'a>> {
        let schema = self.context.file.schema;
        let kinds = schema.sorts().filter(|(_, kind)| kind.name == keyword && !kind.subtype.is_empty());
        let label = |(sort, kind): (Sort, &'a Kind)| FirstLabel {
            name: &kind.subtype,
            body: schema.body(sort),
            has_name: !kind.singleton,
            help: Help::of_sort(schema, sort),
        };
        kinds.map(label).collect()
    }

    fn variants(&self, field: &Field) -> Vec<FirstLabel<'a>> {
        let schema = self.context.file.schema;
        let mut labels = Vec::new();
        for variant in block_body(schema, field, None).iter().flat_map(|fields| &fields.body.variants) {
            let body = &schema.structs[variant.body];
            let help = Help::new("block", &body.doc);
            labels.push(FirstLabel { name: &variant.name, body, has_name: body.label().is_some(), help });
        }
        labels
    }

    fn fields(&mut self, fields: Fields<'a>, written: &[Entry]) {
        let schema = self.context.file.schema;
        let is_object = matches!(self.context.expected, Expected::Object(_) | Expected::ObjectOfVariant(_));
        let own = fields.body.settable().filter(|field| field.deprecated.is_none());
        let own = own.map(|field| (field, if field.is_required() { Rank::Wanted } else { Rank::Possible }));
        for (field, rank) in own.chain(fields.words(schema).map(|word| (word, Rank::Unlikely))) {
            let mut earlier = written.iter().filter(|entry| field.has_name(&entry.name.text));
            if earlier.any(|entry| entry.value.is_some() || !field.is_repeated()) {
                continue;
            }
            let help = Help::of_field(schema, field);
            if field.role == Role::Block && !is_object {
                let whole = Snippet::of(&field.name).nested(schema, field, 0);
                self.add_name(&field.name, CompletionKind::Block, rank, help, whole);
                self.add_headers(&field.name, rank, self.variants(field));
            } else {
                self.add_attribute(&field.name, rank, help);
            }
        }
    }

    /// The fields of the variant that the object's tag names, or else the tag.
    fn keys_of_enum(&mut self, fields: Fields<'a>, written: &[Entry]) {
        let file = self.context.file;
        let Some(tag) = written.iter().find(|entry| fields.body.is_tag(&entry.name.text)) else {
            return self.add_attribute(&fields.body.tag, Rank::Wanted, Help::new("the variant", &fields.body.doc));
        };
        let name = tag.value.and_then(|value| unquote(file.source.slice(value).trim()));
        if let Some(body) = name.and_then(|(name, _)| file.schema.variant(fields.body, &name)) {
            self.fields(Fields { body, ..fields }, written);
        }
    }

    /// The fields of each variant of an untagged enum that has all the keys that are written.
    fn keys_of_variants(&mut self, written: &[Entry]) {
        let (schema, mut seen) = (self.context.file.schema, HashSet::default());
        for variant in self.context.variants() {
            if written.iter().all(|entry| variant.find(schema, &entry.name.text).is_some()) {
                self.fields(variant, written);
            }
        }
        self.found.items.retain(|item| seen.insert(item.label.clone()));
    }

    fn variables(&mut self, module: usize, written: &[Entry]) {
        let analysis = self.context.file.analysis;
        let mut taken: HashSet<&str> = written.iter().map(|entry| entry.name.text.as_str()).collect();
        let mut names: Vec<&str> = analysis.names(module, Sort::Variable).filter(|name| taken.insert(name)).collect();
        self.narrow(&mut names);
        for name in names {
            let Some(variable) = analysis.declaration(module, Sort::Variable, name) else { continue };
            let site = variable.declared().and_then(|declared| analysis.site(declared));
            let has_default = site.is_some_and(|site| site.body.attribute("default").is_some());
            let rank = if has_default { Rank::Possible } else { Rank::Wanted };
            self.add_attribute(name, rank, Help::of_target(analysis, &variable));
        }
    }

    /// The names of the blocks that an overlay's block could merge into.
    fn declared_names(&mut self, before: &[Word]) {
        let file = self.context.file;
        let Some((sort, "")) = self.context.header(before) else { return };
        let typed = self.cursor.word.text.clone();
        let mut names: Vec<&str> = file.analysis.names(file.module, sort).collect();
        // The block that is being typed declares a name too.
        names.retain(|name| !name.is_empty() && *name != typed);
        self.narrow(&mut names);
        names.into_iter().for_each(|name| self.add_string(name, ""));
    }

    /// The label after some words of a header.
    pub(super) fn labels(&mut self, before: &[Word]) {
        let file = self.context.file;
        if matches!(self.context.expected, Expected::TopLevel)
            && file.module == file.analysis.root()
            && !self.own_files()(file.source)
        {
            self.declared_names(before);
        }
        let [keyword] = before else { return };
        let labels = match self.context.field(&keyword.text) {
            Some(field) if field.role == Role::Block => self.variants(field),
            None if matches!(self.context.expected, Expected::TopLevel) => self.subtypes(&keyword.text),
            _ => return,
        };
        let (is_quoted, rest) = (self.cursor.word.is_quoted, self.rest_of_line());
        // An editor may have closed the quote already.
        let closing_quote = usize::from(is_quoted && rest.starts_with('"'));
        for FirstLabel { name, body, has_name, help } in labels {
            let schema = self.context.file.schema;
            let added = self.add(name, CompletionKind::Constant, Rank::Wanted, help);
            let quoted = quote(name);
            if rest[closing_quote..].trim().is_empty() {
                added.text = Snippet::of(&quoted[usize::from(is_quoted)..]).block(schema, body, has_name, 0).finish();
                added.range.end += closing_quote;
            } else if !is_quoted {
                added.text = Snippet::of(&quoted).finish();
            }
        }
    }
}
