//! The rows of the options dialog: what is rarely needed, and so is kept off the form.

use super::Composer;
use crate::codec::Part;
use crate::engine::{Knob, Partitioner};
use crate::text;
use crate::time::Clock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Hex(Part),
    File,
    Timestamp,
    Expired,
    Template,
    Count,
    Rate,
    Partitioner,
    Producer(Knob),
}

impl Setting {
    pub fn all() -> Vec<Self> {
        let own = [Self::Hex(Part::Key), Self::Hex(Part::Value), Self::File, Self::Timestamp, Self::Expired];
        let sending = [Self::Template, Self::Count, Self::Rate, Self::Partitioner];
        own.into_iter().chain(sending).chain(Knob::ALL.map(Self::Producer)).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Hex(Part::Key) => "Key typed as",
            Self::Hex(Part::Value) => "Value typed as",
            Self::File => "Value from a file",
            Self::Timestamp => "Timestamp",
            Self::Expired => "Past retention",
            Self::Template => "Fill {{placeholders}}",
            Self::Count => "Count",
            Self::Rate => "Rate",
            Self::Partitioner => "Partitioner",
            Self::Producer(knob) => knob.name(),
        }
    }

    /// Empty unless it is picked from a list.
    pub fn choices(self) -> Vec<&'static str> {
        match self {
            Self::Partitioner => Partitioner::ALL.map(Partitioner::name).into(),
            Self::Producer(knob) => knob.choices().into(),
            _ => Vec::new(),
        }
    }

    /// What its prompt says; `None` if it is a switch.
    pub fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::Hex(_) | Self::Expired | Self::Template => return None,
            Self::File => "Its bytes become the value, unchanged.",
            Self::Timestamp => {
                "15m (ago), 09:00, 2027-01-02 09:00 or @EPOCH_MS. Blank is the time of sending."
            }
            Self::Count => "How many records to send to each topic.",
            Self::Rate => "Records a second. Blank is full speed.",
            Self::Partitioner | Self::Producer(_) => "It holds until you quit or open another cluster.",
        })
    }
}

impl Composer {
    pub fn setting(&self, setting: Setting, clock: &Clock) -> String {
        let extras = &self.extras;
        match setting {
            Setting::Hex(part) => if self.is_hex(part) { "hex" } else { "text" }.into(),
            Setting::File => String::new(),
            Setting::Timestamp => extras.timestamp.map_or("now".into(), |ms| clock.date_time(ms)),
            Setting::Expired => if self.sends_expired { "send anyway" } else { "refuse" }.into(),
            Setting::Template => if extras.is_template { "on" } else { "off" }.into(),
            Setting::Count => text::grouped(extras.count.unwrap_or(1) as i64),
            Setting::Rate => extras.rate.map_or("full speed".into(), |rate| format!("{rate}/s")),
            Setting::Partitioner => self.settings.partitioner.to_string(),
            Setting::Producer(knob) => self.settings.get(knob).into(),
        }
    }

    /// A switch takes no text, and a file is read by a job.
    pub fn change(&mut self, setting: Setting, typed: &str, clock: &Clock) -> Result<(), String> {
        let typed = typed.trim();
        let number = |typed: &str| match text::parse_count(typed) {
            Some(number @ 1..) => Ok(Some(number as u64)),
            _ if typed.is_empty() || typed == "full speed" => Ok(None),
            _ => Err("Type a whole number from 1."),
        };
        match setting {
            Setting::Hex(part) => self.switch_hex(part)?,
            Setting::File => {}
            Setting::Timestamp if matches!(typed, "" | "now") => self.extras.timestamp = None,
            Setting::Timestamp => match clock.parse(typed).map_err(|error| error.to_string())? {
                ms @ 1.. => self.extras.timestamp = Some(ms),
                _ => return Err("A timestamp must be after the start of 1970.".into()),
            },
            Setting::Expired => self.sends_expired ^= true,
            Setting::Template => self.extras.is_template ^= true,
            Setting::Count => self.extras.count = number(typed)?.filter(|count| *count > 1),
            Setting::Rate => self.extras.rate = number(typed.trim_end_matches("/s"))?,
            Setting::Partitioner => self.settings.partitioner = typed.parse()?,
            Setting::Producer(knob) => self.settings.set(knob, typed).map_err(|failure| failure.message)?,
        }
        self.forget_refusal();
        Ok(())
    }

    /// The options that are not as they start, in a word or two each.
    pub(super) fn unusual(&self, clock: &Clock) -> Vec<String> {
        let extras = &self.extras;
        let mut words = Vec::new();
        words.extend(extras.count.map(|count| format!("×{}", text::grouped(count as i64))));
        words.extend(extras.count.and(extras.rate).map(|rate| format!("{rate}/s")));
        words.extend(extras.timestamp.map(|ms| format!("at {}", clock.date_time(ms))));
        let changed = Knob::ALL.into_iter().filter(|knob| self.settings.get(*knob) != self.given.get(*knob));
        words.extend(changed.map(|knob| format!("{}={}", knob.name(), self.settings.get(knob))));
        words
    }
}
