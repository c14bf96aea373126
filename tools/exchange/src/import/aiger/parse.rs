//! The syntax of AIGER 1.9.

use std::collections::BTreeMap;

use itertools::Itertools;

/// Twice the index of a variable, plus 1 for its inverse. Variable 0 is the constant 0.
pub type Literal = u32;

pub struct Header {
    is_binary: bool,
    variables: u32,
    pub inputs: u32,
    latches: u32,
    outputs: u32,
    gates: u32,
    bad_states: u32,
    /// How many invariant constraints, justice properties and fairness constraints there are.
    pub assumptions: [u32; 3],
}

#[derive(Default)]
pub struct Graph {
    pub inputs: Vec<Literal>,
    pub latches: Vec<Latch>,
    pub outputs: Vec<Literal>,
    pub bad_states: Vec<Literal>,
    pub constraints: Vec<Literal>,
    pub justice: Vec<Vec<Literal>>,
    pub fairness: Vec<Literal>,
    /// Each as its output and its two inputs.
    pub gates: Vec<[Literal; 3]>,
    /// By the letter of the section, and the position in it.
    pub symbols: BTreeMap<(char, usize), String>,
    pub is_by_yosys: bool,
}

pub struct Latch {
    pub state: Literal,
    pub next: Literal,
    pub initial: Option<bool>,
}

/// Errors are about the last line that was read.
pub struct Parser<'a> {
    rest: &'a [u8],
    pub line: usize,
}

