//! The options that choose a cluster. No message here repeats a `-X` value, which may be a secret.

pub mod saved;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Arg, ArgAction, ArgMatches};

use super::console::notice;
use crate::config::Application;
use crate::config::clusters::{Choice, Chosen};
use crate::config::store::Store;
use crate::demo::Demo;
use crate::engine::Engine;
use crate::time::parse_duration;

const HEADING: &str = "Cluster";
const SETTING: &str = "setting";
const SETTING_FORM: &str = "-X takes KEY=VALUE as one argument, such as -X client.id=audit";

type Settings = Vec<(String, String)>;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = HEADING)]
pub struct Args {
    #[arg(short, long, global = true, value_name = "LIST")]
    #[arg(
        help = "The brokers to ask first, as HOST[:PORT],… [env: OTTLA_BROKERS] [default: localhost:9092]"
    )]
    brokers: Option<String>,
    #[arg(short, long, global = true, value_name = "NAME", help = "A saved cluster [env: OTTLA_CLUSTER]")]
    cluster: Option<String>,
    /// A Java or librdkafka client properties file
    #[arg(short = 'F', long, global = true, value_name = "FILE")]
    properties: Option<PathBuf>,
    /// The Schema Registry
    #[arg(long, global = true, value_name = "URL")]
    registry: Option<String>,
    /// Use the built-in demo cluster, which is new for each run
    #[arg(long, global = true)]
    demo: bool,
    /// Refuse every write
    #[arg(long, global = true)]
    read_only: bool,
    /// How long to wait for a silent broker [default: 10s]
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_timeout)]
    timeout: Option<Duration>,
    /// The command uses the settings of a group member, which the others ignore.
    #[arg(skip)]
    pub joins_group: bool,
}

/// The cluster that the options chose, and what of them also holds for any other.
pub struct Opened {
    pub engine: Engine,
    /// The demo cluster runs until this is dropped.
    pub demo: Option<Demo>,
    /// Nothing named a cluster, so this is the default address.
    pub is_guess: bool,
    pub read_only: bool,
    pub timeout: Option<Duration>,
}

impl Args {
    pub fn open(&self, settings: Settings, read_only: bool) -> Result<Opened> {
        let demo = self.demo.then(Demo::start).transpose()?;
        let Chosen { mut connection, is_guess } = match &demo {
            Some(demo) => Chosen { connection: demo.connection(), is_guess: false },
            None => {
                self.choice(settings).resolve(&Store::from_environment(), |name| std::env::var(name).ok())?
            }
        };
        let is_used = |name: &str| self.joins_group && Application::SETTINGS.contains(&name);
        let is_true = |line: &&String| !line.split(' ').next().is_some_and(is_used);
        connection.notices.iter().filter(is_true).for_each(notice);
        let (read_only, timeout) = (self.read_only || read_only, self.timeout);
        connection.read_only |= read_only;
        connection.timeout = timeout.unwrap_or(connection.timeout);
        Ok(Opened { engine: Engine::new(connection)?, demo, is_guess, read_only, timeout })
    }

    fn choice(&self, settings: Settings) -> Choice {
        Choice {
            brokers: self.brokers.clone(),
            cluster: self.cluster.clone(),
            properties: self.properties.clone(),
            registry: self.registry.clone(),
            settings,
        }
    }
}

fn parse_timeout(text: &str) -> Result<Duration> {
    let timeout = parse_duration(text)?;
    ensure!(!timeout.is_zero() && timeout <= Duration::from_hours(24), "choose between 1ms and 24h");
    Ok(timeout)
}

/// Adds `-X` to a command and to each one under it. As a global option, its values after a
/// command's name would silently replace those before it.
pub fn with_settings(command: clap::Command) -> clap::Command {
    let setting = Arg::new(SETTING)
        .short('X')
        .value_name("KEY=VALUE")
        .action(ArgAction::Append)
        .help("A Kafka client setting (repeats)")
        .help_heading(HEADING);
    command.arg(setting).mut_subcommands(with_settings)
}

/// Every `-X` of the command line, in order.
pub fn settings(matches: &ArgMatches) -> Result<Settings> {
    std::iter::successors(Some(matches), |matches| matches.subcommand().map(|(_, inner)| inner))
        .flat_map(|matches| matches.get_many::<String>(SETTING).unwrap_or_default())
        .map(|setting| {
            let (name, value) = setting.split_once('=').context(SETTING_FORM)?;
            let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
            ensure!(!name.trim().is_empty() && is_name(name.trim()), SETTING_FORM);
            Ok((name.trim().to_owned(), value.to_owned()))
        })
        .collect()
}

/// Catches `-X KEY VALUE` and `-X KEY= VALUE`, for which the parser's own error would print the value.
pub fn refuse_split_setting(arguments: impl Iterator<Item = OsString>) -> Result<()> {
    let arguments: Vec<_> = arguments.map(OsString::into_encoded_bytes).collect();
    let is_whole = |setting: &[u8]| setting.split_last().is_some_and(|(_, head)| head.contains(&b'='));
    ensure!(arguments.windows(2).all(|pair| pair[0] != b"-X" || is_whole(&pair[1])), SETTING_FORM);
    Ok(())
}
