//! Questions about topics and offsets. The calls that need librdkafka's C interface are in `ffi`.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use rdkafka::consumer::Consumer as _;
use rdkafka::metadata::{MetadataBroker, MetadataTopic};

use super::client::{Consumer, no_thread};
use super::ffi::offsets::Wanted;
use super::health::Listener;
use super::{Cancel, Failure, FailureKind, Fault, Link};
use crate::record::Partition;
use crate::text;

/// How often a waiting call looks up to see whether it should stop.
const GLANCE: Duration = Duration::from_millis(20);
/// A name can have several addresses, so the first refusals prove nothing.
const GRACE: Duration = Duration::from_millis(500);

/// An answer for each partition, since one can fail alone.
pub type PerPartition<T> = BTreeMap<Partition, Result<T, Failure>>;

type Surveyed = (Vec<Broker>, Vec<TopicInfo>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TopicInfo {
    pub name: Arc<str>,
    /// In order of id, from 0.
    pub partitions: Vec<PartitionInfo>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartitionInfo {
    pub id: i32,
    pub leader: Option<i32>,
    pub replicas: Vec<i32>,
    pub in_sync: Vec<i32>,
}

/// The offsets of a partition's log. Gaps between them are normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub start: i64,
    /// Where the first open transaction starts; without one, `end`.
    pub stable: i64,
    /// The offset that the next record will get.
    pub end: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Broker {
    pub id: i32,
    /// The `host:port` that it advertises.
    pub address: String,
}

impl Broker {
    fn from_metadata(broker: &MetadataBroker) -> Self {
        let (host, port) = (broker.host(), broker.port());
        let address = if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
        Self { id: broker.id(), address }
    }
}

impl TopicInfo {
    /// Kafka's own topics start with two underscores, and those of the tools around it with one.
    pub fn is_internal(&self) -> bool {
        self.name.starts_with('_')
    }

    pub fn ids(&self) -> impl Iterator<Item = Partition> {
        self.partitions.iter().map(|info| Partition::new(Arc::clone(&self.name), info.id))
    }

    pub fn check_partition(&self, id: i32) -> Result<(), Failure> {
        check_partition(&self.name, self.partitions.len(), id)
    }

    fn from_metadata(topic: &MetadataTopic) -> Self {
        let name = topic.name();
        let mut partitions: Vec<_> = (topic.partitions().iter())
            .map(|partition| PartitionInfo {
                id: partition.id(),
                leader: Some(partition.leader()).filter(|&leader| leader >= 0),
                replicas: partition.replicas().to_vec(),
                in_sync: partition.isr().to_vec(),
            })
            .collect();
        partitions.sort_by_key(|partition| partition.id);
        let failure = topic.error().map(|code| {
            Failure::from_code(code.into(), "")
                .reworded(FailureKind::NotFound, || format!("topic {name} not found"))
                .reworded(FailureKind::Denied, || format!("access to topic {name} is denied"))
        });
        Self { name: name.into(), partitions, failure }
    }
}

pub fn check_partition(topic: &str, partitions: usize, id: i32) -> Result<(), Failure> {
    if (0..partitions as i32).contains(&id) {
        return Ok(());
    }
    let message = format!("topic {topic} has no partition {id}; its last is {}", partitions as i32 - 1);
    Err(Failure::new(FailureKind::NotFound, message))
}

/// Refuses what Kafka would, before librdkafka sees it: some such names make it panic.
pub fn check_topic_name(name: &str) -> Result<(), Failure> {
    let legal = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    if (1..=249).contains(&name.len()) && name.bytes().all(legal) && !matches!(name, "." | "..") {
        return Ok(());
    }
    let shown = text::escape(name);
    let message = format!(
        "\"{}\" is not a topic name: use 1 to 249 letters, digits, dots, underscores and hyphens",
        text::truncate(&shown, 60)
    );
    Err(Failure::new(FailureKind::Invalid, message))
}

pub struct Admin {
    pub(super) client: Consumer,
    pub(super) timeout: Duration,
}

impl Admin {
    pub(super) fn new(client: Consumer, timeout: Duration) -> Self {
        Self { client, timeout }
    }

    /// The brokers, in order of id, and the topic called `name` or all that the user may see, in order of name.
    pub fn survey(&self, name: Option<&str>, cancel: &Cancel) -> Result<Surveyed, Failure> {
        self.survey_within(name, None, cancel)?.ok_or_else(|| self.silence())
    }

    /// Why the cluster does not answer, if a client has learnt that.
    pub fn fault(&self) -> Option<Fault> {
        self.listener().health.fault()
    }

    /// As [`Self::survey`], but `None` once `patience` has run out.
    pub fn survey_within(
        &self,
        name: Option<&str>,
        patience: Option<Duration>,
        cancel: &Cancel,
    ) -> Result<Option<Surveyed>, Failure> {
        name.map(check_topic_name).transpose()?;
        let (client, name, timeout) = (self.client.share(), name.map(str::to_owned), self.timeout);
        let (reply, replies) = mpsc::channel();
        // The call cannot be interrupted, so it gets a thread that can be left behind.
        let ask = move || {
            let metadata = client.fetch_metadata(name.as_deref(), timeout);
            _ = reply.send(metadata.map(|all| {
                let brokers = all.brokers().iter().map(Broker::from_metadata).collect();
                (brokers, all.topics().iter().map(TopicInfo::from_metadata).collect())
            }));
        };
        thread::Builder::new().name("kafka-metadata".into()).spawn(ask).map_err(|error| no_thread(&error))?;

        let asked = Instant::now();
        let is_late = || patience.is_some_and(|patience| asked.elapsed() > patience);
        let poll = |wait| Some(replies.recv_timeout(wait).ok()).filter(|reply| reply.is_some() || is_late());
        let Some(answer) = self.wait(cancel, poll)? else { return Ok(None) };
        // Any broker can answer this call, so it tells the state of the link.
        let health = &self.listener().health;
        let (mut brokers, mut topics): Surveyed = answer.map_err(|error| {
            let failure = Failure::from(error).reworded(FailureKind::Unreachable, || self.cause(asked));
            health.set_link(Link::Down(failure.clone()));
            failure
        })?;
        health.set_link(Link::Up);
        health.note_answer(asked.elapsed());
        topics.sort_by(|a, b| a.name.cmp(&b.name));
        brokers.sort_by_key(|broker| broker.id);
        health.set_brokers(&brokers);
        Ok(Some((brokers, topics)))
    }

    /// Whether the broker offers this version of the call with this API key. The client must log its features.
    pub(super) fn offers(&self, key: i16, version: i16) -> Result<bool, Failure> {
        self.wait(&Cancel::default(), |wait| self.listener().offers(key, version, wait))
    }

    /// It is known at once after any call for metadata.
    pub fn cluster_id(&self) -> Result<String, Failure> {
        let id = self.client.client().fetch_cluster_id(self.timeout);
        id.ok_or_else(|| Failure::new(FailureKind::Other, "the cluster did not give its id"))
    }

    /// The bounds of every partition of `topics`.
    pub fn bounds(&self, topics: &[TopicInfo], cancel: &Cancel) -> PerPartition<Bounds> {
        let mut all = PerPartition::new();
        let mut led = Vec::new();
        for topic in topics {
            for info in &topic.partitions {
                let partition = Partition::new(Arc::clone(&topic.name), info.id);
                if info.leader.is_some() {
                    led.push(partition);
                } else {
                    // Asking would make the other partitions wait for a leader too.
                    let failure = Failure::new(FailureKind::Unreachable, "the partition has no leader");
                    all.insert(partition, Err(failure));
                }
            }
        }
        all.extend(self.bounds_of(&led, cancel));
        all
    }

    pub fn bounds_of(&self, partitions: &[Partition], cancel: &Cancel) -> PerPartition<Bounds> {
        let [starts, stables, ends] =
            self.list_offsets(partitions, [Wanted::Start, Wanted::Stable, Wanted::End], cancel);
        let bounds =
            |start: Result<i64, Failure>, stable: Result<i64, Failure>, end: Result<i64, Failure>| {
                // The three answers are not of one instant, and the log only grows.
                let (start, stable, end) = (start?, stable?, end?);
                let stable = stable.max(start);
                Ok(Bounds { start, stable, end: end.max(stable) })
            };
        (starts.into_iter().zip(stables.into_values()).zip(ends.into_values()))
            .map(|(((partition, start), stable), end)| (partition, bounds(start, stable, end)))
            .collect()
    }

    /// In each partition, the first offset whose time is `time` or later, if the broker knows one.
    pub fn offsets_at(
        &self,
        partitions: &[Partition],
        time: i64,
        cancel: &Cancel,
    ) -> PerPartition<Option<i64>> {
        let [offsets] = self.list_offsets(partitions, [Wanted::At(time)], cancel);
        let found = |offset| Some(offset).filter(|&offset| offset >= 0);
        offsets.into_iter().map(|(partition, offset)| (partition, offset.map(found))).collect()
    }

    /// Polls until there is an answer, the caller cancels, or every broker has plainly refused us.
    pub(super) fn wait<T>(
        &self,
        cancel: &Cancel,
        mut poll: impl FnMut(Duration) -> Option<T>,
    ) -> Result<T, Failure> {
        let (started, listener) = (Instant::now(), self.listener());
        let mut outages = listener.outages();
        loop {
            cancel.check()?;
            if let Some(answer) = poll(GLANCE) {
                return Ok(answer);
            }
            if started.elapsed() < GRACE {
                outages = listener.outages();
            } else if listener.outages() > outages
                || (listener.health.lacks_token() && self.client.token_failure().is_some())
                || started.elapsed() > self.timeout + GRACE
            {
                let failure = self.silence();
                listener.health.set_link(Link::Down(failure.clone()));
                return Err(failure);
            }
        }
    }

    /// Why a call made at `asked` has just failed to reach a broker, as far as the client has learnt.
    pub(super) fn cause(&self, asked: Instant) -> String {
        // A hang-up can fail the call before the event that tells its cause has been served.
        let failed = Instant::now();
        while self.fault().is_none() && asked.elapsed() < self.timeout && failed.elapsed() < GRACE {
            thread::sleep(GLANCE);
        }
        self.silence().message
    }

    fn silence(&self) -> Failure {
        self.client.token_failure().unwrap_or_else(|| self.listener().health.silence(self.timeout))
    }

    pub(super) fn listener(&self) -> &Listener {
        self.client.context()
    }
}
