//! The compose form's jobs: sending one record or many, and what is looked up beforehand.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{Envelope, Mail, Worker};
use crate::config::drafts::{Blob, PastSend, Sheet};
use crate::engine::{Bulk, Failure, FailureKind, Pace, SendProgress, SendReport, Stamping, Writer};
use crate::text::grouped;
use crate::time;
use crate::tui::request::{BulkSend, Draft, Errand, Reply, SendJob, SendNews, place_of, verdict};

/// A name that is being typed asks the cluster nothing.
const SETTLING: Duration = Duration::from_millis(60);
const PROGRESS_EVERY: Duration = Duration::from_millis(100);
/// The largest request that a broker takes by default.
const LARGEST_FILE: u64 = 100 << 20;

pub fn run(worker: &Worker, job: SendJob) -> ControlFlow<()> {
    worker.reply(Reply::Sending(match job {
        SendJob::Placement(topics, chosen) => {
            worker.pause(SETTLING)?;
            let look = |topic: &String| worker.engine.misplacement(topic, chosen, &worker.cancel);
            SendNews::Placement(topics.iter().find_map(look))
        }
        SendJob::ReadFile(path) => {
            let read = crate::limited::read_file(&path, LARGEST_FILE).map(Blob::new);
            SendNews::File(read.map_err(|error| format!("{error}: {}", path.display())))
        }
    }))
}

fn writer(worker: &Worker, draft: &Draft) -> Result<Writer, Failure> {
    let writer = worker.engine.writer()?.with(draft.settings.clone());
    draft.checks.topics.iter().try_for_each(|topic| check(worker, draft, topic)).map(|()| writer)
}

fn check(worker: &Worker, draft: &Draft, topic: &str) -> Result<(), Failure> {
    let Worker { engine, cancel, .. } = worker;
    let refuse = |message: String| Err(Failure::new(FailureKind::Invalid, message));
    if draft.checks.hash && engine.misplacement(topic, draft.settings.partitioner, cancel).is_some() {
        return refuse(format!("another hash placed the keys of {topic}; take it, or send again"));
    }
    let Some(timestamp) = draft.sheet.extras.timestamp else { return Ok(()) };
    let limits = engine.limits(topic, cancel);
    let Some(why) = limits.objection(timestamp, draft.checks.stamping) else { return Ok(()) };
    let or = if limits.objection(timestamp, Stamping::Keep).is_none() { ", or Past retention" } else { "" };
    refuse(format!("{why}; in the options, change Timestamp{or}"))
}

fn remember(worker: &Worker, sheet: Sheet, outcome: String) {
    let send = PastSend { at: time::now(), outcome, sheet: Some(sheet) };
    _ = worker.errands.send(Some((worker.clone(), Errand::Remember(Box::new(send)))));
}

pub fn one(worker: &Worker, draft: Draft) -> Reply {
    let mut outcome = writer(worker, &draft).and_then(|writer| writer.send(&draft.topic, &draft.outgoing()));
    if let Some(failure) = outcome.as_mut().err().filter(|_| draft.sheet.topics.contains(',')) {
        failure.message = format!("{}: {}", draft.topic, failure.message);
    }
    let words = outcome.as_ref().map_or_else(verdict, |receipt| format!("✓ {}", place_of(receipt)));
    remember(worker, draft.sheet, words);
    Reply::Sent(outcome)
}

pub fn many(worker: &Worker, mut order: BulkSend) -> Reply {
    let lines = stream(worker, &mut order).unwrap_or_else(|failure| vec![Err(verdict(&failure))]);
    for Ok(line) | Err(line) in &lines {
        remember(worker, order.draft.sheet.clone(), line.clone());
    }
    Reply::Sending(SendNews::Report(lines))
}

/// Stops at the first failure, since what refused one record mostly refuses the rest.
fn stream(worker: &Worker, order: &mut BulkSend) -> Result<Vec<Result<String, String>>, Failure> {
    let BulkSend { topics, draft, recipe, stop } = order;
    let (writer, has_failed) = (writer(worker, draft)?, Arc::new(AtomicBool::new(false)));
    let open = |topic: &String| {
        let has_failed = Arc::clone(&has_failed);
        writer.bulk(topic, move |_, outcome| _ = has_failed.fetch_or(outcome.is_err(), Ordering::Relaxed))
    };
    let mut bulks: Vec<_> = topics.iter().map(open).collect::<Result<_, _>>()?;
    let count = draft.sheet.extras.count.unwrap_or(1);
    let mut pace = Pace::new(draft.sheet.extras.rate.map(|rate| rate as f64));
    let (mut random, mut told_at, mut misfit) = (fastrand::Rng::new(), Instant::now(), None);
    for number in 0..count {
        if pace.wait(stop).is_err() || has_failed.load(Ordering::Relaxed) {
            break;
        }
        if let Some(Err(why)) = recipe.as_ref().map(|recipe| recipe.fill(number, &mut random, draft)) {
            misfit = Some(Err(format!("✗ Stopped at record {number}: {why}")));
            break;
        }
        for bulk in &mut bulks {
            bulk.send(&draft.outgoing());
        }
        // At full speed, a look at the clock for each record would show in the rate.
        if (draft.sheet.extras.rate.is_some() || number % 16 == 0) && told_at.elapsed() >= PROGRESS_EVERY {
            told_at = Instant::now();
            let progress = bulks.iter().map(Bulk::progress);
            tell(worker, progress.min_by_key(|progress| progress.sent).unwrap_or_default());
        }
    }
    let reports = topics.iter().zip(bulks).map(|(topic, bulk)| words(topic, count, &bulk.finish()));
    Ok(misfit.into_iter().chain(reports).collect())
}

/// Progress is dropped while the screen is behind or lent to an editor, so that sending never waits.
fn tell(worker: &Worker, progress: SendProgress) {
    let mail = Mail::Reply(Box::new(Reply::Sending(SendNews::Progress(progress))));
    _ = worker.sender.try_send(Envelope { number: None, from: worker.session.clone(), mail });
}

fn words(topic: &str, count: u64, report: &SendReport) -> Result<String, String> {
    let (doubtful, number) = (report.unconfirmed(), |count: u64| grouped(count as i64));
    let of = if report.sent < count { format!(" of {}", number(count)) } else { String::new() };
    let mut parts = vec![format!("{}{of} sent to {topic}", number(report.sent))];
    parts.push(format!("{} failed", number(report.failed - doubtful)));
    parts.extend((doubtful > 0).then(|| format!("{} may have been written", number(doubtful))));
    parts.extend(report.figures());
    parts.extend(report.failures.iter().map(|(failure, _)| failure.to_string()));
    let line = parts.join(" · ");
    match report.failed {
        0 if report.sent < count => Ok(format!("■ Stopped: {line}")),
        0 => Ok(format!("✓ {line}")),
        failed if failed == doubtful => Err(format!("? {line}")),
        _ => Err(format!("✗ {line}")),
    }
}
