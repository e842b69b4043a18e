//! `ottla lag`: how far behind consumer groups are.

mod check;
mod pass;
mod print;

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};

use self::check::{Check, Findings};
use self::pass::Pass;
use super::console::notice;
use super::{Context, Exit};
use crate::engine::lag::{GroupList, Sampler};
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

impl Args {
    fn is_check(&self) -> bool {
        self.check || self.max_lag.is_some() || self.max_time.is_some()
    }

    /// A check ends by itself, and its verdict matters whether or not the frames are read.
    pub fn streams(&self) -> bool {
        self.watch && !self.is_check()
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let is_check = args.is_check();
    let mut check = is_check.then(|| Check::new(args.max_lag, args.max_time));
    let mut sampler = Sampler::new(context.engine.clone());
    let mut list = if args.groups.is_empty() {
        sampler.list(&context.cancel)?
    } else {
        GroupList {
            names: args.groups.iter().map(|name| name.as_str().into()).collect(),
            ..GroupList::default()
        }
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
            let kept = |failure| GroupList {
                names: list.names.clone(),
                failure: Some(failure),
                ..GroupList::default()
            };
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

fn parse_lag(lag: &str) -> Result<i64> {
    text::parse_count(lag).context("expected a number of offsets, such as 10000")
}
