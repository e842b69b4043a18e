//! Where the form's inputs are, and what it says about the record before and after sending.

use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Span;

use super::{Composer, Input, Outcome, Shape};
use crate::codec::Part;
use crate::engine::{FailureKind, Receipt, partition_for_key};
use crate::time::Clock;
use crate::tui::keys::{self, Action};
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, wrap_within};
use crate::{json, text};

const LABEL_WIDTH: u16 = 9;
const PARTITION_WIDTH: u16 = 17;

/// The rows of the inputs, with one for the value.
const INPUT_ROWS: u16 = 5;

impl Composer {
    /// The height that its frame needs.
    pub const HEIGHT: u16 = INPUT_ROWS + 6;

    pub fn click(&mut self, at: Position, area: Rect) {
        if let Some((input, _)) = self.places(area).into_iter().find(|(_, place)| place.contains(at)) {
            self.focus = input;
            self.tombstone ^= input == Input::Tombstone;
            self.empty_key ^= input == Input::EmptyKey;
        }
    }

    /// `partitions` is how many the topic has, if it is known to exist.
    pub fn draw(&self, canvas: &mut Canvas, partitions: Option<usize>) {
        let theme = canvas.theme;
        let read_only = self.read_only.then(|| Span::styled("read-only", theme.warning));
        canvas.title(
            format!("Send to {}", text::escape(&self.topic())).trim_end(),
            read_only.into_iter().collect(),
        );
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
        let (status, style) = self.status(theme, canvas.clock);
        let lines = wrap_within(
            &status,
            canvas.width().saturating_sub(2),
            canvas.height().saturating_sub(status_row),
        );
        for (row, line) in lines.into_iter().enumerate() {
            canvas.line(status_row + row, vec![Span::styled(line, style)]);
        }
    }

    /// The value's subject comes first, and the key's only if it has one.
    fn draw_subjects(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        let name = |part| match self.shape(part) {
            Shape::Plain => Span::raw("plain text"),
            Shape::Asking => Span::styled("asking the registry…", theme.muted),
            Shape::Unknown(_) => Span::styled("! unknown", theme.warning),
            Shape::Schema(schema) => {
                Span::styled(format!("{} v{}", text::escape(&schema.subject), schema.version), theme.name)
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
            Input::Key => ("Key".into(), if self.empty_key { "empty" } else { "null" }),
            Input::Headers => ("Headers".into(), "name=value, name=value"),
            Input::Value => ("Value".into(), "empty"),
            Input::Tombstone => check(self.tombstone, "tombstone"),
            Input::EmptyKey => check(self.empty_key, "empty key"),
        };
        let (mark, style) = if canvas.focused { ("▸", theme.accent.bold()) } else { (" ", theme.muted) };
        let indent = LABEL_WIDTH.max(label.len() as u16 + 2);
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
        } else {
            field.draw(canvas, placeholder);
        }
    }

    fn destination(&self, partitions: Option<usize>, theme: &Theme) -> Span<'static> {
        let Some(count) = partitions.filter(|count| *count > 0) else {
            return Span::styled("unknown topic", theme.warning);
        };
        match (self.partition(), self.bytes(Part::Key)) {
            (Ok(Some(id)), _) if (id as usize) < count => {
                Span::styled(format!("→ partition {id}"), theme.accent)
            }
            (Ok(Some(_)) | Err(_), _) => {
                Span::styled(format!("partitions are 0 to {}", count - 1), theme.bad)
            }
            (Ok(None), Err(_)) => Span::styled("→ ?", theme.muted),
            (Ok(None), Ok(None)) => Span::styled("→ any partition", theme.muted),
            (Ok(None), Ok(Some(key))) => Span::styled(
                format!("→ partition {} (murmur2)", partition_for_key(&key, count)),
                theme.accent,
            ),
        }
    }

    fn value_summary(&self, theme: &Theme) -> Span<'static> {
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
        let value = self.text(Input::Value);
        let (kind, style) = match value.trim_start().starts_with(['{', '[']) {
            _ if self.tombstone => return Span::styled("tombstone", theme.warning),
            true if json::is_json(value.as_bytes()) => ("json", theme.muted),
            true => ("bad json", theme.warning),
            false => ("text", theme.muted),
        };
        Span::styled(format!("{kind} · {}", text::size(value.len() as u64)), style)
    }

    fn status(&self, theme: &Theme, clock: &Clock) -> (String, Style) {
        let is_known = |part: &Part| !matches!(self.shape(*part), Shape::Asking | Shape::Plain);
        let misfit = Part::ALL.into_iter().filter(is_known).find_map(|part| self.bytes(part).err());
        match &self.outcome {
            Some(Outcome::Refused(problem)) => (format!("✗ {problem}"), theme.bad),
            Some(Outcome::Failed(failure)) if failure.kind == FailureKind::Unconfirmed => {
                (format!("? Not confirmed: {failure}"), theme.warning)
            }
            Some(Outcome::Failed(failure)) => (format!("✗ Not sent: {failure}"), theme.bad),
            _ if self.is_sending() => ("Waiting for the broker…".into(), theme.muted),
            _ if let Some(problem) = misfit => (format!("! {problem}"), theme.warning),
            Some(Outcome::Sent(receipt)) => (receipt_line(receipt, clock), theme.good),
            None if self.read_only => ("! Read-only: nothing can be sent.".into(), theme.warning),
            None => (format!("{} sends", keys::label(Action::Send)), theme.muted),
        }
    }

    /// Each input's place, its label included. The value has the rows that the status leaves.
    fn places(&self, area: Rect) -> [(Input, Rect); 7] {
        // The subjects have a row under the topic.
        let key = 1 + u16::from(self.schemas.has_registry);
        let value_rows = area.height.saturating_sub(INPUT_ROWS + key).max(1);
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

fn receipt_line(receipt: &Receipt, clock: &Clock) -> String {
    let size = |size: Option<usize>| size.map_or("null".into(), |size| text::size(size as u64));
    let offset = receipt.offset.map_or(" (no offset was acknowledged)".into(), |offset| format!("@{offset}"));
    let time = receipt.timestamp.map(|ms| format!(" · {}", clock.time_of_day(ms))).unwrap_or_default();
    format!(
        "✓ {}{offset} · key {} · value {}{time} · {} ms",
        receipt.partition,
        size(receipt.key_size),
        size(receipt.value_size),
        receipt.latency.as_millis()
    )
}
