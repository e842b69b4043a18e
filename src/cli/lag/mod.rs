//! `ottla lag`: how far behind consumer groups are.

mod check;
mod print;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};

use self::check::{Check, Findings};
use super::console::notice;
use super::{Context, Exit};
use crate::engine::lag::{GroupLag, GroupList, Sampler, Times};
use crate::engine::{Failure, FailureKind};
use crate::{text, time};

/// Between samples. A cluster that takes longer than this to answer gets as long a rest.
const REST: Duration = Duration::from_secs(2);
const LIST_LIFE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// Groups to show with their partitions; with none, every group is summed up
    #[arg(value_name = "GROUP", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    groups: Vec<String>,
    /// Print again every 2 seconds, until Ctrl-C
    #[arg(short, long)]
    watch: bool,
    /// Sample for this long, so that verdicts have a history
    #[arg(long = "for", value_name = "DURATION", value_parser = time::parse_duration)]
    duration: Option<Duration>,
    /// Exit with 1 on trouble; waits up to 65 seconds for unread records to be committed
    #[arg(long)]
    check: bool,
    /// Check, and count a group's lag above N as trouble
    #[arg(long, value_name = "N", value_parser = parse_lag)]
    max_lag: Option<i64>,
    /// Check, and count a group's time lag above this as trouble
    #[arg(long, value_name = "DURATION", value_parser = time::parse_duration, conflicts_with = "no_time")]
    max_time: Option<Duration>,
    /// Read no records: quicker, but with no time lag, and transaction markers count as unread
    #[arg(long)]
    no_time: bool,
}

/// One sample of every group.
struct Pass {
    groups: Vec<Arc<GroupLag>>,
    notes: Vec<String>,
    /// What makes the answer incomplete.
    problems: Vec<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let is_check = args.check || args.max_lag.is_some() || args.max_time.is_some();
    let mut check = is_check.then(|| Check::new(args.max_lag, args.max_time));
    let mut sampler = Sampler::new(context.engine.clone());
    let mut list = if args.groups.is_empty() {
        sampler.list(&context.cancel)?
    } else {
        GroupList { names: args.groups.iter().map(|name| name.as_str().into()).collect(), failure: None }
    };
    let mut pass = Pass::take(args, context, &mut sampler, &list)?;
    // An estimate takes two samples of the end offsets.
    if !args.watch && args.duration.is_none() && pass.is_denied_times() && context.cancel.sleep(REST) {
        pass = Pass::take(args, context, &mut sampler, &list)?;
    }
    let (started, mut listed) = (Instant::now(), Instant::now());
    let (mut rest, mut is_first) = (REST, true);
    let (findings, is_interrupted) = loop {
        let findings = check.as_mut().map(|check| check.judge(&pass.groups, started.elapsed()));
        if args.watch {
            print::frame(args, context, &pass)?;
        }
        let is_open = |found: &Findings| found.is_undecided() && pass.problems.is_empty();
        let left = match args.duration {
            Some(duration) => duration.saturating_sub(started.elapsed()),
            None if findings.as_ref().map_or(args.watch, is_open) => rest,
            None => Duration::ZERO,
        };
        if left.is_zero() {
            break (findings, false);
        }
        if std::mem::take(&mut is_first) && is_check && args.duration.is_none() {
            notice(format_args!(
                "Records are unread; waiting up to {} s for commits.",
                check::PATIENCE.as_secs()
            ));
        }
        context.cancel.sleep(left.min(rest));
        let resumed = Instant::now();
        if args.groups.is_empty() && listed.elapsed() >= LIST_LIFE {
            let kept = |failure| GroupList { names: list.names.clone(), failure: Some(failure) };
            (list, listed) = (sampler.list(&context.cancel).unwrap_or_else(kept), resumed);
        }
        // A sample fails only when it is cancelled.
        let next = context.cancel.check().and_then(|()| Pass::take(args, context, &mut sampler, &list));
        let Ok(next) = next else { break (findings, true) };
        (pass, rest) = (next, REST.max(resumed.elapsed()));
    };
    if !args.watch {
        print::pass(args, context, &pass)?;
    }
    let exit = match findings {
        Some(_) if is_interrupted => anyhow::bail!("the check was interrupted"),
        Some(findings) => conclude(findings, args.duration.is_some()),
        None => Exit::Done,
    };
    Ok(if pass.problems.is_empty() { exit } else { Exit::Incomplete })
}

/// When the user has chosen how long to look, a group that looked stopped for that long is.
fn conclude(mut findings: Findings, is_timed: bool) -> Exit {
    if is_timed {
        findings.trouble.append(&mut findings.unattended);
    }
    if is_timed && findings.trouble.is_empty() {
        let advice = |what| format!("{what}; --for is too short to tell whether it is stuck");
        findings.unknown.extend(findings.waiting.iter().map(advice));
    }
    for trouble in &findings.trouble {
        notice(format_args!("check failed: {trouble}"));
    }
    for unknown in &findings.unknown {
        notice(format_args!("error: {unknown}"));
    }
    match (findings.unknown.is_empty(), findings.trouble.is_empty()) {
        (false, _) => Exit::Incomplete,
        (true, false) => Exit::Negative,
        (true, true) => Exit::Done,
    }
}

impl Pass {
    fn is_denied_times(&self) -> bool {
        let rows = self.groups.iter().flat_map(|group| &group.partitions);
        rows.filter_map(|row| row.time_failure.as_ref()).any(|why| why.kind == FailureKind::Denied)
    }

    fn take(
        args: &Args,
        context: &Context,
        sampler: &mut Sampler,
        list: &GroupList,
    ) -> Result<Self, Failure> {
        let mut problems: Vec<_> =
            list.failure.iter().map(|why| format!("some groups are missing: {why}")).collect();
        let times = if args.no_time { Times::Never } else { Times::Read };
        let (mut groups, mut notes) = (Vec::new(), Vec::new());
        for batch in list.names.iter().cloned().collect::<Vec<_>>().chunks(Sampler::BATCH) {
            groups.extend(sampler.sample(batch, times, &context.cancel)?);
        }
        groups.sort_by_key(|group| group.summary.rank());
        for group in &groups {
            match group.first_failure() {
                // A listed group that is missing has just been deleted.
                Some(_) if group.is_missing() && args.groups.is_empty() => {}
                Some(missing) if group.is_missing() => problems.push(missing.to_string()),
                failure => problems.extend(failure.map(|failure| format!("group {}: {failure}", group.name))),
            }
        }
        groups.retain(|group| !group.is_missing());
        for group in &groups {
            if group.summary.expired > 0 {
                let expired = text::counted(group.summary.expired, "offset");
                notes.push(format!("group {}: retention removed {expired} unread", group.name));
            }
            if let Some(failure) = group.partitions.iter().find_map(|row| row.time_failure.as_ref()) {
                // Monitoring accounts are often allowed to see offsets and not records.
                let list = if failure.kind == FailureKind::Denied { &mut notes } else { &mut problems };
                let lack = if group.summary.estimated { "time lag is estimated" } else { "no time lag" };
                list.push(format!("group {}: {lack}: {failure}", group.name));
            }
        }
        Ok(Self { groups, notes, problems })
    }
}

fn parse_lag(lag: &str) -> Result<i64> {
    text::parse_count(lag).context("expected a number of offsets, such as 10000")
}
