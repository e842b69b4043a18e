//! The commands, run as a user runs them and checked against Kafka's Java client and kcat.
