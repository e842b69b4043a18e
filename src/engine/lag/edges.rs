//! How the two ends of a log have moved. The end tells roughly when an offset was written, and the
//! start how soon retention will reach one.

use super::Sample;
use super::timeline::most_crowded;
use super::trend::per_second;

const MOST_MARKS: usize = 24;
/// A produce rate seen for less than this is too rough to extend into the past.
const SHORTEST_WATCH_MS: i64 = 1_000;

#[derive(Clone, Copy, Debug)]
struct Mark {
    at: i64,
    offset: i64,
}

impl Mark {
    fn rate_to(self, later: Self) -> Option<f64> {
        per_second(later.offset - self.offset, later.at - self.at).filter(|rate| *rate > 0.0)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Edges {
    /// End offsets, from the last one that the group has reached.
    ends: Vec<Mark>,
    /// The first and the latest move of the log's start.
    trims: Option<(Mark, Mark)>,
}

impl Edges {
    pub fn push(&mut self, previous: &Sample, sample: &Sample) {
        self.ends.push(Mark { at: sample.at, offset: sample.bounds.end });
        let reached = self.ends.partition_point(|mark| mark.offset <= sample.position());
        self.ends.drain(..reached.saturating_sub(1));
        if self.ends.len() > MOST_MARKS {
            self.ends.remove(most_crowded(&self.ends, |mark| mark.at));
        }
        if sample.bounds.start > previous.bounds.start {
            let trim = Mark { at: sample.at, offset: sample.bounds.start };
            self.trims = Some((self.trims.map_or(trim, |(first, _)| first), trim));
        }
    }

    /// Milliseconds since the end passed the group's position: between the samples on either side,
    /// or, if that was before the watch, at the rate seen since.
    pub fn age(&self, latest: &Sample) -> Option<i64> {
        let (first, last) = (*self.ends.first()?, *self.ends.last()?);
        let other = if first.offset <= latest.position() {
            *self.ends.get(1)?
        } else {
            Some(last).filter(|last| last.at - first.at >= SHORTEST_WATCH_MS)?
        };
        let after_first = (latest.position() - first.offset) as f64 / first.rate_to(other)? * 1000.0;
        Some((latest.at - first.at).saturating_sub(after_first as i64))
    }

    /// Milliseconds until the start overtakes a group that consumes so many offsets a second.
    pub fn time_to_overtake(&self, latest: &Sample, consumed: f64) -> Option<i64> {
        let (first, last) = self.trims?;
        let (gain, rest) = (first.rate_to(last)? - consumed, latest.at - last.at);
        let time = (latest.position() - last.offset) as f64 / gain * 1000.0;
        // A start that has rested for longer than it was seen to move may have stopped.
        (gain > consumed / 10.0 && rest <= 2 * (last.at - first.at)).then(|| (time as i64 - rest).max(0))
    }
}
