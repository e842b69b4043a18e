//! The loop: input first, then replies, and a paint only when one is owed.

use std::collections::VecDeque;
use std::time::Duration;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until, timeout};

use super::app::{App, Message};
use super::editor;
use super::jobs::Jobs;
use super::request::{Reply, Request, SendNews};
use super::terminal::{self, Input, Screen};
use super::theme::Theme;
use crate::config::preferences::ThemeChoice;
use crate::time;

/// The least time between two paints that the user is not waiting for.
const FRAME: Duration = Duration::from_millis(34);

const HANG_UP_CHECK: Duration = Duration::from_millis(500);

pub async fn run(mut app: App, mut jobs: Jobs, theme: ThemeChoice) -> anyhow::Result<()> {
    let mut stop = std::pin::pin!(terminal::stop_signal(true)?);
    let (width, height) = crossterm::terminal::size()?;
    // The first jobs run while the terminal is asked for its colours.
    for request in app.update(Message::Input(Event::Resize(width, height)), time::now()) {
        jobs.submit(request)?;
    }
    let theme = Theme::detect(theme)?;
    let mut screen = Screen::open()?;
    let mut input = Input::start();
    let mut hang_up_check = interval(HANG_UP_CHECK);
    hang_up_check.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut painted_at = Instant::now();
    let mut paint_due = Some(painted_at);

    while !app.has_quit() {
        // Keys that are already waiting share a paint, unless they keep coming.
        let is_due = |due: Instant| {
            due + if input.events.is_empty() { Duration::ZERO } else { FRAME } <= Instant::now()
        };
        if paint_due.take_if(|due| is_due(*due)).is_some() {
            let mut frame = Buffer::empty(app.area());
            app.draw(&mut frame, &theme);
            screen.take_mouse(app.has_mouse())?;
            screen.paint(frame)?;
            painted_at = Instant::now();
        }
        let message = tokio::select! {
            biased;
            () = &mut stop => break,
            event = input.events.recv() => match event {
                Some(event) => Message::Input(event),
                None => break,
            },
            _ = hang_up_check.tick() => if terminal::is_present() { continue } else { break },
            Some(reply) = jobs.reply() => Message::Reply(reply),
            () = sleep_until(paint_due.unwrap_or(painted_at)), if paint_due.is_some() => continue,
        };
        if matches!(message, Message::Input(Event::Resize(..))) {
            screen.forget();
        }
        let due = if app.is_awaited(&message) { Instant::now() } else { painted_at + FRAME };
        paint_due = Some(paint_due.map_or(due, |earlier| earlier.min(due)));
        let mut requests = VecDeque::from(app.update(message, time::now()));
        while let Some(request) = requests.pop_front() {
            let Request::Edit(bytes) = request else {
                jobs.submit(request)?;
                continue;
            };
            input.stop();
            // Ctrl-C and the like are for the editor alone.
            let ended = terminal::stop_signal(false)?;
            let edited = screen.lend(|| editor::edit(&bytes).map_err(|error| error.to_string()))?;
            let news = Message::Reply(Reply::Sending(SendNews::Edited(edited)));
            let (width, height) = crossterm::terminal::size()?;
            for message in [news, Message::Input(Event::Resize(width, height))] {
                requests.extend(app.update(message, time::now()));
            }
            if timeout(FRAME, ended).await.is_ok() {
                return Ok(requests.into_iter().try_for_each(|request| jobs.submit(request))?);
            }
            stop.set(terminal::stop_signal(true)?);
            input = Input::start();
        }
    }
    Ok(())
}
