//! `ottla man`, and the tables that it shares with `docs/commands.md`.
//!
//! `clap_mangen` makes a page for each command, which could not be printed as one.

use clap::{Arg, ArgAction, Command, CommandFactory};
use roff::{Inline, Roff, bold, roman};

use super::grammar::{Cli, EXAMPLES, command};

const DESCRIPTION: &str = "With no command, ottla opens an explorer that browses, follows and searches topics, \
    sends records and watches consumer lag; ? lists its keys. The commands do the same for scripts. Looking \
    changes nothing: ottla joins no group, commits no offset and creates no topic unless asked to. Every \
    command takes the options below, except -t and -q.";

/// A section that lists terms with their meanings.
pub struct Glossary {
    pub title: &'static str,
    pub preface: &'static str,
    /// What the terms are.
    pub heading: &'static str,
    pub entries: &'static [(&'static str, &'static str)],
}

pub const EXIT_CODES: Glossary = Glossary {
    title: "Exit status",
    preface: "Data goes to stdout; notices and errors go to stderr. Ctrl-C stops a command, which then says what \
              it covered; a second Ctrl-C ends it at once. A closed pipe, as with `head`, ends a read quietly \
              with 0. A change or a check runs to its end, and keeps its exit code.",
    heading: "Code",
    entries: &[
        ("0", "Done."),
        ("1", "A query or a topic pattern matched nothing, or `lag --check` or `doctor` found trouble."),
        ("2", "An error, or an incomplete answer; stderr names what is missing."),
    ],
};

pub const ENVIRONMENT: Glossary = Glossary {
    title: "Environment",
    preface: "An option beats its variable.",
    heading: "Variable",
    entries: &[
        ("OTTLA_BROKERS", "As `-b`."),
        ("OTTLA_CLUSTER", "As `-c`."),
        ("OTTLA_CONFIG_DIR", "The config folder."),
        ("OTTLA_STATE_DIR", "The state folder."),
        ("OTTLA_THEME", "The explorer's colours: auto, dark, light or none."),
        ("OTTLA_TIME_ZONE", "As `--time-zone`."),
        ("XDG_CONFIG_HOME", "Holds the config folder, `ottla`, unless `OTTLA_CONFIG_DIR` is set."),
        ("XDG_STATE_HOME", "Holds the state folder, `ottla`, unless `OTTLA_STATE_DIR` is set."),
        ("NO_COLOR", "Turns colour off, unless it is empty."),
        ("TZ", "The system's time zone."),
        ("VISUAL, EDITOR", "The editor that the compose form opens."),
        ("SSL_CERT_FILE, SSL_CERT_DIR", "The roots that TLS trusts, in place of the system's."),
    ],
};

pub const FILES: Glossary = Glossary {
    title: "Files",
    preface: "By default, the config folder is `~/.config/ottla` and the state folder is `~/.local/state/ottla`. \
              On macOS both are `~/Library/Application Support/ottla`. Only you can read the files that Ottla \
              writes, and several Ottlas can share them. One that is damaged, or from a newer Ottla, is reported \
              and left as it is.",
    heading: "File",
    entries: &[
        ("config.toml", "Saved clusters and settings, in the config folder."),
        ("formats.json", "The formats chosen for topics in the explorer, in the config folder."),
        ("pins.json", "Pinned topics, in the config folder."),
        ("queries.json", "Named queries, in the config folder."),
        ("templates.json", "Named templates, in the config folder."),
        ("drafts.json", "Unsent drafts, in the state folder."),
        ("history.json", "Recent queries, in the state folder."),
        ("sends.json", "Records recently sent from the explorer, in the state folder."),
        ("undo.json", "Groups' offsets before each change, in the state folder."),
    ],
};

/// Each command that has none under it, with its own options only, and its whole name as `bin_name`.
pub fn leaves() -> Vec<Command> {
    fn under(parent: &Command, path: &str) -> Vec<Command> {
        let visit = |child: &Command| {
            let path = format!("{path} {}", child.get_name());
            if child.has_subcommands() {
                return under(child, &path);
            }
            vec![child.clone().bin_name(path).disable_help_flag(true)]
        };
        parent.get_subcommands().flat_map(visit).collect()
    }
    // Until a command is built, the shared options are not yet copied into those under it.
    under(&Cli::command(), "ottla")
}

