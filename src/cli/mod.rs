//! The command line: one file a command, each a thin front on the engine.
//!
//! Data goes to stdout, and everything else to stderr. A command returns its [`Exit`] or an error,
//! and [`run`] turns that into the exit code.

mod bar;
mod brokers;
mod cluster;
mod confirm;
mod console;
mod consume;
mod copy;
mod doctor;
mod grammar;
mod group;
mod lag;
pub mod manual;
mod read;
mod schema;
mod selection;
mod send;
mod topic;
mod topics;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use clap::FromArgMatches;

pub use self::cluster::Opened;
use self::console::{Console, notice};
use self::grammar::{Cli, Command, Connected, Output};
pub use self::grammar::{Start, command};
use crate::config::preferences::{Preferences, Zone};
use crate::config::store::Store;
use crate::engine::{Cancel, Engine, Writer};
use crate::time::Clock;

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

    /// `None` on a dry run, which a read-only connection allows.
    fn writer(&self) -> Result<Option<Writer>> {
        Ok((!self.dry_run).then(|| self.engine.writer()).transpose()?)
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
    let matches = command().try_get_matches().or_else(|error| {
        cluster::refuse_split_setting(std::env::args_os())?;
        error.exit() as Result<_>
    })?;
    let Cli { command, mut start, output, dry_run, yes, time_zone, mut cluster } =
        Cli::from_arg_matches(&matches)?;
    cluster.joins_group = matches!(command, Some(Command::Connected(Connected::Consume(_))));
    if matches!(command, None | Some(Command::Connected(_))) {
        start.preferences = preferences(time_zone)?;
    }
    let (clock, unread) = (start.preferences.zone.clock(), start.preferences.unread.clone());
    // Where the cluster depends on the file, opening it reports the fault.
    let open = |read_only| {
        let warn = |why| notice(format_args!("your settings are not used: {why}"));
        cluster.open(cluster::settings(&matches)?, read_only).inspect(|_| unread.iter().for_each(warn))
    };

    let Some(command) = command else {
        selection::parse_query(start.query.as_deref(), &clock)?;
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
            || matches!(&command, Command::Connected(command) if command.prints_records()),
        "-o value, exact and csv are only for `ottla read`, `latest` and `consume`; choose text or json"
    );
    match command {
        Command::Connected(command) => {
            let opened = open(false)?;
            let console = if command.streams() { Console::streaming() } else { Console::new() };
            let (engine, cancel) = (opened.engine.clone(), cancel_on_interrupt()?);
            run_connected(command, &Context { engine, cancel, console, clock, output, dry_run, yes }, &opened)
        }
        Command::Cluster(command) => {
            let settings = cluster::settings(&matches)?;
            cluster::saved::run(command, &cluster, settings, output == Output::Json, dry_run)
        }
        Command::Completions { shell } => {
            Console::new().write(grammar::completions(shell)?.as_bytes()).map(|()| Exit::Done)
        }
        Command::Man => Console::new().write(manual::page().as_bytes()).map(|()| Exit::Done),
    }
}

/// For the time zone, the flag beats the environment, which beats `config.toml`.
fn preferences(flag: Option<Zone>) -> Result<Preferences> {
    let saved = Preferences::load(&Store::from_environment())?;
    let zone = match (flag, std::env::var("OTTLA_TIME_ZONE").ok().filter(|name| !name.is_empty())) {
        (Some(zone), _) => zone,
        (None, Some(name)) => name.parse().map_err(|why| anyhow!("OTTLA_TIME_ZONE: {why}"))?,
        (None, None) => return Ok(saved),
    };
    Ok(Preferences { zone, ..saved })
}

fn run_connected(command: Connected, context: &Context, opened: &Opened) -> Result<Exit> {
    match command {
        Connected::Topics(args) => topics::run(&args, context),
        Connected::Topic(command) => topic::run(command, context),
        Connected::Read(args) => read::run(&args, context),
        Connected::Latest(args) => read::latest::run(&args, context),
        Connected::Stats(args) => read::stats::run(&args, context),
        Connected::Consume(args) => consume::run(&args, context),
        Connected::Send(args) => send::run(&args, context),
        Connected::Copy(args) => copy::run(&args, context, opened),
        Connected::Lag(args) => lag::run(&args, context),
        Connected::Group(command) => group::run(command, context),
        Connected::Schema(command) => schema::run(&command, context),
        Connected::Brokers(args) => brokers::run(&args, context),
        Connected::Doctor => doctor::run(context),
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
            bar::clear();
            std::process::exit(Exit::Incomplete as i32) as io::Result<()>
        })
    });
    Ok(cancel)
}
