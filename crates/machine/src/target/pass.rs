//! A row of a pass table. The driver lists the shared passes in this form, and each target its own.

use crate::ir::function::Goal;

/// The functions that a pass runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Levels {
    /// Every function needs it, so it cannot be turned off.
    Required,
    /// All but those at `-O0` or with `optnone`.
    Optimized,
    /// Of those, the ones without `optsize` and `minsize`.
    ForSpeed,
    /// The ones with either.
    ForSize,
}

impl Levels {
    /// Whether a function with this goal is among them.
    pub fn includes(self, goal: Goal) -> bool {
        match self {
            Self::Required => true,
            Self::Optimized => goal != Goal::CompileTime,
            Self::ForSpeed => goal == Goal::Speed,
            Self::ForSize => goal == Goal::Size,
        }
    }
}

/// One step of the pipeline.
#[derive(Clone, Copy, Debug)]
pub struct Pass<Work> {
    /// What flags such as `-print-after` and `-disable-pass` call it.
    pub name: &'static str,
    /// When it runs.
    pub levels: Levels,
    /// What it does.
    pub work: Work,
}

impl<Work> Pass<Work> {
    /// A pass for [`Levels::Required`].
    pub const fn required(name: &'static str, work: Work) -> Self {
        Self { name, levels: Levels::Required, work }
    }

    /// A pass for [`Levels::Optimized`].
    pub const fn optimized(name: &'static str, work: Work) -> Self {
        Self { name, levels: Levels::Optimized, work }
    }

    /// A pass for [`Levels::ForSpeed`].
    pub const fn for_speed(name: &'static str, work: Work) -> Self {
        Self { name, levels: Levels::ForSpeed, work }
    }

    /// A pass for [`Levels::ForSize`].
    pub const fn for_size(name: &'static str, work: Work) -> Self {
        Self { name, levels: Levels::ForSize, work }
    }
}
