//! Who may talk to the workbench.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::Folder;

struct Server {
    process: Child,
    host: String,
    query: String,
}

impl Server {
    fn start(mut command: Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address =
            BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, query) = address.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Self { process, host: host.to_owned(), query: query.to_owned() }
    }

    fn send(&self, path: &str, headers: &str) -> BufReader<TcpStream> {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let upgrade = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
            Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
        write!(stream, "GET {path} HTTP/1.1\r\n{headers}{upgrade}\r\n\r\n").unwrap();
        BufReader::new(stream)
    }

    /// The answer's first line and headers.
    fn head(&self, path: &str, headers: &str) -> String {
        let lines = self.send(path, headers).lines().map(Result::unwrap);
        lines.take_while(|line| !line.is_empty()).map(|line| line + "\n").collect()
    }

    fn body(&self, path: &str) -> String {
        let lines = self.send(path, &format!("Host: {}\r\n", self.host)).lines();
        lines.last().unwrap().unwrap()
    }

    fn status(&self, path: &str) -> u16 {
        self.head(path, &format!("Host: {}\r\n", self.host))[9..12].parse().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn the_page_and_its_socket_need_the_secret_of_this_start() {
    let folder = Folder::new("");
    let [server, other] = ["edit --no-open", "play --no-open --progress p"]
        .map(|line| Server::start(folder.command(line)));
    for (path, admitted) in [("/", 200), ("/index.html", 200), ("/socket", 101)] {
        assert_eq!(server.status(&format!("{path}{}", server.query)), admitted);
        for wrong in ["", "?secret=", "?x.js", &server.query[..20], &other.query] {
            assert_eq!(server.status(&format!("{path}{wrong}")), 403, "{path}{wrong}");
        }
    }
}

#[test]
fn the_next_start_takes_the_secret_that_was_left_for_it_once() {
    let folder = Folder::new("");
    let start = || {
        let mut command = folder.command("edit --no-open");
        command.envs(["XDG_RUNTIME_DIR", "HOME"].map(|name| (name, folder.path(""))));
        Server::start(command)
    };
    let first = start();
    assert_eq!(first.status("/next-secret"), 403);
    let next = first.body(&format!("/next-secret{}", first.query));
    assert_eq!(first.status(&format!("/?secret={next}")), 403);
    let old_query = first.query.clone();
    drop(first);
    let second = start();
    assert_eq!(second.query, format!("?secret={next}"));
    assert_eq!(second.status(&format!("/{old_query}")), 403);
    let proofs = ["1", "2"].map(|challenge| second.body(&format!("/proof?{challenge}")));
    assert!(proofs[0] != proofs[1] && !proofs[0].contains(&next));
    // While one is running, its pages have no claim on another.
    let next = second.body(&format!("/next-secret{}", second.query));
    assert!(!start().query.contains(&next));
}

#[test]
fn a_missing_folder_is_reported_at_the_start() {
    Folder::new("").refuses("edit --no-open lost/a.board", 1, "there is no folder `lost`");
}

#[test]
fn only_its_own_page_is_answered_and_a_silent_caller_holds_up_nobody() {
    let folder = Folder::new("");
    let server = Server::start(folder.command("edit --no-open"));
    let _silent = TcpStream::connect(&server.host).unwrap();
    let (host, port) = (&server.host, server.host.split_once(':').unwrap().1);
    for path in ["/", "/socket", "/main.js"].map(|path| format!("{path}{}", server.query)) {
        for (headers, is_own) in [
            (format!("Host: {host}\r\nOrigin: http://{host}\r\n"), true),
            (format!("host: LocalHost:{port}\r\n"), true),
            (String::new(), false),
            (format!("Host: other.invalid:{port}\r\n"), false),
            (format!("Host: {host}\r\nHost: other.invalid\r\n"), false),
            (format!("Host: {host}\r\norigin: http://127.0.0.1\r\n"), false),
            (format!("Host: {host}\r\nOrigin: null\r\n"), false),
        ] {
            assert_eq!(!server.head(&path, &headers).contains(" 403 "), is_own, "{path} {headers}");
        }
    }
    let head = server.head(&format!("/{}", server.query), &format!("Host: {host}\r\n"));
    for header in
        ["text/html", "default-src 'self'", "frame-ancestors", "nosniff", "same-origin", "no-store"]
    {
        assert!(head.contains(header), "{head}");
    }
    assert_eq!(server.status("/../build.js"), 404);
    assert!(server.head("/ and more", "").contains(" 400 "));
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_is_given_a_private_file_and_not_the_secret() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new("");
    folder.write("opener", "#!/bin/sh\necho \"$@\" > arguments\n");
    folder.shell("cp opener xdg-open && chmod +x xdg-open && mkfifo arguments");
    let mut command = folder.command("edit");
    command.envs(["PATH", "HOME", "TMPDIR"].map(|name| (name, folder.path(""))));
    let server = Server::start(command);
    let file = folder.read("arguments").trim().to_owned();
    assert!(!file.contains(&server.query[8..]) && folder.read(&file).contains(&server.query));
    assert_eq!(folder.path(&file).metadata().unwrap().permissions().mode() & 0o77, 0);
}

#[test]
fn a_board_may_be_moved_but_may_not_cheat() {
    let folder = Folder::new("");
    for (board, verdict) in [
        ("\n\n    *---------@-light", "solved with 0 relays"),
        ("*-light", "starting board is missing"),
        ("*         @-light\n          *", "no further power"),
        ("use std::{Not};\n*---------@-light", "only the chips of earlier levels"),
    ] {
        folder.write("try.board", board);
        let answer = folder.ask("play --check 1 try.board");
        assert!(answer.out.contains(verdict), "{board}");
        assert_eq!(answer.status, i32::from(answer.out.contains("not solved")));
    }
    folder.write("try.board", folder.run("play --start 1"));
    folder.refuses("play --check 1 try.board", 1, "not solved");
    folder.refuses("play --check 33 try.board", 2, "from 1 to 32");
}
