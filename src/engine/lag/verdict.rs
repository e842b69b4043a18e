//! The words in which lag is judged.

/// How a group is doing on one partition, or on its worst. Variants are in order, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// No unread record; only transaction markers or aborted records may remain.
    CaughtUp,
    /// Commits move and the lag is level.
    KeepingUp,
    /// Commits move and the lag falls.
    CatchingUp,
    /// The group has never committed here.
    NoCommit,
    /// Unread records, and too little history to say more.
    Behind,
    /// Commits move, but the lag keeps rising.
    FallingBehind,
    /// Waiting behind an open transaction.
    Blocked,
    /// The offsets could not be read.
    Unknown,
    /// The commit is beyond the end of the log.
    Ahead,
    /// Records wait and nobody consumes them.
    Stopped,
    /// Records have waited too long for a member to commit.
    Stalled,
}

impl Verdict {
    /// The name that scripts see.
    pub fn name(self) -> &'static str {
        match self {
            Self::CaughtUp => "caught-up",
            Self::KeepingUp => "keeping-up",
            Self::CatchingUp => "catching-up",
            Self::NoCommit => "no-commit",
            Self::Behind => "behind",
            Self::FallingBehind => "falling-behind",
            Self::Blocked => "blocked",
            Self::Unknown => "unknown",
            Self::Ahead => "ahead",
            Self::Stopped => "stopped",
            Self::Stalled => "stalled",
        }
    }

    /// The name that people see.
    pub fn label(self) -> String {
        match self {
            Self::Ahead => "ahead of log".to_owned(),
            _ => self.name().replace('-', " "),
        }
    }
}

/// Offsets a second, where enough has been seen to tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rates {
    pub produced: Option<f64>,
    pub consumed: Option<f64>,
}

/// A verdict with the figures behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assessment {
    pub verdict: Verdict,
    pub rates: Rates,
    /// Milliseconds until the lag is gone, while it is catching up.
    pub eta: Option<i64>,
}

impl From<Verdict> for Assessment {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, rates: Rates::default(), eta: None }
    }
}
