//! The real explorer and its real jobs under random input.
//!
//! Each line of `routes.txt` is first followed as written, which proves that it gets where it says.
//! Then the routes are followed again and again with noise, under the eye of [`oracle`].
//!
//! | Variable | Effect |
//! |---|---|
//! | `OTTLA_FUZZ_EPISODES` | The number of noisy episodes; by default one for each route |
//! | `OTTLA_FUZZ_SEED` | The seed of the first, from 1000; each next one adds 1. Leaves out the routes as written |
//! | `OTTLA_FUZZ_SCRIPT` | Plays only this script, which a failure wrote |

mod noise;
mod oracle;
mod player;
mod script;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{env, fs};

use ottla::config::Connection;
use ottla::demo::Demo;
use ottla::tui::keys::SECTIONS;

use self::player::{Player, Reach};
use self::script::{Script, Step};
use crate::support::{Kafka, Message, PrivateBroker, rerun};

/// The folder that a sandboxed run keeps its settings and files in.
const SANDBOX: &str = "OTTLA_FUZZ_SANDBOX";

#[test]
fn on_the_demo() {
    if env::var_os(SANDBOX).is_none() {
        return sandboxed("fuzz::on_the_demo", "");
    }
    let Some(reach) = run(&Ground::Demo(Demo::start().unwrap().into())) else { return };
    let all = SECTIONS.iter().map(|section| format!("{:?}", section.context));
    assert_eq!(reach.contexts, all.collect(), "each part of the key table needs a route");
    assert_eq!(reach.writes, oracle::WRITES.into_iter().filter(|kind| !kind.contains("topic")).collect());
}

#[test]
#[ignore = "needs Kafka"]
fn on_a_broker_of_its_own() {
    if env::var_os(SANDBOX).is_none() {
        let broker = PrivateBroker::start();
        return sandboxed("fuzz::on_a_broker_of_its_own", &broker.kafka.brokers);
    }
    let Some(reach) = run(&Ground::Kafka(Kafka::shared())) else { return };
    assert_eq!(reach.writes, BTreeSet::from(oracle::WRITES));
}

/// Runs a test in a process of its own, since the jobs take their folders from the environment.
fn sandboxed(test: &str, brokers: &str) {
    let folder = tempfile::tempdir().unwrap();
    let folders = [SANDBOX, "OTTLA_CONFIG_DIR", "OTTLA_STATE_DIR"].map(|name| (name, folder.path()));
    rerun(test, |command| command.current_dir(&folder).envs(folders).env("OTTLA_TEST_BROKERS", brokers));
}

enum Ground {
    Demo(Box<Demo>),
    Kafka(Kafka),
}

