//! The selected row of a list, and the part of the list that is on screen.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    Bottom,
    /// The wheel: the list moves by this many rows under the selection.
    Scroll(isize),
    /// A click on this row of the screen, counted from the list's first visible one.
    Click(usize),
}

/// The view is anchored on the selection, so rows can come and go elsewhere, and the terminal can
/// change size, without the selection moving on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ListCursor {
    pub index: usize,
    /// How many rows are wanted on screen above the selected one.
    pub above: usize,
}

impl ListCursor {
    /// The rows to draw, of `len` in all, where `height` fit.
    pub fn visible(self, len: usize, height: usize) -> Range<usize> {
        let above = self.above.min(height.saturating_sub(1));
        let top = self.index.saturating_sub(above).min(len.saturating_sub(height));
        top..len.min(top + height)
    }

    pub fn apply(&mut self, movement: Move, len: usize, height: usize) {
        let top = self.visible(len, height).start;
        let page = height.saturating_sub(1).max(1) as isize;
        let scroll = |rows| (self.index.saturating_add_signed(rows), top.saturating_add_signed(rows));
        let (index, top) = match movement {
            Move::Up => (self.index.saturating_sub(1), top),
            Move::Down => (self.index + 1, top),
            Move::PageUp => scroll(-page),
            Move::PageDown => scroll(page),
            Move::Scroll(rows) => scroll(rows),
            Move::Top => (0, 0),
            Move::Bottom => (len, top),
            Move::Click(row) if row < height && top + row < len => (top + row, top),
            Move::Click(_) => return,
        };
        self.index = index.min(len.saturating_sub(1));
        self.above = self.index.saturating_sub(top).min(height.saturating_sub(1));
    }
}

impl Move {
    /// How far it scrolls text that has no cursor.
    pub fn rows(self, page: isize) -> isize {
        match self {
            Self::Up => -1,
            Self::Down => 1,
            Self::PageUp => -page,
            Self::PageDown => page,
            Self::Top => isize::MIN,
            Self::Bottom => isize::MAX,
            Self::Scroll(rows) => rows,
            Self::Click(_) => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_view_scrolls_only_when_the_selection_leaves_it() {
        let mut cursor = ListCursor::default();
        let mut after = |movement| {
            cursor.apply(movement, 20, 5);
            (cursor.index, cursor.visible(20, 5))
        };
        assert_eq!(after(Move::Click(4)), (4, 0..5));
        assert_eq!(after(Move::Down), (5, 1..6));
        assert_eq!(after(Move::Up), (4, 1..6));
        assert_eq!(after(Move::PageDown), (8, 5..10));
        assert_eq!(after(Move::Bottom), (19, 15..20));
        assert_eq!(after(Move::Scroll(-3)), (16, 12..17));
        assert_eq!(after(Move::Click(9)), (16, 12..17));
        assert_eq!(after(Move::Top), (0, 0..5));
    }
}
