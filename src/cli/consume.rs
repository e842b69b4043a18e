//! `ottla consume`: prints records as a member of a consumer group.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use clap::builder::NonEmptyStringValueParser;
use serde_json::json;

use super::confirm::confirm;
use super::console::{is_closed_pipe, notice};
use super::read::{Pipe, Printer, Printing, report_outages};
use super::{Context, Exit};
use crate::engine::consume::{Change, Consumed, Joining, Outlet, Start};
use crate::engine::{Cancel, CancelOnDrop, Engine};
use crate::record::RecordRef;
use crate::registry::Registry;
use crate::text::counted;

const LEADER_CHECK: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    /// Names, or globs such as 'orders.*' [default: the properties file's topic]
    #[arg(value_name = "TOPIC")]
    topics: Vec<String>,
    /// The consumer group to join [default: the properties file's group.id]
    #[arg(short, long, value_parser = NonEmptyStringValueParser::new())]
    group: Option<String>,
    /// Where to start if the group has no commit [default: by auto.offset.reset, or else start]
    #[arg(long, value_name = "POS")]
    from: Option<Edge>,
    /// Stop after N records
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    printing: Printing,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Edge {
    Start,
    End,
}

pub fn run(args: &Args, context: &Context) -> Result<Exit> {
    let Context { engine, cancel, .. } = context;
    let writer = context.writer()?;
    let application = &engine.connection().application;
    let topics = if args.topics.is_empty() { &application.topics } else { &args.topics };
    ensure!(!topics.is_empty(), "name a topic, or give a properties file that has topic=NAME");
    let group = args.group.as_ref().or(application.group.as_ref()).filter(|group| !group.is_empty()).context(
        "give --group, or a properties file that has group.id; `ottla read` prints records without a group",
    )?;
    let start = start(args.from, application.offset_reset.as_deref())?;
    let (layout, decoder) =
        (args.printing.layout(context.output, false)?, args.printing.decoder(context, topics)?);

    let joining = engine.plan_joining(group, topics, start, cancel)?;
    if !joining.doubts.is_empty() {
        notice(format_args!("Group {group} may be an application's: {}.", joining.doubts.join("; ")));
        notice("That application would miss the records that Ottla takes. `ottla read` takes none.");
    }
    let Some(writer) = writer else { return preview(&joining, context) };
    if args.limit == Some(0) {
        return Ok(Exit::Done);
    }
    if !joining.doubts.is_empty() {
        confirm(context, &format!("Join group {group}?"))?;
    }

    let (printer, pipe) = (Printer::new(None, context, layout, &decoder), Pipe::watch(cancel));
    printer.begin()?;
    notice(format_args!("Joining group {group} for {}.", names(&joining).join(", ")));
    report_outages(engine);
    let _reporting = report_lost_leaders(engine, names(&joining));
    let mut terminal = Terminal { printer, context, failure: None };
    let Consumed { written, failure, commit } =
        writer.consume(&joining, args.limit.unwrap_or(u64::MAX), &mut terminal, cancel)?;
    terminal.printer.report_problems();

    let failure = terminal.failure.or(failure.map(Into::into)).or(pipe.check().err().map(Into::into));
    let written = counted(written as i64, "record");
    if let Err(why) = &commit {
        notice(format_args!("Printed {written}, but the last commit failed, so some may come again: {why}"));
    } else if !failure.as_ref().is_some_and(is_closed_pipe) {
        notice(format_args!("Left group {group}: {written} printed and committed."));
    }
    match failure {
        Some(error) if !is_closed_pipe(&error) => Err(error),
        _ => Ok(if commit.is_ok() { Exit::Done } else { Exit::Incomplete }),
    }
}

