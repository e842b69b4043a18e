//! What is printed for a record: the broker's receipt, or a dry run's forecast.

use anyhow::Result;
use serde::Serialize;

use crate::cli::Context;
use crate::engine::Receipt;
use crate::record::Outgoing;
use crate::text;
use crate::time::Clock;

#[derive(Serialize)]
pub struct Row<'a> {
    topic: &'a str,
    pub partition: Option<i32>,
    pub offset: Option<i64>,
    timestamp: Option<i64>,
    key_size: Option<usize>,
    value_size: Option<usize>,
    /// The line of the input, since partitions acknowledge in any order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dry_run: bool,
}

impl<'a> Row<'a> {
    pub fn acknowledged(topic: &'a str, receipt: &Receipt) -> Self {
        let &Receipt { offset, timestamp, key_size, value_size, .. } = receipt;
        let partition = Some(receipt.partition.id);
        Self { topic, partition, offset, timestamp, key_size, value_size, line: None, dry_run: false }
    }

    pub fn planned(topic: &'a str, partition: Option<i32>, record: &Outgoing<'_>) -> Self {
        let [key_size, value_size] = [record.key, record.value].map(|part| part.map(<[u8]>::len));
        let timestamp = record.timestamp;
        Self { topic, partition, offset: None, timestamp, key_size, value_size, line: None, dry_run: true }
    }

    fn describe(&self, clock: &Clock) -> String {
        let offset = self.offset.map(|offset| format!("@{offset}")).unwrap_or_default();
        let place = format!(
            "{}{}{offset}",
            if self.dry_run { "Would send to " } else { "" },
            place(self.topic, self.partition)
        );
        let size = |name, size: Option<usize>| size.map(|size| format!("{name} {}", text::size(size as u64)));
        let parts = [
            Some(place),
            self.timestamp.map(|ms| clock.date_time(ms)),
            size("key", self.key_size).or_else(|| Some("no key".into())),
            size("value", self.value_size).or_else(|| Some("tombstone".into())),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

/// `orders-1`, or the topic alone where the partition is not known.
pub fn place(topic: &str, partition: Option<i32>) -> String {
    partition.map_or_else(|| topic.into(), |id| format!("{topic}-{id}"))
}

pub fn print(rows: &[Row<'_>], context: &Context) -> Result<()> {
    if context.wants_json() {
        return context.console.json(rows);
    }
    rows.iter().try_for_each(|row| context.console.line(row.describe(&context.clock)))
}
