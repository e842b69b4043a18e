//! The figures as text: a summary, then a table for each part.

use anyhow::Result;

use super::BARS;
use crate::cli::Context;
use crate::cli::console::Align::{Left, Right};
use crate::engine::stats::{Stats, Top};
use crate::query::Field;
use crate::text::{self, counted};
use crate::time;

const VALUE_CELLS: usize = 44;
const BAR_CELLS: u64 = 20;

pub fn all(stats: &Stats, by: Option<&Field>, is_complete: bool, context: &Context) -> Result<()> {
    let mut headline = vec![counted(stats.records as i64, "record")];
    if stats.records > 0 {
        headline.push(text::size(stats.sizes.total));
        headline.push(stats.keys.distinct_text("distinct key"));
        headline.push(counted(stats.tombstones as i64, "tombstone"));
    }
    headline.extend((stats.undecoded > 0).then(|| format!("{} undecoded", grouped(stats.undecoded))));
    headline.extend((!is_complete).then(|| "incomplete".into()));
    context.console.line(headline.join(" · "))?;
    if stats.records == 0 {
        return Ok(());
    }
    let sizes: Vec<_> = stats.size_figures().iter().map(|(name, size)| format!("{name} {size}")).collect();
    context.console.line(format_args!("Size: {}", sizes.join(" · ")))?;
    if let (Some(field), Some(values)) = (by, &stats.values) {
        top(stats, values, field.name(), context)?;
    }
    top(stats, &stats.keys, "key", context)?;
    timeline(stats, context)?;
    partitions(stats, context)?;
    fields(stats, context)
}

fn grouped(count: u64) -> String {
    text::grouped(count as i64)
}

/// Prints rows of a name, a count as it is written, and that count.
fn chart(stats: &Stats, title: &str, rows: Vec<(String, String, u64)>, context: &Context) -> Result<()> {
    let most = rows.iter().map(|row| row.2).fold(1, u64::max);
    let cells = |(name, written, count): (String, String, u64)| {
        [name, written, stats.share(count), "■".repeat((count * BAR_CELLS).div_ceil(most) as usize)]
    };
    context.console.line("")?;
    let columns = [(title, Left), ("RECORDS", Right), ("SHARE", Right), ("", Left)];
    context.console.table(columns, &rows.into_iter().map(cells).collect::<Vec<_>>())
}

fn top(stats: &Stats, top: &Top, field: &str, context: &Context) -> Result<()> {
    let rows = top.ranked.iter().map(|ranked| {
        let name = text::truncate(&ranked.item.text(&context.clock), VALUE_CELLS).into_owned();
        (name, ranked.count_text(), ranked.count)
    });
    let missing = (top.missing > 0).then(|| ("(none)".into(), grouped(top.missing), top.missing));
    chart(
        stats,
        &format!("{field} ({})", top.distinct_text("value")),
        rows.chain(missing).collect(),
        context,
    )?;
    if top.is_approximate {
        context.console.line(match top.ranked.first() {
            Some(first) => format!(
                "Too many to count exactly: a count may be short by {}.",
                grouped(first.at_most - first.count)
            ),
            None => "Too many to count exactly, and none stands out.".into(),
        })?;
    }
    Ok(())
}

fn timeline(stats: &Stats, context: &Context) -> Result<()> {
    let (drawn, untimed) = (stats.timeline.chart(BARS), stats.timeline.untimed);
    let rows = drawn.bars.iter().map(|bar| {
        let name = match (bar.is_outlier, *bar == drawn.bars[0]) {
            (true, true) => "(earlier)".into(),
            (true, false) => "(later)".into(),
            (false, _) => context.clock.date_time(bar.first),
        };
        (name, grouped(bar.count), bar.count)
    });
    let untimed = (untimed > 0).then(|| ("(none)".into(), grouped(untimed), untimed));
    chart(stats, &format!("time (by {})", time::span(drawn.step)), rows.chain(untimed).collect(), context)
}

fn partitions(stats: &Stats, context: &Context) -> Result<()> {
    let rows =
        stats.partitions.iter().map(|(partition, &count)| (partition.to_string(), grouped(count), count));
    chart(stats, &format!("partition (skew {:.2}×)", stats.skew().unwrap_or(1.0)), rows.collect(), context)
}

fn fields(stats: &Stats, context: &Context) -> Result<()> {
    let rows: Vec<_> = (stats.fields.seen.iter())
        .map(|(name, seen)| [name.clone(), seen.types_text(), stats.field_share(seen)])
        .collect();
    if rows.is_empty() {
        return Ok(());
    }
    let title = stats.fields_caveat().map_or("field".into(), |caveat| format!("field ({caveat})"));
    context.console.line("")?;
    context.console.table([(&title, Left), ("TYPES", Left), ("SHARE", Right)], &rows)
}
