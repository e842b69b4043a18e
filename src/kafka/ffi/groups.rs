//! Consumer groups: listing, describing and committed offsets.
//!
//! Each group gets a call of its own, so that one that fails takes no other with it.
//! A client on which a call to a coordinator went unanswered must be dropped: see `never_time_out`.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use rdkafka::bindings::{
    self as rd, rd_kafka_consumer_group_state_t as State, rd_kafka_consumer_group_type_t as Type,
};

use super::call::{Call, Operation};
use super::owned::{Owned, array, c_string, check_error, partition_list, partition_offsets, string};
use crate::kafka::{Admin, Cancel, Failure, FailureKind, PerPartition};
use crate::record::Partition;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GroupList {
    pub names: BTreeSet<Arc<str>>,
    /// Those without members, of which describing would tell no more than this.
    pub empty: BTreeMap<Arc<str>, GroupDescription>,
    /// Why some broker's groups are missing.
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupDescription {
    pub state: GroupState,
    /// `classic` or `consumer`, as in the setting `group.protocol`.
    pub protocol: Option<&'static str>,
    /// In order of client and id.
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupState {
    Stable,
    Rebalancing,
    Empty,
    /// Also the state of a group that never existed.
    Dead,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub id: String,
    /// Its `group.instance.id`, or else its `client.id`.
    pub client: String,
    pub host: String,
    pub assignment: Vec<Partition>,
}

impl GroupState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stable => "stable",
            Self::Rebalancing => "rebalancing",
            Self::Empty => "empty",
            Self::Dead => "dead",
        }
    }
}

impl Member {
    /// The start of the random part of the id, which tells apart members that run the same client.
    pub fn tag(&self) -> &str {
        let random = self.id.strip_prefix(&self.client).and_then(|rest| rest.strip_prefix('-'));
        let random = random.unwrap_or(&self.id);
        &random[..random.floor_char_boundary(6)]
    }
}

impl Admin {
    /// The consumer groups that the user may describe. Connect and share groups are left out.
    pub fn list_groups(&self, cancel: &Cancel) -> Result<GroupList, Failure> {
        let start = |call: Call| {
            // SAFETY: the call's parts are live.
            unsafe { rd::rd_kafka_ListConsumerGroups(call.client, call.options, call.queue) };
            Ok(())
        };
        self.call(Operation::RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPS, cancel, start, listing).map_err(
            |failure| {
                failure
                    .reworded(FailureKind::Unsupported, || "this cluster does not list its groups".to_owned())
            },
        )
    }

    pub fn describe_groups(
        &self,
        groups: &[Arc<str>],
        cancel: &Cancel,
    ) -> Vec<Result<GroupDescription, Failure>> {
        let start = |group: &Arc<str>, call: Call| {
            let group = c_string(group)?;
            never_time_out(call);
            // SAFETY: the call's parts are live, and it copies the name.
            unsafe {
                rd::rd_kafka_DescribeConsumerGroups(
                    call.client,
                    &mut group.as_ptr(),
                    1,
                    call.options,
                    call.queue,
                );
            }
            Ok(())
        };
        let operation = Operation::RD_KAFKA_ADMIN_OP_DESCRIBECONSUMERGROUPS;
        self.call_each(operation, groups, cancel, start, |_, event| description(event))
    }

    /// Each group's commits on `partitions`, or with `None` on every topic that the user may see.
    /// A partition with no commit has no entry.
    pub fn committed_offsets(
        &self,
        groups: &[Arc<str>],
        partitions: Option<&[Partition]>,
        cancel: &Cancel,
    ) -> Vec<Result<PerPartition<i64>, Failure>> {
        if partitions.is_some_and(<[_]>::is_empty) {
            return vec![Ok(PerPartition::new()); groups.len()];
        }
        self.ask_commits(groups, partitions, cancel, |list| {
            // SAFETY: the list is null or live.
            let offsets = unsafe { partition_offsets(list) };
            // A negative offset stands for no commit.
            offsets.into_iter().filter(|(_, offset)| !matches!(offset, Ok(..0))).collect()
        })
    }

