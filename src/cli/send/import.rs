//! `send --input jsonl`: the whole input is checked, and kept in a temporary file, before any is sent.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use anyhow::{Context as _, Result, anyhow, ensure};

use super::Args;
use super::input::Lines;
use super::row::Row;
use super::schemas::Shaper;
use super::stream::Stream;
use super::target::{Target, check_chosen};
use crate::cli::{Context, Exit};
use crate::engine::{Knob, Stamping};
use crate::record::Outgoing;
use crate::text::{self, counted};

/// What a batch of one record takes besides the record's bytes, at the least.
const FRAMING_BYTES: usize = 68;
const NO_COPY: &str = "cannot keep the input in a temporary file";

/// The extremes of the rows to be sent, each with its line. If a topic takes these, it takes all.
#[derive(Default)]
struct Survey {
    records: u64,
    has_keys: bool,
    oldest: Option<(i64, u64)>,
    newest: Option<(i64, u64)>,
    largest: (usize, u64),
    last_partition: Option<(i32, u64)>,
}

impl Survey {
    fn note(&mut self, line: u64, record: &Outgoing<'_>) {
        let time = record.timestamp.map(|ms| (ms, line));
        let size = record.key.into_iter().chain(record.value).map(<[u8]>::len).sum::<usize>();
        self.has_keys |= record.key.is_some();
        self.oldest = self.oldest.into_iter().chain(time).min();
        self.newest = self.newest.max(time);
        self.largest = self.largest.max((FRAMING_BYTES + size + record.headers.haystack().len(), line));
        self.last_partition = self.last_partition.max(record.partition.map(|id| (id, line)));
    }

    fn check(&self, target: &Target<'_>, args: &Args, stamping: Stamping, context: &Context) -> Result<()> {
        let (topic, at) = (target.topic, |line| format!("line {line}"));
        let limits = context.engine.limits(topic, &context.cancel);
        for (ms, line) in self.oldest.into_iter().chain(self.newest) {
            limits.stamp(Some(ms), stamping).context(at(line))?;
        }
        if let Some((id, line)) = self.last_partition.filter(|_| args.keep_partition) {
            check_chosen(topic, target.partitions, Some(id)).context(at(line))?;
        }
        // The limit is on a batch as it is sent, so compression may bring a record under it.
        if let Some(limit) = limits.largest_batch.filter(|_| target.settings.get(Knob::Compression) == "none")
        {
            let (size, line) = self.largest;
            let shown = text::size(limit as u64);
            ensure!(
                size <= limit,
                "line {line}: the record is too large for {topic}, whose max.message.bytes is {shown}"
            );
        }
        Ok(())
    }
}

pub fn send(args: &Args, shapers: &[Shaper<'_>], context: &Context) -> Result<Exit> {
    ensure!(
        args.key.is_none() && args.headers.is_empty() && args.key_separator.is_none(),
        "each row has its own key and headers, so -k, -H and -K cannot go with --input jsonl"
    );
    let stamping = args.timestamp.as_deref().map_or(Ok(Stamping::Checked), str::parse);
    let stamping = stamping.map_err(|why| anyhow!("--timestamp with --input jsonl: {why}"))?;
    let prepare = || -> Result<_> {
        let (survey, copy) = take_in(args, shapers, context)?;
        let targets = Target::all(args, survey.has_keys, context)?;
        targets.iter().try_for_each(|target| survey.check(target, args, stamping, context))?;
        Ok((survey, copy, targets))
    };
    let (survey, copy, targets) = prepare().context("nothing was sent")?;

    let mut stream = Stream::start(&targets, shapers, args, Some(survey.records), context)?;
    if !args.keep_partition && args.partition.is_none() {
        stream.fold_partitions();
    }
    stream.send_lines(Lines::new(copy), |line, send| {
        let row = Row::parse(line)?;
        let record = row.view();
        let source = record.partition.filter(|_| args.keep_partition || record.key.is_none());
        let timestamp = record.timestamp.filter(|_| stamping != Stamping::Now);
        send(&Outgoing { partition: args.partition.or(source), timestamp, ..record })
    })
}

fn take_in(args: &Args, shapers: &[Shaper<'_>], context: &Context) -> Result<(Survey, File)> {
    let mut copy = BufWriter::new(tempfile::tempfile().context(NO_COPY)?);
    let (mut lines, mut survey, mut copied) = (Lines::new(io::stdin()), Survey::default(), 0);
    let mut check = |line: u64, bytes: &[u8]| -> Result<()> {
        survey.records += 1;
        let row = Row::parse(bytes)?;
        if !args.skip.contains(survey.records) {
            let record = row.view();
            ensure!(record.partition.is_some() || !args.keep_partition, "it has no partition to keep");
            shapers
                .iter()
                .try_for_each(|shaper| shaper.shape(&record, |record| survey.note(line, record)))?;
        }
        // Blank lines are kept, so that the copy's lines have the same numbers.
        (copied + 1..line).try_for_each(|_| copy.write_all(b"\n")).context(NO_COPY)?;
        copied = line;
        copy.write_all(bytes).and_then(|()| copy.write_all(b"\n")).context(NO_COPY)
    };
    while lines
        .advance(&context.cancel, |line, bytes| check(line, bytes).with_context(|| format!("line {line}")))?
    {
    }
    ensure!(
        args.skip.runs().all(|run| *run.end() <= survey.records),
        "--skip goes past the input's {}",
        counted(survey.records as i64, "record")
    );
    let mut copy = copy.into_inner().context(NO_COPY)?;
    copy.rewind().context(NO_COPY)?;
    Ok((survey, copy))
}
