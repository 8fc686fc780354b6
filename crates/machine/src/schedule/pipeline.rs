//! Software pipelining: overlaps the trips of a hardware loop of one block.
//!
//! ```text
//!                               a = load p++
//! loop n: a = load p++    =>    loop n - 1: s += a
//!         s += a                            a = load p++
//!                               s += a
//! ```
//!
//! A [modulo schedule](super::modulo) gives each instruction a stage, and one
//! [rotation](super::rotate) for each stage after the first makes the prologue, the kernel and the
//! epilogue. No value outlives the initiation interval, so the kernel needs no copies. An access at
//! an offset from a stepping pointer does not depend on the step: its offset is adjusted instead.
//! Loops and attempts are bounded.

use rustc_hash::FxHashMap;
use seldag_base::{AliasTables, MemRef, Topic, Verdict};
use smallvec::SmallVec;

use super::graph::{Edge, Graph, MAX_STAGES, Node, Read, carried_registers, demand, is_movable};
use super::modulo::{ModuloScheduler, Schedule};
use super::pipeline_remarks::{self, Obstacle};
use super::rotate::Kernel;
use crate::ir::description::Opcode;
use crate::ir::function::{Function, Probability};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::Operand;
use crate::ir::registers::{Units, VirtualRegister};
use crate::passes::optimize::dce::remove_dead_code;
use crate::target::hooks::MachineTarget;
use crate::target::scheduling::Scheduling;

const MAX_INSTRUCTIONS: usize = 96;
const MAX_ADDED_INSTRUCTIONS: i32 = 96;
/// The intervals that are tried, as cycles more than the least.
const SLACKS: [usize; 5] = [0, 1, 2, 4, 7];
/// A loop that goes on less often than this has too few trips to overlap.
const MIN_PROBABILITY: Probability = 0.8;
/// The share of a trip's cycles that pipelining must save.
const MIN_GAIN: f32 = 0.2;
/// The same for a loop so short that its prologue and epilogue cost little.
const SHORT_LOOP: usize = 16;
const MIN_GAIN_IF_SHORT: f32 = 0.1;

/// An access at an offset from the pointer that `stepper` advances by `step`.
#[derive(Clone, Copy)]
struct Follower {
    access: Node,
    stepper: Node,
    step: i64,
}

struct Plan {
    schedule: Schedule,
    followers: Vec<Follower>,
    /// The pairs of nodes that issue together, of which the first must stand first.
    ties: Vec<(Node, Node)>,
    /// The cycles of a trip that overlaps no other, and the interval that the resources allow.
    plain: i32,
    least: i32,
}

/// Pipelines the hardware loops of SSA form.
pub fn pipeline_loops(function: &mut Function, target: &dyn MachineTarget, aliases: &AliasTables) {
    if function.remarks.are_wanted() {
        pipeline_remarks::note_unfit_loops(function, target);
    }
    let Some(scheduling) = target.scheduling() else { return };
    if function.loop_registers == Units::NONE {
        return;
    }
    let mut is_changed = false;
    for block in function.layout.clone() {
        let Some(again) = repeat_probability(function, target, block) else { continue };
        let outcome = if again < MIN_PROBABILITY {
            Err(Obstacle::FewTrips)
        } else {
            pipeline_loop(function, target, scheduling, block, aliases)
        };
        match outcome {
            Ok(()) => is_changed = true,
            Err(obstacle) => pipeline_remarks::note_miss(function, block, obstacle),
        }
    }
    if is_changed {
        remove_dead_code(function, target);
    }
}

/// How likely `block` is to run again, if it is all of a hardware loop.
fn repeat_probability(
    function: &Function,
    target: &dyn MachineTarget,
    block: Block,
) -> Option<Probability> {
    let again = function.blocks[block].successors.iter().find(|edge| edge.to == block)?;
    let [end, _] = function.two_way_branch(block)?;
    target.ends_hardware_loop(function[end].opcode).then_some(again.probability)
}