    /// The partitions on which the group's commit cannot be seen to have `metadata`.
    pub fn commits_without(
        &self,
        metadata: &str,
        group: &Arc<str>,
        cancel: &Cancel,
    ) -> Result<Vec<Partition>, Failure> {
        // SAFETY: the list is null or live, and each element's metadata has the size that it gives.
        let read = |list: *const rd::rd_kafka_topic_partition_list_t| unsafe {
            let has_it = |index: usize| {
                let element = &*(*list).elems.add(index);
                element.metadata_size == metadata.len()
                    && std::slice::from_raw_parts(element.metadata.cast::<u8>(), metadata.len())
                        == metadata.as_bytes()
            };
            (partition_offsets(list).into_iter().enumerate())
                .filter(|(index, (_, offset))| !matches!(offset, Ok(..0)) && !has_it(*index))
                .map(|(_, (partition, _))| partition)
                .collect()
        };
        self.ask_commits(std::slice::from_ref(group), None, cancel, read).remove(0)
    }

    /// `read` gets each group's list of commits, which is null or live.
    fn ask_commits<T: Clone>(
        &self,
        groups: &[Arc<str>],
        partitions: Option<&[Partition]>,
        cancel: &Cancel,
        read: impl Fn(*const rd::rd_kafka_topic_partition_list_t) -> T,
    ) -> Vec<Result<T, Failure>> {
        let start = |group: &Arc<str>, call: Call| {
            let group = c_string(group)?;
            never_time_out(call);
            let list = partitions.map(|all| partition_list(all.iter().map(|one| (one, 0)))).transpose()?;
            let list = list.as_ref().map_or(null(), |list| list.get().cast_const());
            // SAFETY: the call's parts and any list are live, and it copies the request.
            unsafe {
                let request = Owned::new(
                    rd::rd_kafka_ListConsumerGroupOffsets_new(group.as_ptr(), list),
                    rd::rd_kafka_ListConsumerGroupOffsets_destroy,
                );
                rd::rd_kafka_ListConsumerGroupOffsets(
                    call.client,
                    &mut request.get(),
                    1,
                    call.options,
                    call.queue,
                );
            }
            Ok(())
        };
        let operation = Operation::RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS;
        self.call_each(operation, groups, cancel, start, |_, event| commits(event).map(&read))
    }
}

/// If a call times out while its coordinator is away, librdkafka 2.16 frees it twice on the
/// coordinator's return, and aborts. So it gets the longest time that is allowed, and the waiting
/// side alone gives up.
pub(super) fn never_time_out(call: Call) {
    // SAFETY: the options are live.
    unsafe { rd::rd_kafka_AdminOptions_set_request_timeout(call.options, 3_600_000, null_mut(), 0) };
}

fn listing(event: *mut rd::rd_kafka_event_t) -> Result<GroupList, Failure> {
    // SAFETY: the event is the live result of `ListConsumerGroups`, and owns all that is read here.
    let list = unsafe {
        let result = rd::rd_kafka_event_ListConsumerGroups_result(event);
        let groups = array(|length| rd::rd_kafka_ListConsumerGroups_result_valid(result, length));
        let errors = array(|length| rd::rd_kafka_ListConsumerGroups_result_errors(result, length));
        let failure = errors.iter().find_map(|&error| check_error(error).err());
        let mut list = GroupList { failure, ..GroupList::default() };
        for &group in groups {
            let name: Arc<str> = string(rd::rd_kafka_ConsumerGroupListing_group_id(group)).into();
            if rd::rd_kafka_ConsumerGroupListing_state(group) == State::RD_KAFKA_CONSUMER_GROUP_STATE_EMPTY {
                // Only a broker that has just the classic protocol leaves the type out.
                let protocol = protocol(rd::rd_kafka_ConsumerGroupListing_type(group)).or(Some("classic"));
                let description =
                    GroupDescription { state: GroupState::Empty, protocol, members: Vec::new() };
                list.empty.insert(Arc::clone(&name), description);
            }
            list.names.insert(name);
        }
        list
    };
    match list.failure {
        Some(failure) if list.names.is_empty() => Err(failure),
        _ => Ok(list),
    }
}