/// A command's arguments and then its options, each as it is typed, with its meaning.
pub fn options(command: &Command) -> Vec<(String, String)> {
    let named = command.get_arguments().filter(|arg| !arg.is_positional());
    command.get_positionals().chain(named).map(|arg| (spelling(arg), meaning(arg))).collect()
}

fn spelling(arg: &Arg) -> String {
    let names = [arg.get_short().map(|it| format!("-{it}")), arg.get_long().map(|it| format!("--{it}"))];
    let names = names.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let value = arg.get_value_names().unwrap_or_default().join(" ");
    match arg.get_action() {
        ArgAction::Append if arg.is_positional() => format!("{value}…"),
        _ if arg.is_positional() => value,
        action if action.takes_values() => format!("{names} {value}"),
        _ => names,
    }
}

fn meaning(arg: &Arg) -> String {
    let mut parts: Vec<_> = arg.get_help().map(ToString::to_string).into_iter().collect();
    let choices: Vec<_> = arg.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
    if arg.get_action().takes_values() && !choices.is_empty() && !arg.is_hide_possible_values_set() {
        parts.push(format!("[one of: {}]", choices.join(", ")));
    }
    if let ([default], false) = (arg.get_default_values(), arg.is_hide_default_value_set()) {
        parts.push(format!("[default: {}]", default.display()));
    }
    parts.join(" ")
}

/// One page for all the commands, in roff.
pub(super) fn page() -> String {
    let mut page = Roff::new();
    // The empty argument is the date. A hyphen in a path or an option would mislead, so none is added.
    page.control("TH", ["OTTLA", "1", "\"\"", concat!("ottla ", env!("CARGO_PKG_VERSION"))])
        .control("nh", []);
    page.control("SH", ["NAME"]).text([roman("ottla - a terminal explorer for Apache Kafka")]);
    page.control("SH", ["SYNOPSIS"]).text([bold("ottla"), roman(" [OPTIONS] [COMMAND]")]);
    page.control("SH", ["DESCRIPTION"]).text([roman(DESCRIPTION)]);
    list(page.control("SH", ["OPTIONS"]), &options(&command()));
    page.control("SH", ["COMMANDS"]);
    for leaf in leaves() {
        page.control("SS", leaf.get_bin_name()).text([roman(usage(&leaf))]);
        for paragraph in leaf.get_about().into_iter().chain(leaf.get_after_help()) {
            page.control("PP", []).text(code_in_bold(&sentence(&paragraph.to_string())));
        }
        list(&mut page, &options(&leaf));
    }
    for Glossary { title, preface, entries, .. } in [EXIT_CODES, ENVIRONMENT, FILES] {
        list(page.control("SH", [&*title.to_uppercase()]).text(code_in_bold(preface)), entries);
    }
    list(page.control("SH", ["EXAMPLES"]), &EXAMPLES);
    page.render()
}

fn list(page: &mut Roff, entries: &[(impl AsRef<str>, impl AsRef<str>)]) {
    for (term, meaning) in entries {
        page.control("TP", []).text([bold(term.as_ref())]).text(code_in_bold(meaning.as_ref()));
    }
}

/// Such as `ottla topic grow [OPTIONS] --to <N> <TOPIC>`.
pub fn usage(leaf: &Command) -> String {
    leaf.clone().render_usage().to_string().trim_start_matches("Usage: ").to_owned()
}

/// Help text on one line, with the full stop that `--help` leaves out.
pub fn sentence(help: &str) -> String {
    format!("{}.", help.replace('\n', " ").trim_end_matches('.'))
}

fn code_in_bold(text: &str) -> Vec<Inline> {
    text.split('`').enumerate().map(|(at, part)| if at % 2 == 0 { roman(part) } else { bold(part) }).collect()
}
