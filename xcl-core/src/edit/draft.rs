//! One file that is being changed. Each change is read back, and is kept only if every other value is as it was.

use std::path::{Path, PathBuf};

use super::literal::Style;
use super::route::{Step, StepKind};
use super::text::{Splice, Text};
use super::tree::{self, Found, Member, Node, Shape};
use super::{hcl, toml, yaml};
use crate::base::format::{Format, is_language_file};
use crate::base::limits::Limits;
use crate::base::source::Source;
use crate::diagnostic::{Code, Error, Problem};
use crate::schema::Schema;

/// A file with the changes so far.
pub struct Draft {
    /// Its path, as it was named.
    pub path: PathBuf,
    /// What it held; `None` if it does not exist.
    pub original: Option<String>,
    /// What it holds now.
    pub text: String,
    /// A change may have written a secret.
    pub may_hold_secret: bool,
    limits: Limits,
    tree: Node,
}

fn parse(path: &Path, text: &str, limits: &Limits) -> Result<Node, Error> {
    tree::parse(Source::new(Some(path.to_owned()), path, 0, text.to_owned()), limits)
}

impl Draft {
    /// It fails if the file has a syntax error.
    pub(super) fn new(path: PathBuf, original: Option<String>, limits: &Limits) -> Result<Draft, Error> {
        let text = original.clone().unwrap_or_default();
        let tree = parse(&path, &text, limits)?;
        Ok(Draft { path, original, text, may_hold_secret: false, limits: limits.clone(), tree })
    }

