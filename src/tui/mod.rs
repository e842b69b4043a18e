//! The explorer.
//!
//! [`app::App::update`] turns a key or a reply into new state and [`request::Request`]s, and does no
//! I/O. `jobs` carries the requests out on threads. `draw` only reads, and the layout is a function
//! of the state and the size.
//!
//! A pane keeps its state, its update and its draw together, and imports no other pane. It takes a
//! [`keys::Action`] and the area that it is drawn in, and draws on a [`widgets::Canvas`] whose frame
//! is already there. What one pane means for another is in [`app`].

// What everything below is built from.
pub mod keys;
pub mod request;
mod schema_request;
mod send_request;
pub mod theme;
mod topic_request;
pub mod transfer;
pub mod widgets;

// The panes and the dialogs.
mod clusters;
mod compose;
mod detail;
mod dialogs;
mod diff;
mod groups;
pub mod insights;
mod pages;
mod schemas;
mod search_bar;
pub mod stream;
mod topics;

// The whole state, and the I/O around it.
pub mod app;
mod editor;
mod event_loop;
pub mod jobs;
pub mod terminal;

use std::time::Duration;

use crate::config::preferences::Preferences;
use crate::demo::Demo;
use crate::engine::Engine;

/// What to open on.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// Names or globs.
    pub topics: Vec<String>,
    pub query: Option<String>,
    pub origin: Origin,
    pub everywhere: Everywhere,
    pub preferences: Preferences,
}

/// How the first cluster was chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Named,
    /// Nothing named one, so it is the default address.
    Guessed,
}

/// The options that hold for every cluster that the user switches to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Everywhere {
    pub read_only: bool,
    pub timeout: Option<Duration>,
}

/// Runs until the user quits, a signal comes or the terminal goes away. Standard output must be one.
pub fn run(engine: Engine, demo: Option<Demo>, start: Start) -> anyhow::Result<()> {
    keys::install(&start.preferences)?;
    let (theme, clock) = (start.preferences.theme, start.preferences.zone.clock());
    let app = app::App::new(engine.connection(), start, clock)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(event_loop::run(app, jobs::Jobs::new(engine, demo), theme));
    // After a hang-up a paint may have failed, and nobody is left to tell.
    if terminal::is_present() { outcome } else { Ok(()) }
}
