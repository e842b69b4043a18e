//! The dialogs around the compose form, and the news that reaches it.

use super::asking::{Purpose, file_path};
use super::{App, Pane};
use crate::codec::Part;
use crate::config::drafts::{PastSend, Sends, Sheet};
use crate::config::templates::{TemplateText, Templates};
use crate::text;
use crate::tui::compose::Setting;
use crate::tui::dialogs::{Answer, Dialog, Item, Picker, Prompt};
use crate::tui::keys::{Action, Tab};
use crate::tui::request::{Errand, Job, Request, SendJob, SendNews};

/// What a dialog about sending is for.
pub enum Composing {
    Options,
    Set(Setting),
    Replace(Box<Sheet>),
    Bulk,
    History(Vec<PastSend>),
    Template(Vec<TemplateText>),
    Name(TemplateText),
}

impl App {
    fn ask_about_form(&mut self, dialog: Dialog, purpose: Composing) {
        self.dialogs.push((dialog, Purpose::Composing(purpose)));
    }

    fn errand(&mut self, errand: Errand) {
        self.effects.requests.push(Request::Errand(errand));
    }

    pub(super) fn is_form_in_sight(&self) -> bool {
        self.composing && self.tab == Tab::Topics && !self.layout().area(self.lower_pane()).is_empty()
    }

    /// Says whether it had a use for the action.
    pub(super) fn act_on_form(&mut self, action: Action) -> bool {
        match action {
            Action::SendOptions => {
                let note = |setting| self.composer.setting(setting, &self.effects.clock);
                let items =
                    Setting::all().into_iter().map(|it| Item { label: it.name().into(), note: note(it) });
                self.ask_about_form(
                    Dialog::Picker(Picker::new("Options", items.collect())),
                    Composing::Options,
                );
            }
            Action::ValueFromFile => self.ask_for(Setting::File),
            Action::PastSends => self.errand(Errand::ListSends),
            Action::PickTemplate => self.errand(Errand::ListTemplates),
            Action::SaveTemplate => match self.composer.template() {
                Ok(template) => {
                    let prompt = Prompt::new("Name the template", "", "It replaces any other of that name.");
                    self.ask_about_form(Dialog::Prompt(prompt), Composing::Name(template));
                }
                Err(problem) => self.effects.problem(problem),
            },
            Action::NewDraft => {
                self.offer(Sheet { topics: self.composer.topics().join(", "), ..Sheet::default() });
            }
            Action::Send => {
                if let Some(question) = self.composer.send(false, &mut self.effects) {
                    self.ask_about_form(Dialog::Confirm { title: "Bulk send", question }, Composing::Bulk);
                }
            }
            _ => return self.composer.act(action, &mut self.effects),
        }
        true
    }

    pub(super) fn edit_record(&mut self) {
        let Some(record) = self.stream.selected() else { return self.effects.hint("No record is selected") };
        match self.composer.sheet_of(record, &self.decoding.decoder) {
            Ok(sheet) => self.offer(sheet),
            Err(reason) => self.effects.hint(reason),
        }
    }

    /// Puts `sheet` in the form, asking first if that loses work.
    fn offer(&mut self, sheet: Sheet) {
        if self.composer.has_unsent_work() {
            let question = "The form holds a draft that was not sent. Replace it?".into();
            self.ask_about_form(
                Dialog::Confirm { title: "Replace the draft", question },
                Composing::Replace(Box::new(sheet)),
            );
        } else {
            self.fill_form(sheet);
        }
    }

    fn fill_form(&mut self, sheet: Sheet) {
        self.composer.open(self.topic_at_hand().as_deref().unwrap_or_default());
        self.composer.load(sheet);
        self.turn_to(Pane::Compose);
    }

    fn ask_for(&mut self, setting: Setting) {
        let (choices, now) = (setting.choices(), self.composer.setting(setting, &self.effects.clock));
        let dialog = match setting.advice() {
            None => {
                if let Err(problem) = self.composer.change(setting, "", &self.effects.clock) {
                    self.effects.problem(problem);
                }
                return;
            }
            Some(advice) if choices.is_empty() => Dialog::Prompt(Prompt::new(setting.name(), &now, advice)),
            Some(_) => {
                let item =
                    |it: &str| Item { label: it.into(), note: if it == now { "chosen" } else { "" }.into() };
                Dialog::Picker(Picker::new(setting.name(), choices.into_iter().map(item).collect()))
            }
        };
        self.ask_about_form(dialog, Composing::Set(setting));
    }