fn pipeline_loop(
    function: &mut Function,
    target: &dyn MachineTarget,
    scheduling: &dyn Scheduling,
    block: Block,
    aliases: &AliasTables,
) -> Result<(), Obstacle> {
    let kernel = find_kernel(function, block).ok_or(Obstacle::OddShape)?;
    let is_inside = |&at: &Instruction| {
        function[at].opcode != Opcode::PHI && !function.describe(at).is_terminator()
    };
    let body: Vec<Instruction> =
        function.instructions(block).filter(is_inside).take(MAX_INSTRUCTIONS + 1).collect();
    if body.len() < 2 {
        return Err(Obstacle::TooShort);
    }
    if body.len() > MAX_INSTRUCTIONS {
        return Err(Obstacle::TooLong(MAX_INSTRUCTIONS));
    }
    if let Some(&fixed) = body.iter().find(|&&instruction| !is_movable(function, instruction)) {
        return Err(Obstacle::Unmovable(fixed));
    }
    let count = function[kernel.set_up].operands.last().and_then(Operand::immediate);
    let plan = plan(Graph::new(function, target, scheduling, &body), block, count, aliases)?;
    if function.remarks.are_wanted() {
        note_plan(function, block, body.len(), &plan);
    }
    apply(function, target, &kernel, &body, &plan);
    Ok(())
}

fn note_plan(function: &mut Function, block: Block, size: usize, plan: &Plan) {
    let Plan { schedule, plain, least, .. } = plan;
    let interval = schedule.interval;
    let stages = 1 + (schedule.length() - 1) / interval;
    let place = pipeline_remarks::place(function, block);
    let text = format!(
        "the loop is pipelined in {stages} stages, at an interval of {interval} and not {plain} \
         cycles"
    );
    function.remarks.add(Topic::Pipeline, Verdict::Passed, place, text);
    let text = format!("the slots allow its {size} instructions an interval of {least} at best");
    function.remarks.add(Topic::Pipeline, Verdict::Analysis, place, text);
}

fn find_kernel(function: &Function, block: Block) -> Option<Kernel> {
    let (_, preheader) =
        function[function.phis(block).next()?].incoming().find(|&(_, from)| from != block)?;
    let set_up = function
        .instructions_backwards(preheader)
        .skip(1)
        .find(|&at| function[at].target() == Some(block))?;
    Some(Kernel { block, set_up })
}

/// Searches for a short initiation interval that pays for its prologue and epilogue. `count` is the
/// number of trips, if that is constant.
fn plan(
    mut graph: Graph,
    block: Block,
    count: Option<i64>,
    aliases: &AliasTables,
) -> Result<Plan, Obstacle> {
    let capacity = graph.scheduling.cycle_resources();
    let carried = carried_registers(graph.function, block, block);
    let followers = find_followers(&graph, &carried);
    let bases: SmallVec<[_; 8]> = followers
        .iter()
        .map(|follower| (follower.access, base_position(&graph, follower)))
        .collect();
    let reads = graph.add_reads(&carried, |node, position| !bases.contains(&(node, position)));
    graph.add_memory_edges(aliases, MAX_STAGES);
    graph.prefer_tied_last(&reads);
    for read in reads.iter().filter(|read| read.distance <= 1) {
        graph.prefer(read.reader, read.source, 1 - read.distance);
    }

    let scheduler = ModuloScheduler::new(&graph, capacity);
    // With an interval this long, no trips overlap.
    let plain = scheduler
        .attempt(4 * graph.instructions.len() as i32)
        .ok_or(Obstacle::NoSchedule)?
        .length();
    let gain = if graph.instructions.len() <= SHORT_LOOP { MIN_GAIN_IF_SHORT } else { MIN_GAIN };
    let longest = (plain as f32 * (1.0 - gain)) as i32;
    let most_stages =
        (1 + MAX_ADDED_INSTRUCTIONS / graph.instructions.len() as i32).min(MAX_STAGES);
    let most_stages = count.map_or(most_stages, |count| most_stages.min(count.min(64) as i32 / 2));
    let least = scheduler.least_interval();
    let shortest = least.max((plain + most_stages - 1) / most_stages.max(1));
    if least > longest {
        return Err(Obstacle::Resources { plain, least });
    }
    if shortest > longest {
        let has_few_trips = count.is_some_and(|count| count / 2 <= most_stages.into());
        return Err(if has_few_trips { Obstacle::FewTrips } else { Obstacle::TooManyStages });
    }
    // The recurrences allow every interval from some length on, so a binary search finds that.
    scheduler.heights(longest).ok_or(Obstacle::Recurrence { plain })?;
    let intervals: Vec<i32> = (shortest..=longest).collect();
    let feasible =
        &intervals[intervals.partition_point(|&interval| scheduler.heights(interval).is_none())..];
    let mut outcome = Err(Obstacle::NoSchedule);
    for schedule in SLACKS.iter().filter_map(|&slack| scheduler.attempt(*feasible.get(slack)?)) {
        if !(schedule.interval + 1..=most_stages * schedule.interval).contains(&schedule.length()) {
            continue;
        }
        if has_registers(&graph, &carried, &reads, &schedule) {
            outcome = Ok(schedule);
            break;
        }
        outcome = Err(Obstacle::Registers);
    }
    let schedule = outcome?;
    assert!(
        schedule.is_valid(&graph, capacity),
        "a modulo schedule breaks a dependence or overfills a cycle"
    );
    let slack = |edge: &&Edge| {
        schedule.times[edge.to] + edge.distance * schedule.interval - schedule.times[edge.from]
    };
    let ties = graph
        .edges
        .iter()
        .filter(|edge| slack(edge) == 0)
        .map(|edge| (edge.from, edge.to))
        .collect();
    Ok(Plan { schedule, followers, ties, plain, least })
}

