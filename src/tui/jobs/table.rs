//! The job behind the table view. It owns the table, keeps it live, and sends the rows in sight.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Worker;
use crate::engine::latest::{DEFAULT_MEBIBYTES, Latest};
use crate::engine::{Cancel, Control, Failure, Live, Source};
use crate::tui::request::{Flow, Reply, Side};
use crate::tui::stream::{Sheet, TableNews, Wish};

const GLANCE: Duration = Duration::from_millis(15);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// The least time between two sheets that only new records call for.
const REFRESH: Duration = Duration::from_millis(250);

pub fn run(worker: &Worker, source: &Source, wish: &Mutex<Wish>) -> ControlFlow<()> {
    while !worker.cancel.is_cancelled() {
        if let Err(failure) = keep(worker, source, wish) {
            return tell(worker, TableNews::Failed(failure));
        }
    }
    Break(())
}

fn tell(worker: &Worker, news: TableNews) -> ControlFlow<()> {
    worker.reply(Reply::Stream(Side::Newer, Flow::Table(news)))
}

/// Returns when cancelled, or when the log was cut or made anew, so that the table must be read again.
fn keep(worker: &Worker, source: &Source, wish: &Mutex<Wish>) -> Result<(), Failure> {
    let Worker { engine, cancel, .. } = worker;
    let (table, control) = (Latest::within(DEFAULT_MEBIBYTES), Control::new(cancel.clone()));
    let plan = engine.plan_latest(source, cancel)?;
    let coverage = thread::scope(|scope| {
        let (done, control) = (Cancel::default(), &control);
        let _stop = done.clone().on_drop();
        scope.spawn(move || {
            while tell(worker, TableNews::Reading(control.progress())).is_continue()
                && done.sleep(PROGRESS_INTERVAL)
            {}
        });
        engine.fill_latest(&plan, control, &table)
    })?;

    let (has_changed, stalls) = (AtomicBool::new(false), Mutex::new(BTreeMap::new()));
    let follow = |live| {
        let flow = match live {
            Live::Records { records, .. } => records.iter().try_for_each(|record| table.put(&record.view())),
            Live::Gap(_) | Live::Renewed(_) => Break(()),
            Live::Resumed(partition) => {
                stalls.lock().remove(&partition);
                Continue(())
            }
            Live::Stalled(gap) => {
                stalls.lock().insert(gap.partition.clone(), gap);
                Continue(())
            }
        };
        has_changed.store(true, Ordering::Release);
        flow
    };
    thread::scope(|scope| {
        let tail = scope.spawn(|| engine.tail(&source.unfiltered(), plan.ends(), cancel, follow));
        let (mut served, mut due) = (None, Instant::now());
        while !tail.is_finished() && cancel.sleep(GLANCE) {
            let (wish, started) = (wish.lock().clone(), Instant::now());
            if served != Some(wish.serial) || started >= due && has_changed.swap(false, Ordering::Acquire) {
                let gaps = coverage.gaps.iter().chain(stalls.lock().values()).cloned().collect();
                let sheet = Sheet { ends: plan.ends(), gaps, ..Sheet::of(&table, &wish) };
                // A large table is looked over less often, which leaves the tail time to write to it.
                (served, due) = (Some(wish.serial), Instant::now() + REFRESH.max(started.elapsed() * 4));
                _ = tell(worker, TableNews::Sheet(Box::new(sheet)));
            }
        }
        tail.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    table.check_room()
}
