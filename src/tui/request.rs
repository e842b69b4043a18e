//! What the state asks of the outside world, and what comes back. Both are plain data, so a test
//! can stand in for the cluster.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::Everywhere;
pub use super::schema_request::*;
pub use super::send_request::*;
use super::stream::{TableNews, Wish};
pub use super::topic_request::*;
use super::transfer::{TransferJob, TransferNews};
use crate::config::Connection;
use crate::config::clusters::{Config, Saved};
use crate::config::drafts::Blob;
use crate::config::queries::{History, NamedQueries};
use crate::engine::admin::TopicPlan;
use crate::engine::doctor;
use crate::engine::lag::{Board, Focus};
use crate::engine::offsets::{Change, OffsetPlan, Outcome, Refusal};
use crate::engine::stats::Question;
use crate::engine::{
    Coverage, Cursors, Direction, Edge, Failure, Link, Live, PageSize, Receipt, Source, Step, TopicInfo,
};
use crate::record::{Partition, Record};
use crate::time::Clock;

pub enum Request {
    /// Starts a job, and cancels the one that had its slot.
    Start(Job),
    /// Asks the job that is waiting between two pages for the next.
    NextPage(Slot),
    /// Cancels a job. Nothing more is heard from it.
    Stop(Slot),
    /// Has no slot: a write is never cancelled, and always reports its outcome.
    Write(Write),
    Copy(String),
    /// Remembers that a topic is pinned, or forgets it.
    Pin {
        topic: String,
        is_pinned: bool,
    },
    Keep(Keep),
    Errand(Errand),
    /// Lends the terminal to the user's editor, with these bytes in a file.
    Edit(Blob),
    /// Names the groups in sight, which are sampled more often than the others.
    FocusGroups(Focus),
}

/// Work on the queries that the user keeps.
#[derive(Debug, PartialEq, Eq)]
pub enum Keep {
    /// Has the history ready for the bar's first key. A failure is told when the bar opens.
    Preload,
    Load,
    Remember(String),
    Name {
        name: String,
        query: String,
    },
    Forget(String),
}

/// What the files hold now, as far as they were read.
#[derive(Default)]
pub struct Kept {
    pub history: Option<History>,
    pub named: Option<NamedQueries>,
    pub notice: Option<Notice>,
}

/// A place for one job at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Topics,
    Gauges,
    Pins,
    Survey,
    Details,
    Broker,
    TopicPlan,
    Groups,
    Offsets,
    Clusters,
    Decoder,
    Format,
    Subjects,
    Schema,
    Encoders,
    Transfer,
    Insights,
    Placement,
    ValueFile,
    Stream(Side),
}

/// An end of the record stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Older,
    Newer,
}

impl Side {
    /// The order in which records are added to this end.
    pub fn direction(self) -> Direction {
        match self {
            Self::Older => Direction::Newest,
            Self::Newer => Direction::Oldest,
        }
    }
}

pub enum Job {
    /// Lists the topics, again and again.
    ListTopics,
    /// Samples these topics' offsets, again and again.
    Gauge(Vec<TopicInfo>),
    WatchGroups,
    Admin(TopicJob),
    PlanOffsets(GroupEdit),
    /// Waits until this group has no members.
    AwaitEmpty(Arc<str>),
    Clusters(ClusterJob),
    Schemas(SchemaJob),
    Transfer(TransferJob),
    Insights(Box<(Source, Question)>),
    Sending(SendJob),
    Page(Paging),
    /// Keeps the last record of each key, and sends the rows that `wish` asks for.
    Table {
        source: Source,
        wish: Arc<parking_lot::Mutex<Wish>>,
    },
    Tail {
        source: Source,
        from: Cursors,
        delay: Duration,
    },
}

impl Job {
    pub fn slot(&self) -> Slot {
        match self {
            Self::ListTopics => Slot::Topics,
            Self::Gauge(_) => Slot::Gauges,
            Self::Admin(job) => job.slot(),
            Self::WatchGroups => Slot::Groups,
            Self::PlanOffsets(_) | Self::AwaitEmpty(_) => Slot::Offsets,
            Self::Clusters(_) => Slot::Clusters,
            Self::Schemas(job) => job.slot(),
            Self::Transfer(_) => Slot::Transfer,
            Self::Insights(_) => Slot::Insights,
            Self::Sending(job) => job.slot(),
            Self::Page(paging) => Slot::Stream(paging.side),
            Self::Tail { .. } | Self::Table { .. } => Slot::Stream(Side::Newer),
        }
    }
}

