//! Brokers that belong to one test at a time, which may kill and restart them.

use std::path::PathBuf;
use std::process::Command;

use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tempfile::TempDir;

use super::{Kafka, stdout_of, wait_until};

/// `scripts/kafka`, ready for its arguments.
pub fn kafka_script() -> Command {
    Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/kafka"))
}

/// It takes several seconds to start. Dropping it stops it and deletes its data.
pub struct PrivateBroker {
    pub kafka: Kafka,
    folder: TempDir,
}

impl PrivateBroker {
    pub fn start() -> Self {
        // `scripts/test` stops the brokers that an interrupted run leaves in its scratch folder.
        let parent = std::env::var_os("OTTLA_TEST_SCRATCH").map_or_else(std::env::temp_dir, Into::into);
        let mut broker = Self { kafka: Kafka::at(""), folder: TempDir::new_in(parent).unwrap() };
        broker.kafka = Kafka::at(stdout_of(broker.script().args(["up", "free"])).trim());
        broker
    }

    /// Ends the broker as a power cut would.
    pub fn kill(&self) {
        stdout_of(self.script().arg("crash"));
    }

    /// Starts it again, on the same port and with the same data.
    pub fn restart(&self) {
        stdout_of(self.script().arg("up"));
    }

    fn script(&self) -> Command {
        let mut command = kafka_script();
        command.env("KAFKA_DIR", self.folder.path());
        command
    }
}

impl Drop for PrivateBroker {
    fn drop(&mut self) {
        // A second panic, while a failed test unwinds, would abort every other test.
        let _ = self.script().arg("wipe").status();
    }
}

/// The three brokers of `scripts/cluster`. The first test to ask starts them, and `scripts/test` stops them.
pub struct Cluster {
    pub kafka: Kafka,
    _turn: MutexGuard<'static, ()>,
}

impl Cluster {
    pub const CONTROLLER: i32 = 0;

    /// Waits for the last test to finish with them, and mends whatever it left broken.
    pub fn take() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock();
        let cluster = Self { kafka: Kafka::at(Self::script(&["up"]).trim()), _turn: turn };
        wait_until("every partition to be in sync and on its first broker", || {
            let (brokers, partitions) = survey(&cluster.kafka);
            let length = |list: &Value| list.as_array().unwrap().len();
            let is_in_sync =
                brokers == 3 && partitions.iter().all(|one| length(&one["isrs"]) == length(&one["replicas"]));
            let is_home = partitions.iter().all(|one| one["leader"] == one["replicas"][0]["id"]);
            if is_in_sync && !is_home {
                cluster.kafka.prefer_leaders();
            }
            is_in_sync && is_home
        });
        cluster
    }

    /// `action` is `up`, `down`, `crash`, `freeze` or `thaw`.
    #[expect(clippy::unused_self, reason = "only the test whose turn it is may do this")]
    pub fn node(&self, id: i32, action: &str) {
        Self::script(&[action, &id.to_string()]);
    }

    /// The cluster, for clients that start from this broker alone.
    pub fn through(&self, broker: i32) -> Kafka {
        Kafka::at(self.kafka.brokers.split(',').nth(broker as usize - 1).unwrap())
    }

    /// Waits until the cluster has given up on a broker, and returns a way in that avoids it.
    pub fn without(&self, broker: i32) -> Kafka {
        let survivor = self.through(broker % 3 + 1);
        wait_until("the broker to lose its partitions", || {
            survey(&survivor).1.iter().all(|partition| partition["leader"] != broker)
        });
        survivor
    }

    fn script(arguments: &[&str]) -> String {
        let scratch =
            std::env::var_os("OTTLA_TEST_SCRATCH").expect("this test needs Kafka: run scripts/test");
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/cluster"));
        stdout_of(command.env("KAFKA_DIR", PathBuf::from(scratch).join("cluster")).args(arguments))
    }
}

/// The number of live brokers and every partition, as kcat sees them.
fn survey(kafka: &Kafka) -> (usize, Vec<Value>) {
    let listing: Value = serde_json::from_str(&kafka.kcat(&["-L", "-J", "-m", "60"])).unwrap();
    let topics = listing["topics"].as_array().unwrap().iter();
    let partitions = topics.flat_map(|topic| topic["partitions"].as_array().unwrap().clone());
    (listing["brokers"].as_array().unwrap().len(), partitions.collect())
}
