//! librdkafka's mock cluster: brokers on loopback, inside this process.
//!
//! It serves metadata, records and named groups' offsets. It has no time index, no list of groups
//! and no administration, and it keeps 5 MiB a partition.

use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use rdkafka::ClientConfig;
use rdkafka::bindings as rd;
use rdkafka::producer::{BaseProducer, Producer as _};

use super::owned::{Owned, c_string, check_code, string};
use crate::config::Connection;
use crate::kafka::{Admin, Cancel, Cluster, Failure, FailureKind};
use crate::record::Partition;

/// Fields are dropped in this order: the cluster lives on the host client.
pub struct MockCluster {
    admin: Admin,
    cluster: Owned<rd::rd_kafka_mock_cluster_t>,
    brokers: String,
    _host: BaseProducer,
}

// SAFETY: each call on the cluster is a message to its own thread.
unsafe impl Sync for MockCluster {}

impl MockCluster {
    /// Brokers are numbered from 1.
    pub fn start(brokers: i32) -> Result<Self, Failure> {
        let host: BaseProducer = ClientConfig::new().set("enable.metrics.push", "false").create()?;
        // SAFETY: the host is live and outlives the cluster, which is checked for null.
        let (cluster, brokers) = unsafe {
            let cluster = rd::rd_kafka_mock_cluster_new(host.client().native_ptr(), brokers);
            if cluster.is_null() {
                return Err(Failure::new(FailureKind::Other, "cannot listen on 127.0.0.1"));
            }
            let brokers = string(rd::rd_kafka_mock_cluster_bootstraps(cluster));
            // Without a controller, a call that the mock lacks times out instead of being refused.
            prodding(&brokers, || rd::rd_kafka_mock_set_controller_id(cluster, 1));
            (Owned::new(cluster, rd::rd_kafka_mock_cluster_destroy), brokers)
        };
        let admin = Cluster::new(Connection::new(brokers.clone())).admin()?;
        Ok(Self { admin, cluster, brokers, _host: host })
    }

    pub fn brokers(&self) -> String {
        self.brokers.clone()
    }

    pub fn create_topic(&self, name: &str, partitions: i32) -> Result<(), Failure> {
        let name = c_string(name)?;
        // SAFETY: the cluster is live, and copies the name.
        prodding(&self.brokers, || unsafe {
            let code = rd::rd_kafka_mock_topic_create(self.cluster.get(), name.as_ptr(), partitions, 1);
            check_code(code, std::ptr::null())
        })
    }

    /// Commits as a consumer of `group` would.
    pub fn commit(&self, group: &str, offsets: &[(Partition, i64)]) -> Result<(), Failure> {
        self.admin.set_commits(group, offsets)?.into_values().try_for_each(|committed| committed.map(drop))
    }

    /// Answers the next `count` fetches as a broker answers a user who may not read the topic.
    pub fn deny_fetches(&self, count: usize) {
        const FETCH: i16 = 1;
        self.refuse(FETCH, rd::rd_kafka_resp_err_t::RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED, count);
    }

    /// Gives producers no id, as an older broker does to a user without `IdempotentWrite`.
    pub fn deny_idempotence(&self) {
        const INIT_PRODUCER_ID: i16 = 22;
        self.refuse(
            INIT_PRODUCER_ID,
            rd::rd_kafka_resp_err_t::RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED,
            100,
        );
    }

    /// Answers the next `count` writes with an error that is worth a retry.
    pub fn defer_writes(&self, count: usize) {
        const PRODUCE: i16 = 0;
        self.refuse(PRODUCE, rd::rd_kafka_resp_err_t::RD_KAFKA_RESP_ERR_NOT_ENOUGH_REPLICAS, count);
    }

    /// Answers the next `count` questions about commits as a broker that has lost the group does.
    pub fn disown_groups(&self, count: usize) {
        const OFFSET_FETCH: i16 = 9;
        self.refuse(OFFSET_FETCH, rd::rd_kafka_resp_err_t::RD_KAFKA_RESP_ERR_NOT_COORDINATOR, count);
    }

    /// Stops offering a kind of request, as a proxy or a partial reimplementation of Kafka might.
    pub fn withdraw(&self, request: i16) -> Result<(), Failure> {
        // SAFETY: the cluster is live.
        prodding(&self.brokers, || unsafe {
            check_code(
                rd::rd_kafka_mock_set_apiversion(self.cluster.get(), request, -1, -1),
                std::ptr::null(),
            )
        })
    }

    fn refuse(&self, request: i16, error: rd::rd_kafka_resp_err_t, count: usize) {
        let errors = vec![error; count];
        // SAFETY: the cluster is live, and copies the errors.
        unsafe {
            rd::rd_kafka_mock_push_request_errors_array(self.cluster.get(), request, count, errors.as_ptr());
        }
    }

    /// Makes a broker give out another port of this machine than the one that it listens on.
    pub fn advertise(&self, broker: i32, port: u16) {
        // SAFETY: the cluster is live, and copies the host.
        unsafe {
            rd::rd_kafka_mock_broker_set_host_port(
                self.cluster.get(),
                broker,
                c"127.0.0.1".as_ptr(),
                port.into(),
            );
        }
    }

    /// Holds back each of a broker's answers.
    pub fn set_latency(&self, broker: i32, latency: std::time::Duration) -> Result<(), Failure> {
        let ms = latency.as_millis() as i32;
        // SAFETY: the cluster is live.
        unsafe {
            check_code(rd::rd_kafka_mock_broker_set_rtt(self.cluster.get(), broker, ms), std::ptr::null())
        }
    }

    /// Takes a broker down, or brings it back.
    pub fn set_reachable(&self, broker: i32, reachable: bool) -> Result<(), Failure> {
        let set = if reachable { rd::rd_kafka_mock_broker_set_up } else { rd::rd_kafka_mock_broker_set_down };
        // SAFETY: the cluster is live.
        unsafe { check_code(set(self.cluster.get(), broker), std::ptr::null()) }
    }
}

/// Whether a cluster's id is one that a mock gives itself.
pub fn has_id(cluster_id: &str) -> bool {
    cluster_id.starts_with("mockCluster")
}

/// The mock's thread can miss a command and sleep for a second or two. A connection wakes it.
fn prodding<T>(brokers: &str, command: impl FnOnce() -> T) -> T {
    let (address, done) = (brokers.split(',').next().unwrap_or(brokers), Cancel::default());
    thread::scope(|scope| {
        scope.spawn(|| {
            while done.sleep(Duration::from_millis(2)) {
                drop(TcpStream::connect(address));
            }
        });
        let result = command();
        done.cancel();
        result
    })
}
