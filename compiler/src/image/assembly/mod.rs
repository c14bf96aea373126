//! Assembly, through customasm. A machine's instructions come from the rules that the file includes.

mod report;
mod server;

use std::path::Path;

use customasm::asm::{self, AssemblyOptions, AssemblyResult, ItemDefs, ResolverNode};
use customasm::diagn::Report;
use customasm::util::BitVec;
use itertools::Itertools;
use relayc_runtime::Place;

use self::server::Server;
use super::{Image, Unit, beyond_limit};
use crate::value::{Failure, Integer, Outcome};
use crate::{Compiler, Diagnostic, Fault, Limits};

pub(super) fn assemble(compiler: &mut Compiler, path: &Path, image: &mut Image) -> Outcome<()> {
    let mut server = Server::new(compiler.files, &mut compiler.sources, path);
    let (root, options) = (server.root().to_owned(), AssemblyOptions::new());
    // The assembler takes memory for every address up to the highest, so that is found out first.
    let laid_out =
        asm::assemble(&mut Report::new(), &options, &mut server, &[&*root, server::STOP]);
    if let Some(place) = first_beyond_limit(&laid_out, &server) {
        return Err(beyond_limit(place).into());
    }
    let mut report = Report::new();
    let assembled = asm::assemble(&mut report, &options, &mut server, &[root]);
    let (Some(output), Some(definitions), false) =
        (&assembled.output, &assembled.defs, report.has_errors())
    else {
        for fault in report::faults(&report, &server) {
            compiler.diagnostics.report(fault);
        }
        return Err(Failure::Reported);
    };
    Ok(split_into_words(output, word_bits(definitions)?, &server, image)?)
}

fn first_beyond_limit(assembly: &AssemblyResult, server: &Server) -> Option<Place> {
    const MOST_BITS: usize = 8 * Limits::CONSTANT_BITS as usize;
    assembly.iterations_taken?;
    let (tree, definitions) = (assembly.ast.as_ref()?, assembly.defs.as_ref()?);
    let declarations = assembly.decls.as_ref()?;
    for bank in definitions.bankdefs.defs.iter().flatten().filter(|bank| bank.fill) {
        if bank.output_offset.unwrap_or(0).saturating_add(bank.size_in_bits.unwrap_or(0))
            > MOST_BITS
        {
            return Some(server.place(declarations.bankdefs.get(bank.item_ref).span));
        }
    }
    let mut statements = asm::ResolveIterator::new(tree, definitions, false, true);
    while let Some(statement) =
        statements.next(&mut Report::new(), declarations, definitions).ok()?
    {
        let span = match statement.node {
            ResolverNode::Instruction(instruction) => instruction.span,
            ResolverNode::DataElement(data, index) => data.elems[index].span(),
            _ => continue,
        };
        if statement.get_output_position(definitions).is_some_and(|bit| bit > MOST_BITS) {
            return Some(server.place(span));
        }
    }
    None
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
        [first, second, ..] => Err(Diagnostic::error(
            "word_size",
            format!("one bank has words of {first} bits and another of {second}"),
        )
        .help("an image fills one array: give every bank with an `outp` the same `bits`")),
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
        statement_bits = greatest_common_divisor(statement_bits, statement.size);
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

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
