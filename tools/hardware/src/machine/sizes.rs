//! Which sizes of relay to buy for a coil.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

/// The numbers of poles that relays are to be had with: never empty, and rising.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes(Vec<u32>);

impl Sizes {
    pub const MOST_POLES: u32 = 1_000_000;
    const MOST_SIZES: usize = 16;

    /// The fewest relays that hold so many poles and, of those, the ones with the fewest to spare.
    /// The largest come first.
    pub fn for_poles(&self, poles: usize) -> Vec<u32> {
        let largest = self.0[self.0.len() - 1];
        let count = poles.div_ceil(largest as usize).max(1);
        if count == 1 {
            return vec![self.0[self.0.partition_point(|&size| (size as usize) < poles)]];
        }
        // Starting from the largest for all, this is making change: for each number of poles that
        // can be saved, the fewest relays to swap for smaller ones, and the saving of the last.
        let savings = self.0[..self.0.len() - 1].iter().map(|size| (largest - size) as usize);
        let spare = if self.0.len() == 1 { 0 } else { count * largest as usize - poles };
        let mut swaps = vec![Some((0, 0))];
        for saved in 1..=spare {
            let further =
                |saving| swaps[saved.checked_sub(saving)?].map(|(it, _)| (it + 1, saving));
            swaps.push(savings.clone().filter_map(further).min().filter(|it| it.0 <= count));
        }
        let mut saved = swaps.iter().rposition(Option::is_some).unwrap_or(0);
        let mut sizes = vec![largest; count];
        while let Some((swapped @ 1.., saving)) = swaps[saved] {
            sizes[swapped - 1] -= saving as u32;
            saved -= saving;
        }
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        sizes
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().copied()
    }
}

/// Two changeovers, the commonest relay.
impl Default for Sizes {
    fn default() -> Self {
        Self(vec![2])
    }
}

/// Reads `4` or `2,4`.
impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size =
            |word: &str| word.trim().parse().ok().filter(|it| (1..=Self::MOST_POLES).contains(it));
        let sizes: Option<Vec<u32>> = text.split(',').map(size).collect();
        let sizes = sizes.map(|sizes| sizes.into_iter().sorted_unstable().dedup().collect_vec());
        sizes.filter(|sizes| sizes.len() <= Self::MOST_SIZES).map(Self).ok_or_else(|| {
            let (sizes, poles) = (Self::MOST_SIZES, Self::MOST_POLES);
            format!("write up to {sizes} numbers from 1 to {poles}, such as 4 or 2,4")
        })
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.iter().format(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_other_choice_has_fewer_relays_or_as_many_with_fewer_poles() {
        for (sizes, poles) in (1..=7).powerset().skip(1).cartesian_product(0..16) {
            let choices = |count| sizes.iter().combinations_with_replacement(count);
            let totals = |count| choices(count).map(|it| it.into_iter().sum::<u32>());
            let best = (1..)
                .find_map(|count| Some((count, totals(count).filter(|&it| it >= poles).min()?)));
            let chosen = Sizes(sizes.clone()).for_poles(poles as usize);
            assert_eq!(Some((chosen.len(), chosen.iter().sum())), best, "{poles} on {sizes:?}");
            assert!(chosen.iter().all(|size| sizes.contains(size)));
        }
    }
}
