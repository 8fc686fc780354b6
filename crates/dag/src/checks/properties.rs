//! Random functions give the same defined results after every phase, on every imaginary target.
//!
//! `SELDAG_SEEDS=FIRST..END` tries other functions than the usual ones.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use crate::checks::generate::{Generator, Theme};
use crate::checks::harness::{Maker, PHASES, Version, empty_function, listing};
use crate::checks::inputs;
use crate::checks::inputs::pick;
use crate::checks::interpret::Interpreter;
use crate::checks::interpret::datum::Datum;
use crate::checks::interpret::fault::Fault;
use crate::checks::interpret::float::Floats;
use crate::checks::reached::assert_reached;
use crate::checks::targets::{Imaginary, Instructions};
use crate::graph::value_type::{I32, I64, ValueType};
use crate::lowering::hooks::Builder;
use crate::verify::Legality;

/// How many sets of inputs each function gets.
fn run_count(theme: Theme) -> u64 {
    if theme == Theme::Rounding { 100 } else { 6 }
}

/// Inputs for which the reference is defined, and what it makes of them.
struct ReferenceRun {
    inputs: Vec<Datum>,
    outputs: Vec<Datum>,
}

/// The outputs, and whether junk steered the run.
fn execute(
    b: &Builder,
    legality: Legality,
    function: &Generator,
    inputs: &[Datum],
    seed: u64,
) -> Result<(Vec<Datum>, bool), Fault> {
    let mut interpreter = Interpreter::new(b, legality, function.vscale, seed)?;
    for (&(slot, ty, _), input) in function.inputs.iter().zip(inputs) {
        interpreter.write(slot, ty, input)?;
    }
    interpreter.run()?;
    let outputs = function
        .outputs
        .iter()
        .map(|&(slot, ty)| interpreter.read(slot, ty))
        .collect::<Result<_, _>>()?;
    Ok((outputs, interpreter.followed_junk))
}

/// Whether `actual` has every defined bit of `expected`, and a NaN where that has one.
fn refines(floats: Floats, ty: ValueType, expected: &Datum, actual: &Datum) -> bool {
    let lanes = |datum: &Datum| datum.pieces(ty.scalar_bits());
    lanes(expected).iter().zip(lanes(actual)).all(|(expected, actual)| {
        // The interpreter marks an operation's NaN by a defined exponent, with junk for the sign
        // and the payload. The other payload bits may all be zero, so the test of bits is not
        // enough.
        let has_exponent = ty.is_float()
            && !expected.junk.bit(ty.scalar_bits() - 2)
            && expected.junk.is_negative();
        let needs_nan =
            has_exponent && floats.is_nan(ty.scalar(), &expected.bits) && expected.junk.bit(0);
        expected.bits.xor(&actual.bits).and(&expected.junk.not()).is_zero()
            && (!needs_nan || floats.is_nan(ty.scalar(), &actual.bits))
    })
}

/// Takes one function through the phases. Gives the number of runs that had a defined bit to
/// compare.
fn check(target: &Imaginary, theme: Theme, seed: u64) -> Result<usize, String> {
    let floats = Floats(target.order);
    let mut random = Rng::with_seed(!seed);
    let functions = [empty_function(target), empty_function(target)];
    let reference = Maker::new(target, &functions[0], Version::Reference);
    let folded = Maker::new(target, &functions[1], Version::Folded);
    // One seed gives both versions the same slots.
    let function = Generator::function(&reference, theme, seed);
    Generator::function(&folded, theme, seed);
    let mut runs = Vec::new();
    for _ in 0..run_count(theme) {
        let mut inputs = Vec::new();
        for &(_, ty, domain) in &function.inputs {
            inputs.push(inputs::datum(&mut random, floats, ty, domain));
        }
        let outcome = execute(&reference.b, Legality::Nothing, &function, &inputs, seed);
        // A run that trapped, or that junk steered, says nothing about the phases.
        if let Ok((outputs, followed_junk)) = outcome
            && !followed_junk
        {
            runs.push(ReferenceRun { inputs, outputs });
        }
    }
    let optimizes = random.u8(..4) != 0;
    for phase in PHASES.iter().filter(|phase| optimizes || !phase.optimizes) {
        let fail = |what: String| format!("{}: {what}\n{}", phase.name, listing(&reference.b));
        catch_unwind(AssertUnwindSafe(|| phase.run_and_verify(&folded.b)))
            .unwrap_or(Err("panics".into()))
            .map_err(fail)?;
        for ReferenceRun { inputs, outputs: expected } in &runs {
            let outcome = execute(&folded.b, phase.promise, &function, inputs, random.u64(..));
            let is_right = |actual: &[Datum]| {
                (0..actual.len()).all(|index| {
                    refines(floats, function.outputs[index].1, &expected[index], &actual[index])
                })
            };
            match outcome {
                Ok((actual, _)) if is_right(&actual) => {}
                Err(Fault::OutOfMemory) => return Ok(0),
                _ => {
                    let report = format!("{inputs:?} should give {expected:?}, not {outcome:?}");
                    return Err(format!("{}became\n{}", fail(report), listing(&folded.b)));
                }
            }
        }
    }
    Ok(runs.iter().filter(|run| run.outputs.iter().any(|output| !output.junk.is_ones())).count())
}

