//! Finds things by their names, as a file writes them and as the environment spells them.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::base::sorting;
use crate::base::suggest::Names;
use crate::base::text::Str;
use crate::program::inputs::in_capitals;

/// The position of each name in a list that is kept elsewhere.
#[derive(Clone, Default)]
pub(super) struct Index {
    positions: HashMap<Str, usize>,
    /// Made when the environment asks, and dropped when a name is added.
    spellings: OnceCell<Box<Spellings>>,
}

#[derive(Clone)]
struct Spellings {
    /// The names that each spelling in capitals stands for.
    names: HashMap<Str, Vec<Str>>,
    sorted: Names,
}

impl Index {
    pub fn get(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// Gives a name a position, unless it has one, and returns the position that it has.
    pub fn add(&mut self, name: Str, position: usize) -> usize {
        let found = *self.positions.entry(name).or_insert(position);
        if found == position {
            self.spellings.take();
        }
        found
    }

    /// In no particular order.
    pub fn names(&self) -> impl Iterator<Item = &Str> {
        self.positions.keys()
    }

    /// The names that the environment spells like this.
    pub fn spelt(&self, capitals: &str) -> &[Str] {
        self.spellings().names.get(capitals).map_or(&[], Vec::as_slice)
    }

    /// The spelling in the environment that is nearest to this one, if any is near.
    pub fn nearest_spelling(&self, capitals: &str) -> Option<&str> {
        self.spellings().sorted.nearest(capitals)
    }

    fn spellings(&self) -> &Spellings {
        self.spellings.get_or_init(|| {
            let mut names = HashMap::<Str, Vec<Str>>::default();
            self.names().for_each(|name| names.entry(in_capitals(name)).or_default().push(name.clone()));
            names.values_mut().for_each(|alike| sorting::sort(alike));
            Box::new(Spellings { sorted: Names::new(names.keys().cloned().collect()), names })
        })
    }
}
