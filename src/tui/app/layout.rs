//! Where everything is, worked out from the state and the size alone.

use ratatui::layout::{Position, Rect, Size};

use super::App;
use crate::tui::compose::Composer;
use crate::tui::keys::Tab;
use crate::tui::widgets::{area_of, beside, inside, stacked};

pub const SMALLEST: Size = Size::new(40, 12);

/// Below this width the two columns take turns.
const TWO_COLUMNS: u16 = 72;

/// The panes of the Topics tab.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Topics,
    TopicGroups,
    Records,
    Detail,
    Compose,
}

pub struct Layout {
    pub header: Rect,
    pub body: Rect,
    pub footer: Rect,
    /// The inside of each pane that is showing. Neighbours share a border.
    pub panes: Vec<(Pane, Rect)>,
}

impl Layout {
    /// Empty for a pane that is not showing.
    pub fn area(&self, pane: Pane) -> Rect {
        area_of(&self.panes, pane)
    }

    /// A pane's top border, which bears its title, counts as its own.
    pub fn pane_at(&self, at: Position) -> Option<(Pane, Rect)> {
        let with_title = |area: &Rect| Rect { y: area.y - 1, height: area.height + 1, ..*area };
        self.panes.iter().copied().find(|(_, area)| with_title(area).contains(at))
    }
}

impl App {
    pub(super) fn is_too_small(&self) -> bool {
        self.area.width < SMALLEST.width || self.area.height < SMALLEST.height
    }

    /// The pane under the records.
    pub(super) fn lower_pane(&self) -> Pane {
        if self.composing { Pane::Compose } else { Pane::Detail }
    }

    pub(super) fn layout(&self) -> Layout {
        let screen = self.area.union(Rect::from((Position::ORIGIN, SMALLEST)));
        let header = Rect { height: 1 + self.outage().len() as u16, ..screen };
        let body = Rect { y: header.bottom(), height: screen.height - header.height - 1, ..screen };
        let footer = Rect { y: body.bottom(), height: 1, ..screen };
        let frames = if self.tab == Tab::Topics { self.frames(body) } else { Vec::new() };
        Layout {
            header,
            body,
            footer,
            panes: frames.into_iter().map(|(pane, frame)| (pane, inside(frame))).collect(),
        }
    }

    fn frames(&self, body: Rect) -> Vec<(Pane, Rect)> {
        if self.zoomed || body.height < 14 {
            return vec![(self.focus, body)];
        }
        let left = |column: Rect| {
            let groups =
                if self.focus == Pane::TopicGroups { self.topic_groups.rows() as u16 + 2 } else { 0 };
            let height = groups.clamp(column.height / 3, column.height * 2 / 3);
            stack(column, Pane::Topics, Pane::TopicGroups, height)
        };
        let right = |column: Rect| match self.lower_pane() {
            Pane::Detail if !self.stream.is_open() => vec![(Pane::Records, column)],
            Pane::Detail if self.focus == Pane::Detail => {
                stack(column, Pane::Records, Pane::Detail, column.height * 2 / 3)
            }
            Pane::Detail => stack(column, Pane::Records, Pane::Detail, column.height * 9 / 20 + 1),
            Pane::Compose if self.composer.has_schema() => {
                stack(column, Pane::Records, Pane::Compose, (column.height * 3 / 4).max(Composer::HEIGHT))
            }
            lower => stack(column, Pane::Records, lower, (column.height * 9 / 20 + 1).max(Composer::HEIGHT)),
        };
        // A group's records need their offsets in sight more than they need the topic list.
        let is_for_group = self.stream.commit().is_some();
        if body.width < TWO_COLUMNS || is_for_group && !matches!(self.focus, Pane::Topics | Pane::TopicGroups)
        {
            return if matches!(self.focus, Pane::Topics | Pane::TopicGroups) {
                left(body)
            } else {
                right(body)
            };
        }
        let (first, second) = beside(body, (body.width * 3 / 10).clamp(31, 56));
        [left(first), right(second)].concat()
    }
}

fn stack(column: Rect, upper: Pane, lower: Pane, lower_height: u16) -> Vec<(Pane, Rect)> {
    let (above, below) = stacked(column, column.height - lower_height + 1);
    vec![(upper, above), (lower, below)]
}
