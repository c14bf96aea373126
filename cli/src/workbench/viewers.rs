//! The pages that are open. Each is sent only what has changed in its own view.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::sync::mpsc::Sender;

use super::geometry::{Area, Point};
use super::protocol::{Reply, Request, Shape};
use super::session::Session;

const FRAME: Duration = Duration::from_millis(16);
/// More than fill any screen at the widest zoom.
const MOST_CHUNKS: usize = 4_096;

pub enum Event {
    Joined(u64, Sender<String>),
    Asked(u64, serde_json::Result<Request>),
    Left(u64),
}

struct Viewer {
    outbox: Sender<String>,
    view: Option<Area>,
    answered: u64,
    replies: Vec<Reply>,
    /// What it was last sent.
    chunks: HashMap<Point, (Rc<Shape>, Vec<u8>)>,
    surroundings: Map<String, Value>,
    is_behind: bool,
}

pub fn serve(mut session: Session, events: &Receiver<Event>) {
    let mut viewers = HashMap::<u64, Viewer>::new();
    loop {
        let first =
            match events.recv_timeout(if viewers.is_empty() { Duration::MAX } else { FRAME }) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
        let is_quiet = first.is_none();
        first
            .into_iter()
            .chain(events.try_iter())
            .for_each(|event| take(event, &mut session, &mut viewers));
        let mut trouble = session.refresh().err().map(Reply::notice);
        let mut has_news = session.advance() || !is_quiet;
        // Grading waits for a pause, so that it never holds up the repainting of an edit.
        if session.is_ungraded && (is_quiet || viewers.is_empty()) {
            (trouble, has_news) = (session.settle_up().err().map(Reply::from).or(trouble), true);
        }
        for viewer in viewers.values_mut() {
            viewer.replies.extend(trouble.take());
            viewer.is_behind |= has_news;
            if viewer.is_behind && viewer.outbox.capacity() > 0 {
                let update = viewer.update(&mut session);
                viewer.is_behind = viewer.outbox.try_send(update.to_string()).is_err();
            }
        }
    }
}

fn take(event: Event, session: &mut Session, viewers: &mut HashMap<u64, Viewer>) {
    match event {
        Event::Joined(id, outbox) => {
            let (view, answered, replies, chunks, surroundings) = Default::default();
            viewers.insert(
                id,
                Viewer { outbox, view, answered, replies, chunks, surroundings, is_behind: true },
            );
        }
        Event::Left(id) => drop(viewers.remove(&id)),
        Event::Asked(id, request) => {
            let Some(viewer) = viewers.get_mut(&id) else { return };
            if let Ok(Request::View { chunks }) = request {
                viewer.view = Some(chunks);
                viewer.chunks.retain(|&at, _| chunks.contains(at));
            }
            let reply = request
                .map_err(|error| error.to_string())
                .and_then(|request| session.handle(request));
            viewer.replies.extend(reply.unwrap_or_else(|text| Some(Reply::notice(text))));
            viewer.answered += 1;
        }
    }
}

impl Viewer {
    fn update(&mut self, session: &mut Session) -> Value {
        let (wishes, mut chunks) = (session.wishes(), Vec::new());
        for at in self.view.into_iter().flat_map(Area::points).take(MOST_CHUNKS) {
            let shape = session.circuit.shape(at, &session.locked);
            let lights = session.circuit.lights(&shape, &wishes);
            let (old_shape, old_lights) = self.chunks.entry(at).or_default();
            if !Rc::ptr_eq(old_shape, &shape) && *old_shape != shape {
                chunks.push(json!({"at": at, "shape": *shape, "lights": lights}));
            } else if *old_lights != lights {
                chunks.push(json!({"at": at, "lights": lights}));
            }
            (*old_shape, *old_lights) = (shape, lights);
        }
        let mut update = json!({"answered": self.answered, "chunks": chunks, "replies": std::mem::take(&mut self.replies)});
        let Value::Object(surroundings) = json!(session.surroundings()) else {
            unreachable!("it is a struct")
        };
        for (key, value) in surroundings {
            if self.surroundings.insert(key.clone(), value.clone()).as_ref() != Some(&value) {
                update[key] = value;
            }
        }
        update
    }
}
