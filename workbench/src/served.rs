//! What the board editor and the inspector have in common: pages come, ask, are updated, and go.

use std::sync::mpsc::{SyncSender, TrySendError};
use std::time::Duration;

use serde::Serialize;

/// What a page does. Each has a number of its own.
pub enum Event {
    /// With the way to it, which should hold little: a page that falls behind is then sent fewer
    /// updates, each up to date.
    Joined(u64, SyncSender<String>),
    Asked(u64, String),
    Left(u64),
}

pub trait Served {
    /// The [file](crate::page_file) that shows it.
    const PAGE: &'static str;

    /// How long the next [frame](Self::frame) may wait for an event.
    fn pause(&self) -> Duration;

    /// Takes in what has happened, runs the ticks that are due, and updates the pages. It never
    /// waits for one.
    fn frame(&mut self, events: impl IntoIterator<Item = Event>);

    /// Writes what is still to be written. Gives what the user should know of unsaved work.
    fn close(self) -> Option<String>;
}

pub(crate) struct Outbox {
    sender: SyncSender<String>,
    /// An update for which there was no room.
    unsent: Option<String>,
    is_behind: bool,
}

impl Outbox {
    pub fn new(sender: SyncSender<String>) -> Self {
        Self { sender, unsent: None, is_behind: false }
    }

    /// Sends an update if the page has missed any news, and has room for one.
    pub fn offer<Update: Serialize>(&mut self, has_news: bool, update: impl FnOnce() -> Update) {
        self.is_behind |= has_news;
        let mut text = self.unsent.take();
        if text.is_none() && std::mem::take(&mut self.is_behind) {
            text = Some(serde_json::to_string(&update()).expect("it holds no map"));
        }
        if let Some(Err(TrySendError::Full(text))) = text.map(|it| self.sender.try_send(it)) {
            self.unsent = Some(text);
        }
    }
}

/// Gives `now` unless it is what was `shown` last, which it then becomes.
pub(crate) fn news<T: Clone + PartialEq>(shown: &mut Option<T>, now: T) -> Option<T> {
    (shown.as_ref() != Some(&now)).then(|| shown.insert(now).clone())
}
