//! The Groups tab: every group, worst first, above the selected one's page.

use std::collections::BTreeSet;
use std::sync::Arc;

use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::list::{GroupList, board_state, draw_empty};
use super::{cells, charts, detail, members, overview};
use crate::engine::lag::{Board, GroupLag, Member, PartitionLag, Verdict};
use crate::record::Partition;
use crate::tui::keys::{self, Action};
use crate::tui::widgets::{
    Canvas, Field, Filter, ListCursor, Move, area_of, beside, inside, part_at, stacked,
};

/// From this width on, the members are beside the partitions and not below them.
const WIDE: u16 = 130;
const MEMBERS_WIDTH: u16 = 58;
/// Below this height, the list and the charts take turns.
const TALL: u16 = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Part {
    #[default]
    List,
    Partitions,
    Members,
    /// This one and those below never take the focus.
    LagChart,
    RateChart,
    Changes,
}

/// Every `body` here is the area of the whole tab, frames included.
#[derive(Default)]
pub struct GroupsTab {
    board: Board,
    widths: overview::Widths,
    list: GroupList,
    filter: Filter,
    focus: Part,
    zoomed: bool,
    partition: ListCursor,
    member: ListCursor,
    /// Of the selected group.
    marked: BTreeSet<Partition>,
}

impl GroupsTab {
    pub fn update(&mut self, board: Board) {
        self.widths = overview::Widths::of(&board);
        self.board = board;
        self.refill();
    }

    /// Goes to a group's partitions.
    pub fn open(&mut self, group: Arc<str>) {
        *self = Self { board: std::mem::take(&mut self.board), widths: self.widths, ..Self::default() };
        self.list.choose(Some(group));
        self.refill();
        self.open_page();
    }

    pub fn group(&self, name: &str) -> Option<&GroupLag> {
        self.board.groups.get(name).map(|group| &**group)
    }

    /// The selected group, which stays selected from now on.
    pub fn hold(&mut self) -> Option<&GroupLag> {
        self.list.hold();
        self.list.selected()
    }

    /// The partition under the cursor, while the partitions have the focus.
    pub fn partition(&self) -> Option<&PartitionLag> {
        self.list.selected()?.partitions.get(self.partition.index).filter(|_| self.focus == Part::Partitions)
    }

    pub fn marked(&self) -> &BTreeSet<Partition> {
        &self.marked
    }

    pub fn is_typing(&self) -> bool {
        self.filter.is_typing
    }

    /// `edit` says whether it changed the text.
    pub fn edit_filter(&mut self, edit: impl FnOnce(&mut Field) -> bool) {
        if edit(&mut self.filter.field) {
            self.list.choose(None);
            self.refill();
        }
    }

    /// Says whether it had a use for the action.
    pub fn act(&mut self, action: Action, body: Rect) -> bool {
        match action {
            Action::Move(movement) => self.apply(self.focus, movement, body),
            Action::Find => (self.filter.is_typing, self.focus) = (true, Part::List),
            Action::Enter if self.filter.is_typing => self.filter.is_typing = false,
            Action::Enter | Action::Right if self.focus == Part::List => self.open_page(),
            Action::Toggle | Action::MarkTopic => self.mark(action == Action::MarkTopic),
            Action::Enter | Action::Zoom => self.zoomed = !self.zoomed,
            Action::Next => self.cycle(1),
            Action::Previous => self.cycle(self.parts().len() - 1),
            Action::Back if self.zoomed && !self.filter.is_typing => self.zoomed = false,
            Action::Back if !self.marked.is_empty() && !self.filter.is_typing => self.marked.clear(),
            Action::Back | Action::Left if self.focus != Part::List => self.focus = Part::List,
            Action::Back if self.filter.is_shown() => {
                self.list.hold();
                self.filter = Filter::default();
                self.refill();
            }
            _ => return false,
        }
        true
    }

    /// Takes a click, or with `scroll` a turn of the wheel. Says whether the pointer is on a row.
    pub fn point(&mut self, at: Position, scroll: Option<isize>, body: Rect) -> bool {
        let Some((part, area)) = part_at(&self.layout(body), at) else { return false };
        let row = usize::from(at.y - area.y).checked_sub(self.header_rows(part));
        if let Some(movement) = scroll.map(Move::Scroll).or(row.map(Move::Click)) {
            self.apply(part, movement, body);
        }
        if scroll.is_none() {
            self.turn_to(part);
        }
        let rows = match part {
            Part::List => self.list.rows.len(),
            Part::Partitions => self.partition_count(),
            Part::Members => self.members().len(),
            Part::LagChart | Part::RateChart | Part::Changes => 0,
        };
        row.is_some_and(|row| row < rows)
    }