impl<'a> Parser<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, line: 0 }
    }

    pub fn header(&mut self) -> Result<Header, String> {
        let is_binary = self.rest.starts_with(b"aig ");
        if is_binary && self.rest.iter().take_while(|&&it| it != b'\n').contains(&b'\r') {
            return Err("its line ends were changed, which spoils a binary file".to_owned());
        }
        let line = self.next_line().unwrap_or_default();
        let counts = line.strip_prefix(if is_binary { "aig" } else { "aag" }).and_then(numbers);
        let mut counts = counts
            .filter(|counts| (5..=9).contains(&counts.len()))
            .ok_or("it must start with `aag` or `aig`, and five to nine counts")?
            .into_iter();
        let [variables, inputs, latches, outputs, gates, bad_states, assumptions @ ..] =
            [(); 9].map(|()| counts.next().unwrap_or(0));
        Ok(Header {
            is_binary,
            variables,
            inputs,
            latches,
            outputs,
            gates,
            bad_states,
            assumptions,
        })
    }

    pub fn graph(&mut self, header: &Header) -> Result<Graph, String> {
        let &Header { is_binary, variables, inputs, latches, outputs, gates, bad_states, .. } =
            header;
        let most = latches.max(outputs).max(gates).max(bad_states);
        if most as usize > self.rest.len() {
            return Err(format!("the header counts {most} items, more than the file can hold"));
        } else if variables > Literal::MAX / 2 {
            return Err(format!("there may be at most {} variables", Literal::MAX / 2));
        } else if [inputs, latches, gates].map(u64::from).iter().sum::<u64>() > variables.into() {
            return Err(format!("its inputs, latches and gates need over {variables} variables"));
        }

        // A binary file leaves out the literals that it defines, since they are in order.
        let implied = |index: u32| is_binary.then(|| 2 * (index + 1));
        let mut graph = Graph::default();
        for index in 0..inputs {
            graph.inputs.push(implied(index).map_or_else(|| self.single("an input"), Ok)?);
        }
        for index in inputs..inputs + latches {
            let literals = implied(index).into_iter().chain(self.literals("a latch")?);
            let (state, next, initial) = match literals.collect_vec()[..] {
                [state, next] => (state, next, Some(false)),
                [state, next, reset @ (0 | 1)] => (state, next, Some(reset == 1)),
                [state, next, reset] if reset == state => (state, next, None),
                [_, _, _] => return Err("a latch must start at 0, 1 or its own literal".to_owned()),
                _ => return Err("expected a latch".to_owned()),
            };
            graph.latches.push(Latch { state, next, initial });
        }
        let [constraints, justice, fairness] = header.assumptions;
        graph.outputs = self.section(outputs, "an output")?;
        graph.bad_states = self.section(bad_states, "a bad state")?;
        graph.constraints = self.section(constraints, "an invariant constraint")?;
        for size in self.section(justice, "the size of a justice property")? {
            graph.justice.push(self.section(size, "a literal of a justice property")?);
        }
        graph.fairness = self.section(fairness, "a fairness constraint")?;
        for index in inputs + latches..inputs + latches + gates {
            graph.gates.push(match implied(index) {
                Some(output) => self
                    .packed_gate(output)
                    .ok_or_else(|| format!("the AND gate {output} is cut off or garbled"))?,
                None => self.exactly("an AND gate")?,
            });
        }
        if let Some(literal) = graph.defined().find(|it| it / 2 > variables || it % 2 == 1) {
            return Err(format!("literal {literal} is odd or too large, and cannot be defined"));
        }
        self.symbols(&mut graph)?;
        Ok(graph)
    }

    fn symbols(&mut self, graph: &mut Graph) -> Result<(), String> {
        // ABC puts data of its own straight after the `c` that starts the comments.
        let has_constraints = !graph.constraints.is_empty();
        let is_symbol = |line: &String| match line.as_bytes() {
            [b'c', b'0'..=b'9', ..] => has_constraints,
            line => !line.starts_with(b"c"),
        };
        while let Some(line) = self.next_line().filter(is_symbol) {
            let (target, name) = line.split_once([' ', '\t']).unwrap_or((&line, ""));
            let mut position = target.chars();
            let (section, count) = match position.next() {
                Some('i') => ('i', graph.inputs.len()),
                Some('l') => ('l', graph.latches.len()),
                Some('o') => ('o', graph.outputs.len()),
                Some('b') => ('b', graph.bad_states.len()),
                Some('c') => ('c', graph.constraints.len()),
                Some('j') => ('j', graph.justice.len()),
                Some('f') => ('f', graph.fairness.len()),
                _ => return Err("expected a symbol, or the `c` before comments".to_owned()),
            };
            let position = position.as_str().parse().ok().filter(|&it| it < count);
            let position = position.ok_or_else(|| format!("there is no `{target}` to name"))?;
            let name = name.split_whitespace().join(" ");
            if !name.is_empty() && graph.symbols.insert((section, position), name).is_some() {
                return Err(format!("`{target}` is named twice"));
            }
        }
        graph.is_by_yosys = String::from_utf8_lossy(self.rest).contains("Generated by Yosys");
        Ok(())
    }

    /// Each input is given by how far it lies below the literal before, seven bits in a byte.
    fn packed_gate(&mut self, output: Literal) -> Option<[Literal; 3]> {
        let mut below = |literal: Literal| {
            let length = 1 + self.rest.iter().take(5).position(|&byte| byte < 0x80)?;
            let digits = self.rest.split_off(..length)?.iter().rev();
            let distance = digits.fold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f));
            literal.checked_sub(distance.try_into().ok()?)
        };
        let first = below(output)?;
        Some([output, first, below(first)?])
    }

    fn section(&mut self, count: u32, what: &str) -> Result<Vec<Literal>, String> {
        (0..count).map(|_| self.single(what)).collect()
    }

    fn single(&mut self, what: &str) -> Result<Literal, String> {
        self.exactly(what).map(|[literal]| literal)
    }

    fn exactly<const N: usize>(&mut self, what: &str) -> Result<[Literal; N], String> {
        self.literals(what)?.try_into().map_err(|_| format!("expected {what}"))
    }

    fn literals(&mut self, what: &str) -> Result<Vec<Literal>, String> {
        let line = self.next_line().ok_or_else(|| format!("it ends where {what} should be"))?;
        numbers(&line).ok_or_else(|| format!("expected {what}"))
    }

    /// The format allows no blank line and no stray space, but editors leave them.
    fn next_line(&mut self) -> Option<String> {
        loop {
            let length = self.rest.split_inclusive(|&byte| byte == b'\n').next()?.len();
            self.line += 1;
            let line = String::from_utf8_lossy(self.rest.split_off(..length)?);
            if !line.trim().is_empty() {
                return Some(line.trim().to_owned());
            }
        }
    }
}

impl Graph {
    /// The literals of the inputs, latches and gates.
    pub fn defined(&self) -> impl Iterator<Item = Literal> {
        let states = self.latches.iter().map(|latch| latch.state);
        self.inputs.iter().copied().chain(states).chain(self.gates.iter().map(|gate| gate[0]))
    }

    pub fn used(&self) -> impl Iterator<Item = Literal> {
        let operands = self.gates.iter().flat_map(|gate| &gate[1..]);
        let next = self.latches.iter().map(|latch| &latch.next);
        let sections = [&self.outputs, &self.bad_states, &self.constraints, &self.fairness];
        operands.chain(next).chain(sections.into_iter().chain(&self.justice).flatten()).copied()
    }

    pub fn symbol(&self, section: char, position: usize) -> Option<&str> {
        self.symbols.get(&(section, position)).map(String::as_str)
    }
}

fn numbers(line: &str) -> Option<Vec<u32>> {
    line.split_whitespace().map(|number| number.parse().ok()).collect()
}
