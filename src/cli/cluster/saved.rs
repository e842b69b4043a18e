//! `ottla cluster`: the saved clusters. None of these commands connects to one.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{Args, Settings};
use crate::cli::Exit;
use crate::cli::console::{Align, Console, notice};
use crate::config::clusters::{self, Colour, Config, Saved, Setting, names_brokers, without_credentials};
use crate::config::is_secret;
use crate::config::store::Store;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save what -b, -F, -X, --registry and --read-only say, under a name
    Add(Box<Add>),
    /// List the saved clusters
    List,
    /// Show a saved cluster, with its secrets masked
    Show {
        /// The saved cluster [default: the default one]
        name: Option<String>,
    },
    /// Forget a saved cluster
    Remove {
        /// The saved cluster
        name: String,
    },
    /// Make a saved cluster the default
    Use {
        /// The saved cluster
        name: String,
    },
}

#[derive(clap::Args)]
pub struct Add {
    /// The name for -c
    name: String,
    /// Marks it in the explorer: green, yellow, orange, red, magenta, blue or cyan
    #[arg(long, alias = "color")]
    colour: Option<Colour>,
    /// A group to watch where the cluster does not list its groups (repeats)
    #[arg(long, value_name = "GROUP")]
    watch_group: Vec<String>,
    /// Take a setting from an environment variable at each use (repeats)
    #[arg(long, value_name = "KEY=VARIABLE")]
    from_env: Vec<String>,
    /// Take a setting from a file at each use (repeats)
    #[arg(long, value_name = "KEY=FILE")]
    from_file: Vec<String>,
    /// Take a setting from a shell command's output at each use (repeats)
    #[arg(long, value_name = "KEY=COMMAND")]
    from_command: Vec<String>,
}

#[derive(Serialize)]
struct Row<'a> {
    cluster: &'a str,
    default: bool,
    brokers: Option<String>,
    properties: Option<&'a str>,
    registry: Option<String>,
    colour: Option<String>,
    read_only: bool,
    watch_groups: &'a [String],
    settings: BTreeMap<&'a str, String>,
}

pub fn run(command: Command, args: &Args, settings: Settings, json: bool, dry_run: bool) -> Result<Exit> {
    let (store, console) = (Store::from_environment(), Console::new());
    let config = Config::load(&store)?;
    let path = config.path.display();
    match command {
        Command::Add(add) => {
            let (name, saved) = (&add.name, add.saved(args, settings)?);
            config.check_free(name)?;
            config.connection_of(name, &saved)?;
            if dry_run {
                notice(format_args!("Would save in {path}:"));
                Row::new(name, &saved, &config).print(console, json)?;
            } else {
                clusters::add(&store, name, &saved, false)?;
                notice(format_args!("Saved {name} in {path}."));
                notice(format_args!(
                    "`ottla -c {name}` opens it; `ottla cluster use {name}` makes it the default."
                ));
            }
        }
        Command::List => list(&config, console, json)?,
        Command::Show { name } => {
            let name = name.as_ref().or(args.cluster.as_ref()).or(config.default.as_ref());
            let name = name.context("no cluster is the default; name the one to show")?;
            Row::new(name, config.get(name)?, &config).print(console, json)?;
        }
        Command::Remove { name } | Command::Use { name } if dry_run => {
            config.get(&name)?;
            notice(format_args!("Would change {name} in {path}."));
        }
        Command::Remove { name } => {
            clusters::remove(&store, &name)?;
            let was_default = config.default.as_ref() == Some(&name);
            notice(format_args!(
                "Removed {name}.{}",
                if was_default { " No cluster is the default now." } else { "" }
            ));
        }
        Command::Use { name } => {
            clusters::make_default(&store, &name)?;
            notice(format_args!("{name} is the default cluster."));
            let is_set = |variable: &&str| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
            for variable in ["OTTLA_CLUSTER", "OTTLA_BROKERS"].into_iter().filter(is_set) {
                notice(format_args!("{variable} is set, and beats the default."));
            }
        }
    }
    Ok(Exit::Done)
}

