//! The producer's settings that a user may choose for one send.

use std::collections::BTreeMap;

use super::{Failure, FailureKind, Partitioner};
use crate::config::Connection;
use crate::config::properties::canonical;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Knob {
    Acks,
    Linger,
    BatchSize,
    Compression,
    Retries,
}

impl Knob {
    pub const ALL: [Self; 5] = [Self::Acks, Self::Linger, Self::BatchSize, Self::Compression, Self::Retries];

    pub fn name(self) -> &'static str {
        match self {
            Self::Acks => "acks",
            Self::Linger => "linger.ms",
            Self::BatchSize => "batch.size",
            Self::Compression => "compression.type",
            Self::Retries => "retries",
        }
    }

    /// Empty for a number.
    pub fn choices(self) -> &'static [&'static str] {
        match self {
            Self::Acks => &["all", "1", "0"],
            Self::Compression => &["none", "gzip", "snappy", "lz4", "zstd"],
            _ => &[],
        }
    }

    fn default_value(self) -> &'static str {
        match self {
            Self::Acks => "all",
            Self::Linger => "5",
            Self::BatchSize => "1000000",
            Self::Compression => "none",
            Self::Retries => "2147483647",
        }
    }

    fn check(self, value: &str) -> Result<(), String> {
        let (least, most) = match self {
            Self::Acks | Self::Compression if self.choices().contains(&value) => return Ok(()),
            Self::Acks | Self::Compression => return Err(format!("one of {}", self.choices().join(", "))),
            Self::Linger => (0, 900_000),
            Self::BatchSize => (1, i32::MAX),
            Self::Retries => (0, i32::MAX),
        };
        let is_valid =
            value.parse().is_ok_and(|n: i32| (least..=most).contains(&n) && n.to_string() == value);
        if is_valid { Ok(()) } else { Err(format!("a whole number from {least} to {most}")) }
    }
}

/// What a send is made with. It overrides the connection's own settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProducerSettings {
    pub partitioner: Partitioner,
    values: BTreeMap<Knob, String>,
}

impl ProducerSettings {
    /// The connection's settings, with Ottla's defaults for the rest.
    pub fn of(connection: &Connection) -> Self {
        let given = |wanted: &str| {
            let found = connection.properties.iter().rfind(|(name, _)| canonical(name) == canonical(wanted));
            found.map(|(_, value)| value.as_str())
        };
        let partitioner =
            Partitioner::ALL.into_iter().find(|one| given("partitioner") == Some(one.setting()));
        let values = Knob::ALL.map(|knob| (knob, given(knob.name()).unwrap_or(knob.default_value()).into()));
        Self { partitioner: partitioner.unwrap_or_default(), values: values.into() }
    }

    pub fn get(&self, knob: Knob) -> &str {
        &self.values[&knob]
    }

    pub fn set(&mut self, knob: Knob, value: &str) -> Result<(), Failure> {
        let value = value.trim();
        knob.check(value).map_err(|wanted| {
            Failure::new(FailureKind::Invalid, format!("{} takes {wanted}", knob.name()))
        })?;
        self.values.insert(knob, value.into());
        Ok(())
    }

    /// Whether these settings leave room for idempotence.
    pub fn allow_idempotence(&self) -> bool {
        matches!(self.get(Knob::Acks), "all" | "-1") && self.get(Knob::Retries) != "0"
    }

    /// A broker refuses a whole batch that is over the topic's limit, however small its records.
    pub fn with_batches_up_to(mut self, bytes: usize) -> Self {
        if self.get(Knob::BatchSize).parse().is_ok_and(|size: usize| size > bytes) {
            self.values.insert(Knob::BatchSize, bytes.max(1).to_string());
        }
        self
    }
}
