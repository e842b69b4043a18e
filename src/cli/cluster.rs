//! The options that choose a cluster. No message here repeats a `-X` value, which may be a secret.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::net::Ipv6Addr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::{Arg, ArgAction, ArgMatches};

use crate::config::Connection;
use crate::demo::Demo;
use crate::engine::Engine;
use crate::time::parse_duration;

const HEADING: &str = "Cluster";
const SETTING: &str = "setting";
const SETTING_FORM: &str = "-X takes KEY=VALUE as one argument, such as -X client.id=audit";
const DEFAULT_PORT: u16 = 9092;

type Settings = BTreeMap<String, String>;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = HEADING)]
pub struct Args {
    #[arg(short, long, global = true, value_name = "HOST[:PORT],…")]
    #[arg(help = "The brokers to ask first [env: OTTLA_BROKERS] [default: localhost:9092]")]
    brokers: Option<String>,
    /// Use the built-in demo cluster
    #[arg(long, global = true)]
    demo: bool,
    /// Refuse every write
    #[arg(long, global = true)]
    read_only: bool,
    /// How long to wait for a silent broker [default: 10s]
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_timeout)]
    timeout: Option<Duration>,
}

impl Args {
    /// The demo cluster, if there is one, runs until it is dropped.
    pub fn open(&self, settings: &Settings, read_only: bool) -> Result<(Engine, Option<Demo>)> {
        let demo = self.demo.then(Demo::start).transpose()?;
        let mut connection = match &demo {
            Some(demo) => demo.connection(),
            None => self.connection(settings.clone())?,
        };
        connection.read_only |= self.read_only || read_only;
        connection.timeout = self.timeout.unwrap_or(connection.timeout);
        Ok((Engine::new(connection)?, demo))
    }

    fn connection(&self, mut properties: Settings) -> Result<Connection> {
        let by_setting = ["bootstrap.servers", "metadata.broker.list"].map(|name| properties.remove(name));
        let mut given = by_setting.into_iter().flatten().chain(self.brokers.clone());
        let (first, second) = (given.next(), given.next());
        ensure!(second.is_none(), "-b and -X both name the brokers; keep one");
        let list = first.or_else(|| std::env::var("OTTLA_BROKERS").ok().filter(|list| !list.is_empty()));
        Ok(Connection { properties, ..Connection::new(broker_list(list.as_deref().unwrap_or("localhost"))?) })
    }
}

fn parse_timeout(text: &str) -> Result<Duration> {
    let timeout = parse_duration(text)?;
    ensure!(!timeout.is_zero() && timeout <= Duration::from_hours(24), "choose between 1ms and 24h");
    Ok(timeout)
}

/// Gives every broker of a list its port.
fn broker_list(list: &str) -> Result<String> {
    ensure!(!list.contains('@'), "a broker's address takes no user or password; give those with -X");
    let brokers = list.split([',', ' ', '\t', '\r', '\n']).filter(|broker| !broker.is_empty());
    let brokers = brokers.map(broker_address).collect::<Result<Vec<_>>>()?;
    ensure!(!brokers.is_empty(), "the list of brokers is empty; give HOST[:PORT]");
    Ok(brokers.join(","))
}

fn broker_address(broker: &str) -> Result<String> {
    if let Some((scheme, address)) = broker.split_once("://") {
        // Dropping any other prefix would send in the clear what the user meant to protect.
        ensure!(
            scheme.eq_ignore_ascii_case("plaintext"),
            "write a broker as HOST[:PORT], without {scheme}://; -X security.protocol chooses TLS and SASL"
        );
        return broker_address(address);
    }
    if let Ok(address) = broker.trim_matches(['[', ']']).parse::<Ipv6Addr>() {
        return Ok(format!("[{address}]:{DEFAULT_PORT}"));
    }
    match broker.rsplit_once(':') {
        None if !broker.is_empty() => Ok(format!("{broker}:{DEFAULT_PORT}")),
        Some((host, port)) if !host.is_empty() && matches!(port.parse::<u16>(), Ok(1..)) => Ok(broker.into()),
        _ => bail!("\"{broker}\" is not HOST[:PORT], with a port from 1 to 65535"),
    }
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

/// Every `-X` of the command line; the last one of a name wins.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brokers_get_the_default_port() {
        let list = "a, b:1,::1,[::2],[::3]:4,PLAINTEXT://c,\r\n";
        assert_eq!(broker_list(list).unwrap(), "a:9092,b:1,[::1]:9092,[::2]:9092,[::3]:4,c:9092");
    }

    #[test]
    fn bad_brokers_are_refused() {
        for list in ["", " ,", "a:", ":1", "a:0", "a:65536", "a:b", "SASL_SSL://a:1", "me:secret@a"] {
            assert!(!broker_list(list).unwrap_err().to_string().contains("secret"));
        }
    }
}
