//! The levels. Each is a page of Markdown in `levels/`: a title, a lesson, a board and a test.

mod attempt;
pub(crate) mod editions;
mod exam;
mod grade;
mod marks;
mod migration;
mod plan;
mod progress;
mod rules;
mod story;
mod target;
mod terms;
mod verdict;

use std::sync::{LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use itertools::Itertools;
use relayc_compiler::Diagnostics;
use relayc_syntax::ast::{self, ItemKind};

use crate::protocol::Part;

pub(crate) use attempt::Attempt;
pub use exam::{Candidate, Exam, Flaw};
pub use plan::{Case, Plan, Port, Trial};
pub(crate) use progress::Progress;
pub use target::Target;

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/levels");

/// In the order of their files' names.
pub static LEVELS: LazyLock<Vec<Level>> = LazyLock::new(|| {
    let pages = PAGES.files().sorted_by_key(|file| file.path());
    let read = |(number, file): (usize, &'static include_dir::File)| {
        let level = Level::read(number, file.contents_utf8().unwrap_or_default());
        level.unwrap_or_else(|lack| panic!("`{}` lacks {lack}", file.path().display()))
    };
    (1..).zip(pages).map(read).collect()
});

#[derive(Debug)]
pub struct Level {
    pub number: usize,
    pub title: &'static str,
    pub paragraphs: Vec<String>,
    /// What the player may add.
    pub(crate) parts: Vec<Part>,
    /// All that it shows is locked, and its dots are walls.
    pub start: &'static str,
    /// Relay source.
    pub tests: &'static str,
    /// Its title is the goal, and its chip is the one earned.
    pub first_test: ast::Test,
    /// What that chip does.
    pub purpose: String,
    syntax: ast::File,
    plan: OnceLock<Plan>,
}

impl Level {
    pub fn numbered(number: usize) -> Option<&'static Self> {
        LEVELS.get(number.checked_sub(1)?)
    }

    /// The level that earns this chip.
    pub fn of_chip(name: &str) -> Option<&'static Self> {
        LEVELS.iter().find(|level| level.chip() == name)
    }

    /// For a label of the starting board, whether the level's lamps show it.
    pub fn is_output(&self, port: &str) -> Option<bool> {
        let is_shown = self.plan().outputs.iter().any(|it| it.name == port);
        self.plan().input(port).map(|_| false).or(is_shown.then_some(true))
    }

    pub fn plan(&self) -> &'static Plan {
        let level = &LEVELS[self.number - 1];
        level.plan.get_or_init(|| Plan::new(&level.syntax, level.tests, level.start))
    }

    /// Whether nothing has been added to the starting board.
    fn is_start(&self, text: &str) -> bool {
        self.starts().any(|start| text.split_whitespace().eq(start.split_whitespace()))
    }

    /// Today's starting board, and the one in `levels/earlier` on which players may have drawn.
    pub fn starts(&self) -> impl Iterator<Item = &'static str> {
        let earlier = PAGES.get_file(format!("earlier/{}.board", self.number));
        std::iter::once(self.start).chain(earlier.and_then(|file| file.contents_utf8()))
    }

    pub fn chip(&self) -> &'static str {
        self.first_test.chip.name.name.as_str()
    }

    fn read(number: usize, page: &'static str) -> Result<Self, &'static str> {
        let fenced = |opening| Some(page.split_once(opening)?.1.split_once("```")?.0);
        let start = fenced("```board\n").ok_or("a `board` block")?;
        let tests = fenced("```relay\n").ok_or("a `relay` block")?;
        let syntax = relayc_syntax::parse_file(tests, 0, &mut Diagnostics::default());
        let first_test = syntax.items.iter().find_map(|item| match &item.kind {
            ItemKind::Test(test) => Some(test.clone()),
            _ => None,
        });
        let mut prose = page.split("```").take(1).flat_map(|prose| prose.trim().split("\n\n"));
        let title = prose.next().and_then(|line| line.strip_prefix("# ")).ok_or("a title")?;
        let (mut parts, mut purpose, mut paragraphs) = (Part::ALL.into(), None, Vec::new());
        for paragraph in prose.map(|it| it.replace('\n', " ")) {
            if let Some(names) = paragraph.strip_prefix("Parts: ") {
                let named = |name| Part::ALL.into_iter().find(|part| part.name() == name);
                parts = names.split(", ").map(named).collect::<Option<_>>().ok_or("known parts")?;
            } else if let Some(text) = paragraph.strip_prefix("Chip: ") {
                purpose = Some(text.to_owned());
            } else {
                paragraphs.push(paragraph);
            }
        }
        let (purpose, plan) = (purpose.ok_or("a `Chip:` line")?, OnceLock::new());
        let first_test = first_test.ok_or("a test")?;
        Ok(Self {
            number,
            title,
            paragraphs,
            parts,
            start,
            tests,
            first_test,
            purpose,
            syntax,
            plan,
        })
    }
}