fn description(event: *mut rd::rd_kafka_event_t) -> Result<GroupDescription, Failure> {
    // SAFETY: the event is the live result of `DescribeConsumerGroups`, and owns all that is read here.
    unsafe {
        let result = rd::rd_kafka_event_DescribeConsumerGroups_result(event);
        let group = only(array(|length| rd::rd_kafka_DescribeConsumerGroups_result_groups(result, length)))?;
        check_error(rd::rd_kafka_ConsumerGroupDescription_error(group))?;
        let state = match rd::rd_kafka_ConsumerGroupDescription_state(group) {
            State::RD_KAFKA_CONSUMER_GROUP_STATE_STABLE => GroupState::Stable,
            State::RD_KAFKA_CONSUMER_GROUP_STATE_EMPTY => GroupState::Empty,
            State::RD_KAFKA_CONSUMER_GROUP_STATE_DEAD => GroupState::Dead,
            // librdkafka calls the consumer protocol's Assigning and Reconciling unknown.
            _ => GroupState::Rebalancing,
        };
        let protocol = protocol(rd::rd_kafka_ConsumerGroupDescription_type(group));
        let mut members: Vec<_> = (0..rd::rd_kafka_ConsumerGroupDescription_member_count(group))
            .map(|index| member(rd::rd_kafka_ConsumerGroupDescription_member(group, index)))
            .collect();
        members.sort_by(|a, b| (&a.client, &a.id).cmp(&(&b.client, &b.id)));
        Ok(GroupDescription { state, protocol, members })
    }
}

fn protocol(kind: Type) -> Option<&'static str> {
    match kind {
        Type::RD_KAFKA_CONSUMER_GROUP_TYPE_CLASSIC => Some("classic"),
        Type::RD_KAFKA_CONSUMER_GROUP_TYPE_CONSUMER => Some("consumer"),
        _ => None,
    }
}

/// # Safety
/// `member` is live.
unsafe fn member(member: *const rd::rd_kafka_MemberDescription_t) -> Member {
    // SAFETY: as promised by the caller; the accessors pass a missing part on as null.
    unsafe {
        let instance = string(rd::rd_kafka_MemberDescription_group_instance_id(member));
        let assigned =
            rd::rd_kafka_MemberAssignment_partitions(rd::rd_kafka_MemberDescription_assignment(member));
        Member {
            id: string(rd::rd_kafka_MemberDescription_consumer_id(member)),
            client: if instance.is_empty() {
                string(rd::rd_kafka_MemberDescription_client_id(member))
            } else {
                instance
            },
            host: string(rd::rd_kafka_MemberDescription_host(member)).trim_start_matches('/').to_owned(),
            assignment: partition_offsets(assigned).into_iter().map(|(partition, _)| partition).collect(),
        }
    }
}

fn commits(event: *mut rd::rd_kafka_event_t) -> Result<*const rd::rd_kafka_topic_partition_list_t, Failure> {
    // SAFETY: the event is the live result of `ListConsumerGroupOffsets`, and owns all that is read here.
    unsafe {
        let result = rd::rd_kafka_event_ListConsumerGroupOffsets_result(event);
        let group =
            only(array(|length| rd::rd_kafka_ListConsumerGroupOffsets_result_groups(result, length)))?;
        check_error(rd::rd_kafka_group_result_error(group))?;
        Ok(rd::rd_kafka_group_result_partitions(group))
    }
}

pub(super) fn only<T: Copy>(groups: &[T]) -> Result<T, Failure> {
    groups
        .first()
        .copied()
        .ok_or_else(|| Failure::new(FailureKind::Other, "the broker's answer left the group out"))
}
