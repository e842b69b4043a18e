//! The figures as both fronts word them. What is not exact has `~`, or `≥` if it is a lower bound.

use super::{Item, Ranked, Seen, Stats, Top};
use crate::query::Value;
use crate::text::{self, counted, grouped};
use crate::time::Clock;

fn mark(is_approximate: bool) -> &'static str {
    if is_approximate { "~" } else { "" }
}

impl Stats {
    /// `count` as a share of the records: `12%`, `0.4%`. Only none is `0%`, and only all is `100%`.
    pub fn share(&self, count: u64) -> String {
        match count as f64 * 100.0 / self.records as f64 {
            _ if count == 0 => "0%".into(),
            _ if count >= self.records => "100%".into(),
            ..0.1 => "<0.1%".into(),
            percent @ ..9.95 => format!("{percent:.1}%"),
            percent @ ..99.5 => format!("{percent:.0}%"),
            _ => ">99%".into(),
        }
    }

    /// `min`, the percentiles and `max`, each with its size.
    pub fn size_figures(&self) -> Vec<(String, String)> {
        let sizes = &self.sizes;
        let percentiles = sizes.percentiles.iter().map(|percentile| {
            let size = format!("{}{}", mark(percentile.is_approximate), text::size(percentile.bytes));
            (format!("p{}", percentile.percent), size)
        });
        let [min, max] = [("min", sizes.min), ("max", sizes.max)]
            .map(|(name, bytes)| (name.to_owned(), text::size(bytes)));
        [min].into_iter().chain(percentiles).chain([max]).collect()
    }

    /// The share of the records that have a field.
    pub fn field_share(&self, seen: &Seen) -> String {
        let share = self.share(self.fields.count(seen, self.records).max(1));
        format!("{}{share}", mark(self.fields.sampled < self.records))
    }

    /// What the list of fields falls short in, if anything.
    pub fn fields_caveat(&self) -> Option<String> {
        let sample = (self.fields.sampled < self.records)
            .then(|| format!("sample of {}", grouped(self.fields.sampled as i64)));
        let cut = self.fields.is_cut.then(|| "not all listed".to_owned());
        sample.into_iter().chain(cut).reduce(|sample, cut| format!("{sample}, {cut}"))
    }
}

impl Top {
    /// `~1,200 keys`.
    pub fn distinct_text(&self, noun: &str) -> String {
        format!("{}{}", mark(self.is_approximate), counted(self.distinct as i64, noun))
    }
}

impl Ranked {
    pub fn count_text(&self) -> String {
        format!("{}{}", if self.at_most > self.count { "≥" } else { "" }, grouped(self.count as i64))
    }
}

impl Seen {
    pub fn types_text(&self) -> String {
        self.types.iter().copied().collect::<Vec<_>>().join(", ")
    }
}

impl Item {
    /// Safe to show. An empty string is `""`.
    pub fn text(&self, clock: &Clock) -> String {
        match self.value() {
            Value::Text(text) if text.is_empty() => "\"\"".into(),
            value => text::escape(&value.text(clock)).into_owned(),
        }
    }
}
