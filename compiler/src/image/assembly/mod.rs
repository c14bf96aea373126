//! Assembly, through customasm. A machine's instructions come from the rules that the file includes.

mod bounds;
mod meter;
mod passes;
mod report;
mod server;

use std::path::Path;

use customasm::asm::ItemDefs;
use customasm::diagn::Report;
use customasm::util::BitVec;
use itertools::Itertools;

use self::server::Server;
use super::{Image, Unit};
use crate::value::{Failure, Integer, Outcome};
use crate::{Fault, Session, error};

pub(super) fn assemble(session: &mut Session, path: &Path, image: &mut Image) -> Outcome<()> {
    /// Enough for the deepest expressions that are let through. A browser has a limit of its own.
    const STACK: usize = if cfg!(target_family = "wasm") { 16 << 20 } else { 256 << 20 };
    relayc_runtime::memory::room_for(1, STACK as u64).map_err(crate::out_of_memory)?;
    let mut server = Server::new(session.files, &mut session.sources, path, session.limits);
    let mut report = Report::new();
    match stacker::grow(STACK, || passes::run(&mut report, &mut server)) {
        Ok((output, items)) => Ok(split_into_words(&output, word_bits(&items)?, &server, image)?),
        Err(()) => {
            let refusal = server.refusal().map(|fault| vec![fault]);
            for fault in refusal.unwrap_or_else(|| report::faults(&report, &server)) {
                session.diagnostics.report(fault);
            }
            Err(Failure::Reported)
        }
    }
}

/// Whether this is the language of nand2tetris. Without a directive, customasm could give no word.
pub(super) fn is_for_hack(text: &str) -> bool {
    let lines = text.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
    let computes = |line: &str| {
        line.contains(['=', ';']) && line.chars().all(|it| "ADM01=+-!&|; JGTEQLNP".contains(it))
    };
    !lines.clone().any(|line| line.contains('#'))
        && lines.filter(|it| !it.starts_with(';')).any(|it| it.starts_with('@') || computes(it))
}

/// A word is what an address counts in the banks that are written out.
fn word_bits(definitions: &ItemDefs) -> Result<usize, Fault> {
    let banks = &definitions.bankdefs.defs;
    // The first is the default, which cannot be used beside others.
    let banks = banks.iter().flatten().skip(usize::from(banks.len() > 1));
    let sizes = banks.filter(|bank| bank.output_offset.is_some()).map(|bank| bank.addr_unit);
    match sizes.unique().collect_vec()[..] {
        [] => Ok(8),
        [bits] => Ok(bits.max(1)),
        [first, second, ..] => {
            Err(error!("word_size", "one bank has words of {first} bits and another of {second}")
                .help("an image fills one array: give every bank with an `outp` the same `bits`"))
        }
    }
}

fn split_into_words(
    output: &BitVec,
    bits: usize,
    server: &Server,
    image: &mut Image,
) -> Result<(), Fault> {
    let mut statement_bits = 0;
    for statement in output.spans.iter().filter(|statement| statement.size > 0) {
        let Some(start) = statement.offset else { continue };
        statement_bits = num_integer::gcd(statement_bits, statement.size);
        for address in start / bits..(start + statement.size).div_ceil(bits) {
            let word = (address * bits..(address + 1) * bits).rev().map(|it| output.read_bit(it));
            image.push(
                address as u64,
                1,
                Integer::from_bits(word),
                server.place(statement.span),
            )?;
        }
    }
    image.unit =
        Unit::Assembled { bits: bits as u32, statement_bits: statement_bits.max(1) as u32 };
    Ok(())
}
