//! How a plugin plans a change and applies it, by the rules that the engine has for a Rust type.

use xcl_core::resource;
use xcl_core::run_time::{Segment, Source};

use super::service::{Job, Service, Typed};
use crate::engine::call::{Answer, Method};
use crate::plugin::protocol::messages::{
    ApplyRequest, ApplyResponse, AttributePath, Diagnostic, PlanRequest, PlanResponse,
};
use crate::plugin::protocol::normal::{map_members, without_unknown};
use crate::{Change, Decision, Value};

/// The private data of a plan whose change is only saved, and needs no call.
const NO_CALL: &[u8] = b"no call";

#[derive(Default)]
struct Planned {
    value: Value,
    /// The attributes whose change replaces the resource.
    replacing: Vec<String>,
    needs_no_call: bool,
}

impl Service {
    pub async fn plan(&self, request: PlanRequest) -> PlanResponse {
        let mut job = match self.job(&request.type_name) {
            Ok(job) => job,
            Err(diagnostics) => return PlanResponse { diagnostics, ..Default::default() },
        };
        let Planned { value, replacing, needs_no_call } = job.plan(&request).await.unwrap_or_default();
        PlanResponse {
            planned: job.send(&value),
            requires_replace: replacing
                .iter()
                .map(|name| AttributePath::of(&[Segment::Field(name.as_str().into())]))
                .collect(),
            private: if needs_no_call { NO_CALL.to_vec() } else { Vec::new() },
            diagnostics: job.diagnostics,
            is_legacy: false,
        }
    }

    pub async fn apply(&self, request: ApplyRequest) -> ApplyResponse {
        let mut job = match self.job(&request.type_name) {
            Ok(job) => job,
            Err(diagnostics) => return ApplyResponse { state: request.prior, diagnostics, ..Default::default() },
        };
        // After a failure the resource is as it was, unless a create has claimed it.
        let state = job.apply(&request).await.and_then(|state| job.send(&state)).or(request.prior);
        ApplyResponse { state, diagnostics: job.diagnostics, ..Default::default() }
    }
}

impl Job<'_> {
    fn changes(&self, prior: &Typed, entity: &Typed) -> Vec<Change> {
        resource::configured_changes(&self.service.caller.registry.schema, self.ty.sort, &prior.value, &entity.value)
    }

    async fn plan(&mut self, request: &PlanRequest) -> Option<Planned> {
        let (saved, config) = (self.receive(&request.prior)?, self.receive(&request.config)?);
        if config.is_null() {
            return Some(Planned::default());
        }
        let (schema, sort, entity) = (&self.service.caller.registry.schema, self.ty.sort, self.typed(&config)?);
        let anew = self.filled(&config, &resource::before_update(schema, sort, &entity.value, &Value::default()));
        if saved.is_null() {
            return Some(Planned { value: anew, ..Planned::default() });
        }
        let prior = self.typed(&saved)?;
        let changes = self.changes(&prior, &entity);
        let forcing = changes.iter().filter(|change| change.forces_replacement());
        let mut replacing: Vec<String> =
            forcing.filter_map(|change| change.path().split(['.', '[']).next()).map(String::from).collect();
        replacing.extend(prior.has_another_name(&entity).then(|| "name".to_owned()));
        if !replacing.is_empty() {
            return Some(Planned { value: anew, replacing, needs_no_call: false });
        }
        let Answer::Decided(decision, _) = self.call(Method::Changed, &prior, changes).await.0.answer.ok()? else {
            return None;
        };
        let planned = match decision {
            Decision::Replace => {
                let replacing = self.ty.shape.members().iter().map(|member| member.name.clone()).collect();
                Planned { value: anew, replacing, needs_no_call: false }
            }
            Decision::Update => {
                let value = self.filled(&config, &resource::before_update(schema, sort, &entity.value, &prior.value));
                Planned { value, ..Planned::default() }
            }
            Decision::NoChange => {
                let value =
                    self.filled(&config, &resource::with_computed(schema, sort, &entity.value, Some(&prior.value)));
                Planned { value: self.as_saved(&value, &saved), replacing: Vec::new(), needs_no_call: true }
            }
        };
        if decision != Decision::NoChange && planned.value == saved {
            let why =
                "the provider wants to change this resource, but no value changes, and the protocol cannot show that";
            self.diagnostics.push(Diagnostic::warning(why));
        }
        Some(planned)
    }

    /// A value with each attribute as it is saved, where the host takes that for a sign that the two mean the same.
    fn as_saved(&self, value: &Value, saved: &Value) -> Value {
        map_members(&self.ty.shape, value, saved, &|member, now, then| {
            let is_plain = member.blocks.is_none() && !member.is_nested && member.source != Source::Computed;
            (is_plain && now.is_known() && !now.is_null() && !then.is_null()).then(|| then.clone())
        })
    }

    async fn apply(&mut self, request: &ApplyRequest) -> Option<Value> {
        let (saved, planned) = (self.receive(&request.prior)?, self.receive(&request.planned)?);
        if planned.is_null() {
            let prior = self.typed(&saved)?;
            return self.call(Method::Destroy, &prior, Vec::new()).await.0.answer.ok().map(|_| Value::default());
        }
        if request.private == NO_CALL {
            return Some(planned);
        }
        let (schema, sort) = (&self.service.caller.registry.schema, self.ty.sort);
        let mut entity = self.typed(&without_unknown(&planned))?;
        if saved.is_null() {
            let (reply, has_claimed) = self.call(Method::Create, &entity, Vec::new()).await;
            let [before, after] = [&reply.before, &reply.after].map(|side| self.filled(&planned, side));
            return (reply.answer.is_ok() || has_claimed || before != after).then_some(after);
        }
        let prior = self.typed(&saved)?;
        let changes = self.changes(&prior, &entity);
        entity.value = resource::with_computed(schema, sort, &entity.value, Some(&prior.value));
        let (reply, _) = self.call(Method::Update { old: prior.value }, &entity, changes).await;
        reply.answer.ok().map(|_| self.filled(&planned, &reply.after))
    }
}
