//! Formats and schemas: choosing how a topic is read and written, and going to a record's schema.

use std::sync::Arc;

use super::App;
use super::asking::Purpose;
use crate::codec::{self, Body, Format, Frame, Part};
use crate::config::clusters::expand_home;
use crate::text;
use crate::tui::detail::Spot;
use crate::tui::dialogs::{Answer, Dialog, Item, Picker, Prompt};
use crate::tui::keys::Tab;
use crate::tui::request::{FormatChoice, Job, Request, SchemaJob, SchemaNews, Slot, Subject, Wanted};

const FILE_ADVICE: &str =
    "An .avsc, a .proto or a descriptor set.\nOne message of several: order.proto#shop.Order";

/// What a dialog about formats is for.
pub enum Choosing {
    Part(Arc<str>),
    /// The items are detection, each format, and a file.
    Format(Arc<str>, Part),
    /// The prompt stays open until the file has been read.
    File(Arc<str>, Part),
    /// The parts and the subject for each item.
    Subject(Vec<(Vec<Part>, Subject)>),
}

impl App {
    fn pick(&mut self, title: String, items: Vec<Item>, choosing: Choosing) {
        self.dialogs.push((Dialog::Picker(Picker::new(title, items)), Purpose::Choosing(choosing)));
    }

    /// The Schemas tab is listed afresh each time that it comes into sight.
    pub(super) fn show_tab(&mut self, tab: Tab) {
        if tab == Tab::Schemas && self.tab != tab {
            self.schemas.list(&mut self.effects);
        }
        self.tab = tab;
    }

    pub(super) fn show_schema(&mut self) {
        let Some(record) = self.stream.selected() else { return self.effects.hint("No record is selected") };
        let (view, decoder) = (record.view(), &self.decoding.decoder);
        let is_on_key = matches!(self.detail.spot(&self.effects.clock), Some(Spot::Key));
        let parts = if is_on_key { [Part::Key, Part::Value] } else { [Part::Value, Part::Key] };
        let wanted = parts.into_iter().find_map(|part| {
            let likely = || Some(Frame::of(&view, part).filter(Frame::is_likely)?.id);
            let id = decoder.decode(&view, part).schema.or_else(likely)?;
            Some(Wanted::Id { id, subject: format!("{}-{}", record.partition.topic, part.name()) })
        });
        let Some(wanted) = wanted else { return self.effects.hint("This record names no schema") };
        self.schemas.visit(wanted, &mut self.effects);
        self.show_tab(Tab::Schemas);
    }

    pub(super) fn copy_decoded(&mut self) {
        let Some(record) = self.stream.selected() else { return self.effects.hint("No record is selected") };
        let decoded = self.decoding.decoder.decode(&record.view(), Part::Value);
        match (decoded.body, decoded.problem) {
            (_, Some(problem)) => self.effects.problem(format!("Nothing was copied: {problem}")),
            (Body::Json(text) | Body::Text(text), _) => {
                let size = text::size(text.len() as u64);
                let done = format!("Copied the decoded value of {} ({size})", record.position());
                self.effects.done(done);
                self.effects.requests.push(Request::Copy(text.into_owned()));
            }
            (Body::Null | Body::Bytes(_), _) => self.effects.hint("The value has no text to copy"),
        }
    }

    fn chosen(&self, topic: &str, part: Part) -> Option<&str> {
        self.decoding.chosen.of(part).get(topic).map(String::as_str)
    }

    pub(super) fn ask_which_format(&mut self) {
        let Some(topic) = self.topic_at_hand() else { return self.effects.hint("No topic is open") };
        let part = |label, part| {
            let chosen = self.chosen(&topic, part).unwrap_or("detected");
            Item::new(label, chosen.rsplit('/').next().unwrap_or(chosen))
        };
        let items = vec![part("Value", Part::Value), part("Key", Part::Key)];
        self.pick(format!("Formats of {topic}"), items, Choosing::Part(topic));
    }

    /// Beside each format is what it makes of the selected record.
    fn offer_formats(&mut self, topic: &Arc<str>, part: Part) {
        const SAMPLE_CELLS: usize = 40;
        let sample = |format| {
            let record = self.stream.selected()?.view();
            let decoder = self.decoding.decoder.clone().with_topic_format(topic, part, format);
            let fits = decoder.decode(&record, part).problem.is_none();
            fits.then(|| codec::preview(&decoder, &record, part, SAMPLE_CELLS))
        };
        let formats = std::iter::once(None).chain(Format::ALL.map(Some));
        let items = formats
            .map(|format| {
                Item::new(format.map_or("detect", Format::name), sample(format).unwrap_or_default())
            })
            .chain([Item::new("schema file…", "")]);
        let title = format!("Read the {}s of {topic} as", part.name());
        self.pick(title, items.collect(), Choosing::Format(topic.clone(), part));
    }

