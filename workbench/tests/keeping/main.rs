//! Nothing is lost: drafts, changes on disk, and progress in the game.

#[path = "../common/mod.rs"]
mod common;
mod disk;
mod drafts;
mod progress;

use std::time::Duration;

use common::{Memory, Page};
use relayc_workbench::{Event, Host, Served, Session, Workbench};
use serde_json::{Value, json};

/// A workbench with one page. Dropping it is a kill.
struct User {
    memory: &'static Memory,
    workbench: Workbench,
    page: Page,
    /// The latest of each part of an update, and all replies to the last request.
    sees: Value,
}

impl User {
    fn edit(memory: &'static Memory) -> Self {
        Self::new(memory, Session::edit(memory, "a.board".as_ref()).unwrap())
    }

    fn play(memory: &'static Memory) -> Self {
        Self::new(memory, Session::play(memory, "p".as_ref()).unwrap())
    }

    fn new(memory: &'static Memory, session: Session) -> Self {
        let mut workbench = Workbench::new(session);
        let page = Page::open(0, &mut workbench);
        let mut user = Self { memory, workbench, page, sees: json!({"replies": []}) };
        user.pause();
        user
    }

    fn ask(&mut self, request: Value) {
        self.sees["replies"] = json!([]);
        self.workbench.frame([Event::Asked(0, request.to_string())]);
        self.pause();
    }

    fn press(&mut self, button: &str) {
        self.ask(json!({"type": button}));
    }

    fn draw(&mut self, cells: impl IntoIterator<Item = [i64; 2]>) {
        let edit = json!({"action": "draw", "cells": Vec::from_iter(cells)});
        self.ask(json!({"type": "edit", "edit": edit, "continues": false}));
    }

    /// Long enough for a look at the disk.
    fn wait(&mut self) {
        *self.memory.time.lock().unwrap() += Duration::from_secs(1);
        self.pause();
    }

    fn pause(&mut self) {
        for _ in 0..3 {
            self.workbench.frame([]);
            let Ok(update) = self.page.1.try_recv() else { continue };
            let update: Value = serde_json::from_str(&update).unwrap();
            for (part, value) in update.as_object().unwrap() {
                match self.sees[part].as_array_mut().filter(|_| part == "replies") {
                    Some(replies) => replies.extend(value.as_array().unwrap().clone()),
                    None => self.sees[part] = value.clone(),
                }
            }
        }
    }

    fn right_edge(&self) -> i64 {
        self.sees["status"]["bounds"]["right"].as_i64().unwrap()
    }

    fn warning(&self) -> &str {
        self.sees["keeping"]["warning"].as_str().unwrap_or_default()
    }
}

/// The files whose paths hold `part`.
fn files(memory: &Memory, part: &str) -> Vec<String> {
    let paths = memory.list("".as_ref()).unwrap().into_iter();
    paths.map(|path| path.display().to_string()).filter(|path| path.contains(part)).collect()
}
