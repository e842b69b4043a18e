//! The Schemas tab: the registry's subjects, and one version of a schema with its references.

mod listing;
mod view;

use ratatui::layout::{Position, Rect};

use self::listing::Listing;
use super::keys::Action;
use super::request::{Effects, Job, Request, SchemaJob, SchemaPage, Slot, Wanted};
use super::widgets::{Field, Filter, ListCursor, Move, beside, fuzzy, inside};
use crate::text;

/// Below this width the list and the schema take turns.
const TWO_COLUMNS: u16 = 72;

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of the view")]
pub struct SchemasTab {
    has_registry: bool,
    /// `None` until the registry has answered.
    subjects: Option<Result<Vec<String>, String>>,
    filter: Filter,
    /// The subjects that pass the filter.
    shown: Vec<String>,
    cursor: ListCursor,
    wanted: Option<Wanted>,
    page: Option<Result<SchemaPage, String>>,
    /// With the width that it was made for.
    listing: Option<(usize, Listing)>,
    top: usize,
    /// The schema has the focus, rather than the list.
    is_reading: bool,
    zoomed: bool,
    /// A record led here, so going back leaves the tab.
    is_visit: bool,
}

impl SchemasTab {
    pub fn new(has_registry: bool) -> Self {
        Self { has_registry, ..Self::default() }
    }

    pub fn has_registry(&self) -> bool {
        self.has_registry
    }

    pub fn is_typing(&self) -> bool {
        self.filter.is_typing
    }

    /// Goes to a record's schema.
    pub fn visit(&mut self, wanted: Wanted, effects: &mut Effects) {
        (self.filter, self.is_reading, self.is_visit) = (Filter::default(), true, true);
        self.want(wanted, effects);
        self.narrow();
    }

    pub fn receive_subjects(&mut self, subjects: Result<Vec<String>, String>, effects: &mut Effects) {
        self.subjects = Some(subjects);
        self.narrow();
        if self.wanted.is_none() {
            self.follow_cursor(effects);
        }
    }

    pub fn receive_page(&mut self, page: Result<SchemaPage, String>) {
        (self.page, self.listing) = (Some(page), None);
        self.point_at_subject();
    }

    pub fn edit_filter(&mut self, edit: impl FnOnce(&mut Field) -> bool, effects: &mut Effects) {
        if edit(&mut self.filter.field) {
            self.narrow();
            self.cursor = ListCursor::default();
            self.follow_cursor(effects);
        }
    }

    /// Lays the schema out for the size of `body`.
    pub fn fit(&mut self, body: Rect) {
        let width = usize::from(self.areas(body)[1].width).saturating_sub(2);
        if let Some(Ok(page)) = &self.page
            && self.listing.as_ref().is_none_or(|(made_for, _)| *made_for != width)
        {
            self.listing = Some((width, Listing::new(&page.text, &page.references, width)));
        }
    }

    /// Says whether it had a use for the action.
    pub fn act(&mut self, action: Action, body: Rect, effects: &mut Effects) -> bool {
        match action {
            Action::Move(movement) => self.go(movement, self.is_reading, body, effects),
            Action::Enter if self.filter.is_typing => self.filter.is_typing = false,
            Action::Enter if self.is_reading => self.zoomed = !self.zoomed,
            Action::Zoom => self.zoomed = !self.zoomed,
            Action::Enter | Action::Right => self.turn(true),
            Action::Left => self.turn(false),
            Action::Next | Action::Previous => self.turn(!self.is_reading),
            Action::Find => {
                self.turn(false);
                self.filter.is_typing = true;
            }
            Action::Back if self.filter.is_typing || !self.is_reading && !self.filter.field.is_empty() => {
                self.filter = Filter::default();
                self.narrow();
                self.follow_cursor(effects);
            }
            Action::Back if self.zoomed => self.zoomed = false,
            Action::Back if std::mem::take(&mut self.is_visit) => return false,
            Action::Back if self.is_reading => self.turn(false),
            Action::OlderVersion => self.step_version(-1, effects),
            Action::NewerVersion => self.step_version(1, effects),
            Action::CopySchema => self.copy(effects),
            Action::Reload => {
                if let Some(wanted) = self.wanted.take() {
                    self.want(wanted, effects);
                }
                self.list(effects);
            }
            _ => return false,
        }
        true
    }

    /// Asks for the subjects afresh.
    pub fn list(&self, effects: &mut Effects) {
        if self.has_registry {
            effects.start(Job::Schemas(SchemaJob::ListSubjects));
        }
    }

