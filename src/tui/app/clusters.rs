//! Switching clusters, adding one, and the diagnosis.
//!
//! A switch makes the whole state anew, so that no pane can keep a record, a draft or a plan of the
//! cluster before.

use super::App;
use super::asking::Purpose;
use crate::config::Connection;
use crate::config::clusters::Config;
use crate::tui::clusters::{Checkup, Form, Wish};
use crate::tui::dialogs::{Dialog, Item, Picker};
use crate::tui::keys::Action;
use crate::tui::request::{ClusterJob, ClusterNews, Job, Slot, Target};
use crate::tui::{Everywhere, Origin, Start};

/// What outlasts a switch.
#[derive(Default)]
pub struct Clusters {
    pub(super) everywhere: Everywhere,
    /// The cluster that the command line gave, if it has no name to find it by.
    given: Option<Box<Connection>>,
    /// Nothing named a cluster, and the default address has yet to answer or fail.
    pub(super) is_guessing: bool,
    /// Records on their way to clusters that were left.
    pub(super) sends_elsewhere: usize,
}

/// Why the saved clusters are being read.
#[derive(Clone, Copy)]
pub enum Listing {
    Pick,
    Add,
    /// Nothing answers at the default address.
    Welcome,
}

impl Clusters {
    pub(super) fn new(connection: &Connection, start: &Start) -> Self {
        Self {
            everywhere: start.everywhere,
            given: connection.name.is_none().then(|| Box::new(connection.clone())),
            is_guessing: start.origin == Origin::Guessed,
            sends_elsewhere: 0,
        }
    }
}

impl App {
    fn start_cluster_job(&mut self, job: ClusterJob) {
        self.effects.start(Job::Clusters(job));
    }

    /// The file is read afresh, since the user may have edited it.
    pub(super) fn list_clusters(&mut self, listing: Listing) {
        self.dialogs.push((Dialog::Picker(Picker::new("Clusters", Vec::new())), Purpose::Listing(listing)));
        self.start_cluster_job(ClusterJob::List);
    }

    pub(super) fn diagnose(&mut self) {
        self.dialogs.push((Dialog::Checkup(Checkup::default()), Purpose::ClusterJob));
        self.start_cluster_job(ClusterJob::Diagnose);
    }

    /// The wait is a dialog, so that no key meant for one cluster acts on the other.
    pub(super) fn open_cluster(&mut self, target: Target) {
        let text = match &target {
            Target::Saved(name) => format!("Opening {name}…"),
            Target::Given(connection) => format!("Opening {}…", connection.brokers),
            Target::Demo => "Starting the demo…".into(),
        };
        self.dialogs.push((Dialog::Note { title: "Switch cluster", text }, Purpose::ClusterJob));
        self.start_cluster_job(ClusterJob::Open(target, self.clusters.everywhere));
    }

    /// Says whether the form is on top and had a use for the action.
    pub(super) fn act_in_form(&mut self, action: Action) -> bool {
        let Some((Dialog::Cluster(form), _)) = self.dialogs.last_mut() else { return false };
        match action {
            Action::Back => return false,
            Action::OpenDemo => {
                form.abandon_test();
                self.open_cluster(Target::Demo);
            }
            _ => {
                let wish = form.act(action);
                self.grant(wish);
            }
        }
        true
    }

    pub(super) fn settle_form(&mut self) {
        if let Some((Dialog::Cluster(form), _)) = self.dialogs.last_mut() {
            let wish = form.settle();
            self.grant(wish);
        }
    }

    fn grant(&mut self, wish: Option<Wish>) {
        match wish {
            Some(Wish::Test(saved)) => self.start_cluster_job(ClusterJob::Test(saved)),
            Some(Wish::Save { name, saved, as_default }) => {
                let (text, everywhere) = (format!("Saving {name}…"), self.clusters.everywhere);
                self.dialogs.push((Dialog::Note { title: "Add a cluster", text }, Purpose::ClusterJob));
                self.start_cluster_job(ClusterJob::Save { name, saved, as_default, everywhere });
            }
            Some(Wish::StopTest) => self.effects.stop(Slot::Clusters),
            None => {}
        }
    }

