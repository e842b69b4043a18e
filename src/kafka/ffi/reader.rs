//! Fetching partitions from explicit offsets, with no group: it needs only Read on the topic and
//! leaves nothing on the cluster.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use rdkafka::bindings as rd;
use rdkafka::consumer::Consumer as _;
use rdkafka::error::RDKafkaErrorCode as Code;

use super::message;
use super::owned::{Owned, partition_list, partition_offsets, string};
use super::topic::Topic;
use crate::kafka::client::Consumer;
use crate::kafka::{Failure, FailureKind};
use crate::record::{Partition, RecordRef};

/// Messages taken at a time: few enough to stay in the processor's cache.
const BATCH: usize = 512;

pub enum Fetched<'a> {
    /// With bytes that contain its key, value and headers, where those are in one piece.
    Record(RecordRef<'a>, Option<&'a [u8]>),
    /// The partition has nothing more to read, up to this offset.
    End(i64),
    /// The partition will not get further unless it is started again.
    Failed(Failure),
}

/// Fields are dropped in this order; destroying the client before the rest would hang.
pub struct Reader {
    /// The started partitions and their callers' tags, by topic handle and partition id.
    started: HashMap<(usize, i32), (Partition, usize)>,
    queue: Owned<rd::rd_kafka_queue_t>,
    topics: HashMap<Arc<str>, Topic>,
    client: Consumer,
}

impl Reader {
    pub(in crate::kafka) fn new(client: Consumer) -> Self {
        // SAFETY: the client is live, and outlives the queue.
        let queue = unsafe {
            Owned::new(rd::rd_kafka_queue_new(client.client().native_ptr()), rd::rd_kafka_queue_destroy)
        };
        Self { started: HashMap::new(), queue, topics: HashMap::new(), client }
    }

    /// Starts looking up a topic's leaders, ahead of the first `start` on it.
    pub fn open(&mut self, topic: &Arc<str>) -> Result<(), Failure> {
        if let Entry::Vacant(entry) = self.topics.entry(Arc::clone(topic)) {
            entry.insert(Topic::open(self.client.client(), topic)?);
        }
        Ok(())
    }

    /// Starts a partition that is not started. Whatever is fetched from it comes with `tag`.
    pub fn start(&mut self, partition: &Partition, offset: i64, tag: usize) -> Result<(), Failure> {
        self.open(&partition.topic)?;
        let topic = self.topics[&partition.topic].handle.get();
        // SAFETY: the topic and the queue are live.
        unsafe {
            if rd::rd_kafka_consume_start_queue(topic, partition.id, offset, self.queue.get()) != 0 {
                return Err(Failure::from_code(rd::rd_kafka_last_error().into(), ""));
            }
        }
        self.started.insert((topic.addr(), partition.id), (partition.clone(), tag));
        Ok(())
    }

    /// Nothing fetched before this is delivered after it, even if the partition is started again.
    pub fn stop(&mut self, partition: &Partition) {
        let Some(topic) = self.topics.get(&partition.topic).map(|topic| topic.handle.get()) else { return };
        if self.started.remove(&(topic.addr(), partition.id)).is_some() {
            // SAFETY: the topic is live, and the partition was started.
            unsafe { rd::rd_kafka_consume_stop(topic, partition.id) };
        }
    }

    /// Stops every partition and frees what was fetched ahead.
    pub fn reset(&mut self) {
        let started: Vec<Partition> = self.started.values().map(|(partition, _)| partition.clone()).collect();
        for partition in &started {
            self.stop(partition);
        }
        while self.poll(Duration::ZERO, |_, _| {}) > 0 {}
    }

    /// Visits what has been fetched, in offset order within each partition, waiting at most `wait`
    /// for the first of it. Returns how much that was.
    pub fn poll(&mut self, wait: Duration, mut visit: impl FnMut(usize, Fetched)) -> usize {
        let mut batch = [std::ptr::null_mut(); BATCH];
        // SAFETY: the queue is live and has one caller at a time, and `room` has the length that is given.
        let take = |room: &mut [*mut rd::rd_kafka_message_t], wait: Duration| unsafe {
            let (queue, wait) = (self.queue.get(), wait.as_millis() as i32);
            rd::rd_kafka_consume_batch_queue(queue, wait, room.as_mut_ptr(), room.len()).max(0) as usize
        };
        let mut count = take(&mut batch, Duration::ZERO);
        // With a time-out the call waits until its array is full, so only one message is waited for.
        if count == 0 && take(&mut batch[..1], wait) == 1 {
            count = 1 + take(&mut batch[1..], Duration::ZERO);
        }
        let batch = &batch[..count];

        // Messages come in long runs of one partition, so the last look-up is kept.
        let (mut source, mut started) = ((0, 0), None);
        for &message in batch {
            // SAFETY: each message is ours, and is destroyed only after its record was visited.
            unsafe {
                let message = Owned::new(message, rd::rd_kafka_message_destroy);
                let public = &*message.get();
                if source != (public.rkt.addr(), public.partition) {
                    source = (public.rkt.addr(), public.partition);
                    started = self.started.get(&source);
                }
                let Some((partition, tag)) = started else { continue };
                if public.err == rd::rd_kafka_resp_err_t::RD_KAFKA_RESP_ERR_NO_ERROR {
                    let record = message::record(message.get(), partition);
                    visit(*tag, Fetched::Record(record, message::stretch(message.get())));
                } else {
                    let detail = string(rd::rd_kafka_message_errstr(public));
                    visit(*tag, signal(public.err.into(), &detail, partition, public.offset));
                }
            }
        }
        batch.len()
    }

    /// How much has been fetched and not yet visited.
    pub fn queued(&self) -> usize {
        // SAFETY: the queue is live.
        unsafe { rd::rd_kafka_queue_length(self.queue.get()) }
    }

    /// The tag and next offset of each started partition that has delivered something. Unlike the
    /// records' own offsets, this moves past transaction markers.
    pub fn positions(&self) -> Vec<(usize, i64)> {
        let Ok(list) = partition_list(self.started.values().map(|(partition, _)| (partition, 0))) else {
            return Vec::new();
        };
        // SAFETY: the client and the list are live.
        let positions = unsafe {
            rd::rd_kafka_position(self.client.client().native_ptr(), list.get());
            partition_offsets(list.get())
        };
        (self.started.values().zip(positions))
            .filter_map(|((_, tag), (_, offset))| Some((*tag, offset.ok().filter(|&offset| offset >= 0)?)))
            .collect()
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.reset();
    }
}

fn signal(code: Code, detail: &str, partition: &Partition, offset: i64) -> Fetched<'static> {
    if code == Code::PartitionEOF {
        return Fetched::End(offset);
    }
    let topic = &partition.topic;
    Fetched::Failed(
        Failure::from_code(code, detail)
            .reworded(FailureKind::Denied, || format!("Read is denied on topic {topic}"))
            .reworded(FailureKind::NotFound, || {
                format!("topic {topic} or this partition of it no longer exists")
            })
            .reworded(FailureKind::OutOfRange, || "the log no longer holds these offsets".into()),
    )
}
