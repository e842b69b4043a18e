//! Reading topics' settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use rdkafka::bindings as rd;

use super::call::Operation;
use super::owned::{Owned, array, c_string, check_code, string};
use crate::kafka::{Admin, Cancel, Failure, check_topic_name};

impl Admin {
    /// The settings in force for each topic, in the topics' order.
    pub fn topic_configs(
        &self,
        topics: &[Arc<str>],
        cancel: &Cancel,
    ) -> Vec<Result<BTreeMap<String, String>, Failure>> {
        self.call_each(
            Operation::RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS,
            topics,
            cancel,
            |topic, call| {
                check_topic_name(topic)?;
                let name = c_string(topic)?;
                // SAFETY: the name is not empty, so the resource is made. The call copies it.
                unsafe {
                    let kind = rd::rd_kafka_ResourceType_t::RD_KAFKA_RESOURCE_TOPIC;
                    let resource = Owned::new(
                        rd::rd_kafka_ConfigResource_new(kind, name.as_ptr()),
                        rd::rd_kafka_ConfigResource_destroy,
                    );
                    rd::rd_kafka_DescribeConfigs(
                        call.client,
                        &mut resource.get(),
                        1,
                        call.options,
                        call.queue,
                    );
                }
                Ok(())
            },
            // SAFETY: the event is this call's live result, and owns all that is read here.
            |_, event| unsafe {
                let result = rd::rd_kafka_event_DescribeConfigs_result(event);
                let mut settings = BTreeMap::new();
                for &resource in array(|length| rd::rd_kafka_DescribeConfigs_result_resources(result, length))
                {
                    check_code(
                        rd::rd_kafka_ConfigResource_error(resource),
                        rd::rd_kafka_ConfigResource_error_string(resource),
                    )?;
                    for &entry in array(|length| rd::rd_kafka_ConfigResource_configs(resource, length)) {
                        let name = string(rd::rd_kafka_ConfigEntry_name(entry));
                        settings.insert(name, string(rd::rd_kafka_ConfigEntry_value(entry)));
                    }
                }
                Ok(settings)
            },
        )
    }
}
