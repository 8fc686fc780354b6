//! Which warnings are shown, and which are errors, as clang's `-w` and `-W` flags say.

#[derive(Clone, Copy)]
pub(crate) enum Warning {
    LargeFrame,
    MarkedCall,
}

impl Warning {
    const ALL: [Self; 2] = [Self::LargeFrame, Self::MarkedCall];

    /// What clang calls it after `-W`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::LargeFrame => "frame-larger-than",
            Self::MarkedCall => "attribute-warning",
        }
    }
}

/// What clang's `-w` and `-W` flags say about these warnings.
#[derive(Clone, Debug, Default)]
pub struct WarningFlags {
    is_silent: bool,
    all_are_errors: bool,
    is_off: [bool; Warning::ALL.len()],
    is_error: [Option<bool>; Warning::ALL.len()],
    /// `-Wa,--fatal-warnings`.
    pub assembler_is_fatal: bool,
    /// `-Wa,--no-warn`.
    pub assembler_is_silent: bool,
}

impl WarningFlags {
    /// Turns all warnings off.
    pub fn silence(&mut self) {
        self.is_silent = true;
    }

    /// `flag` is what follows `-W`.
    pub fn apply(&mut self, flag: &str) {
        let is_on = !flag.starts_with("no-");
        let flag = flag.strip_prefix("no-").unwrap_or(flag);
        match flag {
            "error" => self.all_are_errors = is_on,
            "everything" if !is_on => self.is_off.fill(true),
            _ => {}
        }
        for warning in Warning::ALL {
            let index = warning as usize;
            let as_error = flag.strip_prefix("error=").map(|name| name.trim_end_matches('='));
            if as_error == Some(warning.name()) {
                self.is_error[index] = Some(is_on);
                if is_on {
                    self.is_off[index] = false;
                }
            } else if flag.split('=').next() == Some(warning.name()) {
                self.is_off[index] = !is_on;
            }
        }
    }

    pub(crate) fn is_hidden(&self, warning: Warning) -> bool {
        self.is_silent || self.is_off[warning as usize]
    }

    pub(crate) fn is_error(&self, warning: Warning) -> bool {
        self.is_error[warning as usize].unwrap_or(self.all_are_errors)
    }
}
