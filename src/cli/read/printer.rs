//! Records on their way to stdout, and the notices that go with them.

use anyhow::Result;
use parking_lot::Mutex;

use super::columns::Columns;
use super::meter::Meter;
use crate::cli::console::{Console, notice};
use crate::cli::{Context, Output};
use crate::codec::Decoder;
use crate::engine::render::{Dialect, Layout, Renderer, Table};
use crate::engine::{ExportFile, Flaw, Rendered};
use crate::record::{Record, RecordRef};
use crate::text::counted;
use crate::time::Clock;

pub struct Printer<'a> {
    /// Takes the place of stdout.
    file: Option<&'a ExportFile>,
    pub meter: Meter,
    console: Console,
    pub renderer: Renderer,
    /// Only for text on a terminal.
    columns: Option<Mutex<Columns>>,
    /// How many records did not decode, and one of them.
    flaws: Mutex<(i64, Option<Flaw>)>,
}

impl<'a> Printer<'a> {
    pub fn new(file: Option<&'a ExportFile>, context: &Context, layout: Layout, decoder: &Decoder) -> Self {
        let console = context.console;
        let for_terminal = console.is_terminal && file.is_none();
        let columns = match &layout {
            Layout::Text if for_terminal => Some(Columns::of_records(console)),
            Layout::Table(table @ Table { dialect: Dialect::Text, .. }) if for_terminal => {
                Some(Columns::titled(console, String::from_utf8_lossy(&table.titles()).into_owned()))
            }
            _ => None,
        };
        Self {
            file,
            meter: Meter::new(),
            console,
            renderer: Renderer {
                layout,
                decoder: decoder.clone(),
                // What programs read does not follow the choice of time zone.
                clock: if context.output == Output::Csv { Clock::system() } else { context.clock.clone() },
                for_terminal,
            },
            columns: columns.map(Mutex::new),
            flaws: Mutex::default(),
        }
    }

    /// Prints what comes before the records, even if there are none.
    pub fn begin(&self) -> Result<()> {
        self.write(&self.renderer.heading())
    }

    /// Renders a record that is sure to be printed.
    pub fn render(&self, record: &RecordRef<'_>, out: &mut Vec<u8>) {
        if let Some(problem) = self.renderer.write(record, out) {
            self.note(&Flaw { position: record.position(), problem });
        }
    }

    fn note(&self, flaw: &Flaw) {
        let (count, example) = &mut *self.flaws.lock();
        *count += 1;
        example.get_or_insert_with(|| flaw.clone());
    }

    /// Prints what the read's workers made with `renderer`.
    pub fn write_rendered(&self, records: &Rendered) -> Result<()> {
        records.flaws().for_each(|flaw| self.note(flaw));
        self.write(records.bytes())
    }

    /// Prints whole rendered records.
    pub fn write(&self, lines: &[u8]) -> Result<()> {
        if let Some(file) = self.file {
            return Ok(file.write(lines)?);
        }
        self.meter.make_way(lines, || match &self.columns {
            Some(columns) => {
                self.console.write(columns.lock().arrange(&String::from_utf8_lossy(lines)).as_bytes())
            }
            None => self.console.write(lines),
        })
    }

    pub fn print(&self, records: &[Record]) -> Result<()> {
        let mut lines = Vec::new();
        for record in records {
            self.render(&record.view(), &mut lines);
        }
        self.write(&lines)
    }

    pub fn report_problems(&self) {
        if let (count, Some(Flaw { position, problem })) = &*self.flaws.lock() {
            notice(format_args!(
                "Printed as bytes: {} that did not decode, such as {position}: {problem}",
                counted(*count, "record")
            ));
        }
    }
}
