//! Reads groups' offsets from the cluster and remembers what it saw.
//!
//! Commits are read before end offsets: the other way round, a fast consumer would seem to be ahead
//! of the log.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::coordinators::Coordinators;
use super::firsts::Firsts;
use super::logs::Logs;
use super::retention::Retentions;
use super::tracked::{Pass, Reading, Tracked};
use super::{GroupDescription, GroupLag, GroupList, GroupState, PartitionLag};
use crate::engine::{Cancel, Engine, Failure, FailureKind, PerPartition};
use crate::record::{Partition, Position};
use crate::{text, time};

/// For this long, a listing that calls a group empty spares one sample four of its six requests.
const LISTING_LIFE: Duration = Duration::from_secs(15);

/// Whether a sample reads records, for time lag and to tell records from transaction markers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Times {
    Read,
    /// A later sample will; until then, no verdict that a record could overturn is given.
    Later,
    Never,
}

pub struct Sampler {
    engine: Engine,
    coordinators: Coordinators,
    started: Instant,
    groups: HashMap<Arc<str>, Tracked>,
    /// The empty groups of the latest listing that have not been sampled since, and when that was.
    empty: (BTreeMap<Arc<str>, GroupDescription>, Instant),
    firsts: Firsts,
    logs: Logs,
    retentions: Retentions,
}

impl Sampler {
    /// The most groups to sample in one call, which bounds the requests in flight.
    pub const BATCH: usize = 250;

    pub fn new(engine: Engine) -> Self {
        Self {
            coordinators: Coordinators::new(engine.clone()),
            engine,
            started: Instant::now(),
            groups: HashMap::new(),
            empty: (BTreeMap::new(), Instant::now()),
            firsts: Firsts::default(),
            logs: Logs::default(),
            retentions: Retentions::default(),
        }
    }

    /// The cluster's groups and those that the connection watches, by name. Others are forgotten.
    pub fn list(&mut self, cancel: &Cancel) -> Result<GroupList, Failure> {
        let watched = &self.engine.connection().watched_groups;
        let mut list = match self.engine.admin().list_groups(cancel) {
            Err(failure) if failure.kind == FailureKind::Unsupported && !watched.is_empty() => {
                GroupList::default()
            }
            listed => listed?,
        };
        list.names.extend(watched.iter().map(|name| Arc::from(name.as_str())));
        if list.failure.is_some() {
            list.names.extend(self.groups.keys().cloned());
        }
        self.groups.retain(|name, _| list.names.contains(name));
        self.empty = (std::mem::take(&mut list.empty), Instant::now());
        Ok(list)
    }

    /// Samples groups, all at once. It fails only when cancelled: other failures stay in their rows.
    pub fn sample(
        &mut self,
        names: &[Arc<str>],
        times: Times,
        cancel: &Cancel,
    ) -> Result<Vec<Arc<GroupLag>>, Failure> {
        let at = self.started.elapsed().as_millis() as i64;
        let readings = self.read_groups(names, cancel);
        let commits = || readings.iter().flatten().flat_map(|reading| &reading.commits);
        let bounds =
            self.logs.bounds(&self.engine, &commits().map(|(partition, _)| partition).collect(), cancel);
        if times == Times::Read {
            let unread = |(partition, commit): (&Partition, &Result<Option<i64>, Failure>)| {
                let bounds = bounds.get(partition)?.as_ref().ok()?;
                let offset = (*commit.as_ref().ok()?)?.max(bounds.start);
                let position = Position { partition: partition.clone(), offset };
                (offset < bounds.stable).then_some((position, bounds.stable))
            };
            self.firsts.fetch(&self.engine, commits().filter_map(unread).collect(), at, cancel);
            let earlier = names.iter().filter_map(|name| self.groups.get(name));
            self.retentions.fetch(
                &self.engine,
                earlier.flat_map(|group| &group.latest.partitions),
                at,
                cancel,
            );
        }
        cancel.check()?;
        let pass = Pass {
            bounds: &bounds,
            firsts: &self.firsts,
            retentions: &self.retentions,
            times,
            at,
            now: time::now(),
        };
        let mut groups = Vec::with_capacity(names.len());
        for (name, reading) in names.iter().zip(readings) {
            let tracked = self.groups.entry(name.clone()).or_insert_with(|| Tracked::new(name));
            tracked.update(reading, &pass);
            groups.push(tracked.latest.clone());
        }
        self.forget_passed_records();
        Ok(groups)
    }