    pub fn on_screen(&self, body: Rect) -> BTreeSet<Arc<str>> {
        let selected = self.list.selected().map(|group| group.name.clone());
        self.list.names(self.height(Part::List, body)).chain(selected).collect()
    }

    /// Starts on the worst partition.
    fn open_page(&mut self) {
        let rows = self.list.selected().map_or(&[][..], |group| &group.partitions);
        let worst = (0..rows.len()).rev().max_by_key(|&index| {
            let row = &rows[index];
            (row.lag.is_some() || row.failure.is_some(), row.verdict(), row.lag)
        });
        self.partition = ListCursor { index: worst.unwrap_or(0), above: worst.unwrap_or(0) };
        self.turn_to(Part::Partitions);
    }

    /// Marks or unmarks the partition under the cursor, or all of its topic.
    fn mark(&mut self, whole_topic: bool) {
        let (Some(group), Some(at)) = (self.list.selected(), self.partition()) else { return };
        let all = group.partitions.iter().map(|row| &row.partition);
        let same =
            all.filter(|other| other.topic == at.partition.topic && (whole_topic || **other == at.partition));
        let same: BTreeSet<_> = same.cloned().collect();
        self.marked = if same.is_subset(&self.marked) { &self.marked - &same } else { &self.marked | &same };
    }

    /// Lists the groups that have each word of the filter in their name or in a topic's.
    fn refill(&mut self) {
        let filter = self.filter.text().to_lowercase();
        let matches = |group: &GroupLag, word: &str| {
            [&*group.name].into_iter().chain(group.topics()).any(|name| name.to_lowercase().contains(word))
        };
        self.keeping_place(|tab| {
            tab.list.fill(&tab.board, |group| {
                filter.split_whitespace().all(|word| matches(group, word)).then_some(group.summary)
            });
        });
    }

    /// Makes a change, after which the cursors and the focus must still be on something.
    fn keeping_place(&mut self, change: impl FnOnce(&mut Self)) {
        let name = |tab: &Self| tab.list.selected().map(|group| group.name.clone());
        let before = name(self);
        change(self);
        if name(self) != before {
            (self.partition, self.member, self.marked) = Default::default();
        }
        self.partition.index = self.partition.index.min(self.partition_count().saturating_sub(1));
        self.member.index = self.member.index.min(self.members().len().saturating_sub(1));
        if !self.parts().contains(&self.focus) {
            self.focus = Part::List;
        }
    }

    fn apply(&mut self, part: Part, movement: Move, body: Rect) {
        let height = self.height(part, body);
        match part {
            Part::List => self.keeping_place(|tab| tab.list.apply(movement, height)),
            Part::Partitions => self.partition.apply(movement, self.partition_count(), height),
            Part::Members => self.member.apply(movement, self.members().len(), height),
            Part::LagChart | Part::RateChart | Part::Changes => {}
        }
    }

    fn turn_to(&mut self, part: Part) {
        if self.parts().contains(&part) {
            self.list.hold();
            (self.focus, self.filter.is_typing) = (part, false);
        }
    }

    fn cycle(&mut self, step: usize) {
        let parts = self.parts();
        let index = parts.iter().position(|part| *part == self.focus).unwrap_or(0);
        self.turn_to(parts[(index + step) % parts.len()]);
    }

    fn partition_count(&self) -> usize {
        self.list.selected().map_or(0, |group| group.partitions.len())
    }

    fn members(&self) -> &[Member] {
        self.list.selected().and_then(GroupLag::members).unwrap_or_default()
    }

