//! From the form to records on their way, and what is heard of them.

use super::{Composer, Input, Outcome, headers};
use crate::codec::Part;
use crate::config::drafts::{Sends, Sheet};
use crate::engine::{Cancel, Failure, Misplacement, Receipt, RecordTemplate, SendProgress, Stamping};
use crate::record::HeaderList;
use crate::text;
use crate::tui::request::{BulkSend, Checks, Draft, Effects, Job, Recipe, Request, SendJob, Write};

/// A bulk send under way. It stops if the form goes, as on a switch of cluster.
pub(super) struct Run {
    pub count: u64,
    pub progress: SendProgress,
    pub stop: Cancel,
}

impl Drop for Run {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

impl Composer {
    pub fn sends_in_flight(&self) -> usize {
        self.in_flight + usize::from(self.is_running())
    }

    pub fn is_sending(&self) -> bool {
        self.sends_in_flight() > 0
    }

    /// Whether a bulk send is under way.
    pub fn is_running(&self) -> bool {
        self.run.is_some()
    }

    pub(super) fn partition(&self) -> Result<Option<i32>, String> {
        match self.text(Input::Partition).trim() {
            "" => Ok(None),
            typed => match typed.parse() {
                Ok(id @ 0..) => Ok(Some(id)),
                _ => Err("A partition is a number from 0; leave it blank to go by the key.".into()),
            },
        }
    }

    pub(super) fn recipe(&self) -> Result<Recipe, String> {
        let template = RecordTemplate::parse(&self.template()?).map_err(|failure| failure.message)?;
        Ok(Recipe { template, encoders: [self.encoder(Part::Key)?, self.encoder(Part::Value)?] })
    }

    /// The first record that sending would make.
    pub(super) fn draft(&self) -> Result<Draft, String> {
        if self.topics().is_empty() {
            return Err("Name a topic to send to.".into());
        }
        let mut draft = Draft {
            topic: self.topic(),
            partition: self.partition()?,
            key: None,
            value: None,
            headers: HeaderList::default(),
            settings: self.settings.clone(),
            checks: Checks {
                topics: self.topics(),
                hash: !self.is_sampled && self.is_placed_by_key(),
                stamping: if self.sends_expired { Stamping::Keep } else { Stamping::Checked },
            },
            sheet: self.sheet(),
        };
        if self.extras.is_template {
            self.recipe()?.fill(0, &mut fastrand::Rng::new(), &mut draft)?;
            return Ok(draft);
        }
        draft.key = self.bytes(Part::Key)?.map(|key| key.to_vec());
        draft.value = self.bytes(Part::Value)?.map(|value| value.to_vec());
        draft.headers = headers::parse(&self.text(Input::Headers))?;
        let encoder = |part| self.encoder(part).ok().flatten().filter(|_| !self.is_own_schema(part));
        draft.name_schemas(&Part::ALL.map(encoder));
        Ok(draft)
    }

