//! The demo: a shop that trades on a mock cluster inside this process.
//!
//! The shop writes through the engine, and Ottla reads it as it reads any cluster.

mod dead_letter;
mod groups;
mod publisher;
mod registry;
mod shop;
#[cfg(test)]
mod tests;

use std::thread::{self, JoinHandle};
use std::time::Duration;

use self::groups::{GROUPS, Groups};
use self::publisher::Publisher;
use self::registry::DemoRegistry;
use self::shop::{Shop, Topic};
use crate::config::Connection;
use crate::engine::{Cancel, Failure, FailureKind};
use crate::kafka::mock::MockCluster;
use crate::time;

const BROKERS: i32 = 3;
/// How long the shop has been open when the demo starts.
const HISTORY_MS: i64 = 8 * 60_000;
/// How long before the start the order came that `shipping` cannot read.
const POISON_AGE_MS: i64 = 252_000;
const TICK: Duration = Duration::from_millis(250);
/// The groups commit once a second.
const TICKS_PER_COMMIT: u64 = 4;

/// A running demo. Dropping it stops the cluster.
pub struct Demo {
    connection: Connection,
    _registry: DemoRegistry,
    stop: Cancel,
    thread: Option<JoinHandle<()>>,
}

impl Demo {
    /// Returns once the shop's history and its groups' commits can be read.
    pub fn start() -> Result<Self, Failure> {
        let world = World::open()?;
        let failed = |error| Failure::new(FailureKind::Other, format!("cannot start the demo: {error}"));
        let registry = DemoRegistry::start().map_err(failed)?;
        let connection = Connection {
            registry: Some(registry.settings()),
            name: Some("demo".into()),
            watched_groups: GROUPS.iter().map(|group| group.name.into()).collect(),
            ..Connection::new(world.cluster.brokers())
        };
        let stop = Cancel::default();
        let stopped = stop.clone();
        let thread =
            thread::Builder::new().name("demo".into()).spawn(move || world.run(&stopped)).map_err(failed)?;
        Ok(Self { connection, _registry: registry, stop, thread: Some(thread) })
    }

    pub fn connection(&self) -> Connection {
        self.connection.clone()
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        self.stop.cancel();
        // A panic on that thread has been reported already.
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The cluster comes last, so that it is dropped after its clients.
struct World {
    shop: Shop,
    publisher: Publisher,
    groups: Groups,
    cluster: MockCluster,
}

impl World {
    fn open() -> Result<Self, Failure> {
        let cluster = MockCluster::start(BROKERS)?;
        for topic in Topic::ALL {
            cluster.create_topic(topic.name(), topic.partitions())?;
        }
        let now = time::now();
        let mut shop = Shop::open(now - HISTORY_MS, now - POISON_AGE_MS);
        let mut publisher = Publisher::connect(&cluster)?;
        let mut groups = Groups::connect(&cluster)?;
        groups.poison = publisher.publish(&shop.trade_until(now))?;
        publisher.flush()?;
        groups.consume(&cluster, &Cancel::default())?;
        Ok(Self { shop, publisher, groups, cluster })
    }

    /// A step that fails is one that the shop missed; the next makes a fresh attempt.
    fn run(mut self, stop: &Cancel) {
        for tick in (1_u64..).take_while(|_| stop.sleep(TICK)) {
            let now = time::now();
            // After the machine has slept, hours of trade are not made up.
            self.shop.close_until(now - HISTORY_MS);
            _ = self.publisher.publish(&self.shop.trade_until(now));
            if tick.is_multiple_of(TICKS_PER_COMMIT) {
                _ = self.groups.consume(&self.cluster, stop);
            }
        }
    }
}
