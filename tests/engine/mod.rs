//! The read path and the writer, called directly. Java's client says what the logs hold.

mod faults;
mod paging;
mod sinks;
mod tail;

use std::ops::ControlFlow;

use ottla::config::Connection;
use ottla::engine::{Cancel, Coverage, Direction, Edge, Ending, Engine, PageSize, Plan, Source};
use ottla::query::Query;
use ottla::record::Record;
use ottla::time::Clock;

const EVERYTHING: PageSize = PageSize { records: usize::MAX, bytes: usize::MAX };

fn engine(brokers: &str) -> Engine {
    Engine::new(Connection::new(brokers)).unwrap()
}

fn source(topic: &str, query: &str) -> Source {
    let query = Query::parse(query, &Clock::system()).unwrap();
    Source { topics: vec![topic.into()], query, ..Source::default() }
}

fn whole(engine: &Engine, source: &Source) -> Plan {
    engine.plan(source, &Edge::START, &Edge::END, &Cancel::default()).unwrap()
}

/// Pages through a plan to its end.
fn merged(engine: &Engine, plan: Plan, direction: Direction, size: PageSize) -> (Vec<Record>, Coverage) {
    let (mut merge, mut records) = (engine.merge(plan, direction), Vec::new());
    loop {
        let coverage = merge.page(size, &Cancel::default(), |step| {
            records.extend(step.records);
            ControlFlow::Continue(())
        });
        if coverage.ending != Ending::Limited {
            return (records, coverage);
        }
    }
}

fn places<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<(i32, i64)> {
    records.into_iter().map(|record| (record.partition.id, record.offset)).collect()
}
