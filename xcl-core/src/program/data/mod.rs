//! Makes items of a TOML, YAML or JSON file, as if it had been written in HCL. The schema says which of its tables are
//! blocks, which keys are labels and which strings are references. All that comes later treats the formats alike.

mod blocks;
mod exposure;
mod forms;
mod strings;
mod values;

use std::sync::Arc;

use super::header::near_keyword;
use super::module::{Part, Texts};
use crate::base::source::{Exposure, Source, Span};
use crate::base::suggest;
use crate::base::text::clip;
use crate::diagnostic::{Code, Problem};
use crate::schema::{Schema, Sort, Struct};
use crate::syntax::Options;
use crate::syntax::ast::{Attribute, Block, Body, Content, File, IdCounter, Item, Label};
use crate::syntax::data::{Entry, Node, Tree};
use blocks::Header;
use values::Wanted;

struct Lowerer<'a> {
    schema: &'a Schema,
    source: &'a Arc<Source>,
    options: Options,
    ids: &'a IdCounter,
    /// Takes the templates that had to be unescaped.
    texts: &'a mut Texts,
    exposure: Exposure,
    problems: Vec<Problem>,
}

/// The items of a tree, whose source is among the `texts`.
pub(super) fn lower(
    schema: &Schema,
    options: Options,
    texts: &mut Texts,
    (source, tree): (Arc<Source>, Tree),
    part: Part,
) -> (File, Vec<Problem>) {
    let Tree { root, problems, repeats } = tree;
    let ids = IdCounter::default();
    let mut lowerer =
        Lowerer { schema, source: &source, options, ids: &ids, texts, exposure: Exposure::default(), problems };
    // Without the structs no table can be told from a block, so `check_config!` looks at the tree itself.
    let is_open = part == Part::Configuration && schema.structs.iter().any(|body| body.open);
    let items = root.filter(|_| !is_open).and_then(|root| lowerer.top_level(&root, part));
    if items.is_none() {
        lowerer.expose_known_keys();
    }
    lowerer.report_repeats(&repeats);
    let Lowerer { exposure, problems, .. } = lowerer;
    source.exposure().extend(exposure);
    texts.set_ids(source.id, ids.counts());
    let file = match items {
        Some(items) => File::new(source, Body { items: items.into(), damaged: false }, ids.counts()),
        None => File::unreadable(source),
    };
    (file, problems)
}

impl<'a> Lowerer<'a> {
    /// `None` if the file is no table.
    fn top_level(&mut self, root: &Node, part: Part) -> Option<Vec<Item>> {
        let Some(entries) = root.table() else {
            self.expected_table(root, "the file");
            return None;
        };
        let mut items = Vec::with_capacity(entries.len());
        for entry in entries {
            match part {
                _ if entry.key == "$schema" || self.is_comment(entry) => {}
                Part::Configuration => self.top_level_entry(entry, &mut items),
                Part::Variables => items.push(self.attribute(entry, Wanted::UNTYPED)),
            }
        }
        Some(items)
    }

    fn top_level_entry(&mut self, entry: &Entry, items: &mut Vec<Item>) {
        let (schema, settings) = (self.schema, self.schema.settings_body());
        let is_field = settings.is_some_and(|settings| settings.field(&entry.key).is_some());
        let sorts = schema.sorts_named(&entry.key).map(|(sort, _)| sort);
        let unlabelled = schema.unlabelled_sorts().filter(|(keyword, _)| entry.key == *keyword && !is_field);
        let sort = sorts.chain(unlabelled.map(|(_, sort)| sort)).next();
        let is_block = |sort: &Sort| matches!(sort, Sort::Entity(_)) || !self.source.is_data;
        let holds_tables = entry.value.table().is_some() || entry.value.list().is_some_and(is_list_of_tables);
        let wins_as_setting = is_field && (schema.is_single_file || !holds_tables);
        match (sort.filter(is_block), settings) {
            (Some(sort), _) if !wins_as_setting => self.top_level_blocks(entry, sort, items),
            (_, Some(settings)) if is_field || settings.rest.is_some() || settings.open => {
                self.item(settings, entry, items)
            }
            // As a block without a body, it is reported with the nearest type.
            _ if sort.is_none() && holds_tables && near_keyword(schema, &entry.key).is_some() => {
                items.push(self.block(entry, entry.key_span, Vec::new(), Vec::new()));
            }
            (_, Some(settings)) => self.item(settings, entry, items),
            (_, None) => self.unknown_type(entry),
        }
    }