/// The pointer before and after a step.
fn pointers(
    function: &Function,
    target: &dyn MachineTarget,
    stepper: Instruction,
) -> Option<([Operand; 2], i64)> {
    let (before, step) = target.as_increment(&function[stepper])?;
    Some(([before.untied(), *function[stepper].definitions().last()?], step))
}

fn find_followers(
    graph: &Graph,
    carried: &FxHashMap<VirtualRegister, VirtualRegister>,
) -> Vec<Follower> {
    let function = graph.function;
    let target = graph.target;
    let mut followers = Vec::new();
    for stepper in graph.nodes() {
        let Some(([before, after], step)) = pointers(function, target, graph.instruction(stepper))
        else {
            continue;
        };
        let is_variable = before
            .virtual_register()
            .filter(|&phi| before == phi.into())
            .and_then(|phi| carried.get(&phi));
        if is_variable.is_none_or(|&next| after != next.into()) {
            continue;
        }
        let follows = |&access: &Node| {
            let data = &function[graph.instruction(access)];
            let is_pointer = |operand: &&Operand| [before, after].contains(&operand.untied());
            let reach = i64::from(MAX_STAGES) * step;
            let may_move = |base| {
                [-reach, step, reach]
                    .iter()
                    .all(|&distance| target.rebased(data, base, base, distance).is_some())
            };
            data.access.is_some()
                && data.uses().iter().filter(is_pointer).count() == 1
                && (may_move(before) || may_move(after))
        };
        followers.extend(graph.nodes().filter(follows).map(|access| Follower {
            access,
            stepper,
            step,
        }));
    }
    followers
}

fn base_position(graph: &Graph, follower: &Follower) -> usize {
    let (pointers, _) = pointers(graph.function, graph.target, graph.instruction(follower.stepper))
        .expect("it steps");
    let mut uses = graph.function[graph.instruction(follower.access)].uses().iter();
    uses.position(|operand| pointers.contains(operand)).expect("the access reads the pointer")
}

