//! What to read, apart from where to start and stop.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::codec::{Decoder, Problem};
use crate::engine::{Cancel, Engine, Failure, Isolation, TopicInfo};
use crate::query::{Matcher, Query};
use crate::record::{Partition, RecordRef};

#[derive(Clone, Default)]
pub struct Source {
    /// Names or globs.
    pub topics: Vec<String>,
    /// `None` is all of them.
    pub partitions: Option<BTreeSet<i32>>,
    pub query: Query,
    pub decoder: Decoder,
    pub isolation: Isolation,
    /// Where the query's key is known to be. It is read first, in place of the partition that Java would pick.
    pub key_home: Option<Partition>,
    pub purpose: Purpose,
}

/// What a read is for. It sizes the fetches, and never changes the answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Any,
    /// A few records of each partition.
    Sample,
    Copy,
}

impl Source {
    /// The topics, with every partition that they have.
    pub(super) fn find(&self, engine: &Engine, cancel: &Cancel) -> Result<Vec<TopicInfo>, Failure> {
        let topics = engine.find_topics(&self.topics, cancel)?;
        if let Some(widest) = topics.iter().max_by_key(|topic| topic.partitions.len()) {
            self.partitions.iter().flatten().try_for_each(|&id| widest.check_partition(id))?;
        }
        Ok(topics)
    }

    /// Drops the partitions that were not chosen or that the query rules out.
    pub(super) fn narrow(&self, mut topics: Vec<TopicInfo>) -> Vec<TopicInfo> {
        let limits = self.query.limits();
        for TopicInfo { name, partitions, .. } in &mut topics {
            partitions.retain(|partition| {
                self.partitions.as_ref().is_none_or(|chosen| chosen.contains(&partition.id))
                    && limits.allows(&Partition::new(Arc::clone(name), partition.id))
            });
        }
        topics
    }

    pub(super) fn filter(&self) -> Filter {
        Filter {
            query: self.query.clone(),
            decoder: self.decoder.clone().waiting(true),
            not_before: None,
            before: None,
        }
    }
}

/// Which records are wanted. Times are tested on each, since a later offset can carry an earlier one.
#[derive(Clone, Default)]
pub(super) struct Filter {
    query: Query,
    decoder: Decoder,
    pub not_before: Option<i64>,
    pub before: Option<i64>,
}

impl Filter {
    pub fn passes_all(&self) -> bool {
        self.query.is_empty() && self.before.is_none()
    }

    /// One thread's copy.
    pub fn sieve(&self) -> Sieve {
        let timed = self.not_before.is_some() || self.before.is_some();
        Sieve {
            matcher: (!self.query.is_empty()).then(|| self.query.matcher(&self.decoder)),
            times: timed.then(|| self.not_before.unwrap_or(i64::MIN)..self.before.unwrap_or(i64::MAX)),
        }
    }
}

pub(super) struct Sieve {
    matcher: Option<Matcher>,
    times: Option<std::ops::Range<i64>>,
}

impl Sieve {
    /// Why the last record was tested on its raw bytes.
    #[inline]
    pub fn take_problem(&mut self) -> Option<Problem> {
        self.matcher.as_mut()?.take_problem()
    }

    /// As [`Matcher::rules_out`].
    #[inline]
    pub fn rules_out(&self, record: &RecordRef, bytes: &[u8]) -> bool {
        self.matcher.as_ref().is_some_and(|matcher| matcher.rules_out(record, bytes))
    }

    #[inline]
    pub fn passes(&mut self, record: &RecordRef) -> bool {
        self.times.as_ref().is_none_or(|times| record.timestamp.is_some_and(|time| times.contains(&time)))
            && self.matcher.as_mut().is_none_or(|matcher| matcher.matches(record))
    }
}
