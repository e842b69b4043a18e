//! The stream's rows.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Stream;
use crate::codec::{self, Part};
use crate::json::{self, Token};
use crate::record::Record;
use crate::time::Clock;
use crate::tui::request::Side;
use crate::tui::widgets::{Canvas, Column, Table, highlight};
use crate::{query, text};

/// Below this width the offset and the milliseconds give way to the key and the value.
const ROOMY: usize = 72;

const SEARCH_ROWS: usize = 2;

impl Stream {
    /// The rows left for records, between the headings and the status.
    pub(super) fn list_height(&self, area: Rect) -> usize {
        let status = self.warnings(area.width.into()).len()
            + if self.is_search() || self.is_table() { SEARCH_ROWS } else { 0 };
        let context = usize::from(!self.crumbs.is_empty()) + usize::from(self.commit.is_some());
        usize::from(area.height).saturating_sub(1 + status + context).max(1)
    }

    /// Whether this row of the pane shows a record.
    pub fn has_row(&self, row: usize, area: Rect) -> bool {
        (1..=self.window.len().min(self.list_height(area))).contains(&row)
    }

    /// `rate` is the records a second that the topics gain.
    pub fn draw(&self, canvas: &mut Canvas, rate: Option<f64>) {
        let theme = canvas.theme;
        canvas.title(&text::escape(&self.source.topics.join(", ")), self.details(theme, canvas.online, rate));
        let mut row = 1 + self.list_height(canvas.area);
        if self.window.is_empty() {
            self.draw_empty(&mut canvas.rows(0..row));
        } else {
            self.draw_list(&mut canvas.rows(0..row));
        }
        for warning in self.warnings(canvas.width()) {
            canvas.line(row, vec![Span::styled(warning, theme.warning)]);
            row += 1;
        }
        if self.commit.is_some() {
            self.draw_commit(&mut canvas.rows(row..row + 1));
            row += 1;
        }
        if !self.crumbs.is_empty() {
            self.draw_crumbs(&mut canvas.rows(row..row + 1));
            row += 1;
        }
        if let Some(table) = &self.table {
            self.draw_table_status(table, &mut canvas.rows(row..row + SEARCH_ROWS));
        } else if self.is_search() {
            self.draw_search(&mut canvas.rows(row..row + SEARCH_ROWS));
        }
    }

    fn draw_list(&self, canvas: &mut Canvas) {
        let (theme, width) = (canvas.theme, canvas.width());
        let visible = self.cursor.visible(self.window.len(), canvas.height().saturating_sub(1));
        let records: Vec<_> = self.window.iter().skip(visible.start).take(visible.len()).collect();
        let roomy = width >= ROOMY;
        let (date, times) = times(&records, canvas.clock, roomy);

        // Widths come from more than the visible rows, so that they hold still while records arrive.
        let partitions = self.window.boundary(Side::Newer);
        let nearby = || self.window.iter().skip(visible.start.saturating_sub(60)).take(visible.len() + 60);
        let has_many_topics =
            partitions.keys().any(|partition| partition.topic != records[0].partition.topic);
        let topics =
            partitions.keys().filter(|_| has_many_topics).map(|partition| text::width(&partition.topic));
        let ids = partitions.keys().map(|partition| partition.id).max().unwrap_or(0);
        let offsets = nearby().map(|record| record.offset).max().unwrap_or(0);
        let most_for_key = (width / 4).min(38);
        let keys = nearby().map(|record| {
            text::width(&codec::preview(&self.source.decoder, &record.view(), Part::Key, most_for_key))
        });
        let key_width = keys.fold(3, usize::max);
        let fields = self.field_columns(&records, width * 2 / 5, canvas);
        let mut columns = vec![
            Column::left("Time", times.iter().chain(&date).map(|time| text::width(time)).fold(4, usize::max)),
            Column::left("Topic", topics.max().map_or(0, |widest| widest.min(width / 5).max(5))),
            Column::right("P", ids.to_string().len()),
            Column::right("Offset", if roomy { text::grouped(offsets).len().max(6) } else { 0 }),
            Column::left("", if self.commit.is_some() { 4 } else { 0 }),
            Column::left("", usize::from(self.marks.len() > 0)),
            Column::left("Key", key_width),
        ];
        let own = columns.len();
        columns.extend(fields.iter().map(|field| field.layout).chain([Column::fill("Value")]));
        let table = Table::new(canvas, columns);
        table.headings(canvas, 0);
        let headings = fields.iter().map(|field| vec![field.heading.clone()]);
        table.row(canvas, 0, std::iter::repeat_n(Vec::new(), own).chain(headings));
        canvas.line(0, date.into_iter().map(|date| Span::styled(date, theme.muted)).collect());
        for (index, (record, time)) in records.into_iter().zip(times).enumerate() {
            let is_selected = visible.start + index == self.cursor.index;
            if is_selected {
                canvas.select(index + 1);
            }
            let muted = |text| vec![Span::styled(text, theme.muted)];
            let cells = [
                muted(time),
                vec![Span::raw(text::escape(&record.partition.topic))],
                muted(record.partition.id.to_string()),
                muted(text::grouped(record.offset)),
                self.commit_mark(visible.start + index, theme).into_iter().collect(),
                self.marks.contains(record).then(|| Span::styled("✓", theme.accent)).into_iter().collect(),
                self.cell(record, Part::Key, key_width, is_selected, canvas),
            ];
            let fields = fields.iter().map(|field| vec![field.cells[index].clone()]);
            let value = self.cell(record, Part::Value, table.fill, is_selected, canvas);
            table.row(canvas, index + 1, cells.into_iter().chain(fields).chain([value]));
        }
        let sheet = self.table.as_ref().map(|table| (table.sheet.first, table.sheet.matches));
        let (first, all) = sheet.unwrap_or((0, self.window.len()));
        canvas.rows(1..canvas.height()).scrollbar(&(first + visible.start..first + visible.end), all);
    }

