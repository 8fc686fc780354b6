//! What is noted about a function or a module: the pass that it is in, the time that each pass
//! took, and dumps.

use std::fmt::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use seldag_base::{BitSet, Diagnostic, Remark};
use seldag_dag::{Builder, Covering, Firing, RuleLog, Value};
use seldag_ir::{Global, Module, Origin};

use crate::config::{Config, Graphs};
use crate::plan::stands_for;
use crate::record::{Names, Recording};
use crate::remarks::{self, Place};

/// How much of a function's name goes into that of a file.
const LONGEST_NAME: usize = 100;

/// What a dump shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DumpForm {
    Ir,
    Dag,
    Machine,
    Assembly,
}

impl DumpForm {
    fn name(self) -> &'static str {
        match self {
            Self::Ir => "IR",
            Self::Dag => "DAG",
            Self::Machine => "Machine code",
            Self::Assembly => "Assembly",
        }
    }
}

/// What there is to show of one function. It waits until the functions before it have been shown.
#[derive(Default)]
pub(crate) struct Dumps {
    /// For the log.
    pub(crate) text: String,
    /// Graphs, each with its path.
    pub(crate) files: Vec<(PathBuf, String)>,
    /// The function as `-stop-after` leaves it.
    pub(crate) last: String,
    pub(crate) remarks: Vec<Remark<Place>>,
}

pub(crate) struct Trace<'a> {
    config: &'a Config,
    pass: &'static str,
    /// When the pass began, if it is being timed.
    started: Option<Instant>,
    /// In the order in which the passes first ran.
    pub(crate) times: Vec<(&'static str, Duration)>,
    /// The current function and its name, if it may be dumped.
    dumped_function: Option<(Global, String)>,
    /// The function before the current pass, for `-print-changed`.
    previous_text: String,
    /// Those of the DAG that the current pass starts from, if it is watched.
    dead_nodes: BitSet<Value>,
    pub(crate) dumps: Dumps,
    /// For `seldag view` and `seldag explain`.
    pub(crate) recording: Option<Recording>,
}

impl<'a> Trace<'a> {
    pub(crate) fn new(config: &'a Config) -> Self {
        Self {
            config,
            pass: "start",
            started: None,
            times: Vec::new(),
            dumped_function: None,
            previous_text: String::new(),
            dead_nodes: BitSet::default(),
            dumps: Dumps::default(),
            recording: None,
        }
    }

    pub(crate) fn begin_function(&mut self, function: Global, name: &[u8]) {
        let filter = &self.config.dumped_functions;
        let is_chosen = filter.is_empty() || filter.iter().any(|chosen| chosen.as_bytes() == name);
        if is_chosen && self.config.shows_functions() {
            self.dumped_function = Some((function, String::from_utf8_lossy(name).into_owned()));
        }
    }

    pub(crate) fn log(&mut self, text: &str) {
        self.dumps.text += text;
    }

    /// Keeps a remark on `function`, if it is wanted.
    pub(crate) fn remark(&mut self, module: &Module, function: Global, remark: Remark<Origin>) {
        if self.config.remarks.wants(remark.topic, remark.verdict) {
            self.dumps.remarks.push(remarks::locate(module, function, remark));
        }
    }

    /// Ends the current pass and begins another.
    pub(crate) fn enter(&mut self, pass: &'static str) {
        self.pause();
        self.pass = pass;
        if self.config.times_phases {
            self.started = Some(Instant::now());
        }
    }

    /// Stops the clock until the next pass.
    pub(crate) fn pause(&mut self) {
        if let Some(started) = self.started.take() {
            self.add_time(self.pass, started.elapsed());
        }
    }

    pub(crate) fn add_time(&mut self, pass: &'static str, time: Duration) {
        match self.times.iter_mut().find(|entry| entry.0 == pass) {
            Some(entry) => entry.1 += time,
            None => self.times.push((pass, time)),
        }
    }

    /// Whether anyone wants to know which rules and patterns apply.
    pub(crate) fn watches_dag(&self) -> bool {
        self.recording.is_some() || (self.config.dumps_dag && self.dumped_function.is_some())
    }

    /// Notes the DAG that the current pass starts from.
    pub(crate) fn before_dag_pass(&mut self, builder: &Builder, names: Names) {
        if self.watches_dag() {
            self.dead_nodes = builder.dead_nodes();
        }
        let Some((function, name)) = &self.dumped_function else { return };
        let Graphs { passes, stem } = &self.config.graphs;
        let Some((_, stage)) = passes.iter().find(|&&(pass, _)| pass == self.pass) else { return };
        let name = name_in_path(*function, name);
        let path = stem.with_added_extension(format!("{name}.{stage}.dot"));
        self.dumps.files.push((path, builder.graph(names).to_string()));
    }

    /// Notes the rules that the current pass has applied, and records the DAG that it has made.
    pub(crate) fn after_dag_pass(&mut self, builder: &Builder, log: &RuleLog, names: Names) {
        if !self.watches_dag() {
            return;
        }
        // A legalizer also rewrites what the combiner has left behind, to no effect.
        let mut rules = Vec::new();
        for steps in log.take_steps().chunk_by(|_, next| next.depth > 0) {
            if !self.dead_nodes.contains(steps[0].node) {
                rules.extend_from_slice(steps);
            }
        }
        if !rules.is_empty() {
            let lines = indented(rules.iter());
            self.dump(self.config.dumps_dag, ("Rules for", "in"), lines);
        }
        if let Some(recording) = &mut self.recording {
            recording.dag(self.pass, builder, &rules, names);
        }
    }

