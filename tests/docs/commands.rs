//! Makes `docs/commands.md` from the command line's grammar.

use clap::Command;
use ottla::cli::manual::{self, ENVIRONMENT, EXIT_CODES, FILES, Glossary};
use regex::Regex;

use super::{read, root};

const PATH: &str = "docs/commands.md";
const OPENING: &str = "\
# Commands

Every command and option, then [exit codes](#exit-status), [variables](#environment) and [files](#files).
`ottla COMMAND --help` and `ottla man` say the same.
This page is made from the code: `OTTLA_UPDATE_DOCS=1 cargo test docs::commands` rewrites it.

## Options of every command

With no command, `ottla` opens [the explorer](explorer.md). `-t` and `-q` here are for the explorer alone.
";

/// The page that explains a command.
fn guide(command: &str) -> &'static str {
    match command.split(' ').next().unwrap() {
        "topics" | "topic" | "latest" | "stats" | "brokers" => "[Topics](topics.md)",
        "read" => "[Reading](reading.md)",
        "consume" => "[Consuming](consuming.md)",
        "send" => "[Sending](sending.md)",
        "copy" => "[Replay and export](copying.md)",
        "lag" | "group" => "[Lag](lag.md)",
        "schema" => "[Formats](formats.md)",
        "doctor" => "[Connecting](connecting.md#when-it-does-not-connect)",
        "cluster" => "[Saved clusters](clusters.md)",
        "completions" | "man" => "[Installing](installing.md#completions-and-the-man-page)",
        other => panic!("name the page that explains `ottla {other}`"),
    }
}

/// Help is plain text, in which these marks mean nothing.
fn literal(help: &str) -> String {
    Regex::new(r"[*|\\]").unwrap().replace_all(help, r"\$0").into_owned()
}

fn options(command: &Command) -> String {
    let row = |(term, meaning): &(String, String)| {
        assert!(!meaning.is_empty(), "{term} of {command} has no help");
        format!("| `{}` | {} |\n", term.replace('|', "\\|"), literal(meaning))
    };
    let rows: String = manual::options(command).iter().map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Option | Meaning |\n|---|---|\n{rows}") }
}

fn section(leaf: &Command) -> String {
    let name = leaf.get_bin_name().unwrap().strip_prefix("ottla ").unwrap();
    let about = manual::sentence(&leaf.get_about().unwrap().to_string());
    let note = leaf.get_after_help().map(|note| format!("\n{note}\n")).unwrap_or_default();
    let (guide, usage, options) = (guide(name), manual::usage(leaf), options(leaf));
    format!("\n## {name}\n\n{about} See {guide}.\n\n```text\n{usage}\n```\n{options}{note}")
}

fn glossary(Glossary { title, preface, heading, entries }: &Glossary) -> String {
    let row = |(term, meaning): &(&str, &str)| format!("| `{}` | {meaning} |\n", term.replace(", ", "`, `"));
    let rows: String = entries.iter().map(row).collect();
    format!("\n## {title}\n\n{preface}\n\n| {heading} | Meaning |\n|---|---|\n{rows}")
}

#[test]
fn the_page_is_the_grammar() {
    let mut page = OPENING.to_owned() + &options(&ottla::cli::command());
    page.extend(manual::leaves().iter().map(section));
    page.extend([EXIT_CODES, ENVIRONMENT, FILES].iter().map(glossary));
    if std::env::var_os("OTTLA_UPDATE_DOCS").is_some() {
        std::fs::write(root().join(PATH), &page).unwrap();
    }
    assert!(read(PATH) == page, "run `OTTLA_UPDATE_DOCS=1 cargo test docs::commands`");
}
