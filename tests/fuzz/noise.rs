//! Random steps, and how they are mixed into a route.

use fastrand::Rng;
use ottla::tui::keys::{self, Action, Binding, SECTIONS};

use super::player::{Player, USUAL_SIZE};
use super::script::{POINTINGS, Step};

/// For pastes and for records. The first is also in a group's name.
pub const TEXTS: [&str; 14] = [
    "\x1b[2J\x1b]52;c;eA==\x07\u{9b}31m\u{202e}\0\x7f",
    "y",
    "y\r",
    "\x13\x03q\rDy\r",
    "{\r\n\t\"a\": [1.10, {\"日本\": null}],\r\n\t\"\\u001b\": \"\\ud83d\"\r\n}",
    "é日🙂👩\u{200d}👩\u{200d}👧e\u{301}\u{fe0f}ｶﾞ🇩🇪",
    "\u{301}\u{200b}\u{feff}\u{2028}İß",
    "boom\r\n\tat Main.run(Main.java:1)\n\n",
    "-9223372036854775808",
    "9223372036854775807",
    "{{seq 9223372036854775807}}{{",
    ".items[*].n > 1 and not (key ~ \"(\"",
    "1@99999999999d",
    "",
];

const KEYS: [&str; 16] = [
    "enter",
    "esc",
    "tab",
    "backtab",
    "backspace",
    "delete",
    "insert",
    "home",
    "end",
    "left",
    "right",
    "up",
    "down",
    "pageup",
    "pagedown",
    "f5",
];

/// The sides at which the layout changes, and those next to them.
const WIDTHS: [u16; 14] = [0, 1, 2, 14, 39, 40, 41, 59, 60, 71, 72, 80, 140, 300];
const HEIGHTS: [u16; 12] = [0, 1, 2, 11, 12, 13, 15, 16, 17, 24, 40, 90];

/// Follows a route with a burst of noise on the way and a long one after it.
pub fn wander(player: &mut Player, route: Vec<Step>, random: &mut Rng) {
    // Most often just before a key that answers something.
    let answers = (1..route.len()).filter(|&at| matches!(route[at - 1], Step::Await(_))).collect::<Vec<_>>();
    let burst_at =
        random.choice(answers).filter(|_| random.u8(..4) > 0).unwrap_or(random.usize(..route.len()));
    for (at, step) in route.into_iter().enumerate() {
        if at == burst_at {
            for _ in 0..random.u8(1..8) {
                player.play(harmless(player, &step, random));
            }
            for _ in 0..random.choice([0, 0, 3, 20]).unwrap() {
                player.play(any(player, random));
            }
        }
        if player.is_cramped() {
            player.play(step.clone());
            player.play(USUAL_SIZE);
        }
        player.play(step);
    }
    for _ in 0..120 {
        player.play(any(player, random));
    }
}

/// What looks like the step that is due, or hides the screen, and must not take its place.
fn harmless(player: &Player, due: &Step, random: &mut Rng) -> Step {
    match (due, random.u8(..6)) {
        (Step::Press(key), 0) => Step::Release(key.clone()),
        (Step::Press(key), 1) => Step::Paste(format!("{key}{}", random.choice(["", "\r"]).unwrap()), 1),
        (_, 2) => resize(random),
        (_, 3) => Step::Press("enter".into()),
        _ => mouse(player, random),
    }
}

fn any(player: &Player, random: &mut Rng) -> Step {
    match random.u8(..100) {
        0..30 if player.is_cramped() => Step::Resize(random.u16(40..150), random.u16(12..45)),
        0..46 => Step::Press(bound(keys::bindings(&player.app.contexts()).collect(), random)),
        46..58 => Step::Press(key(random)),
        58..60 => Step::Repeat(key(random)),
        60..62 => Step::Release(key(random)),
        62..68 => {
            let times = if random.u8(..12) == 0 { random.choice([40, 1000, 2_100_000]).unwrap() } else { 1 };
            let text = if times > 1000 { "x" } else { random.choice(TEXTS).unwrap() };
            Step::Paste(text.into(), times)
        }
        68..76 => mouse(player, random),
        76..79 => resize(random),
        79 => Step::Stall,
        80 => Step::Link(random.bool()),
        81..86 => Step::Resume(random.usize(..8)),
        _ => Step::Reply,
    }
}

fn bound(bindings: Vec<&Binding>, random: &mut Rng) -> String {
    // Quitting ends the episode, so it is kept rare.
    let may_quit = random.u8(..20) == 0;
    let kept =
        bindings.into_iter().filter(|it| may_quit || !matches!(it.action, Action::Quit | Action::QuitNow));
    let keys: Vec<_> = kept.flat_map(|binding| &binding.keys).collect();
    random.choice(keys).unwrap().to_string()
}

fn key(random: &mut Rng) -> String {
    let modifier = random.choice(["", "", "ctrl-", "alt-", "shift-"]).unwrap();
    match random.u8(..6) {
        0 => bound(SECTIONS.iter().flat_map(|section| &section.bindings).collect(), random),
        1 => random.char(..).into(),
        2 => random.char('\0'..='\u{36f}').into(),
        3 => random.char(' '..='~').into(),
        4 => format!("{modifier}{}", random.char('a'..='z')),
        _ => format!("{modifier}{}", random.choice(KEYS).unwrap()),
    }
}

fn mouse(player: &Player, random: &mut Rng) -> Step {
    let (area, kind) =
        (player.app.area(), random.usize(..POINTINGS.len()).min(random.usize(..POINTINGS.len())));
    let mut within = |side: u16| if random.u8(..30) == 0 { u16::MAX } else { random.u16(..=side) };
    Step::Mouse(kind, within(area.width), within(area.height))
}

fn resize(random: &mut Rng) -> Step {
    Step::Resize(random.choice(WIDTHS).unwrap(), random.choice(HEIGHTS).unwrap())
}
