//! The first run, the picker and the diagnosis.

use ottla::config::Connection;
use ottla::config::clusters::{Colour, Config, Saved, Setting};
use ottla::engine::doctor::{Stage, Step, Verdict};
use ottla::engine::{Failure, FailureKind, Link};
use ottla::tui::app::App;
use ottla::tui::request::{ClusterJob, ClusterNews, Finding, Job, Reply, Request, Slot, Target};
use ottla::tui::{Origin, Start};

use super::driver::{Driver, clock};

impl Driver {
    fn news(&mut self, news: ClusterNews) -> &mut Self {
        self.reply(Reply::Clusters(news))
    }

    fn found(&mut self, stage: Stage, verdict: Verdict, finding: &str, remedy: Option<&str>) -> &mut Self {
        let step = Step { stage, verdict, finding: finding.into(), remedy: remedy.map(Into::into) };
        self.news(ClusterNews::Found(Finding::Step(step)))
    }

    fn over(&mut self, is_well: bool) -> &mut Self {
        self.news(ClusterNews::Found(Finding::Over { is_well }))
    }

    fn cluster_job(&self) -> Option<&ClusterJob> {
        let latest = self.requests.iter().rev().find_map(|request| match request {
            Request::Start(Job::Clusters(job)) => Some(Some(job)),
            Request::Stop(Slot::Clusters) => Some(None),
            _ => None,
        });
        latest.flatten()
    }
}

fn down() -> Reply {
    Reply::Link(Link::Down(Failure::new(FailureKind::Unreachable, "nothing is listening at localhost:9092")))
}

fn guessing() -> Driver {
    let connection = Connection::new("localhost:9092");
    let mut driver = Driver::new(&connection, &[]);
    driver.app =
        App::new(&connection, Start { origin: Origin::Guessed, ..Start::default() }, clock()).unwrap();
    driver.resize(80, 24);
    driver
}

fn first_run() -> Driver {
    let mut driver = guessing();
    driver.reply(down()).news(ClusterNews::Listed(Config::default()));
    driver
}

fn saved() -> ClusterNews {
    let prod = Saved {
        brokers: Some("prod:9093".into()),
        colour: Some(Colour::Red),
        read_only: true,
        ..Saved::default()
    };
    ClusterNews::Listed(Config { clusters: [("prod".into(), prod)].into(), ..Config::default() })
}

#[test]
fn the_first_run_tests_before_it_saves_and_never_shows_the_password() {
    let mut driver = first_run();
    insta::assert_snapshot!("welcome", driver.screen());
    driver
        .keys("<ctrl-s>")
        .shows("needs a name")
        .keys("prod<tab>kafka:9093<tab><left><left><tab><right><tab>me<tab><tab>hunter2");
    driver.lacks("hunter2").keys("<tab><tab><right><tab><space><ctrl-s>").lacks("hunter2");
    driver.found(Stage::Tcp, Verdict::Passed, "kafka:9093 answers", None);
    driver.found(
        Stage::SignIn,
        Verdict::Failed,
        "the password was refused",
        Some("Check the user and the password."),
    );
    insta::assert_snapshot!("refused", driver.over(false).screen());
    assert!(matches!(driver.cluster_job(), Some(ClusterJob::Test(_))));

    driver.keys("<up><up><up>!").lacks("was refused");
    assert!(driver.cluster_job().is_none());
    driver.keys("<ctrl-s>").over(true);
    let Some(ClusterJob::Save { name, saved, as_default: true, .. }) = driver.cluster_job() else {
        panic!("not saved")
    };
    assert!(name == "prod" && saved.read_only && saved.colour == Some(Colour::Green));
    assert!(saved.settings.contains(&("sasl.password".into(), Setting::Text("hunter2!".into()))));
    driver.news(ClusterNews::Failed("the disk is full".into())).shows("the disk is full").shows("kafka:9093");
}

#[test]
fn the_first_run_offers_the_demo_and_fits_any_size() {
    let mut driver = first_run();
    driver.keys("a<tab>b<tab><left><left><ctrl-t>");
    for (width, height) in [(140, 40), (40, 10), (20, 6), (1, 1), (80, 24)] {
        driver.resize(width, height).keys("<up>").screen();
    }
    driver.keys("<ctrl-o>");
    assert!(matches!(driver.cluster_job(), Some(ClusterJob::Open(Target::Demo, _))));
}

#[test]
fn only_a_guess_that_never_answered_asks_for_a_cluster() {
    assert!(guessing().reply(Reply::Link(Link::Up)).reply(down()).cluster_job().is_none());
    guessing().reply(down()).news(saved()).shows("prod:9093").lacks("Welcome");
    let unlisted = Reply::Topics(Err(Failure::new(FailureKind::Unreachable, "silence")));
    guessing().reply(unlisted).shows("! finds the cause").shows("o opens another cluster");
    let mut driver = Driver::shop(&[]);
    assert!(driver.reply(down()).cluster_job().is_none());
    driver.shows("! diagnose").keys("!").shows("checking…");
    driver.found(Stage::Tcp, Verdict::Failed, "nothing is listening", Some("Start the broker.")).over(false);
    driver.shows("Diagnosis · failed").shows("Start the broker.");
}

#[test]
fn a_switch_leaves_nothing_of_the_cluster_before() {
    let mut driver = Driver::shop(&["orders"]);
    driver.keys("pold-key<ctrl-s><esc>o").news(saved());
    insta::assert_snapshot!("picker", driver.screen());
    driver.keys("<enter>").shows("Opening prod…");
    let prod =
        Connection { name: Some("prod".into()), colour: Some("red".into()), ..Connection::new("prod:9093") };
    driver.frozen = true;
    driver.news(ClusterNews::Switched(Box::new(prod))).lacks("orders").lacks("ORD-").lacks("kafka:9092");
    assert_eq!(Some(driver.cell("prod").bg), driver.theme.badge(Colour::Red).bg);
    driver.keys("p").lacks("old-key").keys("<esc>q").shows("still waiting").keys("n");
    let outcome = Err("a record was not sent".into());
    driver.news(ClusterNews::Elsewhere { cluster: "kafka:9092".into(), outcome, was_send: true });
    driver.keys("j").shows("On kafka:9092: a record was not sent").keys("<esc>q");
    assert!(driver.app.has_quit());
}

#[test]
fn the_mouse_fills_the_form_and_cannot_lose_it() {
    let mut driver = first_run();
    driver.click("Brokers").keys("kafka").click("ottla").shows("▸Brokers        kafka");
    driver.click("‹ no ›").shows("▸Read-only").click("no ›").shows("yes, refuse");
    driver.click("Security").click("‹ none").shows("password, unencrypted");
}
