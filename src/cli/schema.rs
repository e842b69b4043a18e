//! `ottla schema`: what the registry holds.

use anyhow::{Context as _, Result, anyhow};
use serde::Serialize;

use super::console::notice;
use super::selection::name_filter;
use super::{Context, Exit};
use crate::codec::{Framing, MessageChoice, SchemaId};
use crate::registry::{Document, Reference, Registry, Usage};
use crate::text::counted;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List subjects
    List {
        /// Only subjects that contain this, or match it as a glob
        pattern: Option<String>,
    },
    /// Print a schema
    Show(Show),
}

#[derive(clap::Args)]
pub struct Show {
    /// The subject, such as orders-value
    #[arg(required_unless_present = "id")]
    subject: Option<String>,
    /// Its version [default: the latest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(1..))]
    version: Option<i32>,
    /// The schema with this number or GUID, in place of a subject
    #[arg(long, conflicts_with_all = ["subject", "version", "skeleton"], value_parser = parse_id)]
    id: Option<SchemaId>,
    /// Print a value that fits the schema, to edit and send
    #[arg(long)]
    skeleton: bool,
    /// The skeleton's Protobuf message [default: the first]
    #[arg(long, value_name = "NAME", requires = "skeleton")]
    message: Option<String>,
}

#[derive(Serialize)]
struct Row<'a> {
    subject: Option<&'a str>,
    version: Option<i32>,
    versions: &'a [i32],
    id: Option<i32>,
    guid: Option<String>,
    format: &'static str,
    references: &'a [Reference],
    schema: &'a str,
}

fn parse_id(text: &str) -> Result<SchemaId> {
    let id = text.parse().map(SchemaId::Number).or_else(|_| text.parse().map(SchemaId::Guid));
    id.map_err(|_| anyhow!("expected a number or a GUID"))
}

pub fn registry(context: &Context) -> Result<&Registry> {
    context.engine.registry().context("no schema registry is set; give --registry URL")
}

pub fn run(command: &Command, context: &Context) -> Result<Exit> {
    match command {
        Command::List { pattern } => list(pattern.as_deref().unwrap_or_default(), context),
        Command::Show(args) => show(args, context),
    }?;
    Ok(Exit::Done)
}

fn list(pattern: &str, context: &Context) -> Result<()> {
    let is_wanted = name_filter(pattern)?;
    let mut subjects = registry(context)?.catalog().subjects()?;
    subjects.retain(|subject| is_wanted(subject));
    if context.wants_json() {
        return context.console.json(subjects.iter().map(|subject| serde_json::json!({"subject": subject})));
    } else if subjects.is_empty() {
        notice(if pattern.is_empty() { "The registry has no subjects." } else { "No subject matches." });
    }
    subjects.iter().try_for_each(|subject| context.console.line(subject))
}

fn show(args: &Show, context: &Context) -> Result<()> {
    let registry = registry(context)?;
    let catalog = registry.catalog();
    let (document, usage, id, guid) = if let Some(id) = args.id {
        let document = catalog.document(id)?;
        // The schema is the answer, and not every registry says where it is used.
        let usage = catalog.usages(id).unwrap_or_default().pop();
        match id {
            SchemaId::Number(id) => (document, usage, Some(id), None),
            SchemaId::Guid(guid) => (document, usage, None, Some(guid.to_string())),
        }
    } else {
        let found = catalog.version(args.subject.as_deref().unwrap_or_default(), args.version)?;
        if args.skeleton {
            let message = args.message.clone().map_or(MessageChoice::First, MessageChoice::Named);
            return print_lines(&registry.encoder(&found, &message, Framing::Prefix)?.skeleton(), context);
        }
        (
            found.document,
            Some(Usage { subject: found.subject, version: found.version }),
            Some(found.id),
            found.guid,
        )
    };
    // A subject that was soft-deleted lists none.
    let versions = usage.as_ref().and_then(|usage| catalog.versions(&usage.subject).ok()).unwrap_or_default();
    let row = Row {
        subject: usage.as_ref().map(|usage| usage.subject.as_str()),
        version: usage.as_ref().map(|usage| usage.version),
        versions: &versions,
        id,
        guid,
        format: document.kind.name(),
        references: &document.references,
        schema: &document.text,
    };
    if context.wants_json() { context.console.json([row]) } else { print(&row, &document, context) }
}

/// Only the schema goes to stdout, so that it can be saved as a file.
fn print(row: &Row<'_>, document: &Document, context: &Context) -> Result<()> {
    let facts = [
        row.subject.zip(row.version).map(|(subject, version)| format!("{subject} · version {version}")),
        (row.versions.len() > 1).then(|| counted(row.versions.len() as i64, "version") + " in all"),
        row.id.map(|id| format!("id {id}")).or_else(|| row.guid.clone()),
        Some(row.format.into()),
    ];
    notice(facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    for Reference { name, subject, version } in row.references {
        notice(format_args!("Refers to {name}: {subject}, version {version}"));
    }
    print_lines(&document.text, context)
}

fn print_lines(text: &str, context: &Context) -> Result<()> {
    if context.console.is_terminal {
        return text.lines().try_for_each(|line| context.console.line(line.replace('\t', "    ")));
    }
    context.console.write(format!("{}\n", text.trim_end()).as_bytes())
}