    fn choose_format(&mut self, topic: &Arc<str>, part: Part, choice: Option<String>) {
        let choice = FormatChoice { topic: topic.clone(), part, choice };
        self.effects.start(Job::Schemas(SchemaJob::Choose(self.decoding.clone(), choice)));
    }

    fn ask_which_file(&mut self, topic: &Arc<str>, part: Part, suggestion: &str) {
        let prompt =
            Prompt::new(format!("Schema file for the {}s of {topic}", part.name()), suggestion, FILE_ADVICE);
        self.dialogs.push((Dialog::Prompt(prompt), Purpose::Choosing(Choosing::File(topic.clone(), part))));
    }

    /// The registry's subjects join the list when they come.
    pub(super) fn ask_which_subject(&mut self) {
        let part = self.composer.part();
        let own = format!("{}-{}", self.composer.topic(), part.name());
        let mut items = vec![
            Item::new("The topic's subject", own),
            Item::new("Plain text", ""),
            Item::new("Plain text for both key and value", ""),
        ];
        let mut choices = vec![
            (vec![part], Subject::Topics),
            (vec![part], Subject::None),
            (Part::ALL.into(), Subject::None),
        ];
        if let Some(schema) = self.composer.subject(part).filter(|it| it.encoder.message().is_some()) {
            for message in &schema.encoder.messages {
                items.push(Item::new(
                    message,
                    format!("a message of {}", text::truncate(&schema.subject, 24)),
                ));
                let (subject, message) = (schema.subject.clone(), message.clone());
                choices.push((vec![part], Subject::Message { subject, message }));
            }
        }
        self.pick(format!("Write the {} with", part.name()), items, Choosing::Subject(choices));
        self.schemas.list(&mut self.effects);
    }

    pub(super) fn take_choice(&mut self, choosing: &Choosing, answer: Answer) -> Result<(), String> {
        match (choosing, answer) {
            (Choosing::Part(topic), Answer::Items(chosen)) => {
                self.offer_formats(topic, [Part::Value, Part::Key][chosen[0]]);
            }
            (Choosing::Format(topic, part), Answer::Items(chosen)) if chosen[0] > Format::ALL.len() => {
                let file = self.chosen(topic, *part).filter(|choice| choice.parse::<Format>().is_err());
                self.ask_which_file(topic, *part, &file.map(str::to_owned).unwrap_or_default());
            }
            (Choosing::Format(topic, part), Answer::Items(chosen)) => {
                let format = chosen[0].checked_sub(1).map(|index| Format::ALL[index].name().into());
                self.choose_format(topic, *part, format);
            }
            (Choosing::File(topic, part), Answer::Text(typed)) => {
                // It is remembered for runs from other folders too.
                let path = std::path::absolute(expand_home(typed.trim())).map_err(|_| "Name a file.")?;
                self.choose_format(topic, *part, Some(path.display().to_string()));
                self.ask_which_file(topic, *part, &typed);
            }
            (Choosing::File(..), _) => self.effects.stop(Slot::Format),
            (Choosing::Subject(choices), Answer::Items(chosen)) => {
                let (parts, subject) = &choices[chosen[0]];
                for part in parts {
                    self.composer.choose(*part, subject.clone());
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn receive_schema_news(&mut self, news: SchemaNews) {
        match news {
            SchemaNews::Decoding(decoding, notice) => {
                self.decoding = decoding;
                self.decoding.decoder = std::mem::take(&mut self.decoding.decoder).waiting(false);
                self.effects.notice = notice.or(self.effects.notice.take());
                self.dialogs.retain(|(_, purpose)| !matches!(purpose, Purpose::Choosing(Choosing::File(..))));
            }
            SchemaNews::BadFile(problem) => match self.dialogs.last_mut() {
                Some((Dialog::Prompt(prompt), _)) => prompt.refuse(&problem),
                _ => self.effects.problem(problem),
            },
            SchemaNews::LookedUp => self.detail.decode_again(),
            SchemaNews::Subjects(subjects) => {
                if let Some((Dialog::Picker(picker), Purpose::Choosing(Choosing::Subject(choices)))) =
                    self.dialogs.last_mut()
                {
                    let (names, part) = (subjects.as_deref().unwrap_or_default(), self.composer.part());
                    choices.extend(names.iter().map(|name| (vec![part], Subject::Named(name.clone()))));
                    picker.add(names.iter().map(|name| Item::new(name, "")));
                }
                self.schemas.receive_subjects(subjects, &mut self.effects);
            }
            SchemaNews::Page(page) => self.schemas.receive_page(page),
            SchemaNews::Encoders(found) => self.composer.receive_encoders(*found),
        }
    }
}
