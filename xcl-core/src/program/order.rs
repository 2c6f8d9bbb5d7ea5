//! The dependency graph: its edges, its order and its cycles. Nothing here recurses, so a chain has no bound.

use foldhash::HashSet;
use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use super::Program;
use super::module::Edge;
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
        self.graph = self.required_edges();
        let required = self.graph.edge_count();
        self.prefer_validations();
        if !self.put_in_order() {
            return;
        }
        if self.graph.edge_count() > required {
            self.drop_cyclic_preferences(required);
            self.put_in_order();
        }
        let groups = kosaraju_scc(&self.graph).into_iter();
        let groups = groups.filter(|group| group.len() > 1 || self.graph.contains_edge(group[0], group[0]));
        let cycles: Vec<Problem> =
            groups.map(|group| self.cycle(group.into_iter().map(NodeIndex::index).collect())).collect();
        self.problems.extend(cycles);
    }

    fn required_edges(&self) -> DiGraph<(), Option<u32>> {
        let mut graph = DiGraph::with_capacity(self.nodes.len(), self.nodes.len());
        self.nodes.iter().for_each(|_| _ = graph.add_node(()));
        let mut wait = |node: usize, target: usize, edge: Option<u32>| {
            graph.add_edge(NodeIndex::new(node), NodeIndex::new(target), edge);
        };
        for node in 0..self.nodes.len() {
            let holder = self.holder(node);
            if let Some(block) = holder.block {
                wait(node, block, None);
            }
            let Some(site) = self.site(node) else {
                (holder.first..node).for_each(|inside| wait(node, self.completion(inside), None));
                continue;
            };
            if site.declaration.sort == Sort::Validation {
                wait(node, node - 1, None);
            }
            for (index, edge) in site.declaration.edges.iter().enumerate() {
                wait(node, self.completion(self.node(holder, edge.target)), Some(index as u32));
            }
        }
        for (node, import) in &self.statements.imports {
            wait(import.resource, *node, None);
        }
        graph
    }

    /// Makes what reads a variable wait for its validation too, so that a value that is refused causes no more errors.
    fn prefer_validations(&mut self) {
        for validation in 0..self.nodes.len() {
            if self.sort(validation) == Some(Sort::Validation) {
                let readers = self.graph.neighbors_directed(NodeIndex::new(validation - 1), Direction::Incoming);
                for reader in readers.filter(|reader| reader.index() != validation).collect::<Vec<_>>() {
                    self.graph.add_edge(reader, NodeIndex::new(validation), None);
                }
            }
        }
    }

    /// A validation may read what reads its variable, which then cannot wait for it. The first edges are `required`.
    fn drop_cyclic_preferences(&mut self, required: usize) {
        let mut group_of = vec![0; self.nodes.len()];
        for (group, members) in kosaraju_scc(&self.graph).into_iter().enumerate() {
            members.into_iter().for_each(|member| group_of[member.index()] = group);
        }
        let is_kept = |edge: EdgeIndex| {
            let ends = self.graph.edge_endpoints(edge);
            edge.index() < required || ends.is_some_and(|(from, to)| group_of[from.index()] != group_of[to.index()])
        };
        self.graph = self.graph.filter_map(|_, ()| Some(()), |edge, weight| is_kept(edge).then_some(*weight));
    }

    /// The references and `depends_on` entries of a node, each with the node that it waits for.
    fn written_edges(&self, node: usize) -> impl Iterator<Item = (usize, &Edge)> {
        let written = self.site(node).map_or(&[][..], |site| &site.declaration.edges);
        let edges = self.graph.edges(NodeIndex::new(node));
        edges.filter_map(|edge| Some((edge.target().index(), &written[(*edge.weight())? as usize])))
    }

    /// The node that is done when this one is wholly done: for a module, its end.
    fn completion(&self, node: usize) -> usize {
        self.opened(node).map_or(node, |opened| self.end(opened))
    }

    /// Orders the nodes as written, each after what it waits for, and says whether there is a cycle.
    fn put_in_order(&mut self) -> bool {
        let mut visits = vec![Visit::Waiting; self.nodes.len()];
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut is_cyclic = false;
        let roots = (0..self.end(&self.uses[0])).rev().map(|node| (self.completion(node), false));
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
                    site.sources,
                    edge.span,
                    format!("{} waits for {}", self.address(node), self.address(target)),
                );
            }
        }
        if nodes.len() == 1 {
            problem = problem.note(match self.site(start) {
                Some(site) if site.declaration.repeated => {
                    "a block cannot read its own instances; split it in two, or put what they share in `locals`"
                }
                _ => "a block cannot refer to itself; put a value that it needs twice in a variable or in `locals`",
            });
        }
        if nodes.iter().any(|node| self.sort(*node) == Some(Sort::Module)) {
            problem = problem.note("everything in a module waits for what the module's block refers to");
        }
        problem.entity(self.address(start))
    }
}
