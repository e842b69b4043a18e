//! Records as bytes for output.