    pub(super) fn style<'a>(&self, schema: &'a Schema) -> Style<'a> {
        let format = Format::of_path(&self.path);
        Style { schema, format, is_data: format != Format::Hcl && !is_language_file(&self.path) }
    }

    fn source(&self) -> Text<'_> {
        Text { all: &self.text, format: Format::of_path(&self.path) }
    }

    /// How many of the steps it has written already.
    pub(super) fn depth(&self, steps: &[Step]) -> usize {
        self.tree.find(steps).steps
    }

    fn refuse(&self, why: &str) -> Problem {
        Problem::new(Code::Edit, format!("cannot edit {}: {why}", self.path.display()))
    }

    /// Writes the text of a value, with the tables or blocks that are missing on the way to it.
    pub(super) fn set(&mut self, style: Style<'_>, steps: &[Step], value: &str) -> Result<(), Problem> {
        let (text, found) = (self.source(), self.tree.find(steps));
        let is_spread_out = |(_, member): &(&Node, &Member)| {
            member.is_block() || (text.format == Format::Toml && !toml::is_pair(text, member))
        };
        if found.steps == steps.len() && found.chain.last().is_some_and(is_spread_out) {
            self.remove(steps)?;
            return self.set(style, steps, value);
        }
        let (splices, changed) = self.splices_to_set(style, found, steps, value)?;
        self.keep(splices, &changed, |tree| tree.find(steps).steps == steps.len())
    }

    /// The splices, and the path of all that they may change.
    fn splices_to_set(
        &self,
        style: Style<'_>,
        mut found: Found<'_>,
        steps: &[Step],
        value: &str,
    ) -> Result<(Vec<Splice>, Vec<String>), Problem> {
        let text = self.source();
        // A key that a YAML table has through `<<` is overridden by one of its own.
        if let Some((holder, _)) = found.chain.pop_if(|(holder, member)| {
            text.format == Format::Yaml && found.steps == steps.len() && !yaml::is_own(holder, member)
        }) {
            (found.node, found.steps) = (holder, found.steps - 1);
        }
        let (node, missing) = (found.node, &steps[found.steps..]);
        let mut changed = words(&found.chain);
        if missing.iter().any(|step| matches!(step.kind, StepKind::Index(_)))
            || (node.shape == Shape::List && !missing.is_empty())
        {
            return Err(self.refuse("its list has no such element").note("set the list as a whole"));
        }
        let replacement = match (&node.shape, missing.first()) {
            (_, None) | (Shape::Null, _) => style.nested(missing, value),
            (Shape::Scalar(_), Some(step)) if step.name == step.shorthand => style.nested(missing, value),
            (Shape::Scalar(_), Some(step)) if !step.shorthand.is_empty() => {
                let kept = style.entry(&step.shorthand, &text.all[node.range.clone()]);
                format!("{{ {kept}, {} }}", style.entry(&step.name, &style.nested(&missing[1..], value)))
            }
            (Shape::Table | Shape::Body, Some(step)) => {
                changed.extend(missing.iter().map(|step| step.name.to_string()));
                let entry = style.entry(&step.name, &style.nested(&missing[1..], value));
                let splices = match text.format {
                    _ if node.shape == Shape::Body => {
                        vec![hcl::add(text, style, node, found.chain.is_empty(), missing, value)]
                    }
                    _ if text.is_bracketed(node) => text.add_in_braces(node, &entry),
                    Format::Toml => vec![toml::add(text, style, &found, missing, value)],
                    Format::Yaml => vec![yaml::add(text, style, node, missing, value)],
                    Format::Json if node.range.is_empty() => vec![text.append(&format!("{{\n  {entry}\n}}"), false)],
                    _ => Vec::new(),
                };
                return Ok((splices, changed));
            }
            _ => {
                return Err(self.refuse("what holds this value is not written key by key").note("set that as a whole"));
            }
        };
        let splice = match found.chain.last() {
            Some((holder, member)) if text.format == Format::Yaml && holder.shape == Shape::Table => {
                yaml::replace(text, member, &replacement)
            }
            Some((_, member)) => (node.range.start..text.end(member), replacement),
            None => return Err(self.refuse("it is no table of keys and values")),
        };
        Ok((vec![splice], changed))
    }

    /// Removes what the steps lead to, if it is there. A field of many blocks loses them all.
    pub(super) fn remove(&mut self, steps: &[Step]) -> Result<(), Problem> {
        loop {
            let (text, found) = (self.source(), self.tree.find(steps));
            let Some((&(holder, member), outer)) = found.chain.split_last().filter(|_| found.steps == steps.len())
            else {
                return Ok(());
            };
            let is_whole_field = steps.last().is_some_and(|step| matches!(step.kind, StepKind::Block { .. }));
            let mut splices = Vec::new();
            match text.format {
                _ if member.is_block() && is_whole_field => {
                    let blocks = holder.members.iter().filter(|other| other.key == member.key);
                    splices.extend(blocks.map(|block| text.delete(block.head.start..text.end(block))));
                }
                _ if holder.shape == Shape::Body => splices.push(text.delete(member.head.start..text.end(member))),
                _ if text.is_bracketed(holder) => splices = text.remove_in_brackets(holder, member),
                Format::Toml => toml::remove(text, member, &mut splices),
                Format::Yaml => splices = yaml::remove(text, outer.last().map(|(_, owner)| *owner), holder, member),
                _ => {}
            }
            // The later elements of a list move up, and the next of them must not be removed too.
            let is_element =
                holder.shape == Shape::List || steps.last().is_some_and(|step| matches!(step.kind, StepKind::Index(_)));
            let mut changed = words(if holder.shape == Shape::List { outer } else { &found.chain });
            changed.truncate(changed.len() - if is_whole_field { member.labels.len() } else { 0 });
            let is_block = member.is_block();
            self.keep(splices, &changed, |tree| is_element || is_block || tree.find(steps).steps < steps.len())?;
            if is_element || !is_block {
                return Ok(());
            }
        }
    }

    /// Adds whole blocks of HCL at the end.
    pub(super) fn append(&mut self, steps: &[Step], blocks: &str) -> Result<(), Problem> {
        let changed: Vec<String> = steps.iter().map(|step| step.name.to_string()).collect();
        self.keep(vec![self.source().append(blocks.trim_end(), true)], &changed, |_| true)
    }

    /// Makes the splices, if the result `is_done` and differs only at the path `changed`.
    fn keep(
        &mut self,
        splices: Vec<Splice>,
        changed: &[String],
        is_done: impl Fn(&Node) -> bool,
    ) -> Result<(), Problem> {
        let text = self.source().spliced(splices);
        let changed: Vec<&str> = changed.iter().map(String::as_str).collect();
        let tree = parse(&self.path, &text, &self.limits).ok().filter(is_done);
        let why = match &tree {
            Some(tree) if tree.leaves(&text, &changed) == self.tree.leaves(&self.text, &changed) => None,
            Some(_) => Some("another value would change too"),
            None => Some("this place is written in a form that has to be changed by hand"),
        };
        let (Some(tree), None) = (tree, why) else {
            let problem = self.refuse(why.unwrap_or_default());
            let has_aliases = self.source().format == Format::Yaml && self.text.contains('*');
            return Err(if has_aliases {
                problem.note("an anchor may share this value with another place")
            } else {
                problem
            });
        };
        (self.text, self.tree) = (text, tree);
        Ok(())
    }
}

/// The path of the last member of a chain, as the file spells it.
fn words(chain: &[(&Node, &Member)]) -> Vec<String> {
    chain.iter().flat_map(|(_, member)| member.words()).map(String::from).collect()
}
