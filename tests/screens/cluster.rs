//! A cluster in memory that answers the stream's requests one step at a time, so that a test
//! chooses how replies and keys interleave.

use std::collections::{BTreeMap, VecDeque};

use ottla::engine::{Coverage, Cursors, Edge, Ending, Live, Progress, Source, Step};
use ottla::record::{HeaderList, Partition, Record, RecordRef};
use ottla::time::Point;
use ottla::tui::request::{Flow, Job, Paging, Request, Side, Slot};

const STEP: usize = 3;

#[derive(Default)]
pub struct Cluster {
    pub logs: BTreeMap<Partition, Vec<Record>>,
    readers: BTreeMap<Side, Reader>,
}

enum Reader {
    Planning(Paging),
    /// `wanted` is what is left of this page; `None` between pages.
    Paging {
        page: usize,
        wanted: Option<usize>,
        rest: VecDeque<Record>,
        at: Cursors,
        progress: Progress,
    },
    Tailing(Source, Cursors),
}

pub type Headers<'a> = &'a [(&'a str, &'a [u8])];

impl Cluster {
    pub fn create(&mut self, topic: &str, partitions: i32) {
        self.logs.extend((0..partitions).map(|id| (Partition::new(topic, id), Vec::new())));
    }

    /// Leaves every other offset unused, as compaction would.
    pub fn write(
        &mut self,
        partition: &Partition,
        at: i64,
        key: Option<&[u8]>,
        value: Option<&[u8]>,
        pairs: Headers,
    ) {
        let mut list = HeaderList::default();
        for (name, value) in pairs {
            list.push(name.as_bytes(), Some(value));
        }
        let log = self.logs.get_mut(partition).unwrap();
        let offset = log.len() as i64 * 2;
        log.push(
            RecordRef { partition, offset, timestamp: Some(at), key, value, headers: list.view() }
                .to_record(),
        );
    }

    /// Gives back a request that is not the stream's.
    pub fn submit(&mut self, request: Request) -> Option<Request> {
        match request {
            Request::Start(Job::Page(paging)) => {
                _ = self.readers.insert(paging.side, Reader::Planning(paging));
            }
            Request::Start(Job::Tail { source, from, .. }) => {
                _ = self.readers.insert(Side::Newer, Reader::Tailing(source, from));
            }
            Request::Stop(Slot::Stream(side)) => _ = self.readers.remove(&side),
            Request::NextPage(Slot::Stream(side)) => match self.readers.get_mut(&side) {
                Some(Reader::Paging { page, wanted: wanted @ None, .. }) => *wanted = Some(*page),
                _ => panic!("no {side:?} job is between pages"),
            },
            other => return Some(other),
        }
        None
    }

    /// The matches between two boundaries, merged by time, each partition's in offset order.
    pub fn between(&self, source: &Source, from: &Cursors, to: &Cursors) -> Vec<Record> {
        let mut matcher = source.query.matcher(&source.decoder);
        let mut found = Vec::new();
        for (partition, start) in from {
            let mut latest = None;
            for record in
                self.logs[partition].iter().filter(|record| (*start..to[partition]).contains(&record.offset))
            {
                latest = latest.max(record.timestamp);
                found.extend(matcher.matches(&record.view()).then(|| (latest, record.clone())));
            }
        }
        found.sort_by_key(|(time, _)| *time);
        found.into_iter().map(|(_, record)| record).collect()
    }

    pub fn cursors(&self, source: &Source, edge: &Edge) -> Cursors {
        let is_wanted = |partition: &Partition| {
            source.topics.contains(&partition.topic.to_string())
                && source.partitions.as_ref().is_none_or(|ids| ids.contains(&partition.id))
        };
        let place = |partition: &Partition, log: &[Record]| {
            let end = log.len() as i64 * 2;
            match edge {
                Edge::Cursors(cursors) => cursors[partition],
                Edge::At(Point::Start) => 0,
                Edge::At(Point::End) => end,
                Edge::At(Point::Offset(offset)) => end.min(*offset),
                Edge::At(Point::Time(time)) => log
                    .iter()
                    .find(|record| record.timestamp >= Some(*time))
                    .map_or(end, |record| record.offset),
            }
        };
        let wanted = self.logs.iter().filter(|(partition, _)| is_wanted(partition));
        wanted.map(|(partition, log)| (partition.clone(), place(partition, log))).collect()
    }

    /// The next reply of a side's job, if it has one.
    pub fn step(&mut self, side: Side) -> Option<Flow> {
        let mut reader = self.readers.remove(&side)?;
        let flow = match &mut reader {
            Reader::Planning(Paging { source, from, size, .. }) => {
                let at = self.cursors(source, from);
                let rest: VecDeque<_> = match side {
                    Side::Older => self
                        .between(source, &self.cursors(source, &Edge::START), &at)
                        .into_iter()
                        .rev()
                        .collect(),
                    Side::Newer => self.between(source, &at, &self.cursors(source, &Edge::END)).into(),
                };
                let progress = Progress { total: rest.len() as u64, ..Progress::default() };
                reader = Reader::Paging {
                    page: size.records,
                    wanted: Some(size.records),
                    rest,
                    at: at.clone(),
                    progress,
                };
                Some(Flow::Planned { boundary: at, held_back: 0 })
            }
            Reader::Paging { wanted: None, .. } => None,
            Reader::Paging { rest, progress, .. } if rest.is_empty() => {
                return Some(Flow::PageEnd(Coverage {
                    ending: Ending::Complete,
                    progress: *progress,
                    gaps: Vec::new(),
                }));
            }
            Reader::Paging { wanted: wanted @ Some(0), progress, .. } => {
                *wanted = None;
                Some(Flow::PageEnd(Coverage {
                    ending: Ending::Limited,
                    progress: *progress,
                    gaps: Vec::new(),
                }))
            }
            Reader::Paging { wanted: Some(wanted), rest, at, progress, .. } => {
                let records: Vec<_> = rest.drain(..STEP.min(*wanted).min(rest.len())).collect();
                *wanted -= records.len();
                progress.scanned += records.len() as u64;
                progress.covered = progress.scanned;
                let passed = |record: &Record| {
                    (record.partition.clone(), record.offset + i64::from(side == Side::Newer))
                };
                at.extend(records.iter().map(passed));
                let early = rest.iter().take(1).cloned().collect();
                Some(Flow::Step(Step { records, early, cursors: at.clone(), progress: *progress }))
            }
            Reader::Tailing(source, at) => {
                let ends = self.cursors(source, &Edge::END);
                let records = self.between(source, at, &ends);
                let scanned = records.len() as u64;
                (std::mem::replace(at, ends.clone()) != ends).then_some(Flow::Live(Live::Records {
                    records,
                    cursors: ends,
                    scanned,
                    undecoded: 0,
                    unresolved: 0,
                }))
            }
        };
        self.readers.insert(side, reader);
        flow
    }
}
