//! Finds the blocks that a key's value stands for, and their labels: keys of tables around them, or entries in them.

use super::Lowerer;
use crate::base::source::Span;
use crate::base::suggest;
use crate::base::text::{Str, clip};
use crate::base::words::{LIFECYCLE, VALIDATION};
use crate::diagnostic::{Code, Problem};
use crate::schema::body_rules::Count;
use crate::schema::{Role, Schema, Sort, Struct, built_in};
use crate::syntax::ast::{Item, Label};
use crate::syntax::data::{Entry, Node, NodeKind};

/// What the blocks of one keyword have in their headers.
pub(super) struct Header<'s> {
    count: Count,
    /// Each struct that a block may have, with the names of its variant. A struct that is no variant has none.
    bodies: Vec<(Vec<&'s str>, &'s Struct)>,
    /// The key that names the variant; empty if there are no variants.
    tag: &'s str,
    is_top_level: bool,
}

/// A block, before its entries become items.
pub(super) struct Found<'n> {
    head: Span,
    variant: Option<Label>,
    name: Option<Label>,
    entries: Vec<&'n Entry>,
    /// The keys of the entries that have become labels.
    label_keys: Vec<Span>,
}

/// The node that has not the shape of a block.
type Misfit<'n> = &'n Node;

impl<'s> Header<'s> {
    pub fn of_sort(schema: &'s Schema, sort: Sort) -> Header<'s> {
        let kind = schema.kind(sort);
        let count = match sort {
            Sort::Local | Sort::Moved | Sort::Import | Sort::Removed => Count::List,
            _ if kind.singleton => Count::One,
            _ => Count::ByName,
        };
        if kind.subtype.is_empty() {
            return Header { is_top_level: true, ..Header::of_struct(count, schema.body(sort)) };
        }
        let bodies = schema.sorts_named(&kind.name).map(|(sort, kind)| {
            ([&kind.subtype].into_iter().chain(&kind.aliases).map(Str::as_str).collect(), schema.body(sort))
        });
        Header { count, bodies: bodies.collect(), tag: kind.tag(), is_top_level: true }
    }

    /// `None` if a body takes no blocks of this name. Only a file in the language has the built-in blocks.
    pub fn of_nested(schema: &'s Schema, owner: &'s Struct, name: &str, is_language: bool) -> Option<Header<'s>> {
        let Some((_, field)) = owner.field(name) else {
            return match name {
                LIFECYCLE if is_language && owner.entity => {
                    Some(Header::of_struct(Count::One, &built_in::LIFECYCLE.body))
                }
                VALIDATION if is_language && owner.entity => {
                    Some(Header::of_struct(Count::List, schema.body(Sort::Validation)))
                }
                _ => None,
            };
        };
        let body = &schema.structs[field.ty.body().filter(|_| field.role == Role::Block)?];
        if !body.is_enum() {
            return Some(Header::of_struct(field.count(), body));
        }
        let bodies = body
            .variants
            .iter()
            .map(|variant| (variant.names().map(Str::as_str).collect(), &schema.structs[variant.body]));
        Some(Header { count: field.count(), bodies: bodies.collect(), tag: &body.tag, is_top_level: false })
    }

    fn of_struct(count: Count, body: &'s Struct) -> Header<'s> {
        Header { count, bodies: vec![(Vec::new(), body)], tag: "", is_top_level: false }
    }

    fn has_variants(&self) -> bool {
        !self.tag.is_empty()
    }

    fn is_variant(&self, name: &str) -> bool {
        self.bodies.iter().any(|(names, _)| names.contains(&name))
    }

    /// `None` if the variant is missing or unknown.
    fn body(&self, variant: Option<&Label>) -> Option<&'s Struct> {
        let fits = |names: &[&str]| variant.map_or(names.is_empty(), |variant| names.contains(&variant.text.as_str()));
        self.bodies.iter().find(|(names, _)| fits(names)).map(|(_, body)| *body)
    }

