//! Clients kept between requests, so that a page or a send does not pay for a connection.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Engine, Failure, Isolation, TopicInfo};
use crate::kafka::{Fetch, Producer, ProducerSettings, Reader};
use crate::record::Partition;

/// Enough for a search, a page and a tail to follow one another without reconnecting.
const MOST_IDLE: usize = 10;

#[derive(Default)]
pub(super) struct Pool(Mutex<Clients>);

#[derive(Default)]
struct Clients {
    idle: Vec<((Fetch, Isolation), Reader)>,
    producer: Option<(ProducerSettings, Producer)>,
    /// Connected ahead. It serves one bulk send, so that its statistics are about that one alone.
    /// It goes with its settings, and with whether the cluster seemed near when it was made.
    bulk_producer: Option<((ProducerSettings, bool), Producer)>,
    layouts: HashMap<Arc<str>, Layout>,
    /// Rises whenever the clients made so far go out of date.
    generation: u64,
}

/// Where a topic's partitions are.
struct Layout {
    /// The last that each partition was known to have.
    leaders: Vec<Option<i32>>,
    /// The generation that began with its last change.
    since: u64,
}

impl Layout {
    /// Returns whether that changes anything.
    fn update(&mut self, topic: &TopicInfo) -> bool {
        let mut changed = self.leaders.len() != topic.partitions.len();
        self.leaders.resize(topic.partitions.len(), None);
        for (known, leader) in self.leaders.iter_mut().zip(topic.partitions.iter().map(|info| info.leader)) {
            changed |= leader.is_some() && leader != *known;
            *known = leader.or(*known);
        }
        changed
    }
}

impl Pool {
    /// A client takes minutes to notice that a topic has grown, been made anew or left a broker that
    /// hangs. Until then it would miss partitions and misplace keys, so such a change retires every client.
    pub fn observe(&self, topics: &[TopicInfo]) {
        let mut clients = self.0.lock();
        let (next, mut changed) = (clients.generation + 1, false);
        for topic in topics {
            let first =
                || Layout { leaders: topic.partitions.iter().map(|info| info.leader).collect(), since: 0 };
            let layout = clients.layouts.entry(Arc::clone(&topic.name)).or_insert_with(first);
            if layout.update(topic) {
                (layout.since, changed) = (next, true);
            }
        }
        if changed {
            clients.generation = next;
            clients.idle.clear();
            (clients.producer, clients.bulk_producer) = (None, None);
        }
    }
}

impl Engine {
    pub(super) fn lease(&self, fetch: Fetch, isolation: Isolation) -> Result<Lease<'_>, Failure> {
        let (pool, kind) = (&self.0.pool, (fetch, isolation));
        let (idle, generation) = {
            let mut clients = pool.0.lock();
            let found = clients.idle.iter().rposition(|(idle, _)| *idle == kind);
            (found.map(|index| clients.idle.remove(index).1), clients.generation)
        };
        let reader = idle.map_or_else(|| self.0.cluster.reader(fetch, isolation), Ok)?;
        Ok(Lease { pool, kind, generation, reader: Some(reader), reusable: true })
    }

    pub(super) fn producer(&self, settings: &ProducerSettings) -> Result<Producer, Failure> {
        let mut clients = self.0.pool.0.lock();
        let producer = match clients.producer.take() {
            Some((kept, producer)) if kept == *settings && !producer.is_broken() => producer,
            _ => self.0.cluster.producer(settings)?,
        };
        clients.producer = Some((settings.clone(), producer.clone()));
        Ok(producer)
    }

    pub(super) fn bulk_producer(
        &self,
        settings: &ProducerSettings,
        partitions: usize,
    ) -> Result<Producer, Failure> {
        let wanted = (settings.clone(), self.0.cluster.is_near());
        let kept = self.0.pool.0.lock().bulk_producer.take_if(|(kind, _)| *kind == wanted);
        match kept {
            Some((_, producer)) if !producer.is_broken() => Ok(producer),
            _ => self.0.cluster.bulk_producer(settings, partitions),
        }
    }

    pub(super) fn keep_bulk_producer(&self, settings: &ProducerSettings, producer: Producer) {
        self.0.pool.0.lock().bulk_producer = Some(((settings.clone(), self.0.cluster.is_near()), producer));
    }
}

/// A reader that goes back to the pool when dropped.
pub(super) struct Lease<'a> {
    pool: &'a Pool,
    kind: (Fetch, Isolation),
    generation: u64,
    reader: Option<Reader>,
    reusable: bool,
}

impl Lease<'_> {
    /// A reader that met a failure may remember it, so it is not used again.
    pub fn distrust(&mut self) {
        self.reusable = false;
    }

    /// Whether the topic of one of `partitions` has been seen to change since this reader was leased.
    pub fn is_outdated<'p>(&self, mut partitions: impl Iterator<Item = &'p Partition>) -> bool {
        let clients = self.pool.0.lock();
        let has_changed = |partition: &Partition| {
            clients.layouts.get(&partition.topic).is_some_and(|layout| layout.since > self.generation)
        };
        clients.generation != self.generation && partitions.any(has_changed)
    }
}

impl Deref for Lease<'_> {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        self.reader.as_ref().expect("only `drop` takes the reader")
    }
}

impl DerefMut for Lease<'_> {
    fn deref_mut(&mut self) -> &mut Reader {
        self.reader.as_mut().expect("only `drop` takes the reader")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let Some(mut reader) = self.reader.take() else { return };
        reader.reset();
        let mut clients = self.pool.0.lock();
        if self.reusable && clients.generation == self.generation && clients.idle.len() < MOST_IDLE {
            clients.idle.push((self.kind, reader));
        }
    }
}
