//! Finds what the path of a `set`, or a name in the environment, leads to.

use super::index::Index;
use super::parts::Part;
use super::stack::Stack;
use crate::base::path::{Segment, spell};
use crate::base::sorting;
use crate::base::suggest;
use crate::base::text::Str;
use crate::program::inputs::in_capitals;
use crate::schema::{SETTINGS, Schema, Sort, Type};

/// How many words of a name in the environment are followed. It bounds the search in a struct that holds itself.
const MOST_WORDS: usize = 16;

/// Something that can be given a value.
#[derive(Clone)]
pub(super) struct Target {
    /// The number of its top-level block.
    pub block: usize,
    pub path: Vec<Segment>,
    pub ty: Type,
    /// The words of its whole path.
    pub words: Vec<Str>,
}

/// Why a path leads to no target.
pub(super) enum Miss {
    /// The word at this index leads nowhere, and these would.
    Word(usize, Vec<Str>),
    /// It ends at a type or a block, from which these words lead on.
    Incomplete(Vec<Str>),
}

/// How far a path has got.
#[derive(Clone)]
enum Node<'a> {
    Root,
    /// After the keyword of a type that has subtypes.
    Subtypes(&'a str),
    /// Before the name of a block.
    Names(Sort),
    Inside {
        block: usize,
        path: Vec<Segment>,
        part: Part<'a>,
    },
}

/// Looks paths up in the configuration as it is merged so far.
pub(super) struct Finder<'a> {
    schema: &'a Schema,
    stack: &'a Stack<'a>,
}

/// Each way of cutting a first word off a name: at any `_` up to the first `__`, which always ends one.
fn first_words(name: &str) -> impl Iterator<Item = (&str, &str)> {
    let (start, rest) = name.split_once("__").unwrap_or((name, ""));
    start.match_indices('_').map(|(at, _)| (&name[..at], &name[at + 1..])).chain([(start, rest)])
}

impl<'a> Finder<'a> {
    pub fn new(stack: &'a Stack<'a>) -> Self {
        Finder { schema: stack.schema, stack }
    }

    /// The target of a path whose words are known.
    pub fn follow(&self, words: &[Str]) -> Result<Target, Miss> {
        let mut nodes = vec![Node::Root];
        for (index, word) in words.iter().enumerate() {
            let next: Vec<Node<'a>> = nodes.iter().flat_map(|node| self.step(node, word)).collect();
            if next.is_empty() {
                return Err(Miss::Word(index, nodes.iter().flat_map(|node| self.words(node)).collect()));
            }
            nodes = next;
        }
        let found = nodes.iter().find_map(|node| target(node, words));
        found.ok_or_else(|| Miss::Incomplete(nodes.iter().flat_map(|node| self.words(node)).collect()))
    }

    /// The targets that a name in the environment fits, without its prefix.
    pub fn matches(&self, name: &str) -> Vec<Target> {
        let mut found = Vec::new();
        self.search(&Node::Root, name, &mut Vec::new(), false, &mut found);
        // An alias may be spelt as its field is.
        found.dedup_by(|a, b| a.block == b.block && spell(&a.path) == spell(&b.path));
        found
    }

    /// The name that fits a target and differs from this one in one word, as little as can be.
    pub fn nearest(&self, name: &str) -> Option<String> {
        let mut found = Vec::new();
        self.search(&Node::Root, name, &mut Vec::new(), true, &mut found);
        let names: Vec<String> = found.iter().map(|target| in_capitals(&target.words.join("_")).into()).collect();
        let nearest = suggest::nearest(name, names.iter().map(String::as_str));
        nearest.or(names.first().map(String::as_str)).map(str::to_owned)
    }

    fn search(&self, node: &Node<'a>, name: &str, words: &mut Vec<Str>, may_mend: bool, found: &mut Vec<Target>) {
        if name.is_empty() || words.len() == MOST_WORDS {
            return found.extend(target(node, words).filter(|_| name.is_empty()));
        }
        for (first, rest) in first_words(name).take(MOST_WORDS) {
            let mut options: Vec<(Str, bool)> = self.spelt(node, first).into_iter().map(|it| (it, may_mend)).collect();
            if let Some(near) = self.near(node, first).filter(|_| may_mend) {
                options.extend(self.spelt(node, &near).into_iter().map(|word| (word, false)));
            }
            for (word, may_mend) in options {
                for next in self.step(node, &word) {
                    words.push(word.clone());
                    self.search(&next, rest, words, may_mend, found);
                    words.pop();
                }
            }
        }
    }

