//! Makes an instance of a module for each use, once it is known that they are not too many.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Instance, Node, Program};
use crate::base::address::Name;
use crate::base::limits::Limits;
use crate::diagnostic::{Code, Problem};
use crate::schema::Sort;

/// The references that there may be for each entity that the limit allows.
const REFERENCES: usize = 16;

pub(super) fn too_deep(limits: &Limits) -> Problem {
    Problem::new(
        Code::Limit,
        format!("modules are nested more than {} deep, the limit for modules", limits.module_depth),
    )
}

/// What a unit comes to with its modules expanded.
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
            self.units[root].scope.declarations.clear();
            self.units[root].scope.index.clear();
            self.units[root].scope.incomplete = true;
        }
        self.instantiate(root, Arc::new([]), None);
        // Instances are added as they are met, so this loop reaches every depth.
        let mut node = 0;
        while node < self.nodes.len() {
            if let Some(site) = self.site(node)
                && let (Some(unit), false) = (site.declaration.unit, site.declaration.hopeless)
            {
                let modules = site
                    .instance
                    .modules
                    .iter()
                    .cloned()
                    .chain([Name::new(site.declaration.name.clone(), None)])
                    .collect();
                self.nodes[node].opens = Some(self.instances.len() as u32);
                self.instantiate(unit, modules, Some(node));
            }
            node += 1;
        }
        self.find_lookalikes();
    }

    fn instantiate(&mut self, unit: usize, modules: Arc<[Name]>, opener: Option<usize>) {
        let (instance, first) = (self.instances.len() as u32, self.nodes.len());
        let count = self.units[unit].scope.declarations.len() + usize::from(opener.is_some());
        self.nodes.extend((0..count).map(|_| Node { instance, opens: None }));
        self.instances.push(Instance { unit, first, modules, opener });
    }

    /// The limit that expanding would pass, at the block where it does.
    fn excess(&self, root: usize) -> Option<Problem> {
        let limits = &self.host.limits;
        let mut extents: Vec<Extent> = Vec::with_capacity(self.units.len());
        for (index, unit) in self.units.iter().enumerate() {
            let mut extent = Extent::default();
            for declaration in &unit.scope.declarations {
                let inner = declaration
                    .unit
                    .map_or(Extent::default(), |used| Extent { depth: extents[used].depth + 1, ..extents[used] });
                extent.entities = extent.entities.saturating_add(inner.entities).saturating_add(1);
                extent.references =
                    extent.references.saturating_add(inner.references).saturating_add(declaration.edges.len());
                extent.depth = extent.depth.max(inner.depth);
                let too_many = |what, most| {
                    Problem::new(
                        Code::Limit,
                        format!(
                            "with its modules expanded, the configuration has more than {most} {what}, the limit for {what}"
                        ),
                    )
                };
                let problem = match extent {
                    _ if index != root => continue,
                    Extent { depth, .. } if depth > limits.module_depth => too_deep(limits),
                    Extent { entities, .. } if entities > limits.entities => too_many("entities", limits.entities),
                    Extent { references, .. } if references / REFERENCES > limits.entities => {
                        too_many("references", limits.entities * REFERENCES)
                    }
                    _ => continue,
                };
                let file = &unit.files[declaration.file as usize];
                return Some(problem.at(&file.source, file.body.items[declaration.item as usize].head));
            }
            extents.push(extent);
        }
        None
    }

    /// Reports entities whose addresses print the same, which takes a module inside a module.
    fn find_lookalikes(&mut self) {
        if self.instances.iter().all(|instance| instance.modules.len() < 2) {
            return;
        }
        let (mut printed, mut problems) = (HashMap::default(), Vec::new());
        for node in self.instances[1].first..self.nodes.len() {
            let Some(site) =
                self.site(node).filter(|site| site.declaration.sort != Sort::Module && !site.declaration.faulty)
            else {
                continue;
            };
            let address = self.address(node).to_string();
            let first = *printed.entry(address.clone()).or_insert(node);
            if let Some(other) = self.site(first).filter(|_| self.address(first) != self.address(node)) {
                let problem = Problem::new(Code::DuplicateBlock, format!("two entities have the address {address}"))
                    .labelled(site.source, site.item.head, "this one")
                    .labelled(other.source, other.item.head, "and this one");
                problems.push(problem.note("rename one of them, or the module").entity(address));
            }
        }
        self.problems.append(&mut problems);
    }
}
