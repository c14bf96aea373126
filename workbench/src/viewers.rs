//! The pages that are open. Each is sent only what has changed in its own view.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use crate::geometry::{Area, Point};
use crate::protocol::{ChunkUpdate, Reply, Request, Shape, Update};
use crate::served::{Event, Outbox, Served, news};
use crate::session::Session;

const FRAME: Duration = Duration::from_millis(16);
/// More than fill any screen at the widest zoom.
const MOST_CHUNKS: usize = 4_096;

/// A session, and the pages that show it.
pub struct Workbench {
    session: Session,
    viewers: HashMap<u64, (Viewer, Outbox)>,
}

#[derive(Default)]
struct Viewer {
    view: Option<Area>,
    answered: u64,
    replies: Vec<Reply>,
    /// What it was last sent.
    chunks: HashMap<Point, (Rc<Shape>, Vec<u8>)>,
    shown: Update,
    is_in_gesture: bool,
}

impl Workbench {
    pub fn new(session: Session) -> Self {
        Self { session, viewers: HashMap::new() }
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Joined(id, outbox) => {
                drop(self.viewers.insert(id, (Viewer::default(), Outbox::new(outbox))))
            }
            Event::Left(id) => drop(self.viewers.remove(&id)),
            Event::Asked(id, text) => {
                let Some((viewer, _)) = self.viewers.get_mut(&id) else { return };
                let request = serde_json::from_str(&text).map_err(|error| error.to_string());
                if let Ok(Request::View { chunks }) = request {
                    viewer.view = Some(chunks);
                    viewer.chunks.retain(|&at, _| chunks.contains(at));
                }
                if let Ok(Request::Gesture { is_under_way }) = request {
                    viewer.is_in_gesture = is_under_way;
                }
                let reply = request.and_then(|request| self.session.handle(request));
                viewer.replies.extend(reply.unwrap_or_else(|text| Some(Reply::Notice { text })));
                viewer.answered += 1;
            }
        }
    }
}

impl Served for Workbench {
    const PAGE: &'static str = "index.html";

    fn pause(&self) -> Duration {
        if self.viewers.is_empty() { Duration::MAX } else { FRAME }
    }

    fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        let mut events = events.into_iter().peekable();
        let is_quiet = events.peek().is_none();
        events.for_each(|event| self.take(event));
        let Self { session, viewers } = self;
        let is_look_due = session.is_look_due();
        let (mut has_news, notice) =
            if is_look_due { session.follow_disk() } else { (false, None) };
        let mut trouble = session.refresh().err().map(|text| Reply::Notice { text }).or(notice);
        has_news |= session.advance() || !is_quiet;
        // The disk and grading wait for a pause, so that they never hold up the repainting of an edit.
        let is_pause = is_quiet || viewers.is_empty();
        has_news |= (is_pause || is_look_due) && session.keep_draft();
        // Half a stroke is no solution, even if it passes.
        if session.is_ungraded && is_pause && !viewers.values().any(|it| it.0.is_in_gesture) {
            (trouble, has_news) = (session.settle_up().err().map(Reply::from).or(trouble), true);
        }
        for (viewer, outbox) in viewers.values_mut() {
            viewer.replies.extend(trouble.take());
            outbox.offer(has_news, || viewer.update(session));
        }
    }

    fn close(mut self) -> Option<String> {
        self.session.close()
    }
}

impl Viewer {
    fn update(&mut self, session: &mut Session) -> Update {
        let (wishes, mut chunks) = (session.wishes(), Vec::new());
        for at in self.view.into_iter().flat_map(Area::points).take(MOST_CHUNKS) {
            let shape = session.circuit.shape(at, &session.locked);
            let lights = session.circuit.lights(&shape, &wishes);
            let (old_shape, old_lights) = self.chunks.entry(at).or_default();
            let is_reshaped = !Rc::ptr_eq(old_shape, &shape) && *old_shape != shape;
            if is_reshaped || *old_lights != lights {
                let shape = is_reshaped.then(|| shape.clone());
                chunks.push(ChunkUpdate { at, shape, lights: lights.clone() });
            }
            (*old_shape, *old_lights) = (shape, lights);
        }
        let trace =
            session.picked.and_then(|at| session.circuit.trace(at, |it| session.is_output(it)));
        Update {
            answered: self.answered,
            chunks,
            replies: std::mem::take(&mut self.replies),
            setting: news(&mut self.shown.setting, session.setting()),
            status: news(&mut self.shown.status, session.status()),
            keeping: news(&mut self.shown.keeping, session.keeping()),
            clock: news(&mut self.shown.clock, session.clock()),
            ports: news(&mut self.shown.ports, session.circuit.shown_ports(&wishes)),
            verdict: news(&mut self.shown.verdict, session.verdict()),
            trace: news(&mut self.shown.trace, trace),
        }
    }
}
