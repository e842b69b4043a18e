//! The Insights page: figures on the open topics and the query, which fill in as the scan runs.
//!
//! This file has its state and what the user does to it; `layout`, `view`, `timeline` and `lists`
//! show it.

mod layout;
mod lists;
mod timeline;
mod view;

use ratatui::layout::{Position, Rect};

use self::layout::Panel;
use self::timeline::Selection;
use super::keys::Action;
use super::request::{Effects, Job, Slot};
use super::widgets::{ListCursor, Move, part_at};
use crate::engine::stats::{Question, Stats, Top};
use crate::engine::{Coverage, Ending, Failure, Progress, Source};
use crate::query::{Field, Query, quote};
use crate::time::Clock;

/// How many keys and values are listed.
const LISTED: usize = 200;

/// News of the scan.
pub enum News {
    SoFar(Box<Stats>, Progress),
    Ended { stats: Box<Stats>, coverage: Coverage, held_back: u64 },
    Failed(Failure),
}

enum Scan {
    Running(Progress),
    Ended { coverage: Coverage, held_back: u64 },
    Failed(Failure),
}

pub struct Insights {
    source: Source,
    by: Option<Field>,
    stats: Stats,
    scan: Scan,
    focus: Panel,
    zoomed: bool,
    selection: Selection,
    /// By panel.
    cursors: [ListCursor; Panel::ALL.len()],
}

impl Insights {
    pub fn open(source: Source, effects: &mut Effects) -> Self {
        let mut insights = Self {
            source: Source::default(),
            by: None,
            stats: Stats::default(),
            scan: Scan::Running(Progress::default()),
            focus: Panel::Timeline,
            zoomed: false,
            selection: Selection::default(),
            cursors: Default::default(),
        };
        insights.show(source, effects);
        insights
    }

    pub fn show(&mut self, source: Source, effects: &mut Effects) {
        (self.source, self.selection, self.cursors) = (source, Selection::default(), Default::default());
        self.start(effects);
    }

    /// Counts anew if records are now decoded in another way.
    pub fn keep_up_with(&mut self, source: &Source, effects: &mut Effects) {
        if self.source.decoder != source.decoder {
            self.show(source.clone(), effects);
        }
    }

    fn start(&mut self, effects: &mut Effects) {
        (self.stats, self.scan) = (Stats::default(), Scan::Running(Progress::default()));
        let question = Question { decoder: self.source.decoder.clone(), by: self.by.clone(), top: LISTED };
        effects.start(Job::Insights(Box::new((self.source.clone(), question))));
    }

    /// Scans again if the page was left before its scan had ended.
    pub fn resume(&mut self, effects: &mut Effects) {
        if matches!(self.scan, Scan::Running(_)) {
            self.start(effects);
        }
    }

    /// Nothing is counted again, so only its spelling may change.
    pub fn query_mut(&mut self) -> &mut Query {
        &mut self.source.query
    }

    pub fn by(&self) -> Option<&Field> {
        self.by.as_ref()
    }

    pub fn count_by(&mut self, field: Field, effects: &mut Effects) {
        (self.by, self.focus) = (Some(field), Panel::Values);
        self.cursors[Panel::Values as usize] = ListCursor::default();
        self.start(effects);
    }

    pub fn receive(&mut self, news: News) {
        match news {
            News::SoFar(stats, progress) => (self.stats, self.scan) = (*stats, Scan::Running(progress)),
            News::Ended { stats, coverage, held_back } => {
                (self.stats, self.scan) = (*stats, Scan::Ended { coverage, held_back });
            }
            News::Failed(failure) => self.scan = Scan::Failed(failure),
        }
    }

    /// Says whether the page had a use for the action.
    pub fn act(&mut self, action: Action, body: Rect, effects: &mut Effects) -> bool {
        let area = self.layout(body).area(self.focus);
        match (action, self.focus) {
            (Action::Next, _) => self.focus = self.focus.after(1),
            (Action::Previous, _) => self.focus = self.focus.after(-1),
            (Action::Zoom, _) => self.zoomed = !self.zoomed,
            (Action::Reload, _) => self.start(effects),
            (Action::Back, _) => return self.back(effects),
            (Action::Toggle, Panel::Timeline) => self.selection.switch_anchor(&self.chart(area)),
            (Action::Toggle, _) => {}
            (Action::Left, Panel::Timeline) => self.go(Move::Scroll(-1), area),
            (Action::Right, Panel::Timeline) => self.go(Move::Scroll(1), area),
            (Action::Move(Move::Down), Panel::Timeline) => self.focus = Panel::Keys,
            (Action::Left | Action::Right, _) => self.focus = self.focus.beside(action == Action::Right),
            (Action::Move(movement), _) => self.go(movement, area),
            (Action::Enter, Panel::Fields) => {
                if let Some(Ok(field)) =
                    self.stats.fields.seen.keys().nth(self.row()).map(|name| name.parse())
                {
                    self.count_by(field, effects);
                }
            }
            _ => return false,
        }
        true
    }