    /// The parts that have something to show.
    fn parts(&self) -> &'static [Part] {
        let count = 1 + usize::from(self.list.selected().is_some()) + usize::from(!self.members().is_empty());
        &[Part::List, Part::Partitions, Part::Members][..count]
    }

    fn header_rows(&self, part: Part) -> usize {
        match part {
            Part::List => 1 + self.filter.height(),
            Part::Partitions => self.list.selected().map_or(0, detail::header_rows),
            _ => 0,
        }
    }

    /// How many of a part's rows are on screen.
    fn height(&self, part: Part, body: Rect) -> usize {
        usize::from(area_of(&self.layout(body), part).height).saturating_sub(self.header_rows(part))
    }

    /// The inside of each part's frame. Neighbours share a border.
    fn layout(&self, body: Rect) -> Vec<(Part, Rect)> {
        if self.zoomed || self.parts().len() == 1 || body.height < 12 {
            return vec![(self.focus, inside(body))];
        }
        let (mut frames, mut rest) = (Vec::new(), body);
        if self.focus == Part::List || body.height >= TALL {
            // The whole board sets the height, so that typing a filter moves nothing.
            let most = body.height / if self.focus == Part::List { 2 } else { 4 };
            let list;
            (list, rest) = stacked(rest, (self.board.groups.len() + 4).min(most.into()) as u16);
            frames.push((Part::List, list));
        }
        if rest.height >= 18 && rest.width >= 40 {
            let charts;
            (charts, rest) = stacked(rest, (rest.height * 2 / 5).min(14));
            let (lag, rates) = beside(charts, charts.width / 2);
            frames.extend([(Part::LagChart, lag), (Part::RateChart, rates)]);
        }
        let changes = self.list.selected().map_or(0, |group| group.timeline.changes.len());
        let mut sides = vec![(Part::Changes, changes), (Part::Members, self.members().len())];
        sides.retain(|(_, rows)| *rows > 0);
        let mut column = rest;
        if body.width >= WIDE
            && let Some((upper, _)) = sides.pop()
        {
            (rest, column) = beside(rest, rest.width - MEMBERS_WIDTH + 1);
            frames.push((Part::Partitions, rest));
            sides.push((upper, 0));
        } else {
            sides.push((Part::Partitions, 0));
        }
        // The last of these takes what the others leave of the column.
        let most = usize::from(column.height) / if body.width >= WIDE { 3 } else { 6 };
        for (part, rows) in sides {
            let mut frame = column;
            if rows > 0 {
                (column, frame) = stacked(column, column.height - rows.min(most) as u16 - 1);
            }
            frames.push((part, frame));
        }
        frames.into_iter().map(|(part, frame)| (part, inside(frame))).collect()
    }

    /// Fills the canvas, which is the tab's body.
    pub fn draw(&self, canvas: &mut Canvas) {
        canvas.panes(self.layout(canvas.area), self.focus, |part, canvas| {
            match (part, self.list.selected()) {
                (Part::Partitions, Some(group)) => {
                    detail::draw_partitions(canvas, group, self.partition, &self.marked);
                }
                (Part::Members, Some(group)) => members::draw_members(canvas, group, self.member),
                (Part::Changes, Some(group)) => members::draw_changes(canvas, &group.timeline.changes),
                (Part::LagChart, Some(group)) => charts::draw_lag(canvas, group),
                (Part::RateChart, Some(group)) => charts::draw_rates(canvas, group),
                _ => self.draw_list(canvas),
            }
        });
    }

    fn draw_list(&self, canvas: &mut Canvas) {
        canvas.title("Groups", self.list_facts(canvas));
        self.filter.draw(canvas, "group or topic");
        let rows = &self.list.rows;
        if rows.is_empty() {
            let (none, advice) = if self.board.groups.is_empty() {
                ("No consumer groups", "One appears here once a consumer joins it or commits.".into())
            } else {
                ("No group matches", format!("{} shows all.", keys::label(Action::Back)))
            };
            return draw_empty(canvas, &self.board, none, &advice);
        }
        let table = overview::table(canvas, self.widths);
        let top = self.header_rows(Part::List);
        table.headings(canvas, top - 1);
        let visible = self.list.visible(canvas.height().saturating_sub(top));
        for (line, index) in (top..).zip(visible.clone()) {
            if index == self.list.cursor.index {
                canvas.select(line);
            }
            overview::draw_row(canvas, &table, line, &rows[index].group);
        }
        canvas.scrollbar(&visible, rows.len());
    }

    /// How many groups there are, and how many have each of the verdicts that call for someone.
    fn list_facts(&self, canvas: &Canvas) -> Vec<Span<'static>> {
        let (shown, all) = (self.list.rows.len(), self.board.groups.len());
        let count = if shown == all { all.to_string() } else { format!("{shown} of {all}") };
        let count = (all > 0).then(|| Span::styled(count, canvas.theme.muted));
        let kinds = self.list.rows.chunk_by(|a, b| a.summary.verdict == b.summary.verdict);
        let troubles = kinds.filter(|rows| rows[0].summary.verdict > Verdict::Behind).map(|rows| {
            let verdict = rows[0].summary.verdict;
            Span::styled(format!("{} {}", rows.len(), verdict.label()), cells::style(verdict, canvas.theme))
        });
        count.into_iter().chain(board_state(canvas, &self.board)).chain(troubles).collect()
    }
}
