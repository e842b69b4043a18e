//! Keeps every group's lag current while going easy on the cluster: what is on screen is sampled
//! often, and one slow sweep covers the rest and finds which groups read which topics.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch::Receiver;

use super::{GroupLag, Sampler, Times};
use crate::engine::{Cancel, Engine, Failure};

const FOCUS_EVERY: Duration = Duration::from_secs(2);
/// The rest between sweeps grows with the number of groups, within these limits.
const SWEEP_REST_PER_GROUP: Duration = Duration::from_millis(100);
const SWEEP_REST: (Duration, Duration) = (Duration::from_secs(4), Duration::from_secs(45));
/// How soon a change of focus is noticed. Holding down an arrow key samples no faster than this.
const TICK: Duration = Duration::from_millis(200);

/// So few groups have their records read even while nobody looks, so that their list opens whole.
const FEW_GROUPS: usize = 50;

/// What is on screen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Focus {
    pub groups: BTreeSet<Arc<str>>,
    /// Whether all groups are ranked, which takes the first unread record of each.
    pub ranks_all: bool,
}

/// The latest of every group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Board {
    pub groups: BTreeMap<Arc<str>, Arc<GroupLag>>,
    /// Whether the cluster has listed its groups yet.
    pub listed: bool,
    /// Groups that are listed and not yet sampled.
    pub awaited: BTreeSet<Arc<str>>,
    /// Why the list of groups is missing, partial or old.
    pub failure: Option<Failure>,
}

impl Board {
    pub fn is_loading(&self) -> bool {
        !self.awaited.is_empty() || (!self.listed && self.failure.is_none())
    }
}

/// Emits the board each time it changes, until cancelled or `emit` breaks.
pub fn watch(
    engine: &Engine,
    focus: &Receiver<Focus>,
    cancel: &Cancel,
    mut emit: impl FnMut(Board) -> ControlFlow<()>,
) {
    let mut watcher = Watcher {
        watched: &engine.connection().watched_groups,
        sampler: Sampler::new(engine.clone()),
        board: Board::default(),
        sampled: BTreeMap::new(),
        sweep: Vec::new(),
        swept: None,
        is_sweep_timed: false,
    };
    while !cancel.is_cancelled() {
        let on_screen = focus.borrow().clone();
        if watcher.step(&on_screen, cancel)
            && (cancel.is_cancelled() || emit(watcher.board.clone()).is_break())
        {
            return;
        }
        if watcher.sweep.is_empty() {
            cancel.sleep(TICK);
        }
    }
}

struct Watcher<'a> {
    watched: &'a [String],
    sampler: Sampler,
    board: Board,
    /// When each group was last sampled with its times.
    sampled: BTreeMap<Arc<str>, Instant>,
    /// The batches left of the sweep under way, the next one last.
    sweep: Vec<(Vec<Arc<str>>, Times)>,
    swept: Option<Instant>,
    /// Whether the latest sweep reads records.
    is_sweep_timed: bool,
}

impl Watcher<'_> {
    /// Does the next piece of work, and says whether there was any.
    fn step(&mut self, focus: &Focus, cancel: &Cancel) -> bool {
        let on_screen = focus.groups.iter().filter(|name| self.board.groups.contains_key(*name));
        let mut worked = false;
        // One that is due takes the others along, so that they share their requests from then on.
        if on_screen.clone().any(|name| self.is_due(name, FOCUS_EVERY)) {
            let due: Vec<_> = on_screen.filter(|name| self.is_due(name, FOCUS_EVERY / 2)).cloned().collect();
            self.sample(&due, Times::Read, cancel);
            worked = true;
        }
        if let Some((mut names, times)) = self.sweep.pop() {
            names.retain(|name| self.is_due(name, FOCUS_EVERY));
            self.sample(&names, times, cancel);
            self.swept = Some(Instant::now());
            return true;
        }
        let rest = (SWEEP_REST_PER_GROUP * self.board.groups.len() as u32).clamp(SWEEP_REST.0, SWEEP_REST.1);
        let rest = if self.board.failure.is_some() { SWEEP_REST.0 } else { rest };
        let lacks_times = focus.ranks_all && !self.is_sweep_timed && self.board.failure.is_none();
        if lacks_times || self.swept.is_none_or(|swept| swept.elapsed() >= rest) {
            self.begin_sweep(focus, cancel);
            return true;
        }
        worked
    }

    fn is_due(&self, name: &str, age: Duration) -> bool {
        self.sampled.get(name).is_none_or(|sampled| sampled.elapsed() >= age)
    }

    fn begin_sweep(&mut self, focus: &Focus, cancel: &Cancel) {
        let listed = self.sampler.list(cancel);
        self.swept = Some(Instant::now());
        let list = match listed {
            Ok(list) => list,
            Err(failure) => {
                self.board.failure = Some(failure);
                return;
            }
        };
        self.board.groups.retain(|name, _| list.names.contains(name));
        self.sampled.retain(|name, _| list.names.contains(name));
        self.board.failure = list.failure;
        let all: Vec<_> = list.names.into_iter().collect();
        // Offsets come much sooner than records, so a group is first shown without its times.
        let new: Vec<_> = all.iter().filter(|name| !self.board.groups.contains_key(*name)).cloned().collect();
        self.board.listed = true;
        self.board.awaited = new.iter().cloned().collect();
        self.is_sweep_timed = focus.ranks_all || all.len() <= FEW_GROUPS;
        let passes = if self.is_sweep_timed {
            vec![(new, Times::Later), (all, Times::Read)]
        } else {
            vec![(all, Times::Later)]
        };
        self.sweep = passes
            .iter()
            .flat_map(|(names, times)| names.chunks(Sampler::BATCH).map(|batch| (batch.to_vec(), *times)))
            .rev()
            .collect();
    }

    fn sample(&mut self, names: &[Arc<str>], times: Times, cancel: &Cancel) {
        for group in self.sampler.sample(names, times, cancel).into_iter().flatten() {
            self.board.awaited.remove(&group.name);
            if group.is_missing() && !self.watched.iter().any(|name| **name == *group.name) {
                // It was deleted after it was listed.
                self.board.groups.remove(&group.name);
                continue;
            }
            if times == Times::Read {
                self.sampled.insert(group.name.clone(), Instant::now());
            }
            self.board.groups.insert(group.name.clone(), group);
        }
    }
}
