//! Finding out why a cluster cannot be used, one step of a connection at a time.
//!
//! It only asks questions, and it connects only as the settings say: it never tries a weaker
//! protocol to see whether that works, since that could send a password in the clear.

mod network;
mod permissions;
mod registry;
mod step;

use std::time::Duration;

pub use self::step::{Step, Verdict};
use super::{Cancel, FailureKind};
use crate::config::Connection;
pub use crate::kafka::Stage;
use crate::kafka::{Broker, Cluster, Fault, Route};
use crate::text;

/// Reports each step as it finishes, and stops where a failure leaves nothing more to try.
/// Returns whether all steps ran and none failed.
pub fn diagnose(connection: &Connection, cancel: &Cancel, mut report: impl FnMut(Step)) -> bool {
    let mut is_sound = true;
    let mut pass_on = |step: Step| {
        is_sound &= step.verdict != Verdict::Failed;
        if !cancel.is_cancelled() {
            report(Step { finding: connection.mask(&step.finding), ..step });
        }
    };
    let mut exam = Exam { connection, route: Route::of(connection), cancel, report: &mut pass_on };
    exam.settings();
    if exam.bootstrap() {
        exam.cluster();
    }
    exam.registry();
    is_sound && !cancel.is_cancelled()
}

struct Exam<'a> {
    connection: &'a Connection,
    route: Route,
    cancel: &'a Cancel,
    report: &'a mut dyn FnMut(Step),
}

impl Exam<'_> {
    fn say(&mut self, stage: Stage, verdict: Verdict, finding: impl Into<String>) {
        (self.report)(Step::new(stage, verdict, finding));
    }

    /// A firewall that drops packets gives no answer at all, and a diagnosis should not take long.
    fn patience(&self) -> Duration {
        self.connection.timeout.min(Duration::from_secs(5))
    }

    fn settings(&mut self) {
        let Connection { brokers, read_only, dropped, .. } = self.connection;
        let access = if *read_only { ", read-only" } else { "" };
        self.say(Stage::Settings, Verdict::Passed, format!("{brokers}, {}{access}", self.route.protocol()));
        for (name, reason) in dropped {
            self.say(Stage::Settings, Verdict::Skipped, format!("dropped {name}: {reason}"));
        }
    }

    /// Signs in with a client of its own, which remembers no earlier failure.
    fn cluster(&mut self) {
        let cluster = Cluster::new(self.connection.clone());
        let admin = match cluster.admin() {
            Ok(admin) => admin,
            Err(failure) => return self.say(Stage::Settings, Verdict::Failed, failure.message),
        };
        let (brokers, topics) = match admin.survey(None, self.cancel) {
            Ok(survey) => survey,
            Err(failure) => {
                let fault = admin.fault().filter(|_| failure.kind == FailureKind::Unreachable);
                let fault = fault.unwrap_or_else(|| Fault::new(Stage::Metadata, failure.message, None));
                // Silence does not show how far the connection got.
                if fault.stage != Stage::Metadata {
                    self.passed_before(fault.stage);
                }
                return (self.report)(fault.into());
            }
        };
        self.passed_before(Stage::Metadata);
        let counts = [(brokers.len(), "broker"), (topics.len(), "topic")];
        let counts = counts.map(|(count, noun)| text::counted(count as i64, noun));
        self.say(Stage::Metadata, Verdict::Passed, counts.join(", "));
        if self.advertised(&brokers) {
            self.permissions(&admin, &topics);
        }
    }

    /// The steps that a connection must have passed to get as far as `stage`.
    fn passed_before(&mut self, stage: Stage) {
        if stage > Stage::Tls {
            let step = self.tls();
            (self.report)(step);
        }
        if stage > Stage::SignIn {
            let step = self.sign_in();
            (self.report)(step);
        }
    }

    fn tls(&self) -> Step {
        let step = |verdict, finding| Step::new(Stage::Tls, verdict, finding);
        match self.route {
            Route { has_tls: false, .. } => step(Verdict::Skipped, "not used"),
            Route { checks_issuer: false, .. } => step(Verdict::Warning, "the certificate is not verified")
                .advising("Remove enable.ssl.certificate.verification=false."),
            Route { checks_name: false, .. } => {
                step(Verdict::Warning, "the certificate is trusted, but its name is not checked")
                    .advising("Remove ssl.endpoint.identification.algorithm.")
            }
            _ => step(Verdict::Passed, "the certificate is trusted and names the host"),
        }
    }

    fn sign_in(&self) -> Step {
        let Some(mechanism) = &self.route.mechanism else {
            return Step::new(Stage::SignIn, Verdict::Skipped, "SASL is not used");
        };
        if self.route.has_tls || !matches!(mechanism.as_str(), "PLAIN" | "OAUTHBEARER") {
            return Step::new(Stage::SignIn, Verdict::Passed, format!("accepted with {mechanism}"));
        }
        let finding = format!("accepted with {mechanism}, which sends the credentials unencrypted");
        Step::new(Stage::SignIn, Verdict::Warning, finding)
            .advising("Use security.protocol=SASL_SSL if the cluster offers it.")
    }

    /// Whether every broker can be reached at the address that it gives out.
    fn advertised(&mut self, brokers: &[Broker]) -> bool {
        let (connection, route, cancel) = (self.connection, self.route.clone(), self.cancel);
        let patience = self.patience();
        let visit = |broker: &Broker| {
            let Broker { id, address } = broker;
            let reached = network::look_up(address, patience)
                .and_then(|sockets| network::connect(&sockets, patience))
                .map_err(|(stage, why)| route.unreachable(stage, address, Some(*id), &why));
            // Each broker has a certificate of its own.
            let fault =
                reached.err().or_else(|| route.has_tls.then(|| handshake(connection, address, cancel))?);
            let step = fault.map_or_else(
                || Step::new(Stage::Broker, Verdict::Passed, format!("broker {id} at {address}")),
                Step::from,
            );
            Step { stage: Stage::Broker, ..step }
        };
        let mut is_reachable = true;
        network::each(brokers, cancel, visit, |step| {
            is_reachable &= step.verdict == Verdict::Passed;
            (self.report)(step);
        });
        is_reachable
    }
}

/// What stops a client that starts from `address` before that broker answers it.
fn handshake(connection: &Connection, address: &str, cancel: &Cancel) -> Option<Fault> {
    let admin = Cluster::new(Connection { brokers: address.into(), ..connection.clone() }).admin().ok()?;
    admin.survey(None, cancel).err().and_then(|_| admin.fault()).filter(|fault| fault.stage != Stage::Broker)
}
