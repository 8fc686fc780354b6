//! What passes say about their decisions, for `-pass-remarks`. Unless remarks are wanted, nothing
//! is kept or formatted.

use std::fmt::Display;

/// The pass that a remark comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Inlining.
    Inline,
    /// Forming hardware loops.
    HardwareLoops,
    /// Software pipelining.
    Pipeline,
    /// Register allocation.
    Regalloc,
}

/// What a remark tells, in LLVM's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// An optimisation was made.
    Passed,
    /// One was not, and why.
    Missed,
    /// The figures behind a decision.
    Analysis,
}

/// One decision. `Place` names an instruction of the IR.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark<Place> {
    /// Who has made it.
    pub topic: Topic,
    /// What kind it is.
    pub verdict: Verdict,
    /// What it is about, unless that is the whole function.
    pub place: Option<Place>,
    /// What is to blame.
    pub cause: Option<Place>,
    /// Passes know no names, so `{value}` stands for the result of `place`, and `{cause}` for that
    /// instruction.
    pub message: String,
}

/// The remarks on one function so far. The default keeps none.
#[derive(Clone, Debug)]
pub struct Remarks<Place>(Option<Vec<Remark<Place>>>);

impl<Place> Default for Remarks<Place> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Place> Remarks<Place> {
    /// One that keeps them.
    pub fn wanted() -> Self {
        Self(Some(Vec::new()))
    }

    /// Whether it is worth finding out what to say.
    pub fn are_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// Adds a remark.
    pub fn add(
        &mut self,
        topic: Topic,
        verdict: Verdict,
        place: Option<Place>,
        text: impl Display,
    ) {
        if let Some(remarks) = &mut self.0 {
            remarks.push(Remark { topic, verdict, place, cause: None, message: text.to_string() });
        }
    }

    /// Gives the last remark its cause.
    pub fn blame(&mut self, cause: Option<Place>) {
        if let Some(last) = self.0.as_mut().and_then(|remarks| remarks.last_mut()) {
            last.cause = cause;
        }
    }

    /// Drops those of what was missed, for a pass that is about to try again.
    pub fn forget_misses(&mut self) {
        if let Some(remarks) = &mut self.0 {
            remarks.retain(|remark| remark.verdict != Verdict::Missed);
        }
    }

    /// Those since the last call.
    pub fn take(&mut self) -> Vec<Remark<Place>> {
        self.0.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