/// Whether the invariants, and the values that are live in each cycle, fit the registers.
fn has_registers(
    graph: &Graph,
    carried: &FxHashMap<VirtualRegister, VirtualRegister>,
    reads: &[Read],
    schedule: &Schedule,
) -> bool {
    let function = graph.function;
    let interval = schedule.interval;
    let mut lives = FxHashMap::<VirtualRegister, std::ops::Range<i32>>::default();
    for read in reads {
        let life = lives.entry(read.register).or_insert(schedule.times[read.source]..0);
        life.end = life.end.max(schedule.times[read.reader] + read.distance * interval);
    }
    for register in graph
        .instructions
        .iter()
        .flat_map(|&at| function[at].uses())
        .filter_map(Operand::virtual_register)
    {
        lives.entry(carried.get(&register).copied().unwrap_or(register)).or_insert(0..interval);
    }
    let classes = function.tables.registers.classes;
    let mut free: Vec<i32> = classes
        .iter()
        .flat_map(|class| vec![class.order.len() as i32; interval as usize])
        .collect();
    for (register, life) in lives {
        let (class, size) = demand(function, register);
        for time in life {
            free[(i32::from(class.0) * interval + time % interval) as usize] -= size;
        }
    }
    free.iter().all(|&free| free >= 0)
}

/// Rewrites the loop to follow `plan`.
fn apply(
    function: &mut Function,
    target: &dyn MachineTarget,
    kernel: &Kernel,
    body: &[Instruction],
    plan: &Plan,
) {
    let Plan { schedule, followers, ties, .. } = plan;
    // The prologue goes before the set-up, and needs the invariants that were hoisted after it.
    let preheader = function.block_of(kernel.set_up).expect("the set-up is in the preheader");
    function.move_to(kernel.set_up, function.before_terminators(preheader));
    let instructions =
        |nodes: &[Node]| nodes.iter().map(|node| body[node.index()]).collect::<Vec<_>>();
    let mut order: Vec<Node> = (0..body.len()).map(Node::new).collect();
    for stage in 0..(schedule.length() - 1) / schedule.interval {
        let is_early = |node: Node| schedule.stage(node) <= stage;
        for follower in followers {
            rebase(
                function,
                target,
                body,
                follower,
                is_early(follower.stepper) && !is_early(follower.access),
            );
        }
        let (early, late): (Vec<Node>, Vec<Node>) = order.iter().partition(|&&node| is_early(node));
        // An inner epilogue runs straight into the outer one, which is a trip later.
        let describe: fn(&MemRef) -> MemRef =
            if stage == 0 { |access| *access } else { MemRef::across_trips };
        kernel.rotate(function, target, [&instructions(&early), &instructions(&late)], describe);
        order = [late, early].concat();
    }
    let mut ties = ties.clone();
    for follower in followers {
        let is_after = schedule.cycle(follower.stepper) < schedule.cycle(follower.access);
        rebase(function, target, body, follower, is_after);
        ties.push((follower.access, follower.stepper));
    }
    order.sort_by_key(|&node| schedule.cycle(node));
    arrange_kernel(function, kernel, body, schedule, &order, &ties);
    function.blocks[kernel.block].is_scheduled = true;
}

/// Puts the instructions in `order`, which is by cycle. Within a cycle, `ties` decide.
fn arrange_kernel(
    function: &mut Function,
    kernel: &Kernel,
    body: &[Instruction],
    schedule: &Schedule,
    order: &[Node],
    ties: &[(Node, Node)],
) {
    for cycle in order.chunk_by(|&first, &second| schedule.cycle(first) == schedule.cycle(second)) {
        let mut waiting = cycle.to_vec();
        while !waiting.is_empty() {
            // Two that would each save a copy by standing first keep the order that they have,
            // which is a right one.
            let is_free = |&node: &Node| {
                !ties.iter().any(|&(first, second)| {
                    second == node && first != node && waiting.contains(&first)
                })
            };
            let next = waiting.remove(waiting.iter().position(is_free).unwrap_or(0));
            let end = function.before_terminators(kernel.block);
            function.move_to(body[next.index()], end);
        }
    }
}

/// Makes an access read its pointer as it is after the step, or as it is before.
fn rebase(
    function: &mut Function,
    target: &dyn MachineTarget,
    body: &[Instruction],
    follower: &Follower,
    is_after: bool,
) {
    let ([before, after], _) =
        pointers(function, target, body[follower.stepper.index()]).expect("it steps");
    let (old, new, distance) =
        if is_after { (before, after, -follower.step) } else { (after, before, follower.step) };
    let access = body[follower.access.index()];
    if function[access].uses().contains(&old) {
        function[access] =
            target.rebased(&function[access], old, new, distance).expect("the offset has room");
    }
}
