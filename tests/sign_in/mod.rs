//! Each way of signing in, against the real broker's listeners.

mod endpoint;
mod mechanisms;
mod tokens;
