//! Requests and replies about topics and the cluster themselves, rather than their records.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::request::Slot;
use crate::engine::admin::{ClusterDetails, Setting, TopicChange, TopicDetails, TopicOutcome, TopicPlan};
use crate::engine::{Failure, TopicInfo};

/// All but the first and the last repeat until they are stopped.
#[derive(Debug, PartialEq, Eq)]
pub enum TopicJob {
    LoadPins,
    /// Measures every topic. Finding the times of last writes reads a record of each partition, once.
    Survey {
        with_times: bool,
    },
    WatchTopic(String),
    WatchCluster,
    WatchBroker(i32),
    Plan(String, TopicChange),
}

impl TopicJob {
    pub fn slot(&self) -> Slot {
        match self {
            Self::LoadPins => Slot::Pins,
            Self::Survey { .. } => Slot::Survey,
            Self::WatchTopic(_) | Self::WatchCluster => Slot::Details,
            Self::WatchBroker(_) => Slot::Broker,
            Self::Plan(..) => Slot::TopicPlan,
        }
    }
}

pub enum TopicNews {
    Pins(BTreeSet<String>),
    Survey(Result<Survey, Failure>),
    Topic(Result<TopicDetails, Failure>),
    Cluster(Result<ClusterDetails, Failure>),
    Broker(Result<Vec<Setting>, Failure>),
    Planned(Result<Box<TopicPlan>, Failure>),
    /// With the topics as they are afterwards.
    Applied(Result<TopicOutcome, Failure>, Option<Vec<TopicInfo>>),
}

pub type Survey = HashMap<Arc<str>, Figures>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures {
    pub records: Option<i64>,
    pub rate: Option<f64>,
    pub last_write: Option<i64>,
}
