//! A topic's partitions, and the table that the pages share.

use ratatui::text::Span;

use super::Watched;
use crate::engine::PartitionInfo;
use crate::engine::admin::{PartitionDetails, TopicDetails};
use crate::time::Clock;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Column, ListCursor, Table};
use crate::{text, time};

/// Each column is as wide as what is in sight; the one at `fill` takes the rest. Those before it are
/// aligned right.
pub fn draw_table<'a, const N: usize>(
    canvas: &mut Canvas,
    (headings, fill): ([&'static str; N], usize),
    (cursor, len): (ListCursor, usize),
    row: impl Fn(usize) -> [Span<'a>; N],
) {
    let visible = cursor.visible(len, canvas.height().saturating_sub(1));
    let rows: Vec<_> = visible.clone().map(row).collect();
    let columns: [Column; N] = std::array::from_fn(|at| {
        let width = rows.iter().map(|row| row[at].width()).fold(headings[at].len(), usize::max);
        match at.cmp(&fill) {
            std::cmp::Ordering::Less => Column::right(headings[at], width),
            std::cmp::Ordering::Equal => Column::fill(headings[at]),
            std::cmp::Ordering::Greater => Column::left(headings[at], width),
        }
    });
    let table = Table::new(canvas, columns);
    table.headings(canvas, 0);
    for (line, cells) in rows.into_iter().enumerate() {
        if visible.start + line == cursor.index {
            canvas.select(line + 1);
        }
        table.row(canvas, line + 1, cells.map(|cell| vec![cell]));
    }
    canvas.rows(1..canvas.height()).scrollbar(&visible, len);
}

/// The leader, the replicas and the in-sync set.
pub fn placement(info: &PartitionInfo, theme: &Theme) -> [Span<'static>; 3] {
    let list = |ids: &[i32]| ids.iter().map(ToString::to_string).collect::<Vec<_>>().join(",");
    let leader = info.leader.map_or(Span::styled("✗ none", theme.bad), |id| Span::raw(id.to_string()));
    let in_sync = match info.trouble() {
        Some(_) => Span::styled(format!("! {}", list(&info.in_sync)), theme.warning),
        None => Span::raw(list(&info.in_sync)),
    };
    [leader, Span::raw(list(&info.replicas)), in_sync]
}

/// For a title.
pub fn troubles<'a>(
    partitions: impl Iterator<Item = &'a PartitionInfo>,
    theme: &Theme,
) -> Vec<Span<'static>> {
    let (offline, lagging): (Vec<_>, Vec<_>) =
        partitions.filter(|info| info.trouble().is_some()).partition(|info| info.leader.is_none());
    let counted = |(found, style): (Vec<&PartitionInfo>, _)| {
        Some(Span::styled(
            format!("{} {}", text::grouped(found.len() as i64), found.first()?.trouble()?),
            style,
        ))
    };
    [(offline, theme.bad), (lagging, theme.warning)].into_iter().filter_map(counted).collect()
}

pub fn draw(canvas: &mut Canvas, name: &str, topic: &Watched<TopicDetails>, cursor: ListCursor) {
    let (theme, clock) = (canvas.theme, canvas.clock);
    let details = topic.value.as_ref().map(|topic| {
        let mut details = troubles(topic.partitions.iter().map(|row| &row.info), theme);
        details.push(Span::styled(text::counted(topic.partitions.len() as i64, "partition"), theme.muted));
        let spans =
            topic.partitions.iter().map(|row| row.bounds.as_ref().ok().map(|log| log.end - log.start));
        details.extend(spans.sum::<Option<i64>>().map(|span| {
            Span::styled(
                if span == 0 { "empty".into() } else { format!("~{}", text::counted(span, "record")) },
                theme.muted,
            )
        }));
        details
    });
    let Some(topic) = topic.head(canvas, &text::escape(name), details.unwrap_or_default()) else { return };
    let headings = ["P", "Leader", "Replicas", "In sync", "Start", "End", " Last write"];
    let is_wide = canvas.width() >= 95;
    draw_table(canvas, (headings, 6), (cursor, topic.partitions.len()), |index| {
        let row = &topic.partitions[index];
        let [leader, replicas, in_sync] = placement(&row.info, theme);
        let [start, end] = match &row.bounds {
            Ok(log) => [log.start, log.end].map(|offset| Span::raw(text::grouped(offset))),
            Err(_) => ["?"; 2].map(|unknown| Span::styled(unknown, theme.warning)),
        };
        let id = Span::styled(row.info.id.to_string(), theme.strong);
        [id, leader, replicas, in_sync, start, end, last_write(row, is_wide, clock, theme)]
    });
}

fn last_write(row: &PartitionDetails, with_date: bool, clock: &Clock, theme: &Theme) -> Span<'static> {
    match (&row.last_write, &row.bounds) {
        (Err(failure), _) => Span::styled(format!(" ✗ {}", text::escape(&failure.message)), theme.bad),
        (Ok(None), Ok(log)) if log.start == log.end => Span::styled(" empty", theme.muted),
        (Ok(None), _) => Span::styled(" unknown", theme.muted),
        (&Ok(Some(at)), _) => {
            let age = match clock.now.saturating_sub(at) {
                ..-60_000 => "in the future".into(),
                -60_000..2_000 => "just now".into(),
                age => format!("{} ago", time::short_span(age)),
            };
            Span::raw(if with_date {
                format!(" {age:<9} {}", clock.date_time(at))
            } else {
                format!(" {age}")
            })
        }
    }
}
