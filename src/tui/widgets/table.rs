//! Aligned columns.

use ratatui::text::Span;

use super::Canvas;

#[derive(Clone, Copy, Debug)]
pub struct Column {
    heading: &'static str,
    /// `None` takes the width that the others leave.
    width: Option<usize>,
    right_aligned: bool,
}

impl Column {
    /// A column of no width is left out, with its cells.
    pub fn left(heading: &'static str, width: usize) -> Self {
        Self { heading, width: Some(width), right_aligned: false }
    }

    pub fn right(heading: &'static str, width: usize) -> Self {
        Self { heading, width: Some(width), right_aligned: true }
    }

    pub fn fill(heading: &'static str) -> Self {
        Self { heading, width: None, right_aligned: false }
    }
}

/// Columns laid out across a canvas, after the cell that holds the selection's mark.
pub struct Table {
    columns: Vec<Column>,
    gap: usize,
    /// The width of each filling column.
    pub fill: usize,
}

impl Table {
    pub fn new(canvas: &Canvas, columns: impl Into<Vec<Column>>) -> Self {
        let columns = columns.into();
        let gap = if canvas.width() < 70 { 1 } else { 2 };
        let shown = columns.iter().filter(|column| column.width != Some(0)).count();
        let fixed: usize = columns.iter().filter_map(|column| column.width).sum();
        let filling = columns.iter().filter(|column| column.width.is_none()).count();
        let spare = canvas.width().saturating_sub(2 + fixed + gap * shown.saturating_sub(1));
        Self { columns, gap, fill: spare / filling.max(1) }
    }

    pub fn headings(&self, canvas: &mut Canvas, row: usize) {
        let style = canvas.theme.muted;
        self.row(canvas, row, self.columns.iter().map(|column| vec![Span::styled(column.heading, style)]));
    }

    /// Writes one cell for each column.
    pub fn row<'a>(&self, canvas: &mut Canvas, row: usize, cells: impl IntoIterator<Item = Vec<Span<'a>>>) {
        let mut x = 1;
        for (column, cell) in self.columns.iter().zip(cells).filter(|(column, _)| column.width != Some(0)) {
            let width = column.width.unwrap_or(self.fill);
            let spare = width.saturating_sub(cell.iter().map(Span::width).sum());
            let indent = if column.right_aligned { spare } else { 0 };
            canvas.put(row, x + indent, width - indent, cell);
            x += width + self.gap;
        }
    }
}
