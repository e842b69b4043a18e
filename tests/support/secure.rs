//! The broker with TLS, SASL and ACLs, which `scripts/kafka secure` starts and describes.
//!
//! `OTTLA_TEST_SECURE` names its folder (its `KAFKA_DIR`), which holds its port and its stores.

use std::path::PathBuf;

use super::Kafka;

/// Each is numbered by its distance from the plaintext port.
#[derive(Clone, Copy, Debug)]
pub enum Listener {
    MutualTls = 2,
    Sasl = 3,
    SaslTls = 4,
    Tls = 5,
}

pub struct Secure {
    /// The plaintext listener, where anything is allowed: for setting up and checking.
    pub kafka: Kafka,
    port: u16,
    folder: PathBuf,
}

impl Secure {
    /// SASL knows `admin` (`admin-secret`), who may do anything, and `reader` (`reader-secret`), who
    /// may do what [`Kafka::allow`] grants. An unsigned token's `sub` names any user.
    pub fn shared() -> Self {
        let folder = std::env::var_os("OTTLA_TEST_SECURE").expect("this test needs Kafka: run scripts/test");
        let folder = PathBuf::from(folder);
        let port = std::fs::read_to_string(folder.join("port")).unwrap().trim().parse().unwrap();
        Self { kafka: Kafka::at(&format!("127.0.0.1:{port}")), port, folder }
    }

    pub fn address(&self, listener: Listener) -> String {
        format!("127.0.0.1:{}", self.port + listener as u16)
    }

    /// The path of `ca.pem`, `trust.jks`, `trust.p12`, `client.jks`, `client.p12`, `client.pem`,
    /// `client.key`, `client-encrypted.key`, `broker.pem` or `broker.key`. Every password is `changeit`.
    pub fn store(&self, name: &str) -> String {
        self.folder.join("stores").join(name).to_str().unwrap().to_owned()
    }
}
