//! The client settings of each role: Ottla's defaults, then the user's, then those that keep
//! Ottla's promises whatever the user's say.

use std::collections::BTreeMap;

use rdkafka::ClientConfig;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::producer::BaseProducer;

use super::{Failure, FailureKind, Knob, Partitioner, ProducerSettings};
use crate::config::Connection;
use crate::config::properties::canonical;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    /// Hides aborted transactions and stops at the first open one.
    #[default]
    Committed,
    Uncommitted,
}

/// How a reader fetches. librdkafka fixes this when a client is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetch {
    /// One batch from each of many places, with no fetching ahead.
    Peek,
    /// A few records from each of many partitions.
    Small,
    /// As much as can be processed, in replies of this size. If `is_ahead`, the next is asked for
    /// while the last still takes memory.
    Bulk { reply_kib: usize, partition_kib: usize, is_ahead: bool },
    /// Waits at the end of the log. That holds up the connection, so a tail has its own client.
    Waiting,
}

/// Settings that would make a client a member of someone's group or transaction.
const IDENTITIES: [&str; 5] =
    ["group.id", "group.instance.id", "group.protocol", "group.remote.assignor", "transactional.id"];

/// A broker's default limit on a request. Below it, the topic's own limit decides.
const LARGEST_RECORD: &str = "104857600";

/// Without idempotence, only one request at a time keeps records in order through a retry.
pub(super) const IN_FLIGHT: &str = "max.in.flight.requests.per.connection";

struct Settings(BTreeMap<String, String>);

impl Settings {
    fn new(connection: &Connection) -> Self {
        let user =
            connection.properties.iter().map(|(name, value)| (canonical(name).to_owned(), value.clone()));
        let user =
            user.chain(connection.secrets.iter().map(|(name, value)| (name.clone(), value.expose().into())));
        let mut settings = Self(user.filter(|(name, _)| !IDENTITIES.contains(&name.as_str())).collect());
        settings.default("client.id", "ottla");
        // Half of the first is also the least time between two connections, which start-up waits for.
        settings.default("reconnect.backoff.ms", "20");
        settings.default("reconnect.backoff.max.ms", "1000");
        settings.force("bootstrap.servers", &connection.brokers);
        settings.force("allow.auto.create.topics", "false");
        settings.force("enable.metrics.push", "false");
        let own_roots = settings.0.keys().any(|name| name.starts_with("ssl.ca."))
            || ["SSL_CERT_FILE", "SSL_CERT_DIR"].iter().any(|name| std::env::var_os(name).is_some());
        if !own_roots {
            // The bundled OpenSSL does not know where this system keeps its roots.
            settings.force("ssl.ca.location", "probe");
        }
        settings
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    fn default(&mut self, name: &str, value: &str) {
        self.0.entry(name.to_owned()).or_insert_with(|| value.to_owned());
    }

    fn force(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), value.to_owned());
    }

    fn into_config(self) -> ClientConfig {
        let mut config: ClientConfig = self.0.into_iter().collect();
        config.set_log_level(RDKafkaLogLevel::Info);
        config
    }
}

pub(super) fn reader(connection: &Connection, fetch: Fetch, isolation: Isolation) -> ClientConfig {
    let mut settings = Settings::new(connection);
    // An application that places keys its own way can still be read.
    settings.0.retain(|name, _| !name.starts_with("partitioner"));
    // A reply is unpacked whole, at some hundred bytes a record, so its size bounds our memory.
    let (partition_kib, reply_kib, wait_ms) = match fetch {
        Fetch::Peek => (32, 2048, "10"),
        Fetch::Small => (64, 2048, "10"),
        Fetch::Bulk { reply_kib, partition_kib, .. } => (partition_kib, reply_kib, "10"),
        Fetch::Waiting => (1024, 1024, "250"),
    };
    settings.default("max.partition.fetch.bytes", &(partition_kib << 10).to_string());
    settings.default("fetch.max.bytes", &(reply_kib << 10).to_string());
    let is_ahead = !matches!(fetch, Fetch::Peek | Fetch::Bulk { is_ahead: false, .. });
    settings.default("queued.min.messages", if is_ahead { "8000" } else { "1" });
    settings.default("queued.max.messages.kbytes", "8192");
    settings.default("fetch.queue.backoff.ms", "1");
    settings.default("fetch.error.backoff.ms", "100");
    // To a reader this is no limit. It caps the first guess at an lz4 batch's size, and may not
    // be more than a reply.
    let reply_bytes = settings.get("fetch.max.bytes").and_then(|bytes| bytes.parse().ok());
    settings.force("message.max.bytes", &reply_bytes.unwrap_or(0).clamp(1_000, 1_000_000).to_string());
    settings.force("fetch.wait.max.ms", wait_ms);
    settings.force("fetch.min.bytes", "1");
    settings.force("enable.auto.commit", "false");
    settings.force("enable.auto.offset.store", "false");
    settings.force("enable.partition.eof", "true");
    settings.force("auto.offset.reset", "error");
    settings.force(
        "isolation.level",
        match isolation {
            Isolation::Committed => "read_committed",
            Isolation::Uncommitted => "read_uncommitted",
        },
    );
    settings.into_config()
}

