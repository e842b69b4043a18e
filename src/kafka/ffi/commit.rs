//! Changing a group from outside it: setting and removing commits, and deleting it.
//!
//! A client on which one of these calls went unanswered must be dropped: see `never_time_out`.
//! The two removals must not go to a broker that lacks them: librdkafka 2.16 then releases a queue
//! twice, and aborts when the client is dropped. `Cluster::offers` tells.

use rdkafka::bindings as rd;

use super::call::{Call, Operation};
use super::groups::{never_time_out, only};
use super::owned::{Owned, array, c_string, check_error, partition_list, partition_offsets};
use crate::kafka::{Admin, Cancel, Failure, PerPartition};
use crate::record::Partition;

/// By the API keys of their calls.
#[derive(Clone, Copy)]
pub enum Removal {
    Group = 42,
    Commit = 47,
}

/// One of librdkafka's accessors for the groups of a result.
type Groups =
    unsafe extern "C" fn(*const rd::rd_kafka_event_t, *mut usize) -> *mut *const rd::rd_kafka_group_result_t;

impl Admin {
    /// Kafka creates a group that does not exist, so callers check the name first.
    pub fn set_commits(
        &self,
        group: &str,
        offsets: &[(Partition, i64)],
    ) -> Result<PerPartition<i64>, Failure> {
        let group = c_string(group)?;
        let list = partition_list(offsets.iter().map(|(partition, offset)| (partition, *offset)))?;
        // SAFETY: the call's parts are live, and it copies the request.
        let start = |Call { client, options, queue }| unsafe {
            let request = Owned::new(
                rd::rd_kafka_AlterConsumerGroupOffsets_new(group.as_ptr(), list.get()),
                rd::rd_kafka_AlterConsumerGroupOffsets_destroy,
            );
            rd::rd_kafka_AlterConsumerGroupOffsets(client, &mut request.get(), 1, options, queue);
        };
        let operation = Operation::RD_KAFKA_ADMIN_OP_ALTERCONSUMERGROUPOFFSETS;
        self.change_group(operation, start, rd::rd_kafka_AlterConsumerGroupOffsets_result_groups)
    }

    pub fn remove_commits(
        &self,
        group: &str,
        partitions: &[Partition],
    ) -> Result<PerPartition<i64>, Failure> {
        let group = c_string(group)?;
        let list = partition_list(partitions.iter().map(|partition| (partition, 0)))?;
        // SAFETY: the call's parts are live, and it copies the request.
        let start = |Call { client, options, queue }| unsafe {
            let request = Owned::new(
                rd::rd_kafka_DeleteConsumerGroupOffsets_new(group.as_ptr(), list.get()),
                rd::rd_kafka_DeleteConsumerGroupOffsets_destroy,
            );
            rd::rd_kafka_DeleteConsumerGroupOffsets(client, &mut request.get(), 1, options, queue);
        };
        let operation = Operation::RD_KAFKA_ADMIN_OP_DELETECONSUMERGROUPOFFSETS;
        self.change_group(operation, start, rd::rd_kafka_DeleteConsumerGroupOffsets_result_groups)
    }

    pub fn delete_group(&self, group: &str) -> Result<(), Failure> {
        let group = c_string(group)?;
        // SAFETY: the call's parts are live, and it copies the request.
        let start = |Call { client, options, queue }| unsafe {
            let request =
                Owned::new(rd::rd_kafka_DeleteGroup_new(group.as_ptr()), rd::rd_kafka_DeleteGroup_destroy);
            rd::rd_kafka_DeleteGroups(client, &mut request.get(), 1, options, queue);
        };
        self.change_group(
            Operation::RD_KAFKA_ADMIN_OP_DELETEGROUPS,
            start,
            rd::rd_kafka_DeleteGroups_result_groups,
        )
        .map(drop)
    }

    /// `start` starts `operation` for one group, and `groups` is the accessor for its result.
    fn change_group(
        &self,
        operation: Operation,
        start: impl Fn(Call),
        groups: Groups,
    ) -> Result<PerPartition<i64>, Failure> {
        let start = |call| {
            never_time_out(call);
            start(call);
            Ok(())
        };
        // SAFETY: the event is this call's live result, and owns all that is read here.
        self.call(operation, &Cancel::default(), start, |event| unsafe {
            let group = only(array(|length| groups(event, length)))?;
            check_error(rd::rd_kafka_group_result_error(group))?;
            Ok(partition_offsets(rd::rd_kafka_group_result_partitions(group)).into_iter().collect())
        })
    }
}
