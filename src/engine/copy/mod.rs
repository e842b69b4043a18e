//! Copying records to a topic, of this cluster or another, without changing a byte.
//!
//! A [`CopyPlan`] has fixed ends, so a topic copied onto itself ends. It is checked by a `survey`,
//! put in words by `preview`, and carried out as a sink on the read path, which keeps an `account`.

mod account;
mod parcel;
mod preview;
mod survey;

use std::sync::Arc;

use parking_lot::Mutex;

use self::account::Account;
pub use self::account::{CopyReport, Fate, Run};
pub use self::preview::Obstacle;
use self::survey::Survey;
pub use self::survey::dead_letter_source;
use super::{
    Chosen, Control, Engine, Failure, Misplacement, Partitioner, ProducerSettings, Receipt, Stamping,
    TopicInfo, TopicLimits,
};
use crate::codec::SchemaId;
use crate::record::{Partition, RecordRef};

/// So few offsets are surveyed even where no check needs it, since that takes no time to speak of.
const QUICKLY_SURVEYED: u64 = 50_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CopyOptions {
    pub keep_partition: bool,
    /// `None` is the connection's, and an obstacle if the destination's keys were placed otherwise.
    pub partitioner: Option<Partitioner>,
    pub stamping: Stamping,
    /// Copies schema ids that the destination's registry may not share.
    pub raw: bool,
}

/// An exact count costs a second read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Exact,
    IfCheap,
}

#[derive(Clone)]
pub struct CopyPlan {
    /// An [`Obstacle`] is cleared by changing these.
    pub options: CopyOptions,
    source: Engine,
    chosen: Chosen,
    at_most: u64,
    destination: Engine,
    is_same_cluster: bool,
    topic: TopicInfo,
    limits: TopicLimits,
    usual: Partitioner,
    survey: Option<Survey>,
    /// One that the records name, and that the destination may not share.
    foreign_schema: Option<SchemaId>,
    misplacement: Option<Misplacement>,
}

impl Engine {
    /// Looks at both ends, and writes nothing.
    pub fn plan_copy(
        &self,
        chosen: Chosen,
        destination: Engine,
        topic: &str,
        options: CopyOptions,
        count: Count,
        control: &Control,
    ) -> Result<CopyPlan, Failure> {
        let (at_most, cancel) = (chosen.at_most()?, &control.cancel);
        let (topic, limits) = destination.topic_with_limits(topic, cancel)?;
        let is_same_cluster = Arc::ptr_eq(&self.0, &destination.0)
            || self.admin().cluster_id().is_ok_and(|id| destination.admin().cluster_id() == Ok(id));
        let shares_schemas = match (&self.connection().registry, &destination.connection().registry) {
            (Some(ours), Some(theirs)) => ours.urls.iter().any(|url| theirs.urls.contains(url)),
            _ => is_same_cluster,
        };
        let checks_frames = !shares_schemas && !options.raw;
        let check_partition = |id| if options.keep_partition { topic.check_partition(id) } else { Ok(()) };
        let needs_survey = count == Count::Exact
            || at_most <= QUICKLY_SURVEYED
            || checks_frames
            || limits.objection(1, options.stamping).is_some()
            || chosen.partitions().iter().any(|partition| check_partition(partition.id).is_err());
        let survey = needs_survey.then(|| self.survey_copy(&chosen, checks_frames, control)).transpose()?;
        survey.iter().try_for_each(|survey| check_partition(survey.highest_partition))?;
        let is_hashed = !options.keep_partition && survey.as_ref().is_none_or(|survey| survey.has_keys);
        let usual = ProducerSettings::of(destination.connection()).partitioner;
        let misplacement = (is_hashed && options.partitioner.is_none())
            .then(|| destination.misplacement(&topic.name, usual, cancel));
        cancel.check()?;
        Ok(CopyPlan {
            options,
            source: self.clone(),
            chosen,
            at_most,
            destination,
            is_same_cluster,
            topic,
            limits,
            usual,
            foreign_schema: survey.as_ref().and_then(|survey| survey.schema_id(self)),
            survey,
            misplacement: misplacement.flatten(),
        })
    }

    fn survey_copy(&self, chosen: &Chosen, with_frames: bool, control: &Control) -> Result<Survey, Failure> {
        let (surveys, coverage) = self.fold_chosen(chosen, control, |survey: &mut Survey, record| {
            survey.add(record);
            if with_frames {
                survey.add_frames(record);
            }
        });
        coverage.check_whole()?;
        Ok(surveys.into_iter().fold(Survey::default(), Survey::merge))
    }
}

impl CopyPlan {
    /// Stops at the first failure. An error means that nothing was sent.
    pub fn run(&self, control: &Control) -> Result<CopyReport, Failure> {
        let writer = self.destination.writer()?;
        self.check()?;
        let partitions = self.chosen.partitions();
        let account = Arc::new(Mutex::new(Account::new(partitions.clone())));
        let outcomes = Arc::clone(&account);
        let settle =
            move |number, outcome: Result<Receipt, Failure>| outcomes.lock().settle(number, outcome.err());
        let mut bulk = writer.bulk(&self.topic.name, settle)?;
        let pack = |record: &RecordRef, out: &mut Vec<u8>| {
            let lane = partitions.partition_point(|partition: &Partition| partition < record.partition);
            parcel::pack(record, lane, self.place(record), out);
            None
        };
        let read = self.source.dump_chosen(&self.chosen, control, pack, |packed| {
            control.cancel.check()?;
            let mut parcel = packed.bytes();
            while let Some((origin, mut record)) = parcel::unpack(&mut parcel) {
                let missing = (self.options.stamping != Stamping::Now).then_some(parcel::NO_TIMESTAMP);
                record.timestamp = self.limits.stamp(record.timestamp, self.options.stamping)?.or(missing);
                account.lock().open(origin)?;
                bulk.send(&record);
            }
            Ok(())
        });
        let sent = bulk.finish();
        let mut account = account.lock();
        let stopped = account.first_failure.take().or(read.and_then(|coverage| coverage.check_whole()).err());
        Ok(CopyReport { destination: self.destination_name(), sent, runs: account.runs(), stopped })
    }

    fn partitioner(&self) -> Partitioner {
        self.options.partitioner.unwrap_or(self.usual)
    }

    #[inline]
    fn place(&self, record: &RecordRef) -> i32 {
        let (partitioner, partitions) = (self.partitioner(), self.topic.partitions.len());
        let key = record.key.filter(|_| !self.options.keep_partition);
        key.and_then(|key| partitioner.partition(key, partitions))
            .unwrap_or(record.partition.id % partitions.max(1) as i32)
    }
}