impl Ground {
    fn name(&self) -> &'static str {
        if matches!(self, Self::Demo(_)) { "demo" } else { "kafka" }
    }

    /// The cluster, and the topic and the group that an episode starts from.
    fn prepare(&self, seed: u64) -> (Connection, String, String) {
        let kafka = match self {
            Self::Demo(demo) => return (demo.connection(), "orders".into(), "shipping".into()),
            Self::Kafka(kafka) => kafka,
        };
        let (topic, group) = (format!("t{seed}x"), format!("g{seed}x"));
        kafka.create_topic(&topic, 2, &[("segment.ms", "3600000")]);
        let odd = noise::TEXTS.map(|text| Message::new(text).key(text).header(text, Some(text.as_bytes())));
        let order = |number: i32| {
            let order = Message::new(format!(r#"{{"orderId":"ORD-{number}","items":[{{"n":1.10}}]}}"#));
            order.key(format!("k{}", number % 3)).header("trace", Some(b"ab")).header("by", Some(b"web"))
        };
        let odd = odd.into_iter().chain([Message::default(), Message::new(b"\0\0\0\0\x01\xff")]);
        let now = ottla::time::now();
        let odd = odd.map(|message| message.partition(1).at(now - 9000));
        kafka.produce(&topic, odd.chain((0..9).map(|number| order(number).partition(0))));
        kafka.commit(&group, &topic, &[(0, 1), (1, 1)]);
        kafka.commit(&format!("z{}", noise::TEXTS[0]), &topic, &[(1, 0)]);
        (Connection::new(&kafka.brokers), topic, group)
    }

    /// What Java finds of an episode's topic and group. The demo changes by itself.
    fn state(&self, topic: &str, group: &str) -> Option<String> {
        let Self::Kafka(kafka) = self else { return None };
        let shape = (kafka.partitions(topic), kafka.overrides(topic));
        let is_copied = kafka.topics().contains(&format!("{topic}2"));
        Some(format!("{:?}", (kafka.consume(topic), shape, kafka.committed(group), is_copied)))
    }
}

/// Says what the routes reached as written, unless the environment leaves them out.
fn run(ground: &Ground) -> Option<Reach> {
    oracle::watch_for_panics();
    if let Ok(path) = env::var("OTTLA_FUZZ_SCRIPT") {
        let script: Script = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let replay = episode(ground, script.seed, script.read_only, |player, _| {
            script.steps.iter().for_each(|step| player.play(step.clone()));
        });
        assert!(replay.is_some());
        return None;
    }
    let routes = script::routes(ground.name());
    let number = |name| env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let (seed, count) =
        (number("OTTLA_FUZZ_SEED"), number("OTTLA_FUZZ_EPISODES").unwrap_or(routes.len() as u64));
    let reach = seed.is_none().then(|| follow(ground, &routes));
    let (mut noisy, mut failed) = (Reach::default(), Vec::new());
    for seed in (seed.unwrap_or(1000)..).take(count as usize) {
        let mut random = fastrand::Rng::with_seed(seed);
        let reach = episode(ground, seed, random.u8(..5) == 0, |player, steps_of| {
            noise::wander(player, steps_of(&routes[seed as usize % routes.len()]), &mut random);
        });
        reach.map_or_else(|| failed.push(seed), |reach| noisy.add(reach));
    }
    println!("{count} noisy episodes reached {noisy:?}");
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    reach
}

/// Follows each route as written, and draws each of its screens where there is no room for it.
fn follow(ground: &Ground, routes: &[String]) -> Reach {
    let mut reach = Reach::default();
    for (seed, route) in (0..).zip(routes) {
        let own = episode(ground, seed, false, |player, steps_of| {
            for step in steps_of(route) {
                player.play(step.clone());
                let Step::Await(text) = step else { continue };
                player.insist_on(&text);
                for (width, height) in [(0, 0), (1, 1), (14, 54)] {
                    player.play(Step::Resize(width, height));
                }
                assert!(player.frame.contains("Too small"));
                player.play(player::USUAL_SIZE);
            }
        });
        reach.add(own.expect(route));
    }
    reach
}

/// A fresh explorer, driven by `drive`, which is also given the way from a route to its steps.
/// A failure is printed, and gives `None`.
fn episode(
    ground: &Ground,
    seed: u64,
    read_only: bool,
    drive: impl FnOnce(&mut Player, &dyn Fn(&str) -> Vec<Step>),
) -> Option<Reach> {
    for entry in fs::read_dir(env::var(SANDBOX).unwrap()).unwrap() {
        // A job of the episode before may still be renaming its file.
        _ = fs::remove_file(entry.unwrap().path());
    }
    let (connection, topic, group) = ground.prepare(seed);
    let state = || read_only.then(|| ground.state(&topic, &group));
    let (before, brokers) = (state(), connection.brokers.clone());
    let steps_of = |route: &str| {
        script::steps(&route.replace("TOPIC", &topic).replace("GROUP", &group).replace("BROKERS", &brokers))
    };
    let mut player = Player::new(Connection { read_only, ..connection }, &topic);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        // Another partition's records can show before the orders do.
        for text in ["● live", "\"orderId\": ", "Key    ", "Topics · "] {
            player.insist_on(text);
        }
        drive(&mut player, &steps_of);
        assert_eq!(state(), before, "a read-only explorer changed the cluster");
    }));
    if oracle::has_panicked() || outcome.is_err() {
        let path = format!("{}/fuzz-{}-{seed}.json", env!("CARGO_TARGET_TMPDIR"), ground.name());
        let script = serde_json::to_string(&Script { seed, read_only, steps: player.played }).unwrap();
        fs::write(&path, &script).unwrap();
        println!(
            "seed {seed} failed after\n{}\n{script}\nOTTLA_FUZZ_SCRIPT={path} plays it again",
            player.frame
        );
        return None;
    }
    Some(player.reach)
}
