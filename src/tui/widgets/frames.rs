//! Frames that share their borders, and the areas within them.

use ratatui::layout::{Margin, Position, Rect};

/// The area within a frame.
pub fn inside(frame: Rect) -> Rect {
    frame.inner(Margin::new(1, 1))
}

/// Two frames, the upper of this height.
pub fn stacked(frame: Rect, height: u16) -> (Rect, Rect) {
    let height = height.min(frame.height);
    (Rect { height, ..frame }, Rect { y: frame.y + height - 1, height: frame.height - height + 1, ..frame })
}

/// Two frames, the left of this width.
pub fn beside(frame: Rect, width: u16) -> (Rect, Rect) {
    (Rect { width, ..frame }, Rect { x: frame.x + width - 1, width: frame.width - width + 1, ..frame })
}

/// Empty for a part that is not showing.
pub fn area_of<P: Copy + PartialEq>(parts: &[(P, Rect)], part: P) -> Rect {
    parts.iter().find(|(shown, _)| *shown == part).map_or(Rect::ZERO, |(_, area)| *area)
}

pub fn part_at<P: Copy>(parts: &[(P, Rect)], at: Position) -> Option<(P, Rect)> {
    parts.iter().copied().find(|(_, area)| area.contains(at))
}
