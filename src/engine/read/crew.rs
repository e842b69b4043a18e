//! How many clients a scan reads through, and how much each asks for at a time.
//!
//! A client has one fetch under way to each broker, and unpacks a whole reply at once. So the bytes
//! in flight set both the pace on a slow link and the memory that a scan takes. How far a reply
//! swells is known only once some have been read, so a scan starts with few workers.

use std::num::NonZero;

use crate::kafka::Fetch;

/// Beyond this many cores, the broker is the limit.
const MOST_BUSY: usize = 4;
/// Workers beyond the cores only fill the others' waits for the network.
const MOST_WORKERS: usize = 8;
/// Below this many offsets, a second connection costs more than it saves, even for large records.
const WORTH_SHARING: u64 = 1_000;
/// One client asks for a little of this many ranges in a few fetches.
const FEW_RANGES: usize = 100;
/// What one worker has in flight from all its brokers. On a quick link, half of it from one is enough.
const KIB_A_WORKER: usize = 2048;
const SMALLEST_FETCH_KIB: usize = 128;
/// What all the workers' unpacked replies may take before no further worker joins.
const UNPACKED_BYTES: usize = 96 << 20;

/// What a sink wants of each range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Helping {
    Batch,
    Few,
    /// All of it, at the pace of the other ranges.
    Abreast,
    /// As `Abreast`, for a producer. It has one batch under way to each partition, so it needs
    /// records of all at once, and more workers would only wait for it.
    Paced,
    All,
}

/// The size of a read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub offsets: u64,
    pub ranges: usize,
    pub leaders: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Crew {
    /// The workers that start at once.
    pub first: usize,
    pub most: usize,
    pub fetch: Fetch,
}

impl Crew {
    pub fn new(extent: Extent, helping: Helping, is_slow: bool) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self::on(cores.min(MOST_BUSY), extent, helping, is_slow)
    }

    fn on(busy: usize, Extent { offsets, ranges, leaders }: Extent, helping: Helping, is_slow: bool) -> Self {
        let is_sip = matches!(helping, Helping::Batch | Helping::Few);
        let (first, most) = match helping {
            _ if offsets < WORTH_SHARING || (is_sip && ranges < FEW_RANGES) => (1, 1),
            Helping::Batch if is_slow => (MOST_WORKERS, MOST_WORKERS),
            Helping::Abreast | Helping::All if is_slow => (busy, MOST_WORKERS),
            _ => (busy, busy),
        };
        // Powers of two, so that the next scan can often use the same clients.
        let each = ranges.div_ceil(busy).max(1);
        let largest = if is_slow { KIB_A_WORKER } else { KIB_A_WORKER / 2 };
        let brokers = leaders.clamp(1, each).next_power_of_two();
        let reply_kib = (KIB_A_WORKER / brokers).clamp(SMALLEST_FETCH_KIB, largest);
        // On a slow link, going through a reply takes little time beside the wait for the next.
        let bulk = |partition_kib| Fetch::Bulk { reply_kib, partition_kib, is_ahead: !is_slow };
        let fetch = match helping {
            Helping::Batch => Fetch::Peek,
            Helping::Few => Fetch::Small,
            Helping::Abreast | Helping::Paced => {
                let parts = each.div_ceil(brokers).next_power_of_two();
                bulk((reply_kib / parts).max(SMALLEST_FETCH_KIB))
            }
            Helping::All => bulk(reply_kib),
        };
        Self { first, most, fetch }
    }

    /// How many workers there is memory for, if each holds `backlog` bytes of unpacked records.
    pub fn affordable(&self, backlog: usize) -> usize {
        UNPACKED_BYTES.checked_div(backlog).unwrap_or(0).clamp(self.first, self.most)
    }
}

/// Weighs what one worker's client holds unpacked.
#[derive(Default)]
pub(super) struct Scales {
    records: usize,
    bytes: usize,
    longest_queue: usize,
}

impl Scales {
    /// What librdkafka keeps for each record beside its bytes.
    const MESSAGE_BYTES: usize = 400;
    /// A shorter read needs no help, and its few replies say little.
    const TELLING_BYTES: usize = 4 << 20;

    /// Notes records that were taken from the client, and how many it still holds.
    pub fn note(&mut self, records: usize, bytes: usize, queued: usize) {
        (self.records, self.bytes) = (self.records + records, self.bytes + bytes);
        self.longest_queue = self.longest_queue.max(records + queued);
    }

    /// The most that it has held; 0 until that is known. Buffers are up to twice their contents.
    pub fn backlog(&self) -> usize {
        let is_known = self.bytes + self.records * Self::MESSAGE_BYTES >= Self::TELLING_BYTES;
        if is_known { self.longest_queue * (Self::MESSAGE_BYTES + 2 * self.bytes / self.records) } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn large(ranges: usize, leaders: usize) -> Extent {
        Extent { offsets: 1 << 30, ranges, leaders }
    }

    #[test]
    fn more_brokers_do_not_put_more_bytes_in_flight() {
        for (leaders, is_slow) in (1..=16).flat_map(|leaders| [(leaders, false), (leaders, true)]) {
            let crew = Crew::on(2, large(200, leaders), Helping::All, is_slow);
            let Fetch::Bulk { reply_kib, .. } = crew.fetch else { panic!("{crew:?}") };
            assert!((1024..=2048).contains(&(reply_kib * leaders)), "{leaders} leaders: {crew:?}");
        }
    }

    #[test]
    fn workers_join_only_as_far_as_their_replies_fit_in_memory() {
        let crew = Crew::on(2, large(6, 1), Helping::All, true);
        let after = |records, bytes_each, queued| {
            let mut scales = Scales::default();
            scales.note(records, records * bytes_each, queued);
            crew.affordable(scales.backlog())
        };
        assert_eq!(after(100, 250, 0), 2, "too little was read to tell");
        assert_eq!(after(8_000, 250, 0), MOST_WORKERS);
        assert_eq!(after(8_000, 250, 15_000), 4);
        assert_eq!(after(8_000, 250, 1_000_000), 2);
    }
}
