//! Updating the state in place, so that no copy of it stands between one step and the next.
//!
//! An output is written over its variable if no later line reads that. Any other goes to a *shadow*
//! byte, and is moved from there when its block ends. If the variable is read even after that, the
//! block raises a flag, and the move waits for the end of the sweep, under a test of that flag.
//!
//! # Why it is exact
//!
//! Jumps go only forwards, so every line reads the variables as they were before the step. A move
//! reads nothing but its shadow, and runs just if that was written: all flags are down between steps.

use crate::engine::fast::native::{Line, Operands};
use crate::logic::Term;

struct Move {
    output: usize,
    shadow: Term,
    /// The number of the last line that reads what it overwrites.
    after: usize,
}

/// The variables take so many `bytes`. As many follow for the shadows, and as many for the flags.
pub fn in_place(lines: Vec<Line>, operands: &mut Operands, bytes: usize) -> Vec<Line> {
    let mut last_readers = vec![0; bytes];
    for (number, line) in lines.iter().enumerate() {
        let read = line.operands().iter().filter_map(|&term| operands.bytes(term));
        read.for_each(|bytes| last_readers[bytes].fill(number));
    }
    // Those of the innermost open block, and of each block around it.
    let (mut moves, mut outer) = (Vec::<Move>::new(), Vec::new());
    let (mut sweep, mut flagged) = (Vec::new(), Vec::new());
    for (number, mut line) in lines.into_iter().enumerate() {
        match line {
            Line::Output(output, term) => {
                let lanes = operands.lanes(term);
                let after = last_readers[output..][..lanes].iter().copied().fold(0, usize::max);
                if after > number {
                    let shadow = operands.add(Some(bytes + output), lanes);
                    moves.push(Move { output, shadow, after });
                    line = Line::Output(bytes + output, term);
                }
            }
            Line::If(_) => outer.push(std::mem::take(&mut moves)),
            Line::End => {
                sweep.extend(moves.extract_if(.., |it| it.after < number).map(Move::line));
                if let Some(flag) = moves.first().map(|it| 2 * bytes + it.output) {
                    sweep.push(Line::Output(flag, Term::TRUE));
                    flagged.push(Line::If(operands.add(Some(flag), 1)));
                    flagged.extend(moves.into_iter().map(Move::line));
                    flagged.extend([Line::Output(flag, Term::FALSE), Line::End]);
                }
                moves = outer.pop().expect("a block is open");
            }
            _ => {}
        }
        sweep.push(line);
    }
    sweep.into_iter().chain(moves.into_iter().map(Move::line)).chain(flagged).collect()
}

impl Move {
    fn line(self) -> Line {
        Line::Output(self.output, self.shadow)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::super::{listing, operands, variable_bytes, widen};
    use super::*;
    use crate::engine::fast::dense::sweep::tests::datapath;

    /// The tests of the sweep show that these are exact, and this that they have each kind of write.
    #[test]
    fn datapaths_get_shadows_and_flags() {
        let mut counts = [[0; 2]; 3];
        for seed in 0..300 {
            let machine = datapath(&mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed));
            let (mut operands, bytes) = (operands(&machine), variable_bytes(&machine));
            let lines = widen(listing(&machine), &mut operands);
            for line in in_place(lines, &mut operands, bytes) {
                if let Line::Output(byte, term) = line {
                    counts[byte / bytes][usize::from(operands.lanes(term) > 1)] += 1;
                }
            }
        }
        let [variables, shadows, [flags, _]] = counts;
        assert!(
            variables.into_iter().chain(shadows).chain([flags]).all(|it| it > 50),
            "{counts:?}"
        );
    }
}
