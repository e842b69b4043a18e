//! The scan behind the Insights page.

use std::ops::ControlFlow;

use super::Worker;
use crate::engine::stats::Question;
use crate::engine::{Control, Edge, Source};
use crate::tui::insights::News;
use crate::tui::request::Reply;

pub fn run(worker: &Worker, source: &Source, question: &Question) -> ControlFlow<()> {
    let reply = |news| worker.reply(Reply::Insights(news));
    let plan = match worker.engine.plan(source, &Edge::START, &Edge::END, &worker.cancel) {
        Ok(plan) => plan,
        Err(failure) => return reply(News::Failed(failure)),
    };
    let control = Control::new(worker.cancel.clone());
    let mut watch = |stats| _ = reply(News::SoFar(Box::new(stats), control.progress()));
    let (stats, coverage) = worker.engine.stats(&plan, question, &control, Some(&mut watch));
    reply(News::Ended { stats: Box::new(stats), coverage, held_back: plan.held_back })
}
