//! The colours that tell one cluster from another. A theme decides their shades.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Green,
    Yellow,
    Orange,
    Red,
    Magenta,
    Blue,
    Cyan,
}

impl Colour {
    pub const ALL: [Self; 7] =
        [Self::Green, Self::Yellow, Self::Orange, Self::Red, Self::Magenta, Self::Blue, Self::Cyan];
}

impl fmt::Display for Colour {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Colour {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        let names = Self::ALL.map(|colour| colour.to_string());
        let place = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
        place.map(|at| Self::ALL[at]).ok_or_else(|| anyhow::anyhow!("the colours are {}", names.join(", ")))
    }
}
