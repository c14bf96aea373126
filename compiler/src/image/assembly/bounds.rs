//! What is refused before the assembler meets it, as it would overflow a number, the stack or memory.

use customasm::asm::{
    AstAny, AstTopLevel, ItemDecls, ItemDefs, ResolveIterator, ResolverNode, Rule,
    RuleParameterType, RulePatternPart,
};
use customasm::diagn::{Report, Span};
use customasm::expr::Value;
use customasm::syntax::{TokenKind, Walker};
use customasm::util::BigInt;
use petgraph::algo::toposort;
use petgraph::graph::DiGraph;

use super::meter;
use crate::Limits;
use crate::image::Image;

const OUTPUT_BITS: usize = 8 * Image::MOST_WORDS as usize;
const WORD_BITS: usize = 1 << 16;
/// The longest step through a bank. One that is not written out may be larger than any image.
const STRIDE: usize = usize::MAX >> if usize::BITS > 32 { 32 } else { 8 };
pub const OPERATORS: usize = 2_000;

/// Where a text nests too deep. A chain of operators nests too, as each takes all that came before.
pub fn too_deep(text: &str, handle: usize) -> Option<Span> {
    use TokenKind::*;
    let (mut walker, mut braces, mut operators) = (Walker::new(text, handle, 0), 0usize, 0);
    let mut is_open = false;
    while !walker.is_over() {
        let token = walker.next_token();
        walker.advance_to_token_end(&token);
        match token.kind {
            Whitespace | Comment => continue,
            LineBreak if is_open => continue,
            LineBreak | Comma => operators = 0,
            BraceOpen => braces += 1,
            BraceClose => braces = braces.saturating_sub(1),
            _ => {}
        }
        is_open = !matches!(
            token.kind,
            LineBreak
                | Identifier
                | Number
                | String
                | ParenClose
                | BracketClose
                | BraceClose
                | Colon
        );
        operators += usize::from(is_open);
        if braces > Limits::NESTING || operators > OPERATORS {
            return Some(token.span);
        }
    }
    None
}

/// The first bank, width of data or type of a parameter that is too large.
pub fn too_large(tree: &AstTopLevel, names: &ItemDecls, items: &ItemDefs) -> Option<Span> {
    use RuleParameterType::{Integer, Signed, Unsigned};
    let is_wide = |bits: usize| bits as u64 > Limits::CONSTANT_BITS;
    let bank = items.bankdefs.defs.iter().flatten().find(|bank| {
        let (start, size) = (bank.output_offset.unwrap_or(0), bank.size_in_bits.unwrap_or(0));
        !(1..=WORD_BITS).contains(&bank.addr_unit)
            || bank.label_align.unwrap_or(0) > STRIDE
            || start.checked_add(size).is_none()
            || start + if bank.fill && bank.output_offset.is_some() { size } else { 0 }
                > OUTPUT_BITS
    });
    let data = tree.nodes.iter().find(
        |node| matches!(node, AstAny::DirectiveData(data) if data.elem_size.is_some_and(is_wide)),
    );
    let rule = items.ruledefs.defs.iter().flatten().flat_map(|set| &set.rules).find(|rule| {
        let mut types = rule.parameters.iter().map(|parameter| parameter.typ);
        types.any(|it| matches!(it, Integer(bits) | Signed(bits) | Unsigned(bits) if is_wide(bits)))
    });
    let bank = bank.map(|bank| names.bankdefs.get(bank.item_ref).span);
    bank.or(data.map(AstAny::span)).or(rule.map(|rule| rule.pattern_span))
}

/// A set of rules that can start with itself, which the matcher would enter for ever.
pub fn left_recursion(names: &ItemDecls, items: &ItemDefs) -> Option<Span> {
    let sets: Vec<_> = items.ruledefs.defs.iter().flatten().collect();
    let mut starts = Vec::new();
    for (outer, set) in sets.iter().enumerate() {
        for rule in &set.rules {
            for inner in leading_sets(rule) {
                starts.push((outer as u32, inner as u32));
                if sets[inner].rules.iter().all(|rule| !rule.pattern.is_empty()) {
                    break;
                }
            }
        }
    }
    let cycle = toposort(&DiGraph::<(), ()>::from_edges(starts), None).err()?;
    Some(names.ruledefs.get(sets[cycle.node_id().index()].item_ref).span)
}

fn leading_sets(rule: &Rule) -> impl Iterator<Item = usize> {
    let parts = rule.pattern.iter().filter(|part| !matches!(part, RulePatternPart::Whitespace));
    parts.map_while(|part| match part {
        RulePatternPart::ParameterIndex(index) => match rule.parameters[*index].typ {
            RuleParameterType::RuledefRef(set) => Some(set.get_raw()),
            _ => None,
        },
        _ => None,
    })
}

/// Holds `#res`, `#align` and `#addr` to steps whose sum can be counted.
pub fn limit_strides(tree: &mut AstTopLevel, items: &ItemDefs) {
    let (mut bank, stride) = (None, BigInt::from(STRIDE));
    for node in &mut tree.nodes {
        match node {
            AstAny::DirectiveBank(it) => bank = it.item_ref,
            AstAny::DirectiveBankdef(it) => bank = it.item_ref,
            AstAny::DirectiveRes(it) => meter::at_most(&mut it.expr, stride.clone()),
            AstAny::DirectiveAlign(it) => meter::at_most(&mut it.expr, stride.clone()),
            AstAny::DirectiveAddr(it) => {
                let start = bank.map(|bank| &items.bankdefs.get(bank).addr_start);
                let last = start.and_then(|start| start.maybe_sub(&-&stride));
                meter::at_most(&mut it.expr, last.unwrap_or(stride.clone()));
            }
            _ => {}
        }
    }
}

/// The first statement that ends beyond any image. The output takes memory for every bit up to it.
pub fn too_far(tree: &AstTopLevel, names: &ItemDecls, items: &ItemDefs) -> Option<Span> {
    let size = |value: &Value| value.get_bigint()?.size;
    let mut statements = ResolveIterator::new(tree, items, false, true);
    while let Some(statement) = statements.next(&mut Report::new(), names, items).ok()? {
        let (span, size) = match statement.node {
            ResolverNode::Instruction(it) => {
                (it.span, size(&items.instructions.get(it.item_ref?).encoding))
            }
            ResolverNode::DataElement(it, index) => {
                let element = items.data_elems.get(it.item_refs[index]);
                (it.elems[index].span(), element.elem_size.or_else(|| size(&element.encoding)))
            }
            _ => continue,
        };
        let word = items.bankdefs.get(statement.bank_ref).addr_unit;
        let end = statement.get_output_position(items).unwrap_or(0) + size.unwrap_or(0);
        if end > OUTPUT_BITS.min(word.saturating_mul(Image::MOST_WORDS as usize)) {
            return Some(span);
        }
    }
    None
}
