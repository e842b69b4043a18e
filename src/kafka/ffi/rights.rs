//! What the cluster says that the user may do with its topics.

use rdkafka::bindings::{self as rd, rd_kafka_AclOperation_t as Acl};

use super::owned::{array, string};
use crate::kafka::{Admin, Cancel, Failure};

pub struct TopicRights {
    pub topic: String,
    pub may_read: bool,
    pub may_write: bool,
}

impl Admin {
    /// It leaves out a topic for which the cluster does not say.
    pub fn topic_rights(&self, names: &[&str], cancel: &Cancel) -> Result<Vec<TopicRights>, Failure> {
        // SAFETY: the description is live, and owns all that is read here.
        let read = |topic| unsafe {
            let allowed =
                array(|length| rd::rd_kafka_TopicDescription_authorized_operations(topic, length).cast_mut());
            (!allowed.is_empty()).then(|| TopicRights {
                topic: string(rd::rd_kafka_TopicDescription_name(topic)),
                may_read: allowed.contains(&Acl::RD_KAFKA_ACL_OPERATION_READ),
                may_write: allowed.contains(&Acl::RD_KAFKA_ACL_OPERATION_WRITE),
            })
        };
        Ok(self.describe_topics(names, true, cancel, read)?.into_iter().flatten().collect())
    }
}
