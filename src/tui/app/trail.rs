//! The places that the user has stepped away from, and the way back to them.

use super::{App, Pane};
use crate::engine::Source;
use crate::time::Point;
use crate::tui::detail::Detail;
use crate::tui::insights::Insights;
use crate::tui::keys::Tab;
use crate::tui::stream::Stream;

const MOST_PLACES: usize = 32;

/// The bytes of records that the latest place keeps. Each before it keeps half as many, down to
/// the least, and reads the others again when they are scrolled to.
const LATEST_BYTES: usize = 8 << 20;
const LEAST_BYTES: usize = 256 << 10;

/// Records too large to trim can pass this, and then the earliest places are forgotten.
const MOST_BYTES: usize = 24 << 20;

pub struct Place {
    pub stream: Stream,
    detail: Detail,
    pub insights: Option<Insights>,
    tab: Tab,
    focus: Pane,
    zoomed: bool,
}

impl App {
    /// Shows `source` under the name `caption`, and keeps the present place to come back to.
    pub(super) fn step_to(&mut self, source: Source, at: Point, caption: String) {
        let stream = self.stream.branch(source, at, caption, &mut self.effects);
        let insights = self.close_insights();
        self.trail.push(Place {
            stream,
            insights,
            detail: self.detail.set_aside(),
            tab: self.tab,
            focus: self.focus,
            zoomed: self.zoomed,
        });
        for (age, place) in self.trail.iter_mut().rev().enumerate() {
            place.stream.shrink((LATEST_BYTES >> age.min(16)).max(LEAST_BYTES));
        }
        let bytes = |trail: &[Place]| trail.iter().map(|place| place.stream.window().bytes()).sum::<usize>();
        while self.trail.len() > MOST_PLACES || self.trail.len() > 1 && bytes(&self.trail) > MOST_BYTES {
            self.trail.remove(0);
        }
        self.turn_to(Pane::Records);
    }

    /// Says whether there was a place to go back to.
    pub(super) fn step_back(&mut self) -> bool {
        let Some(place) = self.trail.pop() else { return false };
        self.stream.return_to(place.stream, &mut self.effects);
        self.detail = place.detail;
        self.turn_to(place.focus);
        (self.tab, self.zoomed) = (place.tab, place.zoomed);
        if let Some(insights) = place.insights {
            self.insights.insert(insights).resume(&mut self.effects);
        }
        true
    }

    /// The names of the places behind this one, the earliest first.
    pub(super) fn crumbs(&self) -> Vec<String> {
        let name =
            |place: &Place| if place.tab == Tab::Groups { "Groups".into() } else { place.stream.name() };
        // What lay behind the Groups tab is no part of the way here.
        let start = self.trail.iter().rposition(|place| place.tab == Tab::Groups).unwrap_or(0);
        self.trail[start..].iter().map(name).collect()
    }
}