    /// A template's first record, before any schema.
    pub(super) fn preview(&self) -> Result<String, String> {
        const SHOWN: usize = 400;
        // A fixed seed keeps the choices still from one paint to the next.
        let filled = self.recipe()?.template.fill(0, &mut fastrand::Rng::with_seed(0));
        let record = filled.view();
        let show = |bytes: Option<&[u8]>| {
            let Some(bytes) = bytes else { return "null".into() };
            let head = String::from_utf8_lossy(&bytes[..bytes.len().min(SHOWN)]);
            head.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        Ok(format!("{} → {}", show(record.key), show(record.value)))
    }

    fn bulk_question(&self, count: u64) -> String {
        let pace = self
            .extras
            .rate
            .map_or("at full speed".into(), |rate| format!("at {}/s", text::grouped(rate as i64)));
        let first = match self.preview() {
            Ok(first) if self.extras.is_template => format!("The first: {}", text::truncate(&first, 180)),
            _ => "They are all the same.".into(),
        };
        let warning = self.hash_warning().map(|found| format!("\n! {found}.")).unwrap_or_default();
        let (count, topics) = (text::counted(count as i64, "record"), self.topics().join(", "));
        format!("Send {count} to {topics}, {pace}?\n{first}{warning}")
    }

    /// Sends the form. A bulk send starts only if it `is_agreed`, and otherwise returns what to ask.
    pub fn send(&mut self, is_agreed: bool, effects: &mut Effects) -> Option<String> {
        self.try_to_send(is_agreed, effects).unwrap_or_else(|problem| {
            self.refuse(problem);
            None
        })
    }

    fn try_to_send(&mut self, is_agreed: bool, effects: &mut Effects) -> Result<Option<String>, String> {
        if self.is_running() {
            effects.hint("A bulk send is under way");
            return Ok(None);
        }
        let draft = self.draft().inspect_err(|_| self.ask_again_if_unknown())?;
        if let Some(count) = self.extras.count.filter(|_| !is_agreed && !self.read_only) {
            return Ok(Some(self.bulk_question(count)));
        }
        self.outcomes.clear();
        self.on_its_way = draft.sheet.clone();
        if let Some(count) = self.extras.count {
            let recipe = self.extras.is_template.then(|| self.recipe()).transpose()?;
            let stop = Cancel::default();
            self.run = Some(Run { count, progress: SendProgress::default(), stop: stop.clone() });
            let order = BulkSend { topics: self.topics(), draft, recipe, stop };
            effects.requests.push(Request::Write(Write::Bulk(Box::new(order))));
            return Ok(None);
        }
        for topic in self.topics() {
            self.in_flight += 1;
            effects.requests.push(Request::Write(Write::Send(Box::new(Draft { topic, ..draft.clone() }))));
        }
        Ok(None)
    }

    pub fn stop(&self) {
        self.run.iter().for_each(|run| run.stop.cancel());
    }

    pub fn receive(&mut self, outcome: Result<Receipt, Failure>) {
        self.in_flight -= 1;
        match outcome {
            Ok(receipt) => {
                // Of sends that overlap, each topic shows its latest receipt, and every failure stays.
                let topic = &receipt.partition.topic;
                self.outcomes
                    .retain(|old| !matches!(old, Outcome::Sent(old) if old.partition.topic == *topic));
                self.outcomes.push(Outcome::Sent(receipt));
                self.mark_sent();
            }
            Err(failure) => self.outcomes.insert(0, Outcome::Failed(failure)),
        }
    }

    /// The history has the form now, unless it is too large for that.
    fn mark_sent(&mut self) {
        let sent: &Sheet = &self.on_its_way;
        if sent.size() <= Sends::LARGEST_SHEET {
            self.spare = sent.clone();
        }
    }

    pub fn receive_progress(&mut self, progress: SendProgress) {
        self.run.iter_mut().for_each(|run| run.progress = progress);
    }

    pub fn receive_report(&mut self, lines: Vec<Result<String, String>>) {
        self.run = None;
        self.outcomes = lines.into_iter().map(Outcome::Report).collect();
        self.mark_sent();
    }

    /// Has the topics' keys sampled, if the topics or the hash have changed.
    pub(super) fn check_placement(&mut self, effects: &mut Effects) {
        let wanted = (self.topics(), self.settings.partitioner);
        if self.sampled != wanted {
            (self.sampled, self.misplacement, self.is_sampled) = (wanted.clone(), None, false);
            effects.start(Job::Sending(SendJob::Placement(wanted.0, wanted.1)));
        }
    }

    pub fn receive_placement(&mut self, found: Option<Misplacement>) {
        (self.misplacement, self.is_sampled) = (found, true);
    }

    fn is_placed_by_key(&self) -> bool {
        self.partition() == Ok(None) && self.source(Part::Key) != Ok(None)
    }

    pub(super) fn hash_warning(&self) -> Option<Misplacement> {
        self.misplacement.filter(|_| self.is_placed_by_key())
    }
}
