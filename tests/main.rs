//! Every integration test, in one binary so that it links once.
//!
//! Tests that need a real broker are ignored by plain `cargo test`; `scripts/test` runs them all.

#![allow(clippy::unwrap_used, reason = "a panic is how a test's helpers fail")]

mod commands;
mod copy;
mod docs;
mod doctor;
mod engine;
mod faults;
mod fuzz;
mod lag;
mod layers;
mod properties;
mod read_only;
mod schemas;
mod screens;
mod sign_in;
mod stored;
mod support;
mod terminal;
