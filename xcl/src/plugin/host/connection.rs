//! Calls to one process of a plugin, and what becomes of them when it dies or hangs.

use std::io::Write;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use prost::Message;
use tokio::time::{sleep, timeout};
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};
use tonic_prost::ProstCodec;
use xcl_core::host::cause;

use super::Program;
use super::log::Log;
use super::process::{Process, accept_handshake};
use crate::CancellationToken;
use crate::plugin::protocol::messages::{Printed, ProviderSchema};
use crate::plugin::protocol::{LARGEST_MESSAGE, Rpc, Version};

/// How long a plugin may take for its handshake, or to show that it is alive.
const PATIENCE: Duration = Duration::from_secs(20);
/// How often a plugin is asked whether it is alive, while a call waits for it.
const PULSE: Duration = Duration::from_secs(2);

/// Any answer to this shows that a plugin is alive, also that it has no such call.
const HEALTH: &str = "/grpc.health.v1.Health/Check";
/// A plugin that is written in Go sends what it prints through this call, and blocks if nobody takes that.
const PRINTED: &str = "/plugin.GRPCStdio/StreamStdio";

pub(super) struct Connection {
    name: String,
    pub version: Version,
    channel: Channel,
    process: Process,
    /// It has hung, or was told to stop, and gets no new calls.
    is_retired: AtomicBool,
}

async fn unary<Q, A>(channel: &Channel, path: &str, request: Q) -> Result<A, Status>
where
    Q: Message + 'static,
    A: Message + Default + 'static,
{
    let mut grpc = Grpc::new(channel.clone()).max_decoding_message_size(LARGEST_MESSAGE);
    grpc.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
    let path = PathAndQuery::try_from(path).map_err(|error| Status::internal(error.to_string()))?;
    Ok(grpc.unary(Request::new(request), path, ProstCodec::default()).await?.into_inner())
}

/// It ends with the plugin, or at once if the plugin has no such call.
async fn log_what_is_printed(channel: Channel, log: Arc<Log>) -> Option<()> {
    let mut grpc = Grpc::new(channel);
    grpc.ready().await.ok()?;
    let call = grpc.server_streaming(
        Request::new(()),
        PathAndQuery::from_static(PRINTED),
        ProstCodec::<(), Printed>::default(),
    );
    let (mut pieces, mut stream) = (call.await.ok()?.into_inner(), log.stream());
    loop {
        stream.write_all(&pieces.message().await.ok()??.bytes).ok()?;
    }
}

impl Connection {
    /// Starts a process of a plugin.
    pub async fn open(Program { name, path }: &Program) -> Result<Connection, String> {
        let unstarted = |error| format!("the plugin `{name}` cannot be started: {}", cause(&error));
        let (process, first_line) = Process::start(path).map_err(unstarted)?;
        let failed = |what: &str| process.log.after(&format!("the plugin `{name}` {what}"));
        let Ok(Ok(line)) = timeout(PATIENCE, first_line).await else {
            return Err(failed(&format!("has given no handshake in {} s", PATIENCE.as_secs())));
        };
        let (version, socket) = match accept_handshake(&line) {
            Ok(accepted) => accepted,
            Err(why) => {
                process.log.add(&line);
                return Err(match process.ending().await {
                    Some(status) => failed(&format!("has ended without a handshake ({status})")),
                    None => failed(why),
                });
            }
        };
        let connect = async { Endpoint::from_shared(format!("unix://{}", socket.display()))?.connect().await };
        let Ok(Ok(channel)) = timeout(PATIENCE, connect).await else { return Err(failed("takes no connection")) };
        tokio::spawn(log_what_is_printed(channel.clone(), process.log.clone()));
        Ok(Connection { name: name.clone(), version, channel, process, is_retired: AtomicBool::new(false) })
    }

    pub fn log(&self) -> &Log {
        &self.process.log
    }

    /// Whether new calls need another process.
    pub fn is_spent(&self) -> bool {
        self.is_retired.load(Ordering::Relaxed) || self.process.status().is_some()
    }

    pub async fn schema(&self) -> Result<ProviderSchema, String> {
        let schema: ProviderSchema = self.call(Rpc::Schema, (), &CancellationToken::new()).await?;
        match schema.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            Some(error) => Err(format!("the plugin `{}` cannot give its schema: {}", self.name, error.text())),
            None => Ok(schema),
        }
    }

    /// Makes a call. If it is cancelled, the plugin is told to stop, and its answer is still awaited: that says what the
    /// call has made so far.
    pub async fn call<Q, A>(&self, rpc: Rpc, request: Q, cancellation: &CancellationToken) -> Result<A, String>
    where
        Q: Message + 'static,
        A: Message + Default + 'static,
    {
        let path = rpc.path(self.version);
        let stop = async {
            cancellation.cancelled().await;
            self.stop().await;
            std::future::pending().await
        };
        let answer = tokio::select! {
            biased;
            answer = pin!(unary(&self.channel, &path, request)) => answer,
            () = self.silence() => return Err(self.failure(&format!("has not answered for {} s", PATIENCE.as_secs()))),
            never = stop => never,
        };
        match answer {
            Ok(answer) => Ok(answer),
            Err(status) => Err(self.explain(&status).await),
        }
    }

    /// Makes a call that blocks a thread, so that nothing can cancel it. It has a fixed time instead.
    pub async fn call_briefly<Q, A>(&self, rpc: Rpc, request: Q) -> Result<A, String>
    where
        Q: Message + 'static,
        A: Message + Default + 'static,
    {
        timeout(PATIENCE, self.call(rpc, request, &CancellationToken::new())).await.unwrap_or_else(|_| {
            self.is_retired.store(true, Ordering::Relaxed);
            Err(self.failure(&format!("has not ended the call in {} s", PATIENCE.as_secs())))
        })
    }

    /// The protocol can only stop all the calls of a process.
    async fn stop(&self) {
        if !self.is_retired.swap(true, Ordering::Relaxed) {
            let _: Result<(), _> = unary(&self.channel, &Rpc::Stop.path(self.version), ()).await;
        }
    }

    /// Ends once the plugin no longer answers at all.
    async fn silence(&self) {
        loop {
            sleep(PULSE).await;
            if timeout(PATIENCE, unary::<(), ()>(&self.channel, HEALTH, ())).await.is_err() {
                return self.is_retired.store(true, Ordering::Relaxed);
            }
        }
    }

    /// An error that says what the plugin has done, with the end of its log.
    pub fn failure(&self, what: &str) -> String {
        self.log().after(&format!("the plugin `{}` {what}", self.name))
    }

    async fn explain(&self, status: &Status) -> String {
        if status.code() == Code::OutOfRange {
            return format!(
                "the plugin `{}` has given an answer of more than {} MiB",
                self.name,
                LARGEST_MESSAGE >> 20
            );
        }
        match self.process.ending().await {
            Some(ending) => self.failure(&format!("has ended in the middle of the call ({ending})")),
            None => self.failure(&format!("has failed the call: {}", self.log().hide(status.message()))),
        }
    }
}
