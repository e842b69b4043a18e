//! The jobs behind the record stream: paging and the tail.

use std::ops::ControlFlow;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use super::Worker;
use crate::engine::{Cursors, Edge, Ending, Failure, Plan, Source};
use crate::time::Point;
use crate::tui::request::{Flow, Paging, Reply, Side};

/// Reads a page, and another each time that one is wanted. The merge stays alive in between.
pub fn page(worker: &Worker, paging: &Paging, wanted: &Receiver<()>) -> ControlFlow<()> {
    let Paging { source, side, from, size, delay } = paging;
    let reply = |flow| worker.reply(Reply::Stream(*side, flow));
    worker.pause(*delay)?;
    let planned = match side {
        Side::Older => worker.engine.plan(source, &Edge::START, from, &worker.cancel),
        Side::Newer => plan_newer(worker, source, from),
    };
    let plan = match planned {
        Ok(plan) => plan,
        Err(failure) => return reply(Flow::Failed(failure)),
    };
    let boundary = if *side == Side::Older { plan.ends() } else { starts(&plan) };
    reply(Flow::Planned { boundary, held_back: plan.held_back })?;
    let mut merge = worker.engine.merge(plan, side.direction());
    loop {
        let coverage = merge.page(*size, &worker.cancel, |step| reply(Flow::Step(step)));
        let has_more = coverage.ending == Ending::Limited;
        reply(Flow::PageEnd(coverage))?;
        if !has_more || wanted.recv().is_err() {
            return ControlFlow::Break(());
        }
    }
}

/// A time only finds the place. As a filter it would hide later records that carry earlier times.
fn plan_newer(worker: &Worker, source: &Source, from: &Edge) -> Result<Plan, Failure> {
    let plan_from = |from: &Edge| worker.engine.plan(source, from, &Edge::END, &worker.cancel);
    let plan = plan_from(from)?;
    if matches!(from, Edge::At(Point::Time(_))) { plan_from(&Edge::Cursors(starts(&plan))) } else { Ok(plan) }
}

/// A partition that failed has only an end, which marks it as unknown.
fn starts(plan: &Plan) -> Cursors {
    plan.ends().into_iter().chain(plan.starts()).collect()
}

pub fn tail(worker: &Worker, source: &Source, from: Cursors, delay: Duration) -> ControlFlow<()> {
    let reply = |flow| worker.reply(Reply::Stream(Side::Newer, flow));
    worker.pause(delay)?;
    match worker.engine.tail(source, from, &worker.cancel, |live| reply(Flow::Live(live))) {
        Ok(()) => ControlFlow::Break(()),
        Err(failure) => reply(Flow::Failed(failure)),
    }
}