    pub(super) fn take_form_answer(&mut self, purpose: &Composing, answer: Answer) -> Result<(), String> {
        match (purpose, answer) {
            (Composing::Options, Answer::Items(chosen)) => self.ask_for(Setting::all()[chosen[0]]),
            (Composing::Set(Setting::File), Answer::Text(path)) => {
                self.effects.start(Job::Sending(SendJob::ReadFile(file_path(path.trim())?)));
            }
            (Composing::Set(setting), Answer::Text(typed)) => {
                self.composer.change(*setting, &typed, &self.effects.clock)?;
            }
            (Composing::Set(setting), Answer::Items(chosen)) => {
                self.composer.change(*setting, setting.choices()[chosen[0]], &self.effects.clock)?;
            }
            (Composing::Replace(sheet), Answer::Yes) => self.fill_form(Sheet::clone(sheet)),
            (Composing::Bulk, Answer::Yes) => _ = self.composer.send(true, &mut self.effects),
            (Composing::History(sends), Answer::Items(chosen)) => {
                let send = &sends[chosen[0]];
                self.effects.hint(&send.outcome);
                if let Some(sheet) = &send.sheet {
                    self.offer(sheet.clone());
                } else {
                    let most = text::size(Sends::LARGEST_SHEET as u64);
                    self.effects.hint(format!("That record was over {most}, so only its receipt was kept"));
                }
            }
            (Composing::Template(templates), Answer::Items(chosen)) => {
                self.offer(self.composer.sheet_with(&templates[chosen[0]]));
            }
            (Composing::Name(_), Answer::Text(name)) if name.trim().is_empty() => {
                return Err("Type a name.".into());
            }
            (Composing::Name(template), Answer::Text(name)) => {
                self.errand(Errand::SaveTemplate(name.trim().into(), template.clone()));
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn receive_send_news(&mut self, news: SendNews) {
        match news {
            SendNews::Restored(draft, last) => self.composer.restore(*draft, *last.unwrap_or_default()),
            SendNews::Sends(sends) if sends.is_empty() => {
                self.effects.hint("Nothing has been sent from the form yet");
            }
            SendNews::Sends(sends) => self.show_history(sends),
            SendNews::Templates(Templates(named)) if named.is_empty() => {
                self.effects.hint("No template is saved; the palette saves the form as one");
            }
            SendNews::Templates(Templates(named)) => {
                let item = |(name, template): (&String, &TemplateText)| Item {
                    label: name.clone(),
                    note: text::truncate(&one_line(template.value.as_deref().unwrap_or("tombstone")), 36)
                        .into(),
                };
                let picker = Picker::new("Templates", named.iter().map(item).collect());
                self.ask_about_form(
                    Dialog::Picker(picker),
                    Composing::Template(named.into_values().collect()),
                );
            }
            SendNews::Placement(found) => self.composer.receive_placement(found),
            SendNews::File(Ok(bytes)) => {
                self.composer.set(Part::Value, &bytes);
                self.effects.done(format!("Read {}", text::size(bytes.len() as u64)));
            }
            SendNews::File(Err(problem)) => self.effects.problem(format!("Not read: {problem}")),
            SendNews::Edited(edited) => self.composer.receive_edited(edited, &mut self.effects),
            SendNews::Progress(progress) => self.composer.receive_progress(progress),
            SendNews::Report(lines) => {
                let worst = lines.iter().min_by_key(|line| line.is_ok()).filter(|_| !self.is_form_in_sight());
                if let Some(Ok(line) | Err(line)) = worst {
                    self.effects.hint(line);
                }
                self.composer.receive_report(lines);
            }
            SendNews::Stale => {}
        }
    }

    fn show_history(&mut self, sends: Vec<PastSend>) {
        let clock = &self.effects.clock;
        let item = |send: &PastSend| {
            let time = clock.date_time(send.at);
            // The time of day for today's, and otherwise the date.
            let time = time.get(if clock.is_today(send.at) { 11..19 } else { 0..10 }).unwrap_or(&time);
            let words = send.sheet.as_ref().map_or("(not kept)".into(), |sheet| {
                one_line(&format!(
                    "{} {}",
                    sheet.key.text,
                    if sheet.tombstone { "∅" } else { &sheet.value.text }
                ))
            });
            Item { label: format!("{time} {words}"), note: text::truncate(&send.outcome, 32).into() }
        };
        let picker = Picker::new("Sent from here", sends.iter().map(item).collect());
        self.ask_about_form(Dialog::Picker(picker), Composing::History(sends));
    }
}

fn one_line(typed: &str) -> String {
    text::truncate(typed, 300).split_whitespace().collect::<Vec<_>>().join(" ")
}
