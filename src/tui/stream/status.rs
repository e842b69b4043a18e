//! What the stream says about itself: its state, a search's progress, and what is missing.

use ratatui::text::Span;

use super::Stream;
use super::feed::Feed;
use crate::engine::{Failure, FailureKind, Isolation};
use crate::text;
use crate::tui::keys::{self, Action};
use crate::tui::request::Side;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Move, dotted, progress_bar, wrap_within};

/// The most rows that one warning takes.
const WARNING_ROWS: usize = 2;

impl Stream {
    pub(super) fn failure(&self) -> Option<&Failure> {
        self.report.failures.iter().flatten().next()
    }

    /// Whether the registry failed to give a schema that the search needed.
    fn is_unresolved(&self) -> bool {
        self.report.unresolved_otherwise > 0 || self.report.progress.iter().any(|side| side.unresolved > 0)
    }

    /// What follows the topic's name in the title, the most important first.
    pub(super) fn details(&self, theme: &Theme, online: bool, rate: Option<f64>) -> Vec<Span<'static>> {
        let newer = self.window.len().saturating_sub(self.cursor.index + 1);
        let state = match (self.opening, self.failure()) {
            (Some(_), Some(_)) => Span::styled("✗ failed", theme.bad),
            (Some(_), None) => Span::styled("opening", theme.muted),
            (None, failure) if failure.is_some() || !online => Span::styled("! stale", theme.warning),
            _ if self.is_following() => Span::styled("● live", theme.good),
            _ if self.is_paused() => Span::styled("‖ paused", theme.warning),
            _ => Span::styled("seeking", theme.muted),
        };
        let mut details = vec![self.table.as_ref().map_or(state, |table| table.state(theme, online))];
        if let marked @ 1.. = self.marks.len() {
            details.push(Span::styled(format!("{marked} marked"), theme.accent));
        }
        if let many @ 2.. = self.topics().len() {
            details.push(Span::styled(format!("{many} topics"), theme.accent));
        }
        if let Some(partitions) = &self.source.partitions {
            let ids: Vec<_> = partitions.iter().map(i32::to_string).collect();
            let label = match ids.len() {
                1 => format!("partition {}", ids[0]),
                2..=4 => format!("partitions {}", ids.join(",")),
                many => format!("{many} partitions"),
            };
            details.push(Span::styled(label, theme.accent));
        }
        if self.source.isolation == Isolation::Uncommitted {
            details.push(Span::styled("with uncommitted", theme.warning));
        }
        if newer > 0 && !self.is_table() {
            let count = match (self.feed(Side::Newer), self.offsets_beyond()) {
                (Feed::Tailing, _) => text::grouped(newer as i64),
                (_, Some(beyond)) => format!("~{}", text::compact((newer as i64 + beyond) as f64)),
                (_, None) => format!("{}+", text::grouped(newer as i64)),
            };
            details.push(Span::styled(format!("{count} newer"), theme.muted));
        }
        if let Some(rate) = rate.filter(|rate| online && *rate > 0.0) {
            details.push(Span::styled(format!("{}/s", text::compact(rate)), theme.muted));
        }
        details
    }

    /// The first gap, and how many more there are.
    pub(super) fn gap_summary(&self) -> Option<String> {
        let gap = self.report.troubles().next()?;
        Some(match self.report.troubles().count() {
            1 => gap.to_string(),
            all => format!("{all} partitions, such as {gap}"),
        })
    }

    /// The rows under the list that say what it lacks.
    pub(super) fn warnings(&self, width: usize) -> Vec<String> {
        let held_back = self.report.held_back as i64;
        let held_back = (held_back > 0).then(|| {
            let key = keys::label(Action::SwitchIsolation);
            format!(
                "{} held back by an open transaction; {key} shows them",
                text::counted(held_back, "offset")
            )
        });
        // With no rows, failures and gaps fill the pane instead.
        let has_rows = !self.window.is_empty();
        let failure = self.failure().filter(|_| has_rows).map(|failure| format!("Trying again: {failure}"));
        let gaps = self.gap_summary().filter(|_| has_rows).map(|gaps| format!("Not read: {gaps}"));
        let remarks = self.table.iter().flat_map(|table| table.sheet.tally.remarks());
        let mut rows = Vec::new();
        for warning in [failure, gaps, held_back].into_iter().flatten().chain(remarks) {
            let lines = wrap_within(&warning, width.saturating_sub(4), WARNING_ROWS);
            let marks = std::iter::once('!').chain(std::iter::repeat(' '));
            rows.extend(marks.zip(lines).map(|(mark, line)| format!("{mark} {line}")));
        }
        rows
    }

    /// Two rows: the query and how the search stands; then what it has found and covered.
    pub(super) fn draw_search(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        let [older, newer] = self.report.progress;
        let total = older.total + newer.total;
        let fraction = if total == 0 { 0.0 } else { (older.covered + newer.covered) as f64 / total as f64 };
        let percent = (fraction * 100.0) as u32;
        let has = |feed| self.feeds.contains(&feed);
        let lacks_records = self.failure().is_some() || !self.report.gaps.is_empty();
        let mut is_complete = false;
        let ending = if has(Feed::Reading) && self.failure().is_none() {
            let mut spans = progress_bar(fraction, (canvas.width() / 5).min(24), theme).to_vec();
            spans.push(Span::raw(format!(" {percent:>2}%")));
            let cancels = format!("  {} cancels", keys::label(Action::Back));
            spans.extend((!self.is_branch()).then(|| Span::styled(cancels, theme.muted)));
            spans
        } else if has(Feed::Cancelled) {
            vec![Span::styled(format!("■ cancelled at {percent}%"), theme.warning)]
        } else if lacks_records {
            vec![Span::styled("✗ failed: not all was read", theme.bad)]
        } else if self.is_unresolved() {
            vec![Span::styled("✗ the registry failed", theme.bad)]
        } else if self.feeds == [Feed::Ended, Feed::Tailing] {
            is_complete = true;
            vec![Span::styled("✓ complete", theme.good)]
        } else {
            vec![Span::styled("‖ paused; scroll for more", theme.warning)]
        };
        let room = canvas.right(0, ending).saturating_sub(2);
        let query = Span::styled(text::escape(self.source.query.source()), theme.strong);
        canvas.put(0, 1, room, vec![Span::styled("/ ", theme.accent), query]);

        let extent = match () {
            () if is_complete => "",
            () if self.report.trimmed => " held",
            () => " so far",
        };
        let scanned = self.report.scanned_otherwise + older.scanned + newer.scanned;
        let [matches, scanned] = [
            Span::raw(text::counted(self.window.len() as i64, "match") + extent),
            Span::styled(format!("{} scanned", text::grouped(scanned as i64)), theme.muted),
        ];
        let undecoded = self.report.undecoded_otherwise + older.undecoded + newer.undecoded;
        let undecoded = (undecoded > 0)
            .then(|| Span::styled(format!("{} not decoded", text::grouped(undecoded as i64)), theme.warning));
        let spans = [Some(matches), undecoded, Some(scanned)].into_iter().flatten();
        canvas.put(1, 3, canvas.width(), dotted(spans, theme));
    }

    /// Fills a pane that has no rows with the reason.
    pub(super) fn draw_empty(&self, canvas: &mut Canvas) {
        if let Some(table) = &self.table {
            return self.draw_empty_table(table, canvas);
        }
        let theme = canvas.theme;
        let gap = self.report.troubles().next().map(|gap| &gap.failure);
        if let Some(failure) = self.failure().or(gap) {
            let headline = match failure.kind {
                FailureKind::Denied => "✗ Reading is denied",
                FailureKind::NotFound => "✗ Topic not found",
                FailureKind::Unreachable => "✗ Out of reach",
                _ => "✗ Could not read",
            };
            let (reload, check) = (
                (Action::Reload, "tries again"),
                (Action::Diagnose, "checks the connection and your rights"),
            );
            let (advice, way) = match (self.failure(), self.gap_summary(), failure.kind) {
                // Which offsets were denied is no help.
                (None, _, FailureKind::Denied)
                    if self.report.troubles().all(|gap| gap.failure == *failure) =>
                {
                    return canvas.offer(headline, theme.bad, &failure.message, &[check, reload]);
                }
                (None, Some(gaps), _) => (gaps, reload),
                (.., FailureKind::Unreachable) if !canvas.online => {
                    ("Ottla keeps trying.".into(), (Action::Diagnose, "finds the cause, step by step"))
                }
                (.., FailureKind::NotFound) => {
                    (format!("{failure}\nOttla keeps trying."), (Action::Left, "goes to the topic list"))
                }
                _ => (format!("{failure}\nOttla keeps trying."), check),
            };
            return canvas.offer(headline, theme.bad, &advice, &[way]);
        }
        let back = (Action::Back, if self.is_branch() { "goes back" } else { "clears the search" });
        let (headline, advice, ways) = match (self.is_search(), self.feeds.contains(&Feed::Reading)) {
            (_, true) if !canvas.online => return canvas.loading("Reading…"),
            (true, true) => ("Searching…", "Matches appear as they are found.", vec![]),
            (false, true) => ("Reading…", "", vec![]),
            (true, false) if self.is_unresolved() => {
                ("No match in what could be decoded", "", vec![(Action::Reload, "tries again"), back])
            }
            (true, false) if self.feed(Side::Older) == Feed::Ended => (
                "No record matches",
                "New matches will appear here.",
                vec![(Action::Search, "changes the query"), back],
            ),
            (true, false) => ("No match so far", "", vec![(Action::Move(Move::Up), "searches on"), back]),
            (false, false) => {
                ("No records yet", "New ones will appear here.", vec![(Action::Compose, "produces one")])
            }
        };
        canvas.offer(headline, theme.text, advice, &ways);
    }
}
