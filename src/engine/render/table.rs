//! Chosen fields as a row of text, JSON or CSV.

use super::{Renderer, escape_from};
use crate::query::{Field, Row, Value};
use crate::record::RecordRef;
use crate::{json, text};

const CSV_FIELDS: &str = "topic,partition,offset,time,key,value";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Escaped, and separated by tabs.
    Text,
    Json,
    Csv,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub dialect: Dialect,
    pub fields: Vec<Field>,
}

impl Table {
    /// CSV with the columns that every record has.
    pub fn csv() -> Self {
        Self { dialect: Dialect::Csv, fields: Field::parse_list(CSV_FIELDS).expect("these are built in") }
    }

    /// The line of titles above rows of text or CSV.
    pub fn titles(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for (index, field) in self.fields.iter().enumerate() {
            out.extend((index > 0).then_some(self.separator()));
            let title = text::escape(field.title());
            match self.dialect {
                Dialect::Csv => csv_text(&title, &mut out),
                _ => out.extend_from_slice(title.as_bytes()),
            }
        }
        out.push(b'\n');
        out
    }

    fn separator(&self) -> u8 {
        if self.dialect == Dialect::Text { b'\t' } else { b',' }
    }
}

impl Renderer {
    pub(super) fn table(&self, table: &Table, record: &RecordRef<'_>, out: &mut Vec<u8>) -> Option<String> {
        let (row, start) = (Row::new(record, &self.decoder), out.len());
        out.extend((table.dialect == Dialect::Json).then_some(b'{'));
        for (index, field) in table.fields.iter().enumerate() {
            out.extend((index > 0).then_some(table.separator()));
            match (table.dialect, field.value(&row)) {
                (Dialect::Json, value) => {
                    json::write_string(field.title(), out);
                    out.push(b':');
                    value.unwrap_or(Value::Null).write_json(out);
                }
                (_, None) | (Dialect::Csv, Some(Value::Null | Value::Json("null"))) => {}
                (_, Some(Value::Text(text))) if text.is_empty() => out.extend_from_slice(b"\"\""),
                (Dialect::Csv, Some(Value::Time(ms))) => {
                    out.extend_from_slice(self.clock.with_offset(ms).as_bytes());
                }
                (Dialect::Csv, Some(value)) if !value.is_number() => csv_text(&value.text(&self.clock), out),
                (_, Some(value)) => {
                    let cell = out.len();
                    out.extend_from_slice(value.text(&self.clock).as_bytes());
                    escape_from(cell, out);
                }
            }
        }
        match table.dialect {
            Dialect::Json => out.push(b'}'),
            // Readers of CSV skip a blank line, and would lose the record.
            Dialect::Csv if out.len() == start => out.extend_from_slice(b"\"\""),
            _ => {}
        }
        row.problem()
    }
}

/// Appends a cell, after an apostrophe if a spreadsheet would take it for a formula.
fn csv_text(text: &str, out: &mut Vec<u8>) {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    let quote = text.contains([',', ';', '"', '\t', '\r', '\n']).then_some(b'"');
    out.extend(quote);
    out.extend(is_formula.then_some(b'\''));
    out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
    out.extend(quote);
}