pub enum ClusterJob {
    /// Reads the saved clusters.
    List,
    /// Of the cluster that is open.
    Diagnose,
    Test(Saved),
    /// Saves a cluster, and switches to it.
    Save {
        name: String,
        saved: Saved,
        as_default: bool,
        everywhere: Everywhere,
    },
    Open(Target, Everywhere),
}

/// A cluster to switch to.
#[derive(Clone)]
pub enum Target {
    Saved(String),
    /// The one that the command line gave.
    Given(Box<Connection>),
    Demo,
}

pub enum ClusterNews {
    Listed(Config),
    Found(Finding),
    Failed(String),
    /// Every job is cancelled, and requests from now on go to this cluster.
    Switched(Box<Connection>),
    /// What came of a write to a cluster that has since been left.
    Elsewhere {
        cluster: String,
        outcome: Result<String, String>,
        was_send: bool,
    },
}

/// News of a diagnosis.
pub enum Finding {
    Step(doctor::Step),
    Over { is_well: bool },
}

/// Reads from `from` towards one end of the topics, a page at a time.
pub struct Paging {
    pub source: Source,
    pub side: Side,
    pub from: Edge,
    pub size: PageSize,
    /// A job that is replaced within this time never reaches the cluster.
    pub delay: Duration,
}

/// A change that the user wants made to a group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupEdit {
    pub group: Arc<str>,
    pub change: Change,
    /// The partitions to keep to, if any are marked.
    pub only: BTreeSet<Partition>,
}

/// What came of one step of a [`GroupEdit`].
pub enum OffsetNews {
    Planned(Result<Box<OffsetPlan>, Failure>),
    Emptied(Result<(), Failure>),
    Applied(Result<Outcome, Refusal>),
}

pub enum Write {
    Topic(Box<TopicPlan>),
    Offsets(Box<OffsetPlan>),
    Send(Box<Draft>),
    Bulk(Box<BulkSend>),
    SaveValue { record: Record, path: PathBuf, replace: bool },
}

pub enum Reply {
    Link(Link),
    Topics(Result<Vec<TopicInfo>, Failure>),
    Gauges(Vec<(Arc<str>, Result<Reading, Failure>)>),
    Groups(Board),
    Admin(TopicNews),
    Offsets(OffsetNews),
    Stream(Side, Flow),
    Sent(Result<Receipt, Failure>),
    /// Saving stopped short of replacing this file.
    FileExists {
        record: Record,
        path: PathBuf,
    },
    Transfer(TransferNews),
    Insights(super::insights::News),
    Kept(Kept),
    Clusters(ClusterNews),
    Schemas(SchemaNews),
    Sending(SendNews),
    Notice(Notice),
}

/// One sample of a topic's offsets, summed over the partitions that answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    pub at: i64,
    /// The offsets between start and end, which is at least the number of records.
    pub span: i64,
    pub end: i64,
    /// The offsets behind open transactions.
    pub held_back: i64,
    pub answered: usize,
    pub partial: bool,
}

/// News from one end of the stream.
pub enum Flow {
    /// Paging starts at `boundary`.
    Planned {
        boundary: Cursors,
        held_back: u64,
    },
    Step(Step),
    PageEnd(Coverage),
    Live(Live),
    Table(TableNews),
    Failed(Failure),
}

/// A line for the footer, shown until the next key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Done(String),
    Hint(String),
    Problem(String),
}

/// What an update is given besides its pane: the time, and somewhere to leave what it wants done.
pub struct Effects {
    pub clock: Clock,
    pub requests: Vec<Request>,
    pub notice: Option<Notice>,
}

impl Effects {
    pub fn new(clock: Clock) -> Self {
        Self { clock, requests: Vec::new(), notice: None }
    }

    pub fn start(&mut self, job: Job) {
        self.requests.push(Request::Start(job));
    }

    pub fn stop(&mut self, slot: Slot) {
        self.requests.push(Request::Stop(slot));
    }

    pub fn done(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::Done(text.into()));
    }

    pub fn hint(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::Hint(text.into()));
    }

    pub fn problem(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::Problem(text.into()));
    }
}
