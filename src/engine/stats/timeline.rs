//! Exact counts over time. Only slots with records are held, so a stray timestamp costs no detail.

use std::collections::BTreeMap;

use crate::query::quote;
use crate::time::Clock;

const MOST_SLOTS: usize = 4096;
const SECOND: i64 = 1000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// Round lengths of time below a day.
const STEPS: [(i64, &[i64]); 4] = [
    (1, &[1, 2, 5, 10, 20, 50, 100, 200, 500]),
    (SECOND, &[1, 2, 5, 10, 15, 20, 30]),
    (MINUTE, &[1, 2, 5, 10, 15, 20, 30]),
    (HOUR, &[1, 2, 3, 4, 6, 12]),
];
/// An outlier is further from the middle nine tenths of the records than this many times their span.
const FENCE: i128 = 4;

#[derive(Clone, Debug)]
pub struct Timeline {
    /// Records by their timestamp divided by `width`.
    slots: BTreeMap<i64, u64>,
    width: i64,
    /// The earliest and the latest timestamp.
    pub span: Option<(i64, i64)>,
    /// Records with no timestamp.
    pub untimed: u64,
}

/// The records stamped from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bar {
    pub first: i64,
    pub last: i64,
    pub count: u64,
    /// It gathers all that lies far off on one side, and is not to scale.
    pub is_outlier: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chart {
    /// Oldest first.
    pub bars: Vec<Bar>,
    /// The milliseconds in each bar that is to scale.
    pub step: i64,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { slots: BTreeMap::new(), width: 1, span: None, untimed: 0 }
    }
}

/// Round multiples of `width`, rising to where a few of them cover every timestamp.
fn multiples(width: i64) -> impl Iterator<Item = i64> {
    let short = STEPS.into_iter().flat_map(|(unit, counts)| counts.iter().map(move |count| count * unit));
    let long = std::iter::successors(Some(DAY), |days| days.checked_mul(2));
    short.chain(long).filter(move |step| step % width == 0)
}

impl Timeline {
    pub(super) fn extend(&mut self, times: impl Iterator<Item = Option<i64>>) {
        let mut times = times.peekable();
        while let Some(time) = times.next() {
            let Some(time) = time else {
                self.untimed += 1;
                continue;
            };
            // Neighbours mostly share a slot, and then share its lookup.
            let (into, mut count) = (time.rem_euclid(self.width), 1);
            let slot = time.saturating_sub(into)..=time.saturating_add(self.width - 1 - into);
            let (mut first, mut last) = self.span.map_or((time, time), |(a, b)| (a.min(time), b.max(time)));
            while let Some(Some(next)) = times.next_if(|next| next.is_some_and(|next| slot.contains(&next))) {
                (first, last, count) = (first.min(next), last.max(next), count + 1);
            }
            self.span = Some((first, last));
            *self.slots.entry(time.div_euclid(self.width)).or_default() += count;
            while self.slots.len() > MOST_SLOTS {
                self.coarsen();
            }
        }
    }

    fn coarsen(&mut self) {
        // A width that divides the next unit leaves the most round steps to choose from.
        let is_handy = |step: &i64| {
            [10, 100, SECOND, 5 * SECOND, MINUTE, 5 * MINUTE, HOUR].contains(step) || *step >= 6 * HOUR
        };
        let wider = multiples(self.width).skip(1).find(is_handy).expect("the widest slots are few");
        for (slot, count) in std::mem::take(&mut self.slots) {
            *self.slots.entry(slot.div_euclid(wider / self.width)).or_default() += count;
        }
        self.width = wider;
    }

    /// At most `most` bars, or 8 if that is more, which between them hold every timed record.
    pub fn chart(&self, most: usize) -> Chart {
        let (Some((earliest, latest)), Some((low, high))) = (self.span, self.core()) else {
            return Chart::default();
        };
        let room = most.max(8) as i128 - 2;
        let ends = |step: i64| [low, high].map(|slot| i128::from(slot.div_euclid(step / self.width)));
        let fits = |&step: &i64| ends(step)[1] - ends(step)[0] < room;
        let step = multiples(self.width).find(fits).expect("the widest bars are few");
        let [low, high] = ends(step);
        let time = |ms: i128| ms.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let start = |index: i128| index * i128::from(step);
        let bar = |first, last, is_outlier| Bar { first, last, count: 0, is_outlier };
        let mut bars = vec![bar(earliest, time(start(low) - 1), true)];
        bars.extend((low..=high).map(|index| bar(time(start(index)), time(start(index + 1) - 1), false)));
        bars.push(bar(time(start(high + 1)), latest, true));
        for (slot, count) in &self.slots {
            let index = i128::from(slot.div_euclid(step / self.width)).clamp(low - 1, high + 1);
            bars[(index - low + 1) as usize].count += count;
        }
        bars.retain(|bar| !bar.is_outlier || bar.count > 0);
        Chart { bars, step }
    }

    /// The first and the last slot that are not outliers.
    fn core(&self) -> Option<(i64, i64)> {
        let records: u64 = self.slots.values().sum();
        let slot_of = |rank: u64| {
            let mut seen = 0;
            self.slots.iter().find_map(|(&slot, count)| {
                seen += count;
                (seen > rank).then_some(i128::from(slot))
            })
        };
        // Even among a handful of records, one may be astray.
        let aside = (records / 20).max(u64::from(records >= 8));
        let (low, high) = (slot_of(aside)?, slot_of(records - 1 - aside)?);
        let reach = FENCE * (high - low + 1);
        let mut near = self.slots.keys().filter(|&&slot| (low - reach..=high + reach).contains(&slot.into()));
        let first = *near.next()?;
        Some((first, near.next_back().copied().unwrap_or(first)))
    }
}

impl Bar {
    /// The query for the records from this bar to `end`.
    pub fn test(self, end: Self, clock: &Clock) -> String {
        let written = |ms: i64| {
            let full = clock.date_time(ms);
            let short = full.strip_suffix(":00.000").or(full.strip_suffix(".000")).unwrap_or(&full);
            // An hour that the clocks repeat, or a number that is no date, does not read back.
            if clock.parse(short) == Ok(ms) { quote(short) } else { format!("@{ms}") }
        };
        let before = end.last.checked_add(1).map(|ms| format!(" and time < {}", written(ms)));
        format!("time >= {}{}", written(self.first), before.unwrap_or_default())
    }
}
