//! Clicks and the wheel. The hints for yes and for sending take no click, since the second half of a
//! double click lands on whatever the first has opened.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};
use ratatui::text::Span;

use super::layout::Layout;
use super::{App, Pane};
use crate::tui::dialogs::Dialog;
use crate::tui::keys::{self, Action, Binding, Context, Tab};
use crate::tui::theme::Theme;
use crate::tui::widgets::{Move, inside};

const WHEEL_ROWS: isize = 3;
const DOUBLE_CLICK_MS: i64 = 400;

/// A click on a row, which may turn out to be the first of two.
pub struct Click {
    at: Position,
    time: i64,
}

/// Where the pointer is, and the rows that the wheel turned; `None` is a click.
#[derive(Clone, Copy)]
struct Pointer {
    at: Position,
    scroll: Option<isize>,
}

impl Pointer {
    fn movement(self, area: Rect) -> Option<Move> {
        let click = || self.at.y.checked_sub(area.y).map(|row| Move::Click(row.into()));
        self.scroll.map(Move::Scroll).or_else(click)
    }

    fn clicks(self, area: Rect) -> bool {
        self.scroll.is_none() && area.contains(self.at)
    }

    fn clicked<T>(self, places: impl IntoIterator<Item = (T, Rect)>) -> Option<T> {
        places.into_iter().find(|(_, place)| self.clicks(*place)).map(|(thing, _)| thing)
    }
}

impl App {
    pub(super) fn mouse(&mut self, mouse: MouseEvent) {
        let scroll = match mouse.kind {
            _ if self.is_too_small() => return,
            MouseEventKind::ScrollUp => Some(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => Some(WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) => None,
            _ => return,
        };
        let (pointer, layout) =
            (Pointer { at: Position::new(mouse.column, mouse.row), scroll }, self.layout());
        let (had_notice, last_click) = (self.effects.notice.take().is_some(), self.last_click.take());
        let status = self.status(&Theme::PLAIN).iter().map(Span::width).sum::<usize>() as u16;
        if pointer.clicks(layout.footer) {
            // A notice was hiding the hints.
            if let Some(binding) = pointer.clicked(self.hint_places(layout.footer)).filter(|_| !had_notice) {
                self.click_hint(binding);
            }
        } else if !self.dialogs.is_empty() {
            self.point_in_dialog(pointer);
        } else if let Some(tab) = pointer.clicked(self.tab_places()) {
            self.show_tab(tab);
        } else if pointer.clicks(Rect::new(1, 0, status, 1)) {
            self.act(Action::SwitchCluster);
        } else if pointer.clicks(self.zone_place(layout.body).1) {
            self.switch_zone();
        } else if last_click.is_some_and(|click| self.is_repeated(&click, pointer)) {
            let is_in_detail = self.pane_contexts().contains(&Context::Detail);
            self.act(if is_in_detail { Action::Toggle } else { Action::Enter });
        } else {
            let is_on_row = self.point_in_body(pointer, &layout);
            let opens = is_on_row && scroll.is_none() && self.pane_contexts().contains(&Context::Panes);
            self.last_click = opens.then_some(Click { at: pointer.at, time: self.effects.clock.now });
        }
    }

    fn is_repeated(&self, click: &Click, pointer: Pointer) -> bool {
        let is_soon = self.effects.clock.now - click.time < DOUBLE_CLICK_MS;
        pointer.scroll.is_none() && click.at == pointer.at && is_soon
    }

    fn click_hint(&mut self, binding: &Binding) {
        let asks = matches!(self.dialogs.last(), Some((Dialog::Confirm { .. } | Dialog::Review(_), _)));
        if binding.action == Action::Send || asks && binding.action == Action::Enter {
            self.effects.hint(format!("That takes a key, not a click: press {}", binding.label()));
        } else {
            self.act(binding.action);
        }
    }

    fn point_in_dialog(&mut self, pointer: Pointer) {
        let Some((dialog, _)) = self.dialogs.last_mut() else { return };
        let frame = dialog.frame(self.area);
        let area = inside(frame);
        let last_row = Position::new(area.x + 1, area.bottom().saturating_sub(1));
        if let Some(binding) = pointer.clicked(keys::in_a_row(dialog.hints(), last_row)) {
            return self.click_hint(binding);
        }
        match dialog {
            Dialog::Search(bar) if pointer.clicks(area) => bar.click(pointer.at, area),
            Dialog::Prompt(prompt) if pointer.clicks(area) => prompt.click(pointer.at, area),
            Dialog::Cluster(form) if pointer.clicks(area) => form.click(pointer.at, area),
            _ if pointer.scroll.is_some() || pointer.clicks(area) => {
                if let Some(movement) = pointer.movement(area) {
                    self.act(Action::Move(movement));
                }
            }
            // A click that only returns to the terminal must not end a wait, or lose a form.
            Dialog::Review(_) | Dialog::Cluster(_) => {}
            _ if pointer.clicks(frame) => {}
            _ => self.act(Action::Back),
        }
    }

    /// Says whether the pointer is on something that can be opened.
    fn point_in_body(&mut self, pointer: Pointer, layout: &Layout) -> bool {
        let Pointer { at, scroll } = pointer;
        if let Some(page) = &mut self.page {
            page.point(at, scroll, layout.body, &mut self.effects)
        } else if self.tab == Tab::Schemas {
            self.schemas.point(at, scroll, layout.body, &mut self.effects)
        } else if self.tab == Tab::Groups {
            self.groups.point(at, scroll, layout.body)
        } else if let (Tab::Topics, Some(insights)) = (self.tab, &mut self.insights) {
            insights.point(at, scroll, layout.body)
        } else {
            layout.pane_at(at).is_some_and(|(pane, area)| self.point_in_pane(pointer, pane, area))
        }
    }

    fn point_in_pane(&mut self, pointer: Pointer, pane: Pane, area: Rect) -> bool {
        // These show no cursor without the focus, so the wheel brings the focus along.
        if pointer.scroll.is_none() || matches!(pane, Pane::Detail | Pane::Compose) {
            self.turn_to(pane);
        }
        let Some(movement) = pointer.movement(area) else { return false };
        match movement {
            Move::Scroll(rows) if pane == Pane::Compose => self.composer.scroll(rows),
            _ if pane == Pane::Compose => self.composer.click(pointer.at, area),
            _ => self.go(pane, movement, area),
        }
        let Move::Click(row) = movement else { return false };
        match pane {
            Pane::Topics => self.topics.has_row(row),
            Pane::TopicGroups => row < self.topic_groups.rows(),
            Pane::Records => self.stream.has_row(row, area),
            Pane::Detail => self.detail.has_row(row, &self.effects.clock),
            Pane::Compose => false,
        }
    }
}
