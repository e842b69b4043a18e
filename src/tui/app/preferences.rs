//! The preferences that can be switched while the explorer runs. They outlast a switch of cluster.

use jiff::tz::TimeZone;

use super::App;
use crate::config::preferences::Preferences;
use crate::query::{self, Kind, Query};
use crate::time::Clock;
use crate::tui::insights::Insights;
use crate::tui::keys::{self, Action};

#[derive(Clone)]
pub struct Switches {
    /// The zone that is not shown.
    other_zone: TimeZone,
    has_mouse: bool,
}

impl Switches {
    pub(super) fn new(preferences: &Preferences, clock: &Clock) -> Self {
        let other_zone = if clock.zone_label() == "UTC" { TimeZone::system() } else { TimeZone::UTC };
        Self { other_zone, has_mouse: !preferences.without_mouse }
    }
}

impl App {
    /// Whether the terminal is to report clicks.
    pub fn has_mouse(&self) -> bool {
        self.switches.has_mouse
    }

    pub(super) fn switch_mouse(&mut self) {
        self.switches.has_mouse ^= true;
        self.effects.hint(if self.has_mouse() {
            "The mouse clicks and scrolls".into()
        } else {
            format!("The mouse selects text; {} takes it back", keys::label(Action::SwitchMouse))
        });
    }

    pub(super) fn switch_zone(&mut self) {
        let before = self.effects.clock.clone();
        std::mem::swap(&mut self.effects.clock.zone, &mut self.switches.other_zone);
        self.detail.lay_out_again();
        let clock = &self.effects.clock;
        let label = clock.zone_label();
        if label == before.zone_label() {
            return self.effects.hint("Local time is UTC too; time-zone in config.toml names another zone");
        }
        let pin =
            |query: &mut Query| *query = query.respelled(&with_times_pinned(query.source(), &before, clock));
        let places = self.trail.iter_mut().map(|place| (&mut place.stream, &mut place.insights));
        for (stream, insights) in places.chain([(&mut self.stream, &mut self.insights)]) {
            pin(stream.query_mut());
            insights.iter_mut().map(Insights::query_mut).for_each(pin);
        }
        self.pending_query.iter_mut().for_each(pin);
        self.effects.hint(format!("Times are shown and typed in {label}"));
    }
}

/// Writes the offset into each time of a query that would mean another moment `after` the switch.
fn with_times_pinned(source: &str, before: &Clock, after: &Clock) -> String {
    let (mut pinned, mut done, mut is_time) = (String::new(), 0, false);
    for lexeme in query::lex(source) {
        let word = source[lexeme.span.clone()].trim_matches(['"', '\'']);
        if lexeme.kind == Kind::Subject {
            is_time = word.eq_ignore_ascii_case("time");
        } else if is_time
            && lexeme.kind == Kind::Operand
            && let Ok(ms) = before.parse(word)
            && after.parse(word) != Ok(ms)
        {
            pinned.extend([&source[done..lexeme.span.start], &format!("\"{}\"", before.with_offset(ms))]);
            done = lexeme.span.end;
        }
    }
    pinned + &source[done..]
}
