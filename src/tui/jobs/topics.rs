//! The jobs behind the topic list. Each waits longer between rounds where a round is costly.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::Worker;
use crate::engine::{Bounds, Failure, FailureKind, PerPartition, TopicInfo};
use crate::record::Partition;
use crate::time;
use crate::tui::request::{Reading, Reply};

const SECOND: Duration = Duration::from_secs(1);

/// Lets a list that is being scrolled or filtered come to rest.
const GAUGE_DELAY: Duration = Duration::from_millis(60);

pub fn list(worker: &Worker) -> ControlFlow<()> {
    let mut is_first = true;
    loop {
        let began = Instant::now();
        let topics = worker.engine.topics(&worker.cancel);
        // The first round's time is mostly that of connecting.
        let cost = if std::mem::take(&mut is_first) { Duration::ZERO } else { began.elapsed() };
        let rest = if topics.is_ok() { (cost * 50).clamp(3 * SECOND, 30 * SECOND) } else { SECOND };
        worker.reply(Reply::Topics(topics))?;
        worker.pause(rest)?;
    }
}

pub fn gauge(worker: &Worker, topics: &[TopicInfo]) -> ControlFlow<()> {
    worker.pause(GAUGE_DELAY)?;
    let mut may_be_denied = true;
    loop {
        let began = Instant::now();
        let bounds = worker.engine.bounds(topics, &worker.cancel);
        let at = time::now();
        let mut readings: Vec<_> =
            topics.iter().map(|topic| (topic.name.clone(), reading(topic, &bounds, at))).collect();
        if may_be_denied {
            // Offsets need only Describe, so they do not show this. The later entry wins.
            let denied = worker.engine.unreadable(topics, &bounds, &worker.cancel);
            may_be_denied = !denied.is_empty();
            let failure = Failure::new(FailureKind::Denied, "Read is denied");
            readings.extend(denied.into_iter().map(|name| (name.into(), Err(failure.clone()))));
        }
        let rest = (began.elapsed() * 4).clamp(SECOND, 5 * SECOND);
        worker.reply(Reply::Gauges(readings))?;
        worker.pause(rest)?;
    }
}

/// Fails only if no partition answered.
pub fn reading(topic: &TopicInfo, bounds: &PerPartition<Bounds>, at: i64) -> Result<Reading, Failure> {
    let mut reading = Reading { at, span: 0, end: 0, held_back: 0, answered: 0, partial: false };
    let mut failure = topic.failure.as_ref();
    for partition in &topic.partitions {
        match bounds.get(&Partition::new(topic.name.clone(), partition.id)) {
            Some(Ok(bounds)) => {
                reading.span += bounds.end - bounds.start;
                reading.end += bounds.end;
                reading.held_back += bounds.end - bounds.stable;
                reading.answered += 1;
            }
            Some(Err(error)) => failure = Some(error),
            None => {}
        }
    }
    reading.partial = reading.answered < topic.partitions.len();
    failure.filter(|_| reading.answered == 0).cloned().map_or(Ok(reading), Err)
}
