//! The answers of a plugin, but for planning and applying.

use xcl_core::resource;
use xcl_core::run_time::values::{self, field};
use xcl_core::run_time::{self, DescribedType, Fault, Shape, Source};

use super::catalog::{Catalog, served_version};
use crate::engine::call::{Answer, Method, Reply};
use crate::engine::direct::{Caller, Request};
use crate::plugin::protocol::codec::Codec;
use crate::plugin::protocol::json;
use crate::plugin::protocol::messages::*;
use crate::plugin::protocol::normal::{map_members, normal};
use crate::{Address, CancellationToken, Change, Registry, Value};

pub(super) struct Service {
    pub caller: Caller,
    catalog: Catalog,
    /// What each `Ref` names.
    settings: Option<Address>,
    stop: CancellationToken,
}

/// One call of the host about one type. A step that gives `None` has added its error to the diagnostics.
pub(super) struct Job<'a> {
    pub service: &'a Service,
    pub ty: &'a DescribedType,
    codec: Codec,
    pub diagnostics: Vec<Diagnostic>,
}

/// A value of the host's as the entity that a provider is given.
pub(super) struct Typed {
    address: Address,
    pub value: Value,
}

impl Typed {
    pub fn has_another_name(&self, other: &Typed) -> bool {
        self.address != other.address
    }
}

fn diagnostic(Fault { path, message, is_warning, .. }: Fault) -> Diagnostic {
    let diagnostic = if is_warning { Diagnostic::warning(message) } else { Diagnostic::error(message) };
    Diagnostic { attribute: (!path.is_empty()).then(|| AttributePath::of(&path)), ..diagnostic }
}

