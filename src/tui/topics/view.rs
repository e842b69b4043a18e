//! The topic list's rows.

use ratatui::text::Span;

use super::{SortBy, TopicList};
use crate::engine::{FailureKind, TopicInfo};
use crate::tui::keys::Action;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Column, Table, sparkline};
use crate::{text, time};

const COUNT_WIDTH: usize = 6;
const RATE_WIDTH: usize = 6;

impl TopicList {
    pub fn draw(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        let mut details = Vec::new();
        if self.is_listed() {
            let failure = self.failure.as_ref().or(self.order.failure.as_ref());
            details.extend(failure.map(|_| Span::styled("! stale", theme.warning)));
            details.extend(self.order.label().map(|label| Span::styled(label, theme.accent)));
            details.push(Span::styled(text::grouped(self.shown.len() as i64), theme.muted));
            let marked = self.marked.len();
            details.extend((marked > 0).then(|| Span::styled(format!("{marked} marked"), theme.accent)));
            details.extend(self.shows_internal.then(|| Span::styled("with internal", theme.muted)));
        }
        canvas.title("Topics", details);
        self.filter.draw(canvas, "part of a name, or a glob");
        let list = &mut canvas.rows(self.filter.height()..canvas.height());
        if self.shown.is_empty() { self.draw_empty(list) } else { self.draw_rows(list) }
    }

    fn draw_empty(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        match (&self.all, &self.failure) {
            (None, None) if canvas.online => canvas.loading("Loading…"),
            (None, _) => canvas.message("✗ Not listed", theme.bad, ""),
            _ if !self.filter.field.is_empty() => {
                canvas.offer("No topic matches", theme.text, "", &[(Action::Back, "shows all")]);
            }
            _ => canvas.message("No topics", theme.text, ""),
        }
    }

    /// Fills the pane beside the list, while no topic is open.
    pub fn draw_nothing_open(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        canvas.title("Records", Vec::new());
        match (&self.all, &self.failure) {
            (None, None) if canvas.online => canvas.loading("Connecting…"),
            (None, failure) => canvas.offer(
                "✗ Cannot list the topics",
                theme.bad,
                &match failure {
                    Some(failure) if canvas.online => format!("{failure}\nOttla keeps trying."),
                    _ => "Ottla keeps trying.".into(),
                },
                &[
                    (Action::Diagnose, "finds the cause, step by step"),
                    (Action::SwitchCluster, "opens another cluster, or the demo"),
                ],
            ),
            _ => canvas.offer(
                "No topic to show",
                theme.text,
                "The cluster has none that you may see.",
                &[
                    (Action::CreateTopic, "creates one"),
                    (Action::ShowInternal, "shows or hides internal topics"),
                ],
            ),
        }
    }

