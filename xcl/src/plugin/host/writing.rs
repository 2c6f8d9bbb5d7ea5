//! Planning a resource's change, and making it. An apply plans again, since it knows the values that the plan did not.

use xcl_core::resource::with_ignored;
use xcl_core::run_time::values::field;
use xcl_core::run_time::{Segment, spell};

use super::consistency::{broken_promise, differs_at, overruled};
use super::exchange::Exchange;
use super::proposal::{proposed, unplanned};
use super::saved::Resource;
use crate::engine::call::Answer;
use crate::plugin::protocol::Rpc;
use crate::plugin::protocol::messages::{
    ApplyRequest, ApplyResponse, Diagnostic, DynamicValue, PlanRequest, PlanResponse,
};
use crate::plugin::protocol::normal::{normal, without, without_unknown};
use crate::{Decision, Value};

/// What a plugin has planned.
#[derive(Default)]
struct Change {
    /// As the plugin was given it.
    config: Value,
    planned: Value,
    /// The same as the plugin has written it, and is to get it back.
    as_sent: Option<DynamicValue>,
    private: Vec<u8>,
    /// The paths that change, and cannot be updated.
    replacing: Vec<Vec<Segment>>,
    is_legacy: bool,
    warnings: Vec<Diagnostic>,
}

impl Exchange<'_> {
    pub async fn plan(&mut self, prior: Option<&Value>, is_replaced: bool) -> Result<Answer, String> {
        let (shape, none) = (&self.ty.shape, Value::default());
        let saved = prior.unwrap_or(&none);
        let has_settings = self.connect(&[self.entity, saved]).await?;
        let config = self.config(self.entity);
        let diagnostics = self.validate(&config).await?;
        self.report(&diagnostics)?;
        if !has_settings && prior.is_none() {
            let planned = without(shape, &unplanned(shape, &config), |member| member.is_write_only);
            self.after = self.entity_of(self.entity, &self.with_secrets(&planned, &config, &none));
            return Ok(Answer::Done);
        }
        let prior = if prior.is_some() { self.current(saved).await? } else { Resource::default() };
        // What is a secret now is not shown as it was before either.
        self.before = self.entity_of(saved, &self.with_secrets(&prior.state, &config, &none));
        self.keep_private(&prior);

        let nothing = Resource::default();
        let mut change = self.plan_change(&config, if is_replaced { &nothing } else { &prior }).await?;
        self.remarks.replacing = change.replacing.iter().map(spell).collect();
        let reason = change.replacing.first().map(|path| {
            let name = spell(path.iter().take(1));
            format!("`{name}` {}", if field(&change.planned, &name).is_known() { "changes" } else { "may change" })
        });
        let decision = match reason {
            Some(_) => Decision::Replace,
            None if change.planned == prior.state => Decision::NoChange,
            None => Decision::Update,
        };
        if decision == Decision::Replace {
            change = self.plan_change(&config, &nothing).await?;
        }
        self.report(&change.warnings)?;
        self.after = self.entity_of(self.entity, &change.planned);
        Ok(Answer::Decided(decision, reason))
    }

    async fn plan_change(&mut self, config: &Value, prior: &Resource) -> Result<Change, String> {
        let (shape, lifecycle) = (&self.ty.shape, &self.briefing.lifecycle);
        let ignoring = |value: &Value| {
            if prior.state.is_null() {
                value.clone()
            } else {
                normal(shape, &with_ignored(lifecycle, value, &prior.state))
            }
        };
        let config = self.config(&ignoring(config));
        let request = PlanRequest {
            type_name: self.ty.name.clone(),
            prior: self.send(&prior.state),
            proposed: self.send(&proposed(shape, &config.reveal(), &prior.state.reveal())),
            config: self.send(&config),
            private: prior.private.clone(),
        };
        let PlanResponse { planned: mut as_sent, requires_replace, private, diagnostics, is_legacy } =
            self.call(Rpc::Plan, request).await?;
        let (mut planned, fit) = self.receive(as_sent.as_ref(), &config, &prior.state);
        if diagnostics.iter().any(Diagnostic::is_error) {
            self.report(&diagnostics)?;
        }
        fit?;
        if planned.entries().is_none() {
            return Err(self.bad_answer("it plans no resource"));
        }
        if !is_legacy && let Some(name) = overruled(shape, &config, &prior.state, &planned) {
            return Err(self.bad_answer(&format!("it plans another `{name}` than is configured")));
        }
        // The old SDK may plan a change even where the configuration has the value that the resource has.
        if let Some(kept) = is_legacy.then(|| ignoring(&planned)).filter(|kept| *kept != planned) {
            planned = kept;
            as_sent = self.send(&planned);
        }
        let is_write_only = |path: &[Segment]| matches!(path, [Segment::Field(name)] if shape.member(name).is_some_and(|member| member.is_write_only));
        let mut replacing: Vec<_> = requires_replace.iter().map(|path| path.segments()).collect();
        replacing
            .retain(|path| !prior.state.is_null() && (is_write_only(path) || differs_at(path, &prior.state, &planned)));
        // The old SDK adds `id` to the paths that are the cause.
        replacing.sort_by_key(|path| (spell(path) == "id", spell(path)));
        Ok(Change { config, planned, as_sent, private, replacing, is_legacy, warnings: diagnostics })
    }

    /// Creates the resource, or updates the one that is saved as `old`.
    pub async fn write(&mut self, old: Option<&Value>) -> Result<Answer, String> {
        let shape = &self.ty.shape;
        self.connect_with_settings(&[self.entity]).await?;
        old.into_iter().for_each(|old| self.see(old));
        let config = self.config(self.entity);
        // The plan has had the warnings.
        let mut diagnostics = self.validate(&config).await?;
        diagnostics.retain(Diagnostic::is_error);
        self.report(&diagnostics)?;
        let prior = if let Some(old) = old { self.current(old).await? } else { Resource::default() };
        let change = self.plan_change(&config, &prior).await?;
        if let Some(path) = change.replacing.first() {
            return Err(self.bad_answer(&format!(
                "it has planned an update, and now wants a replacement for `{}`",
                spell(path.iter().take(1))
            )));
        }
        // The old SDK changes configured values, which a plan that could not ask it has shown as they are written.
        let is_checked = old.is_some() || !change.is_legacy;
        if let Some(path) = broken_promise(shape, &self.briefing.foreseen, &change.planned).filter(|_| is_checked) {
            return Err(self.bad_answer(&format!("it now plans another `{path}` than the plan has shown")));
        }
        if change.planned == prior.state {
            self.after = self.entity_of(self.entity, &change.planned);
            self.keep_private(&prior);
            return Ok(Answer::Done);
        }
        self.apply(&prior.state, change).await
    }

    /// Whatever the plugin says that it has made goes into the reply, also with an error.
    async fn apply(&mut self, prior: &Value, change: Change) -> Result<Answer, String> {
        let Change { config, planned, as_sent, private, .. } = change;
        let request = ApplyRequest {
            type_name: self.ty.name.clone(),
            prior: self.send(prior),
            planned: as_sent,
            config: self.send(&config),
            private,
        };
        let ApplyResponse { state, private, diagnostics, is_legacy } = self.call(Rpc::Apply, request).await?;
        let (mut state, fit) = self.receive(state.as_ref(), &config, prior);
        let is_known = state.is_known();
        let reported = self.report(&diagnostics);
        // It has made something that cannot be read, of which the plan says most.
        if state.entries().is_none() && reported.is_ok() && (fit.is_err() || !is_known) {
            state = planned.clone();
        }
        if state.entries().is_some() {
            let made = Resource { state: normal(&self.ty.shape, &without_unknown(&state)), private };
            self.after = self.entity_of(self.entity, &made.state);
            self.keep_private(&made);
        }
        reported.and(fit)?;
        match broken_promise(&self.ty.shape, &planned, &state).filter(|_| !is_legacy) {
            _ if state.is_null() => Err(self.bad_answer("it has succeeded, and returns no resource")),
            _ if !is_known => Err(self.bad_answer("a value is still unknown after the apply")),
            Some(path) => Err(self.bad_answer(&format!("`{path}` is not what it has planned"))),
            None => Ok(Answer::Done),
        }
    }

    pub async fn destroy(&mut self) -> Result<Answer, String> {
        self.has_block = false;
        self.connect_with_settings(&[self.entity]).await?;
        let Resource { state, mut private } = self.current(self.entity).await?;
        let (type_name, prior, null) = (self.ty.name.clone(), self.send(&state), self.send(&Value::default()));
        if self.plugin.capabilities.plans_destroys {
            let request = PlanRequest {
                type_name: type_name.clone(),
                prior: prior.clone(),
                proposed: null.clone(),
                config: null.clone(),
                private,
            };
            let planned: PlanResponse = self.call(Rpc::Plan, request).await?;
            self.report(&planned.diagnostics)?;
            private = planned.private;
        }
        let request = ApplyRequest { type_name, prior, planned: null.clone(), config: null, private };
        let response: ApplyResponse = self.call(Rpc::Apply, request).await?;
        let (left, fit) = self.receive(response.state.as_ref(), &state, &state);
        self.report(&response.diagnostics).and(fit)?;
        if left.is_null() {
            Ok(Answer::Done)
        } else {
            Err(self.bad_answer("the resource is still there after its destroy"))
        }
    }
}
