//! Where the page's panels are.

use ratatui::layout::{Rect, Size};

use super::Insights;
use crate::tui::widgets::{area_of, beside, inside, stacked};

/// With less than this under the summary, the panels take turns.
const ROOM_FOR_ALL: Size = Size::new(72, 15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panel {
    Timeline,
    Keys,
    Values,
    Partitions,
    Fields,
}

impl Panel {
    pub const ALL: [Self; 5] = [Self::Timeline, Self::Keys, Self::Values, Self::Partitions, Self::Fields];

    pub fn after(self, steps: isize) -> Self {
        Self::ALL[(self as isize + steps).rem_euclid(Self::ALL.len() as isize) as usize]
    }

    pub fn beside(self, to_the_right: bool) -> Self {
        match (self, to_the_right) {
            (Self::Keys | Self::Partitions, true) => self.after(1),
            (Self::Values | Self::Fields, false) => self.after(-1),
            _ => self,
        }
    }
}

/// The inside of each frame. Neighbours share a border.
pub struct Layout {
    pub summary: Rect,
    pub panels: Vec<(Panel, Rect)>,
}

impl Layout {
    pub fn area(&self, panel: Panel) -> Rect {
        area_of(&self.panels, panel)
    }
}

impl Insights {
    pub(super) fn layout(&self, body: Rect) -> Layout {
        let (summary, rest) = stacked(body, self.summary_rows(body.width) + 2);
        let frames = if self.zoomed || rest.width < ROOM_FOR_ALL.width || rest.height < ROOM_FOR_ALL.height {
            vec![(self.focus, rest)]
        } else {
            let (timeline, lists) = stacked(rest, (rest.height * 2 / 5).min(12));
            let (upper, lower) = stacked(lists, lists.height / 2 + 1);
            let [(keys, values), (partitions, fields)] =
                [upper, lower].map(|row| beside(row, body.width * 9 / 20));
            Panel::ALL.into_iter().zip([timeline, keys, values, partitions, fields]).collect()
        };
        let panels = frames.into_iter().map(|(panel, frame)| (panel, inside(frame))).collect();
        Layout { summary: inside(summary), panels }
    }
}
