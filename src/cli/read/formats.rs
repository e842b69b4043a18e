//! The options that say how keys and values are decoded.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::Context;
use crate::cli::selection::remembered_decoder;
use crate::codec::{Decoder, Format, Part};
use crate::registry::SchemaFile;

#[derive(clap::Args)]
#[command(next_help_heading = "Decoding")]
pub struct Formats {
    /// Read values in this format [default: detect]
    #[arg(long, value_name = "FORMAT", value_parser = format_names(), ignore_case = true)]
    value_format: Option<Format>,
    /// Read values by this .avsc, .proto or descriptor set
    #[arg(long, value_name = "FILE", conflicts_with = "value_format")]
    value_schema: Option<PathBuf>,
    /// Its Protobuf message, if it has several
    #[arg(long, value_name = "NAME", requires = "value_schema")]
    value_message: Option<String>,
    /// As --value-format, for keys
    #[arg(long, value_name = "FORMAT", value_parser = format_names(), ignore_case = true)]
    #[arg(hide_possible_values = true)]
    key_format: Option<Format>,
    /// As --value-schema, for keys
    #[arg(long, value_name = "FILE", conflicts_with = "key_format")]
    key_schema: Option<PathBuf>,
    /// As --value-message, for keys
    #[arg(long, value_name = "NAME", requires = "key_schema")]
    key_message: Option<String>,
    /// Look here for what a .proto imports, before its own folder (repeats)
    #[arg(short = 'I', long = "proto-path", value_name = "FOLDER")]
    includes: Vec<PathBuf>,
}

/// Known to the parser, the names reach help and completion.
fn format_names() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| name.parse::<Format>())
}

impl Formats {
    pub fn chooses_any(&self) -> bool {
        self.key_format.or(self.value_format).is_some()
            || self.key_schema.is_some()
            || self.value_schema.is_some()
    }

    /// Follows the formats that were chosen for `topics` in the explorer, where no option overrides them.
    pub fn decoder(&self, context: &Context, topics: &[String]) -> Result<Decoder> {
        let mut decoder = remembered_decoder(context, topics);
        for (part, format, path, message) in [
            (Part::Key, self.key_format, &self.key_schema, &self.key_message),
            (Part::Value, self.value_format, &self.value_schema, &self.value_message),
        ] {
            decoder = match path {
                None => decoder.with_format(part, format),
                Some(path) => {
                    let file = SchemaFile {
                        path: path.clone(),
                        includes: self.includes.clone(),
                        message: message.clone(),
                    };
                    let schema = file.load().map_err(|why| anyhow!("--{}-schema: {why}", part.name()))?;
                    decoder.with_schema(part, Arc::new(schema))
                }
            };
        }
        Ok(decoder)
    }
}
