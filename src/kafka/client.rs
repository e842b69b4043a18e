//! Making clients, and keeping their events served.

use std::ops::Deref;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rdkafka::client::Client;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, Consumer as _};
use rdkafka::{ClientConfig, ClientContext};
use tokio::sync::watch;

use super::health::{Health, Listener};
use super::settings::IN_FLIGHT;
use super::sign_in::{self, TokenFeed};
use super::{
    Admin, Cancel, CancelOnDrop, Failure, FailureKind, Fetch, GroupMember, Isolation, Link, Producer,
    ProducerSettings, Reader, Removal, settings,
};
use crate::auth::Tokens;
use crate::config::Connection;
use crate::time;

/// What a member, being one client, has in flight from all brokers on a slow link.
const FAR_MEMBER_BYTES: usize = 6 << 20;
/// With more, batches are small and some request always waits.
const FEW_PARTITIONS: usize = 32;
const POLL: Duration = Duration::from_millis(500);
/// The API key of the `consumer` group protocol's one call.
const GROUP_HEARTBEAT: i16 = 68;

/// The source of one cluster's clients. Making one does not wait for the network, unless it
/// must first ask what the broker offers.
pub struct Cluster {
    connection: Connection,
    health: Arc<Health>,
    tokens: Option<Tokens>,
}

