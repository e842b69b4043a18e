//! The steps of changing a group's offsets.

use std::sync::Arc;

use super::Worker;
use crate::config::store::Store;
use crate::engine::Engine;
use crate::engine::offsets::{OffsetPlan, Refusal};
use crate::tui::request::{GroupEdit, OffsetNews};

pub fn plan(worker: &Worker, edit: &GroupEdit) -> OffsetNews {
    let store = Store::from_environment();
    let planned = worker.engine.plan_offsets(&edit.group, &edit.change, &store, &worker.cancel);
    OffsetNews::Planned(planned.map(|mut plan| {
        // A change names the same partition numbers in all its topics, which marks need not.
        plan.moves.retain(|step| edit.only.is_empty() || edit.only.contains(&step.partition));
        Box::new(plan)
    }))
}

pub fn await_empty(worker: &Worker, group: &Arc<str>) -> OffsetNews {
    OffsetNews::Emptied(worker.engine.wait_until_empty(group, &worker.cancel))
}

pub fn apply(engine: &Engine, plan: &OffsetPlan) -> OffsetNews {
    let writer = engine.writer().map_err(Refusal::from);
    OffsetNews::Applied(writer.and_then(|writer| writer.apply_offsets(plan, &Store::from_environment())))
}
