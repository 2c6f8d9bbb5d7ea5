//! The processes of a plugin in one run: one for each of the settings that are used, started when it is first needed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::OnceCell;

use super::connection::Connection;
use super::{Plugin, lock};
use crate::plugin::protocol::Rpc;
use crate::plugin::protocol::codec::Codec;
use crate::plugin::protocol::messages::{
    ClientCapabilities, ConfigureRequest, Diagnostic, Diagnostics, DynamicValue, ValidateSettingsRequest,
    ValidateSettingsResponse,
};
use crate::{CancellationToken, Value};

/// The release of Terraform whose host xcl behaves as: the first with write-only attributes.
const TERRAFORM_VERSION: &str = "1.11.0";

pub(super) const CAPABILITIES: Option<ClientCapabilities> = Some(ClientCapabilities { takes_write_only: true });

/// A process that was started, with what it has said of its settings. It serves only if that has no error.
pub(super) struct Started {
    pub connection: Connection,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

/// A failure to start is kept too, so that a thousand resources do not each wait for it.
type Start = Arc<OnceCell<Result<Arc<Started>, String>>>;

#[derive(Default)]
pub(crate) struct Run {
    /// By the settings as they are sent. The process that has none is for functions and for validating.
    processes: Mutex<HashMap<Option<Vec<u8>>, Start>>,
}

impl Started {
    /// The errors in its settings. Only the first to ask gets the warnings too.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        let mut kept = lock(&self.diagnostics);
        let all = kept.clone();
        kept.retain(Diagnostic::is_error);
        all
    }
}

impl Run {
    /// The process that has these settings. One that has died or hung is replaced.
    pub(super) async fn process(&self, plugin: &Plugin, settings: Option<&Value>) -> Result<Arc<Started>, String> {
        let mut codec = Codec::default();
        let config = settings.and_then(|settings| codec.write(&plugin.settings, settings));
        codec
            .check()
            .map_err(|why| format!("the saved settings no longer fit the plugin `{}`: {why}", plugin.program.name))?;
        let start = {
            let mut processes = lock(&self.processes);
            let start = processes.entry(config.as_ref().map(|config| config.msgpack.clone())).or_default();
            if matches!(start.get(), Some(Ok(started)) if started.connection.is_spent()) {
                *start = Start::default();
            }
            start.clone()
        };
        start.get_or_init(|| start_process(plugin, settings.zip(config))).await.clone()
    }
}

async fn start_process(plugin: &Plugin, settings: Option<(&Value, DynamicValue)>) -> Result<Arc<Started>, String> {
    let connection = Connection::open(&plugin.program).await?;
    if !plugin.capabilities.is_schema_optional {
        connection.schema().await?;
    }
    let mut diagnostics = Vec::new();
    if let Some((settings, config)) = settings {
        connection.log().see(settings);
        diagnostics = configure(&connection, config).await?;
    }
    Ok(Arc::new(Started { connection, diagnostics: Mutex::new(diagnostics) }))
}

async fn configure(connection: &Connection, config: DynamicValue) -> Result<Vec<Diagnostic>, String> {
    let (config, never) = (Some(config), CancellationToken::new());
    let request = ValidateSettingsRequest { config: config.clone() };
    let ValidateSettingsResponse { mut diagnostics } = connection.call(Rpc::ValidateSettings, request, &never).await?;
    if !diagnostics.iter().any(Diagnostic::is_error) {
        let request =
            ConfigureRequest { terraform_version: TERRAFORM_VERSION.to_owned(), config, capabilities: CAPABILITIES };
        diagnostics.extend(connection.call::<_, Diagnostics>(Rpc::Configure, request, &never).await?.diagnostics);
    }
    Ok(diagnostics)
}
