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
        // It connects while the groups are listed. A failure comes up again at the first call.
        Self { client: engine.0.cluster.admin().ok(), engine }
    }

    pub fn describe(
        &mut self,
        groups: &[Arc<str>],
        cancel: &Cancel,
    ) -> Vec<Result<GroupDescription, Failure>> {
        self.ask(groups.len(), |admin| admin.describe_groups(groups, cancel))
    }

    pub fn commits(
        &mut self,
        groups: &[Arc<str>],
        partitions: Option<&[Partition]>,
        cancel: &Cancel,
    ) -> Vec<Result<PerPartition<i64>, Failure>> {
        self.ask(groups.len(), |admin| admin.committed_offsets(groups, partitions, cancel))
    }

    /// Makes any one call to a coordinator.
    pub fn once<T: Clone>(&mut self, call: impl Fn(&Admin) -> Result<T, Failure>) -> Result<T, Failure> {
        self.ask(1, |admin| vec![call(admin)]).remove(0)
    }

    fn ask<T: Clone>(
        &mut self,
        count: usize,
        calls: impl Fn(&Admin) -> Vec<Result<T, Failure>>,
    ) -> Vec<Result<T, Failure>> {
        let client = match self.client.take().map_or_else(|| self.engine.0.cluster.admin(), Ok) {
            Ok(client) => client,
            Err(failure) => return vec![Err(failure); count],
        };
        // A new cluster's first group call meets a busy coordinator, and so does one after a restart.
        let is_busy =
            |answer: &Result<T, Failure>| answer.as_ref().is_err_and(|why| why.kind == FailureKind::Busy);
        let (mut answers, mut pause) = (calls(&client), FIRST_RETRY);
        while answers.iter().any(is_busy) && pause < self.engine.connection().timeout / 2 {
            std::thread::sleep(pause);
            (answers, pause) = (calls(&client), pause * 2);
        }
        let unanswered =
            |failure: &Failure| matches!(failure.kind, FailureKind::Unreachable | FailureKind::Cancelled);
        if !answers.iter().any(|answer| answer.as_ref().is_err_and(unanswered)) {
            self.client = Some(client);
        }
        answers
    }
}
