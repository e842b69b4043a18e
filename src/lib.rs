//! Ottla, a terminal explorer for Apache Kafka.
//!
//! The modules are layers: each imports only from the groups above its own, and `tests/layers.rs`
//! keeps it so.

// Safe display text; times; JSON lookup and layout; records and positions; users' commands and files.
pub mod json;
pub mod limited;
pub mod process;
pub mod record;
pub mod text;
pub mod time;

// Bytes to values, and the query language. No I/O.
pub mod codec;
pub mod query;

// Settings and secrets.
pub mod config;

// HTTP, and the tokens for signing in.
pub mod auth;
pub mod http;

// Schemas from a registry or from files.
pub mod registry;

// The only user of rdkafka.
pub mod kafka;

// Reading, writing and lag as blocking calls; one engine serves one cluster.
pub mod demo;
pub mod engine;

// Two thin fronts on the engine. Neither imports the other.
pub mod cli;
pub mod tui;
