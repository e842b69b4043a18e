//! Asking the partitions' leaders for offsets.

use rdkafka::bindings as rd;

use super::call::{Call, Operation};
use super::owned::{array, partition_list, partition_offset};
use crate::kafka::{Admin, Cancel, Failure, FailureKind, PerPartition};
use crate::record::Partition;

/// librdkafka merges a call's answers in quadratic time.
const PARTITIONS_A_CALL: usize = 500;
/// What librdkafka leaves, with no error, where a leader did not answer.
const UNANSWERED: i64 = -1001;

#[derive(Clone, Copy)]
pub enum Wanted {
    Start,
    Stable,
    End,
    /// The first record at or after a time; -1 where there is none.
    At(i64),
}

impl Admin {
    /// Each of the `wanted` offsets, with an entry for every one of `partitions`.
    pub(in crate::kafka) fn list_offsets<const N: usize>(
        &self,
        partitions: &[Partition],
        wanted: [Wanted; N],
        cancel: &Cancel,
    ) -> [PerPartition<i64>; N] {
        let calls: Vec<(usize, &[Partition])> = partitions
            .chunks(PARTITIONS_A_CALL)
            .flat_map(|chunk| (0..N).map(move |which| (which, chunk)))
            .collect();
        let replies = self.call_each(
            Operation::RD_KAFKA_ADMIN_OP_LISTOFFSETS,
            &calls,
            cancel,
            |&(which, chunk), call| ask(call, chunk, wanted[which]),
            |_, event| Ok(answers(event)),
        );

        let cause = self.fault().map(|fault| format!(": {fault}")).unwrap_or_default();
        let unanswered =
            Failure::new(FailureKind::Unreachable, format!("the partition's leader did not answer{cause}"));
        let mut all = [const { PerPartition::new() }; N];
        for ((which, chunk), reply) in calls.into_iter().zip(replies) {
            for partition in chunk {
                let offset = match reply.as_ref().map(|answers| answers.get(partition)) {
                    Ok(None | Some(Ok(UNANSWERED))) => Err(unanswered.clone()),
                    Ok(Some(answer)) => answer.clone(),
                    Err(failure) => Err(failure.clone()),
                };
                all[which].insert(partition.clone(), offset);
            }
        }
        all
    }
}

fn ask(call: Call, partitions: &[Partition], wanted: Wanted) -> Result<(), Failure> {
    let specification = match wanted {
        Wanted::Start => -2,
        Wanted::Stable | Wanted::End => -1,
        Wanted::At(time) => time.max(0),
    };
    let list = partition_list(partitions.iter().map(|partition| (partition, specification)))?;
    // SAFETY: the call's parts are live, and it copies the list. A valid level gives no error to free.
    unsafe {
        if matches!(wanted, Wanted::Stable) {
            let committed = rd::rd_kafka_IsolationLevel_t::RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED;
            rd::rd_kafka_AdminOptions_set_isolation_level(call.options, committed);
        }
        rd::rd_kafka_ListOffsets(call.client, list.get(), call.options, call.queue);
    }
    Ok(())
}

fn answers(event: *mut rd::rd_kafka_event_t) -> PerPartition<i64> {
    // SAFETY: the event is the live result of `ListOffsets`, and owns all that is read here.
    unsafe {
        let result = rd::rd_kafka_event_ListOffsets_result(event);
        (array(|length| rd::rd_kafka_ListOffsets_result_infos(result, length)).iter())
            .map(|&info| partition_offset(rd::rd_kafka_ListOffsetsResultInfo_topic_partition(info)))
            .collect()
    }
}