/// Until the result is dropped, names partitions that lose their leader, which would only seem quiet.
fn report_lost_leaders(engine: &Engine, topics: Vec<&str>) -> CancelOnDrop {
    let (engine, done) = (engine.clone(), Cancel::default());
    let (topics, stop): (Vec<_>, _) =
        (topics.into_iter().map(String::from).collect(), done.clone().on_drop());
    thread::spawn(move || {
        let mut known = BTreeSet::new();
        while done.sleep(LEADER_CHECK) {
            let Ok(found) = engine.find_topics(&topics, &done) else { continue };
            let partitions = found.iter().flat_map(|topic| topic.ids().zip(&topic.partitions));
            let offline: BTreeSet<_> =
                partitions.filter(|(_, it)| it.leader.is_none()).map(|(id, _)| id).collect();
            for partition in offline.difference(&known) {
                notice(format_args!("Not read: {partition}: the partition has no leader"));
            }
            known
                .difference(&offline)
                .for_each(|partition| notice(format_args!("Reading {partition} again.")));
            known = offline;
        }
    });
    stop
}

/// `reset` has Java's words or librdkafka's.
fn start(from: Option<Edge>, reset: Option<&str>) -> Result<Start> {
    Ok(match (from, &*reset.unwrap_or_default().trim().to_lowercase()) {
        (Some(Edge::Start), _) | (None, "" | "earliest" | "smallest" | "beginning") => Start::Oldest,
        (Some(Edge::End), _) | (None, "latest" | "largest" | "end") => Start::End,
        (None, "none" | "error") => Start::Refuse,
        (None, _) => bail!("auto.offset.reset: choose earliest, latest or none, or give --from"),
    })
}

fn names(joining: &Joining) -> Vec<&str> {
    joining.topics.iter().map(|topic| &*topic.name).collect()
}

fn preview(joining: &Joining, context: &Context) -> Result<Exit> {
    let (group, topics) = (&*joining.group, names(joining));
    if context.wants_json() {
        let row = json!({"group": group, "topics": topics, "doubts": joining.doubts, "dry_run": true});
        context.console.json([row])?;
    } else {
        context.console.line(format_args!("Would join group {group} for {}.", topics.join(", ")))?;
    }
    Ok(Exit::Done)
}

struct Terminal<'a> {
    printer: Printer<'a>,
    context: &'a Context,
    failure: Option<anyhow::Error>,
}

impl Outlet for Terminal<'_> {
    fn render(&mut self, record: &RecordRef, out: &mut Vec<u8>) {
        self.printer.render(record, out);
    }

    fn write(&mut self, bytes: &[u8]) -> bool {
        // Committed as bytes for want of their schema, these records would never be seen decoded.
        self.failure = match self.context.engine.registry().and_then(Registry::last_failure) {
            Some(failure) => Some(anyhow!("{failure}; -o exact consumes without the registry")),
            None => self.printer.write(bytes).err(),
        };
        self.failure.is_none()
    }

    fn tell(&mut self, change: Change) {
        notice(match change {
            Change::Assigned(_, 0) => "Assigned nothing for now: no partition is free.".to_owned(),
            Change::Revoked([]) | Change::Lost([]) => return,
            Change::Assigned(starts, _) if starts.is_empty() => return,
            Change::Assigned(starts, held) => {
                let starts = listed(starts.iter().map(|(partition, start)| format!("{partition}@{start}")));
                format!("Assigned {starts}; holding {}.", counted(held as i64, "partition"))
            }
            Change::Revoked(partitions) => format!("Rebalancing: revoked {}.", listed(partitions)),
            Change::Lost(partitions) => {
                format!("Lost {}: the group went on without this member.", listed(partitions))
            }
            Change::Expired(partition, count) => {
                format!(
                    "Not read: {} of {partition}, which the log no longer holds.",
                    counted(count, "offset")
                )
            }
            Change::Rewound(partition) => {
                format!("The group's position is not in the log of {partition}; reading it from its start.")
            }
            Change::Renewed(topic) => format!(
                "Topic {topic} was deleted and created again. Reading it from its start; its first records may come twice."
            ),
            Change::Uncommitted(why) => format!("A commit failed, so some records may come again: {why}"),
        });
    }
}

fn listed(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
