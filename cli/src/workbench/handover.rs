//! How a page that is still open finds the next start of its server.
//!
//! Each start draws the secret of the next one, tells it to its own pages, and leaves it with its
//! port in a file that only the user can read. The next start uses it once, and only if that port is
//! free. It takes a new port as ever, and listens on the old one too, where the pages ask for it.
//!
//! While the server is down, any user of the machine could listen on its port. So a page sends no
//! secret and loads nothing until it has a [`proof`]. No address outlasts its start.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use itertools::Itertools;
use relayc_workbench::Host;
use sha1::{Digest, Sha1};

use super::System;

const FORMAT: &str = "relayc-handover 1";
/// A file that is older is removed.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub struct Handover {
    /// That of the address.
    pub listener: TcpListener,
    /// On the port of the last start, if that is another.
    pub old_listener: Option<TcpListener>,
    pub secret: String,
    pub next_secret: String,
}

impl Handover {
    /// Listens on `port`, or on any if that is 0, and takes over from the last start that was for
    /// the same `subject` and `port`.
    pub fn listen(subject: &Path, port: u16) -> io::Result<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let file = file_for(subject, port);
        let (listener, old_listener, secret) = if port == 0 {
            let left = file.as_deref().and_then(take);
            let (old, secret) = left.and_then(|(old, it)| Some((bind(old).ok()?, it))).unzip();
            (bind(0)?, old, secret)
        } else {
            (bind(port)?, None, file.as_deref().and_then(take).map(|(_, secret)| secret))
        };
        let (port, next_secret) = (listener.local_addr()?.port(), draw_secret()?);
        if let Some(file) = file {
            // Without it, the page tells the user to open the new address.
            _ = System.write_private(&file, &format!("{FORMAT} {port} {next_secret}\n"));
        }
        Ok(Self {
            listener,
            old_listener,
            secret: secret.map_or_else(draw_secret, Ok)?,
            next_secret,
        })
    }
}

/// Shows that whoever knows `secret` serves on `port` now, and gives nothing of the secret away.
/// The page draws each `challenge` anew, so an answer is of no use to anyone later.
pub fn proof(challenge: u128, port: u16, secret: &str) -> String {
    format!("{port} {:x}", Sha1::digest(format!("{challenge:032x} {port} {secret}")))
}

fn draw_secret() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// The port and the secret that were left. Only the start that removes the file may use them.
fn take(file: &Path) -> Option<(u16, String)> {
    let text = fs::read_to_string(file).ok()?;
    fs::remove_file(file).ok()?;
    let (port, secret) = text.strip_prefix(FORMAT)?.split_whitespace().collect_tuple()?;
    (secret.len() == 32).then_some((port.parse().ok()?, secret.to_owned()))
}

fn file_for(subject: &Path, port: u16) -> Option<PathBuf> {
    let folder = dirs::runtime_dir().or_else(dirs::cache_dir)?.join("relayc/handover");
    fs::create_dir_all(&folder).ok()?;
    for entry in folder.read_dir().ok()?.flatten() {
        let age = entry.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
        if age > Some(LIFETIME) {
            _ = fs::remove_file(entry.path());
        }
    }
    let subject = std::path::absolute(subject).ok()?;
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((subject, port));
    Some(folder.join(format!("{hash:016x}")))
}
