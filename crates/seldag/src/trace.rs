//! What a thread notes as it works: the phase that it is in, the time that each phase took, and dumps.

use std::fmt::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use seldag_base::Diagnostic;

use crate::Options;

/// What a dump shows.
#[derive(Clone, Copy)]
pub(crate) enum Dump {
    Dag,
    MachineCode,
}

pub(crate) struct Trace<'a> {
    options: &'a Options,
    phase: &'static str,
    /// When the phase began, if it is being timed.
    started: Option<Instant>,
    /// In the order in which the phases first ran.
    times: Vec<(&'static str, Duration)>,
    /// The name of the current function, if it may be dumped.
    dumped_function: Option<String>,
    dumps: String,
}

impl<'a> Trace<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self { options, phase: "start", started: None, times: Vec::new(), dumped_function: None, dumps: String::new() }
    }

    pub(crate) fn begin_function(&mut self, name: &[u8]) {
        let Options { dumps_dag, dumps_machine_code, dumped_functions, .. } = self.options;
        let is_chosen = dumped_functions.is_empty() || dumped_functions.iter().any(|chosen| chosen.as_bytes() == name);
        let is_dumped = (*dumps_dag || *dumps_machine_code) && is_chosen;
        self.dumped_function = is_dumped.then(|| String::from_utf8_lossy(name).into_owned());
    }

    /// Ends the current phase and begins another.
    pub(crate) fn enter(&mut self, phase: &'static str) {
        self.pause();
        (self.phase, self.started) = (phase, self.options.times_phases.then(Instant::now));
    }

    /// Stops the clock until the next phase.
    pub(crate) fn pause(&mut self) {
        if let Some(started) = self.started.take() {
            self.add_time(self.phase, started.elapsed());
        }
    }

    fn add_time(&mut self, phase: &'static str, time: Duration) {
        match self.times.iter_mut().find(|entry| entry.0 == phase) {
            Some(entry) => entry.1 += time,
            None => self.times.push((phase, time)),
        }
    }

    /// Notes the result of the current phase, if the options ask for it. `contents` is not formatted otherwise.
    pub(crate) fn dump(&mut self, kind: Dump, contents: impl fmt::Display) {
        let (is_wanted, title) = match kind {
            Dump::Dag => (self.options.dumps_dag, "DAG"),
            Dump::MachineCode => (self.options.dumps_machine_code, "Machine code"),
        };
        if let Some(function) = self.dumped_function.as_ref().filter(|_| is_wanted) {
            // Writing to a string cannot fail.
            let _ = writeln!(self.dumps, "# {title} of {function} after {}:\n{contents}", self.phase);
        }
    }

    pub(crate) fn take_dumps(&mut self) -> String {
        std::mem::take(&mut self.dumps)
    }

    /// Runs `work`, turning a panic into an error that names the phase.
    pub(crate) fn guard<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        self.pause();
        outcome.unwrap_or_else(|payload| {
            let cause = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            Err(self.fault(cause.unwrap_or("no cause is known")))
        })
    }

    /// An error that is seldag's doing, and not the input's.
    pub(crate) fn fault(&self, cause: &str) -> Diagnostic {
        let advice = "please report this bug with the input and the command line";
        Diagnostic::new(format!("internal fault in the phase `{}`: {cause}; {advice}", self.phase))
    }

    /// Adds the times of another thread.
    pub(crate) fn absorb(&mut self, other: Self) {
        other.times.into_iter().for_each(|(phase, time)| self.add_time(phase, time));
    }

    pub(crate) fn time_report(&self) -> impl fmt::Display {
        let total: Duration = self.times.iter().map(|entry| entry.1).sum();
        fmt::from_fn(move |out| {
            writeln!(out, "Time in each phase, summed over threads:")?;
            self.times.iter().chain([&("total", total)]).try_for_each(|(phase, time)| {
                let (milliseconds, share) = (1e3 * time.as_secs_f64(), 100.0 * time.div_duration_f64(total));
                writeln!(out, "{milliseconds:>10.2} ms {share:>5.1}%  {phase}")
            })
        })
    }
}

#[test]
fn a_panic_becomes_an_error_that_names_the_phase() {
    let options = Options::new();
    let outcome = Trace::new(&options).guard(|trace| -> Result<(), _> {
        trace.enter("combine");
        panic!("node {} is dead", trace.phase.len())
    });
    assert!(outcome.unwrap_err().message().starts_with("internal fault in the phase `combine`: node 7 is dead"));
}
