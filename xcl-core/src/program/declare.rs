//! Gives each top-level block of a module its type and its address.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::header::{Header, fix_prefix, has_prefix, header, near_keyword};
use super::module::{Declaration, Module, ModuleFile, Position};
use crate::base::address::Name;
use crate::base::format::Format;
use crate::base::text::{Str, clip};
use crate::base::words::{FOR_EACH, VALIDATION};
use crate::diagnostic::{Code, Problem};
use crate::schema::{Role, Schema, Sort};
use crate::syntax::ast::{Block, File, Item};

struct Declarer<'a> {
    schema: &'a Schema,
    module: &'a mut Module,
    /// The modules that problems are said to be in.
    path: &'a Arc<[Name]>,
    problems: &'a mut Vec<Problem>,
}

/// Adds the file in whose one block the settings are gathered. Each field is a declaration, and so is the whole.
pub(super) fn declare_settings(schema: &Schema, module: &mut Module, file: File) {
    let position = Position { file: module.files.len() as u32, item: 0, inner: None };
    let written = file.body.items.first().and_then(Item::block).map(|block| &block.body);
    let is_unsure = module.scope.incomplete || written.is_some_and(|body| body.damaged);
    let mut add = |sort: Sort, name: Str, skipped: bool| {
        module.scope.index.insert((sort, name.clone()), module.scope.declarations.len() as u32);
        module.scope.declarations.push(Declaration { skipped, ..Declaration::new(sort, name, position) });
    };
    for field in schema.body(Sort::Settings).fields.iter().filter(|field| field.role != Role::Label) {
        let items = written.iter().flat_map(|body| &body.items).filter(|item| field.has_name(&item.name));
        let is_damaged = items.clone().filter_map(Item::block).any(|block| block.body.damaged);
        // A syntax error may have swallowed a setting that seems to be left out.
        add(Sort::Setting, field.name.clone(), is_damaged || (is_unsure && items.count() == 0));
    }
    add(Sort::Settings, Str::default(), is_unsure);
    module.files.push(file.into());
}

/// The sort and the name of a top-level block whose header is sound. Blocks that have no address have neither.
pub(crate) fn address_of(schema: &Schema, item: &Item) -> Option<(Sort, Str)> {
    match header(schema, item, item.block()?) {
        Header { sort: Some(Sort::Moved | Sort::Import | Sort::Removed), .. } => None,
        Header { sort: Some(sort), name: Some(name), problem: None } => Some((sort, name)),
        _ => None,
    }
}

/// Adds files to a module, with all that they declare.
pub(super) fn declare(
    schema: &Schema,
    module: &mut Module,
    files: Vec<ModuleFile>,
    path: &Arc<[Name]>,
    problems: &mut Vec<Problem>,
) {
    let count = files.iter().map(|file| file.parsed.body.items.len()).sum();
    module.scope.index.reserve(count);
    module.scope.declarations.reserve_exact(count);
    let mut declarer = Declarer { schema, module, path, problems };
    for file in files {
        let index = declarer.module.files.len() as u32;
        let parsed = file.parsed.clone();
        declarer.module.files.push(file);
        for (item_index, item) in parsed.body.items.iter().enumerate() {
            declarer.item(&parsed, item, Position { file: index, item: item_index as u32, inner: None });
        }
    }
}

