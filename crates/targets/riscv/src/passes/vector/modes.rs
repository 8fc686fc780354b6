//! Places the `vsetvli` instructions, and those that set rounding modes.
//!
//! ```text
//!                                      vsetivli 4, e32, m1
//! loop: a = vle e32 4, p       =>      loop: a = vle p
//!       b = vadd e32 4, a, 1                 b = vadd a, 1
//! ```
//!
//! 1. Neighbouring instructions that one setting can serve form a *run*.
//! 2. If one setting can serve both the first and the last run of a loop, a run for it is added
//!    before the loop.
//! 3. A forward dataflow analysis finds what is known at the start of each block.
//! 4. Each run that the state does not serve gets a `vsetvli`.
//!
//! A state can lose only a few facts, so the analysis is linear. Step 2 visits a block once for
//! each loop around it.

use seldag_base::{AliasTables, Cfg, IndexVec, Lists};
use seldag_machine::{
    Block, Definitions, Function, Instruction, InstructionData, MachineTarget, Opcode, Operand,
    Position, Properties, optimize,
};

use super::setting::Setting;
use crate::isa::registers::INTEGER;
use crate::isa::table::op::{CSRRS, CSRRW, CSRRWI, LI};
use crate::isa::vector::mode::DYNAMIC;
use crate::isa::vector::operands::{self, ALL_LANES, LENGTH};
use crate::isa::vector::shape::{Addressing, Shape};
use crate::isa::vector::table::{self, op::*};

/// The control registers `fflags`, `frm` and `vxrm`.
const FLOAT_FLAGS: i64 = 1;
const FLOAT_ROUNDING: i64 = 2;
const FIXED_ROUNDING: i64 = 0xa;

/// The longest length that `vsetivli` holds.
const MAX_IMMEDIATE: i64 = 31;

#[derive(Clone, Copy)]
enum Event {
    /// A run starts here.
    Run(Position, Setting),
    /// One starts with this `GET_LENGTH`, which is a `vsetvli` in any case.
    Measure(Instruction, Setting),
    /// A load may have stopped early.
    LosesLength,
    /// A call or inline assembly leaves any state.
    Clobber,
}

type Events = IndexVec<Block, Vec<Event>>;

/// Whether `instruction` may leave anything in the control registers of the unit.
pub fn clobbers_mode(function: &Function, instruction: Instruction) -> bool {
    function.has(instruction, Properties::CALL) || function[instruction].opcode == Opcode::ASSEMBLY
}

pub fn set_modes(function: &mut Function, target: &dyn MachineTarget, _: &AliasTables) {
    if !function.any_instruction(|data| table::is_vector(data.opcode)) {
        return;
    }
    let cfg = function.cfg();
    let mut events = IndexVec::filled(Vec::new(), function.blocks.len());
    for &block in cfg.reverse_postorder() {
        set_rounding(function, block);
        events[block] = find_runs(function, block);
    }
    if cfg.has_cycle() {
        hoist(function, &cfg, &mut events);
    }
    let states = entry_states(&cfg, &events);
    for &block in cfg.reverse_postorder() {
        let mut state = states[block].unwrap_or_default();
        for &event in &events[block] {
            let next = after(state, event);
            apply(function, event, state, next);
            state = next;
        }
    }
    // A length now needs its register only up to the `vsetvli`.
    for instruction in function.all_instructions() {
        if table::row(function[instruction].opcode).is_some() {
            function[instruction].uses_mut()[LENGTH] = Operand::Immediate(0);
        }
    }
    optimize::remove_dead_code(function, target);
}

fn find_runs(function: &Function, block: Block) -> Vec<Event> {
    let mut events = Vec::new();
    for instruction in function.instructions(block) {
        let data = &function[instruction];
        if let Some(row) = table::row(data.opcode) {
            add_demand(&mut events, Position::Before(instruction), Setting::of(data, row.shape));
            if row.shape == Shape::Load(Addressing::FirstFault) {
                events.push(Event::LosesLength);
            }
        } else if data.opcode == GET_LENGTH {
            let setting =
                Setting::default().with_length(data.operands[0], operands::mode(data).ratio);
            events.push(Event::Measure(instruction, setting));
        } else if clobbers_mode(function, instruction) {
            events.push(Event::Clobber);
        }
    }
    events
}

/// Extends the last run to `demand`, or starts another at `position`.
fn add_demand(events: &mut Vec<Event>, position: Position, demand: Setting) {
    if let Some(Event::Run(_, run) | Event::Measure(_, run)) = events.last_mut()
        && let Some(joint) = run.with(demand)
        // A register may not have its value yet where the run starts.
        && (joint.length == run.length || joint.length.is_some_and(|it| it.register().is_none()))
    {
        *run = joint;
        return;
    }
    events.push(Event::Run(position, demand));
}

