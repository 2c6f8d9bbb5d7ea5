//! A plugin's functions.

use std::sync::Arc;

use xcl_core::run_time::{Shape, Signature};
use xcl_core::schema::Callback;

use super::{Plugin, block_on};
use crate::plugin::protocol::Rpc;
use crate::plugin::protocol::codec::Codec;
use crate::plugin::protocol::messages::{FunctionRequest, FunctionResponse};
use crate::{Value, ValueError};

/// The body of the function that a plugin knows by this name.
pub(super) fn callback(plugin: Arc<Plugin>, name: String, signature: Signature, result: Shape) -> Arc<Callback> {
    Arc::new(move |arguments| {
        let mut codec = Codec::default();
        let parameters = signature.parameters.iter().chain(signature.parameters.last().into_iter().cycle());
        let arguments =
            parameters.zip(arguments).filter_map(|(parameter, argument)| codec.write(&parameter.shape, argument));
        let request = FunctionRequest { name: name.clone(), arguments: arguments.collect() };
        let response = block_on(call(plugin.clone(), request)).map_err(ValueError::new)?;
        if let Some(error) = response.error {
            return Err(ValueError::new(error.text));
        }
        let value: Value = codec.read(&result, response.result.as_ref());
        let checked =
            codec.check().and_then(|()| if value.is_known() { Ok(value) } else { Err("it is not known".to_owned()) });
        checked.map_err(|why| {
            ValueError::new(format!("the plugin `{}` has given a bad result: {why}", plugin.program.name))
        })
    })
}

async fn call(plugin: Arc<Plugin>, request: FunctionRequest) -> Result<FunctionResponse, String> {
    let process = plugin.run().process(&plugin, None).await?;
    process.connection.call_briefly(Rpc::CallFunction, request).await
}
