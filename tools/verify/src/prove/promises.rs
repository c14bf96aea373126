//! Finding the chips that a file makes promises of.

use std::path::Path;
use std::sync::Arc;

use relayc_compiler::{Compiler, Reported, warning};
use relayc_runtime::Chip;
use relayc_syntax::ast::{self, ItemKind, StatementKind};
use rustc_hash::FxHashSet;

use super::ports::is_kicad;

/// `top`, or else all that `check` would build. It warns of specs in generic chips that this leaves out.
pub fn outer_chips(
    compiler: &mut Compiler,
    path: &Path,
    top: Option<&str>,
) -> Result<Vec<Arc<Chip>>, Reported> {
    if top.is_some() {
        return Ok(vec![compiler.top_chip(path, top)?]);
    }
    let module = compiler.open(path)?;
    let chips = compiler.check_chips(module);
    let built: FxHashSet<_> =
        with_inner_chips(chips.clone()).iter().map(|chip| chip.place).collect();
    for item in &compiler.modules[module].syntax.clone().items {
        if let ItemKind::Chip(chip) = &item.kind
            && !built.contains(&chip.name.place)
            && compiler.session.diagnostics.error_count() == 0
        {
            warn_of_specs(compiler, chip);
        }
    }
    Ok(chips)
}

/// Each chip with a spec or an assumption, once, among `outer` and the chips inside them.
pub fn promising_chips(compiler: &Compiler, outer: &[Arc<Chip>]) -> Vec<Arc<Chip>> {
    let chips = with_inner_chips(outer.to_vec()).into_iter();
    chips
        .filter(|chip| !compiler.specs(chip).is_empty() || !compiler.claims(chip).is_empty())
        .collect()
}

/// Whether `chip` could have a short circuit.
pub fn has_ground(compiler: &Compiler, chip: &Chip) -> bool {
    // A board has ground even where only coils and lamps return to it, and the import leaves it out.
    let files = compiler.session.sources.names();
    let is_board = files.get(chip.place.file as usize).is_some_and(|it| is_kicad(it));
    chip.size.loads > 0 || is_board || chip.definitions().iter().any(|it| it.ground.is_some())
}

fn with_inner_chips(mut unvisited: Vec<Arc<Chip>>) -> Vec<Arc<Chip>> {
    let (mut chips, mut seen) = (Vec::new(), FxHashSet::default());
    unvisited.reverse();
    while let Some(chip) = unvisited.pop() {
        if seen.insert(Arc::as_ptr(&chip)) {
            unvisited.extend(chip.children.iter().rev().map(|child| child.chip.clone()));
            chips.push(chip);
        }
    }
    chips
}

fn warn_of_specs(compiler: &mut Compiler, chip: &ast::Chip) {
    let mut first = None;
    chip.body.each_statement(&mut |statement| {
        if let StatementKind::Spec(_) | StatementKind::Claim(..) = statement.kind {
            first.get_or_insert(statement.place);
        }
    });
    let (Some(place), name) = (first, chip.name.name) else { return };
    let arguments = vec!["8"; chip.parameters.len()].join(", ");
    compiler.session.diagnostics.report(
        warning!("unproved_spec", "the specs of `{name}` are not checked")
            .label(place, "nothing in the file gives the chip its arguments")
            .help(format!(
                "name a size with `--top '{name}<{arguments}>'`, or write a test for one"
            )),
    );
}
