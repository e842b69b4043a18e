//! `MessagePack`.
