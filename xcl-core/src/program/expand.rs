//! Makes the nodes for each use of a module, once it is known that they are not too many.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Node, Program, Use};
use crate::base::address::Name;
use crate::base::limits::Limits;
use crate::diagnostic::{Code, Problem};

/// The references that there may be for each entity that the limit allows.
const REFERENCES: usize = 16;

pub(super) fn too_deep(limits: &Limits) -> Problem {
    Problem::new(
        Code::Limit,
        format!("modules are nested more than {} deep, the limit for modules", limits.module_depth),
    )
}

pub(crate) fn too_many(what: &str, most: usize) -> Problem {
    let message =
        format!("with its modules and instances, the configuration has more than {most} {what}, the limit for {what}");
    Problem::new(Code::Limit, message)
}

/// What a module comes to with its modules expanded.
#[derive(Clone, Copy, Default)]
struct Extent {
    entities: usize,
    references: usize,
    depth: usize,
}

impl Program {
    pub(super) fn expand(&mut self, root: usize) {
        if let Some(problem) = self.excess(root) {
            self.problems.push(problem);
            self.modules[root].scope.declarations.clear();
            self.modules[root].scope.index.clear();
            self.modules[root].scope.incomplete = true;
        }
        self.add_use(root, Arc::new([]), None);
        // Uses are added as they are met, so this loop reaches every depth.
        let mut node = 0;
        while node < self.nodes.len() {
            if let Some(site) = self.site(node).filter(|site| !site.declaration.skipped)
                && let Some(module) = site.declaration.module
            {
                let name = Name::new(site.declaration.name.clone(), None);
                let path = self.holder(node).path.iter().cloned().chain([name]).collect();
                self.nodes[node].opens = Some(self.uses.len() as u32);
                self.add_use(module, path, Some(node));
            }
            node += 1;
        }
        self.find_lookalikes();
    }

    fn add_use(&mut self, module: usize, path: Arc<[Name]>, block: Option<usize>) {
        let holder = self.uses.len() as u32;
        self.uses.push(Use { module, first: self.nodes.len(), path, block });
        let count = self.modules[module].scope.declarations.len() + usize::from(block.is_some());
        self.nodes.extend((0..count).map(|_| Node { holder, opens: None }));
    }

    /// The limit that expanding would pass, at the block where it does.
    fn excess(&self, root: usize) -> Option<Problem> {
        let limits = &self.host.limits;
        let mut extents: Vec<Extent> = Vec::with_capacity(self.modules.len());
        for (index, module) in self.modules.iter().enumerate() {
            let mut extent = Extent::default();
            for (place, declaration) in module.scope.declarations.iter().enumerate() {
                let inner = declaration
                    .module
                    .map_or(Extent::default(), |used| Extent { depth: extents[used].depth + 1, ..extents[used] });
                extent.entities = extent.entities.saturating_add(inner.entities).saturating_add(1);
                extent.references =
                    extent.references.saturating_add(inner.references).saturating_add(declaration.edges.len());
                extent.depth = extent.depth.max(inner.depth);
                let problem = match extent {
                    _ if index != root => continue,
                    Extent { depth, .. } if depth > limits.module_depth => too_deep(limits),
                    Extent { entities, .. } if entities > limits.entities => too_many("entities", limits.entities),
                    Extent { references, .. } if references / REFERENCES > limits.entities => {
                        too_many("references", limits.entities * REFERENCES)
                    }
                    _ => continue,
                };
                return module.site(place).map(|site| problem.at(site.sources, site.item.head));
            }
            extents.push(extent);
        }
        None
    }

    /// Reports entities whose addresses print the same, which takes a module inside a module.
    fn find_lookalikes(&mut self) {
        if self.uses.iter().all(|used| used.path.len() < 2) {
            return;
        }
        let (mut printed, mut problems) = (HashMap::default(), Vec::new());
        for node in self.uses[1].first..self.nodes.len() {
            let Some(site) =
                self.site(node).filter(|site| site.declaration.sort.is_in_result() && !site.declaration.faulty)
            else {
                continue;
            };
            let address = self.address(node).to_string();
            let first = *printed.entry(address.clone()).or_insert(node);
            if let Some(other) = self.site(first).filter(|_| self.address(first) != self.address(node)) {
                let problem = Problem::new(Code::DuplicateBlock, format!("two entities have the address {address}"))
                    .labelled(site.sources, site.item.head, "this one")
                    .labelled(other.sources, other.item.head, "and this one");
                problems.push(problem.note("rename one of them, or the module").entity(address));
            }
        }
        self.problems.append(&mut problems);
    }
}
