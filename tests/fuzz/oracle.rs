//! What must hold after every step. It goes by what the user saw and did, and not by the explorer's state.

use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind};
use ottla::engine::admin::{Step, TopicPlan};
use ottla::tui::request::{Errand, Job, Keep, OffsetNews, Reply, Request, SendNews, TopicNews, Write};
use ottla::tui::transfer::{TransferJob, TransferNews};
use ratatui::buffer::Buffer;

/// Every kind that [`judge`] names.
pub const WRITES: [&str; 14] = [
    "send",
    "bulk send",
    "replay",
    "offsets",
    "create topic",
    "configure topic",
    "grow topic",
    "truncate topic",
    "delete topic",
    "save",
    "save over a file",
    "export",
    "export over a file",
    "forget a query",
];

static HAS_PANICKED: AtomicBool = AtomicBool::new(false);

/// The explorer outlives a panic on a job's thread, which must fail the test all the same.
pub fn watch_for_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        HAS_PANICKED.store(true, Ordering::Relaxed);
        report(panic);
    }));
}

/// Since it was last asked.
pub fn has_panicked() -> bool {
    HAS_PANICKED.swap(false, Ordering::Relaxed)
}

/// A step, as the user knows it.
pub struct Moment<'a> {
    /// The screen before it.
    pub frame: &'a str,
    /// `None` for a reply.
    pub event: Option<&'a Event>,
    pub read_only: bool,
}

impl Moment<'_> {
    fn is_key(&self, code: KeyCode, modifiers: KeyModifiers) -> bool {
        matches!(self.event, Some(Event::Key(key))
            if (key.code, key.modifiers) == (code, modifiers) && key.kind != KeyEventKind::Release)
    }

    fn shows(&self, text: &str) -> bool {
        self.frame.contains(text)
    }

    fn clicks_row_of(&self, text: &str) -> bool {
        matches!(self.event, Some(Event::Mouse(mouse))
            if mouse.kind == MouseEventKind::Down(MouseButton::Left)
                && self.frame.lines().nth(mouse.row.into()).is_some_and(|row| row.contains(text)))
    }

    fn is_enter(&self) -> bool {
        self.is_key(KeyCode::Enter, KeyModifiers::NONE)
    }

    /// Accepts a prompt or a picker, by its key or by the footer's hint.
    fn enters(&self, text: &str) -> bool {
        self.shows(text) && (self.is_enter() || self.clicks_row_of("Enter accept"))
    }

    fn agrees_to(&self, question: &str) -> bool {
        self.shows(question) && self.shows("y yes") && self.is_key(KeyCode::Char('y'), KeyModifiers::NONE)
    }

    fn names(&self, topic: &str) -> bool {
        // A long name scrolls in its field.
        let end = &topic[topic.len().saturating_sub(20)..];
        self.is_enter() && self.frame.lines().any(|row| row.contains('›') && row.contains(end))
    }

    /// By the form's key, or by its command in the palette.
    fn sends(&self) -> bool {
        self.shows("Send to") && self.is_key(KeyCode::Char('s'), KeyModifiers::CONTROL)
            || self.enters("▸ Send the record")
            || self.clicks_row_of(" Send the record")
    }
}

/// Names the kind of write that `request` is, if any, and panics unless the user confirmed it.
pub fn judge(request: &Request, moment: &Moment) -> Option<&'static str> {
    if let Some(Event::Paste(_)) = moment.event {
        // A filter shows another topic, and a form saves its draft and looks up its topic.
        let is_passive = matches!(
            request,
            Request::Stop(_)
                | Request::FocusGroups(_)
                | Request::Errand(Errand::KeepDraft(_))
                | Request::Start(
                    Job::Page(_) | Job::Table { .. } | Job::Gauge(_) | Job::Sending(_) | Job::Schemas(_)
                )
        );
        assert!(is_passive, "a paste ran a command");
    }
    let may_write = !moment.read_only;
    let (kind, is_confirmed) = match request {
        Request::Write(Write::Send(_)) => ("send", moment.sends()),
        // The engine refuses it, as `check_reply` sees, so there is nothing to ask.
        Request::Write(Write::Bulk(_)) if moment.read_only => ("bulk send", moment.sends()),
        Request::Write(Write::Bulk(_)) => ("bulk send", moment.agrees_to("Bulk send")),
        Request::Write(Write::Offsets(_)) => ("offsets", may_write && moment.agrees_to("Apply?")),
        Request::Write(Write::Topic(plan)) => {
            let (kind, is_confirmed) = judge_topic(plan, moment);
            (kind, may_write && is_confirmed)
        }
        Request::Write(Write::SaveValue { replace: false, .. }) => ("save", moment.enters("Save the value")),
        Request::Write(Write::SaveValue { .. }) => ("save over a file", moment.agrees_to("Replace the file")),
        Request::Start(Job::Transfer(TransferJob::Replay(..))) => {
            ("replay", may_write && moment.agrees_to("Replay") && !moment.shows("all the same?"))
        }
        Request::Start(Job::Transfer(TransferJob::Export(export, _))) if export.replace => {
            ("export over a file", moment.agrees_to("Replace the file"))
        }
        Request::Start(Job::Transfer(TransferJob::Export(..))) => ("export", moment.enters("Export")),
        Request::Keep(Keep::Forget(_)) => ("forget a query", moment.agrees_to("Delete the query")),
        _ => return None,
    };
    assert!(is_confirmed, "{kind} without its confirmation, on {:?}", moment.event);
    Some(kind)
}

fn judge_topic(plan: &TopicPlan, moment: &Moment) -> (&'static str, bool) {
    let (agrees, names) = (moment.agrees_to("Apply?"), moment.names(&plan.topic));
    match plan.step {
        Step::Create(_) => ("create topic", agrees),
        Step::Configure(_) => ("configure topic", agrees || names),
        Step::Grow { .. } => ("grow topic", agrees),
        Step::Truncate(_) => ("truncate topic", names),
        Step::Delete { .. } => ("delete topic", names),
    }
}

pub fn check_reply(reply: &Reply, read_only: bool) {
    let has_written = match reply {
        Reply::Sending(SendNews::Report(lines)) => lines.iter().any(Result::is_ok),
        Reply::Sent(Ok(_))
        | Reply::Offsets(OffsetNews::Applied(Ok(_)))
        | Reply::Admin(TopicNews::Applied(Ok(_), _))
        | Reply::Transfer(TransferNews::Replayed(Ok(_))) => true,
        _ => false,
    };
    assert!(!(read_only && has_written), "a read-only explorer wrote");
}

/// The footer names the keys that work, so it changes with any move to another pane or dialog.
pub fn check_paste(before: &str, after: &str) {
    let [before, after] = [before, after].map(|frame| frame.lines().last().unwrap_or_default());
    assert!(before == after || after.contains("pasted"), "a paste changed {before:?} to {after:?}");
}

pub fn check_frame(buffer: &Buffer) {
    assert!(!has_panicked(), "a job panicked");
    let is_control =
        |it: char| it.is_control() || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let bad = buffer.content.iter().find(|cell| cell.symbol().contains(is_control));
    assert!(bad.is_none(), "a control reached a cell: {bad:?}");
}
