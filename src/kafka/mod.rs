//! The only user of rdkafka. Every call blocks, and every failure is put in words for users.
//!
//! A [`Cluster`] makes the clients: an [`Admin`] for questions and changes, [`Reader`]s that fetch
//! without a group, a [`GroupMember`], and a [`Producer`].

mod admin;
mod cancel;
mod certificate;
mod client;
mod delivery;
mod failure;
mod fault;
mod ffi;
mod health;
mod member;
mod partitioner;
mod producer;
mod settings;
mod sign_in;
mod traffic;
mod tuning;

pub use admin::{
    Admin, Bounds, Broker, PartitionInfo, PerPartition, TopicInfo, check_partition, check_topic_name,
};
pub use cancel::{Cancel, CancelOnDrop};
pub use client::Cluster;
pub use delivery::{Outcomes, Receipt};
pub use failure::{Failure, FailureKind};
pub use fault::{Fault, Route, Stage};
pub use ffi::commit::Removal;
pub use ffi::configs::{Origin, Resource, Setting};
pub use ffi::groups::*;
pub use ffi::mock;
pub use ffi::reader::{Fetched, Reader};
pub use ffi::topics::NewTopic;
pub use health::Link;
pub use member::{Commit, GroupMember, MEMBER_MARK, Offsets, Pause, Rebalance};
pub use partitioner::Partitioner;
pub use producer::{Producer, Sender};
pub use settings::{Fetch, Isolation, check_producer};
pub use traffic::Traffic;
pub use tuning::{Knob, ProducerSettings};
