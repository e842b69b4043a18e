//! Describing topics and the cluster, and changing topics.
//!
//! [`Engine::plan_topic`](super::Engine::plan_topic) only looks, and gives a [`TopicPlan`] to show.
//! [`Writer::apply_topic`](super::Writer::apply_topic) carries that plan out and reads the result back.

mod apply;
mod details;
mod plan;
mod planner;
mod readers;
mod settings;
mod units;

pub use details::{ClusterDetails, PartitionDetails, TopicDetails, UnwellPartition};
pub use plan::{Cut, Edit, Step, TopicChange, TopicOutcome, TopicPlan};
pub use readers::{Readers, ReadingGroup};
pub use units::{readable, with_units};

pub use crate::kafka::check_topic_name;
pub use crate::kafka::{Broker, Origin, Setting};
