//! The whole screen: the header, the panes, the footer and the dialogs over them.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};

use super::layout::{Layout, SMALLEST};
use super::{App, Pane};
use crate::engine::{Failure, Link};
use crate::text;
use crate::tui::dialogs::Dialog;
use crate::tui::keys::{self, Action, Binding, Context, Tab};
use crate::tui::request::Notice;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, wrap_within};

/// The most rows that the cause of an outage takes, on a screen that has them to spare.
const OUTAGE_ROWS: u16 = 4;

impl App {
    /// `buffer` has the size of [`Self::area`].
    pub fn draw(&self, buffer: &mut Buffer, theme: &Theme) {
        let (clock, online) = (&self.effects.clock, !matches!(self.cluster.link, Link::Down(_)));
        let screen = &mut Canvas { buffer, area: self.area, theme, clock, online, focused: true };
        if self.is_too_small() {
            return screen.message(
                "Too small",
                theme.warning,
                &format!("Needs {}×{}", SMALLEST.width, SMALLEST.height),
            );
        }
        let layout = self.layout();
        let has_focus = self.dialogs.is_empty();
        // The form has the page to itself, since what lies under it is about another cluster.
        if self.dialogs.iter().any(|(dialog, _)| matches!(dialog, Dialog::Cluster(_))) {
            screen.line(0, vec![Span::styled("ottla", theme.accent.bold())]);
        } else {
            self.draw_header(&mut screen.part(layout.header, false));
            match self.tab {
                Tab::Topics if let Some(insights) = &self.insights => {
                    insights.draw(&mut screen.part(layout.body, has_focus));
                }
                Tab::Topics => self.draw_panes(&mut screen.part(layout.body, has_focus), &layout),
                Tab::TopicPage | Tab::Cluster => {
                    if let Some(page) = &self.page {
                        page.draw(&mut screen.part(layout.body, has_focus));
                    }
                }
                Tab::Schemas => self.schemas.draw(&mut screen.part(layout.body, has_focus)),
                Tab::Groups => self.groups.draw(&mut screen.part(layout.body, has_focus)),
            }
            self.draw_zone(screen, layout.body);
        }
        if !has_focus {
            // What lies under a dialog recedes.
            screen.buffer.set_style(layout.body, Style::reset().patch(theme.border));
        }
        self.draw_footer(&mut screen.part(layout.footer, false));
        for (index, (dialog, _)) in self.dialogs.iter().enumerate() {
            dialog.draw(&mut screen.part(self.area, index + 1 == self.dialogs.len()));
        }
        // It has times of its own, and covers the screen.
        if matches!(self.dialogs.last(), Some((Dialog::Diff(_), _))) {
            self.draw_zone(screen, layout.body);
        }
        // Dim text in a reversed row would be a patch of another background, or hardly legible.
        for cell in screen.buffer.content.iter_mut().filter(|cell| cell.modifier.contains(Modifier::REVERSED))
        {
            cell.modifier.remove(Modifier::DIM);
        }
    }

    fn draw_panes(&self, body: &mut Canvas, layout: &Layout) {
        body.panes(layout.panes.clone(), self.focus, |pane, canvas| match pane {
            Pane::Topics => self.topics.draw(canvas),
            Pane::TopicGroups => self.topic_groups.draw(canvas),
            Pane::Records if !self.stream.is_open() => self.topics.draw_nothing_open(canvas),
            Pane::Records => {
                let rate = self.stream.topics().iter().map(|topic| self.topics.rate(topic)).sum();
                self.stream.draw(canvas, rate);
            }
            Pane::Detail => self.detail.draw(canvas, &self.stream.source().query),
            Pane::Compose => {
                let topic = self.topics.get(&self.composer.topic());
                self.composer.draw(canvas, topic.map(|topic| topic.partitions.len()));
            }
        });
    }

    /// The rows under the header that say why the cluster is out of reach.
    pub(super) fn outage(&self) -> Vec<String> {
        let Link::Down(Failure { message, .. }) = &self.cluster.link else { return Vec::new() };
        let width = self.area.width.saturating_sub(2).into();
        let rows = (self.area.height / 6).clamp(2, OUTAGE_ROWS).into();
        match message.rsplit_once(". ") {
            // The last sentence is the next step, so the cause gives way first.
            Some((cause, step)) if wrap_within(message, width, rows + 1).len() > rows => {
                let step = wrap_within(step, width, rows - 1);
                [wrap_within(cause, width, rows - step.len()), step].concat()
            }
            _ => wrap_within(message, width, rows),
        }
    }

    fn named_tab(&self) -> Tab {
        if self.tab == Tab::TopicPage { Tab::Topics } else { self.tab }
    }

    /// Where each tab's label is, against the header's right side; nowhere, if that crowds it.
    pub(super) fn tab_places(&self) -> Vec<(Tab, Rect)> {
        let mut right = self.area.width;
        // Which cluster this is matters more than the names of the other tabs.
        let labels: usize = Tab::ALL.iter().map(|(_, name)| name.len() + 4).sum();
        let status: usize = self.status(&Theme::PLAIN).iter().map(Span::width).sum();
        let is_crowded = status + labels + 2 > right.into();
        let place = |(tab, name): (Tab, &str)| {
            let width = if is_crowded && tab != self.named_tab() { 3 } else { name.len() as u16 + 4 };
            right = right.saturating_sub(width);
            (tab, Rect::new(right, 0, width, 1))
        };
        let mut places: Vec<_> =
            Tab::ALL.into_iter().rev().filter(|_| self.area.width >= 60).map(place).collect();
        places.reverse();
        places
    }