/// Sets the mode of each loop before it, where that lasts from one trip to the next.
fn hoist(function: &Function, cfg: &Cfg<Block>, events: &mut Events) {
    let loops = cfg.loops();
    let definitions = Definitions::new(function);
    let mut members = Vec::new();
    for &block in cfg.reverse_postorder() {
        members.extend(loops.enclosing(block).map(|around| (around, block)));
    }
    let blocks = Lists::group(loops.iter().len(), &members);
    for around in loops.iter() {
        let is_invariant = |setting: &Setting| {
            let home = setting.length.and_then(|it| function.block_of(definitions.of(it)?));
            home.is_none_or(|home| !loops.contains(around, home))
        };
        let all = || blocks[around].iter().flat_map(|&block| &events[block]);
        let (Some(&Event::Run(_, first)), Some(&Event::Run(_, last))) =
            (all().next(), all().next_back())
        else {
            continue;
        };
        let join = |joint: Setting, event: &Event| match *event {
            Event::Run(_, setting) => joint.with(setting),
            _ => None,
        };
        let for_all = all().try_fold(first, join);
        let Some(joint) = for_all.or(first.with(last)).filter(is_invariant) else { continue };
        if all().any(|event| matches!(event, Event::Clobber)) {
            continue;
        }
        let count = all().count();
        let mut number = 0;
        for &block in &blocks[around] {
            for event in &mut events[block] {
                number += 1;
                if let Event::Run(_, setting) = event
                    && (for_all.is_some() || number == 1 || number == count)
                {
                    *setting = joint;
                }
            }
        }
        for &from in cfg.predecessors(loops.header(around)) {
            if !loops.contains(around, from) {
                add_demand(&mut events[from], function.before_terminators(from), joint);
            }
        }
    }
}

fn after(mut state: Setting, event: Event) -> Setting {
    match event {
        Event::Run(_, demand) if state.serves(demand) => state,
        Event::Run(_, demand) | Event::Measure(_, demand) => demand.completed(state),
        Event::LosesLength => {
            state.length = None;
            state
        }
        Event::Clobber => Setting::default(),
    }
}

fn entry_states(cfg: &Cfg<Block>, events: &Events) -> IndexVec<Block, Option<Setting>> {
    let order = cfg.reverse_postorder();
    let mut states = IndexVec::filled(None, events.len());
    states[order[0]] = Some(Setting::default());
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in order {
            let start: Setting = states[block].expect("a predecessor comes first");
            let end = events[block].iter().copied().fold(start, after);
            for &next in cfg.successors(block) {
                let met = Some(states[next].map_or(end, |known: Setting| known.meet(end)));
                has_changed |= met != states[next];
                states[next] = met;
            }
        }
    }
    states
}

/// Adds the `vsetvli` for `event`, if it needs one.
fn apply(function: &mut Function, event: Event, before: Setting, after: Setting) {
    match event {
        Event::Run(position, _) if before != after => {
            let length = after.length.filter(|_| !before.keeps_length(after));
            let result = (length == Some(Operand::Immediate(ALL_LANES)))
                .then(|| function.add_register(INTEGER).into());
            insert_setting(function, position, after, result, length);
        }
        Event::Measure(instruction, _) => {
            let [result, _, count] = function[instruction].operand_array();
            insert_setting(
                function,
                Position::Before(instruction),
                after,
                Some(result),
                Some(count),
            );
            function.remove(instruction);
        }
        _ => {}
    }
}

fn insert_setting(
    function: &mut Function,
    position: Position,
    setting: Setting,
    result: Option<Operand>,
    mut count: Option<Operand>,
) {
    let origin = match position {
        Position::Before(instruction) => function[instruction].origin,
        _ => None,
    };
    if let Some(number) = count
        .filter(|it| it.immediate().is_some_and(|it| !(ALL_LANES..=MAX_IMMEDIATE).contains(&it)))
    {
        let register = function.add_register(INTEGER).into();
        function.insert(
            position,
            InstructionData { origin, ..InstructionData::new(LI, &[register], &[number]) },
        );
        count = Some(register);
    }
    let mode = Operand::Immediate(setting.mode().pack());
    let uses: Vec<_> = [mode].into_iter().chain(count).collect();
    let data = InstructionData::new(SET_MODE, result.as_slice(), &uses);
    function.insert(position, InstructionData { origin, ..data });
}

/// Sets `vxrm` where it may differ, and gives a float instruction its own `frm` and its own flags
/// for as long as it runs.
fn set_rounding(function: &mut Function, block: Block) {
    let mut fixed = None;
    for instruction in function.instructions(block).collect::<Vec<_>>() {
        let opcode = function[instruction].opcode;
        if table::row(opcode).is_none() {
            fixed = fixed.filter(|_| !clobbers_mode(function, instruction));
            continue;
        }
        let mode = operands::mode(&function[instruction]);
        let rounding = Operand::Immediate(mode.rounding.into());
        let origin = function[instruction].origin;
        let mut access = |position, opcode, register, source| {
            let old: Operand = function.add_register(INTEGER).into();
            let data =
                InstructionData::new(opcode, &[old], &[Operand::Immediate(register), source]);
            function.insert(position, InstructionData { origin, ..data });
            old
        };
        let [before, after] = [Position::Before(instruction), Position::After(instruction)];
        if table::rounds_fixed_point(opcode) {
            if fixed.replace(rounding) != Some(rounding) {
                access(before, CSRRWI, FIXED_ROUNDING, rounding);
            }
        } else if mode.rounding != DYNAMIC {
            let old = access(before, CSRRWI, FLOAT_ROUNDING, rounding);
            access(after, CSRRW, FLOAT_ROUNDING, old);
        }
        if mode.is_quiet {
            let old = access(before, CSRRS, FLOAT_FLAGS, Operand::Immediate(0));
            access(after, CSRRW, FLOAT_FLAGS, old);
        }
    }
}