impl Job<'_> {
    pub fn fail<T>(&mut self, message: impl Into<String>) -> Option<T> {
        self.diagnostics.push(Diagnostic::error(message));
        None
    }

    pub fn receive(&mut self, value: &Option<DynamicValue>) -> Option<Value> {
        let value = self.codec.read(&self.ty.shape, value.as_ref());
        self.codec
            .check()
            .map_or_else(|why| self.fail(format!("the host has sent a bad value: {why}")), |()| Some(value))
    }

    /// What does not fit is sent as null, with an error.
    pub fn send(&mut self, value: &Value) -> Option<DynamicValue> {
        let sent = self.codec.write(&self.ty.shape, value);
        let fault = self.codec.check().err();
        self.diagnostics
            .extend(fault.map(|why| Diagnostic::error(format!("the provider set a value that cannot be sent: {why}"))));
        sent
    }

    /// The entity, with all that is wrong with it.
    fn fit(&self, given: &Value) -> (Typed, Vec<Fault>) {
        let Service { caller, settings, .. } = self.service;
        let (address, value, faults) =
            run_time::entity(&caller.registry.schema, self.ty.sort, given, settings.as_ref());
        (Typed { address, value }, faults)
    }

    /// Warnings and validators count only when a configuration is validated. A resource that exists may have drifted to
    /// what a validator refuses, and must still be read, updated and destroyed.
    pub fn typed(&mut self, given: &Value) -> Option<Typed> {
        let (typed, mut faults) = self.fit(given);
        faults.retain(|fault| !fault.is_warning && !fault.is_from_validator);
        let is_sound = faults.is_empty();
        self.diagnostics.extend(faults.into_iter().map(diagnostic));
        is_sound.then_some(typed)
    }

    fn validate(&mut self, config: &Option<DynamicValue>) {
        let faults = self.receive(config).filter(|config| config.entries().is_some()).map(|config| self.fit(&config).1);
        self.diagnostics.extend(faults.into_iter().flatten().map(diagnostic));
    }

    /// Calls the provider, and gives its reply and whether it has claimed its resource.
    pub async fn call(&mut self, method: Method, entity: &Typed, changes: Vec<Change>) -> (Reply, bool) {
        let (address, sort, cancellation) = (&entity.address, self.ty.sort, self.service.stop.child_token());
        let outcome = self
            .service
            .caller
            .call(Request { method, address, sort, entity: entity.value.clone(), changes, cancellation })
            .await;
        self.diagnostics.extend(outcome.warnings.into_iter().map(Diagnostic::warning));
        self.diagnostics.extend(outcome.reply.answer.as_ref().err().map(Diagnostic::error));
        (outcome.reply, outcome.has_claimed)
    }

    /// A configuration with the computed fields and the defaults of its entity. All else stays as the host has spelt it,
    /// since the host insists on that.
    pub fn filled(&self, config: &Value, entity: &Value) -> Value {
        let filled = map_members(&self.ty.shape, config, entity, &|member, configured, own| match member.source {
            Source::Computed => Some(own.clone()),
            Source::Either if configured.is_null() => Some(own.clone()),
            _ => None,
        });
        normal(&self.ty.shape, &filled)
    }

    async fn read(&mut self, saved: &Option<DynamicValue>) -> Option<Value> {
        let saved = self.receive(saved)?;
        let entity = self.typed(&saved)?;
        let (reply, _) = self.call(Method::Read, &entity, Vec::new()).await;
        let [before, after] = [&reply.before, &reply.after].map(|side| normal(&self.ty.shape, side));
        Some(if reply.answer.ok()? == Answer::Gone {
            Value::default()
        } else {
            resource::with_drift(&saved, &before, &after)
        })
    }

    async fn look_up(&mut self, config: &Option<DynamicValue>) -> Option<Value> {
        let config = self.receive(config)?;
        let entity = self.typed(&config)?;
        let (reply, _) = self.call(Method::Read, &entity, Vec::new()).await;
        reply.answer.ok()?;
        let with_defaults = self.filled(&config, &entity.value);
        Some(self.filled(&with_defaults, &reply.after))
    }

    fn upgrade(&mut self, request: &UpgradeRequest) -> Option<Value> {
        let shape = &self.ty.shape;
        let Some(saved) = request.state.as_ref().and_then(|state| json::read(shape, &state.json)) else {
            return self.fail("the saved resource cannot be read");
        };
        if request.version > served_version(self.ty) {
            return self.fail("a newer version of this plugin has saved the resource; use that version");
        }
        if request.version == served_version(self.ty) && is_whole(shape, &saved) {
            return Some(saved);
        }
        let saved = map_members(shape, &saved, &Value::default(), &|member, part, _| {
            member.is_secret.then(|| values::secret(part.clone()))
        });
        let version = u32::try_from(request.version + 1).unwrap_or(1);
        let upgraded = run_time::upgraded(&self.service.caller.registry.schema, self.ty.sort, &saved, version);
        upgraded.map_or_else(|why| self.fail(format!("cannot upgrade the saved resource: {why}")), Some)
    }
}

/// Whether a value has just the members of its shape, at every depth.
fn is_whole(shape: &Shape, value: &Value) -> bool {
    match (shape, value.entries()) {
        (Shape::Object(members), Some(entries)) => {
            entries.len() == members.len()
                && members.iter().all(|member| {
                    value.get(&member.name).is_some() && is_whole(&member.shape, field(value, &member.name))
                })
        }
        _ => shape.element().is_none_or(|inner| values::parts(value).iter().all(|part| is_whole(inner, part))),
    }
}

impl Service {
    /// The error has a sentence for each thing that cannot be served.
    pub fn new(name: &str, registry: Registry) -> Result<Service, Vec<String>> {
        let catalog = Catalog::of(name, &registry)?;
        let settings =
            catalog.settings.as_ref().map(|ty| run_time::entity(&registry.schema, ty.sort, &Value::default(), None).0);
        Ok(Service { caller: Caller::new(registry), catalog, settings, stop: CancellationToken::new() })
    }

    fn job_for<'a>(&'a self, ty: &'a DescribedType) -> Job<'a> {
        Job { service: self, ty, codec: Codec::default(), diagnostics: Vec::new() }
    }

