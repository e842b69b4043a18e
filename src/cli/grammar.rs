//! The commands, and the options that they all share. Each command's own are in its file.

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;

use super::{brokers, cluster, consume, copy, group, lag, read, schema, send, topic, topics};
use crate::config::preferences::{Preferences, Zone};

pub const EXAMPLES: [(&str, &str); 4] = [
    ("ottla --demo", "Explore a demo shop; no broker is needed"),
    ("ottla -b kafka1:9092 -t orders", "Explore a topic"),
    ("ottla read orders -q ORD-1001", "Find records"),
    ("ottla send orders -k cust-42 hello", "Send a keyed record"),
];

/// The whole command line, from which help, completions and the manuals are made too.
pub fn command() -> clap::Command {
    cluster::with_settings(Cli::command())
}

pub(super) fn completions(shell: Shell) -> Result<String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "ottla", &mut script);
    // With two colons on a repeating argument, zsh completes no option after it, as in `read orders --la`.
    Ok(String::from_utf8(script)?.replace("\n'*::", "\n'*:"))
}

/// A terminal explorer for Apache Kafka. With no command, it opens the explorer.
#[derive(Parser)]
#[command(name = "ottla", version, after_help = after_help(), max_term_width = 110)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub start: Start,
    /// How to print; json is one object a line, and value, exact and csv are for records
    #[arg(short, long, global = true, value_name = "FORMAT", default_value = "text", display_order = 100)]
    pub output: Output,
    /// Only show what would be written; the explorer opens read-only
    #[arg(long, global = true, display_order = 100)]
    pub dry_run: bool,
    /// Answer yes when asked to confirm a change
    #[arg(short, long, global = true, display_order = 100)]
    pub yes: bool,
    #[arg(long, global = true, value_name = "ZONE", display_order = 100)]
    #[arg(help = "The zone for times: local, UTC or a name such as Europe/Berlin [env: OTTLA_TIME_ZONE]")]
    pub time_zone: Option<Zone>,
    #[command(flatten)]
    pub cluster: cluster::Args,
}

fn after_help() -> String {
    let examples = EXAMPLES.map(|(line, purpose)| format!("  {line:38}{purpose}\n")).concat();
    format!(
        "Examples:\n{examples}\nExit codes: 0 done; 1 no match, or a failed check; 2 an error, or an incomplete answer."
    )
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
    #[arg(skip)]
    pub preferences: Preferences,
}

#[derive(Subcommand)]
pub(super) enum Command {
    #[command(flatten)]
    Connected(Connected),
    /// Save clusters under names, and choose the default
    #[command(subcommand)]
    Cluster(cluster::saved::Command),
    /// Print a script that completes commands and options in a shell
    Completions {
        /// The shell that will load it
        shell: Shell,
    },
    /// Print the manual page; read it with `ottla man | man -l -`
    Man,
}

/// The commands that work on a cluster.
#[derive(Subcommand)]
pub(super) enum Connected {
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
    /// Check each step of connecting, and say what to do about one that fails
    Doctor,
}

impl Connected {
    pub fn prints_records(&self) -> bool {
        matches!(self, Self::Read(_) | Self::Latest(_) | Self::Consume(_))
    }

    /// Whether it prints as it goes, and so must learn when nobody reads that any more.
    pub fn streams(&self) -> bool {
        match self {
            Self::Send(_) => true,
            Self::Lag(args) => args.streams(),
            _ => self.prints_records(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Output {
    Text,
    Json,
    Value,
    Exact,
    Csv,
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_options_of_all_commands_are_consistent() {
        super::command().debug_assert();
    }
}