/// A reader's settings, in a group. It never has an instance id, which would evict its owner.
pub(super) fn member(connection: &Connection, group: &str, is_strict: bool) -> ClientConfig {
    let mut config = reader(connection, Fetch::Waiting, Isolation::Committed);
    config.set("group.id", group).set("enable.partition.eof", "false");
    // This applies only once a position has left the log, and `latest` would skip what is still there.
    config.set("auto.offset.reset", if is_strict { "error" } else { "earliest" });
    if !connection.properties.contains_key("client.id") {
        config.set("client.id", super::MEMBER_MARK);
    }
    let application = &connection.application;
    let protocol = application.protocol.as_deref().unwrap_or("classic").trim().to_lowercase();
    if protocol == "classic" {
        // A killed member holds its partitions for the whole session.
        config.set("session.timeout.ms", "10000").set("heartbeat.interval.ms", "1000");
        // Members must share an assignor, and librdkafka cannot offer this one beside the others.
        let assignors = application.assignors.as_deref().unwrap_or_default().to_lowercase();
        if assignors.contains("cooperative") {
            config.set("partition.assignment.strategy", "cooperative-sticky");
        }
    }
    config.set("group.protocol", protocol);
    watch_leaders(&mut config, connection);
    config
}

pub(super) fn producer(connection: &Connection, chosen: &ProducerSettings) -> Result<ClientConfig, Failure> {
    let mut settings = Settings::new(connection);
    let is_known =
        |name: &str| Partitioner::ALL.iter().any(|known| settings.get(name) == Some(known.setting()));
    let is_other = |name: &&String| name.starts_with("partitioner") && !is_known(name);
    if let Some(name) = settings.0.keys().find(is_other) {
        let message = format!(
            "client setting {name}: Ottla places keys only by murmur2_random, consistent_random or fnv1a_random; \
             to send anyway, add -X {name}= and choose the partition"
        );
        return Err(Failure::new(FailureKind::Invalid, message));
    }
    settings.force("partitioner", chosen.partitioner.setting());
    for knob in Knob::ALL {
        settings.force(canonical(knob.name()), chosen.get(knob));
    }
    // What is chosen for one send outranks the connection's wish for idempotence.
    if !chosen.allow_idempotence() && ProducerSettings::of(connection).allow_idempotence() {
        settings.force("enable.idempotence", "false");
    }
    let in_flight = settings.get(IN_FLIGHT).and_then(|count| count.parse().ok());
    let idempotent = chosen.allow_idempotence() && in_flight.is_none_or(|count: u32| count <= 5);
    settings.default("enable.idempotence", &idempotent.to_string());
    if settings.get("enable.idempotence") == Some("false") {
        settings.default(IN_FLIGHT, "1");
    }
    settings.default("message.max.bytes", LARGEST_RECORD);
    settings.default("queue.buffering.max.kbytes", "131072");
    // A record's time runs while it queues behind others, so it gets more than a silent broker does.
    settings.default("message.timeout.ms", &(connection.timeout.as_millis() * 3).min(900_000).to_string());
    settings.force("delivery.report.only.error", "false");
    let mut config = settings.into_config();
    watch_leaders(&mut config, connection);
    Ok(config)
}

/// A producer or a member cannot be replaced midway, so it must get past a hung broker by itself.
fn watch_leaders(config: &mut ClientConfig, connection: &Connection) {
    let timeout = connection.timeout.as_millis().clamp(2_000, 300_000);
    for (name, milliseconds) in [
        ("topic.metadata.refresh.interval.ms", timeout / 2),
        // Left alone, it would shrink with the interval.
        ("metadata.max.age.ms", 900_000),
        ("socket.timeout.ms", timeout),
        // Records in flight have no time-out but their own, so only this frees them for another leader.
        ("connections.max.idle.ms", timeout),
    ] {
        if config.get(name).is_none() {
            config.set(name, milliseconds.to_string());
        }
    }
}

