//! The evidence that the phases keep a function's meaning: random functions are run, and small ones
//! proved.
//!
//! Each function is made twice. One copy is not even folded and serves as the reference; the other
//! goes through the real phases, for an imaginary target.

mod generate;
mod inputs;
mod interpret;
mod proofs;
mod properties;
mod solver;
mod targets;

use std::cell::RefCell;
use std::collections::BTreeSet;

use seldag_base::WideInt;
use seldag_machine::Goal;

use self::targets::Imaginary;
use crate::combine::{Stage, combine};
use crate::graph::builder::{Builder, Relocation};
use crate::graph::dag::{Extra, Value};
use crate::graph::opcode::Opcode;
use crate::graph::value_type::{CHAIN, ValueType};
use crate::graph::verify::Legality;
use crate::legalize::{legalize_operations, legalize_types};

thread_local! {
    /// The rules and actions that the phases have used on this thread.
    static REACHED: RefCell<BTreeSet<String>> = RefCell::default();
}

pub(crate) fn note(event: &str) {
    REACHED.with_borrow_mut(|reached| reached.insert(event.into()));
}

/// Notes the action for the type `ty` of `node`, and whether that is a result's or only an
/// operand's.
pub(crate) fn note_action(b: &Builder, node: Value, ty: ValueType) {
    let action = format!("{:?}", b.type_action(ty));
    let side = if b.dag().result_types(node).contains(&ty) { "result" } else { "operand" };
    note(&format!("{} {side}", action.split_once('(').map_or(&*action, |parts| parts.0)));
}

fn assert_reached(events: impl IntoIterator<Item = String>, advice: &str) {
    let missed: Vec<_> = events
        .into_iter()
        .filter(|event| REACHED.with_borrow(|reached| !reached.contains(event)))
        .collect();
    assert!(missed.is_empty(), "nothing reached {missed:?}: {advice}");
}

struct Phase {
    name: &'static str,
    run: fn(&Builder) -> Result<(), String>,
    promise: Legality,
    /// Whether `-O0` leaves it out.
    optimizes: bool,
}

const PHASES: [Phase; 5] = [
    Phase { name: "fold", run: |_| Ok(()), promise: Legality::Nothing, optimizes: false },
    Phase {
        name: "combine",
        run: |b| combine(b, Stage::BeforeLegalization),
        promise: Legality::Nothing,
        optimizes: true,
    },
    Phase {
        name: "legalize types",
        run: legalize_types,
        promise: Legality::Types,
        optimizes: false,
    },
    Phase {
        name: "legalize operations",
        run: legalize_operations,
        promise: Legality::Operations,
        optimizes: false,
    },
    Phase {
        name: "combine again",
        run: |b| combine(b, Stage::AfterLegalization),
        promise: Legality::Operations,
        optimizes: true,
    },
];

impl Phase {
    fn run_and_verify(&self, b: &Builder) -> Result<(), String> {
        (self.run)(b).and_then(|()| crate::graph::verify::verify(b, self.promise))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    Reference,
    Folded,
}

/// Makes one version of a function.
struct Maker<'a> {
    b: Builder<'a>,
    version: Version,
}

impl<'a> Maker<'a> {
    fn new(target: &'a Imaginary, version: Version) -> Self {
        let b = Builder::new(target, Goal::Speed, Relocation::Static, 0);
        let entry = b.function().add_block();
        b.start_block(entry);
        Self { b, version }
    }

    fn node(&self, opcode: Opcode, ty: ValueType, operands: &[Value]) -> Value {
        match self.version {
            Version::Reference => self.b.unfolded(opcode, &[ty], operands),
            Version::Folded => self.b.node(opcode, ty, operands),
        }
    }

    /// These bits in every lane.
    fn constant(&self, ty: ValueType, bits: &WideInt) -> Value {
        self.b.wide_constant(ty, bits)
    }

    fn finish(&self, chain: Value) {
        let registers = self.b.add_extra(Extra::Registers {
            uses: Default::default(),
            definitions: Default::default(),
        });
        self.b.unfolded(Opcode::Return(registers), &[CHAIN], &[chain]);
    }
}

fn listing(b: &Builder) -> String {
    b.display(&|_| String::new()).to_string()
}
