//! Dialogs. Each knows how to ask; what the answer is for is the caller's business.

mod help;
mod picker;
mod prompt;
mod review;

use ratatui::layout::{Constraint, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Clear, Widget};

pub use self::help::Help;
pub use self::picker::{Item, Picker};
pub use self::prompt::Prompt;
pub use self::review::{Review, Stage, Tone};
use super::clusters::{self, Checkup, Form};
use super::diff::Diff;
use super::keys::{self, Action, Binding, Context};
use super::search_bar::SearchBar;
use super::widgets::{Canvas, Field, inside, wrap};
use crate::text;

const WIDTH: u16 = 68;

pub enum Dialog {
    Prompt(Prompt),
    Picker(Picker),
    /// A question to answer with yes or no.
    Confirm {
        title: &'static str,
        question: String,
    },
    /// Something to read, or a wait.
    Note {
        title: &'static str,
        text: String,
    },
    Cluster(Box<Form>),
    Checkup(Checkup),
    Review(Review),
    Help(Help),
    Diff(Diff),
    Search(Box<SearchBar>),
}

pub enum Answer {
    Text(String),
    /// Places among the picker's items.
    Items(Vec<usize>),
    Yes,
    Dismissed,
}

impl Dialog {
    pub fn contexts(&self) -> &'static [Context] {
        match self {
            Self::Picker(picker) if picker.is_checklist() => &[Context::Checklist, Context::Typing],
            Self::Prompt(_) | Self::Picker(_) => &[Context::Typing],
            Self::Search(_) => &[Context::SearchBar],
            Self::Confirm { .. } => &[Context::Confirm],
            Self::Note { .. } => &[Context::Outcome],
            Self::Checkup(_) | Self::Diff(_) => &[Context::Outcome, Context::Lists],
            Self::Cluster(_) => &[Context::ClusterForm],
            Self::Review(review) => review.contexts(),
            Self::Help(_) => &[Context::Help, Context::Lists],
        }
    }

    /// Those on its own last row.
    pub fn hints(&self) -> Vec<&'static Binding> {
        let is_offered = |binding: &&Binding| match self {
            Self::Review(review) => binding.action != Action::Enter || review.is_satisfied(),
            _ => matches!(self, Self::Confirm { .. } | Self::Note { .. }),
        };
        keys::bindings(self.contexts())
            .filter(|binding| !binding.hint.is_empty())
            .filter(is_offered)
            .collect()
    }

    pub fn act(&mut self, action: Action, screen: Rect) -> Option<Answer> {
        let area = inside(self.frame(screen));
        match (self, action) {
            (Self::Review(review), _) => return review.act(action, area),
            (_, Action::Back) => return Some(Answer::Dismissed),
            (Self::Prompt(prompt), Action::Enter) => return Some(Answer::Text(prompt.text())),
            (Self::Confirm { .. }, Action::Enter) => return Some(Answer::Yes),
            (Self::Picker(picker), _) => return picker.act(action, area).map(Answer::Items),
            (Self::Checkup(checkup), Action::Move(movement)) => checkup.scroll(movement, area),
            (Self::Diff(diff), Action::Move(movement)) => diff.scroll(movement, area),
            (Self::Help(help), Action::Move(movement)) => help.scroll(movement, area),
            _ => {}
        }
        None
    }

    /// `edit` says whether it changed the text.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Field) -> bool) {
        match self {
            Self::Prompt(prompt) => prompt.edit(edit),
            Self::Search(bar) => bar.edit(edit),
            Self::Review(review) => review.edit(edit),
            Self::Picker(picker) => picker.edit(edit),
            Self::Cluster(form) => form.edit(edit),
            Self::Confirm { .. } | Self::Note { .. } | Self::Checkup(_) | Self::Help(_) | Self::Diff(_) => {}
        }
    }

    /// The top stays put while the height follows the content.
    pub fn frame(&self, screen: Rect) -> Rect {
        let width = match self {
            Self::Help(_) => Help::WIDTH.min(screen.width),
            Self::Review(_) => Review::WIDTH.min(screen.width),
            Self::Search(_) | Self::Diff(_) => screen.width,
            Self::Cluster(_) | Self::Checkup(_) => clusters::WIDTH.min(screen.width),
            _ => WIDTH.min(screen.width.saturating_sub(4)),
        };
        let text_width = usize::from(width.saturating_sub(4));
        // Clear of the search bar, which may be open too.
        let below_bar =
            (screen.height / 6).max(if screen.height < 20 { 0 } else { SearchBar::HEIGHT as u16 + 3 });
        let (top, rows) = match self {
            Self::Prompt(prompt) => (below_bar, prompt.height(text_width)),
            Self::Picker(picker) => (below_bar, picker.height(text_width)),
            Self::Confirm { question: text, .. } | Self::Note { text, .. } => {
                (below_bar.max(screen.height / 4), wrap(text, text_width).len() + 2)
            }
            Self::Cluster(form) => {
                let rows = form.height(text_width);
                // It moves up only when it would not fit.
                (screen.height.saturating_sub(rows as u16 + 3).min(screen.height / 6), rows)
            }
            Self::Checkup(checkup) => (screen.height / 6, checkup.height(text_width)),
            Self::Review(review) => {
                let rows = review.height(text_width);
                // A tall one starts higher, so that more of it is seen.
                (
                    (usize::from(screen.height).saturating_sub(rows + 3) / 2).min((screen.height / 4).into())
                        as u16,
                    rows,
                )
            }
            Self::Diff(_) => (1, screen.height.into()),
            Self::Search(_) => (1, SearchBar::HEIGHT),
            Self::Help(help) => (1, help.height(text_width)),
        };
        let height = (rows + 2).min(screen.height.saturating_sub(top + 1).into()) as u16;
        Rect { y: screen.y + top, height, ..screen.centered_horizontally(Constraint::Length(width)) }
    }

    /// `screen` is a canvas for the whole terminal.
    pub fn draw(&self, screen: &mut Canvas) {
        let frame = self.frame(screen.area);
        Clear.render(frame, screen.buffer);
        // A wide character that the frame cuts in two would cover its side.
        for y in frame.top()..frame.bottom() {
            let cell = &mut screen.buffer[(frame.x.saturating_sub(1), y)];
            if text::width(cell.symbol()) > 1 {
                cell.set_symbol(" ");
            }
        }
        let canvas = &mut screen.part(inside(frame), screen.focused);
        canvas.frame();
        match self {
            Self::Prompt(prompt) => prompt.draw(canvas),
            Self::Picker(picker) => picker.draw(canvas),
            Self::Search(bar) => bar.draw(canvas),
            Self::Review(review) => review.draw(canvas),
            Self::Diff(diff) => diff.draw(canvas),
            Self::Help(help) => help.draw(canvas),
            Self::Cluster(form) => form.draw(canvas),
            Self::Checkup(checkup) => checkup.draw(canvas),
            Self::Confirm { title, question: text } | Self::Note { title, text } => {
                canvas.title(title, Vec::new());
                for (row, line) in wrap(text, canvas.width().saturating_sub(2)).into_iter().enumerate() {
                    canvas.line(row, vec![Span::raw(line)]);
                }
            }
        }
        let hints = self.hints().into_iter().flat_map(|binding| binding.spans(canvas.theme));
        canvas.line(canvas.height().saturating_sub(1), hints.collect());
    }
}
