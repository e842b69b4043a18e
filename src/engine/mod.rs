//! Everything that Ottla does with a cluster, as blocking calls that both fronts share.
//!
//! Looking changes nothing. Whatever writes is a method of [`Writer`], and [`Engine::writer`] is
//! the only way to get one.

pub mod admin;
pub mod consume;
pub mod copy;
pub mod doctor;
mod export;
mod failover;
mod formats;
mod identity;
pub mod lag;
pub mod latest;
pub mod offsets;
mod pool;
mod read;
pub mod render;
mod schemas;
mod send;
pub mod stats;
mod topics;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::config::Connection;
use crate::config::clusters::Config;
use crate::config::store::Store;
use crate::kafka::{Admin, Cluster};
pub use crate::kafka::{
    Bounds, Cancel, CancelOnDrop, Failure, FailureKind, Isolation, Knob, Link, NewTopic, PartitionInfo,
    Partitioner, PerPartition, ProducerSettings, Receipt, Sender, TopicInfo, check_partition, check_producer,
};
use crate::registry::Registry;
pub use export::{ExportFile, Exported};
pub use formats::Decoding;
use pool::Pool;
pub use read::*;
pub use send::*;
pub use topics::{is_glob, topic_glob};
pub use writer::{Writer, partition_for_key};

/// One cluster. Clones share its clients, and dropping the last one does not block.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    cluster: Cluster,
    /// Replaced when it is stuck on one broker.
    admin: Mutex<Arc<Admin>>,
    pool: Pool,
    registry: Option<Registry>,
}

impl Engine {
    /// Refuses a bad setting, and starts to connect without waiting.
    pub fn new(connection: Connection) -> Result<Self, Failure> {
        let registry = Registry::of(&connection);
        let cluster = Cluster::new(connection);
        let admin = Mutex::new(Arc::new(cluster.admin()?));
        Ok(Self(Arc::new(Shared { cluster, admin, pool: Pool::default(), registry })))
    }

    /// A saved cluster, under the options that hold for every cluster.
    pub fn saved(
        store: &Store,
        name: &str,
        read_only: bool,
        timeout: Option<Duration>,
    ) -> Result<Self, Failure> {
        let mut connection = (Config::load(store).and_then(|config| config.connection(name)))
            .map_err(|error| Failure::new(FailureKind::Invalid, format!("{error:#}")))?;
        connection.read_only |= read_only;
        connection.timeout = timeout.unwrap_or(connection.timeout);
        Self::new(connection)
    }

    pub fn connection(&self) -> &Connection {
        self.0.cluster.connection()
    }

    /// Whether the cluster answered the latest call.
    pub fn link(&self) -> watch::Receiver<Link> {
        self.0.cluster.link()
    }

    fn admin(&self) -> Arc<Admin> {
        Arc::clone(&self.0.admin.lock())
    }
}

/// Runs two calls that wait for the network at once, the second on a thread of its own.
pub fn side_by_side<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