    /// The key that holds the name of a block in a list of tables. An entity without a label field has `name`.
    fn name_key(&self, variant: Option<&Label>) -> Option<&'s str> {
        let body = self.body(variant).unwrap_or(self.bodies[0].1);
        let of_entity = (self.is_top_level && self.count == Count::ByName).then_some("name");
        body.label().map(|label| label.name.as_str()).or(of_entity)
    }
}

fn label(entry: &Entry) -> Label {
    Label { text: entry.key.clone(), span: entry.key_span }
}

impl Found<'_> {
    /// Takes out the entry with a key, if it holds a scalar, and gives that as a label.
    fn take_label(&mut self, key: &str) -> Option<Label> {
        let position = self.entries.iter().position(|entry| entry.key == key)?;
        let text = self.entries[position].value.text()?;
        let entry = self.entries.remove(position);
        self.label_keys.push(entry.key_span);
        Some(Label { text, span: entry.value.span })
    }
}

impl<'a> Lowerer<'a> {
    /// The blocks that the value of an entry stands for. Null stands for none.
    pub(super) fn find_blocks<'n>(&self, header: &Header<'_>, entry: &'n Entry) -> Result<Vec<Found<'n>>, Misfit<'n>> {
        let mut found = Vec::new();
        self.find_in(header, &entry.value, entry.key_span, None, &mut found)?;
        Ok(found)
    }

    /// `head` is the key that holds the node, and `variant` what a table around it has named.
    fn find_in<'n>(
        &self,
        header: &Header<'_>,
        node: &'n Node,
        head: Span,
        variant: Option<&Label>,
        found: &mut Vec<Found<'n>>,
    ) -> Result<(), Misfit<'n>> {
        let is_language = !self.source.is_data;
        let has_names = header.count == Count::ByName || header.name_key(variant).is_some();
        match (header.count, node.list(), node.table()) {
            _ if node.is_null() => {}
            (Count::One, None, _) => found.push(self.one_block(header, node, head, variant)?),
            (Count::One, Some(_), _) if !is_language => return Err(node),
            (_, Some(items), _) => items.iter().try_for_each(|item| self.in_list(header, item, variant, found))?,
            (Count::List, _, Some(_)) if is_language && !(has_names && self.holds_only_tables(node)) => {
                self.in_list(header, node, variant, found)?
            }
            (_, _, Some(entries)) if has_names => {
                let mut entries = entries.iter().filter(|entry| !self.is_comment(entry));
                entries.try_for_each(|entry| self.by_key(header, entry, variant, found))?
            }
            _ => return Err(node),
        }
        Ok(())
    }

    /// A table in a list, which holds its own name.
    fn in_list<'n>(
        &self,
        header: &Header<'_>,
        node: &'n Node,
        variant: Option<&Label>,
        found: &mut Vec<Found<'n>>,
    ) -> Result<(), Misfit<'n>> {
        // HCL's JSON syntax may wrap the table of any label in a list.
        if !self.source.is_data && header.count == Count::ByName && self.holds_only_tables(node) {
            return self.find_in(header, node, node.span, variant, found);
        }
        let mut block = self.one_block(header, node, node.span, variant)?;
        block.name = header.name_key(block.variant.as_ref()).and_then(|key| block.take_label(key));
        found.push(block);
        Ok(())
    }

    /// An entry whose key is a block's name, or the variant of the blocks in it.
    fn by_key<'n>(
        &self,
        header: &Header<'_>,
        entry: &'n Entry,
        variant: Option<&Label>,
        found: &mut Vec<Found<'n>>,
    ) -> Result<(), Misfit<'n>> {
        let node = &entry.value;
        let is_tagged =
            || node.table().unwrap_or_default().iter().any(|own| own.key == header.tag && own.value.text().is_some());
        let may_be_variant =
            header.has_variants() && variant.is_none() && (header.is_top_level || !self.source.is_data);
        let is_misspelt = || self.holds_only_tables(node) && self.named_variant(header, node).is_none();
        if may_be_variant && !is_tagged() && (header.is_variant(&entry.key) || is_misspelt()) {
            return self.find_in(header, node, entry.key_span, Some(&label(entry)), found);
        }
        for body in node.list().filter(|_| !self.source.is_data).unwrap_or(std::slice::from_ref(node)) {
            found.push(Found { name: Some(label(entry)), ..self.one_block(header, body, entry.key_span, variant)? });
        }
        Ok(())
    }

    fn holds_only_tables(&self, node: &Node) -> bool {
        let mut entries = node.table().unwrap_or_default().iter().filter(|entry| !self.is_comment(entry)).peekable();
        entries.peek().is_some() && entries.all(|entry| entry.value.table().is_some())
    }

    /// The entry whose key is the variant and whose value is its body: serde's default form, or YAML's `!variant`.
    fn named_variant<'n>(&self, header: &Header<'_>, node: &'n Node) -> Option<&'n Entry> {
        match (&node.kind, node.table()) {
            (NodeKind::Tagged(entry), _) => Some(entry),
            (_, Some([only])) if header.is_variant(&only.key) => Some(only),
            _ => None,
        }
    }

    /// One block without its name. A nested block whose variant is not known is a misfit, and so is left as a value.
    fn one_block<'n>(
        &self,
        header: &Header<'_>,
        node: &'n Node,
        head: Span,
        variant: Option<&Label>,
    ) -> Result<Found<'n>, Misfit<'n>> {
        let entries =
            |table: &'n Node| table.table().map(|all| all.iter().filter(|own| !self.is_comment(own)).collect());
        let mut found =
            Found { head, variant: variant.cloned(), name: None, entries: Vec::new(), label_keys: Vec::new() };
        if !header.has_variants() || variant.is_some() {
            return Ok(Found { entries: entries(node).ok_or(node)?, ..found });
        }
        if let Some(text) = node.text().filter(|text| header.is_variant(text)) {
            return Ok(Found { variant: Some(Label { text, span: node.span }), ..found });
        }
        found.entries = entries(node).unwrap_or_default();
        found.variant = found.take_label(header.tag);
        match self.named_variant(header, node).filter(|_| found.variant.is_none()) {
            Some(named) if named.value.is_null() => {
                found = Found { variant: Some(label(named)), entries: Vec::new(), ..found }
            }
            Some(named) => {
                found = Found { variant: Some(label(named)), entries: entries(&named.value).ok_or(node)?, ..found }
            }
            None => _ = node.table().ok_or(node)?,
        }
        if header.is_top_level || header.body(found.variant.as_ref()).is_some() { Ok(found) } else { Err(node) }
    }

    /// The block of a `keyword` that was found, with its items.
    pub(super) fn found_block(&mut self, keyword: &Entry, header: &Header<'a>, found: Found<'_>) -> Item {
        let mut items = Vec::with_capacity(found.entries.len());
        if let Some(body) = header.body(found.variant.as_ref()) {
            found.entries.iter().for_each(|entry| self.item(body, entry, &mut items));
        }
        self.exposure.plain.extend(&found.label_keys);
        let problem = header.is_top_level.then(|| missing_label(header, keyword, &found)).flatten();
        let mut block = self.block(keyword, found.head, found.variant.into_iter().chain(found.name).collect(), items);
        if let Some((problem, body)) = problem.zip(block.body_mut()) {
            body.damaged = true;
            self.problems.push(problem.at(self.source, found.head));
        }
        block
    }
}

/// The problem of an entity that lacks its subtype or its name.
fn missing_label(header: &Header<'_>, keyword: &Entry, found: &Found<'_>) -> Option<Problem> {
    let (what, key) = match (&found.variant, &found.name) {
        (None, _) if header.has_variants() => ("subtype", header.tag),
        (variant, None) if header.count == Count::ByName => ("name", header.name_key(variant.as_ref())?),
        _ => return None,
    };
    let problem = Problem::new(Code::Label, format!("this `{}` has no {what}", clip(&keyword.key)));
    let problem = problem.note(format!("give it the key `{key}`"));
    let subtypes = suggest::listing(header.bodies.iter().filter_map(|(names, _)| names.first().copied()));
    Some(if key == header.tag { problem.note(format!("the subtypes are: {subtypes}")) } else { problem })
}
