//! Shares the functions of a module out among threads. Each thread takes the next function that no
//! other has.
//!
//! Inline assembly may define a macro or a constant for later functions. Threads assume that none
//! does. Where one did, the later functions that have assembly are compiled again, in order, so the
//! output is the same for any number of threads.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use seldag_base::Diagnostic;
use seldag_ir::Global;

use crate::config::Config;
use crate::pipeline::{self, Compiled, Progress};
use crate::trace::{Dumps, Trace};
use crate::unit::Unit;

/// The least input that a thread is started for, if the user has asked for threads.
const BYTES_PER_ASKED_THREAD: usize = 16 << 10;
/// The same by default. A second thread costs a fifth more processor time, which a build of many
/// small files can put to better use.
const BYTES_PER_THREAD: usize = 1 << 20;
pub(crate) const STACK_BYTES: usize = 16 << 20;

/// What became of one function.
pub(crate) struct FunctionOutcome {
    pub(crate) function: Global,
    pub(crate) progress: Result<Progress, Diagnostic>,
    pub(crate) dumps: Dumps,
    times: Vec<(&'static str, Duration)>,
}

impl FunctionOutcome {
    pub(crate) fn new(function: Global, progress: Progress) -> Self {
        Self { function, progress: Ok(progress), dumps: Dumps::default(), times: Vec::new() }
    }

    pub(crate) fn code(&self) -> Option<&Compiled> {
        if let Ok(Progress::Compiled(compiled)) = &self.progress { Some(compiled) } else { None }
    }

    fn may_have_assembly(&self) -> bool {
        self.code().is_none_or(|compiled| compiled.chunk.assembled.is_from_text())
    }
}

struct Queue<'a> {
    unit: &'a Unit<'a>,
    functions: Vec<Global>,
    next: AtomicUsize,
    /// The lowest index of a function that has failed. Only its error is reported, so later ones
    /// need not compile.
    first_failure: AtomicUsize,
}

impl Queue<'_> {
    fn work(&self) -> Vec<FunctionOutcome> {
        let mut outcomes = Vec::new();
        while let Some(&function) = self.functions.get(self.next.fetch_add(1, Relaxed)) {
            if function.index() > self.first_failure.load(Relaxed) {
                continue;
            }
            let outcome = compile(self.unit, function, &mut 0);
            if outcome.progress.is_err() {
                self.first_failure.fetch_min(function.index(), Relaxed);
            }
            outcomes.push(outcome);
        }
        outcomes
    }
}

fn compile(unit: &Unit, function: Global, bisect_count: &mut u32) -> FunctionOutcome {
    let mut trace = Trace::new(unit.config);
    let read = || unit.module.unscaled_body(function);
    let progress = pipeline::compile_function(unit, function, &mut trace, bisect_count, read);
    FunctionOutcome { function, progress, dumps: trace.dumps, times: trace.times }
}

/// Finishes the functions that have waited for outlining.
pub(crate) fn resume_functions(unit: &Unit, outcomes: &mut [FunctionOutcome], trace: &mut Trace) {
    for outcome in outcomes {
        outcome.progress = match std::mem::replace(&mut outcome.progress, Ok(Progress::Stopped)) {
            Ok(Progress::Suspended(suspended)) => {
                let mut own = Trace::new(unit.config);
                own.dumps = std::mem::take(&mut outcome.dumps);
                let progress =
                    pipeline::resume_function(unit, outcome.function, &mut own, *suspended);
                outcome.dumps = own.dumps;
                for (pass, time) in own.times {
                    trace.add_time(pass, time);
                }
                progress
            }
            other => other,
        };
    }
}

/// The outcomes are in the order of the input, and end with the first failure.
///
/// `bisect_count` counts passes for `-opt-bisect-limit`, and `trace` gains the times of the
/// functions.
pub(crate) fn compile_functions(
    unit: &mut Unit,
    functions: Vec<Global>,
    bisect_count: &mut u32,
    trace: &mut Trace,
) -> Vec<FunctionOutcome> {
    let mut early = compile_on_threads(unit, &functions).into_iter().peekable();
    let mut has_new_definitions = false;
    let mut outcomes = Vec::new();
    for function in functions {
        let outcome = match early.next_if(|outcome| outcome.function == function) {
            Some(outcome) if !has_new_definitions || !outcome.may_have_assembly() => outcome,
            _ => compile(unit, function, bisect_count),
        };
        if let Some(compiled) = outcome.code() {
            has_new_definitions |= unit.assembly.learn(&compiled.chunk);
        }
        for &(pass, time) in &outcome.times {
            trace.add_time(pass, time);
        }
        let has_failed = outcome.progress.is_err();
        outcomes.push(outcome);
        if has_failed {
            break;
        }
    }
    outcomes
}

/// Compiles nothing if one thread is enough. The outcomes are in the order of the input, and those
/// after the first failure may be missing.
fn compile_on_threads(unit: &Unit, functions: &[Global]) -> Vec<FunctionOutcome> {
    let size = |&function: &Global| unit.module.function(function).size_estimate();
    let threads = thread_count(unit.config, functions.len(), functions.iter().map(size).sum());
    if threads == 1 {
        return Vec::new();
    }
    // A large function that started last would keep the other threads waiting.
    let mut functions = functions.to_vec();
    functions.sort_by_key(|function| Reverse(size(function)));
    let queue = Queue {
        unit,
        functions,
        next: AtomicUsize::new(0),
        first_failure: AtomicUsize::new(usize::MAX),
    };
    let mut outcomes = thread::scope(|scope| {
        let mut others = Vec::new();
        for _ in 1..threads {
            // This thread works too, so it does no harm if the system refuses more.
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            if let Ok(other) = builder.spawn_scoped(scope, || queue.work()) {
                others.push(other);
            }
        }
        let mut outcomes = queue.work();
        for other in others {
            outcomes.extend(other.join().expect("a worker catches its panics"));
        }
        outcomes
    });
    outcomes.sort_by_cached_key(|outcome| outcome.function);
    outcomes
}

pub(crate) fn thread_count(config: &Config, functions: usize, bytes: usize) -> usize {
    let bytes_per_thread =
        if config.threads == 0 { BYTES_PER_THREAD } else { BYTES_PER_ASKED_THREAD };
    let useful = functions.min(bytes / bytes_per_thread);
    // Bisection numbers the passes in the order of the input.
    if useful < 2 || config.bisect_limit.is_some() {
        return 1;
    }
    match config.threads {
        0 => thread::available_parallelism().map_or(1, usize::from).min(useful),
        asked => asked.min(useful),
    }
}
