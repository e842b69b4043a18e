//! A client's handle on one topic.

use rdkafka::ClientContext;
use rdkafka::bindings as rd;
use rdkafka::client::Client;

use super::owned::{Owned, c_string};
use crate::kafka::{Failure, check_topic_name};

/// Its owner must drop it before the client.
pub struct Topic {
    pub(super) handle: Owned<rd::rd_kafka_topic_t>,
    pub(super) client: *mut rd::rd_kafka_t,
}

// SAFETY: a client may be used from any thread.
unsafe impl Send for Topic {}

impl Topic {
    /// Creates nothing on the cluster.
    pub fn open<C: ClientContext>(client: &Client<C>, name: &str) -> Result<Self, Failure> {
        check_topic_name(name)?;
        let (client, name) = (client.native_ptr(), c_string(name)?);
        // SAFETY: the client is live. Null keeps the client's topic settings, which new ones would drop.
        unsafe {
            let handle = rd::rd_kafka_topic_new(client, name.as_ptr(), std::ptr::null_mut());
            if handle.is_null() {
                return Err(Failure::from_code(rd::rd_kafka_last_error().into(), ""));
            }
            Ok(Self { handle: Owned::new(handle, rd::rd_kafka_topic_destroy), client })
        }
    }
}
