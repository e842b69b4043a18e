//! A topic's size and rate, from samples of its offsets.

use crate::engine::Failure;
use crate::tui::request::Reading;

const HISTORY: usize = 16;

/// The rate shown is the mean of this many samples.
const SMOOTHING: usize = 3;

/// Samples closer than this, in milliseconds, give a noisy rate; those further apart, an old one.
const USEFUL_INTERVAL: std::ops::Range<i64> = 500..15_000;

#[derive(Default)]
pub struct Gauge {
    /// The last good one, which outlives a failure.
    pub reading: Option<Reading>,
    pub failure: Option<Failure>,
    /// Records a second, the newest last.
    pub rates: Vec<f64>,
    /// When the topic was last written to, if that has been seen.
    pub last_write: Option<i64>,
    /// What the next rate is measured from.
    base: Option<Reading>,
}

impl Gauge {
    pub fn record(&mut self, sample: Result<Reading, Failure>) {
        let reading = match sample {
            Ok(reading) => reading,
            Err(failure) => return self.failure = Some(failure),
        };
        if let Some(before) = self.reading.filter(|before| before.end != reading.end) {
            let was_watched =
                reading.at - before.at < USEFUL_INTERVAL.end && before.answered == reading.answered;
            self.last_write = was_watched.then_some(reading.at);
        }
        (self.reading, self.failure) = (Some(reading), None);
        // Sums over other partitions, or over a topic made anew, cannot be compared.
        match self.base.filter(|base| base.answered == reading.answered && base.end <= reading.end) {
            Some(base) if (0..USEFUL_INTERVAL.start).contains(&(reading.at - base.at)) => return,
            Some(base) if USEFUL_INTERVAL.contains(&(reading.at - base.at)) => {
                self.rates.push((reading.end - base.end) as f64 * 1000.0 / (reading.at - base.at) as f64);
                self.rates.drain(..self.rates.len().saturating_sub(HISTORY));
            }
            _ => self.rates.clear(),
        }
        self.base = Some(reading);
    }

    pub fn rate(&self) -> Option<f64> {
        let recent = self.rates.rchunks(SMOOTHING).next().filter(|_| self.failure.is_none())?;
        Some(recent.iter().sum::<f64>() / recent.len() as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_partition_that_comes_back_is_not_a_burst() {
        let mut gauge = Gauge::default();
        let mut rate_after = |at, end, answered| {
            gauge.record(Ok(Reading { at, span: end, end, held_back: 0, answered, partial: false }));
            gauge.rate()
        };
        assert_eq!(rate_after(0, 100, 1), None);
        assert_eq!(rate_after(2_000, 120, 1), Some(10.0));
        assert_eq!(rate_after(2_010, 125, 1), Some(10.0));
        assert_eq!(rate_after(3_000, 9_000, 2), None);
        assert_eq!(rate_after(4_000, 9_030, 2), Some(30.0));
    }
}