    /// The words that lead on from a node and are spelt like this in the environment.
    fn spelt(&self, node: &Node<'a>, capitals: &str) -> Vec<Str> {
        match node {
            Node::Names(sort) => self.names(*sort).map(|names| names.spelt(capitals).to_vec()).unwrap_or_default(),
            Node::Inside { part, .. } => part.spelt(capitals),
            Node::Root | Node::Subtypes(_) => {
                let mut words = self.keywords(node);
                words.retain(|word| in_capitals(word) == capitals);
                words.extend(self.settings_at(node).into_iter().flat_map(|settings| self.spelt(&settings, capitals)));
                sorting::sort(&mut words);
                words.dedup();
                words
            }
        }
    }

    /// The spelling of a word that leads on from a node and is near this one.
    fn near(&self, node: &Node<'a>, capitals: &str) -> Option<Str> {
        match node {
            Node::Names(sort) => self.names(*sort)?.nearest_spelling(capitals).map(Str::from),
            Node::Inside { part, .. } => part.nearest_spelling(capitals),
            Node::Root | Node::Subtypes(_) => {
                let mut spellings: Vec<Str> = self.keywords(node).iter().map(|word| in_capitals(word)).collect();
                spellings.extend(self.settings_at(node).and_then(|settings| self.near(&settings, capitals)));
                suggest::nearest(capitals, spellings.iter().map(Str::as_str)).map(Str::from)
            }
        }
    }

    /// The names of the top-level blocks of one sort.
    fn names(&self, sort: Sort) -> Option<&'a Index> {
        self.stack.addresses.get(&sort)
    }

    /// The types or the subtypes that lead on from a node.
    fn keywords(&self, node: &Node<'a>) -> Vec<Str> {
        let kinds = self.schema.sorts().map(|(_, kind)| kind);
        match node {
            Node::Subtypes(keyword) => {
                kinds.filter(|kind| kind.name == *keyword).map(|kind| kind.subtype.clone()).collect()
            }
            _ => kinds.map(|kind| kind.name.clone()).collect(),
        }
    }

    /// The settings, whose names stand at the root too.
    fn settings_at(&self, node: &Node<'a>) -> Option<Node<'a>> {
        matches!(node, Node::Root).then(|| self.block(Sort::Settings, "")).flatten()
    }

    /// All the words that lead on from a node, sorted.
    fn words(&self, node: &Node<'a>) -> Vec<Str> {
        let mut words: Vec<Str> = match node {
            Node::Root | Node::Subtypes(_) => {
                let settings = self.settings_at(node).map(|settings| self.words(&settings));
                [self.keywords(node), settings.unwrap_or_default()].concat()
            }
            Node::Names(sort) => self.names(*sort).into_iter().flat_map(Index::names).cloned().collect(),
            Node::Inside { part, .. } => part.words(),
        };
        sorting::sort(&mut words);
        words.dedup();
        words
    }

    /// At the root a word may be both a type and a setting.
    fn step(&self, node: &Node<'a>, word: &str) -> Vec<Node<'a>> {
        let mut kinds = self.schema.sorts();
        let next = match node {
            Node::Root => return self.step_from_root(word),
            Node::Subtypes(keyword) => kinds
                .find(|(_, kind)| kind.name == *keyword && kind.has_subtype(word))
                .map(|found| Node::Names(found.0)),
            Node::Names(sort) => self.block(*sort, word),
            Node::Inside { block, path, part } => part.step(word).map(|(segment, part)| {
                let path = path.iter().cloned().chain([segment]).collect();
                Node::Inside { block: *block, path, part }
            }),
        };
        next.into_iter().collect()
    }

    fn step_from_root(&self, word: &str) -> Vec<Node<'a>> {
        let settings = self.block(Sort::Settings, "");
        let mut nodes = settings.as_ref().map_or_else(Vec::new, |settings| self.step(settings, word));
        nodes.extend(match self.schema.sorts().find(|(_, kind)| kind.name == word) {
            Some((sort, kind)) if kind.singleton => self.block(sort, ""),
            Some((_, kind)) if !kind.subtype.is_empty() => Some(Node::Subtypes(&kind.name)),
            Some((sort, _)) => Some(Node::Names(sort)),
            None => settings.filter(|_| word == SETTINGS),
        });
        nodes
    }

    fn block(&self, sort: Sort, name: &str) -> Option<Node<'a>> {
        let block = self.stack.find(sort, name)?;
        let part = Part::block(self.schema, sort, self.stack.draft(block));
        Some(Node::Inside { block, path: Vec::new(), part })
    }
}

fn target(node: &Node<'_>, words: &[Str]) -> Option<Target> {
    let Node::Inside { block, path, part } = node else { return None };
    Some(Target { block: *block, path: path.clone(), ty: part.ty?.clone(), words: words.to_vec() })
}