    fn draw_rows(&self, canvas: &mut Canvas) {
        let visible = self.cursor.visible(self.shown.len(), canvas.height());
        let topics: Vec<_> = self.shown[visible.clone()].iter().map(|&index| &self.all()[index]).collect();
        // Names come first: as they grow, the sparkline goes, and then the rate.
        let longest = topics
            .iter()
            .map(|topic| self.name(topic, canvas.theme).iter().map(Span::width).sum())
            .max()
            .unwrap_or(0);
        let count_width =
            topics.iter().map(|topic| self.count(topic, canvas.theme).width()).fold(5, usize::max);
        let room = canvas.width().saturating_sub(2 + longest + 1 + count_width.min(COUNT_WIDTH));
        let is_sorted_by_last = !matches!(self.order.by, SortBy::Name | SortBy::Records);
        let rate_width =
            if is_sorted_by_last || room > RATE_WIDTH - 3 || canvas.width() >= 36 { RATE_WIDTH } else { 0 };
        let spark_width = Some(room.saturating_sub(RATE_WIDTH + 2).min(10)).filter(|width| *width >= 3);
        let table = Table::new(
            canvas,
            [
                Column::fill(""),
                Column::right("", count_width),
                Column::left("", spark_width.unwrap_or(0)),
                Column::right("", rate_width),
            ],
        );
        for (row, topic) in topics.into_iter().enumerate() {
            if visible.start + row == self.cursor.index {
                canvas.select(row);
            }
            let theme = canvas.theme;
            let history = self.gauges.get(&topic.name).map_or(&[][..], |gauge| &gauge.rates);
            let (rate, spark_style) = match self.rate(&topic.name) {
                Some(rate) if rate > 0.0 => (Span::raw(format!("{}/s", text::compact(rate))), theme.chart),
                Some(_) => (Span::styled(self.quiet(topic, canvas.clock.now), theme.muted), theme.border),
                None => (Span::raw(""), theme.border),
            };
            // A quiet topic shows a whole flat line at once, so an idle screen has nothing to repaint.
            let width = spark_width.unwrap_or(0);
            let padding = if history.is_empty() { " " } else { "▁" };
            let spark = sparkline(history, width).replace(' ', padding);
            let last = self.sort_figure(topic, canvas.clock.now).map_or(rate, Span::raw);
            let figures = [self.count(topic, theme), Span::styled(spark, spark_style), last];
            table.row(
                canvas,
                row,
                [self.name(topic, theme)].into_iter().chain(figures.map(|cell| vec![cell])),
            );
        }
        canvas.scrollbar(&visible, self.shown.len());
    }

    fn name<'a>(&self, topic: &'a TopicInfo, theme: &Theme) -> Vec<Span<'a>> {
        let name = if self.marked.contains(&topic.name) {
            Span::styled(format!("✓ {}", text::escape(&topic.name)), theme.accent)
        } else {
            Span::styled(
                text::escape(&topic.name),
                if topic.is_internal() { theme.muted } else { theme.text },
            )
        };
        let pin = self.order.pinned.contains(&*topic.name).then(|| Span::styled("★ ", theme.warning));
        pin.into_iter().chain([name]).collect()
    }

    /// What the list is sorted by takes the rate's place, if it has no column of its own.
    fn sort_figure(&self, topic: &TopicInfo, now: i64) -> Option<String> {
        match self.order.by {
            SortBy::Partitions => Some(format!("{}p", topic.partitions.len())),
            SortBy::LastWrite => Some(match self.order.figures(&topic.name).last_write {
                Some(at) if now.saturating_sub(at) < 60_000 => "<1m".into(),
                Some(at) => time::short_span(now.saturating_sub(at)),
                None => "–".into(),
            }),
            SortBy::Name | SortBy::Records | SortBy::Rate => None,
        }
    }

    /// The age of the last write. Seconds are not counted, so that a quiet screen stays still.
    fn quiet(&self, topic: &TopicInfo, now: i64) -> String {
        let last_write = self.gauges.get(&topic.name).and_then(|gauge| gauge.last_write);
        last_write
            .map(|at| now.saturating_sub(at))
            .filter(|age| *age >= 60_000)
            .map_or("idle".into(), time::short_span)
    }

    /// `~` marks an estimate, since offsets are not counts; `+`, missing partitions; `?`, an old figure.
    fn count(&self, topic: &TopicInfo, theme: &Theme) -> Span<'static> {
        let gauge = self.gauges.get(&topic.name);
        let failure = topic.failure.as_ref().or(gauge.and_then(|gauge| gauge.failure.as_ref()));
        match (gauge.and_then(|gauge| gauge.reading), failure) {
            (_, Some(failure)) if failure.kind == FailureKind::Denied => Span::styled("denied", theme.bad),
            (None, Some(_)) => Span::styled("failed", theme.bad),
            (None, None) => Span::raw(""),
            (Some(reading), _) => {
                let count = text::compact(reading.span as f64);
                match failure {
                    Some(_) => Span::styled(format!("~{count}?"), theme.warning),
                    None if reading.partial => Span::styled(format!("~{count}+"), theme.warning),
                    None if reading.span == 0 => Span::styled("empty", theme.muted),
                    None => Span::styled(format!("~{count}"), theme.muted),
                }
            }
        }
    }
}
