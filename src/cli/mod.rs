//! The command line: one file a command, each a thin front on the engine.
//!
//! Data goes to stdout, and everything else to stderr. A command returns its [`Exit`] or an error,
//! and [`run`] turns that into the exit code.

mod brokers;
mod cluster;
mod confirm;
mod console;
mod consume;
mod copy;
mod doctor;
mod group;
mod lag;
mod read;
mod schema;
mod send;
mod topic;
mod topics;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

pub use self::cluster::Opened;
use self::console::{Console, notice};
use crate::engine::{Cancel, Engine};
use crate::query::Query;
use crate::text;
use crate::time::Clock;

const EXAMPLES: &str = "\
Examples:
  ottla --demo                          Explore a demo shop; no broker is needed
  ottla -b kafka1:9092 -t orders        Explore a topic
  ottla read orders -q ORD-1001         Find records
  ottla send orders -k cust-42 hello    Send a keyed record

Exit codes: 0 done; 1 no match, or a failed check; 2 an error, or an incomplete answer.";

/// A terminal explorer for Apache Kafka. With no command, it opens the explorer.
#[derive(Parser)]
#[command(name = "ottla", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    start: Start,
    /// How to print; json is one object a line, and value, exact and csv are for records
    #[arg(short, long, global = true, value_name = "FORMAT", default_value = "text", display_order = 100)]
    output: Output,
    /// Only show what would be written
    #[arg(long, global = true, display_order = 100)]
    dry_run: bool,
    /// Answer yes when asked to confirm a change
    #[arg(short, long, global = true, display_order = 100)]
    yes: bool,
    #[command(flatten)]
    cluster: cluster::Args,
}

/// What the explorer opens on.
#[derive(clap::Args)]
pub struct Start {
    /// Open the explorer on this topic (repeats)
    #[arg(short, long = "topic", value_name = "TOPIC")]
    pub topics: Vec<String>,
    /// Open the explorer on this search
    #[arg(short, long)]
    pub query: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// List topics
    Topics(topics::Args),
    /// Show, create, change or delete a topic
    #[command(subcommand)]
    Topic(topic::Command),
    /// Print records; never joins a group or commits
    Read(Box<read::Args>),
    /// Print the last record of each key; deleted keys are left out
    Latest(Box<read::latest::Args>),
    /// Count records, keys and values, with sizes and a timeline
    Stats(Box<read::stats::Args>),
    /// Print records as a member of a consumer group, and commit what is printed
    Consume(Box<consume::Args>),
    /// Send records and print their receipts
    Send(Box<send::Args>),
    /// Copy records to a topic, of this cluster or another, byte for byte
    Copy(Box<copy::Args>),
    /// Show how far behind consumer groups are, in records and in time
    Lag(lag::Args),
    /// Move a consumer group's commits, delete it, or undo either
    #[command(subcommand)]
    Group(group::Command),
    /// List and print the schemas of the registry
    #[command(subcommand)]
    Schema(schema::Command),
    /// Show the brokers and any unwell partitions, or one broker's settings
    Brokers(brokers::Args),
    /// Save clusters under names, and choose the default
    #[command(subcommand)]
    Cluster(cluster::saved::Command),
    /// Check each step of connecting, and say what to do about one that fails
    Doctor,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Output {
    Text,
    Json,
    Value,
    Exact,
    Csv,
}

/// How a command that ran to its end went. The number is the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// A query matched nothing, or a check found trouble.
    Negative = 1,
    /// The answer is partial, and stderr has said why. Errors share this code.
    Incomplete = 2,
}

/// What every command works with.
struct Context {
    engine: Engine,
    /// Set by Ctrl-C.
    cancel: Cancel,
    console: Console,
    clock: Clock,
    output: Output,
    dry_run: bool,
    yes: bool,
}

impl Context {
    fn wants_json(&self) -> bool {
        self.output == Output::Json
    }
}

/// Runs the process's command line. `explore` opens the explorer, which this module may not import.
pub fn run(explore: impl FnOnce(Opened, Start) -> Result<()>) -> ExitCode {
    let exit = dispatch(explore).unwrap_or_else(|error| {
        if console::is_closed_pipe(&error) {
            return Exit::Done;
        }
        notice(format_args!("error: {error:#}"));
        Exit::Incomplete
    });
    ExitCode::from(exit as u8)
}

