//! What a diagnosis reports.

use crate::kafka::{Fault, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// Ottla works, with a limit or a risk.
    Warning,
    Failed,
    /// The step does not apply to this connection.
    Skipped,
}

/// One finished check. Its text holds no secret, but may quote a broker, so fronts escape it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub stage: Stage,
    pub verdict: Verdict,
    pub finding: String,
    /// What to do about it, as a sentence.
    pub remedy: Option<String>,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Warning => "warning",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
        }
    }

    pub fn mark(self) -> &'static str {
        match self {
            Self::Passed => "✓",
            Self::Warning => "!",
            Self::Failed => "✗",
            Self::Skipped => "-",
        }
    }
}

impl Step {
    pub(super) fn new(stage: Stage, verdict: Verdict, finding: impl Into<String>) -> Self {
        Self { stage, verdict, finding: finding.into(), remedy: None }
    }

    pub(super) fn advising(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }
}

impl From<Fault> for Step {
    fn from(Fault { stage, cause, remedy }: Fault) -> Self {
        Self { stage, verdict: Verdict::Failed, finding: cause, remedy }
    }
}
