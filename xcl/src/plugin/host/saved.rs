//! A resource as state holds it, and as today's version of its plugin takes it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use xcl_core::run_time::Shape;
use xcl_core::run_time::values::{self, field};

use super::exchange::Exchange;
use crate::Value;
use crate::plugin::protocol::codec::Codec;
use crate::plugin::protocol::messages::{RawState, StateResponse, UpgradeRequest};
use crate::plugin::protocol::normal::normal;
use crate::plugin::protocol::{Rpc, json};

/// The keys of what is kept beside a resource: the version of its schema, and the plugin's private bytes in Base64.
const VERSION: &str = "version";
const DATA: &str = "data";

/// A resource as its plugin sees it.
#[derive(Default)]
pub(super) struct Resource {
    /// Null if it does not exist.
    pub state: Value,
    pub private: Vec<u8>,
}

impl Exchange<'_> {
    /// Has state keep a resource's private bytes. They may be made from its secrets, and are one if it has any.
    pub fn keep_private(&mut self, resource: &Resource) {
        let data = Value::from(BASE64_STANDARD.encode(&resource.private));
        let was_secret = self.briefing.private.is_sensitive();
        let is_secret =
            !resource.private.is_empty() && (was_secret || resource.state.is_sensitive() || self.entity.is_sensitive());
        let data = if is_secret { values::secret(data) } else { data };
        self.remarks.private = values::object([(VERSION, self.ty.version.into()), (DATA, data)]);
    }

    /// A saved entity as a resource of today's schema.
    pub async fn current(&mut self, saved: &Value) -> Result<Resource, String> {
        let kept = self.briefing.private.reveal();
        let private = BASE64_STANDARD.decode(field(&kept, DATA).as_str().unwrap_or_default()).unwrap_or_default();
        let version = field(&kept, VERSION).as_i64().unwrap_or(self.ty.version);
        let own = saved.entries().into_iter().flatten().filter(|(key, _)| self.is_plugins(key));
        let own = values::object(own.map(|(key, part)| (key, part.clone())));
        let (state, mut codec) = (normal(&self.ty.shape, &own), Codec::default());
        codec.write(&self.ty.shape, &state);
        let is_current = version == self.ty.version && state == own && codec.check().is_ok();
        Ok(Resource { state: if is_current { state } else { self.upgrade(&own, version).await? }, private })
    }

    async fn upgrade(&mut self, saved: &Value, version: i64) -> Result<Value, String> {
        let (name, ty) = (&self.plugin.program.name, self.ty);
        if version > ty.version {
            return Err(format!("a newer version of the plugin `{name}` has saved it; use that version"));
        }
        let state = Some(RawState { json: json::write(Some(&ty.shape), saved).into() });
        let response: StateResponse =
            self.call(Rpc::Upgrade, UpgradeRequest { type_name: ty.name.clone(), version, state }).await?;
        self.report(&response.diagnostics)?;
        let (state, fit) = self.receive(response.state.as_ref(), saved, saved);
        fit?;
        if state.is_null() || !state.is_known() {
            return Err(self.bad_answer("the upgraded resource is null, or has an unknown value"));
        }
        if let Some(lost) = lost_member(&ty.shape, saved).filter(|_| version == ty.version) {
            self.cx.warn(format_args!(
                "this version of the plugin `{name}` has no `{lost}`, so the next apply drops its saved value"
            ));
        }
        Ok(state)
    }
}

/// A key that holds a value, and that the shape lacks.
fn lost_member<'v>(shape: &Shape, saved: &'v Value) -> Option<&'v str> {
    let saved = values::open(saved);
    match shape {
        Shape::Object(_) => saved.entries()?.find_map(|(key, part)| match shape.member(key) {
            Some(member) => lost_member(&member.shape, part),
            None => (!part.is_null()).then_some(key),
        }),
        _ => values::parts(saved).iter().find_map(|part| lost_member(shape.element()?, part)),
    }
}
