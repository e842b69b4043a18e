//! Identifying and changing the cluster's topics.

use std::collections::BTreeMap;
use std::ptr::null_mut;

use rdkafka::bindings as rd;
use rdkafka::consumer::Consumer as _;

use super::call::Operation;
use super::owned::{
    Owned, array, c_string, check_code, check_error, partition_list, partition_offsets, string,
};
use crate::kafka::{Admin, Cancel, Failure, FailureKind, PerPartition, TopicInfo, check_topic_name};
use crate::record::Partition;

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
        check_topic_name(&topic.name)?;
        let name = c_string(&topic.name)?;
        let partitions = count(topic.partitions, MOST_PARTITIONS, "partitions")?;
        let replicas = count(topic.replicas, MOST_REPLICAS, "replicas")?;
        self.call(
            Operation::RD_KAFKA_ADMIN_OP_CREATETOPICS,
            &Cancel::default(),
            // SAFETY: the counts are within the limits, so the request is made. Every string is copied.
            |call| unsafe {
                let request = Owned::new(
                    rd::rd_kafka_NewTopic_new(name.as_ptr(), partitions, replicas, null_mut(), 0),
                    rd::rd_kafka_NewTopic_destroy,
                );
                for (key, value) in &topic.config {
                    let (key, value) = (c_string(key)?, c_string(value)?);
                    rd::rd_kafka_NewTopic_set_config(request.get(), key.as_ptr(), value.as_ptr());
                }
                rd::rd_kafka_AdminOptions_set_validate_only(call.options, dry_run.into(), null_mut(), 0);
                rd::rd_kafka_CreateTopics(call.client, &mut request.get(), 1, call.options, call.queue);
                Ok(())
            },
            // SAFETY: the event is this call's live result.
            |event| unsafe { check_topics(event, rd::rd_kafka_CreateTopics_result_topics) },
        )
        .map_err(|failure| {
            (failure.reworded(FailureKind::Exists, || format!("topic {} already exists", topic.name)))
                .of_topic_change("Create", &topic.name, "creating topics")
        })
    }

    /// Makes it `partitions` in all. With `dry_run` the broker only checks the request.
    pub fn grow_topic(&self, topic: &str, partitions: i32, dry_run: bool) -> Result<(), Failure> {
        let (name, total) = (c_string(topic)?, count(Some(partitions), MOST_PARTITIONS, "partitions")?);
        self.call(
            Operation::RD_KAFKA_ADMIN_OP_CREATEPARTITIONS,
            &Cancel::default(),
            // SAFETY: the count is within the limits, so the request is made. The call copies it.
            |call| unsafe {
                let request = Owned::new(
                    rd::rd_kafka_NewPartitions_new(name.as_ptr(), total as usize, null_mut(), 0),
                    rd::rd_kafka_NewPartitions_destroy,
                );
                rd::rd_kafka_AdminOptions_set_validate_only(call.options, dry_run.into(), null_mut(), 0);
                rd::rd_kafka_CreatePartitions(call.client, &mut request.get(), 1, call.options, call.queue);
                Ok(())
            },
            // SAFETY: the event is this call's live result.
            |event| unsafe { check_topics(event, rd::rd_kafka_CreatePartitions_result_topics) },
        )
        .map_err(|failure| failure.of_topic_change("Alter", topic, "adding partitions"))
    }

    /// It has no dry run: told to "validate only", the call deletes all the same.
    pub fn delete_topic(&self, topic: &str) -> Result<(), Failure> {
        let name = c_string(topic)?;
        self.call(
            Operation::RD_KAFKA_ADMIN_OP_DELETETOPICS,
            &Cancel::default(),
            // SAFETY: the call's parts are live, and it copies the request.
            |call| unsafe {
                let request =
                    Owned::new(rd::rd_kafka_DeleteTopic_new(name.as_ptr()), rd::rd_kafka_DeleteTopic_destroy);
                rd::rd_kafka_DeleteTopics(call.client, &mut request.get(), 1, call.options, call.queue);
                Ok(())
            },
            // SAFETY: the event is this call's live result.
            |event| unsafe { check_topics(event, rd::rd_kafka_DeleteTopics_result_topics) },
        )
        .map_err(|failure| failure.of_topic_change("Delete", topic, "deleting topics"))
    }

    /// Deletes what lies before each offset, and gives the new starts. It has no dry run either.
    pub fn delete_records(&self, before: &[(Partition, i64)]) -> Result<PerPartition<i64>, Failure> {
        let Some((Partition { topic, .. }, _)) = before.first() else { return Ok(PerPartition::new()) };
        let worded = |failure: Failure| failure.of_topic_change("Delete", topic, "deleting records");
        let list = partition_list(before.iter().map(|(partition, offset)| (partition, *offset)))?;
        self.call(
            Operation::RD_KAFKA_ADMIN_OP_DELETERECORDS,
            &Cancel::default(),
            // SAFETY: the call's parts are live, and it copies the request.
            |call| unsafe {
                let request = Owned::new(
                    rd::rd_kafka_DeleteRecords_new(list.get()),
                    rd::rd_kafka_DeleteRecords_destroy,
                );
                rd::rd_kafka_DeleteRecords(call.client, &mut request.get(), 1, call.options, call.queue);
                Ok(())
            },
            |event| {
                // SAFETY: the event is this call's live result, and owns the list.
                let starts = unsafe { partition_offsets(rd::rd_kafka_DeleteRecords_result_offsets(event)) };
                Ok(starts.into_iter().map(|(partition, start)| (partition, start.map_err(worded))).collect())
            },
        )
        .map_err(worded)
    }

    /// The broker that the latest metadata named as the controller.
    pub fn controller(&self) -> Option<i32> {
        // SAFETY: the client is live.
        Some(unsafe { rd::rd_kafka_controllerid(self.client.client().native_ptr(), 0) }).filter(|&id| id >= 0)
    }
}

impl Failure {
    /// Names the `right` that was lacking, or the `action` that the cluster does not offer.
    pub(super) fn of_topic_change(self, right: &str, topic: &str, action: &str) -> Self {
        self.reworded(FailureKind::Denied, || format!("{right} is denied on topic {topic}"))
            .reworded(FailureKind::Unsupported, || format!("this cluster does not offer {action}"))
    }
}

/// One of librdkafka's accessors for the topics of a result.
type Topics =
    unsafe extern "C" fn(*const rd::rd_kafka_event_t, *mut usize) -> *mut *const rd::rd_kafka_topic_result_t;

/// # Safety
/// `event` is a live result, and `topics` is the accessor for its kind.
unsafe fn check_topics(event: *mut rd::rd_kafka_event_t, topics: Topics) -> Result<(), Failure> {
    // SAFETY: as promised by the caller; the event owns all that is read here.
    unsafe {
        array(|length| topics(event, length)).iter().try_for_each(|&topic| {
            check_code(rd::rd_kafka_topic_result_error(topic), rd::rd_kafka_topic_result_error_string(topic))
        })
    }
}

fn count(count: Option<i32>, most: i32, what: &str) -> Result<i32, Failure> {
    match count {
        None => Ok(-1),
        Some(count) if (1..=most).contains(&count) => Ok(count),
        Some(_) => Err(Failure::new(FailureKind::Invalid, format!("a topic has 1 to {most} {what}"))),
    }
}