    fn read_groups(&mut self, names: &[Arc<str>], cancel: &Cancel) -> Vec<Result<Reading, Failure>> {
        let descriptions = self.describe(names, cancel);
        let failed = |described: &Result<_, Failure>, kind| {
            described.as_ref().is_err_and(|failure| failure.kind == kind)
        };
        // A coordinator that is silent is waited for once.
        let answered =
            names.iter().zip(&descriptions).filter(|(_, found)| !failed(found, FailureKind::Unreachable));
        let answered: Vec<_> = answered.map(|(name, _)| name.clone()).collect();
        // A cluster that describes no group does not say which topics a group has commits on either.
        let undescribed = descriptions.iter().any(|found| failed(found, FailureKind::Unsupported));
        let commits = match undescribed.then(|| self.logs.partitions(&self.engine, cancel)).transpose() {
            Ok(asked) => self.coordinators.commits(&answered, asked.as_deref(), cancel),
            Err(failure) => vec![Err(failure); answered.len()],
        };
        let mut commits = commits.into_iter();
        let read = |(name, description): (&Arc<str>, Result<_, Failure>)| match description {
            Err(failure) if failure.kind == FailureKind::Unreachable => Err(failure),
            _ => self.reading(name, description, commits.next().expect("an answer for each group")?),
        };
        names.iter().zip(descriptions).map(read).collect()
    }

    fn describe(&mut self, names: &[Arc<str>], cancel: &Cancel) -> Vec<Result<GroupDescription, Failure>> {
        let (empty, listed) = &mut self.empty;
        let is_fresh = listed.elapsed() < LISTING_LIFE;
        let known: Vec<_> = names.iter().map(|name| empty.remove(name).filter(|_| is_fresh)).collect();
        let others: Vec<_> = names
            .iter()
            .zip(&known)
            .filter(|(_, known)| known.is_none())
            .map(|(name, _)| name.clone())
            .collect();
        let mut described = self.coordinators.describe(&others, cancel).into_iter();
        known.into_iter().filter_map(|known| known.map(Ok).or_else(|| described.next())).collect()
    }

    fn reading(
        &self,
        name: &str,
        description: Result<GroupDescription, Failure>,
        commits: PerPartition<i64>,
    ) -> Result<Reading, Failure> {
        let mut commits: PerPartition<_> =
            commits.into_iter().map(|(partition, commit)| (partition, commit.map(Some))).collect();
        let watched = self.engine.connection().watched_groups.iter().any(|watched| watched == name);
        let missing =
            || Failure::new(FailureKind::NotFound, format!("no group named {}", text::escape(name)));
        let description = match description {
            Ok(found) if found.state == GroupState::Dead && commits.is_empty() => return Err(missing()),
            Ok(found) => Some(found),
            Err(failure) if failure.kind == FailureKind::Unsupported && watched => None,
            Err(failure) if commits.is_empty() => {
                let absent = matches!(failure.kind, FailureKind::NotFound | FailureKind::Unsupported);
                return Err(if absent { missing() } else { failure });
            }
            Err(_) => None,
        };
        let members = description.iter().flat_map(|description| &description.members);
        for partition in members.flat_map(|member| &member.assignment) {
            commits.entry(partition.clone()).or_insert(Ok(None));
        }
        Ok(Reading { description, commits })
    }

    /// Drops remembered records once most of them are at offsets that every group has left.
    fn forget_passed_records(&mut self) {
        let rows = || self.groups.values().flat_map(|tracked| &tracked.latest.partitions);
        if self.firsts.len() > 2 * rows().count() {
            let position = |row: &PartitionLag| {
                Some(Position { partition: row.partition.clone(), offset: row.committed? + row.expired? })
            };
            let current: HashSet<_> = rows().filter_map(position).collect();
            self.firsts.retain(|position| current.contains(position));
        }
    }
}
