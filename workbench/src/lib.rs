//! The board editor, the levels and the inspector. A page only draws: every rule is applied here.
//!
//! Nothing here knows a disk, a socket or a clock. Files and time come through [`Host`]. Whoever
//! runs what is [`Served`] hands out the [page](page_file), and carries text to and from it.

// Each module uses only those above it.

#[macro_use]
mod messages;

mod geometry;
mod host;
pub mod live;
pub mod machine;
mod protocol;
mod served;

mod inspector;

mod board_file;
mod drafts;
mod sheet;

mod advice;
mod caption;
mod carry;
mod problems;

mod circuit;
mod digits;
mod edits;
mod overview;
mod shapes;
mod trace;

pub mod levels;
mod toolbox;

mod session;

mod editing;
mod game;
mod keeping;
mod playback;
mod purposes;
mod requests;
mod viewers;

use include_dir::{Dir, include_dir};

pub use host::{Commit, Host, WallClock};
pub use inspector::Inspector;
pub use protocol::{Score, Solution};
pub use served::{Event, Served};
pub use session::Session;
pub use viewers::Workbench;

/// The error is a sentence for the user.
pub type Outcome<T = ()> = Result<T, String>;

/// A file of the pages, with its media type.
pub fn page_file(name: &str) -> Option<(&'static str, &'static [u8])> {
    static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/page/public");
    let kind = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((kind, PAGE.get_file(name)?.contents()))
}
