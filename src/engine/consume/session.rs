//! One stay in a group: poll, write out, and only then commit.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::ledger::{Ledger, unanswered};
use super::{Joining, Start};
use crate::engine::{Cancel, Engine, Failure, FailureKind, Writer};
use crate::kafka::{GroupMember, Offsets, Pause, Rebalance};
use crate::record::{Partition, RecordRef};

const GLANCE: Duration = Duration::from_millis(100);
/// Output is written once there is this much of it, or nothing more has been fetched.
const BATCH_BYTES: usize = 64 << 10;
const BATCH_RECORDS: u64 = 4096;
const TOPIC_CHECK: Duration = Duration::from_secs(3);

/// Where a member's records and news go.
pub trait Outlet {
    fn render(&mut self, record: &RecordRef, out: &mut Vec<u8>);
    /// Returns whether all of `bytes` were written and flushed. If not, the member leaves.
    fn write(&mut self, bytes: &[u8]) -> bool;
    fn tell(&mut self, change: Change);
}

pub enum Change<'a> {
    /// The new partitions, with the offsets at which they start, and how many are held in all.
    Assigned(&'a Offsets, usize),
    Revoked(&'a [Partition]),
    /// The group went on without this member.
    Lost(&'a [Partition]),
    /// Retention removed this many offsets before the group had read them.
    Expired(&'a Partition, i64),
    /// The group's position is not in the log, for another or an unknown reason, so reading starts over.
    Rewound(&'a Partition),
    /// The topic was deleted and created again, so reading it starts over.
    Renewed(&'a str),
    /// Records of revoked partitions were written but not committed, so their next reader repeats them.
    Uncommitted(&'a Failure),
}

pub struct Consumed {
    pub written: u64,
    /// What ended it, other than the limit, the outlet or cancelling.
    pub failure: Option<Failure>,
    /// The outcome of the last commit.
    pub commit: Result<(), Failure>,
}

impl Writer {
    /// Stays in the group until `limit` records are written, a write fails or `cancel` is set.
    /// It waits through an outage, but leaving takes little more than the connection's time-out.
    pub fn consume(
        &self,
        joining: &Joining,
        limit: u64,
        outlet: &mut impl Outlet,
        cancel: &Cancel,
    ) -> Result<Consumed, Failure> {
        let engine = self.engine();
        let member = engine.0.cluster.group_member(&joining.group, joining.start == Start::Refuse)?;
        let mut session = Session {
            engine,
            joining,
            member,
            ledger: Ledger::new(),
            held: BTreeSet::new(),
            renewed: BTreeSet::new(),
            checked: Instant::now(),
            patience: engine.connection().timeout,
            written: 0,
            cancel,
        };
        let stay = session.run(limit, outlet);
        let last_check = session.check_topics(outlet);
        let failure = stay.and(last_check).err().filter(|why| why.kind != FailureKind::Cancelled);
        let commit = session.ledger.settle(&session.member, session.patience);
        Ok(Consumed { written: session.written, failure, commit })
    }
}

struct Session<'a> {
    engine: &'a Engine,
    joining: &'a Joining,
    member: GroupMember,
    ledger: Ledger,
    held: BTreeSet<Partition>,
    /// The topics that were made anew since it joined.
    renewed: BTreeSet<String>,
    /// When it last looked for those.
    checked: Instant,
    patience: Duration,
    written: u64,
    cancel: &'a Cancel,
}

impl Session<'_> {
    fn run(&mut self, limit: u64, outlet: &mut impl Outlet) -> Result<(), Failure> {
        if self.joining.start == Start::End {
            // A group takes seconds to form, and a kill meanwhile must not move its start. Kafka
            // refuses this if the group has members; then the first assignment does it.
            _ = self.starts(&self.joining.bounds.keys().cloned().collect::<Vec<_>>());
        }
        self.member.join(&self.joining.topics.iter().map(|topic| &*topic.name).collect::<Vec<_>>())?;
        let (mut bytes, mut ends) = (Vec::new(), Vec::<(Partition, i64)>::new());
        let mut is_doubtful = false;
        while self.written < limit && !self.cancel.is_cancelled() {
            let (mut count, wanted) = (0, (limit - self.written).min(BATCH_RECORDS));
            let pause = self.member.poll(GLANCE, |record| {
                outlet.render(record, &mut bytes);
                match ends.last_mut() {
                    Some((partition, end)) if partition == record.partition => *end = record.offset + 1,
                    _ => ends.push((record.partition.clone(), record.offset + 1)),
                }
                count += 1;
                count < wanted && bytes.len() < BATCH_BYTES
            });
            let resets = self.member.take_resets();
            self.tell_resets(&resets, outlet);
            let is_written = count == 0 || outlet.write(&bytes);
            if is_written {
                self.written += count;
                self.ledger.note_written(ends.drain(..));
                bytes.clear();
            }
            // Before a rebalance's commit, so that a new topic is not left with the offsets of the old.
            let is_unsettled = !resets.is_empty() || matches!(pause, Pause::Rebalance(_));
            let is_due = is_unsettled || self.checked.elapsed() >= TOPIC_CHECK;
            let check = if is_due { self.check_topics(outlet) } else { Ok(()) };
            match pause {
                // Even a member that is leaving must answer, or the group waits for it.
                Pause::Rebalance(Rebalance::Assign(partitions)) => self.assign(&partitions, outlet)?,
                Pause::Rebalance(Rebalance::Revoke(partitions)) => self.revoke(&partitions, outlet)?,
                Pause::Failed(failure) => return Err(failure),
                Pause::Outage => is_doubtful = true,
                Pause::Drained => {}
            }
            check?;
            if !is_written {
                return Ok(());
            }
            if self.ledger.is_due() {
                self.commit()?;
                is_doubtful = is_doubtful && self.is_down();
            }
        }
        self.ledger.pass_markers(&self.member);
        Ok(())
    }

    /// A commit that fails in a rebalance or an outage is tried again; a denied one never passes.
    fn commit(&mut self) -> Result<(), Failure> {
        self.ledger.pass_markers(&self.member);
        match self.ledger.advance(&self.member) {
            Err(failure) if failure.kind == FailureKind::Denied => Err(failure),
            _ => Ok(()),
        }
    }

    /// The client goes to the start of the log by itself when its position has left it.
    fn tell_resets(&self, resets: &Offsets, outlet: &mut impl Outlet) {
        for (partition, &position) in resets {
            let bounds = self.engine.admin().bounds_of(std::slice::from_ref(partition), self.cancel);
            outlet.tell(match bounds.get(partition) {
                Some(Ok(bounds)) if position < bounds.start => {
                    Change::Expired(partition, bounds.start - position)
                }
                _ => Change::Rewound(partition),
            });
        }
    }

    /// Starts over in each topic that was made anew.
    fn check_topics(&mut self, outlet: &mut impl Outlet) -> Result<(), Failure> {
        let renewed = self.joining.identity.renewed(self.engine);
        self.checked = Instant::now();
        for topic in renewed.keys() {
            outlet.tell(Change::Renewed(topic));
            self.renewed.insert(topic.clone());
            let held: Vec<_> = self.held.iter().filter(|held| *held.topic == **topic).cloned().collect();
            self.ledger.forget(&held);
            // It may have fewer partitions now.
            let found = self.engine.topic(topic, &Cancel::default())?;
            let starts: Offsets = found.ids().filter(|id| held.contains(id)).map(|id| (id, 0)).collect();
            self.ledger.note_written(starts.clone());
            self.member.seek(&starts, self.patience)?;
        }
        self.joining.identity.adopt(renewed);
        Ok(())
    }

    /// Asking updates the engine's link, which the fronts show.
    fn is_down(&self) -> bool {
        _ = self.engine.topic(&self.joining.topics[0].name, self.cancel);
        self.engine.is_offline()
    }

    fn assign(&mut self, partitions: &[Partition], outlet: &mut impl Outlet) -> Result<(), Failure> {
        let mut deadline = Instant::now() + self.patience;
        let starts = loop {
            match self.starts(partitions) {
                // The coordinator is away, which is waited out as any outage is.
                Err(why) if matches!(why.kind, FailureKind::Unreachable | FailureKind::Busy) => {
                    if !self.cancel.sleep(GLANCE) {
                        break Err(Failure::new(FailureKind::Cancelled, why.message));
                    }
                    deadline = Instant::now() + self.patience;
                }
                // Such as a commit that crossed the next rebalance.
                Err(why) if why.kind == FailureKind::Other && Instant::now() < deadline => {
                    self.cancel.sleep(GLANCE);
                }
                starts => break starts,
            }
        };
        self.member.take(starts.as_ref().unwrap_or(&Offsets::new()))?;
        let starts = starts?;
        self.held.extend(partitions.iter().cloned());
        outlet.tell(Change::Assigned(&starts, self.held.len()));
        Ok(())
    }

    /// The group's commits. A start at the end is committed before anything is read, since a
    /// restart would find a later end and skip what lies between.
    fn starts(&self, partitions: &[Partition]) -> Result<Offsets, Failure> {
        let mut starts = self.member.committed(partitions, self.patience)?;
        let first_offset = |partition: &Partition| {
            let is_all_new = self.renewed.contains(&*partition.topic);
            if is_all_new { Ok(0) } else { self.joining.first_offset(partition) }
        };
        let fresh = (partitions.iter().filter(|partition| !starts.contains_key(partition)))
            .map(|partition| Ok((partition.clone(), first_offset(partition)?)))
            .collect::<Result<Offsets, Failure>>()?;
        if !fresh.is_empty() {
            self.member.commit(&fresh)?.outcome(self.patience).ok_or_else(unanswered)??;
        }
        starts.extend(fresh);
        Ok(starts)
    }

    fn revoke(&mut self, partitions: &[Partition], outlet: &mut impl Outlet) -> Result<(), Failure> {
        if self.member.has_lost_partitions() {
            outlet.tell(Change::Lost(partitions));
        } else {
            if let Err(failure) = self.ledger.settle(&self.member, self.patience) {
                outlet.tell(Change::Uncommitted(&failure));
            }
            outlet.tell(Change::Revoked(partitions));
        }
        self.ledger.forget(partitions);
        for partition in partitions {
            self.held.remove(partition);
        }
        self.member.release(partitions)
    }
}
