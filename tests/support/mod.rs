//! What the integration tests share: brokers, Kafka's Java client as a reference, and the binary.

mod alone;
mod broker;
mod java;
mod kafka;
mod message;
mod ottla;
mod secure;
mod tls;
pub mod wire;

use std::process::Command;
use std::time::{Duration, Instant};

pub use alone::{alone, rerun};
pub use broker::{Cluster, PrivateBroker, kafka_script};
pub use kafka::Kafka;
pub use message::Message;
pub use ottla::{Ottla, Output, Running};
pub use secure::{Listener, Secure};
pub use tls::acceptor;

/// Only a failing test waits this long, so it allows for a very busy machine.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// A topic or group name that no other test or run uses.
pub fn unique(prefix: &str) -> String {
    format!("{prefix}-{:012x}", fastrand::u64(..1 << 48))
}

/// Polls until `probe` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// Runs a program that must succeed, and returns what it printed.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
