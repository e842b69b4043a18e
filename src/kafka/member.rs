//! A member of a consumer group. It commits nothing and takes no partition until it is told to.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, CommitMode, Consumer as _, ConsumerContext, RebalanceProtocol};
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::types::RDKafkaRespErr;
use rdkafka::{ClientConfig, ClientContext, Message as _, Offset, TopicPartitionList};

use super::client::no_thread;
use super::health::Listener;
use super::sign_in::TokenFeed;
use super::{Failure, FailureKind, ffi};
use crate::auth::Tokens;
use crate::record::{Partition, RecordRef};

/// The metadata of a member's commits, and its `client.id` unless the user gives another.
pub const MEMBER_MARK: &str = "ottla-consume";

/// How long leaving may take. A broker that has not heard by then lets the session expire.
const FAREWELL: Duration = Duration::from_secs(2);

/// The next offset to read in each partition.
pub type Offsets = BTreeMap<Partition, i64>;

/// The group waits until the member has answered, by [`GroupMember::take`] or [`GroupMember::release`].
pub enum Rebalance {
    Assign(Vec<Partition>),
    Revoke(Vec<Partition>),
}

/// Why a poll ended.
pub enum Pause {
    /// It has visited all that was fetched, or all that was asked for.
    Drained,
    Rebalance(Rebalance),
    /// A broker cannot be reached. The client keeps trying.
    Outage,
    Failed(Failure),
}

/// A commit on its way.
pub struct Commit(mpsc::Receiver<Result<(), Failure>>);

impl Commit {
    pub fn outcome(&self, patience: Duration) -> Option<Result<(), Failure>> {
        self.0.recv_timeout(patience).ok()
    }
}

pub struct GroupMember {
    /// Only `drop` takes it.
    client: Option<Arc<BaseConsumer<Events>>>,
    feed: Option<TokenFeed>,
}

impl GroupMember {
    pub(super) fn new(
        config: &ClientConfig,
        listener: Listener,
        tokens: Option<Tokens>,
    ) -> Result<Self, Failure> {
        let events = Events {
            listener,
            pending: Mutex::default(),
            resets: Mutex::default(),
            is_leaving: AtomicBool::new(false),
        };
        let client = Some(Arc::new(config.create_with_context(events)?));
        let mut member = Self { client, feed: tokens.map(TokenFeed::new) };
        member.renew_token();
        Ok(member)
    }

    pub fn join(&self, topics: &[&str]) -> Result<(), Failure> {
        Ok(self.client().subscribe(topics)?)
    }

    /// Waits at most `wait` for a first record, and visits records for as long as `visit` wants more.
    pub fn poll(&mut self, mut wait: Duration, mut visit: impl FnMut(&RecordRef) -> bool) -> Pause {
        self.renew_token();
        let client = self.client();
        let mut partition = Partition::new("", -1);
        loop {
            let message = match client.poll(std::mem::take(&mut wait)) {
                None => {
                    return client.context().pending.lock().take().map_or(Pause::Drained, Pause::Rebalance);
                }
                Some(Err(error)) => return pause(error),
                Some(Ok(message)) => message,
            };
            if (message.partition(), message.topic()) != (partition.id, &*partition.topic) {
                partition = Partition::new(message.topic(), message.partition());
            }
            if !visit(&ffi::message::borrowed(&message, &partition)) {
                return Pause::Drained;
            }
        }
    }

    /// The positions that were found to be outside the log since the last call.
    pub fn take_resets(&self) -> Offsets {
        std::mem::take(&mut self.client().context().resets.lock())
    }

    /// Starts assigned partitions.
    pub fn take(&self, starts: &Offsets) -> Result<(), Failure> {
        take(self.client(), &list_at(starts)?)
    }

    /// Goes on at other offsets of partitions that it holds, and drops what was fetched of them.
    pub fn seek(&self, starts: &Offsets, patience: Duration) -> Result<(), Failure> {
        if !starts.is_empty() {
            offsets(&self.client().seek_partitions(list_at(starts)?, patience)?)?;
        }
        Ok(())
    }

    /// Gives up revoked partitions.
    pub fn release(&self, partitions: &[Partition]) -> Result<(), Failure> {
        release(self.client(), &list_of(partitions))
    }

    /// Whether the partitions being revoked may belong to another member already.
    pub fn has_lost_partitions(&self) -> bool {
        self.client().assignment_lost()
    }

    /// How far polls have come. Unlike the records' own offsets, this moves past transaction markers.
    pub fn positions(&self) -> Result<Offsets, Failure> {
        offsets(&self.client().position()?)
    }

    /// The group's commits on `partitions`. One without a commit has no entry.
    pub fn committed(&self, partitions: &[Partition], patience: Duration) -> Result<Offsets, Failure> {
        if partitions.is_empty() {
            return Ok(Offsets::new());
        }
        offsets(&self.client().committed_offsets(list_of(partitions), patience)?)
    }

    pub fn commit(&self, offsets: &Offsets) -> Result<Commit, Failure> {
        let (client, list) = (Arc::clone(self.client()), list_at(offsets)?);
        for mut element in list.elements() {
            element.set_metadata(MEMBER_MARK);
        }
        let (reply, outcome) = mpsc::channel();
        // The call has no time-out, so it gets a thread that can be left behind.
        let commit = move || {
            let result = client.commit(&list, CommitMode::Sync);
            drop(client);
            _ = reply.send(result.map_err(Failure::from));
        };
        thread::Builder::new()
            .name("kafka-commit".into())
            .spawn(commit)
            .map_err(|error| no_thread(&error))?;
        Ok(Commit(outcome))
    }

