//! Giving a client its OAUTHBEARER token. rdkafka's callback cannot send SASL extensions.

use std::ffi::{CStr, c_char};

use rdkafka::ClientContext;
use rdkafka::bindings as rd;
use rdkafka::client::Client;
use rdkafka::types::RDKafkaRespErr;

use super::owned::c_string;
use crate::auth::Token;
use crate::kafka::{Failure, FailureKind};

pub fn set<C: ClientContext>(client: &Client<C>, token: &Token) -> Result<(), Failure> {
    let value = c_string(token.value.expose())?;
    let extensions = token.extensions.iter().flat_map(|(name, value)| [c_string(name), c_string(value)]);
    let extensions = extensions.collect::<Result<Vec<_>, _>>()?;
    let mut pointers: Vec<_> = extensions.iter().map(|text| text.as_ptr()).collect();
    let mut reason: [c_char; 512] = [0; 512];
    // SAFETY: the client is live, the call copies every string, and it ends `reason` with a zero.
    unsafe {
        let code = rd::rd_kafka_oauthbearer_set_token(
            client.native_ptr(),
            value.as_ptr(),
            token.expires,
            // The broker takes the principal from the token. This one is only for logs.
            c"token".as_ptr(),
            pointers.as_mut_ptr(),
            pointers.len(),
            reason.as_mut_ptr(),
            reason.len(),
        );
        if code == RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR {
            return Ok(());
        }
        Err(Failure::new(FailureKind::Invalid, CStr::from_ptr(reason.as_ptr()).to_string_lossy()))
    }
}
