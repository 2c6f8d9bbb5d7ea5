//! The root's files while layers are merged into them, and its top-level blocks by address.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::draft::{DraftAttribute, DraftBody};
use super::index::Index;
use crate::diagnostic::{Code, Problem};
use crate::program::declare::address_of;
use crate::program::module::{ModuleFile, Texts};
use crate::schema::{Schema, Sort};
use crate::syntax::ast::Item;

pub(super) struct Stack<'a> {
    pub schema: &'a Schema,
    pub texts: Texts,
    /// If there are settings, the first file is the one that gathers them.
    files: Vec<ModuleFile>,
    blocks: Vec<TopBlock>,
    /// The first of the blocks with each address. For a local it is the `locals` block.
    pub addresses: HashMap<Sort, Index>,
    /// Some variable is sensitive, or may be.
    pub has_secrets: bool,
    /// A file could not be read whole, so a name that fits nothing may be right.
    pub is_incomplete: bool,
    pub problems: &'a mut Vec<Problem>,
}

/// A top-level block that a later layer may change.
struct TopBlock {
    sort: Sort,
    file: usize,
    item: usize,
    /// Made when a layer first looks into the block.
    draft: OnceCell<DraftBody>,
}

impl<'a> Stack<'a> {
    pub fn new(schema: &'a Schema, texts: Texts, is_incomplete: bool, problems: &'a mut Vec<Problem>) -> Self {
        let (files, blocks, addresses) = (Vec::new(), Vec::new(), HashMap::default());
        Stack { schema, texts, files, blocks, addresses, has_secrets: false, is_incomplete, problems }
    }

    /// Adds the file whose one block gathers the settings.
    pub fn push_settings(&mut self, file: ModuleFile) {
        self.addresses.entry(Sort::Settings).or_default().add(Default::default(), self.blocks.len());
        self.blocks.push(TopBlock { sort: Sort::Settings, file: self.files.len(), item: 0, draft: OnceCell::new() });
        self.files.push(file);
    }

    /// Adds a file whose blocks later layers may change.
    pub fn push(&mut self, file: ModuleFile) {
        for (position, item) in file.parsed.body.items.iter().enumerate() {
            let (Some((sort, name)), Some(block)) = (address_of(self.schema, item), item.block()) else { continue };
            let names = self.addresses.entry(sort).or_default();
            if sort == Sort::Local {
                let locals = block.body.items.iter().filter(|local| local.attribute().is_some());
                locals.for_each(|local| _ = names.add(local.name.clone(), self.blocks.len()));
            } else {
                names.add(name, self.blocks.len());
            }
            self.has_secrets |=
                sort == Sort::Variable && (block.body.damaged || block.body.attribute("sensitive").is_some());
            self.blocks.push(TopBlock { sort, file: self.files.len(), item: position, draft: OnceCell::new() });
        }
        self.files.push(file);
    }

    /// The number of the block that has an address.
    pub fn find(&self, sort: Sort, name: &str) -> Option<usize> {
        self.addresses.get(&sort)?.get(name)
    }

    pub fn sort(&self, block: usize) -> Sort {
        self.blocks[block].sort
    }

    /// The file that has a block's header.
    pub fn file_mut(&mut self, block: usize) -> &mut ModuleFile {
        &mut self.files[self.blocks[block].file]
    }

    /// A block as it is merged so far.
    pub fn draft(&self, block: usize) -> &DraftBody {
        let TopBlock { sort, file, item, draft } = &self.blocks[block];
        draft.get_or_init(|| {
            let written = self.files[*file].parsed.body.items[*item].block().map(|block| block.body.clone());
            DraftBody::new(self.schema, Some(self.schema.body(*sort)), written.unwrap_or_default())
        })
    }

    /// Lets a layer change a block. The layer's sources must be among the `texts`.
    pub fn change<T>(&mut self, block: usize, change: impl FnOnce(&mut DraftBody) -> T) -> T {
        let mark = self.sensitive_mark(block).cloned();
        let mut draft = self.blocks[block].draft.take().unwrap_or_default();
        let result = change(&mut draft);
        self.blocks[block].draft = draft.into();
        self.has_secrets |= self.sensitive_mark(block).is_some();
        if let Some(mark) = mark {
            self.keep_sensitive(block, mark);
        }
        result
    }

    /// The `sensitive` of a variable, unless that is plainly off.
    fn sensitive_mark(&self, block: usize) -> Option<&DraftAttribute> {
        let written = self.draft(block).group("sensitive").filter(|_| self.sort(block) == Sort::Variable)?;
        written.attributes.first().filter(|mark| !mark.value.is_null() && !is_literally(mark, false))
    }

    /// Reports a layer that has taken away the `mark` of a sensitive variable, and puts the mark back.
    fn keep_sensitive(&mut self, block: usize, mark: DraftAttribute) {
        let Some(draft) = self.blocks[block].draft.get_mut() else { return };
        let attributes = &mut draft.group_mut(&mark.head.name).attributes;
        let Some(later) = attributes.first().filter(|later| later.span != mark.span && !is_literally(later, true))
        else {
            return;
        };
        let sources = self.texts.sources();
        let problem = Problem::new(Code::Sensitive, "a later layer cannot take `sensitive` away from a variable")
            .at(sources, later.head.span.to(later.span))
            .labelled(sources, mark.head.span, "the variable is made sensitive here");
        self.problems.push(problem.note("its value would be shown wherever it is used").field("sensitive".to_owned()));
        *attributes = vec![mark];
    }

    /// The files with all that the layers have changed.
    pub fn finish(mut self) -> (Texts, Vec<ModuleFile>) {
        for TopBlock { file, item, draft, .. } in self.blocks {
            if let Some(draft) = draft.into_inner()
                && let Some(body) = Arc::make_mut(&mut self.files[file].parsed.body).items[item].body_mut()
            {
                *body = draft.finish();
            }
        }
        (self.texts, self.files)
    }
}

fn is_literally(attribute: &DraftAttribute, flag: bool) -> bool {
    attribute.value.literal().is_some_and(|value| value.to_bool().is_ok_and(|own| own == flag))
}

/// Takes the top-level items that `is_taken` picks out of a file.
pub(super) fn take_items(file: &mut ModuleFile, is_taken: impl Fn(&Item) -> bool) -> Vec<Item> {
    if !file.parsed.body.items.iter().any(&is_taken) {
        return Vec::new();
    }
    let body = Arc::make_mut(&mut file.parsed.body);
    let (taken, kept): (Vec<Item>, Vec<Item>) = std::mem::take(&mut body.items).into_iter().partition(is_taken);
    body.items = kept.into();
    taken
}
