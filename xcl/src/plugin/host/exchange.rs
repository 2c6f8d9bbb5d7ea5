//! What the calls to a plugin share that together answer one call of the engine.

use std::sync::Arc;

use prost::Message;
use xcl_core::diagnostic::{Code, Problem};
use xcl_core::run_time::values::{self, field};
use xcl_core::run_time::{PROVIDER, Source, spell};

use super::run::{CAPABILITIES, Run, Started};
use super::{Plugin, Type, secrets};
use crate::engine::call::{Answer, Briefing, Place, Remarks, Reply};
use crate::plugin::protocol::Rpc;
use crate::plugin::protocol::codec::Codec;
use crate::plugin::protocol::messages::{Diagnostic, Diagnostics, DynamicValue, ValidateRequest};
use crate::plugin::protocol::normal::{normal, without};
use crate::{Address, Context, Value};

pub(super) struct Exchange<'a> {
    pub plugin: &'a Plugin,
    pub ty: &'a Type,
    pub cx: &'a Context,
    /// As it is configured; in a read and a destroy, as it is saved.
    pub entity: &'a Value,
    pub briefing: &'a Briefing,
    run: Arc<Run>,
    process: Option<Arc<Started>>,
    settings: Value,
    codec: Codec,
    /// Whether the engine has a block to report further problems at. If not, all errors are one message.
    pub has_block: bool,
    /// For the reply, which has them even if the call fails or is dropped.
    pub before: Value,
    pub after: Value,
    pub remarks: Remarks,
}

impl<'a> Exchange<'a> {
    pub fn new(plugin: &'a Plugin, ty: &'a Type, cx: &'a Context, entity: &'a Value, briefing: &'a Briefing) -> Self {
        let (process, settings, codec, before, after, remarks) = Default::default();
        Exchange {
            plugin,
            ty,
            cx,
            entity,
            briefing,
            run: plugin.run(),
            process,
            settings,
            codec,
            has_block: true,
            before,
            after,
            remarks,
        }
    }

    /// `has_ended` is false if the exchange was dropped for taking too long.
    pub fn into_reply(self, answer: Result<Answer, String>, has_ended: bool) -> Reply {
        let answer = answer.map_err(|message| match self.process.as_ref().filter(|_| !has_ended) {
            Some(process) => format!("{message}: {}", process.connection.failure("has not stopped")),
            None => message,
        });
        self.cx.reporter.conclude();
        Reply { answer, before: self.before, after: self.after, remarks: self.remarks }
    }

    /// What an entity's `provider` holds: a reference, null for empty settings, or an unknown value.
    pub fn settings_of(&self, entity: &Value) -> Value {
        if self.is_plugins(PROVIDER) { Value::default() } else { field(entity, PROVIDER).clone() }
    }

    /// Starts to use the process with the settings of the first of these entities whose settings are known. It is false
    /// if none's are, and the process then has no settings.
    pub async fn connect(&mut self, entities: &[&Value]) -> Result<bool, String> {
        let known =
            entities.iter().filter(|entity| !entity.is_null()).find_map(|entity| match self.settings_of(entity) {
                none if none.is_null() => Some((None, values::object::<&str>([]))),
                reference => values::address(&reference)
                    .and_then(|address| Some((Some(address.clone()), self.cx.value(&address)?.clone()))),
            });
        let process = self.run.process(self.plugin, known.as_ref().map(|(_, settings)| settings)).await?;
        let diagnostics = process.take_diagnostics();
        self.process = Some(process);
        entities.iter().for_each(|entity| self.see(entity));
        let Some((address, settings)) = known else { return Ok(false) };
        self.settings = normal(&self.plugin.settings, &settings);
        let name = &self.plugin.program.name;
        self.report_about(address.as_ref().unwrap_or(self.cx.address()), &diagnostics).map_err(
            |message| match &address {
                Some(address) => format!("the plugin `{name}` refuses {address}: {message}"),
                None => format!(
                    "the plugin `{name}` needs settings, in a block `{PROVIDER} \"{name}\" \"default\"`: {message}"
                ),
            },
        )?;
        Ok(true)
    }

    /// Like `connect`, for a call that needs the settings.
    pub async fn connect_with_settings(&mut self, entities: &[&Value]) -> Result<(), String> {
        let unknown = "the settings of its provider are neither configured nor in state";
        if self.connect(entities).await? { Ok(()) } else { Err(unknown.to_owned()) }
    }

