//! Guessing from samples of a run which variables are a machine's control: those that leave few
//! gates to work out once they are known, and have few values between them.

use itertools::Itertools;

use super::samples::Samples;
use crate::engine::fast::machine::{Machine, Origin};
use crate::logic::{Gate, Term};

/// The share of the work that a variable has to save, and what it has to save besides for each bit
/// that it adds to the entropy of the cases. The best bargains are taken first.
const LEAST_GAIN: f64 = 0.004;
const PRICES: [f64; 4] = [0.6, 0.3, 0.15, 0.08];

/// A variable is tried again only if it would do with so many times its last gain.
const HOPE: f64 = 4.0;

/// Each trial is a pass over the gates, so only the variables with the most readers get one.
const MOST_TRIED: usize = 1024;

const MOST_CASES: usize = 64;

/// At most 64 variables, and the gates that they leave to work out in a step.
pub fn control(machine: &Machine, samples: &Samples) -> (Vec<usize>, f64) {
    let (gates, values) = (machine.gates_of_variables(), samples.values(machine, 0));
    let (trial, samples) = (Trial { machine, gates, values }, samples.states);
    let (mut chosen, mut cases) = (Vec::new(), vec![0; samples.len()]);
    let (mut work, mut entropy) = (trial.work(&chosen), 0.0);
    let mut gains = vec![f64::INFINITY; machine.variable_count()];
    let readers = machine.reader_counts();
    let read = (0..gains.len()).filter(|&it| trial.gates[it] != 0);
    let variables = read.k_largest_by_key(MOST_TRIED, |&it| readers[trial.gates[it] as usize]);
    let variables = variables.sorted_unstable();
    for (price, variable) in PRICES.into_iter().cartesian_product(variables) {
        if HOPE * gains[variable] < LEAST_GAIN * work || chosen.len() == 64 {
            continue;
        }
        let (finer, sizes) = split(&cases, samples.iter().map(|sample| sample[variable]));
        let shares = sizes.iter().map(|&size| size as f64 / samples.len() as f64);
        let more = -shares.map(|share| share * share.log2()).sum::<f64>();
        let needed = work * (LEAST_GAIN + price * (more - entropy));
        if sizes.len() > MOST_CASES || HOPE * gains[variable] < needed {
            continue;
        }
        chosen.push(variable);
        gains[variable] = work - trial.work(&chosen);
        if gains[variable] > needed {
            (work, entropy, cases) = (work - std::mem::take(&mut gains[variable]), more, finer);
        } else {
            chosen.pop();
        }
    }
    (chosen.into_iter().sorted_unstable().collect(), work)
}

/// Tells the samples apart by one more bit. Gives the case of each, and the size of each case.
fn split(cases: &[usize], bits: impl Iterator<Item = bool>) -> (Vec<usize>, Vec<usize>) {
    let (mut numbers, mut sizes) = ([[None; 2]; MOST_CASES], Vec::new());
    let finer = cases.iter().zip(bits).map(|(&case, bit)| {
        let case = *numbers[case][usize::from(bit)].get_or_insert(sizes.len());
        sizes.resize(sizes.len().max(case + 1), 0);
        sizes[case] += 1;
        case
    });
    (finer.collect(), sizes)
}

/// The machine in 64 of the samples, with a bit for each.
struct Trial<'a> {
    machine: &'a Machine,
    /// That of each variable.
    gates: Vec<u32>,
    values: Vec<u64>,
}

impl Trial<'_> {
    /// In which samples each gate follows from these variables alone.
    fn known(&self, variables: &[usize]) -> Vec<u64> {
        let mut known = vec![0; self.values.len()];
        variables.iter().for_each(|&variable| known[self.gates[variable] as usize] = u64::MAX);
        for (index, gate) in self.machine.gates.iter().enumerate() {
            let sure = |term: Term| known[term.index()];
            let on = |term: Term| sure(term) & term.among(&self.values);
            known[index] = match *gate {
                Gate::False => u64::MAX,
                Gate::Variable(_) => continue,
                Gate::And([a, b]) => sure(a) & sure(b) | on(!a) | on(!b),
                Gate::Xor([a, b]) => sure(a) & sure(b),
                Gate::Mux([choice, a, b]) => on(choice) & sure(a) | on(!choice) & sure(b),
            };
        }
        known
    }

    /// The gates that are left in the mean, if these variables are known.
    fn work(&self, variables: &[usize]) -> f64 {
        let (machine, known) = (self.machine, self.known(variables));
        let open = |term: Term| !known[term.index()];
        let (mut needed, mut count) = (vec![0; known.len()], 0);
        machine.outputs.iter().for_each(|term| needed[term.index()] = u64::MAX);
        for (index, gate) in machine.gates.iter().enumerate().rev() {
            let wanted = needed[index] & !known[index];
            let mut read = |term: Term, when: u64| needed[term.index()] |= wanted & when;
            let stays = match *gate {
                Gate::And([a, b]) | Gate::Xor([a, b]) => {
                    read(a, u64::MAX);
                    read(b, u64::MAX);
                    open(a) & open(b)
                }
                Gate::Mux([choice, a, b]) => {
                    read(choice, u64::MAX);
                    read(a, open(choice) | choice.among(&self.values));
                    read(b, open(choice) | !choice.among(&self.values));
                    open(choice)
                }
                Gate::Variable(Origin::Stored { read: port, .. }) => {
                    let address = &machine.ports.reads[port as usize].address;
                    address.iter().for_each(|&term| read(term, u64::MAX));
                    u64::MAX
                }
                Gate::False | Gate::Variable(_) => 0,
            };
            count += u64::from((wanted & stays).count_ones());
        }
        count as f64 / 64.0
    }
}