    /// A click, or a turn of the wheel. Says whether the pointer is on a subject or the schema.
    pub fn point(&mut self, at: Position, scroll: Option<isize>, body: Rect, effects: &mut Effects) -> bool {
        let [list, schema] = self.areas(body);
        let first_row = list.y + u16::from(self.filter.is_shown());
        match scroll {
            Some(rows) => self.go(Move::Scroll(rows), schema.contains(at), body, effects),
            None if schema.contains(at) => self.turn(true),
            None if list.contains(at) && at.y >= first_row => {
                self.turn(false);
                self.go(Move::Click((at.y - first_row).into()), false, body, effects);
            }
            None => {}
        }
        schema.contains(at)
            || list.contains(at)
                && at.y.checked_sub(first_row).is_some_and(|row| usize::from(row) < self.shown.len())
    }

    /// The insides of the list and of the schema; empty for one that is out of sight.
    fn areas(&self, body: Rect) -> [Rect; 2] {
        let width = (body.width * 3 / 10).clamp(27, 56);
        match (self.zoomed || body.width < TWO_COLUMNS, self.is_reading) {
            (true, true) => [Rect::ZERO, inside(body)],
            (true, false) => [inside(body), Rect::ZERO],
            (false, _) => <[Rect; 2]>::from(beside(body, width)).map(inside),
        }
    }

    fn turn(&mut self, is_reading: bool) {
        self.zoomed &= is_reading == self.is_reading;
        (self.is_reading, self.filter.is_typing) = (is_reading, false);
    }

    fn go(&mut self, movement: Move, in_schema: bool, body: Rect, effects: &mut Effects) {
        let [list, schema] = self.areas(body).map(|area| usize::from(area.height));
        if in_schema {
            let height = schema.saturating_sub(view::HEAD_ROWS);
            let end = self.listing.as_ref().map_or(0, |(_, listing)| listing.len().saturating_sub(height));
            self.top = self.top.min(end).saturating_add_signed(movement.rows(height as isize - 1)).min(end);
        } else {
            self.cursor.apply(movement, self.shown.len(), list.saturating_sub(self.filter.height()));
            self.follow_cursor(effects);
        }
    }

    fn narrow(&mut self) {
        let all = self.subjects.as_ref().and_then(|subjects| subjects.as_deref().ok()).unwrap_or_default();
        self.shown = fuzzy(&self.filter.text(), all).into_iter().map(|index| all[index].clone()).collect();
        self.cursor = ListCursor::default();
        self.point_at_subject();
    }

    /// The subject whose schema is showing, or on its way.
    fn subject(&self) -> Option<&str> {
        match (&self.wanted, &self.page) {
            (Some(Wanted::Version(subject, _)), _) => Some(subject),
            (_, Some(Ok(page))) => page.place.as_ref().map(|(subject, _)| &**subject),
            _ => None,
        }
    }

    fn point_at_subject(&mut self) {
        let index = self.shown.iter().position(|subject| Some(&**subject) == self.subject());
        if let Some(index) = index.filter(|index| *index != self.cursor.index) {
            self.cursor = ListCursor { index, above: index };
        }
    }

    fn follow_cursor(&mut self, effects: &mut Effects) {
        match self.shown.get(self.cursor.index) {
            Some(subject) if Some(&**subject) == self.subject() => {}
            Some(subject) => self.want(Wanted::Version(subject.clone(), None), effects),
            None => {
                (self.wanted, self.page, self.listing) = (None, None, None);
                effects.stop(Slot::Schema);
            }
        }
    }

    fn want(&mut self, wanted: Wanted, effects: &mut Effects) {
        (self.wanted, self.page, self.listing, self.top) = (Some(wanted.clone()), None, None, 0);
        effects.start(Job::Schemas(SchemaJob::Show(wanted)));
    }

    fn step_version(&mut self, step: isize, effects: &mut Effects) {
        let Some(Ok(SchemaPage { place: Some((subject, version)), versions, .. })) = &self.page else {
            return;
        };
        let at = versions.iter().position(|listed| listed == version);
        match at.and_then(|at| versions.get(at.checked_add_signed(step)?)) {
            Some(&version) => self.want(Wanted::Version(subject.clone(), Some(version)), effects),
            None => effects.hint(format!("No version is {}", if step < 0 { "older" } else { "newer" })),
        }
    }

    fn copy(&self, effects: &mut Effects) {
        let Some(Ok(page)) = &self.page else { return effects.hint("No schema is showing") };
        let size = text::size(page.text.len() as u64);
        effects.done(format!("Copied the schema ({size})"));
        effects.requests.push(Request::Copy(page.text.clone()));
    }
}