    /// Notes the pattern that selected each node, last node first.
    pub(crate) fn patterns(&mut self, coverings: Vec<Covering>) {
        let lines = indented(coverings.iter().rev().map(|it| format!("{}: {it}", it.node)));
        self.dump(self.config.dumps_dag, ("Patterns for", "in"), lines);
        if let Some(recording) = &mut self.recording {
            for covering in coverings {
                recording.covering(covering);
            }
        }
    }

    /// Whether [`after_pass`](Self::after_pass) may want the function after the current pass.
    pub(crate) fn is_dumping(&self) -> bool {
        let Config { dumps_dag, dumps_machine_code, dumps_changes, .. } = *self.config;
        self.dumped_function.is_some()
            && (dumps_dag || dumps_machine_code || dumps_changes || self.is_named_pass())
    }

    fn is_named_pass(&self) -> bool {
        self.config.dumped_passes.iter().any(|name| stands_for(name, self.pass))
    }

    pub(crate) fn compares_dumps(&self) -> bool {
        self.dumped_function.is_some() && self.config.dumps_changes
    }

    /// Gives the function's text before any pass, for `-print-changed`.
    pub(crate) fn start_from(&mut self, text: String) {
        self.previous_text = text;
    }

    /// Notes the function as the current pass has left it.
    pub(crate) fn after_pass(&mut self, form: DumpForm, text: String) {
        let config = self.config;
        let is_all_wanted =
            if form == DumpForm::Dag { config.dumps_dag } else { config.dumps_machine_code };
        let is_change = config.dumps_changes && text != self.previous_text;
        let is_wanted = is_all_wanted || is_change || self.is_named_pass();
        self.dump(is_wanted, (&format!("{} of", form.name()), "after"), &text);
        self.previous_text = text;
    }

    /// Notes the function as `-stop-after` leaves it.
    pub(crate) fn stop_with(&mut self, text: &str) {
        if let Some((_, function)) = &self.dumped_function {
            self.dumps.last = format!("# {function}\n{text}\n");
        }
    }

    /// Lists the rules and patterns that have fired, each once.
    pub(crate) fn firings(&mut self, mut firings: Vec<Firing>) {
        firings.sort_unstable();
        firings.dedup();
        let lines = indented(firings.iter().map(|Firing { location, name }| {
            format!("{}:{}: {name}", location.file(), location.line())
        }));
        self.dump(self.config.lists_firings, ("Rules and patterns for", "up to"), lines);
    }

    /// `contents` is not formatted unless it is wanted.
    fn dump(&mut self, is_wanted: bool, (what, when): (&str, &str), contents: impl fmt::Display) {
        if let Some((_, function)) = &self.dumped_function
            && is_wanted
        {
            // Writing to a string cannot fail.
            let _ =
                writeln!(self.dumps.text, "# {what} {function} {when} {}:\n{contents}", self.pass);
        }
    }

    /// Runs `work`, turning a panic into an error that names the pass.
    pub(crate) fn guard<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(self)));
        self.pause();
        outcome.unwrap_or_else(|payload| {
            let cause = payload
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(payload.downcast_ref().copied());
            Err(self.fault(cause.unwrap_or("no cause is known")))
        })
    }

    /// An error that is seldag's doing, and not the input's.
    pub(crate) fn fault(&self, cause: &str) -> Diagnostic {
        let advice = "please report this bug with the input and the command line";
        Diagnostic::new(format!("internal fault in the pass `{}`: {cause}; {advice}", self.pass))
    }

    pub(crate) fn time_report(&self) -> impl fmt::Display {
        let total: Duration = self.times.iter().map(|entry| entry.1).sum();
        fmt::from_fn(move |out| {
            writeln!(out, "Time in each pass, summed over threads:")?;
            for (pass, time) in self.times.iter().chain([&("total", total)]) {
                let milliseconds = 1e3 * time.as_secs_f64();
                let share = 100.0 * time.div_duration_f64(total);
                writeln!(out, "{milliseconds:>10.2} ms {share:>5.1}%  {pass}")?;
            }
            Ok(())
        })
    }
}

/// A function's name in a form that suits any file system.
fn name_in_path(function: Global, name: &str) -> String {
    let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || *letter == '_';
    let plain: String = name.chars().filter(is_plain).take(LONGEST_NAME).collect();
    if plain == name && !name.is_empty() {
        return plain;
    }
    // The number keeps apart two names that only differ in what was left out.
    format!("{plain}-{}", function.index())
}

/// The items, indented, one on each line. They are not formatted until they are printed.
fn indented(items: impl Iterator<Item: fmt::Display> + Clone) -> impl fmt::Display {
    fmt::from_fn(move |out| {
        for item in items.clone() {
            writeln!(out, "    {item}")?;
        }
        Ok(())
    })
}

#[test]
fn a_panic_becomes_an_error_that_names_the_pass() {
    let config = Config::default();
    let outcome = Trace::new(&config).guard(|trace| -> Result<(), _> {
        trace.enter("combine");
        panic!("node {} is dead", trace.pass.len())
    });
    assert!(
        outcome
            .unwrap_err()
            .message()
            .starts_with("internal fault in the pass `combine`: node 7 is dead")
    );
}
