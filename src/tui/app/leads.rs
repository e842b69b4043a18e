//! What a record leads to: its key's history, its like, its trace, its neighbours and a column.

use super::asking::Purpose;
use super::{App, Pane};
use crate::codec::{self, Body, Part};
use crate::engine::Source;
use crate::query::{self, Field, Kind, Query, terms};
use crate::record::{Header, Record, RecordRef};
use crate::text;
use crate::time::Point;
use crate::tui::detail::Spot;
use crate::tui::dialogs::{Dialog, Item, Picker};
use crate::tui::keys::Action;

/// The most cells that a record's own text takes in a place's name.
const CAPTION_CELLS: usize = 40;

/// A header's value to look for, and the topics that each of the picker's items stands for.
pub struct Trace {
    query: Query,
    caption: String,
    choices: Vec<Vec<String>>,
}

impl App {
    pub(super) fn follow_lead(&mut self, action: Action) {
        let Some(record) = self.stream.selected().cloned() else {
            return self.effects.hint("No record is selected");
        };
        let spot = if self.focus == Pane::Detail { self.detail.spot(&self.effects.clock) } else { None };
        let outcome = match (action, spot) {
            (Action::SameKey, _) => self.show_key(&record),
            (Action::Around, _) => {
                self.show_around(&record);
                Ok(())
            }
            (Action::Trace, Some(Spot::Header(index))) => self.ask_where_to_trace(&record, index),
            (Action::Trace, _) => self.ask_which_header(record),
            (Action::Column, Some(spot)) => self.switch_column(&record, &spot),
            (_, Some(spot)) => self.filter_by(&record, &spot),
            (_, None) => Err("Put the cursor on a field or a header first".into()),
        };
        if let Err(reason) = outcome {
            self.effects.hint(reason);
        }
    }

    fn parse(&self, text: &str) -> Result<Query, String> {
        Query::parse(text, &self.effects.clock).map_err(|error| format!("Cannot search for this: {error}"))
    }

    /// All of `topics`, read as the open ones are.
    fn whole(&self, topics: Vec<String>, query: Query) -> Source {
        Source { topics, partitions: None, query, ..self.stream.source().clone() }
    }

    /// A query sees a key as it decodes, and a string without its quotes.
    pub(super) fn key_test(&self, record: &RecordRef) -> Result<String, String> {
        let decoder = &self.decoding.decoder;
        let key = decoder.decode(record, Part::Key);
        Ok(match &key.body {
            _ if key.is_pending => return Err("The key's schema is still being fetched".into()),
            Body::Json(json) if !decoder.is_verbatim(record, Part::Key) => {
                let text: String = serde_json::from_str(json).unwrap_or_else(|_| json.to_string());
                terms::key_test(Some(text.as_bytes()))
            }
            _ => terms::key_test(record.key),
        })
    }

    fn show_key(&mut self, record: &Record) -> Result<(), String> {
        let record = record.view();
        record.key.ok_or("This record's key is null, so it has no history")?;
        let query = self.parse(&self.key_test(&record)?)?;
        let key_home = Some(record.partition.clone());
        let source = Source { key_home, ..self.whole(self.stream.source().topics.clone(), query) };
        let caption = format!("key {}", codec::preview(&source.decoder, &record, Part::Key, CAPTION_CELLS));
        self.step_to(source, Point::End, caption);
        Ok(())
    }

    fn show_around(&mut self, record: &Record) {
        let topic = self.whole(vec![record.partition.topic.to_string()], Query::default());
        let source = Source { partitions: Some([record.partition.id].into()), ..topic };
        self.step_to(source, Point::Offset(record.offset), format!("around {}", record.position()));
        self.stream.centre(self.layout().area(Pane::Records));
    }

