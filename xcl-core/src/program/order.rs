//! The dependency graph: its edges, its order and its cycles. Nothing here recurses, so a chain has no bound.

use foldhash::HashSet;

use super::Program;
use super::graph::{Graph, Reason};
use super::module::Edge;
use crate::base::sorting;
use crate::base::source::Sources;
use crate::base::words::{DEFAULT_SETTINGS, PROVIDER};
use crate::diagnostic::{Code, Problem};
use crate::schema::Sort;
use crate::syntax::ast::ExprKind;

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
        self.prefer_validations();
        if !self.put_in_order() {
            return;
        }
        // A validation may read what reads its variable, which then cannot wait for the validation.
        self.graph.drop_cyclic_preferences();
        self.put_in_order();
        for members in self.graph.cycles() {
            self.problems.push(self.cycle(members.into_iter().collect()));
        }
    }

    fn required_edges(&self) -> Graph {
        let mut graph = Graph::new(self.nodes.len());
        for node in 0..self.nodes.len() {
            let holder = self.holder(node);
            if let Some(block) = holder.block {
                graph.add(node, block, Reason::Implied);
            }
            let Some(site) = self.site(node) else {
                (holder.first..node).for_each(|inside| graph.add(node, self.completion(inside), Reason::Implied));
                continue;
            };
            if site.declaration.sort == Sort::Validation {
                graph.add(node, node - 1, Reason::Implied);
            }
            if let Some(settings) = self.default_settings(node) {
                graph.add(node, settings, Reason::Implied);
            }
            for (index, edge) in site.declaration.edges.iter().enumerate() {
                graph.add(node, self.completion(self.node(holder, edge.target)), Reason::Written(index as u32));
            }
        }
        for (node, import) in &self.statements.imports {
            graph.add(import.resource, *node, Reason::Implied);
        }
        graph
    }

    /// The node of the root's `default` settings for an entity's provider, unless its block plainly names others.
    pub(crate) fn default_settings(&self, node: usize) -> Option<usize> {
        let site = self.site(node)?;
        let default =
            self.root().scope.find(self.schema.provider_settings(site.declaration.sort)?, DEFAULT_SETTINGS)?;
        let names_others = matches!(
            site.body.attribute(PROVIDER).map(|written| &written.expr.kind),
            Some(ExprKind::Reference(reference)) if site.sources.slice(reference.root) == PROVIDER
        );
        (!names_others).then_some(self.uses[0].first + default)
    }

    /// Makes what reads a variable wait for its validation too, so that a value that is refused causes no more errors.
    fn prefer_validations(&mut self) {
        for reader in 0..self.nodes.len() {
            // The node of a variable's validation follows the variable's own.
            let is_validation = |node: &usize| *node < self.nodes.len() && self.sort(*node) == Some(Sort::Validation);
            let validations = self.dependencies(reader).map(|read| read + 1).filter(is_validation);
            for validation in validations.filter(|validation| *validation != reader).collect::<Vec<_>>() {
                self.graph.add(reader, validation, Reason::Preferred);
            }
        }
    }

    /// The references and `depends_on` entries of a node, each with the node that it waits for.
    fn written_edges(&self, node: usize) -> impl Iterator<Item = (usize, &Edge)> {
        let written = self.site(node).map_or(&[][..], |site| &site.declaration.edges);
        self.graph.edges(node).filter_map(|(target, reason)| match reason {
            Reason::Written(index) => Some((target, &written[index as usize])),
            Reason::Implied | Reason::Preferred => None,
        })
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
                    sorting::sort_by_key(&mut stack[first..], |(dependency, _)| {
                        std::cmp::Reverse(self.visible(*dependency))
                    });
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
        sorting::sort(&mut nodes);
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
        if nodes.iter().any(|node| self.default_settings(*node).is_some_and(|settings| members.contains(&settings))) {
            problem =
                problem.note("a plugin's resource waits for its `default` settings, unless `provider` picks others");
        }
        if nodes.iter().any(|node| self.sort(*node) == Some(Sort::Module)) {
            problem = problem.note("everything in a module waits for what the module's block refers to");
        }
        problem.entity(self.address(start))
    }
}