impl Declarer<'_> {
    fn item(&mut self, file: &File, item: &Item, position: Position) {
        let Some(block) = item.block() else {
            // After a `}` too many, the rest of a block stands at the top level.
            if !file.incomplete {
                let problem = stray_attribute(self.schema, item).at(&file.source, item.head);
                self.problems.push(if self.schema.allows_unknown_keys { problem.warning() } else { problem });
            }
            return;
        };
        let Header { sort, name, problem } = header(self.schema, item, block);
        if let Some(problem) = problem.as_ref().filter(|problem| problem.0.code() == Code::UnknownType)
            && self.schema.allows_unknown_types()
        {
            return self.problems.push(problem.clone().warning().at(&file.source, item.head));
        }
        if name.is_none() {
            self.reject(item, block, sort);
        }
        let faulty = problem.is_some() || block.body.damaged;
        // A front end has said in its own terms what is wrong with a block that it marks as damaged.
        if let Some(problem) = problem.filter(|_| file.source.format == Format::Hcl || !block.body.damaged) {
            self.problems.push(fix_prefix(self.schema, item, &file.source, problem).at(&file.source, item.head));
        }
        let Some(sort) = sort else { return };
        if sort == Sort::Local {
            return self.locals(file, block, position);
        }
        let written_name = name.clone().or_else(|| block.labels.last().map(|label| label.text.clone()));
        let declaration = Declaration {
            repeated: !file.source.is_data && self.schema.can_repeat(sort) && block.body.attribute(FOR_EACH).is_some(),
            faulty,
            skipped: block.body.damaged,
            ..Declaration::new(sort, written_name.unwrap_or_default(), position)
        };
        let has_validation = sort == Sort::Variable && block.body.items.iter().any(|item| item.name == VALIDATION);
        let validation = has_validation.then(|| Declaration {
            skipped: block.body.damaged,
            ..Declaration::new(Sort::Validation, declaration.name.clone(), position)
        });
        if name.is_some() && !matches!(sort, Sort::Moved | Sort::Import | Sort::Removed) {
            self.add_named(declaration, file, item);
        } else {
            self.module.scope.declarations.push(declaration);
        }
        self.module.scope.declarations.extend(validation);
    }

    /// Each attribute of a `locals` block is a declaration of its own.
    fn locals(&mut self, file: &File, block: &Block, position: Position) {
        if block.body.damaged {
            self.module.scope.rejected.insert(("local".into(), Str::default()));
        }
        for (index, item) in block.body.items.iter().enumerate() {
            if item.attribute().is_some() {
                let position = Position { inner: Some(index as u32), ..position };
                let declaration = Declaration::new(Sort::Local, item.name.clone(), position);
                self.add_named(Declaration { skipped: block.body.damaged, ..declaration }, file, item);
            } else if !block.body.damaged {
                self.module.scope.rejected.insert(("local".into(), item.name.clone()));
                let name = clip(&item.name);
                let problem = Problem::new(
                    Code::UnknownBlock,
                    format!("`{name}` is a block, and `locals` holds only attributes"),
                );
                self.problems
                    .push(problem.note(format!("write it with `=`: {name} = {{ … }}")).at(&file.source, item.head));
            }
        }
    }

    /// Adds a declaration that references can name, unless its address is taken.
    fn add_named(&mut self, mut declaration: Declaration, file: &File, item: &Item) {
        let next = self.module.scope.declarations.len() as u32;
        match self.module.scope.index.entry((declaration.sort, declaration.name.clone())) {
            Entry::Vacant(free) => _ = free.insert(next),
            Entry::Occupied(taken) => {
                let first = *taken.get() as usize;
                let address = declaration.address(self.schema, self.path);
                let message = format!("{} is declared twice", clip(&address.to_string()));
                let mut problem = Problem::new(Code::DuplicateBlock, message).labelled(
                    &file.source,
                    item.head,
                    "declared again here",
                );
                if let Some(first) = self.module.site(first) {
                    problem = problem.labelled(first.sources, first.item.head, "first declared here");
                }
                self.problems.push(problem.entity(address));
                declaration.faulty = true;
                declaration.skipped = true;
            }
        }
        self.module.scope.declarations.push(declaration);
    }

    /// Remembers a block that has no address, so that references to it are not reported as well.
    fn reject(&mut self, item: &Item, block: &Block, sort: Option<Sort>) {
        let mut labels: Vec<Str> = block.labels.iter().map(|label| label.text.clone()).collect();
        if labels.is_empty() || sort.is_some_and(|sort| self.schema.kind(sort).singleton) {
            labels = vec![Str::default()];
        }
        let meant = if sort.is_none() { near_keyword(self.schema, &item.name) } else { None };
        let after_prefix = block.label(0).filter(|_| has_prefix(self.schema, item)).map(Str::as_str);
        for keyword in [item.name.as_str()].into_iter().chain(meant).chain(after_prefix) {
            let word = match keyword {
                "locals" => "local",
                "var" => "variable",
                other => other,
            };
            self.module.scope.rejected.extend(labels.iter().map(|label| (word.into(), label.clone())));
        }
    }
}

fn stray_attribute(schema: &Schema, item: &Item) -> Problem {
    let advice = match schema.settings {
        Some(_) => "a module holds only blocks; settings belong in the root",
        None => "an .xcl file holds only blocks; a variable's value goes in a .vars file",
    };
    Problem::new(Code::UnknownAttribute, format!("the attribute `{}` stands outside any block", clip(&item.name)))
        .note(advice)
}
