//! The order of the topic list: pinned topics first, then by one column.
//!
//! A measured column sorts by a survey of every topic, which runs only while it is needed. Rows
//! change places only when a survey arrives, not with each sample of the topics in sight.

use std::collections::BTreeSet;

use crate::engine::{Failure, TopicInfo};
use crate::tui::request::{Figures, Survey};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SortBy {
    #[default]
    Name,
    Records,
    Rate,
    Partitions,
    LastWrite,
}

impl SortBy {
    pub const ALL: [Self; 5] = [Self::Name, Self::Records, Self::Rate, Self::Partitions, Self::LastWrite];

    pub fn name(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Records => "records",
            Self::Rate => "rate",
            Self::Partitions => "partitions",
            Self::LastWrite => "last write",
        }
    }

    pub fn is_measured(self) -> bool {
        !matches!(self, Self::Name | Self::Partitions)
    }
}

#[derive(Default)]
pub struct Order {
    pub by: SortBy,
    /// Otherwise names rise, and figures fall.
    pub is_reversed: bool,
    pub pinned: BTreeSet<String>,
    pub survey: Option<Survey>,
    /// Why the last survey failed.
    pub failure: Option<Failure>,
}

impl Order {
    pub fn figures(&self, topic: &str) -> Figures {
        self.survey.as_ref().and_then(|survey| survey.get(topic)).copied().unwrap_or_default()
    }

    /// `rows` are places in `all`, which is in order of name. What is unknown comes last either way.
    pub fn sort(&self, rows: &mut [usize], all: &[TopicInfo]) {
        rows.sort_by_cached_key(|&index| {
            let topic = &all[index];
            let figure = match self.by {
                SortBy::Name => Some(-(index as i64)),
                SortBy::Partitions => Some(topic.partitions.len() as i64),
                SortBy::Records => self.figures(&topic.name).records,
                SortBy::Rate => self.figures(&topic.name).rate.map(|rate| (rate * 1000.0) as i64),
                SortBy::LastWrite => self.figures(&topic.name).last_write,
            };
            let rank = figure.map(|figure| if self.is_reversed { figure } else { figure.saturating_neg() });
            (!self.pinned.contains(&*topic.name), rank.is_none(), rank, index)
        });
    }

    /// For the title; nothing for the usual order.
    pub fn label(&self) -> Option<String> {
        let is_name = self.by == SortBy::Name;
        let arrow = if is_name == self.is_reversed { '↓' } else { '↑' };
        let waiting = if self.by.is_measured() && self.survey.is_none() { "…" } else { "" };
        (!is_name || self.is_reversed).then(|| format!("{arrow} {}{waiting}", self.by.name()))
    }
}
