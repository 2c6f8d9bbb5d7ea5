//! A plugin of version 6 that can misbehave. `MOCK_VERSION=1` gives it a later schema.

mod messages;
mod schema;
mod things;

use std::convert::Infallible;
use std::task::{Context, Poll};

use prost::Message;
use tonic::body::Body;
use tonic::codegen::tokio_stream::wrappers::UnixListenerStream;
use tonic::codegen::{BoxFuture, Service, http};
use tonic::server::{Grpc, UnaryService};
use tonic::{Request, Response, Status};

struct Handler<F>(F);

impl<Q, F: Fn(Q) -> A, A: Future + Send + 'static> UnaryService<Q> for Handler<F> {
    type Response = A::Output;
    type Future = BoxFuture<Response<A::Output>, Status>;

    fn call(&mut self, request: Request<Q>) -> Self::Future {
        let answer = (self.0)(request.into_inner());
        Box::pin(async { Ok(Response::new(answer.await)) })
    }
}

async fn later<Q, A>(request: http::Request<Body>, handle: impl Fn(Q) -> A) -> http::Response<Body>
where
    Q: Message + Default + 'static,
    A: Future<Output: Message> + Send + 'static,
{
    Grpc::new(tonic_prost::ProstCodec::default()).unary(Handler(handle), request).await
}

async fn now<Q: Message + Default + 'static, A: Message + 'static>(
    request: http::Request<Body>,
    handle: fn(Q) -> A,
) -> http::Response<Body> {
    later(request, move |asked| std::future::ready(handle(asked))).await
}

#[derive(Clone)]
struct Router;

impl Service<http::Request<Body>> for Router {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Self::Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        Box::pin(async move {
            Ok(match request.uri().path().trim_start_matches("/tfplugin6.Provider/") {
                "GetProviderSchema" => {
                    now(request, |()| schema::schema(std::env::var("MOCK_VERSION").is_ok().into())).await
                }
                "ValidateProviderConfig" => now(request, |()| ()).await,
                "ConfigureProvider" => now(request, things::configure).await,
                "ValidateResourceConfig" => now(request, things::validate).await,
                "UpgradeResourceState" => now(request, things::upgrade).await,
                "ReadResource" => now(request, things::read).await,
                "ImportResourceState" => now(request, things::import).await,
                "PlanResourceChange" => now(request, things::plan).await,
                "ApplyResourceChange" => later(request, things::apply).await,
                "CallFunction" => later(request, things::glue).await,
                _ => Status::unimplemented("no such call").into_http(),
            })
        })
    }
}

#[tokio::main]
async fn main() {
    let socket = std::env::var("PLUGIN_UNIX_SOCKET_DIR").unwrap() + "/mock";
    let connections = UnixListenerStream::new(tokio::net::UnixListener::bind(&socket).unwrap());
    println!("1|6|unix|{socket}|grpc|");
    tonic::transport::Server::builder().serve_with_incoming(Router, connections).await.unwrap();
}
