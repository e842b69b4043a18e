//! What a producer has put on the wire, summed from librdkafka's statistics.

use std::collections::HashMap;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub batches: u64,
    /// A record counts each time that it is sent.
    pub records: u64,
    pub bytes: u64,
    /// How many reports are summed here.
    pub(super) reports: u64,
}

#[derive(Deserialize)]
struct Statistics {
    topics: HashMap<String, Batches>,
}

#[derive(Deserialize)]
struct Batches {
    batchsize: Window,
    batchcnt: Window,
}

/// It starts afresh after each report.
#[derive(Deserialize)]
struct Window {
    sum: u64,
    cnt: u64,
}

impl Traffic {
    pub(super) fn add(&mut self, report: &[u8]) {
        let Ok(Statistics { topics }) = serde_json::from_slice(report) else { return };
        self.reports += 1;
        for topic in topics.values() {
            self.batches += topic.batchcnt.cnt;
            self.records += topic.batchcnt.sum;
            self.bytes += topic.batchsize.sum;
        }
    }
}
