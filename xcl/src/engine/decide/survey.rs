//! Evaluates a configuration as state has its resources, without reading or deciding any of them.
//!
//! That gives a destroy its providers' settings, and tells a plan with targets which instances they need.

use std::collections::HashSet;

use xcl_core::program::Program;
use xcl_core::resource::Selection;
use xcl_core::run::{Evaluation, Purpose};
use xcl_core::schema::Sort;

use super::intent::Configuration;
use super::reader::{Lookups, Reader};
use crate::engine::call::Reply;
use crate::engine::directory::Directory;
use crate::engine::plan::Scope;
use crate::engine::schedule::closure;
use crate::engine::state::records::State;
use crate::engine::traversal::{Traversal, Visit};
use crate::engine::walk::{Ending, Job, Tasks, Walker};
use crate::{Address, Engine, Error};

pub(super) struct Survey<'a> {
    pub reader: Reader<'a>,
    /// The resources whose blocks say `prevent_destroy = true`.
    pub guarded: HashSet<Address>,
}

impl Tasks for Survey<'_> {
    fn next(&mut self, _: &mut State) -> Option<Job> {
        let reader = &mut self.reader;
        loop {
            match reader.traversal.next()? {
                Visit::Blocked(_) => {}
                Visit::Other(slot) => reader.pass(slot),
                Visit::Entity(entity) if reader.directory.paths.schema.is_resource(entity.sort) => {
                    let lifecycle = reader.traversal.evaluation.lifecycle(entity.slot);
                    if lifecycle.is_some_and(|lifecycle| lifecycle.prevent_destroy == Some(true)) {
                        self.guarded.insert(entity.address.clone());
                    }
                    if !reader.directory.is_saved(&entity.address) {
                        reader.mark_pending(entity.slot);
                    }
                    reader.leave(&entity);
                }
                Visit::Entity(entity) => {
                    if let Some(job) = reader.visit(entity) {
                        return Some(job);
                    }
                }
            }
        }
    }

    fn finish(&mut self, slot: usize, reply: Reply, _: &mut State) -> Ending {
        self.reader.finish(slot, &reply).unwrap_or(Ending::Succeeded)
    }
}

impl Engine {
    pub(super) async fn survey<'a>(
        &'a self,
        configuration: &Configuration,
        nodes: Option<HashSet<usize>>,
        directory: &'a Directory,
        state: &mut State,
    ) -> Result<Survey<'a>, Error> {
        let traversal = Traversal::new(&configuration.program, &directory.paths, Purpose::Rehearse, nodes);
        let mut survey =
            Survey { reader: Reader::new(self, traversal, directory, Lookups::new()), guarded: HashSet::new() };
        self.walk_to_plan(&mut survey, state).await?;
        survey.reader.traversal.evaluation.conclude()?;
        Ok(survey)
    }

    /// Makes the calls of some tasks, and commits nothing.
    pub(super) async fn walk_to_plan(&self, tasks: &mut dyn Tasks, state: &mut State) -> Result<(), Error> {
        Walker::new(self, &self.loader.registry, None).walk(tasks, state).await;
        if self.cancellation.is_cancelled() { Err(crate::engine::cancelled().into_error()) } else { Ok(()) }
    }

    /// What the targets need of a configuration, and the lookups that were read to find that out.
    pub(super) async fn scope(
        &self,
        configuration: &Configuration,
        targets: &Selection,
        directory: &Directory,
        state: &mut State,
    ) -> Result<(Scope, Lookups), Error> {
        if targets.is_empty() {
            return Ok(Default::default());
        }
        let program = &configuration.program;
        let nodes = closure(targeted_nodes(program, targets), |node| program.dependencies(node).collect());
        let reader = self.survey(configuration, Some(nodes.clone()), directory, state).await?.reader;
        let excluded = needless_instances(&reader.traversal.evaluation, &nodes, targets);
        Ok((Scope { nodes: Some(nodes), excluded, ..Scope::default() }, reader.lookups))
    }
}

fn is_addressed(sort: Option<Sort>) -> bool {
    matches!(sort, Some(Sort::Entity(_) | Sort::Output))
}

/// The blocks of which the targets name some instance.
pub(super) fn targeted_nodes(program: &Program, targets: &Selection) -> Vec<usize> {
    let blocks = targets.without_keys();
    let nodes = program.order().iter().copied().filter(|node| is_addressed(program.sort(*node)));
    nodes.filter(|node| blocks.contains(&program.address(*node))).collect()
}

/// The entities and outputs of these nodes that no target is or waits for.
fn needless_instances(evaluation: &Evaluation, nodes: &HashSet<usize>, targets: &Selection) -> HashSet<Address> {
    let slots = nodes.iter().flat_map(|node| evaluation.slots(*node));
    let slots: Vec<usize> = slots.filter(|slot| is_addressed(evaluation.sort(*slot))).collect();
    let is_target = |slot: &usize| targets.contains(&evaluation.address(*slot));
    // An `import` block is evaluated whole, whichever of its resources are targets.
    let imports = nodes.iter().filter(|node| evaluation.program().sort(**node) == Some(Sort::Import));
    let first = slots.iter().copied().filter(is_target).chain(imports.flat_map(|node| evaluation.slots(*node)));
    let needed = closure(first.collect(), |slot| evaluation.dependencies(slot));
    slots.into_iter().filter(|slot| !needed.contains(slot)).map(|slot| evaluation.address(slot)).collect()
}
