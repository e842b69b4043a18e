//! A group's members, and how they have come and gone.

use ratatui::text::Span;

use super::cells;
use crate::engine::lag::{Change, GroupLag, GroupState, Member};
use crate::text;
use crate::tui::widgets::{Canvas, Column, ListCursor, Table, dotted};

pub fn host_width(members: &[Member]) -> usize {
    members.iter().map(|member| member.host.len()).max().unwrap_or(0)
}

pub fn draw_members(canvas: &mut Canvas, group: &GroupLag, cursor: ListCursor) {
    let (theme, members) = (canvas.theme, group.members().unwrap_or_default());
    canvas.title("Members", vec![Span::styled(members.len().to_string(), theme.muted)]);
    let host = host_width(members).min(canvas.width() / 3);
    let columns = [
        Column::left("", 6),
        Column::fill(""),
        Column::left("", host),
        Column::right("", 13),
        Column::right("", 8),
    ];
    let table = Table::new(canvas, columns);
    let visible = cursor.visible(members.len(), canvas.height());
    for (line, index) in visible.clone().enumerate() {
        let member = &members[index];
        if canvas.focused && index == cursor.index {
            canvas.select(line);
        }
        let rows = group.partitions.iter().filter(|row| row.member == Some(index));
        let lag: Option<i64> = rows.map(|row| row.lag.filter(|lag| *lag >= 0)).sum();
        let cells = [
            Span::raw(text::escape(member.tag())),
            Span::raw(text::escape(&member.client)),
            Span::styled(text::escape(&member.host), theme.muted),
            Span::styled(text::counted(member.assignment.len() as i64, "partition"), theme.muted),
            lag.map_or(cells::count(None, theme), |lag| format!("lag {}", text::compact(lag as f64)).into()),
        ];
        table.row(canvas, line, cells.map(|cell| vec![cell]));
    }
    canvas.scrollbar(&visible, members.len());
}

/// The latest first.
pub fn draw_changes(canvas: &mut Canvas, changes: &[Change]) {
    let theme = canvas.theme;
    canvas.title("Rebalances", Vec::new());
    for (line, change) in changes.iter().rev().enumerate() {
        let who = |clients: &[String], verb| match clients {
            [] => None,
            [client] => Some(format!("{} {verb}", text::escape(client))),
            many => Some(format!("{} members {verb}", many.len())),
        };
        let assigned = text::counted(change.assigned as i64, "partition") + " assigned";
        let facts = [
            who(&change.left, "left"),
            who(&change.joined, "joined"),
            (change.assigned > 0).then_some(assigned),
        ];
        let style = if change.state == GroupState::Stable { theme.good } else { theme.warning };
        let state = Span::styled(change.state.name(), style);
        let mut spans = dotted([state].into_iter().chain(facts.into_iter().flatten().map(Span::raw)), theme);
        spans.insert(0, Span::styled(format!("{:.8}  ", canvas.clock.time_of_day(change.at)), theme.muted));
        canvas.line(line, spans);
    }
}
