//! The socket, the handshake and the gRPC server of a plugin.

use std::convert::Infallible;
use std::os::unix::process::parent_id;
use std::path::PathBuf;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use prost::Message;
use tokio::net::UnixListener;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::signal::unix::{SignalKind, signal};
use tonic::body::Body;
use tonic::codegen::tokio_stream::wrappers::UnixListenerStream;
use tonic::codegen::{BoxFuture, StdError, http};
use tonic::server::{Grpc, UnaryService};
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tonic::{Request, Response, Status};
use tonic_prost::ProstCodec;

use super::service::Service;
use crate::CancellationToken;
use crate::plugin::protocol::{CLIENT_CERTIFICATE, LARGEST_MESSAGE, Rpc, SOCKET_DIRECTORY, private_directory};

/// The call with which a host ends a plugin.
const SHUTDOWN: &str = "/plugin.GRPCController/Shutdown";

/// Serves until the host says that it is done, or is gone.
pub(super) fn listen(service: Service) -> Result<(), StdError> {
    // Providers have threads of their own, so that one which blocks does not make the plugin look dead.
    let workers = Runtime::new()?;
    let result = Builder::new_current_thread().enable_all().build()?.block_on(async {
        // A Ctrl-C reaches the host too, which decides what becomes of the calls that are running.
        let _ignored = signal(SignalKind::interrupt())?;
        let directory =
            private_directory(&std::env::var_os(SOCKET_DIRECTORY).map_or_else(std::env::temp_dir, PathBuf::from))?;
        let socket = directory.path().join("plugin");
        let connections = UnixListenerStream::new(UnixListener::bind(&socket)?);
        let (server, certificate) = server()?;
        println!("1|6|unix|{}|grpc|{certificate}", socket.display());
        let router = Router {
            service: Arc::new(service),
            workers: workers.handle().clone(),
            shutdown: CancellationToken::new(),
        };
        let shutdown = router.shutdown.clone();
        tokio::select! {
            ended = server.serve_with_incoming(router, connections) => Ok(ended?),
            () = shutdown.cancelled() => Ok(()),
            () = loss_of_host() => Ok(()),
        }
    });
    workers.shutdown_background();
    result
}

/// A server, and its certificate if the host asks for TLS. It does not ask for the host's: only this user can reach the socket.
fn server() -> Result<(Server, String), StdError> {
    if std::env::var_os(CLIENT_CERTIFICATE).is_none_or(|certificate| certificate.is_empty()) {
        return Ok((Server::builder(), String::new()));
    }
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let tls = ServerTlsConfig::new().identity(Identity::from_pem(made.cert.pem(), made.signing_key.serialize_pem()));
    Ok((Server::builder().tls_config(tls)?, BASE64_STANDARD_NO_PAD.encode(made.cert.der())))
}

async fn loss_of_host() {
    let host = parent_id();
    while parent_id() == host {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

#[derive(Clone)]
struct Router {
    service: Arc<Service>,
    workers: Handle,
    shutdown: CancellationToken,
}

impl tonic::codegen::Service<http::Request<Body>> for Router {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Self::Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let router = self.clone();
        Box::pin(async move {
            Ok(match Rpc::at(request.uri().path()) {
                None | Some(Rpc::Stop) => router.route(request).await,
                Some(_) => {
                    let task = router.workers.clone().spawn(router.route(request));
                    task.await.unwrap_or_else(|_| Status::internal("the plugin has panicked").into_http())
                }
            })
        })
    }
}

impl Router {
    async fn route(self, request: http::Request<Body>) -> http::Response<Body> {
        let service = &*self.service;
        match Rpc::at(request.uri().path()) {
            Some(Rpc::Schema) => answer(request, |()| async { service.schema() }).await,
            Some(Rpc::ValidateSettings) => answer(request, |asked| async { service.validate_settings(asked) }).await,
            Some(Rpc::Configure) => answer(request, |asked| async { service.configure(asked) }).await,
            Some(Rpc::ValidateResource | Rpc::ValidateLookup) => {
                answer(request, |asked| async { service.validate(asked) }).await
            }
            Some(Rpc::Upgrade) => answer(request, |asked| async { service.upgrade(asked) }).await,
            Some(Rpc::Read) => answer(request, |asked| service.read(asked)).await,
            Some(Rpc::Plan) => answer(request, |asked| service.plan(asked)).await,
            Some(Rpc::Apply) => answer(request, |asked| service.apply(asked)).await,
            Some(Rpc::Import) => answer(request, |()| async { service.import() }).await,
            Some(Rpc::ReadLookup) => answer(request, |asked| service.look_up(asked)).await,
            Some(Rpc::CallFunction) => answer(request, |asked| async { service.call_function(asked) }).await,
            Some(Rpc::Stop) => answer(request, |()| async { service.stop() }).await,
            None if request.uri().path() == SHUTDOWN => answer(request, |()| async { self.shutdown.cancel() }).await,
            None => Status::unimplemented("this plugin has no such call").into_http(),
        }
    }
}

/// A function from a request to its response, as tonic takes it.
struct Handler<F>(F);

impl<Q, F: Fn(Q) -> Answer, Answer: Future> UnaryService<Q> for Handler<F> {
    type Response = Answer::Output;
    type Future = Responding<Answer>;

    fn call(&mut self, request: Request<Q>) -> Self::Future {
        Responding(Box::pin((self.0)(request.into_inner())))
    }
}

struct Responding<Answer>(std::pin::Pin<Box<Answer>>);

impl<Answer: Future> Future for Responding<Answer> {
    type Output = Result<Response<Answer::Output>, Status>;

    fn poll(mut self: std::pin::Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.as_mut().poll(cx).map(|answer| Ok(Response::new(answer)))
    }
}

async fn answer<Q, Answer>(request: http::Request<Body>, handle: impl Fn(Q) -> Answer) -> http::Response<Body>
where
    Q: Message + Default + 'static,
    Answer: Future<Output: Message + 'static>,
{
    Grpc::new(ProstCodec::default()).max_decoding_message_size(LARGEST_MESSAGE).unary(Handler(handle), request).await
}
