//! Hands what the jobs report to the panes that it concerns.

use std::collections::HashSet;

use super::App;
use super::clusters::Listing;
use crate::engine::{Failure, Link, Live, Receipt, TopicInfo};
use crate::tui::keys::{self, Action};
use crate::tui::request::{Flow, Reply, verdict};

impl App {
    pub(super) fn receive(&mut self, reply: Reply) {
        match reply {
            Reply::Link(link) => {
                if matches!((&self.cluster.link, &link), (Link::Down(_), Link::Up)) {
                    self.stream.recover(|_| true, &mut self.effects);
                }
                let was_guess = link != Link::Connecting && std::mem::take(&mut self.clusters.is_guessing);
                if was_guess && link != Link::Up && self.dialogs.is_empty() && !self.composing {
                    self.list_clusters(Listing::Welcome);
                }
                self.cluster.link = link;
            }
            Reply::Topics(listing) => self.receive_listing(listing),
            Reply::Gauges(readings) => {
                let open: HashSet<_> = self.stream.topics().into_iter().collect();
                let of_open = readings.iter().filter(|(name, _)| open.contains(name));
                let of_open: Vec<_> =
                    of_open.filter_map(|(name, it)| Some((name, it.as_ref().ok()?))).collect();
                if of_open.len() == open.len() {
                    self.stream.set_held_back(of_open.iter().map(|(_, it)| it.held_back as u64).sum());
                }
                for (topic, reading) in of_open {
                    if !reading.partial && self.stream.note_end(topic, reading.end, &mut self.effects) {
                        self.count_anew();
                    }
                }
                self.topics.receive_readings(readings);
                self.stream.recover(|partition| self.topics.answers(partition), &mut self.effects);
            }
            Reply::Groups(board) => {
                self.topic_groups.update(board.clone());
                self.groups.update(board);
            }
            Reply::Stream(side, flow) => {
                if matches!(flow, Flow::Live(Live::Renewed(_))) {
                    self.count_anew();
                }
                self.stream.receive(side, flow, &mut self.effects);
            }
            Reply::Admin(news) => self.receive_topic_news(news),
            Reply::Offsets(news) => self.receive_offsets(news),
            Reply::Sent(outcome) => self.receive_outcome(outcome),
            Reply::FileExists { record, path } => self.ask_whether_to_replace(record, path),
            Reply::Clusters(news) => self.receive_cluster_news(news),
            Reply::Schemas(news) => self.receive_schema_news(news),
            Reply::Transfer(news) => self.receive_transfer(news),
            Reply::Insights(news) => {
                if let Some(insights) = &mut self.insights {
                    insights.receive(news);
                }
            }
            Reply::Sending(news) => self.receive_send_news(news),
            Reply::Kept(kept) => self.receive_kept(kept),
            Reply::Notice(notice) => self.effects.notice = Some(notice),
        }
    }

    fn receive_listing(&mut self, listing: Result<Vec<TopicInfo>, Failure>) {
        let (is_fresh, is_first) = (listing.is_ok(), !self.topics.is_listed());
        self.topics.receive_listing(listing);
        match self.stream.topics().first() {
            _ if !is_fresh => {}
            None => {
                self.preview();
                if let Some(query) = &self.pending_query {
                    let key = keys::label(Action::Enter);
                    self.effects.hint(format!("Choose a topic; {key} searches it for {}", query.source()));
                }
            }
            Some(topic) if is_first => self.topics.select(topic),
            Some(_) => {}
        }
    }

    fn receive_outcome(&mut self, outcome: Result<Receipt, Failure>) {
        let is_in_sight = self.is_form_in_sight();
        match &outcome {
            Ok(receipt) if !is_in_sight => {
                self.effects.done(format!("Sent to {}", receipt.partition));
            }
            Err(failure) if !is_in_sight => {
                self.effects.problem(verdict(failure).trim_start_matches(['✗', '?', ' ']));
            }
            // The record is about to arrive in the stream above.
            Ok(receipt)
                if self.stream.topics().contains(&receipt.partition.topic) && !self.stream.is_search() =>
            {
                self.stream.follow(&mut self.effects);
            }
            _ => {}
        }
        self.composer.receive(outcome);
    }
}
