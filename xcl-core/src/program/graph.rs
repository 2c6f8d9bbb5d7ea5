//! Which nodes wait for which. Nothing here recurses, so a chain has no bound.

/// Why one node waits for another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    /// A reference or an entry of `depends_on`, by its index among the edges of the node's declaration.
    Written(u32),
    /// It follows from the structure: what is in a module waits for the module's block.
    Implied,
    /// It only makes for fewer errors, and is dropped where it would close a cycle.
    Preferred,
}

#[derive(Default)]
pub(super) struct Graph {
    /// For each node, the nodes that it waits for.
    targets: Vec<Vec<(u32, Reason)>>,
}

impl Graph {
    pub fn new(nodes: usize) -> Graph {
        Graph { targets: vec![Vec::new(); nodes] }
    }

    pub fn add(&mut self, node: usize, target: usize, reason: Reason) {
        self.targets[node].push((target as u32, reason));
    }

    /// What a node waits for, and why. The edge that was added last comes first.
    pub fn edges(&self, node: usize) -> impl Iterator<Item = (usize, Reason)> {
        self.targets[node].iter().rev().map(|(target, reason)| (*target as usize, *reason))
    }

    /// Drops each preferred edge that lies on a cycle.
    pub fn drop_cyclic_preferences(&mut self) {
        let mut group_of = vec![0; self.targets.len()];
        for (group, members) in self.groups().into_iter().enumerate() {
            members.into_iter().for_each(|member| group_of[member] = group);
        }
        for (node, targets) in self.targets.iter_mut().enumerate() {
            targets.retain(|(target, reason)| {
                *reason != Reason::Preferred || group_of[*target as usize] != group_of[node]
            });
        }
    }

    /// Each set of nodes that all wait for one another.
    pub fn cycles(&self) -> Vec<Vec<usize>> {
        let mut groups = self.groups();
        groups.retain(|group| group.len() > 1 || self.edges(group[0]).any(|(target, _)| target == group[0]));
        groups
    }

    /// The strongly connected components, by Kosaraju's algorithm.
    fn groups(&self) -> Vec<Vec<usize>> {
        let mut reversed = Graph::new(self.targets.len());
        for node in 0..self.targets.len() {
            self.edges(node).for_each(|(target, reason)| reversed.add(target, node, reason));
        }
        let mut is_seen = vec![false; self.targets.len()];
        let finished: Vec<usize> = (0..is_seen.len()).flat_map(|node| reversed.explore(node, &mut is_seen)).collect();
        is_seen.fill(false);
        let groups = finished.into_iter().rev().map(|node| self.explore(node, &mut is_seen));
        groups.filter(|group| !group.is_empty()).collect()
    }

    /// The nodes not seen yet that can be reached from `start`, in the order in which a depth-first search leaves them.
    fn explore(&self, start: usize, is_seen: &mut [bool]) -> Vec<usize> {
        let (mut finished, mut path) = (Vec::new(), Vec::new());
        if !std::mem::replace(&mut is_seen[start], true) {
            path.push((start, self.edges(start)));
        }
        while let Some((node, edges)) = path.last_mut() {
            match edges.find(|(target, _)| !is_seen[*target]) {
                Some((target, _)) => {
                    is_seen[target] = true;
                    path.push((target, self.edges(target)));
                }
                None => {
                    finished.push(*node);
                    path.pop();
                }
            }
        }
        finished
    }
}
