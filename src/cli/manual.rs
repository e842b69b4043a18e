//! `ottla man`, and the tables that it shares with `docs/commands.md`.

use std::io;

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Inline, Roff, bold, roman};

use super::grammar::{Cli, EXAMPLES, command};

const DESCRIPTION: &str = "With no command, ottla opens an explorer that browses, follows and searches topics, \
    sends records and watches consumer lag; ? lists its keys. The commands do the same for scripts. Looking \
    changes nothing: ottla joins no group, commits no offset and creates no topic unless asked to. Every \
    command takes the options below, except -t, -q and -V.";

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
        ("OTTLA_THEME", "The explorer's colours: dark, light or plain."),
        ("XDG_CONFIG_HOME", "Holds the config folder, `ottla`, unless `OTTLA_CONFIG_DIR` is set."),
        ("XDG_STATE_HOME", "Holds the state folder, `ottla`, unless `OTTLA_STATE_DIR` is set."),
        ("NO_COLOR", "Turns colour off, unless it is empty."),
        ("TZ", "The local time zone."),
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
        ("config.toml", "Saved clusters, in the config folder."),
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

/// One page for all the commands, in roff.
pub(super) fn page() -> io::Result<String> {
    let man = Man::new(command()).title("OTTLA").manual("User Commands");
    let mut title = Vec::new();
    man.render_title(&mut title)?;
    let mut page = String::from_utf8_lossy(&title).into_owned();
    let mut roff = Roff::new();
    roff.control("SH", ["NAME"]).text([roman("ottla - a terminal explorer for Apache Kafka")]);
    roff.control("SH", ["SYNOPSIS"]).text([bold("ottla"), roman(" [OPTIONS] [COMMAND]")]);
    roff.control("SH", ["DESCRIPTION"]).text([roman(DESCRIPTION)]).control("SH", ["OPTIONS"]);
    page += &roff.to_roff();
    page += &body(|out| man.render_options_section(out))?;
    page += ".SH COMMANDS\n";
    for leaf in leaves() {
        let mut roff = Roff::new();
        roff.control("SS", leaf.get_bin_name()).text([bold(usage(&leaf))]).control("PP", []);
        for paragraph in leaf.get_about().into_iter().chain(leaf.get_after_help()) {
            roff.text([roman(sentence(&paragraph.to_string()))]);
        }
        page += &roff.to_roff();
        page += &body(|out| Man::new(leaf).render_options_section(out))?;
    }
    let examples = Glossary { title: "Examples", preface: "", heading: "", entries: &EXAMPLES };
    for Glossary { title, preface, entries, .. } in [EXIT_CODES, ENVIRONMENT, FILES, examples] {
        let mut roff = Roff::new();
        roff.control("SH", [&*title.to_uppercase()]);
        if !preface.is_empty() {
            roff.text(code_in_bold(preface));
        }
        for (term, meaning) in entries {
            roff.control("TP", []).text([bold(*term)]).text(code_in_bold(meaning));
        }
        page += &roff.to_roff();
    }
    Ok(page)
}

/// Such as `ottla topic grow [OPTIONS] --to <N> <TOPIC>`.
pub fn usage(leaf: &Command) -> String {
    leaf.clone().render_usage().to_string().trim_start_matches("Usage: ").to_owned()
}

/// Help text on one line, with the full stop that `--help` leaves out.
pub fn sentence(help: &str) -> String {
    format!("{}.", help.replace('\n', " ").trim_end_matches('.'))
}

/// What `clap_mangen` renders, less its preamble and headings, which suit only a page for one command.
fn body(render: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<String> {
    let mut section = Vec::new();
    render(&mut section)?;
    let is_kept = |line: &&str| ![".ie ", ".el ", ".SH "].iter().any(|request| line.starts_with(request));
    Ok(String::from_utf8_lossy(&section).split_inclusive('\n').filter(is_kept).collect())
}

fn code_in_bold(text: &str) -> Vec<Inline> {
    text.split('`').enumerate().map(|(at, part)| if at % 2 == 0 { roman(part) } else { bold(part) }).collect()
}
