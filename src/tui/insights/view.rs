//! The page as a whole, and the summary at its top.

use ratatui::text::Span;

use super::layout::Panel;
use super::{Insights, Scan};
use crate::engine::{Ending, Isolation};
use crate::text::{self, counted};
use crate::tui::keys::{self, Action};
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, dotted, inside, progress_bar, wrap_within};

const WARNING_ROWS: usize = 2;

impl Insights {
    pub fn draw(&self, body: &mut Canvas) {
        if self.stats.records == 0 {
            let page = &mut body.part(inside(body.area), body.focused);
            page.frame();
            return self.draw_empty(page);
        }
        let layout = self.layout(body.area);
        let summary = &mut body.part(layout.summary, false);
        summary.frame();
        self.draw_summary(summary);
        body.panes(layout.panels, self.focus, |panel, canvas| match panel {
            Panel::Timeline => self.draw_timeline(canvas),
            Panel::Keys => self.draw_keys(canvas),
            Panel::Values => self.draw_values(canvas),
            Panel::Partitions => self.draw_partitions(canvas),
            Panel::Fields => self.draw_fields(canvas),
        });
    }

    fn state(&self, theme: &Theme) -> Span<'static> {
        let percent = |fraction: f64| (fraction * 100.0) as u32;
        match &self.scan {
            Scan::Running(progress) if progress.total == 0 => Span::styled("starting", theme.muted),
            Scan::Running(progress) => {
                Span::styled(format!("reading, {}%", percent(progress.fraction())), theme.accent)
            }
            Scan::Failed(_) => Span::styled("✗ failed", theme.bad),
            Scan::Ended { coverage, .. } => match coverage.ending {
                Ending::Complete => Span::styled("✓ complete", theme.good),
                Ending::Cancelled | Ending::Limited => Span::styled(
                    format!("■ cancelled at {}%", percent(coverage.progress.fraction())),
                    theme.warning,
                ),
                Ending::Failed => Span::styled("✗ incomplete", theme.bad),
            },
        }
    }

    /// What the figures lack.
    fn warning(&self) -> Option<String> {
        let (coverage, held_back) = match &self.scan {
            Scan::Running(_) => return None,
            Scan::Failed(failure) => return Some(failure.to_string()),
            Scan::Ended { coverage, held_back } => (coverage, *held_back as i64),
        };
        let gaps = coverage.gaps.first().map(|gap| match coverage.gaps.len() {
            1 => format!("Not read: {gap}"),
            all => format!("Not read: {all} ranges, such as {gap}"),
        });
        let undecoded = (coverage.progress.undecoded > 0).then(|| {
            format!("Searched only as raw bytes: {}", counted(coverage.progress.undecoded as i64, "record"))
        });
        let held_back = (held_back > 0)
            .then(|| format!("{} held back by an open transaction", counted(held_back, "offset")));
        [gaps, undecoded, held_back].into_iter().flatten().reduce(|all, next| format!("{all}. {next}"))
    }

    fn warning_rows(&self, width: usize) -> Vec<String> {
        let wrap = |warning| wrap_within(&format!("! {warning}"), width.saturating_sub(2), WARNING_ROWS);
        self.warning().map(wrap).unwrap_or_default()
    }

    pub(super) fn summary_rows(&self, frame_width: u16) -> u16 {
        let warnings = self.warning_rows(frame_width.saturating_sub(2).into());
        2 + u16::from(!self.source.query.is_empty()) + warnings.len() as u16
    }

    /// Draws the title and the query, and returns the first row that is free.
    fn draw_heading(&self, canvas: &mut Canvas) -> usize {
        let (theme, source) = (canvas.theme, &self.source);
        let mut details = vec![self.state(theme)];
        let chosen =
            source.partitions.as_ref().map(|ids| format!("only {}", counted(ids.len() as i64, "partition")));
        details.extend(chosen.map(|chosen| Span::styled(chosen, theme.accent)));
        let is_uncommitted = source.isolation == Isolation::Uncommitted;
        details.extend(is_uncommitted.then(|| Span::styled("with uncommitted", theme.warning)));
        if let Scan::Running(progress) = self.scan {
            let done = if progress.total == 0 { 0.0 } else { progress.fraction() };
            details.push(Span::styled(format!("{} cancels", keys::label(Action::Back)), theme.muted));
            let edge = &mut Canvas { buffer: canvas.buffer, area: canvas.area, ..*canvas };
            edge.area.y -= 1;
            edge.right(0, progress_bar(done, edge.width() / 4, theme).into());
        }
        canvas.title(&text::escape(&format!("Insights on {}", source.topics.join(", "))), details);
        if source.query.is_empty() {
            return 0;
        }
        let query = Span::styled(text::escape(source.query.source()), theme.strong);
        canvas.line(0, vec![Span::styled("/ ", theme.accent), query]);
        1
    }

    fn draw_summary(&self, canvas: &mut Canvas) {
        let (theme, stats, top) = (canvas.theme, &self.stats, self.draw_heading(canvas));
        let noun = if self.source.query.is_empty() { "record" } else { "match" };
        let is_partial =
            !matches!(&self.scan, Scan::Ended { coverage, .. } if coverage.ending == Ending::Complete);
        let records = counted(stats.records as i64, noun) + if is_partial { " so far" } else { "" };
        let mut figures = vec![Span::styled(records, theme.strong)];
        let undecoded = format!("{} not decoded", text::grouped(stats.undecoded as i64));
        figures.extend((stats.undecoded > 0).then(|| Span::styled(undecoded, theme.warning)));
        let others = [
            stats.keys.distinct_text("key"),
            counted(stats.tombstones as i64, "tombstone"),
            text::size(stats.sizes.total),
        ];
        figures.extend(others.map(Span::raw));
        canvas.line(top, dotted(figures, theme));

        let sizes = stats.size_figures().into_iter();
        let sizes =
            sizes.flat_map(|(name, size)| [Span::styled(format!("  {name} "), theme.muted), size.into()]);
        canvas.line(top + 1, [Span::styled("Size", theme.muted)].into_iter().chain(sizes).collect());
        for (row, line) in self.warning_rows(canvas.width()).into_iter().enumerate() {
            canvas.line(top + 2 + row, vec![Span::styled(line, theme.warning)]);
        }
    }

    fn draw_empty(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        self.draw_heading(canvas);
        let (headline, style) = match &self.scan {
            Scan::Running(_) => {
                return canvas.message("Reading…", theme.text, "Figures appear as records are found.");
            }
            Scan::Ended { coverage, .. } if coverage.ending == Ending::Complete => {
                (if self.source.query.is_empty() { "No records" } else { "No record matches" }, theme.text)
            }
            Scan::Ended { coverage, .. } if coverage.progress.scanned > 0 => {
                ("No match in what was read", theme.warning)
            }
            _ => ("✗ Could not read", theme.bad),
        };
        let ways = [(Action::Reload, "reads again"), (Action::Back, "goes back")];
        canvas.offer(headline, style, &self.warning().unwrap_or_default(), &ways);
    }
}