    /// Which cluster this is, and how it is doing.
    pub(super) fn status(&self, theme: &Theme) -> Vec<Span<'_>> {
        let cluster = &self.cluster;
        let mut spans = vec![Span::styled("ottla  ", theme.accent.bold())];
        spans.extend(cluster.read_only.then(|| Span::styled("read-only  ", theme.warning)));
        spans.push(match cluster.link {
            Link::Connecting => Span::styled("○ connecting to ", theme.warning),
            Link::Up => Span::styled("● ", theme.good),
            Link::Down(_) => Span::styled("✗ offline, retrying ", theme.bad),
        });
        if let Some(name) = cluster.name.as_deref().map(text::escape) {
            let name = match cluster.colour {
                Some(colour) => Span::styled(format!(" {name} "), theme.badge(colour)),
                None => Span::styled(name, theme.strong),
            };
            spans.extend([name, Span::raw(" ")]);
        }
        let brokers = match cluster.brokers.split_once(',') {
            Some((first, others)) => format!("{first} +{}", others.split(',').count()),
            None => cluster.brokers.clone(),
        };
        spans.push(Span::styled(text::escape(&brokers).into_owned(), theme.muted));
        spans
    }

    fn draw_header(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        let places = self.tab_places();

        for ((tab, place), (_, name)) in places.iter().zip(Tab::ALL) {
            let style = if *tab == self.named_tab() { theme.accent.bold().underlined() } else { theme.muted };
            let key = Span::styled(keys::label(Action::ShowTab(*tab)) + " ", theme.muted);
            let label = if place.width > 3 {
                vec![key, Span::styled(name, style)]
            } else {
                vec![Span::styled(key.content.trim_end(), theme.muted)]
            };
            canvas.part(*place, false).line(0, label);
        }
        let end = places.first().map_or(canvas.width(), |(_, place)| place.x.into());
        canvas.put(0, 1, end.saturating_sub(2), self.status(theme));
        for (row, line) in self.outage().into_iter().enumerate() {
            canvas.line(row + 1, vec![Span::styled(line, theme.bad)]);
        }
    }

    fn draw_footer(&self, canvas: &mut Canvas) {
        let theme = canvas.theme;
        if let Some(notice) = &self.effects.notice {
            let (mark, message, style) = match notice {
                Notice::Done(message) => ("✓ ", message, theme.good),
                Notice::Hint(message) => ("", message, theme.text),
                Notice::Problem(message) => ("✗ ", message, theme.bad),
            };
            return canvas.line(0, vec![Span::styled(format!("{mark}{}", text::escape(message)), style)]);
        }
        for (binding, place) in self.hint_places(canvas.area) {
            canvas.buffer.set_line(place.x, place.y, &Line::from(binding.spans(theme).to_vec()), place.width);
        }
    }

    /// The hints that fit in the footer, and where each is.
    pub(super) fn hint_places(&self, footer: Rect) -> Vec<(&'static Binding, Rect)> {
        let contexts = self.contexts();
        let has_its_key = |binding: &&Binding| {
            let owner = binding.keys.first().and_then(|key| keys::lookup(&contexts, *key));
            !binding.hint.is_empty() && owner.is_some_and(|owner| std::ptr::eq(owner, *binding))
        };
        // A pane has its own key for the palette, and no dialog opens it.
        let is_offered =
            |binding: &&Binding| binding.context != Context::Anywhere || contexts.contains(&Context::Compose);
        // The ways to find every other key are never crowded out.
        let (always, others): (Vec<_>, Vec<_>) = keys::bindings(&contexts)
            .filter(has_its_key)
            .filter(is_offered)
            .partition(|binding| matches!(binding.action, Action::Palette | Action::Help));
        // The last hint's trailing space may hang over the edge.
        let end = (footer.width + 1).saturating_sub(always.iter().map(|it| it.width() as u16).sum());
        let left = keys::in_a_row(others, Position::new(1, footer.y));
        let left = left.take_while(|(_, place)| place.right() <= end);
        let places = left.chain(keys::in_a_row(always, Position::new(end, footer.y)));
        places.collect()
    }

    fn draw_zone(&self, screen: &mut Canvas, body: Rect) {
        let (zone, place) = self.zone_place(body);
        screen.buffer.set_string(place.x, place.y, zone, Style::reset().patch(screen.theme.muted));
    }

    /// The time zone's name and its place, on the lowest border of every screen.
    pub(super) fn zone_place(&self, body: Rect) -> (String, Rect) {
        let label = format!(" {} ", self.effects.clock.zone_label());
        let width = label.len() as u16;
        (label, Rect::new(body.right().saturating_sub(width + 2), body.bottom() - 1, width, 1))
    }
}