    /// The error is the diagnostics to answer with.
    pub fn job(&self, type_name: &str) -> Result<Job<'_>, Vec<Diagnostic>> {
        let unknown = || vec![Diagnostic::error(format!("this plugin has no type `{type_name}`"))];
        self.catalog.types.get(type_name).map(|ty| self.job_for(ty)).ok_or_else(unknown)
    }

    pub fn schema(&self) -> ProviderSchema {
        self.catalog.schema(&self.caller.registry)
    }

    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub fn validate_settings(&self, request: ValidateSettingsRequest) -> ValidateSettingsResponse {
        let Some(mut job) = self.catalog.settings.as_ref().map(|ty| self.job_for(ty)) else {
            return Default::default();
        };
        job.validate(&request.config);
        ValidateSettingsResponse { diagnostics: job.diagnostics }
    }

    pub fn configure(&self, request: ConfigureRequest) -> Diagnostics {
        let Some(mut job) = self.catalog.settings.as_ref().map(|ty| self.job_for(ty)) else {
            return Default::default();
        };
        if let Some(settings) = job.receive(&request.config).and_then(|config| job.typed(&config)) {
            self.caller.add(&settings.address, job.ty.sort, &settings.value);
        }
        Diagnostics { diagnostics: job.diagnostics }
    }

    pub fn validate(&self, request: ValidateRequest) -> Diagnostics {
        let validated = self.job(&request.type_name).map(|mut job| {
            job.validate(&request.config);
            job.diagnostics
        });
        Diagnostics { diagnostics: validated.unwrap_or_else(|unknown| unknown) }
    }

    pub fn upgrade(&self, request: UpgradeRequest) -> StateResponse {
        let mut job = match self.job(&request.type_name) {
            Ok(job) => job,
            Err(diagnostics) => return StateResponse { state: None, diagnostics },
        };
        let state = job.upgrade(&request).and_then(|state| job.send(&state));
        StateResponse { state, diagnostics: job.diagnostics }
    }

    pub async fn read(&self, request: ReadRequest) -> ReadResponse {
        let mut job = match self.job(&request.type_name) {
            Ok(job) => job,
            Err(diagnostics) => return ReadResponse { diagnostics, ..Default::default() },
        };
        let state = job.read(&request.state).await.and_then(|state| job.send(&state));
        ReadResponse { state: state.or(request.state), diagnostics: job.diagnostics, private: Vec::new() }
    }

    pub async fn look_up(&self, request: LookupRequest) -> StateResponse {
        let mut job = match self.job(&request.type_name) {
            Ok(job) => job,
            Err(diagnostics) => return StateResponse { state: None, diagnostics },
        };
        let state = job.look_up(&request.config).await.and_then(|state| job.send(&state));
        StateResponse { state, diagnostics: job.diagnostics }
    }

    pub fn import(&self) -> ImportResponse {
        let why =
            "this plugin cannot import: its providers find a resource by its fields, and an import gives only an id";
        ImportResponse { resources: Vec::new(), diagnostics: vec![Diagnostic::error(why)] }
    }

    pub fn call_function(&self, request: FunctionRequest) -> FunctionResponse {
        let signature = self.catalog.functions.iter().find(|function| function.name == request.name);
        let (parameters, mut codec) =
            (signature.into_iter().flat_map(|signature| &signature.parameters), Codec::default());
        let arguments: Vec<Value> = parameters
            .zip(&request.arguments)
            .map(|(parameter, argument)| codec.read(&parameter.shape, Some(argument)))
            .collect();
        let called = codec.check().map_err(|why| (None, why)).and_then(|()| {
            let result = run_time::call_function(&self.caller.registry.schema, &request.name, &arguments)?;
            let sent = codec.write(&Shape::Any, &result);
            codec.check().map(|()| sent).map_err(|why| (None, why))
        });
        match called {
            Ok(result) => FunctionResponse { result, error: None },
            Err((place, text)) => FunctionResponse {
                result: None,
                error: Some(FunctionError { text, argument: place.map(|place| place as i64) }),
            },
        }
    }
}
