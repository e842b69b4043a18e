//! Filling the form from a record, a file, an editor or what was kept, and reading it out again.

use super::{Composer, Input, content, headers};
use crate::codec::{Body, Decoder, Part};
use crate::config::drafts::{Blob, Content, Extras, Notation, Sheet, Subject};
use crate::config::templates::TemplateText;
use crate::record::{HeaderList, Record};
use crate::tui::request::{Effects, Errand, Notice, Request};
use crate::tui::widgets::Field;

fn content_of(part: Part, bytes: &[u8], subject: Subject) -> Content {
    let (text, notation) = match content::show(bytes) {
        // The key's field has one line.
        (text, _) if part == Part::Key && text.contains('\n') => content::show_hex(bytes),
        shown => shown,
    };
    Content { text, notation, subject }
}

/// Whether two forms hold the same typing, wherever they are aimed.
fn is_same_work(one: &Sheet, other: &Sheet) -> bool {
    let same = |one: &Content, other: &Content| (&one.text, &one.notation) == (&other.text, &other.notation);
    same(&one.key, &other.key) && same(&one.value, &other.value) && one.headers == other.headers
}

impl Composer {
    /// The form that sends `record` as it is.
    pub fn sheet_of(&self, record: &Record, decoder: &Decoder) -> Result<Sheet, String> {
        let view = record.view();
        let content = |part: Part| {
            let Some(bytes) = part.of(&view) else { return Ok(Content::default()) };
            let read = decoder.decode(&view, part);
            match read.body {
                _ if read.is_pending => Err("The record's schema is still being fetched".to_owned()),
                Body::Json(json) if read.schema.is_some() && self.schemas.has_registry => {
                    let header = view.headers.filter(|it| it.name == part.id_header().as_bytes()).last();
                    let id_header = header.and_then(|header| header.value).map(Blob::new);
                    let json = Blob::new(content::lay_out(&json, part == Part::Value));
                    let own = Subject::Own { json: json.clone(), bytes: Blob::new(bytes), id_header };
                    Ok(content_of(part, &json, own))
                }
                _ => Ok(content_of(part, bytes, Subject::None)),
            }
        };
        Ok(Sheet {
            topics: record.partition.topic.to_string(),
            partition: String::new(),
            key: content(Part::Key)?,
            empty_key: view.key.is_some_and(<[u8]>::is_empty),
            headers: headers::line(view.headers),
            value: content(Part::Value)?,
            tombstone: view.value.is_none(),
            extras: Extras { origin: Some(record.position().to_string()), ..Extras::default() },
        })
    }

    /// The form with this template in it, aimed as it is now.
    pub fn sheet_with(&self, template: &TemplateText) -> Sheet {
        let content = |part, text: &Option<String>| {
            content_of(part, text.as_deref().unwrap_or_default().as_bytes(), Subject::Topics)
        };
        let mut list = HeaderList::default();
        for (name, value) in &template.headers {
            list.push(name.as_bytes(), value.as_deref().map(str::as_bytes));
        }
        Sheet {
            key: content(Part::Key, &template.key),
            empty_key: template.key.as_deref() == Some(""),
            headers: headers::line(list.view()),
            value: content(Part::Value, &template.value),
            tombstone: template.value.is_none(),
            extras: Extras { is_template: true, ..Extras::default() },
            ..self.sheet()
        }
    }

    pub fn template(&self) -> Result<TemplateText, String> {
        let text = |bytes: &[u8]| {
            String::from_utf8(bytes.into()).map_err(|_| "A template holds only text.".to_owned())
        };
        let part = |part| self.source(part)?.as_deref().map(text).transpose();
        let list = headers::parse(&self.text(Input::Headers))?;
        let headers = list.view().map(|header| Ok((text(header.name)?, header.value.map(text).transpose()?)));
        Ok(TemplateText {
            key: part(Part::Key)?,
            headers: headers.collect::<Result<_, String>>()?,
            value: part(Part::Value)?,
        })
    }

    pub(super) fn sheet(&self) -> Sheet {
        let content = |part: Part| Content {
            text: self.text(part.into()),
            notation: self.notations[part as usize].clone(),
            subject: self.schemas.chosen[part as usize].clone(),
        };
        Sheet {
            topics: self.text(Input::Topic),
            partition: self.text(Input::Partition),
            key: content(Part::Key),
            empty_key: self.empty_key,
            headers: self.text(Input::Headers),
            value: content(Part::Value),
            tombstone: self.tombstone,
            extras: self.extras.clone(),
        }
    }

    /// Whether the form holds typing that is nowhere else.
    pub fn has_unsent_work(&self) -> bool {
        let mut sheet = self.sheet();
        if is_same_work(&sheet, &self.spare) {
            return false;
        }
        if sheet.value.text == self.schemas.offered {
            sheet.value.text.clear();
        }
        !is_same_work(&sheet, &Sheet::default())
    }

    pub fn load(&mut self, sheet: Sheet) {
        self.spare = sheet.clone();
        for (input, text) in [
            (Input::Topic, &sheet.topics),
            (Input::Partition, &sheet.partition),
            (Input::Headers, &sheet.headers),
        ] {
            self.fields[input as usize] = Field::line(text);
        }
        self.put(Part::Key, sheet.key);
        self.put(Part::Value, sheet.value);
        (self.empty_key, self.tombstone, self.extras) = (sheet.empty_key, sheet.tombstone, sheet.extras);
        self.schemas.topic = self.topics().join(",");
        self.focus = Input::Value;
        self.outcomes.clear();
    }

