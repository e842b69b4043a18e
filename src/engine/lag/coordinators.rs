//! The client that asks group coordinators.
//!
//! A call that is given up on stays inside librdkafka until its coordinator returns, and must not
//! be left to time out there (see `kafka/ffi/groups.rs`). So these calls have a client of their
//! own, which is dropped, and they with it, whenever one goes unanswered.

use std::sync::Arc;
use std::time::Duration;

use crate::engine::{Cancel, Engine, Failure, FailureKind, PerPartition};
use crate::kafka::{Admin, GroupDescription};
use crate::record::Partition;

const FIRST_RETRY: Duration = Duration::from_millis(100);

pub(in crate::engine) struct Coordinators {
    engine: Engine,
    client: Option<Admin>,
}

impl Coordinators {
    pub fn new(engine: Engine) -> Self {
        Self { engine, client: None }
    }

    pub fn describe(
        &mut self,
        groups: &[Arc<str>],
        cancel: &Cancel,
    ) -> Vec<Result<GroupDescription, Failure>> {
        self.ask(groups, |admin| admin.describe_groups(groups, cancel))
    }

    pub fn commits(
        &mut self,
        groups: &[Arc<str>],
        partitions: Option<&[Partition]>,
        cancel: &Cancel,
    ) -> Vec<Result<PerPartition<i64>, Failure>> {
        self.ask(groups, |admin| admin.committed_offsets(groups, partitions, cancel))
    }

    /// Makes any one call to the coordinator of `group`.
    pub fn once<T: Clone>(
        &mut self,
        group: &str,
        call: impl Fn(&Admin) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.ask(&[group.into()], |admin| vec![call(admin)]).remove(0)
    }

    fn ask<T: Clone>(
        &mut self,
        groups: &[Arc<str>],
        calls: impl Fn(&Admin) -> Vec<Result<T, Failure>>,
    ) -> Vec<Result<T, Failure>> {
        let Some(first) = groups.first() else { return Vec::new() };
        let mut pause = FIRST_RETRY;
        loop {
            let client = match self.client.take().map_or_else(|| self.engine.0.cluster.group_admin(first), Ok)
            {
                Ok(client) => client,
                Err(failure) => return vec![Err(failure); groups.len()],
            };
            let answers = calls(&client);
            let met = |kind: FailureKind| {
                answers.iter().any(|answer| answer.as_ref().is_err_and(|why| why.kind == kind))
            };
            // A new cluster's first group call meets a busy coordinator, and so does one after a
            // restart. The client would go on asking a coordinator that has moved.
            let is_busy = met(FailureKind::Busy);
            if !(is_busy || met(FailureKind::Unreachable) || met(FailureKind::Cancelled)) {
                self.client = Some(client);
            }
            if !is_busy || pause >= self.engine.connection().timeout / 2 {
                return answers;
            }
            std::thread::sleep(pause);
            pause *= 2;
        }
    }
}
