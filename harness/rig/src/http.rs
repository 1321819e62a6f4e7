//! A loopback HTTP server for stand-ins, whose responses can be held or cut short.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use http_body_util::channel::{Channel, Sender};
use http_body_util::{BodyExt, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::sync::watch;

const MAX_BODY: usize = 32 << 20;

pub struct HttpRequest {
    pub method: String,
    /// Without the query.
    pub path: String,
    pub body: Bytes,
}

pub struct HttpResponse {
    pub status: u16,
    pub content_type: &'static str,
    pub chunks: Vec<Chunk>,
}

impl HttpResponse {
    pub fn json(status: u16, body: &serde_json::Value) -> Self {
        Self { status, content_type: "application/json", chunks: vec![Chunk::Data(body.to_string())] }
    }
}

/// One step in writing a response's body.
pub enum Chunk {
    Data(String),
    /// Sends nothing more until the gate opens.
    Wait(Gate),
    /// Runs if all before it went out to a client that is still there.
    Then(Box<dyn FnOnce() + Send>),
}

/// Holds responses until it is opened, and then stays open.
#[derive(Clone, Default)]
pub struct Gate(watch::Sender<bool>);

impl Gate {
    pub fn open(&self) {
        self.0.send_replace(true);
    }
}

/// A loopback port that is not yet served. Binding starts no thread.
pub struct Port {
    listener: TcpListener,
    url: String,
}

impl Port {
    pub fn bind() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        Ok(Self { url: format!("http://{}", listener.local_addr()?), listener })
    }

    /// `http://127.0.0.1:PORT`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Serves until the process ends. `answer` must not block.
    pub fn serve(
        self,
        answer: impl Fn(HttpRequest) -> HttpResponse + Send + Sync + 'static,
    ) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(self.listener) })?;
        let answer = Arc::new(answer);
        std::thread::spawn(move || {
            runtime.block_on(async {
                while let Ok((stream, _)) = listener.accept().await {
                    let _ = stream.set_nodelay(true);
                    let answer = Arc::clone(&answer);
                    let service = service_fn(move |request| exchange(request, Arc::clone(&answer)));
                    tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
                }
            })
        });
        Ok(())
    }
}

async fn exchange(
    request: hyper::Request<Incoming>,
    answer: Arc<impl Fn(HttpRequest) -> HttpResponse>,
) -> Result<hyper::Response<Channel<Bytes, Infallible>>, Box<dyn std::error::Error + Send + Sync>> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_BODY).collect().await?.to_bytes();
    let response =
        answer(HttpRequest { method: head.method.to_string(), path: head.uri.path().to_owned(), body });
    let (sender, body) = Channel::new(64);
    tokio::spawn(write_body(sender, response.chunks));
    Ok(hyper::Response::builder()
        .status(response.status)
        .header("content-type", response.content_type)
        .body(body)?)
}

async fn write_body(mut sender: Sender<Bytes>, chunks: Vec<Chunk>) -> Option<()> {
    for chunk in chunks {
        match chunk {
            Chunk::Data(data) => sender.send_data(data.into()).await.ok()?,
            Chunk::Wait(gate) => drop(gate.0.subscribe().wait_for(|open| *open).await.ok()?),
            Chunk::Then(action) => action(),
        }
    }
    Some(())
}
