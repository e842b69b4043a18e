//! Each way of signing in, against the real broker's listeners.

pub mod endpoint;
mod mechanisms;
mod tokens;
