//! A loopback HTTP server for stand-ins, whose responses can be held, paced or cut short. It
//! also takes WebSockets.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{Either, select};
use futures_util::{SinkExt, StreamExt};
use http_body_util::channel::{Channel, Sender};
use http_body_util::{BodyExt, Limited};
use hyper::HeaderMap;
use hyper::body::{Body, Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

const MAX_BODY: usize = 32 << 20;

#[derive(Clone)]
pub struct HttpRequest {
    pub method: String,
    /// Without the query.
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl HttpRequest {
    /// The body, decompressed if it came as zstd.
    pub fn plain_body(&self) -> io::Result<Bytes> {
        match self.headers.get("content-encoding").is_some_and(|name| name == "zstd") {
            true => zstd::bulk::decompress(&self.body, MAX_BODY).map(Bytes::from),
            false => Ok(self.body.clone()),
        }
    }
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

/// Answers the messages of one WebSocket. Each [`Chunk::Data`] is a message.
pub type Socket = Box<dyn FnMut(Bytes) -> Vec<Chunk> + Send>;

/// One step in writing a response's body.
pub enum Chunk {
    Data(String),
    /// Sends nothing more until the gate opens.
    Wait(Gate),
    Pause(Duration),
    /// Runs if all before it went out to a client that is still there.
    Then(Box<dyn FnOnce() + Send>),
    /// Ends the body, or closes the WebSocket.
    End,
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
        self.serve_with_sockets(answer, |_| None)
    }

    /// The same, and takes each WebSocket for which `accept` has a [`Socket`].
    pub fn serve_with_sockets(
        self,
        answer: impl Fn(HttpRequest) -> HttpResponse + Send + Sync + 'static,
        accept: impl Fn(&HttpRequest) -> Option<Socket> + Send + Sync + 'static,
    ) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(self.listener) })?;
        let handlers = Arc::new(Handlers { answer: Box::new(answer), accept: Box::new(accept) });
        std::thread::spawn(move || {
            runtime.block_on(async {
                while let Ok((stream, _)) = listener.accept().await {
                    let _ = stream.set_nodelay(true);
                    let handlers = Arc::clone(&handlers);
                    let service = service_fn(move |request| exchange(request, Arc::clone(&handlers)));
                    let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
                    tokio::spawn(connection.with_upgrades());
                }
            })
        });
        Ok(())
    }
}

type Accept = dyn Fn(&HttpRequest) -> Option<Socket> + Send + Sync;

struct Handlers {
    answer: Box<dyn Fn(HttpRequest) -> HttpResponse + Send + Sync>,
    accept: Box<Accept>,
}

async fn exchange(
    mut request: hyper::Request<Incoming>,
    handlers: Arc<Handlers>,
) -> Result<
    hyper::Response<impl Body<Data = Bytes, Error = Infallible>>,
    Box<dyn std::error::Error + Send + Sync>,
> {
    let upgrade = hyper::upgrade::on(&mut request);
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_BODY).collect().await?.to_bytes();
    let (method, path) = (head.method.to_string(), head.uri.path().to_owned());
    let request = HttpRequest { method, path, headers: head.headers, body };
    let HttpResponse { status, headers, chunks: mut before_head } =
        handshake(&request, &handlers.accept, upgrade).unwrap_or_else(|| (handlers.answer)(request));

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

/// Accepts a WebSocket, if that is what `request` asks for.
fn handshake(request: &HttpRequest, accept: &Accept, upgrade: OnUpgrade) -> Option<HttpResponse> {
    let key = derive_accept_key(request.headers.get("sec-websocket-key")?.as_bytes());
    tokio::spawn(converse(upgrade, accept(request)?));
    let headers = vec![
        ("connection", "upgrade".into()),
        ("upgrade", "websocket".into()),
        ("sec-websocket-accept", key),
    ];
    Some(HttpResponse { status: 101, headers, chunks: Vec::new() })
}

/// A client that hangs up, or sends its next message, is sent no more of the last answer.
async fn converse(upgrade: OnUpgrade, mut answer: Socket) -> Option<()> {
    let limits = WebSocketConfig::default().max_frame_size(Some(MAX_BODY)).max_message_size(Some(MAX_BODY));
    let stream = TokioIo::new(upgrade.await.ok()?);
    let (mut sink, mut messages) =
        WebSocketStream::from_raw_socket(stream, Role::Server, Some(limits)).await.split();
    let mut chunks = Vec::new();
    loop {
        let write = pin!(async {
            for chunk in chunks {
                if let Some(data) = due(chunk).await? {
                    sink.send(Message::text(data)).await.ok()?;
                }
            }
            Some(())
        });
        let read = pin!(async {
            loop {
                if let Message::Text(text) = messages.next().await?.ok()? {
                    return Some(Bytes::from(text));
                }
            }
        });
        chunks = answer(match select(write, read).await {
            Either::Left((written, read)) => written.map(|()| read)?.await?,
            Either::Right((message, _)) => message?,
        });
    }
}

async fn write_chunks(sender: &mut Sender<Bytes>, chunks: Vec<Chunk>) -> Option<()> {
    for chunk in chunks {
        if let Some(data) = due(chunk).await? {
            sender.send_data(data.into()).await.ok()?;
        }
    }
    Some(())
}

/// Carries out a chunk, and returns its data if it has any. `None` ends the response.
async fn due(chunk: Chunk) -> Option<Option<String>> {
    match chunk {
        Chunk::Data(data) => return Some(Some(data)),
        Chunk::Wait(gate) => drop(gate.0.subscribe().wait_for(|open| *open).await.ok()?),
        Chunk::Pause(time) => tokio::time::sleep(time).await,
        Chunk::Then(action) => action(),
        Chunk::End => return None,
    }
    Some(None)
}
