//! Where the form's inputs are, and what it says about the record.

use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::{Composer, Input, Shape};
use crate::codec::Part;
use crate::config::drafts::Notation;
use crate::tui::keys::{self, Action};
use crate::tui::theme::Theme;
use crate::tui::widgets::Canvas;
use crate::{json, text};

const LABEL_WIDTH: u16 = 9;
const PARTITION_WIDTH: u16 = 17;

/// The rows of the inputs, with one for the value.
const INPUT_ROWS: u16 = 5;

/// The cells before an input's text.
fn indent(input: Input) -> u16 {
    if input == Input::Partition { LABEL_WIDTH + 2 } else { LABEL_WIDTH }
}

impl Composer {
    /// The height that its frame needs.
    pub const HEIGHT: u16 = INPUT_ROWS + 6;

    pub fn click(&mut self, at: Position, area: Rect) {
        if let Some((input, place)) = self.places(area).into_iter().find(|(_, place)| place.contains(at)) {
            let corner = Position::new(place.x + indent(input), place.y);
            if let Some(field) = self.fields.get_mut(input as usize).filter(|_| at.x >= corner.x) {
                field.click(at, corner);
            }
            self.focus = input;
            self.tombstone ^= input == Input::Tombstone;
            self.empty_key ^= input == Input::EmptyKey;
        }
    }

    pub fn scroll(&mut self, rows: isize) {
        self.focus = Input::Value;
        self.fields[Input::Value as usize].scroll(rows);
    }

    /// `partitions` is how many the topic has, if it is known to exist.
    pub fn draw(&self, canvas: &mut Canvas, partitions: Option<usize>) {
        let theme = canvas.theme;
        let mut details: Vec<_> =
            self.read_only.then(|| Span::styled("read-only", theme.warning)).into_iter().collect();
        details.extend(self.unusual(canvas.clock).into_iter().map(|word| Span::styled(word, theme.warning)));
        details.extend(
            self.extras
                .origin
                .iter()
                .map(|at| Span::styled(format!("from {}", text::escape(at)), theme.muted)),
        );
        canvas.title(format!("Send to {}", text::escape(&self.topics().join(", "))).trim_end(), details);
        let mut status_row = 0;
        for (input, place) in self.places(canvas.area) {
            status_row = usize::from(place.bottom() - canvas.area.y);
            let focused = canvas.focused && input == self.focus;
            self.draw_input(&mut canvas.part(place, focused), input, partitions);
        }
        canvas.right(status_row - 1, vec![self.value_summary(theme)]);
        if self.schemas.has_registry {
            self.draw_subjects(&mut canvas.rows(1..2));
        }
        self.draw_status(&mut canvas.rows(status_row.min(canvas.height())..canvas.height()));
    }

    /// The value's subject comes first, and the key's only if it has one.
    fn draw_subjects(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        let name = |part| match self.shape(part) {
            Shape::Plain => Span::raw("plain text"),
            Shape::Asking => Span::styled("asking the registry…", theme.muted),
            Shape::Unknown(_) => Span::styled("! unknown", theme.warning),
            Shape::Schema(schema) if self.is_own_schema(part) => {
                Span::styled(format!("id {}", schema.encoder.id()), theme.name)
            }
            Shape::Schema(schema) => {
                let message = schema.encoder.message().map(|name| format!(" {name}")).unwrap_or_default();
                let words = format!("{} v{}{message}", schema.subject, schema.version);
                Span::styled(text::escape(&words).into_owned(), theme.name)
            }
        };
        let mut spans = vec![Span::styled("Schema  ", theme.muted), name(Part::Value)];
        if matches!(self.shape(Part::Key), Shape::Schema(_)) {
            spans.extend([Span::styled(" · key ", theme.muted), name(Part::Key)]);
        }
        canvas.line(0, spans);
    }

