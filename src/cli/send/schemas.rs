//! Encoding keys and values under registered schemas, and keeping plain text off topics that have one.

use std::cell::OnceCell;

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use crate::cli::Context;
use crate::cli::schema::registry;
use crate::codec::{Encoder, Frame, Framing, MessageChoice, Part};
use crate::record::{HeaderList, Outgoing};
use crate::registry::RegistryError;

#[derive(clap::Args)]
#[group(id = "schemas")]
#[command(next_help_heading = "Schemas")]
pub struct Args {
    /// Encode values, given as JSON, under this subject of the registry
    #[arg(long, value_name = "SUBJECT", conflicts_with = "tombstone")]
    schema: Option<String>,
    /// Its version [default: the latest]
    #[arg(long, value_name = "N", requires = "schema", value_parser = clap::value_parser!(i32).range(1..))]
    schema_version: Option<i32>,
    /// Its Protobuf message [default: the first]
    #[arg(long, value_name = "NAME", requires = "schema")]
    message: Option<String>,
    /// Encode keys, given as JSON, under this subject
    #[arg(long, value_name = "SUBJECT")]
    key_schema: Option<String>,
    /// Its version [default: the latest]
    #[arg(long, value_name = "N", requires = "key_schema", value_parser = clap::value_parser!(i32).range(1..))]
    key_schema_version: Option<i32>,
    /// Its Protobuf message [default: the first]
    #[arg(long, value_name = "NAME", requires = "key_schema")]
    key_message: Option<String>,
    /// Where a schema's id goes [default: as in the topic's newest records, or prefix]
    #[arg(long, value_name = "PLACE")]
    framing: Option<Place>,
    /// Send what has no schema as it is, even if the topic has a subject
    #[arg(long)]
    raw: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Place {
    Prefix,
    Header,
}

enum Treatment {
    Encode(Box<Encoder>),
    /// Holds the topic's subject, once a record has made it matter.
    Check(OnceCell<Result<Option<String>, RegistryError>>),
    Keep,
}

/// Turns records as they were given into records as they are sent.
pub struct Shaper<'a> {
    topic: &'a str,
    context: &'a Context,
    treatments: [Treatment; 2],
}

impl<'a> Shaper<'a> {
    pub fn new(args: &Args, topic: &'a str, context: &'a Context) -> Result<Self> {
        let treatment = |part, subject: Option<&str>, version, message: Option<&str>| -> Result<_> {
            let Some(subject) = subject else {
                return Ok(if args.raw { Treatment::Keep } else { Treatment::Check(OnceCell::new()) });
            };
            let registry = registry(context)?;
            let version = registry.catalog().version(subject, version)?;
            let framing = match args.framing {
                Some(Place::Prefix) => Framing::Prefix,
                Some(Place::Header) => Framing::Header,
                None => context.engine.framing(topic, part, &context.cancel),
            };
            let message = message.map_or(MessageChoice::First, |name| MessageChoice::Named(name.into()));
            Ok(Treatment::Encode(registry.encoder(&version, &message, framing)?.into()))
        };
        let treatments = [
            treatment(
                Part::Key,
                args.key_schema.as_deref(),
                args.key_schema_version,
                args.key_message.as_deref(),
            )?,
            treatment(Part::Value, args.schema.as_deref(), args.schema_version, args.message.as_deref())?,
        ];
        Ok(Self { topic, context, treatments })
    }

    pub fn check(&self, record: &Outgoing<'_>) -> Result<()> {
        self.shape(record, |_| ())
    }

    pub fn shape<R>(&self, record: &Outgoing<'_>, send: impl FnOnce(&Outgoing<'_>) -> R) -> Result<R> {
        let mut ids = Vec::new();
        let key = self.encode(Part::Key, record.key, record, &mut ids)?;
        let value = self.encode(Part::Value, record.value, record, &mut ids)?;
        let mut shaped = Outgoing {
            key: key.as_deref().or(record.key),
            value: value.as_deref().or(record.value),
            ..*record
        };
        let mut headers = HeaderList::default();
        if !ids.is_empty() {
            record.headers.for_each(|header| headers.push(header.name, header.value));
            for (part, id) in ids {
                headers.push(part.id_header().as_bytes(), Some(id));
            }
            shaped.headers = headers.view();
        }
        Ok(send(&shaped))
    }

    /// `None` if the bytes go as they are. Any id that belongs in a header is added to `ids`.
    fn encode<'s>(
        &'s self,
        part: Part,
        bytes: Option<&[u8]>,
        record: &Outgoing<'_>,
        ids: &mut Vec<(Part, &'s [u8])>,
    ) -> Result<Option<Vec<u8>>> {
        let (Some(bytes), name) = (bytes, part.name()) else { return Ok(None) };
        let has_id_header = || { record.headers }.any(|header| header.name == part.id_header().as_bytes());
        match (&self.treatments[part as usize], self.context.engine.registry()) {
            (Treatment::Encode(encoder), _) => {
                ensure!(
                    !has_id_header(),
                    "the header {} would name another schema; leave it out",
                    part.id_header()
                );
                let json =
                    str::from_utf8(bytes).with_context(|| format!("the {name} must be JSON in UTF-8"))?;
                ids.extend(encoder.header().map(|id| (part, id)));
                encoder
                    .encode(json)
                    .map(Some)
                    .map_err(|why| anyhow!("the {name} does not fit its schema: {why}"))
            }
            (Treatment::Check(subject), Some(registry))
                if Frame::of_prefixed(bytes).is_none() && !has_id_header() =>
            {
                let find = || Ok(registry.subject_of(self.topic, part)?.map(|version| version.subject));
                let (topic, option) =
                    (self.topic, if part == Part::Key { "--key-schema" } else { "--schema" });
                match subject.get_or_init(find) {
                    Ok(None) => Ok(None),
                    Ok(Some(subject)) => bail!(
                        "the {name}s of {topic} have a schema, so its readers may fail on this one; \
                         {option} {subject} encodes it, and --raw sends it as it is"
                    ),
                    Err(why) => {
                        bail!("cannot tell whether {topic} has a schema ({why}); --raw sends without asking")
                    }
                }
            }
            _ => Ok(None),
        }
    }
}
