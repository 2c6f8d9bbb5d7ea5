//! Many selectors, such as the targets of a plan, indexed so that an address is compared only with those that fit it.

use foldhash::HashMap;

use crate::base::address::{Address, Name};
use crate::base::selector::{Selector, steps_of};

/// A list of selectors.
pub struct Selection {
    selectors: Vec<Selector>,
    /// The selectors as a tree, step by step. The root is the first.
    branches: Vec<Branch>,
}

#[derive(Default)]
struct Branch {
    /// The branch that each next step leads to.
    next: HashMap<Name, usize>,
    /// The place of the first selector that ends here.
    end: Option<usize>,
}

impl Selection {
    /// Indexes these selectors.
    pub fn new(selectors: Vec<Selector>) -> Selection {
        let mut branches = vec![Branch::default()];
        for (place, selector) in selectors.iter().enumerate() {
            let mut at = 0;
            for step in &selector.steps {
                let unused = branches.len();
                at = *branches[at].next.entry(step.clone()).or_insert(unused);
                if at == unused {
                    branches.push(Branch::default());
                }
            }
            branches[at].end.get_or_insert(place);
        }
        Selection { selectors, branches }
    }

    /// Whether it has no selector.
    pub fn is_empty(&self) -> bool {
        self.selectors.is_empty()
    }

    /// The same selectors, each for every instance.
    pub fn without_keys(&self) -> Selection {
        Selection::new(self.selectors.iter().map(Selector::without_keys).collect())
    }

    /// Whether any selector names the entity, its block, or a module that holds it.
    pub fn contains(&self, address: &Address) -> bool {
        !self.is_empty() && !self.naming(address).is_empty()
    }

    /// The first selector that names none of these addresses.
    pub fn unmatched(&self, addresses: &[&Address]) -> Option<&Selector> {
        let mut is_matched = vec![false; self.selectors.len()];
        addresses.iter().flat_map(|address| self.naming(address)).for_each(|place| is_matched[place] = true);
        let ends = self.branches.iter().filter_map(|branch| branch.end);
        ends.filter(|place| !is_matched[*place]).min().map(|place| &self.selectors[place])
    }

    /// The places of the selectors that name an address.
    fn naming(&self, address: &Address) -> Vec<usize> {
        let (mut reached, mut found) = (vec![&self.branches[0]], Vec::new());
        for step in steps_of(&address.modules, address) {
            let any_instance = step.key().map(|_| Name::new(step.block.clone(), None));
            let spellings = [Some(&step), any_instance.as_ref()];
            let next = reached.iter().flat_map(|branch| spellings.map(|step| branch.next.get(step?)));
            reached = next.flatten().map(|branch| &self.branches[*branch]).collect();
            found.extend(reached.iter().filter_map(|branch| branch.end));
        }
        found.retain(|place| self.selectors[*place].contains(address));
        found
    }
}
