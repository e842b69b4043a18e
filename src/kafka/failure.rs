//! What went wrong, as a kind to branch on and a message to show.

use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};

use crate::record::Partition;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    Cancelled,
    /// No broker, or not the one needed, answered or let us in.
    Unreachable,
    /// A group's coordinator is starting or moving, and has done nothing.
    Busy,
    Denied,
    NotFound,
    Exists,
    /// The cluster does not offer the call.
    Unsupported,
    ReadOnly,
    Invalid,
    /// The offsets are not in the log, usually because retention removed them.
    OutOfRange,
    /// A write got no answer, so it may or may not have happened.
    Unconfirmed,
    Other,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The same failure, naming the partition that it is about.
    pub fn at(&self, partition: &Partition) -> Self {
        Self::new(self.kind, format!("{partition}: {self}"))
    }

    /// `detail` is the broker's or the client's own text, which says more than the code does.
    pub(super) fn from_code(code: Code, detail: &str) -> Self {
        let kind = kind_of(code);
        if code == Code::GroupAuthorizationFailed {
            return Self::new(kind, "access to the group is denied");
        } else if !detail.is_empty() {
            return Self::new(kind, detail.trim_start_matches("Broker: ").trim_start_matches("Local: "));
        }
        // rdkafka writes `Name (Broker: Description)`.
        let described = code.to_string();
        let description = described.split_once(": ").map_or(&*described, |(_, text)| text);
        Self::new(kind, description.strip_suffix(')').unwrap_or(description))
    }

    /// Replaces the message of a failure of this kind with one that knows what was being tried.
    pub(super) fn reworded(self, kind: FailureKind, message: impl FnOnce() -> String) -> Self {
        if self.kind == kind { Self::new(kind, message()) } else { self }
    }
}

impl From<KafkaError> for Failure {
    fn from(error: KafkaError) -> Self {
        match error {
            // rdkafka's own text for this prints the value, which may be a password.
            KafkaError::ClientConfig(_, reason, name, value) => {
                let reason = reason.replace(&format!("\"{value}\" "), "");
                Self::new(FailureKind::Invalid, format!("client setting {name}: {}", reason.trim_end()))
            }
            KafkaError::ClientCreation(reason) => {
                Self::new(FailureKind::Invalid, format!("client settings: {reason}"))
            }
            other => match other.rdkafka_error_code() {
                Some(code) => Self::from_code(code, ""),
                None => Self::new(FailureKind::Other, other.to_string()),
            },
        }
    }
}

fn kind_of(code: Code) -> FailureKind {
    match code {
        Code::BrokerTransportFailure
        | Code::AllBrokersDown
        | Code::Resolve
        | Code::OperationTimedOut
        | Code::TimedOutQueue
        | Code::MessageTimedOut
        | Code::RequestTimedOut
        | Code::NetworkException
        | Code::BrokerNotAvailable
        | Code::LeaderNotAvailable
        | Code::NotLeaderForPartition
        | Code::CoordinatorNotAvailable
        | Code::Authentication
        | Code::SSL => FailureKind::Unreachable,
        Code::TopicAuthorizationFailed
        | Code::GroupAuthorizationFailed
        | Code::ClusterAuthorizationFailed => FailureKind::Denied,
        Code::UnknownTopicOrPartition
        | Code::UnknownTopic
        | Code::UnknownPartition
        | Code::GroupIdNotFound => FailureKind::NotFound,
        Code::NotCoordinator | Code::CoordinatorLoadInProgress => FailureKind::Busy,
        Code::TopicAlreadyExists => FailureKind::Exists,
        Code::UnsupportedFeature | Code::UnsupportedVersion => FailureKind::Unsupported,
        Code::AutoOffsetReset | Code::OffsetOutOfRange | Code::LogTruncation => FailureKind::OutOfRange,
        Code::InvalidTopic
        | Code::InvalidPartitions
        | Code::InvalidReplicationFactor
        | Code::InvalidConfig
        | Code::InvalidArgument
        | Code::InvalidRecord
        | Code::InvalidTimestamp
        | Code::MessageSizeTooLarge
        | Code::PolicyViolation => FailureKind::Invalid,
        _ => FailureKind::Other,
    }
}
