//! The page and its socket, for whoever was shown the address and nobody else.
//!
//! Each connection has a thread and carries one request, so a slow one holds up no other. The secret
//! stays in the address. A cookie would be sent to every other port of this machine too.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use httparse::Request;
use relayc_workbench::{Event, page_file};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket, accept_with_config};

use super::handover::{self, Handover};

/// Scripts come from the page's own files alone, so markup in a label could do nothing even if it
/// were ever taken for markup. No other site may frame the page and steer the user's clicks.
const HEADERS: &str = "\
    content-security-policy: default-src 'self'; base-uri 'none'; frame-ancestors 'none'\r\n\
    x-content-type-options: nosniff\r\nreferrer-policy: same-origin\r\n\
    cache-control: no-store\r\nconnection: close\r\n";
const FOREIGN: &str = "relayc answers only its own page.\n";
const NO_SECRET: &str =
    "Open the whole address that relayc printed. Its secret is new at each start.\n";
/// With room for the cookies of every other program that has served on this machine.
const LARGEST_HEAD: u64 = 1 << 19;
/// For a connection that says nothing.
const PATIENCE: Duration = Duration::from_secs(30);
/// Enough to paste a board of some millions of cells.
const LARGEST_MESSAGE: usize = 16 << 20;

#[derive(Clone)]
struct Server {
    /// The one that this listens on, and the one in the address.
    port: u16,
    main_port: u16,
    secret: String,
    next_secret: String,
    /// The file that the address stands for.
    page: &'static str,
    events: Sender<Event>,
}

/// Serves on threads of its own, and gives the page's address.
pub fn start(handover: Handover, page: &'static str, events: Sender<Event>) -> io::Result<String> {
    let Handover { listener, old_listener, secret, next_secret } = handover;
    let address = listener.local_addr()?;
    let (port, main_port) = (address.port(), address.port());
    let server = Server { port, main_port, secret, next_secret, page, events };
    for listener in old_listener.into_iter().chain([listener]) {
        let server = Server { port: listener.local_addr()?.port(), ..server.clone() };
        thread::spawn(move || server.listen(&listener));
    }
    Ok(format!("http://{address}/?secret={}", server.secret))
}

impl Server {
    fn listen(&self, listener: &TcpListener) {
        for (id, stream) in (0..).zip(listener.incoming()) {
            let server = self.clone();
            let spawn = |stream| thread::Builder::new().spawn(move || server.answer(id, &stream));
            // Short of descriptors or threads, it waits for a connection to end.
            if stream.and_then(spawn).is_err() {
                thread::sleep(Duration::from_millis(100));
            }
        }
    }

    fn answer(&self, id: u64, mut stream: &TcpStream) -> io::Result<()> {
        // Left to itself, TCP holds a small update back for tens of milliseconds.
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let (mut head, mut lines) = (Vec::new(), BufReader::new(stream.take(LARGEST_HEAD)));
        while lines.read_until(b'\n', &mut head)? > "\r\n".len() {}
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut request = Request::new(&mut headers);
        let is_whole = request.parse(&head).is_ok_and(|status| status.is_complete());
        let target = request.path.unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let name = path.strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or(self.page);
        let is_get = matches!(request.method, Some("GET" | "HEAD"));
        let is_socket = path == "/socket" && values(&request, "upgrade").next().is_some();
        let challenge = u128::from_str_radix(query, 16).ok().filter(|_| path == "/proof");
        let proof = challenge.map(|it| handover::proof(it, self.main_port, &self.secret));
        let refusal = |status, reason: &'static str| (status, "text/plain", reason.as_bytes());
        let (status, kind, body) = match page_file(name) {
            _ if !is_whole => refusal("400 Bad Request", ""),
            _ if !self.is_own(&request) => refusal("403 Forbidden", FOREIGN),
            _ if proof.is_some() => {
                ("200 OK", "text/plain", proof.as_deref().unwrap_or("").as_bytes())
            }
            _ if self.port != self.main_port || !self.admits(path, query) => {
                refusal("403 Forbidden", NO_SECRET)
            }
            _ if !is_get => refusal("405 Method Not Allowed", ""),
            _ if is_socket => return self.converse(id, &head, stream),
            _ if path == "/next-secret" => ("200 OK", "text/plain", self.next_secret.as_bytes()),
            Some((kind, file)) => ("200 OK", kind, file),
            None => refusal("404 Not Found", ""),
        };
        let about = format!("content-type: {kind}\r\ncontent-length: {}", body.len());
        stream.write_all(format!("HTTP/1.1 {status}\r\n{HEADERS}{about}\r\n\r\n").as_bytes())?;
        stream.write_all(if request.method == Some("HEAD") { &[] } else { body })
    }