    /// The query that is showing, with one more test.
    pub(super) fn narrowed(&self, test: &str) -> Result<Query, String> {
        let shown = self.stream.source();
        let has_or = |text| query::lex(text).iter().any(|lexeme| lexeme.kind == Kind::Or);
        // The test comes first, where no stray quote in the older query can take it for text.
        self.parse(&match shown.query.source() {
            _ if shown.query.is_empty() => test.into(),
            older if has_or(older) => format!("{test} and ({older})"),
            older => format!("{test} and {older}"),
        })
    }

    /// Narrows what is showing.
    fn filter_by(&mut self, record: &Record, spot: &Spot) -> Result<(), String> {
        let test = match spot {
            Spot::Key => self.key_test(&record.view())?,
            Spot::Header(index) => terms::header_test(header(record, *index)?)?,
            Spot::Field(path, json) => terms::field_test(path, json),
        };
        let shown = self.stream.source();
        let query = self.narrowed(&test)?;
        if self.stream.is_table() {
            self.refine(Point::End, |source| source.query = query);
        } else {
            self.step_to(Source { query, ..shown.clone() }, Point::End, short(&test));
        }
        Ok(())
    }

    fn switch_column(&mut self, record: &Record, spot: &Spot) -> Result<(), String> {
        let name = match spot {
            Spot::Key => return Err("The key is always a column".into()),
            Spot::Header(index) => terms::header_name(header(record, *index)?)?,
            Spot::Field(path, _) => terms::field_name(path),
        };
        let field = name.parse::<Field>().map_err(|error| error.to_string())?;
        self.stream.switch_column(&record.partition.topic, field, &mut self.effects);
        Ok(())
    }

    fn ask_which_header(&mut self, record: Record) -> Result<(), String> {
        let item = |header: Header| Item {
            label: short(&text::escape_bytes(header.name)),
            note: short(&codec::header_text(header.value)),
        };
        let items: Vec<_> = record.view().headers.map(item).collect();
        if items.len() < 2 {
            return self.ask_where_to_trace(&record, 0);
        }
        self.dialogs
            .push((Dialog::Picker(Picker::new("Follow which header?", items)), Purpose::Header(record)));
        Ok(())
    }

    pub(super) fn ask_where_to_trace(&mut self, record: &Record, index: usize) -> Result<(), String> {
        let header = header(record, index)?;
        let query = self.parse(&terms::header_test(header)?)?;
        let (name, value) = (text::escape_bytes(header.name), codec::header_text(header.value));
        let caption = format!("{} {}", short(&name), short(&value));

        let all: Vec<_> = self.topics.readable().map(|topic| topic.name.to_string()).collect();
        let sets = [("The same topics again", self.traced.clone()), ("All topics", all.clone())];
        let sets = sets.into_iter().filter(|(_, topics)| !topics.is_empty()).map(|(label, topics)| {
            (Item { label: label.into(), note: text::counted(topics.len() as i64, "topic") }, topics)
        });
        let each = all.into_iter().map(|name| {
            let note = if *name == *record.partition.topic { "this record's" } else { "" };
            (Item { label: name.clone(), note: note.into() }, vec![name])
        });
        let (items, choices) = sets.chain(each).unzip();
        let picker = Picker::checklist(format!("Follow {caption} across"), items);
        self.dialogs.push((Dialog::Picker(picker), Purpose::Trace(Trace { query, caption, choices })));
        Ok(())
    }

    pub(super) fn show_trace(&mut self, trace: &Trace, chosen: &[usize]) {
        self.traced = chosen.iter().flat_map(|&index| trace.choices[index].clone()).collect();
        self.traced.sort();
        self.traced.dedup();
        self.step_to(self.whole(self.traced.clone(), trace.query.clone()), Point::End, trace.caption.clone());
    }
}

fn header(record: &Record, index: usize) -> Result<Header<'_>, &'static str> {
    record.view().headers.nth(index).ok_or("This record has no header to follow")
}

pub(super) fn short(words: &str) -> String {
    text::truncate(&text::escape(words), CAPTION_CELLS).into_owned()
}
