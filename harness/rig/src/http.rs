//! A loopback HTTP server for stand-ins, whose responses can be held, paced or cut short.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use http_body_util::channel::{Channel, Sender};
use http_body_util::{BodyExt, Limited};
use hyper::HeaderMap;
use hyper::body::{Body, Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::sync::watch;
use tokio::task::JoinSet;

const MAX_BODY: usize = 32 << 20;

pub struct HttpRequest {
    pub method: String,
    /// Without the query.
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub type Headers = Vec<(&'static str, String)>;

pub struct HttpResponse {
    pub status: u16,
    pub headers: Headers,
    /// The status and the headers go out with the first data.
    pub chunks: Vec<Chunk>,
}

impl HttpResponse {
    pub fn json(status: u16, body: &serde_json::Value) -> Self {
        let headers = vec![("content-type", "application/json".to_owned())];
        Self { status, headers, chunks: vec![Chunk::Data(body.to_string())] }
    }
}

/// One step in writing a response's body.
pub enum Chunk {
    Data(String),
    /// Sends nothing more until the gate opens.
    Wait(Gate),
    Pause(Duration),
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

    /// Whether a response is waiting here, for a client that is still there.
    pub fn is_holding(&self) -> bool {
        self.0.receiver_count() > 0 && !*self.0.borrow()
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
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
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

async fn exchange<F: Fn(HttpRequest) -> HttpResponse>(
    request: hyper::Request<Incoming>,
    answer: Arc<F>,
) -> Result<
    hyper::Response<impl Body<Data = Bytes, Error = Infallible> + use<F>>,
    Box<dyn std::error::Error + Send + Sync>,
> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_BODY).collect().await?.to_bytes();
    let (method, path) = (head.method.to_string(), head.uri.path().to_owned());
    let HttpResponse { status, headers, chunks: mut before_head } =
        answer(HttpRequest { method, path, headers: head.headers, body });

    let first_data = before_head.iter().position(|chunk| matches!(chunk, Chunk::Data(_)));
    let rest = before_head.split_off(first_data.unwrap_or(before_head.len()));
    let (mut sender, body) = Channel::new(64);
    write_chunks(&mut sender, before_head).await;
    let mut writer = JoinSet::new();
    writer.spawn(async move { write_chunks(&mut sender, rest).await });
    // The body owns its writer, so a client that hangs up is held no longer.
    let body = body.map_frame(move |frame| {
        let _owned = &writer;
        frame
    });

    let head = hyper::Response::builder().status(status);
    Ok(headers.into_iter().fold(head, |head, (name, value)| head.header(name, value)).body(body)?)
}

async fn write_chunks(sender: &mut Sender<Bytes>, chunks: Vec<Chunk>) -> Option<()> {
    for chunk in chunks {
        match chunk {
            Chunk::Data(data) => sender.send_data(data.into()).await.ok()?,
            Chunk::Wait(gate) => drop(gate.0.subscribe().wait_for(|open| *open).await.ok()?),
            Chunk::Pause(time) => tokio::time::sleep(time).await,
            Chunk::Then(action) => action(),
        }
    }
    Some(())
}
