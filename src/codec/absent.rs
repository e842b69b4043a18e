//! The formats that this build cannot read yet.
#![expect(clippy::pedantic, reason = "these only refuse")]

fn absent<T>() -> Result<T, String> {
    Err("this format is not supported yet".into())
}

pub mod protobuf {
    use super::absent;
    pub use super::msgpack as numbered;
    use crate::codec::FieldError;
    #[derive(Clone)]
    pub struct Message(std::convert::Infallible);
    pub type Schema = Message;
    impl Message {
        pub fn parse(_: &str, _: &[(String, String)]) -> Result<Self, String> {
            absent()
        }
        pub fn from_source(
            _: &str,
            _: &str,
            _: impl FnMut(&str) -> Result<Option<String>, String>,
        ) -> Result<Self, String> {
            absent()
        }
        pub fn from_descriptor_set(_: &[u8]) -> Result<Self, String> {
            absent()
        }
        pub fn message(&self, _: &[i32]) -> Result<Self, String> {
            absent()
        }
        pub fn message_named(&self, _: &str) -> Result<Self, String> {
            absent()
        }
        pub fn messages(&self) -> Vec<Self> {
            match self.0 {}
        }
        pub fn name(&self) -> &str {
            match self.0 {}
        }
        pub fn indexes(&self) -> &[i32] {
            match self.0 {}
        }
        pub fn decode(&self, _: &[u8], _: &mut Vec<u8>) -> Result<(), String> {
            absent()
        }
        pub fn encode(&self, _: &str) -> Result<Vec<u8>, FieldError> {
            match self.0 {}
        }
        pub fn skeleton(&self) -> String {
            match self.0 {}
        }
    }
}
pub use protobuf as json_schema;
pub mod msgpack {
    pub fn decode(_: &[u8], _: &mut Vec<u8>) -> Result<(), String> {
        super::absent()
    }
}
pub mod numbers {
    pub use super::msgpack::{
        decode as decode_int32, decode as decode_int64, decode as decode_double, decode as decode_uuid,
    };
}
