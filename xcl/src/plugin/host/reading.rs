//! The calls that change nothing: reading a resource, importing one, and reading a lookup.

use xcl_core::run_time::values;

use super::exchange::Exchange;
use super::saved::Resource;
use crate::Value;
use crate::engine::call::Answer;
use crate::plugin::protocol::Rpc;
use crate::plugin::protocol::messages::{
    ImportRequest, ImportResponse, LookupRequest, ReadRequest, ReadResponse, StateResponse,
};
use crate::plugin::protocol::normal::without_unknown;

impl Exchange<'_> {
    /// A resource is looked for where its block now says that it is.
    pub async fn read(&mut self) -> Result<Answer, String> {
        let (saved, configured) = (self.entity, &self.briefing.configured);
        self.has_block = !configured.is_null();
        self.connect_with_settings(&[configured, saved]).await?;
        let resource = self.current(saved).await?;
        let answer = self.refresh(resource).await?;
        let [then, now] = [saved, configured].map(|entity| values::address(&self.settings_of(entity)));
        if answer == Answer::Gone && self.has_block && then != now {
            let then = then.map_or("empty settings".to_owned(), |address| address.to_string());
            self.cx.warn(format_args!("it was made with {then}, and is not found with its new settings; what was made there stays, and is forgotten"));
        }
        Ok(answer)
    }

    async fn refresh(&mut self, Resource { state: prior, private }: Resource) -> Result<Answer, String> {
        let request = ReadRequest { type_name: self.ty.name.clone(), state: self.send(&prior), private };
        let ReadResponse { state, diagnostics, private } = self.call(Rpc::Read, request).await?;
        let (state, fit) = self.receive(state.as_ref(), &prior, &self.briefing.configured);
        self.report(&diagnostics).and(fit)?;
        if state.is_null() {
            return Ok(Answer::Gone);
        }
        if !state.is_known() {
            return Err(self.bad_answer("what it has read has an unknown value"));
        }
        self.after = self.entity_of(self.entity, &state);
        self.keep_private(&Resource { state, private });
        Ok(Answer::Done)
    }

    pub async fn import(&mut self, id: &Value) -> Result<Answer, String> {
        if !self.connect(&[self.entity]).await? {
            return Err(
                "its provider's settings are not known yet; apply what they read first, with --target".to_owned()
            );
        }
        self.see(id);
        let request =
            ImportRequest { type_name: self.ty.name.clone(), id: id.reveal().as_str().unwrap_or_default().to_owned() };
        let ImportResponse { resources, diagnostics } = self.call(Rpc::Import, request).await?;
        self.report(&diagnostics)?;
        let Some(imported) = resources.into_iter().find(|imported| imported.type_name == self.ty.name) else {
            return Ok(Answer::Gone);
        };
        let (state, fit) = self.receive(imported.state.as_ref(), &self.config(self.entity), id);
        fit?;
        self.refresh(Resource { state: without_unknown(&state), private: imported.private }).await
    }

    pub async fn look_up(&mut self) -> Result<Answer, String> {
        self.connect_with_settings(&[self.entity]).await?;
        let config = self.config(self.entity);
        let diagnostics = self.validate(&config).await?;
        self.report(&diagnostics)?;
        let request = LookupRequest { type_name: self.ty.name.clone(), config: self.send(&config) };
        let StateResponse { state, diagnostics } = self.call(Rpc::ReadLookup, request).await?;
        let (state, fit) = self.receive(state.as_ref(), &config, &Value::default());
        self.report(&diagnostics).and(fit)?;
        if state.is_null() || !state.is_known() {
            return Err(self.bad_answer("what it has read is null, or has an unknown value"));
        }
        self.after = self.entity_of(self.entity, &state);
        Ok(Answer::Done)
    }
}
