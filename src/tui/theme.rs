//! The styles, named by what they mean. Text keeps the terminal's own colours, and nothing is said
//! by colour alone: a state also has a symbol or a word.

use std::time::Duration;

use ratatui::style::{Color, Style};
use terminal_colorsaurus::{QueryOptions, ThemeMode};

use crate::config::clusters::Colour;
use crate::config::preferences::ThemeChoice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    pub text: Style,
    pub strong: Style,
    /// Labels, units and whatever else is read second.
    pub muted: Style,
    /// Focus, and keys to press.
    pub accent: Style,
    pub good: Style,
    pub warning: Style,
    pub bad: Style,
    pub border: Style,
    /// Bars and sparklines, whose solid cells would outshine text in any stronger colour.
    pub chart: Style,
    /// The selected row of the pane that has the focus.
    pub selected: Style,
    /// The selected row of any other pane.
    pub selected_aside: Style,
    /// Text that a search matched.
    pub hit: Style,
    /// Record keys and the names of JSON fields.
    pub name: Style,
    pub string: Style,
    pub number: Style,
    pub literal: Style,
}

const fn ink(index: u8) -> Style {
    Style::new().fg(Color::Indexed(index))
}

const fn paper(index: u8) -> Style {
    Style::new().bg(Color::Indexed(index))
}

impl Theme {
    pub const PLAIN: Self = Self {
        text: Style::new(),
        strong: Style::new().bold(),
        muted: Style::new().dim(),
        accent: Style::new().bold(),
        good: Style::new(),
        warning: Style::new().bold(),
        bad: Style::new().bold(),
        border: Style::new().dim(),
        chart: Style::new().dim(),
        selected: Style::new().reversed().not_dim(),
        selected_aside: Style::new().bold().not_dim(),
        hit: Style::new().bold().underlined(),
        name: Style::new(),
        string: Style::new(),
        number: Style::new(),
        literal: Style::new(),
    };

    pub const DARK: Self = Self {
        muted: ink(247),
        accent: ink(75),
        good: ink(114),
        warning: ink(179),
        bad: ink(210),
        border: ink(240),
        chart: ink(67),
        selected: paper(237).bold(),
        selected_aside: paper(235),
        hit: ink(16).bg(Color::Indexed(221)),
        name: ink(110),
        string: ink(150),
        number: ink(216),
        literal: ink(183),
        ..Self::PLAIN
    };

    pub const LIGHT: Self = Self {
        muted: ink(241),
        accent: ink(26),
        good: ink(28),
        warning: ink(130),
        bad: ink(124),
        border: ink(248),
        chart: ink(110),
        selected: paper(189).bold(),
        selected_aside: paper(255),
        hit: ink(16).bg(Color::Indexed(222)),
        name: ink(24),
        string: ink(22),
        number: ink(94),
        literal: ink(91),
        ..Self::PLAIN
    };

    /// A cluster's name on its colour. Dark text on these shades suits any background.
    pub fn badge(&self, colour: Colour) -> Style {
        let shade = match colour {
            _ if *self == Self::PLAIN => return self.strong.reversed(),
            Colour::Green => 114,
            Colour::Yellow => 221,
            Colour::Orange => 215,
            Colour::Red => 203,
            Colour::Magenta => 176,
            Colour::Blue => 75,
            Colour::Cyan => 80,
        };
        ink(16).patch(paper(shade)).bold()
    }

    /// Follows `NO_COLOR`, then `OTTLA_THEME`, then what is `saved`, then the terminal's background.
    /// Asking the terminal reads its input, so this must come before anything else does.
    pub fn detect(saved: ThemeChoice) -> anyhow::Result<Self> {
        let setting = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let choice = match setting("OTTLA_THEME") {
            _ if setting("NO_COLOR").is_some() => ThemeChoice::None,
            Some(name) => name.parse().map_err(|why| anyhow::anyhow!("OTTLA_THEME is {name:?}; {why}"))?,
            None => saved,
        };
        Ok(match choice {
            ThemeChoice::Auto if has_light_background() => Self::LIGHT,
            ThemeChoice::Auto | ThemeChoice::Dark => Self::DARK,
            ThemeChoice::Light => Self::LIGHT,
            ThemeChoice::None => Self::PLAIN,
        })
    }
}

fn has_light_background() -> bool {
    let mut options = QueryOptions::default();
    options.timeout = Duration::from_millis(300);
    matches!(terminal_colorsaurus::theme_mode(options), Ok(ThemeMode::Light))
}
