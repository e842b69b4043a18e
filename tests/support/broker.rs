//! A broker that belongs to one test, which may kill and restart it.

use std::process::Command;

use tempfile::TempDir;

use super::{Kafka, stdout_of};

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
