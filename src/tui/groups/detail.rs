//! One group: its partitions, and what their figures alone would not make plain.

use std::collections::BTreeSet;

use ratatui::text::Span;

use super::cells;
use super::members::host_width;
use crate::engine::lag::{GroupLag, Verdict};
use crate::record::Partition;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, Column, ListCursor, Table};
use crate::{text, time};

const BAR_WIDTH: usize = 8;

/// The rows above the first partition: the headings, after a notice if there is one.
pub fn header_rows(group: &GroupLag) -> usize {
    1 + usize::from(notice(group).is_some())
}

/// What the figures alone would not make plain.
fn notice(group: &GroupLag) -> Option<String> {
    let summary = &group.summary;
    if let Some(failure) = group.first_failure() {
        let stale = if summary.stale { "Stale: " } else { "" };
        return Some(format!("{stale}{}", text::escape(&failure.message)));
    }
    if summary.expired > 0 {
        return Some(format!("Retention removed {} unread", text::counted(summary.expired, "offset")));
    }
    if let Some(ms) = group.partitions.iter().filter_map(|row| row.expires_in).min() {
        let when = if ms < 1000 { "at any time".into() } else { format!("in ~{}", time::short_span(ms)) };
        return Some(format!("Retention may remove unread records {when}"));
    }
    let times = group.partitions.iter().find_map(|row| row.time_failure.as_ref()).map(|failure| {
        let lack = if summary.estimated { "Times are estimates" } else { "No time lag" };
        format!("{lack}: {}", text::escape(&failure.message))
    });
    let reason = match summary.verdict {
        Verdict::Stalled => "Records are waiting, and the commit has not moved for over a minute",
        Verdict::Stopped => "Records are waiting, and no member is reading them",
        Verdict::Blocked => "An open transaction is holding records back",
        Verdict::Ahead => "A commit is beyond the end of the log, so new records may be skipped",
        _ => return times,
    };
    Some(times.map_or_else(|| reason.to_owned(), |times| format!("{reason}. {times}")))
}

pub fn draw_partitions(
    canvas: &mut Canvas,
    group: &GroupLag,
    cursor: ListCursor,
    marked: &BTreeSet<Partition>,
) {
    let theme = canvas.theme;
    canvas.title(&text::escape(&group.name), facts(group, marked.len(), theme));
    if group.partitions.is_empty() {
        return match &group.failure {
            Some(failure) => canvas.message("Cannot read this group", theme.warning, &failure.message),
            None => canvas.message("No commits and no assigned partitions", theme.muted, ""),
        };
    }
    if let Some(notice) = notice(group) {
        canvas.line(0, vec![Span::styled(notice, theme.warning)]);
    }
    let top = header_rows(group);
    let (table, name_width, roomy) = partition_table(canvas, group);
    table.headings(canvas, top - 1);
    let most = group.partitions.iter().filter_map(|row| row.lag).max().unwrap_or(0);
    let visible = cursor.visible(group.partitions.len(), canvas.height().saturating_sub(top));
    for (line, index) in (top..).zip(visible.clone()) {
        let row = &group.partitions[index];
        if canvas.focused && index == cursor.index {
            canvas.select(line);
        }
        // The number tells the rows apart, so it is the topic that gets cut.
        let number = format!("-{}", row.partition.id);
        let topic = text::truncate(&row.partition.topic, name_width.saturating_sub(2 + number.len()));
        let member = group.member(row).map(|member| {
            let host = if roomy { &member.host } else { "" };
            Span::raw(text::escape(format!("{} {host}", member.tag()).trim_end()).into_owned())
        });
        let cells = [
            cells::verdict(row.verdict(), row.assessment.eta, row.is_stale(), theme),
            cells::count(row.lag, theme),
            Span::styled(
                cells::bar(row.lag.unwrap_or(0), most, BAR_WIDTH),
                cells::fill(row.verdict(), theme),
            ),
            cells::age(row.time_lag, row.estimated, theme),
            cells::count(row.committed, theme),
            cells::count(row.bounds.map(|bounds| bounds.end), theme),
            member.unwrap_or_else(|| cells::count(None, theme)),
        ];
        let mut name = cells::named(&format!("{topic}{number}"), row.verdict(), theme);
        if marked.contains(&row.partition) {
            name[0] = Span::styled("◆ ", theme.accent);
            name[1].style = theme.accent;
        }
        table.row(canvas, line, [name].into_iter().chain(cells.map(|cell| vec![cell])));
    }
    canvas.scrollbar(&visible, group.partitions.len());
}

/// The columns that fit, the width of the first, and whether members have room for their hosts.
fn partition_table(canvas: &Canvas, group: &GroupLag) -> (Table, usize, bool) {
    let rows = &group.partitions;
    let lag = cells::count_width(rows.iter().map(|row| row.lag), 3);
    let offset = cells::count_width(rows.iter().map(|row| row.committed.max(row.bounds.map(|b| b.end))), 6);
    let longest = rows.iter().map(|row| row.partition.to_string().len() + 2).fold(11, usize::max);
    let name = longest.min(canvas.width() * 2 / 5);
    let assigned = rows.iter().any(|row| row.member.is_some());
    let mut spare = cells::Spare(canvas.width().saturating_sub(8 + name + cells::VERDICT_WIDTH + lag + 7));
    let (member, bar) = (spare.take(if assigned { 6 } else { 0 }), spare.take(BAR_WIDTH));
    let host = if member > 0 { spare.take(host_width(group.members().unwrap_or_default())) } else { 0 };
    let (committed, end) = (spare.take(offset), spare.take(offset));
    let columns = [
        Column::left("  Partition", name),
        Column::left("Verdict", cells::VERDICT_WIDTH),
        Column::right("Lag", lag),
        Column::left("", bar),
        Column::right("Time", 7),
        Column::right("Commit", committed),
        Column::right("End", end),
        Column::left("Member", if host > 0 { member + 1 + host } else { member }),
    ];
    (Table::new(canvas, columns), name, host > 0)
}

/// Names the partition that has most of a backlog, and at least twice its fair share.
fn skew(group: &GroupLag) -> Option<String> {
    let total = group.summary.lag.filter(|_| group.summary.verdict > Verdict::KeepingUp)?;
    let row = group.partitions.iter().max_by_key(|row| row.lag)?;
    let share = i128::from(row.lag?).checked_mul(100)?.checked_div(total.into())?;
    let count = group.partitions.len() as i128;
    (count > 1 && share >= (200 / count).clamp(50, 80))
        .then(|| format!("{share}% of lag on {}", text::escape(&row.partition.to_string())))
}

fn facts(group: &GroupLag, marked: usize, theme: &Theme) -> Vec<Span<'static>> {
    let description = group.description.as_ref();
    let facts = [
        description.map(|description| description.state.name().replace('-', " ")),
        Some(text::counted(group.partitions.len() as i64, "partition")),
        description.and_then(|description| description.protocol).map(|name| format!("{name} protocol")),
    ];
    let marked = (marked > 0).then(|| Span::styled(format!("{marked} marked"), theme.accent));
    let facts = facts.into_iter().flatten().map(|fact| Span::styled(fact, theme.muted));
    marked.into_iter().chain(skew(group).map(Span::raw)).chain(facts).collect()
}
