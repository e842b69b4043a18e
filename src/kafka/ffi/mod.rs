//! The calls that rdkafka lacks, or makes unsafely or slowly. This is all of Ottla's unsafe code.

#![expect(unsafe_code, reason = "this module wraps librdkafka's C interface")]

mod call;
pub mod commit;
pub mod configs;
pub mod groups;
pub mod message;
pub mod mock;
pub mod offsets;
mod owned;
pub mod produce;
pub mod reader;
pub mod rights;
pub mod token;
pub mod topic;
pub mod topics;
