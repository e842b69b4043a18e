//! The styles, named by what they mean. Text keeps the terminal's own colours, and nothing is said
//! by colour alone: a state also has a symbol or a word.

use std::time::Duration;

use ratatui::style::{Color, Style};
use terminal_colorsaurus::{QueryOptions, ThemeMode};

use crate::config::clusters::Colour;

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
        selected: Style::new().reversed().not_dim(),
        selected_aside: Style::new().bold().not_dim(),
        hit: Style::new().bold().underlined(),
        name: Style::new(),
        string: Style::new(),
        number: Style::new(),
        literal: Style::new(),
    };

    pub const DARK: Self = Self {
        muted: ink(246),
        accent: ink(75),
        good: ink(114),
        warning: ink(179),
        bad: ink(210),
        border: ink(240),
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
        bad: ink(160),
        border: ink(249),
        selected: paper(189).bold(),
        selected_aside: paper(255),
        hit: ink(16).bg(Color::Indexed(222)),
        name: ink(24),
        string: ink(22),
        number: ink(130),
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

    /// Follows `NO_COLOR`, then `OTTLA_THEME`, then the terminal's background. Asking the terminal
    /// reads its input, so this must come before anything else does.
    pub fn detect() -> anyhow::Result<Self> {
        let setting = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        if setting("NO_COLOR").is_some() {
            return Ok(Self::PLAIN);
        }
        match setting("OTTLA_THEME").as_deref() {
            Some("dark") => Ok(Self::DARK),
            Some("light") => Ok(Self::LIGHT),
            Some("plain") => Ok(Self::PLAIN),
            Some(other) => anyhow::bail!("OTTLA_THEME is {other:?}; it can be dark, light or plain"),
            None => {
                let mut options = QueryOptions::default();
                options.timeout = Duration::from_millis(300);
                let light = matches!(terminal_colorsaurus::theme_mode(options), Ok(ThemeMode::Light));
                Ok(if light { Self::LIGHT } else { Self::DARK })
            }
        }
    }
}
