//! How many records a move passes over. Offsets are not counts: markers and compaction leave gaps.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::thread;
use std::time::{Duration, Instant};

use super::{Count, Effect, Move};
use crate::engine::{Bounds, Cancel, Control, Edge, Ending, Engine, PerPartition, Source};
use crate::record::Partition;

/// The most that is read, and for how long, to turn "up to" into a number.
const MOST_OFFSETS: i64 = 50_000;
const MOST_TIME: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(20);

type Spans = BTreeMap<Partition, Range<i64>>;

/// Makes a move of each partition with its commits before and after.
pub(super) fn moves(
    engine: &Engine,
    commits: Vec<(Partition, Option<i64>, Option<i64>)>,
    bounds: &PerPartition<Bounds>,
    cancel: &Cancel,
) -> Vec<Move> {
    let log = |partition: &Partition| bounds.get(partition)?.as_ref().ok();
    let span = |partition: &Partition, before: i64, after: i64| {
        let within = |offset: i64| log(partition).map_or(offset, |log| offset.clamp(log.start, log.end));
        within(before.min(after))..within(before.max(after))
    };
    let mut readable: Vec<_> = (commits.iter())
        .filter_map(|(partition, before, after)| {
            Some((partition.clone(), span(partition, (*before)?, (*after)?)))
        })
        .filter(|(partition, span)| {
            !span.is_empty() && log(partition).is_some_and(|log| span.end <= log.stable)
        })
        .collect();
    readable.sort_by_key(|(_, span)| span.end - span.start);
    let mut budget = MOST_OFFSETS;
    let cheap = readable.into_iter().take_while(|(_, span)| {
        budget -= span.end - span.start;
        budget >= 0
    });
    let counted = count(engine, &cheap.collect(), cancel).unwrap_or_default();

    let effect = |partition: &Partition, before, after| match (before, after) {
        _ if before == after => Effect::Stays,
        (Some(before), Some(after)) => {
            let span = span(partition, before, after);
            let at_most = Count { records: span.end - span.start, exact: span.is_empty() };
            let count = counted.get(partition).map_or(at_most, |&records| Count { records, exact: true });
            if after > before { Effect::Skips(count) } else { Effect::Rereads(count) }
        }
        _ => Effect::Unknown,
    };
    (commits.into_iter())
        .map(|(partition, before, after)| Move {
            effect: effect(&partition, before, after),
            partition,
            before,
            after,
        })
        .collect()
}

/// The committed records in each span that could be read whole.
fn count(engine: &Engine, spans: &Spans, cancel: &Cancel) -> Option<BTreeMap<Partition, i64>> {
    if spans.is_empty() {
        return None;
    }
    let topics: BTreeSet<_> = spans.keys().map(|partition| partition.topic.to_string()).collect();
    let source = Source { topics: topics.into_iter().collect(), ..Source::default() };
    let edge = |side: fn(&Range<i64>) -> i64| {
        Edge::Cursors(spans.iter().map(|(partition, span)| (partition.clone(), side(span))).collect())
    };
    let plan = engine.plan(&source, &edge(|span| span.start), &edge(|span| span.end), cancel).ok()?;

    let (control, started) = (Control::default(), Instant::now());
    let (tallies, coverage) = thread::scope(|scope| {
        scope.spawn(|| {
            while control.cancel.sleep(GLANCE) && !cancel.is_cancelled() && started.elapsed() < MOST_TIME {}
            control.cancel.cancel();
        });
        let _done = control.cancel.clone().on_drop();
        engine.fold(&plan, &control, BTreeMap::<Partition, i64>::new, |tally, record| {
            *tally.entry(record.partition.clone()).or_default() += 1;
        })
    });
    let holed: BTreeSet<_> = coverage.gaps.iter().map(|gap| &gap.partition).collect();
    let whole = spans.keys().filter(|partition| !holed.contains(partition));
    let total = |partition: &Partition| tallies.iter().filter_map(|tally| tally.get(partition)).sum();
    (coverage.ending != Ending::Cancelled)
        .then(|| whole.map(|partition| (partition.clone(), total(partition))).collect())
}