fn dispatch(explore: impl FnOnce(Opened, Start) -> Result<()>) -> Result<Exit> {
    let matches = cluster::with_settings(Cli::command()).try_get_matches().or_else(|error| {
        cluster::refuse_split_setting(std::env::args_os())?;
        error.exit() as Result<_>
    })?;
    let Cli { command, start, output, dry_run, yes, mut cluster } = Cli::from_arg_matches(&matches)?;
    cluster.joins_group = matches!(command, Some(Command::Consume(_)));
    let clock = Clock::system();
    let open = |read_only| cluster.open(cluster::settings(&matches)?, read_only);

    let Some(command) = command else {
        parse_query(start.query.as_deref(), &clock)?;
        ensure!(
            io::stdout().is_terminal(),
            "the explorer needs a terminal, and stdout is not one; `ottla read` prints records"
        );
        return explore(open(dry_run)?, start).map(|()| Exit::Done);
    };
    ensure!(
        start.topics.is_empty() && start.query.is_none(),
        "-t and -q before a command belong to the explorer; try `ottla read TOPIC -q QUERY`"
    );
    ensure!(
        matches!(output, Output::Text | Output::Json)
            || matches!(command, Command::Read(_) | Command::Latest(_) | Command::Consume(_)),
        "-o value, exact and csv are only for `ottla read`, `latest` and `consume`; choose text or json"
    );
    if let Command::Cluster(command) = command {
        return cluster::saved::run(
            command,
            &cluster,
            cluster::settings(&matches)?,
            output == Output::Json,
            dry_run,
        );
    }
    let Opened { engine, demo: _demo, read_only, timeout, .. } = open(false)?;
    let context = Context {
        engine,
        cancel: cancel_on_interrupt()?,
        console: Console::new(),
        clock,
        output,
        dry_run,
        yes,
    };
    match command {
        Command::Topics(args) => topics::run(&args, &context),
        Command::Topic(command) => topic::run(command, &context),
        Command::Read(args) => read::run(&args, &context),
        Command::Latest(args) => read::latest::run(&args, &context),
        Command::Stats(args) => read::stats::run(&args, &context),
        Command::Consume(args) => consume::run(&args, &context),
        Command::Send(args) => send::run(&args, &context),
        Command::Copy(args) => copy::run(&args, &context, read_only, timeout),
        Command::Lag(args) => lag::run(&args, &context),
        Command::Group(command) => group::run(command, &context),
        Command::Schema(command) => schema::run(&command, &context),
        Command::Cluster(_) => unreachable!("it needs no engine, and has run"),
        Command::Brokers(args) => brokers::run(&args, &context),
        Command::Doctor => doctor::run(&context),
    }
}

/// The first Ctrl-C lets a command stop and say what it covered. The second ends it at once.
fn cancel_on_interrupt() -> Result<Cancel> {
    let cancel = Cancel::default();
    let interrupted = cancel.clone();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    std::thread::spawn(move || {
        runtime.block_on(async {
            tokio::signal::ctrl_c().await?;
            interrupted.cancel();
            tokio::signal::ctrl_c().await?;
            std::process::exit(Exit::Incomplete as i32) as io::Result<()>
        })
    });
    Ok(cancel)
}

/// Parses a `-q`, and points at the place of a syntax error.
fn parse_query(source: Option<&str>, clock: &Clock) -> Result<Query> {
    let source = source.unwrap_or_default();
    Query::parse(source, clock).map_err(|error| {
        let cells = |part: Option<&str>| text::width(&text::escape(part.unwrap_or_default()));
        let (before, within) = (cells(source.get(..error.span.start)), cells(source.get(error.span.clone())));
        if cells(Some(source)) <= 200 {
            notice(format_args!("  {source}"));
            notice(format_args!("  {}{}", " ".repeat(before), "^".repeat(within.max(1))));
        }
        anyhow!("in the query: {}", error.message)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_options_of_all_commands_are_consistent() {
        cluster::with_settings(Cli::command()).debug_assert();
    }
}
