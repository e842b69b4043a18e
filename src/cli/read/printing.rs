//! The options that say how records are printed.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, bail, ensure};

use super::formats::Formats;
use crate::cli::{Context, Output};
use crate::codec::Decoder;
use crate::engine::render::{Dialect, Layout, Table, Template};
use crate::query::Field;

#[derive(clap::Args)]
pub struct Printing {
    /// Print by a template as kcat does, such as '%p@%o %k %s\n'
    #[arg(long, value_name = "TEMPLATE", allow_hyphen_values = true, conflicts_with = "columns")]
    format: Option<Template>,
    /// Print these fields as text, json or csv, such as key,.amount,header.trace-id
    #[arg(long, value_name = "FIELD,…")]
    columns: Vec<String>,
    #[command(flatten)]
    formats: Formats,
}

impl Printing {
    pub fn decoder(&self, context: &Context, topics: &[String]) -> Result<Decoder> {
        self.formats.decoder(context, topics)
    }

    pub fn layout(&self, output: Output, has_query: bool) -> Result<Layout> {
        if let Some(template) = &self.format {
            ensure!(output == Output::Text, "--format and -o each say how to print; choose one");
            return Ok(Layout::Template(template.clone()));
        }
        ensure!(
            output != Output::Exact || has_query || !self.formats.chooses_any(),
            "-o exact never decodes, so a format or a schema would do nothing"
        );
        let fields = self.fields()?;
        let dialect = match (output, fields.is_empty()) {
            (Output::Text, true) => return Ok(Layout::Text),
            (Output::Json, true) => return Ok(Layout::Json),
            (Output::Value, true) => return Ok(Layout::Value),
            (Output::Exact, true) => return Ok(Layout::Exact),
            (Output::Csv, true) => return Ok(Layout::Table(Table::csv())),
            (Output::Text, false) => Dialect::Text,
            (Output::Json, false) => Dialect::Json,
            (Output::Csv, false) => Dialect::Csv,
            (Output::Value | Output::Exact, false) => bail!("--columns needs -o text, json or csv"),
        };
        Ok(Layout::Table(Table { dialect, fields }))
    }

    fn fields(&self) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        for list in &self.columns {
            fields.extend(Field::parse_list(list).context("--columns")?);
        }
        let mut titles = BTreeSet::new();
        if let Some(title) = fields.iter().map(Field::title).find(|&title| !titles.insert(title)) {
            bail!("--columns: two would be called {title}; a field of the value can be value.{title}");
        }
        Ok(fields)
    }
}