/// What an idempotent producer falls back on, unless the user asked for idempotence.
pub(super) fn without_idempotence(connection: &Connection, mut config: ClientConfig) -> Option<ClientConfig> {
    let name = "enable.idempotence";
    (config.get(name) == Some("true") && !connection.properties.contains_key(name)).then(|| {
        config.set(name, "false").set(IN_FLIGHT, "1");
        config
    })
}

/// Refuses settings that a producer would refuse, without connecting.
pub fn check_producer(connection: &Connection) -> Result<(), Failure> {
    let mut trial = Connection::new("");
    trial.timeout = connection.timeout;
    trial.properties = connection.properties.clone();
    trial.properties.retain(|name, _| !["ssl.", "sasl.", "security."].iter().any(|part| name.contains(part)));
    if !trial.properties.is_empty() {
        // Settings that contradict each other show only when a client is made.
        let _: BaseProducer =
            producer(&trial, &ProducerSettings::of(&trial))?.remove("bootstrap.servers").create()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(properties: &[(&str, &str)]) -> Connection {
        let properties = properties.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Connection { properties, ..Connection::new("127.0.0.1:1") }
    }

    #[test]
    fn no_setting_makes_a_reader_join_commit_or_create() {
        let connection = with(&[
            ("group.id", "billing"),
            ("auto.commit.enable", "true"),
            ("allow.auto.create.topics", "true"),
            ("auto.offset.reset", "latest"),
        ]);
        let config = reader(&connection, Fetch::Small, Isolation::Committed);
        assert_eq!(config.get("group.id"), None);
        assert_eq!(config.get("auto.commit.enable"), None);
        assert_eq!(config.get("enable.auto.commit"), Some("false"));
        assert_eq!(config.get("allow.auto.create.topics"), Some("false"));
        assert_eq!(config.get("auto.offset.reset"), Some("error"));
    }

    #[test]
    fn idempotence_gives_way_to_settings_that_rule_it_out() {
        let idempotent = |properties| {
            let connection = with(properties);
            producer(&connection, &ProducerSettings::of(&connection)).unwrap().get("enable.idempotence")
                == Some("true")
        };
        assert!(idempotent(&[]));
        assert!(!idempotent(&[("request.required.acks", "1")]));
        assert!(!idempotent(&[("retries", "0")]));
        assert!(!idempotent(&[("max.in.flight", "6")]));

        let insisting = with(&[("enable.idempotence", "true")]);
        let mut chosen = ProducerSettings::of(&insisting);
        assert_eq!(chosen.set(Knob::Acks, "2").unwrap_err().message, "acks takes one of all, 1, 0");
        chosen.set(Knob::Acks, "1").unwrap();
        let config = producer(&insisting, &chosen).unwrap();
        assert_eq!((config.get("acks"), config.get("enable.idempotence")), (Some("1"), Some("false")));
    }

    #[test]
    fn a_producers_bad_settings_are_found_without_a_broker() {
        assert!(check_producer(&with(&[("acks", "1")])).is_ok());
        assert!(check_producer(&with(&[("acks", "1"), ("enable.idempotence", "true")])).is_err());
        let own_placing = with(&[("partitioner.class", "shop.ByRegion")]);
        assert!(check_producer(&own_placing).unwrap_err().message.contains("partitioner.class"));
        assert!(reader(&own_placing, Fetch::Small, Isolation::Committed).create_native_config().is_ok());
    }

    #[test]
    fn librdkafka_knows_every_name_that_is_passed_on() {
        for name in crate::config::properties::passed_on().filter(|name| !name.starts_with("partitioner.")) {
            let refusal = ClientConfig::new().set(name, "1").create_native_config().err();
            assert!(!format!("{refusal:?}").contains("No such configuration"), "{name}");
        }
    }

    #[test]
    fn a_refused_setting_is_named_without_its_value() {
        for name in ["sasl.jaas.config", "security.protocol", "sasl.pasword"] {
            let config = reader(&with(&[(name, "hunter2")]), Fetch::Small, Isolation::Committed);
            let failure = Failure::from(config.create_native_config().err().unwrap());
            assert!(failure.message.contains(name) && !failure.message.contains("hunter2"), "{failure}");
        }
    }

    #[test]
    fn every_codec_and_sign_in_method_is_built_in() {
        let features = ClientConfig::new().create_native_config().unwrap().get("builtin.features").unwrap();
        for feature in
            ["gzip", "snappy", "lz4", "zstd", "ssl", "sasl_plain", "sasl_scram", "sasl_oauthbearer"]
        {
            assert!(features.split(',').any(|built| built == feature), "{feature} is not in {features}");
        }
    }
}
