//! A web server that runs as a process of its own, and outlives the apply. Each has its own port, so a new one can
//! start while the old one still serves.

use std::error::Error;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{ChildStdin, Command, Stdio};
use std::time::Duration;

use tokio::task::spawn_blocking;
use xcl::{Context, Entity, Presence, Provider, ProviderError, Retry, Sensitive};

const PATIENCE: Option<Duration> = Some(Duration::from_secs(2));

/// A process that answers every request on the local machine with one line.
#[derive(Clone, Entity)]
pub struct Server {
    #[xcl(label)]
    name: String,
    #[xcl(replace)]
    greeting: String,
    #[xcl(computed)]
    port: u16,
    /// By this the process is known. Its id or its port could be another's after a restart of the machine.
    #[xcl(computed)]
    token: Option<Sensitive<String>>,
}

/// The process itself. It prints its port, and serves once it is given its token; without one it ends.
pub fn serve(greeting: &str) -> Result<(), Box<dyn Error>> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    println!("{}", listener.local_addr()?.port());
    let token = io::stdin().lines().next().ok_or("no token was given")??;
    for mut client in listener.incoming().flatten() {
        let _ = client.set_read_timeout(PATIENCE);
        let lines = BufReader::new(&client).lines().map_while(Result::ok);
        let request: String = lines.take_while(|line| !line.is_empty()).collect();
        let is_owner = request.contains(&token);
        let _ = writeln!(client, "HTTP/1.0 200 OK\r\n\r\n{}", if is_owner { "yours" } else { greeting });
        if is_owner && request.starts_with("DELETE") {
            break;
        }
    }
    Ok(())
}

/// Starts a process, and gives its port and the pipe on which it waits for its token.
fn start(greeting: &str) -> Result<(u16, ChildStdin), ProviderError> {
    let mut command = Command::new(std::env::current_exe()?);
    // A Ctrl-C for the apply must not reach it, nor the end of a plugin.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let child =
        command.args(["serve", greeting]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (input, output) = child.stdin.zip(child.stdout).ok_or("the server has no pipes")?;
    let port = BufReader::new(output).lines().next().ok_or("the server has ended at once")??;
    Ok((port.parse()?, input))
}

/// Sends a request with the server's token, and gives whether that very server has answered.
async fn ask(server: &Server, method: &str) -> Result<bool, ProviderError> {
    let Some(token) = &server.token else { return Ok(false) };
    let (port, request) = (server.port, format!("{method} /{} HTTP/1.0\r\n\r\n", token.reveal()));
    let exchange = move || -> io::Result<Vec<u8>> {
        let (mut stream, mut answer) = (TcpStream::connect((Ipv4Addr::LOCALHOST, port))?, Vec::new());
        stream.set_read_timeout(PATIENCE)?;
        stream.write_all(request.as_bytes())?;
        stream.read_to_end(&mut answer).map(|_| answer)
    };
    match spawn_blocking(exchange).await? {
        Ok(answer) => Ok(answer.ends_with(b"\r\nyours\n")),
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => Ok(false),
        // It may be busy, or just ending.
        Err(error) => Err(Retry::new(error).into()),
    }
}

pub struct Servers;

impl Provider for Servers {
    type Entity = Server;

    /// The process gets its token only after the claim, so a kill before that leaves none behind.
    async fn create(&self, cx: &Context, server: &mut Server) -> Result<(), ProviderError> {
        let (greeting, token) = (server.greeting.clone(), crate::random::text(24)?);
        let (port, mut input) = spawn_blocking(move || start(&greeting)).await??;
        (server.port, server.token) = (port, Some(token.clone().into()));
        cx.claim(server).await?;
        writeln!(input, "{token}")?;
        cx.progress(format_args!("waiting for an answer on port {port}"));
        if ask(server, "GET").await? { Ok(()) } else { Err("the server does not answer".into()) }
    }

    async fn read(&self, _: &Context, server: &mut Server) -> Result<Presence, ProviderError> {
        Ok(if ask(server, "GET").await? { Presence::Found } else { Presence::Gone })
    }

    async fn update(&self, _: &Context, _: &Server, _: &mut Server) -> Result<(), ProviderError> {
        Ok(())
    }

    async fn destroy(&self, _: &Context, server: &Server) -> Result<(), ProviderError> {
        ask(server, "DELETE").await.map(drop)
    }
}