    /// Takes the draft of an earlier run, unless work on another has begun.
    pub fn restore(&mut self, draft: Sheet, last_sent: Sheet) {
        if self.kept.is_none() {
            self.load(draft.clone());
            self.opened_on = self.topic();
            (self.kept, self.spare, self.focus) = (Some(draft), last_sent, Input::Key);
        }
    }

    /// Asks for the draft to be saved, if it has changed.
    pub fn keep(&mut self, effects: &mut Effects) {
        let sheet = self.sheet();
        if self
            .kept
            .as_ref()
            .map_or_else(|| self.has_unsent_work() || self.spare != Sheet::default(), |kept| *kept != sheet)
        {
            self.kept = Some(sheet.clone());
            effects.requests.push(Request::Errand(Errand::KeepDraft(Box::new(sheet))));
        }
    }

    fn put(&mut self, part: Part, content: Content) {
        let field = &mut self.fields[Input::from(part) as usize];
        *field = if part == Part::Key { Field::default() } else { Field::multiline() };
        field.paste(&content.text);
        if part == Part::Value && content.text.contains('\n') {
            field.go_to_start();
        }
        self.notations[part as usize] = content.notation;
        self.choose(part, content.subject);
    }

    /// Gives a part these bytes, or this JSON if it has a schema.
    pub fn set(&mut self, part: Part, bytes: &[u8]) {
        self.put(part, content_of(part, bytes, self.schemas.chosen[part as usize].clone()));
        self.tombstone &= part == Part::Key;
    }

    /// What is typed, before any schema or template; `None` is null.
    pub(super) fn source(&self, part: Part) -> Result<Option<Blob>, String> {
        if part == Part::Value && self.tombstone {
            return Ok(None);
        }
        let bytes = self.typed_bytes(part)?;
        Ok((part == Part::Value || self.empty_key || !bytes.is_empty()).then_some(bytes))
    }

    fn typed_bytes(&self, part: Part) -> Result<Blob, String> {
        content::read(&self.text(part.into()), &self.notations[part as usize])
            .map_err(|why| format!("{}: {why}", part.name()))
    }

    pub fn is_hex(&self, part: Part) -> bool {
        self.notations[part as usize] == Notation::Hex
    }

    pub(super) fn is_held(&self, part: Part) -> bool {
        matches!(self.notations[part as usize], Notation::Held(_))
    }

    /// Shows the same bytes the other way. Hex is always sent as it stands, under no schema.
    pub fn switch_hex(&mut self, part: Part) -> Result<(), String> {
        let name = part.name();
        if self.is_held(part) {
            return Err(format!("The {name} is too large for the form"));
        }
        if self.is_hex(part) {
            let content = content_of(part, &self.typed_bytes(part)?, Subject::None);
            if content.notation == Notation::Hex {
                return Err(format!("The {name} has bytes that cannot be typed as text"));
            }
            self.put(part, content);
        } else {
            let bytes = self.bytes(part).ok().flatten().map_or_else(|| self.typed_bytes(part), Ok)?;
            let (text, notation) = content::show_hex(&bytes);
            self.put(part, Content { text, notation, subject: Subject::None });
        }
        self.focus = part.into();
        Ok(())
    }

    /// Indents the value, or puts one that is indented on one line.
    pub(super) fn format(&mut self) -> Result<(), String> {
        if self.is_hex(Part::Value) || self.is_held(Part::Value) || self.tombstone {
            return Err("Only text on the form can be formatted.".into());
        }
        let typed = self.text(Input::Value);
        content::check_json(&typed)?;
        let indented = content::lay_out(&typed, true);
        let field = &mut self.fields[Input::Value as usize];
        field.suggest(&if indented == typed { content::lay_out(&typed, false) } else { indented });
        field.go_to_start();
        Ok(())
    }

    /// What an editor is given, and whether that is hex: editors damage binary files.
    fn for_editor(&self) -> (Blob, bool) {
        let part = self.part();
        match self.typed_bytes(part) {
            Ok(bytes) if bytes.contains(&0) || str::from_utf8(&bytes).is_err() => {
                (Blob::new(bytes.chunks(32).map(crate::text::hex).collect::<Vec<_>>().join("\n")), true)
            }
            Ok(bytes) if !(bytes.is_empty() && self.is_hex(part)) => (bytes, false),
            _ => (Blob::new(self.text(part.into())), true),
        }
    }

    pub(super) fn open_editor(&self, effects: &mut Effects) {
        effects.requests.push(Request::Edit(self.for_editor().0));
    }

    pub fn receive_edited(&mut self, edited: Result<Option<Blob>, String>, effects: &mut Effects) {
        let edited = match edited {
            Ok(Some(edited)) => edited,
            Ok(None) => return effects.hint("Nothing was changed"),
            Err(why) => return self.refuse(format!("Nothing was changed: {why}")),
        };
        let (part, (given, is_hex)) = (self.part(), self.for_editor());
        if is_hex {
            let text = String::from_utf8_lossy(&edited).into_owned();
            return match content::unhex(&text) {
                Ok(bytes) => self.set(part, &bytes),
                Err(_) => self.put(part, Content { text, notation: Notation::Hex, subject: Subject::None }),
            };
        }
        // Most editors end the last line on saving, whether or not it was ended.
        let bare =
            edited.strip_suffix(b"\r\n").or(edited.strip_suffix(b"\n")).filter(|_| !given.ends_with(b"\n"));
        effects.notice = bare.map(|_| Notice::Done("Edited; the final line end was left out".into()));
        self.set(part, bare.unwrap_or(&edited));
    }
}
