//! Setting a group's committed offsets from outside the group.

use rdkafka::bindings as rd;

use super::call::Operation;
use super::owned::{Owned, array, c_string, check_error, partition_list, partition_offsets};
use crate::kafka::{Admin, Cancel, Failure, PerPartition};
use crate::record::Partition;

impl Admin {
    /// Kafka creates a group that does not exist, so callers check the name first.
    pub fn commit(&self, group: &str, offsets: &[(Partition, i64)]) -> Result<PerPartition<i64>, Failure> {
        let group = c_string(group)?;
        let list = partition_list(offsets.iter().map(|(partition, offset)| (partition, *offset)))?;
        self.call(
            Operation::RD_KAFKA_ADMIN_OP_ALTERCONSUMERGROUPOFFSETS,
            &Cancel::default(),
            // SAFETY: the call's parts are live, and it copies the request.
            |call| unsafe {
                let request = Owned::new(
                    rd::rd_kafka_AlterConsumerGroupOffsets_new(group.as_ptr(), list.get()),
                    rd::rd_kafka_AlterConsumerGroupOffsets_destroy,
                );
                rd::rd_kafka_AlterConsumerGroupOffsets(
                    call.client,
                    &mut request.get(),
                    1,
                    call.options,
                    call.queue,
                );
                Ok(())
            },
            // SAFETY: the event is this call's live result, and owns all that is read here.
            |event| unsafe {
                let result = rd::rd_kafka_event_AlterConsumerGroupOffsets_result(event);
                let mut committed = PerPartition::new();
                for &group in
                    array(|length| rd::rd_kafka_AlterConsumerGroupOffsets_result_groups(result, length))
                {
                    check_error(rd::rd_kafka_group_result_error(group))?;
                    committed.extend(partition_offsets(rd::rd_kafka_group_result_partitions(group)));
                }
                Ok(committed)
            },
        )
    }
}
