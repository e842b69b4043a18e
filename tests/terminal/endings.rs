//! However a run ends, the terminal is left as it was found.

use std::time::Duration;
use std::{env, fs};

use ottla::tui::terminal::Screen;
use portable_pty::CommandBuilder;

use super::notes;
use super::pty::Pty;
use crate::support::{Ottla, alone, wait_until};

/// The test runs itself in a terminal, since no input is known to make the binary panic.
#[test]
fn a_panic_restores_the_terminal_and_its_report_stays_in_sight() {
    const INSIDE: &str = "OTTLA_TEST_PANIC";
    if env::var_os(INSIDE).is_some() {
        let _screen = Screen::open().unwrap();
        println!("the screen is taken");
        crossterm::event::read().unwrap();
        panic!("on purpose");
    }
    let mut command = CommandBuilder::new(env::current_exe().unwrap());
    command.args(["terminal::endings::a_panic_restores", "--nocapture"]);
    command.env(INSIDE, "1");
    command.env("RUST_BACKTRACE", "0");
    let mut pty = Pty::run(command);
    pty.shows("the screen is taken");
    assert!(pty.emulator.lock().screen().alternate_screen());
    pty.keys("x").exits_with(101).is_restored();
    pty.shows("on purpose");
}

#[test]
fn random_bytes_and_resizes_end_in_a_clean_exit() {
    // No slash, so that no path leads out of the home; and no `q`.
    const KEYS: &str = "\r\r\r\t\t    \x7f\x1b\x1b\x02\x06\x07\x0c\x0e\x10\x12\x13\x14\x15\x18\x19\x1a\0\
        abcdefghijklmnoprstuvwxyyyzCDEFGIKLNPRSTVXY12345[]=*+!?:é日🙂\u{301}\u{9b}";
    const SEQUENCES: [&str; 9] = [
        "\x1b[A",
        "\x1b[B",
        "\x1b[6~",
        "\x1b[Z",
        "\x1b[200~{\r\"a\":\x1b[2J\t1}\x13\x03\x1b[201~",
        "\x1b[<0;50;8M",
        "\x1b[<64;50;8M",
        "\x1b[<0;999;999M",
        "\x1b[999;999X",
    ];
    let keys: Vec<_> = KEYS.chars().map(String::from).chain(SEQUENCES.map(String::from)).collect();
    for seed in 0..2 {
        println!("seed {seed}");
        let (mut random, ottla) = (fastrand::Rng::with_seed(seed), Ottla::demo().env("EDITOR", "true"));
        let mut pty = Pty::spawn(&ottla, &["-t", "orders"]);
        pty.shows("ORD-");
        // Without a readable file no cluster can be added, so no random address is ever called.
        fs::create_dir_all(ottla.home().join("config/ottla")).unwrap();
        fs::write(ottla.home().join("config/ottla/config.toml"), "[").unwrap();
        for _ in 0..400 {
            if !pty.is_running() {
                break;
            }
            let painted = pty.emulator.lock().callbacks().bytes;
            match random.u8(..40) {
                0 => pty.resize(random.u16(..40), random.u16(..12)).resize(120, 30),
                1 => pty.resize(random.u16(40..=120), random.u16(12..=30)),
                _ => pty.keys(random.choice(&keys).unwrap()),
            };
            // Keys that come at once share a paint, and many paint nothing.
            for _ in (0..10).take_while(|_| pty.emulator.lock().callbacks().bytes == painted) {
                std::thread::sleep(Duration::from_millis(2));
            }
        }
        wait_until("Ctrl-C to end it", || !(pty.is_running() && pty.keys("\x03").is_running()));
        pty.exits().is_restored();
    }
}

#[test]
fn quitting_after_many_quick_switches_does_not_wait_for_a_dead_broker() {
    alone(|| {
        let (cluster, ottla) = notes(&[b"hello"]);
        cluster.create_topic("others", 3).unwrap();
        // A wait for the broker would outlast the test's patience.
        let mut pty = Pty::spawn(&ottla, &["--timeout", "5m"]);
        pty.shows("hello").shows("others").keys(&"j\rhk\rh".repeat(20)).keys("j").shows("No records yet");
        cluster.set_reachable(1, false).unwrap();
        pty.keys(&"k\rhj\rh".repeat(20)).keys("q").exits().is_restored();
    });
}

#[test]
fn ctrl_c_takes_the_progress_bar_off_the_screen() {
    let (cluster, ottla) = notes(&[b"hello"]);
    let interrupted = |arguments: &[&str], report: &str| {
        let mut pty = Pty::spawn(&ottla, arguments);
        // Without a controlling terminal the key is only echoed, so the signal comes apart.
        pty.shows("0%").keys("\x03").signal("INT").exits_with(2).shows(report);
        assert!(!pty.screen().contains('%'), "{}", pty.screen());
    };
    interrupted(&["send", "notes", "v", "--template", "--count", "100000", "--rate", "10"], "interrupted");
    cluster.set_latency(1, Duration::from_millis(700)).unwrap();
    interrupted(&["read", "notes", "--count"], "Interrupted");
}
