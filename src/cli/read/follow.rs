//! `--follow`: going on with new records, through outages too.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use anyhow::Result;

use super::Read;
use crate::cli::Context;
use crate::cli::console::notice;
use crate::engine::{Cursors, Engine, FailureKind, Link, Live};
use crate::registry::Registry;
use crate::text::{counted, grouped};
use crate::time::Point;

impl Read<'_> {
    pub(super) fn follow(&mut self, ends: Cursors, from: Point) -> Result<()> {
        let Context { engine, cancel, .. } = self.context;
        report_outages(engine);
        let (mut printed, mut seen, mut left) = (Ok(()), 0, self.left());
        let mut readable: BTreeSet<_> = ends.keys().cloned().collect();
        let (mut registry, mut stalled) = (engine.registry(), BTreeSet::new());
        engine.tail(&self.source, ends, cancel, |live| {
            if let Some(failure) = registry.and_then(Registry::last_failure) {
                notice(format_args!("Some records are not decoded: {failure}"));
                registry = None;
            }
            match live {
                Live::Records { mut records, scanned, .. } => {
                    // `--from` may lie beyond what the topic held at the start.
                    records.retain(|record| match from {
                        Point::Offset(first) => record.offset >= first,
                        Point::Time(first) => record.timestamp.is_some_and(|time| time >= first),
                        Point::Start | Point::End => true,
                    });
                    records.truncate(left);
                    left -= records.len();
                    seen += scanned;
                    self.matches += records.len() as u64;
                    printed = self.printer.print(&records);
                }
                Live::Gap(gap) => {
                    self.gaps += 1;
                    notice(format_args!("Not read: {gap}"));
                }
                Live::Resumed(partition) => {
                    stalled.remove(&partition);
                    notice(format_args!("Reading {partition} again."));
                }
                // A gap for each partition says so.
                Live::Renewed(_) => {}
                Live::Stalled(gap) => {
                    stalled.insert(gap.partition.clone());
                    notice(format_args!("Not read: {gap}"));
                    // An outage passes, but with Read denied everywhere there is nothing to wait for.
                    if gap.failure.kind == FailureKind::Denied
                        && readable.remove(&gap.partition)
                        && readable.is_empty()
                    {
                        return ControlFlow::Break(());
                    }
                }
            }
            if printed.is_ok() && left > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        printed?;
        self.gaps += stalled.len();
        if left == 0 {
            return Ok(());
        }
        self.pipe.check()?;
        notice(format_args!(
            "Stopped following after {}; {} printed in all.",
            counted(seen as i64, "new record"),
            grouped(self.matches as i64)
        ));
        Ok(())
    }
}

/// From now on, says when the cluster is lost and found, so that an outage never looks like a quiet topic.
pub fn report_outages(engine: &Engine) {
    let mut link = engine.link();
    std::thread::spawn(move || -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        let mut is_down = false;
        loop {
            let state = link.borrow_and_update().clone();
            match state {
                Link::Down(failure) if !is_down => {
                    is_down = true;
                    notice(format_args!("Connection lost, retrying: {failure}"));
                }
                Link::Up if is_down => {
                    is_down = false;
                    notice("Connected again.");
                }
                _ => {}
            }
            runtime.block_on(link.changed())?;
        }
    });
}
