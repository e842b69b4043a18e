//! Identifying and changing the cluster's topics.

use std::collections::BTreeMap;
use std::ptr::null_mut;

use rdkafka::bindings as rd;

use super::call::{Call, Operation};
use super::owned::{Owned, array, c_string, check_code, check_error, string};
use crate::kafka::{Admin, Cancel, Failure, FailureKind, TopicInfo, check_topic_name};

/// librdkafka's limits.
const MOST_PARTITIONS: i32 = 100_000;
const MOST_REPLICAS: i32 = 10_000;

/// A topic to create. What is `None` takes the cluster's default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewTopic {
    pub name: String,
    pub partitions: Option<i32>,
    pub replicas: Option<i32>,
    pub config: Vec<(String, String)>,
}

impl Admin {
    /// Each topic's id, by name. A topic that is deleted and created again gets a new one.
    pub fn topic_ids(
        &self,
        topics: &[TopicInfo],
        cancel: &Cancel,
    ) -> Result<BTreeMap<String, String>, Failure> {
        let names: Vec<_> = topics.iter().map(|topic| &*topic.name).collect();
        // SAFETY: the description is live, and owns all that is read here.
        let read = |topic| unsafe {
            let id = string(rd::rd_kafka_Uuid_base64str(rd::rd_kafka_TopicDescription_topic_id(topic)));
            (string(rd::rd_kafka_TopicDescription_name(topic)), id)
        };
        Ok(self.describe_topics(&names, false, cancel, read)?.into_iter().collect())
    }

    /// `read` gets the live description of each topic that was found.
    pub(super) fn describe_topics<T>(
        &self,
        names: &[&str],
        with_rights: bool,
        cancel: &Cancel,
        read: impl Fn(*const rd::rd_kafka_TopicDescription_t) -> T,
    ) -> Result<Vec<T>, Failure> {
        let names = names.iter().map(|name| c_string(name)).collect::<Result<Vec<_>, _>>()?;
        let mut names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        self.call(
            Operation::RD_KAFKA_ADMIN_OP_DESCRIBETOPICS,
            cancel,
            // SAFETY: the call's parts are live, and the names are copied.
            |call| unsafe {
                let request = Owned::new(
                    rd::rd_kafka_TopicCollection_of_topic_names(names.as_mut_ptr(), names.len()),
                    rd::rd_kafka_TopicCollection_destroy,
                );
                rd::rd_kafka_AdminOptions_set_include_authorized_operations(call.options, with_rights.into());
                rd::rd_kafka_DescribeTopics(call.client, request.get(), call.options, call.queue);
                Ok(())
            },
            // SAFETY: the event is this call's live result, and owns all that is read here.
            |event| unsafe {
                let result = rd::rd_kafka_event_DescribeTopics_result(event);
                let described =
                    array(|length| rd::rd_kafka_DescribeTopics_result_topics(result, length)).iter();
                let found = described
                    .filter(|&&topic| check_error(rd::rd_kafka_TopicDescription_error(topic)).is_ok());
                Ok(found.map(|&topic| read(topic)).collect())
            },
        )
    }

    /// With `dry_run` the broker only checks the request.
    pub fn create_topic(&self, topic: &NewTopic, dry_run: bool) -> Result<(), Failure> {
        let name = &topic.name;
        check_topic_name(name)?;
        let created = self.call(
            Operation::RD_KAFKA_ADMIN_OP_CREATETOPICS,
            &Cancel::default(),
            |call| ask_to_create(call, topic, dry_run),
            // SAFETY: the event is this call's live result, and owns all that is read here.
            |event| unsafe {
                let result = rd::rd_kafka_event_CreateTopics_result(event);
                array(|length| rd::rd_kafka_CreateTopics_result_topics(result, length)).iter().try_for_each(
                    |&topic| {
                        check_code(
                            rd::rd_kafka_topic_result_error(topic),
                            rd::rd_kafka_topic_result_error_string(topic),
                        )
                    },
                )
            },
        );
        created.map_err(|failure| {
            failure
                .reworded(FailureKind::Exists, || format!("topic {name} already exists"))
                .reworded(FailureKind::Denied, || format!("Create is denied on topic {name}"))
                .reworded(FailureKind::Unsupported, || "this cluster does not offer creating topics".into())
        })
    }
}

fn ask_to_create(call: Call, topic: &NewTopic, dry_run: bool) -> Result<(), Failure> {
    let count = |count: Option<i32>, most: i32, what: &str| match count {
        None => Ok(-1),
        Some(count) if (1..=most).contains(&count) => Ok(count),
        Some(_) => Err(Failure::new(FailureKind::Invalid, format!("a topic has 1 to {most} {what}"))),
    };
    let partitions = count(topic.partitions, MOST_PARTITIONS, "partitions")?;
    let replicas = count(topic.replicas, MOST_REPLICAS, "replicas")?;
    let name = c_string(&topic.name)?;
    // SAFETY: the counts are within the limits, so the request is made. The call's parts are live,
    // and every string is copied.
    unsafe {
        let request = Owned::new(
            rd::rd_kafka_NewTopic_new(name.as_ptr(), partitions, replicas, null_mut(), 0),
            rd::rd_kafka_NewTopic_destroy,
        );
        for (key, value) in &topic.config {
            rd::rd_kafka_NewTopic_set_config(
                request.get(),
                c_string(key)?.as_ptr(),
                c_string(value)?.as_ptr(),
            );
        }
        rd::rd_kafka_AdminOptions_set_validate_only(call.options, dry_run.into(), null_mut(), 0);
        rd::rd_kafka_CreateTopics(call.client, &mut request.get(), 1, call.options, call.queue);
    }
    Ok(())
}