impl Cluster {
    pub fn new(connection: Connection) -> Self {
        Self { health: Arc::new(Health::new(&connection)), tokens: Tokens::of(&connection), connection }
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    pub fn link(&self) -> watch::Receiver<Link> {
        self.health.link()
    }

    /// Whether the round trip is long. It is known once the cluster has answered.
    pub fn is_slow(&self) -> bool {
        self.health.is_slow()
    }

    pub fn is_near(&self) -> bool {
        self.health.is_near()
    }

    /// The failure of a read that the broker left waiting for the whole time-out.
    pub fn silence(&self) -> Failure {
        let timeout = self.connection.timeout;
        token_failure(self.tokens.as_ref()).unwrap_or_else(|| {
            if self.has_several_brokers() && self.health.fault().is_none() {
                let waited = time::span(timeout.as_millis() as i64);
                Failure::new(
                    FailureKind::Unreachable,
                    format!("the partition's leader did not answer in {waited}"),
                )
            } else {
                self.health.silence(timeout)
            }
        })
    }

    pub fn has_several_brokers(&self) -> bool {
        self.health.has_several_brokers()
    }

    /// Asks a broker whether it has a call that librdkafka cannot safely try.
    pub fn offers(&self, removal: Removal) -> Result<bool, Failure> {
        self.lists(removal as i16, 0)
    }

    fn lists(&self, key: i16, version: i16) -> Result<bool, Failure> {
        let mut config = settings::reader(&self.connection, Fetch::Small, Isolation::Uncommitted);
        config.set("debug", "feature").set_log_level(RDKafkaLogLevel::Debug);
        Admin::new(self.consumer_of(config)?, self.connection.timeout).offers(key, version)
    }

    /// It is a consumer without a group, since rdkafka's admin client never learns why a connection failed.
    pub fn admin(&self) -> Result<Admin, Failure> {
        Ok(Admin::new(self.consumer(Fetch::Small, Isolation::Uncommitted)?, self.connection.timeout))
    }

    /// The only kind of client that may ask for commits: without a group of its own, librdkafka 2.16
    /// crashes when a coordinator has moved. It finds the coordinator of `group`, which is being
    /// asked about anyway, and never joins or commits.
    pub fn group_admin(&self, group: &str) -> Result<Admin, Failure> {
        let mut config = settings::reader(&self.connection, Fetch::Small, Isolation::Uncommitted);
        config.set("group.id", if group.is_empty() || group.contains('\0') { "ottla" } else { group });
        Ok(Admin::new(self.consumer_of(config)?, self.connection.timeout))
    }

    pub fn reader(&self, fetch: Fetch, isolation: Isolation) -> Result<Reader, Failure> {
        Ok(Reader::new(self.consumer(fetch, isolation)?))
    }

    pub fn producer(&self, chosen: &ProducerSettings) -> Result<Producer, Failure> {
        let mut config = settings::producer(&self.connection, chosen)?;
        config.set("statistics.interval.ms", "0");
        self.producer_of(config)
    }

    /// For many records to a topic of this many partitions. It keeps count of its traffic.
    pub fn bulk_producer(&self, chosen: &ProducerSettings, partitions: usize) -> Result<Producer, Failure> {
        let mut config = settings::producer(&self.connection, chosen)?;
        // The last report is waited for, but each one costs in proportion to the partitions.
        config.set("statistics.interval.ms", (20 + (partitions / 2).min(980)).to_string());
        // librdkafka's thread spins while a batch waits for the one before it, unless a request waits
        // too. A broker takes one request at a time, so more in flight would only hide the network.
        if self.is_near() && partitions <= FEW_PARTITIONS && config.get(IN_FLIGHT).is_none() {
            config.set(IN_FLIGHT, "1");
        }
        self.producer_of(config)
    }

    fn producer_of(&self, config: ClientConfig) -> Result<Producer, Failure> {
        let config = self.seeded(config);
        let producer = Producer::new(&config, self.listener(), self.tokens.clone())?;
        let Some(plain) = settings::without_idempotence(&self.connection, config) else {
            return Ok(producer);
        };
        let (health, tokens) = (Arc::clone(&self.health), self.tokens.clone());
        Ok(producer
            .or_else(move || Producer::new(&plain, Listener::new(Arc::clone(&health)), tokens.clone())))
    }

    /// It has not joined yet. If `is_strict`, a commit outside the log is an error.
    pub fn group_member(&self, group: &str, is_strict: bool) -> Result<GroupMember, Failure> {
        let mut config = self.seeded(settings::member(&self.connection, group, is_strict));
        if self.is_slow() && !self.connection.properties.contains_key("fetch.max.bytes") {
            let each = (FAR_MEMBER_BYTES / self.health.broker_count()).max(1 << 20);
            config.set("fetch.max.bytes", each.to_string());
        }
        // Without this version of the heartbeat, librdkafka would try to join for ever, and say nothing.
        if config.get("group.protocol") == Some("consumer") && !self.lists(GROUP_HEARTBEAT, 1)? {
            let message = "group.protocol=consumer needs Kafka 4.0 or later; add -X group.protocol=classic";
            return Err(Failure::new(FailureKind::Unsupported, message));
        }
        GroupMember::new(&config, self.listener(), self.tokens.clone())
    }

    fn consumer(&self, fetch: Fetch, isolation: Isolation) -> Result<Consumer, Failure> {
        self.consumer_of(settings::reader(&self.connection, fetch, isolation))
    }

    fn consumer_of(&self, config: ClientConfig) -> Result<Consumer, Failure> {
        sign_in::check(&self.connection)?;
        let consumer: BaseConsumer<Listener> = self.seeded(config).create_with_context(self.listener())?;
        // What `poll` returns, the listener has already seen.
        Polled::start(
            consumer,
            |consumer, wait| drop(consumer.poll(wait)),
            BaseConsumer::client,
            self.tokens.clone(),
        )
    }

    fn seeded(&self, mut config: ClientConfig) -> ClientConfig {
        config.set("bootstrap.servers", self.health.bootstrap());
        config
    }

    fn listener(&self) -> Listener {
        Listener::new(Arc::clone(&self.health))
    }
}

pub(super) type Consumer = Polled<BaseConsumer<Listener>>;

/// A client with a thread that serves its events and renews its token, idle or not. That thread also
/// destroys it, which can block.
pub(super) struct Polled<C> {
    client: Arc<C>,
    tokens: Option<Tokens>,
    /// Declared after `client`, so that the thread's reference outlives this one.
    _stop: CancelOnDrop,
}

impl<C: Send + Sync + 'static> Polled<C> {
    pub fn start<X: ClientContext + 'static>(
        client: C,
        poll: fn(&C, Duration),
        handle: fn(&C) -> &Client<X>,
        tokens: Option<Tokens>,
    ) -> Result<Self, Failure> {
        let (client, stop) = (Arc::new(client), Cancel::default());
        let mut feed = tokens.clone().map(TokenFeed::new);
        let polled = Self { client: Arc::clone(&client), tokens, _stop: stop.clone().on_drop() };
        let serve = move || {
            while !stop.is_cancelled() {
                let is_served = feed.as_mut().is_none_or(|feed| feed.serve(handle(&client), POLL));
                poll(&client, if is_served { POLL } else { Duration::ZERO });
            }
        };
        thread::Builder::new().name("kafka-events".into()).spawn(serve).map_err(|error| no_thread(&error))?;
        Ok(polled)
    }

    pub fn token_failure(&self) -> Option<Failure> {
        token_failure(self.tokens.as_ref())
    }

    /// For a call that may outlive its caller's patience.
    pub fn share(&self) -> Arc<C> {
        Arc::clone(&self.client)
    }
}

impl<C> Deref for Polled<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.client
    }
}

/// Why there is no good token now. It explains more than a broker's refusal of the old one does.
fn token_failure(tokens: Option<&Tokens>) -> Option<Failure> {
    let error = tokens?.within(Duration::ZERO)?.err()?;
    Some(Failure::new(FailureKind::Unreachable, error.to_string()))
}

pub(super) fn no_thread(error: &std::io::Error) -> Failure {
    Failure::new(FailureKind::Other, format!("cannot start a thread: {error}"))
}