    fn cell(
        &self,
        record: &Record,
        part: Part,
        width: usize,
        is_selected: bool,
        canvas: &Canvas,
    ) -> Vec<Span<'static>> {
        /// How far into a value a row looks for the hit to show.
        const REACH: usize = 2_000;
        let (theme, record) = (canvas.theme, record.view());
        let mut style = match (part, part.of(&record)) {
            (Part::Value, None) => return vec![Span::styled("∅ tombstone", theme.muted.italic())],
            (_, None | Some([])) => theme.muted,
            (Part::Key, _) => theme.name,
            (Part::Value, _) => theme.text,
        };
        let line =
            codec::preview(&self.source.decoder, &record, part, if self.is_search() { REACH } else { width });
        let query = &self.source.query;
        let tested = query.hits(&record, &self.source.decoder).within(part, &line);
        let hits = query::merged([query.highlights(&line), tested].concat());
        // A hit that would be cut off is brought into view, with a little of what leads up to it.
        let hidden = hits.first().filter(|hit| part == Part::Value && text::width(&line[..hit.end]) >= width);
        let start = hidden.map_or(0, |hit| line.floor_char_boundary(hit.start.saturating_sub(width / 3)));
        let mut spans = Vec::new();
        let mut done = start;
        // Names and punctuation recede, so that a column of JSON reads as its values.
        if part == Part::Value && !is_selected && line.starts_with("{\"") {
            for value in values(&line).filter(|value| value.end > start).take(width) {
                let begin = value.start.max(start);
                spans.extend(highlight(&line, done..begin, theme.muted, &hits, theme.hit));
                spans.extend(highlight(&line, begin..value.end, style, &hits, theme.hit));
                done = value.end;
            }
            style = theme.muted;
        }
        spans.extend(highlight(&line, done..line.len(), style, &hits, theme.hit));
        if start > 0 {
            spans.insert(0, Span::styled("…", theme.muted));
        }
        spans
    }
}

/// The bytes of each string, number and literal in a line of JSON that may be cut short.
fn values(line: &str) -> impl Iterator<Item = Range<usize>> {
    json::tokens(line).filter_map(move |(token, text)| {
        let start = text.as_ptr().addr() - line.as_ptr().addr();
        let end = start + text.len();
        // A name that is cut off from its colon would pass for a string.
        let is_cut = end + '…'.len_utf8() >= line.len() && !line[..start].trim_end().ends_with(':');
        let is_value = matches!(token, Token::String | Token::Number | Token::Literal);
        (is_value && !is_cut).then_some(start..end)
    })
}

/// Each record's time, and their date if they share one that is not today's: it then heads the column.
fn times(records: &[&Record], clock: &Clock, roomy: bool) -> (Option<String>, Vec<String>) {
    let stamps = || records.iter().filter_map(|record| record.timestamp);
    let date = |ms| clock.date_time(ms).split_once(' ').map(|(date, _)| date.to_owned());
    let first = stamps().next().and_then(date);
    let is_one_day = stamps().all(|ms| date(ms) == first);
    let time = |ms| {
        let mut time = if is_one_day { clock.time_of_day(ms) } else { clock.date_time(ms) };
        let finest = if is_one_day { time.rfind('.') } else { time.rfind(':') };
        time.truncate(finest.filter(|_| !roomy).unwrap_or(time.len()));
        time
    };
    let times = records.iter().map(|record| record.timestamp.map_or("–".into(), time)).collect();
    (first.filter(|_| is_one_day && !stamps().all(|ms| clock.is_today(ms))), times)
}
