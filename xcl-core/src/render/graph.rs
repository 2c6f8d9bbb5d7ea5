//! The dependency graph as the application sees it, and as DOT and Mermaid.

use std::fmt::Write;

use foldhash::{HashMap, HashSet};

use crate::base::address::{Address, Name};
use crate::base::sorting;
use crate::base::text::is_control;
use crate::run::Evaluation;
use crate::schema::Sort;

/// What refers to what: the enabled entities, variables, outputs and modules, and their references and
/// `depends_on` entries.
#[derive(Debug, Clone)]
pub struct Graph {
    nodes: Vec<Address>,
    edges: Vec<(usize, usize, String)>,
}

/// The graph of these nodes. An edge is the index of a reader, that of what it reads, and its attribute.
pub fn graph(nodes: Vec<Address>, mut edges: Vec<(usize, usize, String)>) -> Graph {
    sorting::sort(&mut edges);
    edges.dedup();
    Graph { nodes, edges }
}

/// The graph of what an evaluation found enabled. A repeated block is in it as a whole only where it is read so, and a
/// setting only where it reads something or is read.
pub fn graph_of(evaluation: &Evaluation) -> Graph {
    let is_drawn = |slot: &usize| {
        let sort = evaluation.declaration(*slot).map(|declaration| declaration.sort);
        evaluation.is_enabled(*slot)
            && sort
                .is_some_and(|sort| sort.is_in_result() || matches!(sort, Sort::Module | Sort::Local | Sort::Setting))
    };
    let mut shown: Vec<usize> = evaluation.ordered_slots().filter(is_drawn).collect();
    let sort = |slot: &usize| evaluation.sort(*slot);
    let readers = shown.iter().filter(|slot| sort(slot) != Some(Sort::Settings));
    let read: HashSet<usize> = readers.flat_map(|slot| evaluation.references(*slot)).map(|(to, _)| to).collect();
    shown.retain(|slot| match sort(slot) {
        None | Some(Sort::Settings) => read.contains(slot),
        Some(Sort::Setting) => read.contains(slot) || !evaluation.references(*slot).is_empty(),
        Some(_) => true,
    });
    let places: HashMap<usize, usize> = shown.iter().enumerate().map(|(place, slot)| (*slot, place)).collect();
    let mut edges = Vec::new();
    for (from, slot) in shown.iter().enumerate() {
        let references = evaluation.references(*slot).into_iter();
        edges.extend(references.filter_map(|(to, field)| Some((from, *places.get(&to)?, field.to_owned()))));
    }
    graph(shown.iter().map(|slot| evaluation.address(*slot)).collect(), edges)
}

/// One line of a drawing.
enum Stroke<'a> {
    Open(usize, String),
    Close,
    Node(usize, String),
    Edge(usize, usize, &'a str),
}

fn dot_text(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '&' => "&amp;".to_owned(),
        c if is_control(c) => ' '.into(),
        c => c.into(),
    };
    text.chars().map(escape).collect()
}

fn mermaid_text(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_alphanumeric() || " ._-".contains(c) { c.into() } else { format!("#{};", c as u32) })
        .collect()
}

impl Graph {
    /// Every node: dependencies first, then as written.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &Address> {
        self.nodes.iter()
    }

    /// Each edge: the reader, what it waits for, and the path of the attribute that says so.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = (&Address, &Address, &str)> {
        self.edges.iter().map(|(from, to, field)| (&self.nodes[*from], &self.nodes[*to], field.as_str()))
    }

    /// The graph in Graphviz's DOT language, with modules as clusters.
    pub fn to_dot(&self) -> String {
        self.draw("digraph xcl {\n  rankdir = RL;\n  node [shape = box];\n", "}\n", |stroke| match stroke {
            Stroke::Open(id, label) => format!("subgraph cluster_{id} {{ label = \"{}\";", dot_text(&label)),
            Stroke::Close => "}".to_owned(),
            Stroke::Node(id, label) => format!("n{id} [label = \"{}\"];", dot_text(&label)),
            Stroke::Edge(from, to, label) => format!("n{from} -> n{to} [label = \"{}\"];", dot_text(label)),
        })
    }

    /// The graph as a Mermaid flowchart, with modules as subgraphs.
    pub fn to_mermaid(&self) -> String {
        self.draw("flowchart RL\n", "", |stroke| match stroke {
            Stroke::Open(id, label) => format!("subgraph m{id}[\"{}\"]", mermaid_text(&label)),
            Stroke::Close => "end".to_owned(),
            Stroke::Node(id, label) => format!("n{id}[\"{}\"]", mermaid_text(&label)),
            Stroke::Edge(from, to, "") => format!("n{from} --> n{to}"),
            Stroke::Edge(from, to, label) => format!("n{from} -->|\"{}\"| n{to}", mermaid_text(label)),
        })
    }

    fn draw(&self, head: &str, foot: &str, write: impl Fn(Stroke<'_>) -> String) -> String {
        // A module's own block is drawn inside its cluster.
        let cluster = |address: &Address| -> Vec<Name> {
            address
                .modules
                .iter()
                .chain(Some(&address.name).filter(|_| address.type_name == "module"))
                .cloned()
                .collect()
        };
        let mut nodes: Vec<(Vec<Name>, usize)> =
            self.nodes.iter().enumerate().map(|(id, address)| (cluster(address), id)).collect();
        sorting::sort(&mut nodes);
        let (mut text, mut open, mut clusters) = (head.to_owned(), Vec::<Name>::new(), 0..);
        let mut line = |depth: usize, stroke| _ = writeln!(text, "{}{}", "  ".repeat(depth + 1), write(stroke));
        for (modules, id) in nodes.into_iter().map(|(modules, id)| (modules, Some(id))).chain([(Vec::new(), None)]) {
            while !modules.starts_with(&open) {
                open.pop();
                line(open.len(), Stroke::Close);
            }
            while open.len() < modules.len() {
                open.push(modules[open.len()].clone());
                line(
                    open.len() - 1,
                    Stroke::Open(
                        clusters.next().unwrap_or(0),
                        format!("module.{}", open.iter().map(Name::to_string).collect::<Vec<_>>().join(".")),
                    ),
                );
            }
            id.into_iter().for_each(|id| line(open.len(), Stroke::Node(id, self.nodes[id].to_string())));
        }
        self.edges.iter().for_each(|(from, to, field)| line(0, Stroke::Edge(*from, *to, field)));
        text + foot
    }
}