    fn back(&mut self, effects: &mut Effects) -> bool {
        if self.selection.drop_anchor() {
            return true;
        }
        let Scan::Running(progress) = self.scan else { return std::mem::take(&mut self.zoomed) };
        effects.stop(Slot::Insights);
        let coverage = Coverage { ending: Ending::Cancelled, progress, gaps: Vec::new() };
        self.scan = Scan::Ended { coverage, held_back: 0 };
        // With nothing yet to look at, the page may as well close.
        progress.scanned > 0
    }

    fn go(&mut self, movement: Move, area: Rect) {
        if self.focus == Panel::Timeline {
            return self.selection.go(movement, &self.chart(area));
        }
        let (rows, index) = (self.rows(self.focus), self.row());
        let cursor = &mut self.cursors[self.focus as usize];
        cursor.index = index;
        cursor.apply(movement, rows, area.height.into());
    }

    /// A click, or a turn of the wheel. Says whether the pointer is on a bar or a row.
    pub fn point(&mut self, at: Position, scroll: Option<isize>, body: Rect) -> bool {
        let Some((panel, area)) = part_at(&self.layout(body).panels, at) else { return false };
        self.focus = panel;
        let click = match panel {
            Panel::Timeline => timeline::bar_at(at, area, &self.chart(area)),
            _ => (at.y - area.y).into(),
        };
        self.go(scroll.map_or(Move::Click(click), Move::Scroll), area);
        panel == Panel::Timeline || click < self.rows(panel)
    }

    /// The query for the records that the selected bars or row stand for.
    pub fn test(&self, body: Rect, clock: &Clock) -> Result<String, &'static str> {
        const NOTHING: &str = "Nothing is selected";
        let of_top = |top: &Top, field: &Field| top.ranked.get(self.row()).ok_or(NOTHING)?.item.test(field);
        match (self.focus, &self.stats.values, &self.by) {
            (Panel::Timeline, ..) => {
                let chart = self.chart(self.layout(body).area(Panel::Timeline));
                let bars = &chart.bars[self.selection.range(&chart)];
                bars.first().zip(bars.last()).map(|(first, last)| first.test(*last, clock)).ok_or(NOTHING)
            }
            (Panel::Keys, ..) => of_top(&self.stats.keys, &Field::key()),
            (Panel::Values, Some(values), Some(field)) => of_top(values, field),
            (Panel::Partitions, ..) => {
                let partition = self.stats.partitions.keys().nth(self.row()).ok_or(NOTHING)?;
                let topic =
                    self.has_several_topics().then(|| format!("topic = {} and ", quote(&partition.topic)));
                Ok(format!("{}partition = {}", topic.unwrap_or_default(), partition.id))
            }
            _ => Err(NOTHING),
        }
    }

    fn has_several_topics(&self) -> bool {
        let mut topics = self.stats.partitions.keys().map(|partition| &partition.topic);
        topics.next().is_some_and(|first| topics.next_back().is_some_and(|last| last != first))
    }

    fn rows(&self, panel: Panel) -> usize {
        match panel {
            Panel::Timeline => 0,
            Panel::Keys => self.stats.keys.ranked.len(),
            Panel::Values => self.stats.values.as_ref().map_or(0, |values| values.ranked.len()),
            Panel::Partitions => self.stats.partitions.len(),
            Panel::Fields => self.stats.fields.seen.len(),
        }
    }

    /// A list can be shorter than it was, while it is counted anew.
    fn cursor(&self, panel: Panel) -> ListCursor {
        let cursor = self.cursors[panel as usize];
        ListCursor { index: cursor.index.min(self.rows(panel).saturating_sub(1)), ..cursor }
    }

    fn row(&self) -> usize {
        self.cursor(self.focus).index
    }
}