    fn draw_input(&self, canvas: &mut Canvas, input: Input, partitions: Option<usize>) {
        let theme = canvas.theme;
        let check = |is_on, label| (format!("[{}] {label}", if is_on { 'x' } else { ' ' }), "");
        let (label, placeholder) = match input {
            Input::Topic => ("Topic".into(), ""),
            Input::Partition => ("Partition".into(), "auto"),
            Input::Key => (
                if self.is_hex(Part::Key) { "Key hex" } else { "Key" }.into(),
                if self.empty_key { "empty" } else { "null" },
            ),
            Input::Headers => ("Headers".into(), "name=value, name=value"),
            Input::Value => ("Value".into(), "empty"),
            Input::Tombstone => check(self.tombstone, "tombstone"),
            Input::EmptyKey => check(self.empty_key, "empty key"),
        };
        let (mark, style) = if canvas.focused { ("▸", theme.accent.bold()) } else { (" ", theme.muted) };
        let indent = indent(input);
        canvas.put(0, 0, canvas.width(), vec![Span::styled(format!("{mark}{label}"), style)]);
        let Some(field) = self.fields.get(input as usize) else { return };
        let end = match input {
            Input::Key => canvas.right(0, vec![self.destination(partitions, theme)]),
            _ => canvas.width(),
        };
        let area =
            Rect { x: canvas.area.x + indent, width: (end as u16).saturating_sub(indent + 1), ..canvas.area };
        let canvas = &mut canvas.part(area, canvas.focused);
        if input == Input::Value && self.tombstone {
            canvas.put(
                0,
                0,
                canvas.width(),
                vec![Span::styled("∅ null; the text is kept for later", theme.muted)],
            );
        } else if Part::ALL.into_iter().any(|part| input == part.into() && self.is_held(part)) {
            let note = format!("Too large to show; {} edits", keys::label(Action::OpenEditor));
            canvas.put(0, 0, canvas.width(), vec![Span::styled(note, theme.muted)]);
        } else {
            field.draw(canvas, placeholder);
        }
    }

    fn destination(&self, partitions: Option<usize>, theme: &Theme) -> Span<'static> {
        let Some(count) = partitions.filter(|count| *count > 0) else {
            return Span::styled("unknown topic", theme.warning);
        };
        let hash = self.settings.partitioner;
        match (self.partition(), self.bytes(Part::Key)) {
            (Ok(Some(id)), _) if (id as usize) < count => {
                Span::styled(format!("→ partition {id}"), theme.accent)
            }
            (Ok(Some(_)) | Err(_), _) => {
                Span::styled(format!("partitions are 0 to {}", count - 1), theme.bad)
            }
            (Ok(None), Err(_)) => Span::styled("→ ?", theme.muted),
            (Ok(None), Ok(Some(_))) if self.extras.is_template || self.topics().len() > 1 => {
                Span::styled(format!("→ by key ({hash})"), theme.accent)
            }
            (Ok(None), Ok(key)) => match key.and_then(|key| hash.partition(&key, count)) {
                Some(id) => Span::styled(format!("→ partition {id} ({hash})"), theme.accent),
                None => Span::styled("→ any partition", theme.muted),
            },
        }
    }

    fn value_summary(&self, theme: &Theme) -> Span<'static> {
        let notation = &self.notations[Part::Value as usize];
        match notation {
            _ if self.tombstone => return Span::styled("tombstone", theme.warning),
            _ if self.extras.is_template => return Span::styled("template", theme.accent),
            Notation::Held(bytes) => return Span::styled(text::size(bytes.len() as u64), theme.muted),
            _ => {}
        }
        if let Shape::Schema(schema) = self.shape(Part::Value) {
            let format = schema.encoder.kind().name();
            match self.bytes(Part::Value) {
                Ok(Some(bytes)) => {
                    return Span::styled(
                        format!("{format} · {}", text::size(bytes.len() as u64)),
                        theme.muted,
                    );
                }
                Err(_) => return Span::styled(format!("not {format}"), theme.warning),
                Ok(None) => {}
            }
        }
        let Ok(Some(bytes)) = self.source(Part::Value) else { return Span::styled("bad hex", theme.warning) };
        let value = self.text(Input::Value);
        let (kind, style) = match value.trim_start().starts_with(['{', '[']) {
            _ if *notation == Notation::Hex => ("hex", theme.accent),
            true if json::is_json(value.as_bytes()) => ("json", theme.muted),
            true => ("bad json", theme.warning),
            false => ("text", theme.muted),
        };
        Span::styled(format!("{kind} · {}", text::size(bytes.len() as u64)), style)
    }

    /// Each input's place, its label included. The value has the rows that the status leaves.
    fn places(&self, area: Rect) -> [(Input, Rect); 7] {
        // The subjects have a row under the topic.
        let key = 1 + u16::from(self.schemas.has_registry);
        let value_rows =
            area.height.saturating_sub(INPUT_ROWS - 2 + key + self.status_rows(area.width)).max(1);
        let row = |y, x: u16, width| Rect { x: area.x + x, y: area.y + y, width, height: 1 };
        let topic_width = area.width.saturating_sub(PARTITION_WIDTH);
        let indent = if area.width < 58 { 0 } else { LABEL_WIDTH - 1 };
        [
            (Input::Topic, row(0, 0, topic_width)),
            (Input::Partition, row(0, topic_width, PARTITION_WIDTH)),
            (Input::Key, row(key, 0, area.width)),
            (Input::Headers, row(key + 1, 0, area.width)),
            (Input::Value, Rect { height: value_rows, ..row(key + 2, 0, area.width) }),
            (Input::Tombstone, row(key + 2 + value_rows, indent, 15)),
            (Input::EmptyKey, row(key + 2 + value_rows, indent + 15, 15)),
        ]
    }
}