    pub(super) fn receive_cluster_news(&mut self, news: ClusterNews) {
        let awaits = |purpose: &Purpose| matches!(purpose, Purpose::ClusterJob | Purpose::Listing(_));
        let waiting = self.dialogs.iter().rposition(|(_, purpose)| awaits(purpose));
        match (news, waiting) {
            (ClusterNews::Switched(connection), _) => self.switch_to(&connection),
            (ClusterNews::Elsewhere { cluster, outcome, was_send }, _) => {
                self.clusters.sends_elsewhere -= usize::from(was_send);
                match outcome {
                    Ok(done) => self.effects.done(format!("On {cluster}: {done}")),
                    // A line in the footer would be gone with the next key.
                    Err(problem) => self.note("The cluster before", format!("✗ On {cluster}: {problem}")),
                }
            }
            (ClusterNews::Listed(config), Some(at)) => {
                if let (_, Purpose::Listing(listing)) = self.dialogs.remove(at) {
                    self.show_listing(listing, &config);
                }
            }
            (ClusterNews::Found(finding), Some(at)) => match &mut self.dialogs[at].0 {
                Dialog::Checkup(checkup) => checkup.receive(finding),
                Dialog::Cluster(form) => {
                    let wish = form.receive(finding);
                    self.grant(wish);
                }
                _ => {}
            },
            (ClusterNews::Failed(problem), Some(at)) => {
                if !matches!(self.dialogs[at].0, Dialog::Cluster(_)) {
                    self.dialogs.remove(at);
                }
                match self.dialogs.last_mut() {
                    Some((Dialog::Cluster(form), _)) => form.refuse(problem),
                    _ => self.note("Clusters", format!("✗ {problem}")),
                }
            }
            (_, None) => {}
        }
    }

    fn note(&mut self, title: &'static str, text: String) {
        self.dialogs.push((Dialog::Note { title, text }, Purpose::Nothing));
    }

    fn show_listing(&mut self, listing: Listing, config: &Config) {
        let welcome = match listing {
            Listing::Add => None,
            Listing::Welcome if config.clusters.is_empty() => {
                Some(format!("No cluster is saved, and nothing answers at {}.", self.cluster.brokers))
            }
            Listing::Pick | Listing::Welcome => return self.show_picker(config),
        };
        let form = Form::new(welcome, config.clusters.keys().cloned().collect());
        self.dialogs.push((Dialog::Cluster(Box::new(form)), Purpose::ClusterJob));
    }

    fn show_picker(&mut self, config: &Config) {
        let item = |label: &str, notes: &[(bool, &str)]| {
            let notes: Vec<_> = notes.iter().filter(|(is_so, _)| *is_so).map(|(_, note)| *note).collect();
            Item { label: label.into(), note: notes.join(" · ") }
        };
        let (mut rows, mut colours) = (Vec::new(), Vec::new());
        for (name, saved) in &config.clusters {
            let address = saved.address();
            let address = crate::text::truncate(&address, 28);
            let is_open = self.cluster.name.as_ref() == Some(name);
            let notes = [(is_open, "open"), (saved.read_only, "read-only"), (true, &*address)];
            rows.push((item(name, &notes), Some(Target::Saved(name.clone()))));
            colours.push(saved.colour);
        }
        if let Some(given) = &self.clusters.given {
            let notes = [(self.cluster.name.is_none(), "open"), (true, "not saved")];
            rows.push((item(&given.brokers, &notes), Some(Target::Given(given.clone()))));
        }
        rows.push((item("The demo", &[(true, "a small shop, built in")]), Some(Target::Demo)));
        rows.push((item("Add a cluster…", &[]), None));
        let (items, targets) = rows.into_iter().unzip();
        let picker = Picker::new("Clusters", items).coloured(colours);
        self.dialogs.push((Dialog::Picker(picker), Purpose::Cluster(targets)));
    }

    fn switch_to(&mut self, connection: &Connection) {
        let mut clusters = std::mem::take(&mut self.clusters);
        clusters.is_guessing = false;
        clusters.sends_elsewhere += self.composer.sends_in_flight();
        *self = Self {
            area: self.area,
            ..Self::blank(connection, clusters, self.switches.clone(), self.effects.clock.clone())
        };
    }
}