fn list(config: &Config, console: Console, json: bool) -> Result<()> {
    if let Some(Err(error)) = config.default.as_ref().map(|name| config.get(name)) {
        notice(format_args!("The default is wrong: {error}"));
    }
    if json {
        return console.json(config.clusters.iter().map(|(name, saved)| Row::new(name, saved, config)));
    }
    if config.clusters.is_empty() {
        notice(format_args!("No cluster is saved in {}.", config.path.display()));
        notice("To save one: ottla cluster add NAME -b HOST:PORT");
        return Ok(());
    }
    let cells = |(name, saved): (&String, &Saved)| {
        let marks = [(config.default.as_ref() == Some(name), "default"), (saved.read_only, "read-only")];
        let marks: Vec<_> = marks.into_iter().filter_map(|(is_so, mark)| is_so.then_some(mark)).collect();
        let colour = saved.colour.map(|colour| colour.to_string()).unwrap_or_default();
        [name.clone(), saved.address(), colour, marks.join(", ")]
    };
    let columns = ["CLUSTER", "BROKERS OR FILE", "COLOUR", ""].map(|title| (title, Align::Left));
    console.table(columns, &config.clusters.iter().map(cells).collect::<Vec<_>>())?;
    notice(format_args!("From {}", config.path.display()));
    Ok(())
}

impl Add {
    fn saved(&self, args: &Args, settings: Settings) -> Result<Saved> {
        ensure!(args.cluster.is_none() && !args.demo, "`cluster add` takes -b or -F, not -c or --demo");
        ensure!(args.timeout.is_none(), "--timeout is not saved with a cluster; give it at each use");
        let choice = args.choice(settings);
        let brokers = choice.given_brokers()?;
        ensure!(brokers.is_some() || choice.properties.is_some(), "say where the cluster is, with -b or -F");
        let texts = choice.settings.into_iter().filter(|(name, _)| !names_brokers(name));
        let mut settings: Vec<_> = texts.map(|(name, text)| (name, Setting::Text(text))).collect();
        let sources = [
            (&self.from_env, Setting::Env as fn(_) -> _),
            (&self.from_file, Setting::File),
            (&self.from_command, Setting::Command),
        ];
        for (pairs, source) in sources {
            for pair in pairs {
                let (name, place) = pair
                    .split_once('=')
                    .context("name the setting too, as in --from-env sasl.password=VARIABLE")?;
                settings.push((name.trim().into(), source(place.into())));
            }
        }
        let properties = choice.properties.map(|path| path.into_os_string().into_string());
        let saved = Saved {
            brokers,
            properties: properties.transpose().ok().context("the path given to -F is not UTF-8")?,
            registry: choice.registry,
            colour: self.colour,
            read_only: args.read_only,
            watched_groups: self.watch_group.clone(),
            settings,
        };
        saved.anchored()
    }
}

impl<'a> Row<'a> {
    fn new(name: &'a str, saved: &'a Saved, config: &Config) -> Self {
        Self {
            cluster: name,
            default: config.default.as_deref() == Some(name),
            brokers: saved.brokers.as_deref().map(without_credentials),
            properties: saved.properties.as_deref(),
            registry: saved.registry.as_deref().map(without_credentials),
            colour: saved.colour.map(|colour| colour.to_string()),
            read_only: saved.read_only,
            watch_groups: &saved.watched_groups,
            settings: saved
                .settings
                .iter()
                .map(|(name, setting)| (name.as_str(), shown(name, setting)))
                .collect(),
        }
    }

    fn print(&self, console: Console, json: bool) -> Result<()> {
        if json {
            return console.json([self]);
        }
        let own = [
            ("brokers", self.brokers.clone()),
            ("properties", self.properties.map(String::from)),
            ("registry", self.registry.clone()),
            ("colour", self.colour.clone()),
            ("read-only", Some(if self.read_only { "yes" } else { "no" }.into())),
            ("default", self.default.then(|| "yes".into())),
            ("watch-groups", Some(self.watch_groups.join(", ")).filter(|groups| !groups.is_empty())),
        ];
        let own = own.into_iter().filter_map(|(key, value)| Some([key.into(), value?]));
        let settings = self.settings.iter().map(|(name, value)| [(*name).into(), value.clone()]);
        console.table(
            [("cluster", Align::Left), (self.cluster, Align::Left)],
            &own.chain(settings).collect::<Vec<_>>(),
        )
    }
}

fn shown(name: &str, setting: &Setting) -> String {
    // These names are not checked until the cluster is used, and a mistyped one holds a secret too.
    let name = name.to_lowercase();
    let is_doubtful =
        ["pas", "pw", "secr", "jaas", "user.i", "command"].iter().any(|part| name.contains(part));
    match setting {
        Setting::Text(_) if is_secret(&name) || is_doubtful => "***".into(),
        Setting::Text(text) if text.contains("://") => without_credentials(text),
        Setting::Text(text) => text.clone(),
        Setting::Env(variable) => format!("from the variable {variable}"),
        Setting::File(path) => format!("from the file {path}"),
        Setting::Command(_) => "from a command".into(),
    }
}
