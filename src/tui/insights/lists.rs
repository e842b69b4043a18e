//! The panels that are lists: keys, values, partitions and fields.

use ratatui::text::Span;

use super::Insights;
use super::layout::Panel;
use crate::engine::stats::Top;
use crate::text;
use crate::tui::keys::Action;
use crate::tui::widgets::{Canvas, Column, Table};

const LEAST_NAME_CELLS: usize = 6;
const SHARE_CELLS: usize = 5;
/// With less room than this, a list has no bars.
const LEAST_BAR_CELLS: usize = 4;

/// A name, its count as written, and that count.
type Counted = (String, String, u64);

impl Insights {
    /// Draws the rows that are in sight.
    fn draw_rows<'a>(
        &self,
        canvas: &mut Canvas,
        panel: Panel,
        table: &Table,
        cells: impl Fn(usize) -> Vec<Vec<Span<'a>>>,
    ) {
        let (cursor, rows) = (self.cursor(panel), self.rows(panel));
        let visible = cursor.visible(rows, canvas.height());
        canvas.scrollbar(&visible, rows);
        for (row, index) in visible.enumerate() {
            if index == cursor.index && panel == self.focus {
                canvas.select(row);
            }
            table.row(canvas, row, cells(index));
        }
    }

    fn draw_counts(&self, canvas: &mut Canvas, panel: Panel, rows: &[Counted]) {
        let theme = canvas.theme;
        let names = rows.iter().map(|row| text::width(&row.0)).fold(LEAST_NAME_CELLS, usize::max);
        let counts = rows.iter().map(|row| text::width(&row.1)).fold(1, usize::max);
        let most = rows.iter().map(|row| row.2).fold(1, u64::max);
        let table = |name, bar| {
            Table::new(canvas, [name, Column::right("", counts), Column::right("", SHARE_CELLS), bar])
        };
        let with_bars = table(Column::left("", names), Column::fill(""));
        let table = if with_bars.fill < LEAST_BAR_CELLS {
            table(Column::fill(""), Column::left("", 0))
        } else {
            with_bars
        };
        self.draw_rows(canvas, panel, &table, |index| {
            let (name, written, count) = &rows[index];
            let bar = "━".repeat((count * table.fill as u64).div_ceil(most) as usize);
            let cells = [
                Span::styled(name, theme.name),
                Span::raw(written),
                Span::styled(self.stats.share(*count), theme.muted),
                Span::styled(bar, theme.chart),
            ];
            cells.map(|cell| vec![cell]).into()
        });
    }

    fn draw_top(&self, canvas: &mut Canvas, panel: Panel, title: &str, top: &Top) {
        let theme = canvas.theme;
        let mut details = vec![Span::styled(top.distinct_text("value"), theme.muted)];
        if top.is_approximate {
            details.insert(0, Span::styled("approximate", theme.warning));
        }
        let missing = format!("{} without", self.stats.share(top.missing));
        details.extend((top.missing > 0).then(|| Span::styled(missing, theme.muted)));
        canvas.title(title, details);
        let rows = top
            .ranked
            .iter()
            .map(|ranked| (ranked.item.text(canvas.clock), ranked.count_text(), ranked.count));
        match &rows.collect::<Vec<_>>()[..] {
            [] if top.is_approximate => canvas.message("None stands out", theme.muted, ""),
            [] => canvas.message("No record has one", theme.muted, ""),
            rows => self.draw_counts(canvas, panel, rows),
        }
    }

    pub(super) fn draw_keys(&self, canvas: &mut Canvas) {
        self.draw_top(canvas, Panel::Keys, "Keys", &self.stats.keys);
    }

    pub(super) fn draw_values(&self, canvas: &mut Canvas) {
        if let (Some(field), Some(values)) = (&self.by, &self.stats.values) {
            return self.draw_top(canvas, Panel::Values, &text::escape(field.name()), values);
        }
        canvas.title("Values", Vec::new());
        let ways = [(Action::Enter, "on a field counts its values"), (Action::CountBy, "asks for any field")];
        canvas.offer("", canvas.theme.muted, "", &ways);
    }

    pub(super) fn draw_partitions(&self, canvas: &mut Canvas) {
        let skew = self.stats.skew().map(|skew| Span::styled(format!("skew {skew:.2}×"), canvas.theme.muted));
        canvas.title("Partitions", skew.into_iter().collect());
        let has_several = self.has_several_topics();
        let rows = self.stats.partitions.iter().map(|(partition, &count)| {
            let name = if has_several { partition.to_string() } else { partition.id.to_string() };
            (text::escape(&name).into_owned(), text::grouped(count as i64), count)
        });
        self.draw_counts(canvas, Panel::Partitions, &rows.collect::<Vec<_>>());
    }

    pub(super) fn draw_fields(&self, canvas: &mut Canvas) {
        let (theme, stats) = (canvas.theme, &self.stats);
        let caveat = stats.fields_caveat().map(|caveat| Span::styled(caveat, theme.muted));
        canvas.title("Fields", caveat.into_iter().collect());
        let rows: Vec<_> = stats.fields.seen.iter().collect();
        let Some(types) = rows.iter().map(|(_, seen)| seen.types_text().len()).max() else {
            return canvas.message("No fields or headers", theme.muted, "");
        };
        let types = Column::left("", types.min(canvas.width() / 3));
        let table = Table::new(canvas, [Column::fill(""), types, Column::right("", SHARE_CELLS + 1)]);
        self.draw_rows(canvas, Panel::Fields, &table, |index| {
            let (name, seen) = rows[index];
            vec![
                vec![Span::styled(text::escape(name), theme.name)],
                vec![Span::raw(seen.types_text())],
                vec![Span::styled(stats.field_share(seen), theme.muted)],
            ]
        });
    }
}