    /// Any site can make a browser call loopback. Its `Origin` gives it away, or its `Host` does if
    /// it has pointed its own name here.
    fn is_own(&self, request: &Request) -> bool {
        let is_here = |authority: &str| {
            let (host, port) = authority.rsplit_once(':').unwrap_or((authority, "80"));
            let is_loopback = host == "127.0.0.1" || host.eq_ignore_ascii_case("localhost");
            is_loopback && port == self.port.to_string()
        };
        values(request, "host").next().is_some()
            && values(request, "host").all(is_here)
            && values(request, "origin").all(|it| it.strip_prefix("http://").is_some_and(is_here))
    }

    /// Any user of this machine can call loopback. Only scripts, styles and icons, which are the
    /// same for everybody, are given out without the secret.
    fn admits(&self, path: &str, query: &str) -> bool {
        // It looks at every byte, so that its time tells nothing.
        let is_secret = |given: &str| {
            let pairs = given.bytes().zip(self.secret.bytes());
            given.len() == self.secret.len() && pairs.fold(0, |all, (a, b)| all | a ^ b) == 0
        };
        [".js", ".css", ".svg"].iter().any(|ending| path.ends_with(ending))
            || query.split('&').filter_map(|it| it.strip_prefix("secret=")).any(is_secret)
    }

    /// `head` is the request, which has been read. This thread passes on what the page asks, and
    /// a second one sends it the updates.
    fn converse(&self, id: u64, head: &[u8], stream: &TcpStream) -> io::Result<()> {
        stream.set_read_timeout(None)?;
        let config = Some(WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE)));
        let (sink, (outbox, updates)) = (Mutex::new(stream), mpsc::sync_channel::<String>(1));
        let handshake = accept_with_config(Shared(head.chain(stream), &sink), config);
        let Ok(mut reader) = handshake else { return Ok(()) };
        let mut writer = WebSocket::from_raw_socket(Shared(io::empty(), &sink), Role::Server, None);
        thread::scope(|scope| {
            scope.spawn(move || updates.iter().all(|update| writer.send(update.into()).is_ok()));
            let _ = self.events.send(Event::Joined(id, outbox));
            while let Ok(message) = reader.read() {
                if let Message::Text(text) = message {
                    let _ = self.events.send(Event::Asked(id, text.to_string()));
                }
            }
            // The first drops the outbox, and the second ends a write that is stuck.
            let _ = self.events.send(Event::Left(id));
            stream.shutdown(Shutdown::Both)
        })
    }
}

/// Of the headers with this name. One that is not text counts as empty.
fn values<'a>(request: &'a Request, name: &str) -> impl Iterator<Item = &'a str> {
    let named = request.headers.iter().filter(move |it| it.name.eq_ignore_ascii_case(name));
    named.map(|header| str::from_utf8(header.value).unwrap_or_default())
}

/// A stream for two threads. The one that reads also answers pings, so they take turns to write,
/// and each writes all that it has, which is whole frames.
struct Shared<'a, R>(R, &'a Mutex<&'a TcpStream>);

impl<R: Read> Read for Shared<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R> Write for Shared<'_, R> {
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        self.1.lock().expect("no write panics").write_all(frames).map(|()| frames.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
