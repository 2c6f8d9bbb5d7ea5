//! The dependency graph: its edges, its order and its cycles. Nothing here recurses, so a chain has no bound.

use foldhash::HashSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Program;
use crate::diagnostic::{Code, Problem};
use crate::schema::Sort;

/// How many entities of a cycle are named, and how many of its references are shown.
const NAMED: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Waiting,
    Open,
    Done,
}

impl Program {
    pub(super) fn connect(&mut self) {
        let mut graph = DiGraph::with_capacity(self.nodes.len(), self.nodes.len());
        self.nodes.iter().for_each(|_| _ = graph.add_node(()));
        for node in 0..self.nodes.len() {
            let mut wait = |target: usize, edge: Option<u32>| {
                _ = graph.add_edge(NodeIndex::new(node), NodeIndex::new(target), edge)
            };
            let instance = &self.instances[self.nodes[node].instance as usize];
            instance.opener.into_iter().for_each(|opener| wait(opener, None));
            let Some(site) = self.site(node) else {
                (instance.first..node).for_each(|inside| wait(self.completion(inside), None));
                continue;
            };
            for (index, edge) in site.declaration.edges.iter().enumerate() {
                let target =
                    self.node(instance, edge.target).unwrap_or(instance.first + edge.target.declaration as usize);
                wait(self.completion(target), Some(index as u32));
            }
        }
        self.graph = graph;
        if self.put_in_order() {
            let groups = kosaraju_scc(&self.graph)
                .into_iter()
                .filter(|group| group.len() > 1 || self.graph.contains_edge(group[0], group[0]));
            let cycles: Vec<Problem> =
                groups.map(|group| self.cycle(group.into_iter().map(NodeIndex::index).collect())).collect();
            self.problems.extend(cycles);
        }
    }

    /// The node that is done when this one is wholly done: for a module, its end.
    fn completion(&self, node: usize) -> usize {
        self.opened(node).map_or(node, |instance| self.end(instance))
    }

    /// Orders the nodes as written, each after what it waits for, and says whether there is a cycle.
    fn put_in_order(&mut self) -> bool {
        let (mut visits, mut order, mut is_cyclic) =
            (vec![Visit::Waiting; self.nodes.len()], Vec::with_capacity(self.nodes.len()), false);
        let roots = (0..self.end(&self.instances[0])).rev().map(|node| (self.completion(node), false));
        let mut stack: Vec<(usize, bool)> = roots.collect();
        while let Some((node, is_leaving)) = stack.pop() {
            match (visits[node], is_leaving) {
                (_, true) => {
                    visits[node] = Visit::Done;
                    order.push(node);
                }
                (Visit::Waiting, false) => {
                    visits[node] = Visit::Open;
                    stack.push((node, true));
                    let first = stack.len();
                    stack.extend(self.dependencies(node).map(|dependency| (dependency, false)));
                    stack[first..].sort_by_key(|(dependency, _)| std::cmp::Reverse(self.visible(*dependency)));
                }
                (visit, false) => is_cyclic |= visit == Visit::Open,
            }
        }
        self.order = order;
        is_cyclic
    }

    /// The one error for nodes that all wait for one another.
    fn cycle(&self, members: HashSet<usize>) -> Problem {
        let next = |node: usize| self.dependencies(node).filter(|next| members.contains(next)).collect::<HashSet<_>>();
        let start = members.iter().copied().min().unwrap_or_default();
        let is_simple = members.iter().all(|member| next(*member).len() == 1);
        let mut nodes: Vec<usize> = members.iter().copied().collect();
        nodes.sort_unstable();
        if is_simple {
            nodes =
                std::iter::successors(Some(start), |node| next(*node).into_iter().next()).take(members.len()).collect();
        }
        let is_listed = |node: &&usize| is_simple || self.sort(**node).is_some();
        let mut names: Vec<String> =
            nodes.iter().filter(is_listed).take(NAMED).map(|node| self.address(*node).to_string()).collect();
        names.extend((nodes.len() > NAMED).then(|| format!("… ({} in all)", nodes.len())));
        let message = match is_simple {
            true => format!("dependency cycle: {} -> {}", names.join(" -> "), names[0]),
            false => format!("dependency cycles among {}", names.join(", ")),
        };
        let mut problem = Problem::new(Code::Cycle, message);
        let references =
            nodes.iter().flat_map(|node| self.written_edges(*node).map(move |(target, edge)| (*node, target, edge)));
        for (node, target, edge) in references.filter(|(_, target, _)| members.contains(target)).take(NAMED) {
            if let Some(site) = self.site(node) {
                problem = problem.labelled(
                    site.source,
                    edge.span,
                    format!("{} waits for {}", self.address(node), self.address(target)),
                );
            }
        }
        if nodes.len() == 1 {
            problem = problem.note("a block cannot refer to itself; put a value that it needs twice in a variable");
        }
        if nodes.iter().any(|node| self.sort(*node) == Some(Sort::Module)) {
            problem = problem.note("everything in a module waits for what the module's block refers to");
        }
        problem.entity(self.address(start))
    }
}