    /// Makes a call, unless a value for it could not be written or the run is cancelled.
    pub async fn call<Q, A>(&mut self, rpc: Rpc, request: Q) -> Result<A, String>
    where
        Q: Message + 'static,
        A: Message + Default + 'static,
    {
        self.codec
            .check()
            .map_err(|why| format!("a value does not fit the plugin `{}`: {why}", self.plugin.program.name))?;
        let process = self.process.as_ref().filter(|_| !self.cx.cancellation().is_cancelled());
        process.ok_or("it was cancelled before it began")?.connection.call(rpc, request, self.cx.cancellation()).await
    }

    pub fn send(&mut self, state: &Value) -> Option<DynamicValue> {
        self.codec.write(&self.ty.shape, state)
    }

    /// What the plugin has returned, as far as it fits, and the error if it does not. `given` is what it was made from.
    pub fn receive(
        &mut self,
        returned: Option<&DynamicValue>,
        given: &Value,
        prior: &Value,
    ) -> (Value, Result<(), String>) {
        let shape = &self.ty.shape;
        let state = without(shape, &self.codec.read(shape, returned), |member| member.is_write_only);
        let state = self.with_secrets(&state, given, prior);
        self.see(&state);
        (state, self.codec.check().map_err(|why| self.bad_answer(&why)))
    }

    /// A state with the secrets that it has from `given`, from `prior` and from the settings.
    pub fn with_secrets(&self, state: &Value, given: &Value, prior: &Value) -> Value {
        secrets::mark(&self.ty.shape, state, given, &[prior, &self.settings])
    }

    /// Hides the secrets of a value in all that the plugin says from now on.
    pub fn see(&self, value: &Value) {
        self.cx.reporter.see([value.clone()]);
        self.process.iter().for_each(|process| process.connection.log().see(value));
    }

    fn hide(&self, text: &str) -> String {
        let text = self.cx.reporter.hide(text);
        self.process.as_ref().map(|process| process.connection.log().hide_plain(&text)).unwrap_or(text)
    }

    pub fn bad_answer(&self, why: &str) -> String {
        format!("the plugin `{}` has given a bad answer: {why}", self.plugin.program.name)
    }

    /// Passes on a plugin's warnings and further errors. The result is its first error.
    pub fn report(&mut self, diagnostics: &[Diagnostic]) -> Result<(), String> {
        self.report_about(self.cx.address(), diagnostics)
    }

    fn report_about(&mut self, address: &Address, diagnostics: &[Diagnostic]) -> Result<(), String> {
        let mut errors = Vec::new();
        for diagnostic in diagnostics {
            let path =
                self.hide(&diagnostic.attribute.as_ref().map(|path| spell(&path.segments())).unwrap_or_default());
            let text = self.hide(&diagnostic.text());
            let problem = Problem::new(Code::Provider, format!("{address}: {text}"));
            let place = Place(Some((address.clone(), path)));
            match (diagnostic.is_error(), self.has_block) {
                (true, _) if errors.is_empty() => {
                    self.remarks.place = place;
                    errors.push(text);
                }
                (true, true) => self.remarks.problems.push(place.applied_to(problem)),
                (true, false) => errors.push(text),
                (false, true) => self.remarks.problems.push(place.applied_to(problem.warning())),
                (false, false) => self.cx.warn(text),
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(errors.join("; ")) }
    }

    /// What the plugin is given of a configured value.
    pub fn config(&self, entity: &Value) -> Value {
        without(&self.ty.shape, entity, |member| member.source == Source::Computed)
    }

    /// The plugin's own validation of a configuration.
    pub async fn validate(&mut self, config: &Value) -> Result<Vec<Diagnostic>, String> {
        let rpc = if self.ty.is_lookup { Rpc::ValidateLookup } else { Rpc::ValidateResource };
        let capabilities = CAPABILITIES.filter(|_| !self.ty.is_lookup);
        let request = ValidateRequest { type_name: self.ty.name.clone(), config: self.send(config), capabilities };
        Ok(self.call::<_, Diagnostics>(rpc, request).await?.diagnostics)
    }

    /// An entity that has the language's own fields of `template`, and the plugin's of `state`.
    pub fn entity_of(&self, template: &Value, state: &Value) -> Value {
        let own = template.entries().into_iter().flatten().filter(|(key, _)| !self.is_plugins(key));
        values::object(own.chain(state.entries().into_iter().flatten()).map(|(key, part)| (key, part.clone())))
    }

    /// Whether a key of an entity is the plugin's, now or in an earlier version.
    pub fn is_plugins(&self, key: &str) -> bool {
        self.ty.shape.member(key).is_some() || !(values::is_built_in(key) || key == PROVIDER)
    }
}
