//! What is noted about a function or a module: the phase that it is in, the time that each phase took, and dumps.

use std::fmt::{self, Write};
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use seldag_base::Diagnostic;
use seldag_dag::{Builder, Value};
use seldag_ir::Global;
use seldag_machine::Function;

use crate::Options;
use crate::record::{Names, Recording};

/// How much of a function's name goes into that of a file.
const LONGEST_NAME: usize = 100;

/// Which DAGs to write for Graphviz.
#[derive(Clone, Debug, Default)]
pub(crate) struct Graphs {
    /// Each phase whose input is wanted, with what its files are called.
    pub(crate) phases: Vec<(&'static str, &'static str)>,
    /// What the path of each file starts with.
    pub(crate) stem: PathBuf,
}

/// What there is to show of one function. It waits until the functions before it have been shown.
#[derive(Default)]
pub(crate) struct Dumps {
    text: String,
    files: Vec<(PathBuf, String)>,
}

impl Dumps {
    pub(crate) fn write(&self, log: &mut dyn io::Write) -> Result<(), Diagnostic> {
        let _ = log.write_all(self.text.as_bytes());
        self.files.iter().try_for_each(|(path, contents)| {
            let _ = writeln!(log, "Writing `{}`", path.display());
            crate::command_line::files::write(path, contents.as_bytes())
        })
    }
}

pub(crate) struct Trace<'a> {
    options: &'a Options,
    phase: &'static str,
    /// When the phase began, if it is being timed.
    started: Option<Instant>,
    /// In the order in which the phases first ran.
    times: Vec<(&'static str, Duration)>,
    /// The current function and its name, if it may be dumped.
    dumped_function: Option<(Global, String)>,
    pub(crate) dumps: Dumps,
    /// For `seldag view` and `seldag explain`.
    pub(crate) recording: Option<Recording>,
}

impl<'a> Trace<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self {
            options,
            phase: "start",
            started: None,
            times: Vec::new(),
            dumped_function: None,
            dumps: Dumps::default(),
            recording: None,
        }
    }

    pub(crate) fn begin_function(&mut self, function: Global, name: &[u8]) {
        let Options { dumps_dag, dumps_machine_code, dumped_functions, graphs, .. } = self.options;
        let is_chosen = dumped_functions.is_empty() || dumped_functions.iter().any(|chosen| chosen.as_bytes() == name);
        let is_dumped = (*dumps_dag || *dumps_machine_code || !graphs.phases.is_empty()) && is_chosen;
        self.dumped_function = is_dumped.then(|| (function, String::from_utf8_lossy(name).into_owned()));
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

    /// Whether anyone wants to know which rules and patterns apply.
    pub(crate) fn watches_dag(&self) -> bool {
        self.recording.is_some() || (self.options.dumps_dag && self.dumped_function.is_some())
    }

    /// Notes the DAG that the current phase starts from, if its graph is wanted.
    pub(crate) fn before_dag_phase(&mut self, builder: &Builder, names: Names) {
        let Graphs { phases, stem } = &self.options.graphs;
        let wanted = self.dumped_function.as_ref().zip(phases.iter().find(|wanted| wanted.0 == self.phase));
        let Some(((function, name), (_, stage))) = wanted else { return };
        let plain: String =
            name.chars().filter(|&it| it.is_ascii_alphanumeric() || it == '_').take(LONGEST_NAME).collect();
        // The number keeps apart two names that only differ in what was left out.
        let suffix = if plain == *name && !name.is_empty() { String::new() } else { format!("-{}", function.index()) };
        let path = stem.with_added_extension(format!("{plain}{suffix}.{stage}.dot"));
        self.dumps.files.push((path, builder.graph(names).to_string()));
    }

    /// Notes the DAG that the current phase has made, and the rules that it applied.
    pub(crate) fn after_dag_phase(&mut self, builder: &Builder, names: Names) {
        if !self.watches_dag() {
            return;
        }
        let rules = builder.take_rules();
        if !rules.is_empty() {
            let lines = fmt::from_fn(|out| rules.iter().try_for_each(|rule| writeln!(out, "    {rule}")));
            self.dump(self.options.dumps_dag, ("Rules for", "in"), lines);
        }
        self.dump(self.options.dumps_dag, ("DAG of", "after"), builder.display(names));
        self.recording.iter_mut().for_each(|recording| recording.dag(self.phase, builder, &rules, names));
    }

    /// Notes the pattern that selected each node, last node first.
    pub(crate) fn patterns(&mut self, patterns: &[(Value, &'static str)]) {
        let lines =
            fmt::from_fn(|out| patterns.iter().rev().try_for_each(|(node, name)| writeln!(out, "    {node}: {name}")));
        self.dump(self.options.dumps_dag, ("Patterns for", "in"), lines);
        if let Some(recording) = &mut self.recording {
            patterns.iter().for_each(|&(node, pattern)| recording.pattern(node, pattern));
        }
    }

    /// Notes the machine code that the current phase has made.
    pub(crate) fn after_machine_pass(&mut self, function: &mut Function, names: Names) {
        self.dump(self.options.dumps_machine_code, ("Machine code of", "after"), function.display(names));
        self.recording.iter_mut().for_each(|recording| recording.machine_code(self.phase, function, names));
    }

    /// `contents` is not formatted unless it is wanted.
    fn dump(&mut self, is_wanted: bool, (what, when): (&str, &str), contents: impl fmt::Display) {
        if let Some((_, function)) = self.dumped_function.as_ref().filter(|_| is_wanted) {
            // Writing to a string cannot fail.
            let _ = writeln!(self.dumps.text, "# {what} {function} {when} {}:\n{contents}", self.phase);
        }
    }

    /// Runs `work`, turning a panic into an error that names the phase.
    pub(crate) fn guard<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        self.settle(outcome)
    }

    /// Stops the clock after work that may have panicked.
    pub(crate) fn settle<T>(&mut self, outcome: std::thread::Result<Result<T, Diagnostic>>) -> Result<T, Diagnostic> {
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

    /// Adds the times of a function.
    pub(crate) fn absorb(&mut self, other: &Self) {
        other.times.iter().for_each(|&(phase, time)| self.add_time(phase, time));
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