    fn client(&self) -> &Arc<BaseConsumer<Events>> {
        self.client.as_ref().expect("only `drop` takes the client")
    }

    fn renew_token(&mut self) {
        if let Some((feed, client)) = self.feed.as_mut().zip(self.client.as_ref()) {
            feed.serve(client.client(), Duration::ZERO);
        }
    }
}

impl Drop for GroupMember {
    /// Leaves the group. rdkafka waits for that without a deadline, so another thread does it.
    fn drop(&mut self) {
        let Some(client) = self.client.take() else { return };
        client.context().is_leaving.store(true, Ordering::Relaxed);
        let (leaving, left) = mpsc::channel::<()>();
        thread::spawn(move || {
            // rdkafka would do this too, in steps of 100 ms.
            if client.close_queue().is_ok() {
                while !client.closed() {
                    client.poll(Duration::from_millis(2));
                }
            }
            drop((client, leaving));
        });
        _ = left.recv_timeout(FAREWELL);
    }
}

/// Keeps a rebalance for the caller of `poll`, who has records to write out and commit first.
struct Events {
    listener: Listener,
    pending: Mutex<Option<Rebalance>>,
    resets: Mutex<Offsets>,
    is_leaving: AtomicBool,
}

impl ClientContext for Events {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        if facility == "OFFSET" {
            self.resets.lock().extend(reset(message));
        }
        self.listener.log(level, facility, message);
    }

    fn error(&self, error: KafkaError, reason: &str) {
        self.listener.error(error, reason);
    }
}

impl ConsumerContext for Events {
    fn rebalance(&self, client: &BaseConsumer<Self>, kind: RDKafkaRespErr, list: &mut TopicPartitionList) {
        let is_assignment = kind == RDKafkaRespErr::RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
        if self.is_leaving.load(Ordering::Relaxed) {
            _ = if is_assignment { take(client, list) } else { release(client, list) };
            return;
        }
        let mut partitions: Vec<_> =
            list.elements().iter().map(|one| Partition::new(one.topic(), one.partition())).collect();
        partitions.sort();
        let rebalance = if is_assignment { Rebalance::Assign } else { Rebalance::Revoke };
        *self.pending.lock() = Some(rebalance(partitions));
    }
}

/// Only librdkafka's log tells of one: `[thrd:main]: orders [0]: offset reset (at offset 42 (…`.
fn reset(line: &str) -> Option<(Partition, i64)> {
    let (start, rest) = line.split_once("]: offset reset (at offset ")?;
    let (start, id) = start.rsplit_once(" [")?;
    let position = rest.split([' ', ',']).next()?.parse().ok()?;
    Some((Partition::new(start.rsplit(' ').next()?, id.parse().ok()?), position))
}

fn is_incremental(client: &BaseConsumer<Events>) -> bool {
    matches!(client.rebalance_protocol(), RebalanceProtocol::Cooperative)
}

fn take(client: &BaseConsumer<Events>, list: &TopicPartitionList) -> Result<(), Failure> {
    Ok(if is_incremental(client) { client.incremental_assign(list) } else { client.assign(list) }?)
}

fn release(client: &BaseConsumer<Events>, list: &TopicPartitionList) -> Result<(), Failure> {
    Ok(if is_incremental(client) { client.incremental_unassign(list) } else { client.unassign() }?)
}

fn pause(error: KafkaError) -> Pause {
    let code = error.rdkafka_error_code();
    match (code, Failure::from(error)) {
        // After these the client joins again by itself.
        (Some(Code::PollExceeded | Code::NotCoordinator | Code::CoordinatorLoadInProgress), _) => {
            Pause::Drained
        }
        // Its topic was made anew with fewer partitions, and the next rebalance takes it away.
        (Some(Code::UnknownPartition), _) => Pause::Drained,
        (_, Failure { kind: FailureKind::Unreachable, .. }) => Pause::Outage,
        (Some(Code::UnknownTopicOrPartition), _) => {
            Pause::Failed(Failure::new(FailureKind::NotFound, "a topic that was being read no longer exists"))
        }
        (_, failure) => Pause::Failed(failure),
    }
}

fn list_of(partitions: &[Partition]) -> TopicPartitionList {
    let mut list = TopicPartitionList::new();
    for partition in partitions {
        list.add_partition(&partition.topic, partition.id);
    }
    list
}

fn list_at(offsets: &Offsets) -> Result<TopicPartitionList, Failure> {
    let mut list = TopicPartitionList::new();
    for (partition, &offset) in offsets {
        list.add_partition(&partition.topic, partition.id).set_offset(Offset::Offset(offset))?;
    }
    Ok(list)
}

fn offsets(list: &TopicPartitionList) -> Result<Offsets, Failure> {
    let mut offsets = Offsets::new();
    for element in list.elements() {
        element.error()?;
        if let Offset::Offset(offset) = element.offset() {
            offsets.insert(Partition::new(element.topic(), element.partition()), offset);
        }
    }
    Ok(offsets)
}
