//! Times that are given part by part, as in `K2=6/7,A3.K1=4/8`.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use itertools::Itertools;
use relayc_compiler::{Fault, error, listed};

use super::{Delays, Jitter, Jittered, Rig, STEPS};
use crate::machine::Part;

/// Stands for every part that is not named.
const ALL: &str = "ALL";

/// By designator, in capitals. Parts that are left out are the [slowest](Delays::SLOWEST).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Times(BTreeMap<String, Delays>);

impl FromIterator<(String, Delays)> for Times {
    fn from_iter<T: IntoIterator<Item = (String, Delays)>>(parts: T) -> Self {
        Self(parts.into_iter().collect())
    }
}

impl Times {
    /// An error if it names a part that does not move in this machine.
    pub fn check(&self, rig: &Rig) -> Result<(), Fault> {
        let known = Vec::from_iter(rig.moving_parts().map(|part| part.designator()));
        let Some(name) = self.0.keys().find(|it| *it != ALL && !known.contains(it)) else {
            return Ok(());
        };
        let help = match known.is_empty() {
            true => "this machine has none".to_owned(),
            false => format!("with these `--poles` it has {}", listed(known)),
        };
        Err(error!(
            "unknown_part",
            "there is no relay or switch `{name}` with contacts to give times to"
        )
        .help(help))
    }

    /// Those that it names.
    pub fn parts<'r>(&self, rig: &'r Rig) -> Vec<(&'r Part, Delays)> {
        rig.moving_parts().filter_map(|it| Some((it, *self.0.get(&it.designator())?))).collect()
    }

    pub fn apply(&self, rig: &Arc<Rig>) -> Jittered {
        let rest = self.0.get(ALL).unwrap_or(&Delays::SLOWEST);
        let delays =
            rig.moving_parts().map(|it| Some(*self.0.get(&it.designator()).unwrap_or(rest)));
        Jittered { rig: rig.clone(), delays: delays.collect() }
    }
}

impl FromStr for Times {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (least, mut times) = (STEPS - Jitter::WIDEST_SPREAD, BTreeMap::new());
        let steps = |text: &str| text.trim().parse().ok().filter(|it| (least..=STEPS).contains(it));
        let part = |text: &str| {
            let (name, both) = text.split_once('=').filter(|it| !it.0.trim().is_empty())?;
            let (pull_in, drop_out) = both.split_once('/')?;
            let delays = Delays { pull_in: steps(pull_in)?, drop_out: steps(drop_out)? };
            Some((name.trim().to_ascii_uppercase(), delays))
        };
        for item in text.split(',') {
            let (name, delays) = part(item).ok_or_else(|| {
                format!("`{item}` is not as in K2=6/7: a part, and the eighths of a tick that it takes to pull in and to drop out, each from {least} to {STEPS}")
            })?;
            if times.insert(name.clone(), delays).is_some() {
                return Err(format!("`{name}` is given times twice"));
            }
        }
        Ok(Self(times))
    }
}

impl fmt::Display for Times {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let item = |name: &str, it: &Delays| format!("{name}={}/{}", it.pull_in, it.drop_out);
        let named = self.0.iter().filter(|it| it.0 != ALL).map(|(name, it)| item(name, it));
        let rest = self.0.get(ALL).or(self.0.is_empty().then_some(&Delays::SLOWEST));
        write!(out, "{}", named.chain(rest.map(|it| item("all", it))).format(","))
    }
}
