//! From records back to chips. Every number is checked before it is used.

use std::sync::Arc;

use super::record::{At, ChipRecord, InstanceRecord, Runs, SignalRecord};
use super::{LoadError, Stored};
use crate::{Bus, Chip, ChipBuilder, NameTaken, Pattern, Place, Preset, TooLarge, Wire};

/// The most that a loaded netlist may hold.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Wires, contacts, diodes and instances together.
    pub parts: u32,
    /// Chips inside chips, and the dimensions of an array.
    pub depth: u32,
}

/// Names, joins, clocks and presets are no parts, yet each is walked in every instance. A real
/// circuit has one or two for each part.
const EXTRAS_A_PART: u64 = 4;

type Loaded<T> = Result<T, LoadError>;

pub(super) fn top(stored: &Stored, first_file: u32, bounds: Bounds) -> Loaded<Arc<Chip>> {
    let mut done: Vec<(Arc<Chip>, u64)> = Vec::new();
    for record in &stored.chips {
        let builder = ChipBuilder::new("", Place::NOWHERE, 0);
        let rebuilder = Rebuilder { stored, first_file, bounds, record, builder, extras: 0 };
        done.push(rebuilder.chip(&done).map_err(|error| match error {
            LoadError::Invalid(cause) => invalid(format!("in the chip {:?}, {cause}", record.name)),
            other => other,
        })?);
    }
    done.pop().map(|(top, _)| top).ok_or_else(|| invalid("it has no chip"))
}

struct Rebuilder<'s> {
    stored: &'s Stored,
    first_file: u32,
    bounds: Bounds,
    record: &'s ChipRecord,
    builder: ChipBuilder,
    extras: u64,
}

impl Rebuilder<'_> {
    fn chip(mut self, earlier: &[(Arc<Chip>, u64)]) -> Loaded<(Arc<Chip>, u64)> {
        let record = self.record;
        self.builder = ChipBuilder::new(&record.name, self.place(record.place)?, self.bounds.parts);
        record.instances.iter().try_for_each(|instance| self.instance(instance, earlier))?;
        self.wires_up_to(record.wires)?;
        record.signals.iter().try_for_each(|signal| self.signal(signal))?;
        self.count(record.joins.len() as u64)?;
        for &join in &record.joins {
            let [a, b] = self.wires(join)?;
            self.builder.join(a, b);
        }
        self.builder.room_for((record.contacts.len() + record.diodes.len()) as u64)?;
        for &(wires, normally_closed, at) in &record.contacts {
            let [a, b, coil] = self.wires(wires)?;
            self.builder.contact(a, b, coil, normally_closed, self.place(at)?);
        }
        for &(wires, at) in &record.diodes {
            let [from, to] = self.wires(wires)?;
            self.builder.diode(from, to, self.place(at)?);
        }
        for clock in &record.clocks {
            self.count(clock.runs.len() as u64)?;
            let [output] = self.wires([clock.output])?;
            let pattern = Pattern::from_runs(clock.runs.iter().copied());
            let pattern = pattern.ok_or_else(|| invalid("a clock has no period"))?;
            self.builder.clock(output, pattern, self.place(clock.place)?);
        }
        for preset in &record.presets {
            let (wires, ones) = (self.bus(&preset.wires)?, preset.ones.clone());
            self.count(ones.len() as u64)?;
            if ones.iter().any(|&bit| bit >= wires.width()) {
                return Err(invalid("a preset has more bits than wires"));
            }
            self.builder.preset(Preset { wires, ones, place: self.place(preset.place)? });
        }
        Ok((self.builder.finish()?, self.extras))
    }

    fn instance(&mut self, record: &InstanceRecord, earlier: &[(Arc<Chip>, u64)]) -> Loaded<()> {
        let InstanceRecord { name, indices, .. } = record;
        let (chip, extras) = earlier
            .get(record.chip as usize)
            .ok_or_else(|| invalid(format!("{name:?} is an instance of no earlier chip")))?;
        if chip.depth >= self.bounds.depth {
            return Err(invalid(format!("chips lie more than {} deep", self.bounds.depth)));
        }
        self.count(*extras)?;
        self.wires_up_to(record.first_wire)?;
        let place = self.place(record.place)?;
        self.builder.instance(name.as_str().into(), indices, chip, place)?.map_err(taken)?;
        Ok(())
    }

    fn signal(&mut self, record: &SignalRecord) -> Loaded<()> {
        let SignalRecord { name, indices, kind, shape, .. } = record;
        let wires = self.bus(&record.wires)?;
        // Rows of no width hold no wires, but are still walked.
        let extent = shape.iter().try_fold(1u32, |all, &length| all.checked_mul(length.max(1)));
        let is_sound = extent.is_some_and(|extent| extent <= self.bounds.parts)
            && shape.len() <= self.bounds.depth as usize
            && shape.iter().product::<u32>() == wires.width();
        if !is_sound {
            return Err(invalid(format!("the shape of {name:?} does not match its wires")));
        }
        if kind.is_port() && !indices.is_empty() {
            return Err(invalid(format!("the port {name:?} has indices")));
        }
        let place = self.place(record.place)?;
        self.builder
            .signal(name.as_str().into(), indices, *kind, shape, wires, place)
            .map_err(taken)
    }

    fn wires_up_to(&mut self, end: u32) -> Loaded<()> {
        let missing = end.checked_sub(self.builder.chip().size.wires);
        self.builder
            .wires(missing.ok_or_else(|| invalid("the instances' wires overlap"))?.into())?;
        Ok(())
    }

    fn wires<const COUNT: usize>(&self, numbers: [u32; COUNT]) -> Loaded<[Wire; COUNT]> {
        match numbers.iter().find(|&&number| number >= self.record.wires) {
            Some(number) => Err(invalid(format!("there is no wire {number}"))),
            None => Ok(numbers.map(Wire)),
        }
    }

    fn bus(&mut self, runs: &Runs) -> Loaded<Bus> {
        let width: u64 = runs.iter().map(|&[_, width]| u64::from(width)).sum();
        if width > u64::from(self.bounds.parts) {
            return Err(TooLarge { limit: self.bounds.parts }.into());
        }
        self.count(width + 1)?;
        let mut bus = Bus::default();
        for &[first, width] in runs {
            let [first, _] = self.wires([first, first.saturating_add(width.saturating_sub(1))])?;
            if first == Wire::POWER && width > 1 {
                return Err(invalid("the supply shares a run with other wires"));
            }
            bus.append(&Bus::consecutive(first, width));
        }
        Ok(bus)
    }

    fn place(&self, at: At) -> Loaded<Place> {
        let Some([file, start, end]) = at else { return Ok(Place::NOWHERE) };
        let text = self.stored.files.get(file as usize).map(|file| &file.text);
        let text = text.ok_or_else(|| invalid(format!("there is no file {file}")))?;
        // A place only helps to explain, so one that misses its text is not worth a refusal.
        let is_inside = text.get(start as usize..end as usize).is_some();
        let (start, end) =
            if is_inside || text.is_empty() { (start, end.max(start)) } else { (0, 0) };
        Ok(Place { file: self.first_file + file, start, end })
    }

    fn count(&mut self, extras: u64) -> Result<(), TooLarge> {
        self.extras += extras;
        let fits = self.extras <= EXTRAS_A_PART * u64::from(self.bounds.parts);
        if fits { Ok(()) } else { Err(TooLarge { limit: self.bounds.parts }) }
    }
}

fn taken(taken: NameTaken) -> LoadError {
    invalid(taken.to_string())
}

fn invalid(cause: impl Into<String>) -> LoadError {
    LoadError::Invalid(cause.into())
}
