//! Why a value does not fit a schema, and in which field.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct FieldError {
    /// Such as `.items[0].qty`; empty for the whole value.
    pub path: String,
    pub message: String,
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

pub fn fault(message: impl Into<String>) -> FieldError {
    FieldError { path: String::new(), message: message.into() }
}

/// Puts an error under the field `name`.
pub fn in_field(name: impl fmt::Display) -> impl FnOnce(FieldError) -> FieldError {
    move |error| FieldError { path: format!(".{name}{}", error.path), ..error }
}

/// Puts an error under an array's item.
pub fn in_item(index: usize) -> impl FnOnce(FieldError) -> FieldError {
    move |error| FieldError { path: format!("[{index}]{}", error.path), ..error }
}
