//! What a copy would do, and what stands in its way, in the words that both fronts show.

use super::CopyPlan;
use crate::engine::{Failure, FailureKind, Misplacement, Stamping};
use crate::text::{self, counted};

/// What the user must decide before anything is written, with the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Schemas(String),
    Timestamps { why: String, can_keep: bool },
    Partitioner(Misplacement, String),
}

impl CopyPlan {
    /// The number of records, if they were counted.
    pub fn records(&self) -> Option<u64> {
        self.survey.as_ref().map(|survey| survey.records)
    }

    pub fn is_empty(&self) -> bool {
        self.records() == Some(0)
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        let name = self.destination_name();
        if let Some(id) = self.foreign_schema.filter(|_| !self.options.raw) {
            let registry = match (self.source.registry(), self.destination.registry()) {
                (Some(_), Some(_)) => "has another registry",
                _ => "is not known to share their registry",
            };
            let why =
                format!("records name schema {id}, and {name} {registry}, so they may be misread there");
            Some(Obstacle::Schemas(why))
        } else if let Some(why) = self.refused_time(self.options.stamping) {
            Some(Obstacle::Timestamps { why, can_keep: self.refused_time(Stamping::Keep).is_none() })
        } else {
            let evidence = self.misplacement.filter(|_| self.options.partitioner.is_none())?;
            Some(Obstacle::Partitioner(evidence, format!("in {name}, {evidence}")))
        }
    }

    /// Fails on an obstacle, and names the options that clear it.
    pub fn check(&self) -> Result<(), Failure> {
        let message = match self.obstacle() {
            None => return Ok(()),
            Some(Obstacle::Schemas(why)) => format!("{why}; --raw copies their bytes all the same"),
            Some(Obstacle::Timestamps { why, can_keep }) => format!("{why}; {}", Stamping::advice(can_keep)),
            Some(Obstacle::Partitioner(Misplacement { chosen, found, .. }, why)) => {
                format!("{why}; choose --partitioner {found} or {chosen}, or --keep-partition")
            }
        };
        Err(Failure::new(FailureKind::Invalid, format!("nothing was written: {message}")))
    }

    fn refused_time(&self, stamping: Stamping) -> Option<String> {
        let (oldest, newest) = self.survey.as_ref()?.times?;
        [oldest, newest].into_iter().find_map(|time| self.limits.objection(time, stamping))
    }

    pub(super) fn destination_name(&self) -> String {
        let connection = self.destination.connection();
        match &connection.name {
            Some(cluster) => format!("{} on {cluster}", self.topic.name),
            None => self.topic.name.to_string(),
        }
    }

    /// How many records, and where to.
    pub fn summary(&self) -> String {
        let amount = match &self.survey {
            Some(survey) => {
                format!("{} ({})", counted(survey.records as i64, "record"), text::size(survey.bytes))
            }
            None => format!("up to {}", counted(self.at_most as i64, "record")),
        };
        format!("{amount} to {}", self.destination_name())
    }

    /// Where the records go, and what of them is kept.
    pub fn facts(&self) -> Vec<String> {
        let (connection, options) = (self.destination.connection(), self.options);
        let partitions = counted(self.topic.partitions.len() as i64, "partition");
        let times = match options.stamping {
            _ if self.limits.is_stamped_by_broker => "replaced: the topic stamps records as they arrive",
            Stamping::Now => "replaced by the time of sending",
            Stamping::Checked | Stamping::Keep => "kept",
        };
        let placed = if options.keep_partition {
            "in the partition that each came from".into()
        } else {
            format!("by key ({}); without one, by source partition", self.partitioner())
        };
        vec![
            format!("To          {} ({partitions})", self.destination_name()),
            format!("Brokers     {}", text::truncate(&connection.brokers, 58)),
            "Kept        keys, values, headers and the order per key".into(),
            format!("Timestamps  {times}"),
            format!("Placed      {placed}"),
        ]
    }

    pub fn warnings(&self) -> Vec<String> {
        let topic = &*self.topic.name;
        let is_onto_itself =
            self.is_same_cluster && self.chosen.partitions().iter().any(|from| *from.topic == *topic);
        let sources = self.survey.iter().flat_map(|survey| &survey.dead_letter_sources);
        let others: Vec<_> = sources.map(String::as_str).filter(|&source| source != topic).collect();
        let held_back = self.chosen.held_back() as i64;
        let warnings = [
            is_onto_itself
                .then(|| format!("{topic} is also the source, so it will hold these records twice.")),
            (!others.is_empty()).then(|| format!("Dead letters among them came from {}.", others.join(", "))),
            (held_back > 0)
                .then(|| format!("Held back behind an open transaction: {}.", counted(held_back, "offset"))),
        ];
        warnings.into_iter().flatten().collect()
    }
}
