//! What a pane draws on: the inside of its frame, with the theme and the time.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::symbols::merge::MergeStrategy;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};

use super::{fit, wrap};
use crate::time::Clock;
use crate::tui::keys::{self, Action};
use crate::tui::theme::Theme;

/// Rows and columns count from the corner of `area`, and what falls outside it is not drawn.
/// Text must already be escaped.
pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub area: Rect,
    pub theme: &'a Theme,
    pub clock: &'a Clock,
    /// Otherwise the header says why not, and a pane has no need to.
    pub online: bool,
    pub focused: bool,
}

impl Canvas<'_> {
    pub fn width(&self) -> usize {
        self.area.width.into()
    }

    pub fn height(&self) -> usize {
        self.area.height.into()
    }

    /// A canvas for `area`, which is in the screen's coordinates.
    pub fn part(&mut self, area: Rect, focused: bool) -> Canvas<'_> {
        let area = area.intersection(self.area);
        Canvas {
            buffer: self.buffer,
            area,
            theme: self.theme,
            clock: self.clock,
            online: self.online,
            focused,
        }
    }

    /// A canvas for some of this one's rows.
    pub fn rows(&mut self, rows: Range<usize>) -> Canvas<'_> {
        let area = Rect { y: self.area.y + rows.start as u16, height: rows.len() as u16, ..self.area };
        self.part(area, self.focused)
    }

    /// Draws a frame around the area, joined to the frames that it touches.
    pub fn frame(&mut self) {
        let style = if self.focused { self.theme.accent } else { self.theme.border };
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(Style::reset().patch(style))
            .merge_borders(MergeStrategy::Fuzzy)
            .render(self.area.outer(Margin::new(1, 1)), self.buffer);
    }

    /// Frames and draws neighbours: the focused frame goes over the others, and titles over them all.
    pub fn panes<P: Copy + PartialEq>(
        &mut self,
        mut panes: Vec<(P, Rect)>,
        focus: P,
        draw: impl Fn(P, &mut Canvas),
    ) {
        let focused = self.focused.then_some(focus);
        panes.sort_by_key(|(pane, _)| *pane == focus);
        for &(pane, area) in &panes {
            self.part(area, focused == Some(pane)).frame();
        }
        for (pane, area) in panes {
            draw(pane, &mut self.part(area, focused == Some(pane)));
        }
    }

    /// Writes on the top of the frame: the pane's name, then `details` for as long as they fit.
    pub fn title(&mut self, name: &str, details: Vec<Span>) {
        let theme = self.theme;
        let style = if self.focused { theme.accent.bold() } else { theme.strong };
        let mut spans = vec![Span::raw(" "), Span::styled(name, style)];
        // A long name gives way to the first detail, which is the pane's state.
        let room = self.width().saturating_sub(1);
        let state = details.first().map_or(0, |detail| detail.width() + 3);
        spans = fit(spans, room.saturating_sub(state).max(room / 2));
        for detail in details {
            if spans.iter().map(Span::width).sum::<usize>() + 3 + detail.width() <= room {
                spans.extend([Span::styled(" · ", theme.muted), detail]);
            }
        }
        spans.push(Span::raw(" "));
        let line = Line::from(spans).style(Style::reset());
        self.buffer.set_line(self.area.x, self.area.y.saturating_sub(1), &line, self.area.width);
    }

    /// Writes from `column` on, ending in `…` where `width` is too little.
    pub fn put(&mut self, row: usize, column: usize, width: usize, spans: Vec<Span>) {
        let width = width.min(self.width().saturating_sub(column));
        if row < self.height() && width > 0 {
            let (x, y) = (self.area.x + column as u16, self.area.y + row as u16);
            self.buffer.set_line(x, y, &Line::from(fit(spans, width)), width as u16);
        }
    }

    /// Writes a row, a cell in from each side.
    pub fn line(&mut self, row: usize, spans: Vec<Span>) {
        self.put(row, 1, self.width().saturating_sub(2), spans);
    }

    /// Writes against the right side, and returns the cells left before it.
    pub fn right(&mut self, row: usize, spans: Vec<Span>) -> usize {
        let width: usize = spans.iter().map(Span::width).sum();
        let column = self.width().saturating_sub(width + 1);
        self.put(row, column, width, spans);
        column
    }

    /// Marks a row as the selected one. Call it before writing the row, so that hits stand out.
    pub fn select(&mut self, row: usize) {
        let theme = self.theme;
        let (fill, mark) =
            if self.focused { (theme.selected, theme.accent) } else { (theme.selected_aside, theme.muted) };
        let area = self.rows(row..row + 1).area;
        self.buffer.set_style(area, fill);
        self.put(row, 0, 1, vec![Span::styled("▸", mark)]);
    }

    /// Fills the area with an empty, loading or failed state: what is so, then what to do.
    pub fn message(&mut self, headline: &str, style: Style, advice: &str) {
        self.offer(headline, style, advice, &[]);
    }

    /// Fills the area while what belongs there is on its way, or has to wait for an outage to end.
    pub fn loading(&mut self, words: &str) {
        self.message(if self.online { words } else { "Waiting for the cluster…" }, self.theme.muted, "");
    }

    /// As [`Self::message`], with a line for each key that leads on, and what it does.
    pub fn offer(&mut self, headline: &str, style: Style, advice: &str, ways: &[(Action, &str)]) {
        let (theme, width) = (self.theme, self.width().saturating_sub(2).min(72));
        let styled = |text, style| {
            wrap(text, width).into_iter().map(move |line| Line::from(Span::styled(line, style)))
        };
        let mut lines: Vec<_> = styled(headline, style).chain(styled(advice, theme.muted)).collect();
        if !advice.is_empty() && !ways.is_empty() && lines.len() + ways.len() < self.height() {
            lines.push(Line::default());
        }
        lines.extend(ways.iter().map(|(action, does)| {
            Line::from(vec![
                Span::styled(keys::label(*action), theme.accent),
                Span::styled(format!(" {does}"), theme.muted),
            ])
        }));
        let top = self.height().saturating_sub(lines.len()) / 2;
        for (row, line) in lines.into_iter().enumerate() {
            self.put(top + row, self.width().saturating_sub(line.width().min(width)) / 2, width, line.spans);
        }
    }

    /// Thickens the frame's right side to show which of `len` rows are `visible`.
    pub fn scrollbar(&mut self, visible: &Range<usize>, len: usize) {
        let height = self.height();
        if visible.len() >= len || height == 0 {
            return;
        }
        let size = (height * visible.len() / len).max(1);
        let top = (height - size) * visible.start / (len - visible.len());
        for row in top..top + size {
            let cell = self.buffer.cell_mut((self.area.right(), self.area.y + row as u16));
            if let Some(cell) = cell.filter(|cell| cell.symbol() == "│") {
                cell.set_symbol("┃");
            }
        }
    }
}