fn check_all(theme: Theme, usual: Range<u64>, actions: &[&str]) {
    let parse = |text: String| {
        text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?))
    };
    let seeds = std::env::var("SELDAG_SEEDS")
        .map_or(usual, |text| parse(text).expect("the seeds are FIRST..END"));
    let mut targets =
        if theme == Theme::Scalable { vec![Imaginary::scalable()] } else { Imaginary::all() };
    let mut failures = Vec::new();
    let mut compared = 0;
    // Rounding is the same code on any word, and far shorter on a long one.
    targets.retain(|target| theme != Theme::Rounding || target.types[0].0 == I64);
    for seed in seeds.clone() {
        let some = Instructions::Some(seed);
        let instructions = pick(
            &mut Rng::with_seed(seed << 8),
            &[Instructions::All, Instructions::Few, some, some],
        );
        let target = Imaginary { instructions, ..targets[seed as usize % targets.len()].clone() };
        match check(&target, theme, seed) {
            Ok(runs) => compared += runs as u64,
            Err(failure) => {
                let case = format!("seed {seed} on {} with {instructions:?}", target.name);
                println!("{case} fails in {}", failure.lines().next().unwrap_or_default());
                failures.push(format!("{case}, {failure}"));
            }
        }
    }
    if let Some(shortest) = failures.iter().min_by_key(|failure| failure.len()) {
        panic!("{} functions went wrong. The shortest is {shortest}", failures.len());
    }
    assert!(
        2 * compared > run_count(theme) * (seeds.end - seeds.start),
        "only {compared} runs had a defined result"
    );
    let sides = actions
        .iter()
        .flat_map(|action| ["result", "operand"].map(|side| format!("{action} {side}")));
    assert_reached(sides, "the generator or the targets have a gap");
}

#[test]
fn integers_keep_their_meaning() {
    check_all(Theme::Integers, 0..2000, &["PromoteInteger", "ExpandInteger"]);
    assert_reached(["custom hook".into()], "no target lowers an illegal type itself");
}

#[test]
fn words_keep_their_meaning() {
    check_all(Theme::Words, 0..2000, &[]);
}

#[test]
fn floats_keep_their_meaning() {
    check_all(
        Theme::Floats,
        0..2000,
        &["SoftenFloat", "ExpandFloat", "PromoteFloat", "SoftPromoteHalf"],
    );
}

#[test]
fn roundings_keep_their_meaning() {
    check_all(Theme::Rounding, 0..250, &[]);
}

#[test]
fn vectors_keep_their_meaning() {
    check_all(Theme::Vectors, 0..1200, &["ScalarizeVector", "SplitVector", "WidenVector"]);
}

#[test]
fn scalable_vectors_keep_their_meaning() {
    check_all(Theme::Scalable, 0..300, &["SplitVector", "WidenVector"]);
}

#[test]
fn a_wrong_lowering_gives_a_wrong_result() {
    let target = Imaginary { negates_below: Some(-1000), ..Imaginary::new("broken", &[I32]) };
    let failure = (0..3000)
        .find_map(|seed| check(&target, Theme::Integers, seed).err())
        .expect("some function has `Abs`");
    assert!(failure.starts_with("legalize types: ") && failure.contains("Abs"), "{failure}");
}