    fn top_level_blocks(&mut self, entry: &Entry, sort: Sort, items: &mut Vec<Item>) {
        self.exposure.plain.push(entry.key_span);
        let header = Header::of_sort(self.schema, sort);
        match self.find_blocks(&header, entry) {
            Ok(found) => items.extend(found.into_iter().map(|found| self.found_block(entry, &header, found))),
            Err(misfit) => {
                self.expected_table(misfit, &format!("each `{}`", clip(&entry.key)));
                // It keeps references to what it may have declared from being reported too.
                let mut lost = self.block(entry, entry.key_span, Vec::new(), Vec::new());
                lost.body_mut().into_iter().for_each(|body| body.damaged = true);
                items.push(lost);
            }
        }
    }

    fn unknown_type(&mut self, entry: &Entry) {
        self.exposure.plain.push(entry.key_span);
        let mut types: Vec<&str> = self.schema.kinds.iter().map(|kind| kind.name.as_str()).collect();
        types.dedup();
        let problem = Problem::new(Code::UnknownType, format!("unknown type `{}`", clip(&entry.key)));
        let listing = format!("the types are: {}", suggest::listing(types));
        let problem = problem.note(listing).at(self.source, entry.key_span);
        self.problems.push(if self.schema.allows_unknown_types() { problem.warning() } else { problem });
    }

    fn expected_table(&mut self, node: &Node, what: &str) {
        let problem = Problem::new(Code::InvalidValue, format!("{what} must be a table of keys and values"));
        self.problems.push(problem.at(self.source, node.span));
    }

    /// Whether an entry of a body is a comment, as HCL's JSON syntax writes one.
    fn is_comment(&self, entry: &Entry) -> bool {
        !self.source.is_data && entry.key == "//"
    }

    /// Adds what an entry of a body comes to: an attribute, or any number of blocks.
    fn item(&mut self, owner: &'a Struct, entry: &Entry, items: &mut Vec<Item>) {
        let header = Header::of_nested(self.schema, owner, &entry.key, !self.source.is_data);
        // What has another shape is left as a value, for the field to take or to refuse.
        match header.as_ref().map(|header| (header, self.find_blocks(header, entry))) {
            Some((header, Ok(found))) if !found.is_empty() => {
                self.exposure.plain.push(entry.key_span);
                items.extend(found.into_iter().map(|found| self.found_block(entry, header, found)));
            }
            _ => items.push(self.attribute(entry, Wanted::in_struct(self.schema, owner, &entry.key))),
        }
    }

    fn attribute(&mut self, entry: &Entry, wanted: Wanted<'a>) -> Item {
        self.exposure.plain.push(entry.key_span);
        let expr = self.entry_value(entry, wanted);
        let content = Content::Attribute(Attribute { span: expr.span, expr });
        Item { name: entry.key.clone(), head: entry.key_span, id: self.ids.next_item(), content }
    }

    fn block(&mut self, keyword: &Entry, head: Span, labels: Vec<Label>, items: Vec<Item>) -> Item {
        self.exposure.plain.push(keyword.key_span);
        self.exposure.plain.extend(labels.iter().map(|label| label.span));
        let block =
            Block { labels: labels.into(), braces: head.after(), body: Body { items: items.into(), damaged: false } };
        Item { name: keyword.key.clone(), head, id: self.ids.next_item(), content: Content::Block(block) }
    }
}

fn is_list_of_tables(items: &[Node]) -> bool {
    !items.is_empty() && items.iter().all(|item| item.table().is_some())
}
