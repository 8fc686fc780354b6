//! Strength reduction: the accesses of an innermost loop go through pointers that step, or share
//! one index (Allen, Cocke and Kennedy, "Reduction of operator strength", 1981).
//!
//! ```text
//! do { a[i] = a[i + 1]; i += 1 }     =>     p = a; do { p[0] = p[1]; p += 4; i += 1 }
//! ```
//!
//! Addresses that are a constant apart form a *group*, and each group takes the form that costs the
//! fewest instructions in a trip. A loop has a bounded number of groups, so the cost is linear.

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::IndexVec;
use seldag_dag::{AddressingMode, TargetLowering};
use seldag_ir::{Block, Kind, Type, Value};
use seldag_machine::Goal;
use smallvec::SmallVec;

use super::induction::{LoopView, Recurrence};
use super::polynomial::Polynomial;
use super::trips::Trips;

/// Each group holds a register all through the loop.
const MAX_GROUPS: usize = 12;

#[derive(Clone, Copy)]
struct MovingAccess {
    instruction: Value,
    /// Which operand the address is.
    position: usize,
    size: u32,
    /// The constant of the address's start.
    offset: i64,
}

pub(super) struct AddressGroup {
    /// Without the constant of its start.
    recurrence: Recurrence,
    /// In the order of the code.
    accesses: SmallVec<[MovingAccess; 4]>,
    /// Whether one of the accesses is in every trip.
    is_certain: bool,
    /// Whether it is in every trip and moves by a constant that is small beside the address space.
    is_steady: bool,
}

/// How a group's addresses are made.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AddressForm {
    Unchanged,
    /// From a pointer that the loop has anyway.
    Existing(Value),
    Pointer,
    /// An invariant base plus this multiple of an integer that the loop has anyway.
    Indexed(Value, u64),
    /// An invariant base plus a new index, which the groups with the same step share.
    SharedIndex,
}

impl AddressGroup {
    /// An object takes less than half of the address space, so steady accesses cannot go all the
    /// way around.
    pub fn bounds_trips(&self) -> bool {
        self.is_steady
    }

    fn last(&self) -> MovingAccess {
        self.accesses[self.accesses.len() - 1]
    }

    fn takes_index(&self, scale: u64, target: &dyn TargetLowering) -> bool {
        self.takes_index_at(self.accesses[0].offset, scale, target)
    }

    /// Whether each access can add an index to a base that has the constant `offset`.
    fn takes_index_at(&self, offset: i64, scale: u64, target: &dyn TargetLowering) -> bool {
        self.accesses.iter().all(|access| {
            let mode = AddressingMode::new(scale, access.offset.wrapping_sub(offset));
            target.is_legal_addressing(mode, access.size)
        })
    }

    /// The invariant base for an index, computed in the preheader, and the constant that it has.
    /// `skipped` is what the index adds in the first trip.
    fn indexed_base(
        &self,
        view: &mut LoopView,
        skipped: &Polynomial,
        scale: u64,
        target: &dyn TargetLowering,
    ) -> (Value, i64) {
        // With this offset, no constant has to be added before the loop.
        let mut offset = skipped.constant;
        if !self.takes_index_at(offset, scale, target) {
            offset = self.accesses[0].offset;
        }
        let base = self.recurrence.start.with_constant(offset).minus(skipped).wrapped(view.bits());
        (view.pointer(&base), offset)
    }

    /// Whether its last access can step the pointer.
    fn steps_freely(&self, target: &dyn TargetLowering) -> bool {
        self.recurrence
            .step
            .as_constant()
            .is_some_and(|step| target.is_legal_post_increment(step, self.last().size))
    }
}

/// Sorts the accesses whose addresses move from trip to trip into groups.
pub(super) fn find_groups(view: &mut LoopView) -> Vec<AddressGroup> {
    let mut groups: Vec<AddressGroup> = Vec::new();
    for &block in view.blocks {
        for index in 0..view.body.instructions(block).len() {
            let Some((recurrence, access)) = moving_access(view, block, index) else { continue };
            let step = recurrence.step.as_constant();
            let is_short = step.is_some_and(|step| step.unsigned_abs() >> (view.bits() - 2) == 0);
            let position = match groups.iter().position(|group| group.recurrence == recurrence) {
                Some(position) => position,
                None if groups.len() == MAX_GROUPS => continue,
                None => {
                    let accesses = SmallVec::new();
                    groups.push(AddressGroup {
                        recurrence,
                        accesses,
                        is_certain: false,
                        is_steady: false,
                    });
                    groups.len() - 1
                }
            };
            let is_certain = view.always_runs(block);
            let group = &mut groups[position];
            group.accesses.push(access);
            group.is_certain |= is_certain;
            group.is_steady |= is_certain && is_short && !is_volatile(view, access.instruction);
        }
    }
    groups
}

/// A volatile access need not be to any object, so it does not bound the number of trips.
fn is_volatile(view: &LoopView, instruction: Value) -> bool {
    match view.body.kind(instruction) {
        Kind::Load(access) | Kind::Store(access) => access.is_volatile,
        _ => false,
    }
}

fn moving_access(
    view: &mut LoopView,
    block: Block,
    index: usize,
) -> Option<(Recurrence, MovingAccess)> {
    let instruction = view.body.instructions(block)[index];
    let (position, ty) = match view.body.kind(instruction) {
        Kind::Load(_) => (0, view.body.ty(instruction)),
        Kind::Store(_) => (1, view.body.ty(view.body.operand(instruction, 0))),
        _ => return None,
    };
    let address = view.body.operand(instruction, position);
    if view.body.ty(address) != Type::PTR {
        return None;
    }
    let size = u32::try_from(view.nest.types.store_size(ty)).ok().filter(|&size| size > 0)?;
    let Recurrence { start, step } =
        view.recurrence(address).filter(|found| found.step.as_constant() != Some(0))?;
    Some((
        Recurrence { start: start.with_constant(0), step },
        MovingAccess { instruction, position, size, offset: start.constant },
    ))
}

/// Gives each of `groups` its cheapest form. `trips` is
/// given if the loop still closes on its own compare, which a pointer's compare may then replace.
pub(super) fn reduce_strength(
    view: &mut LoopView,
    groups: Vec<AddressGroup>,
    trips: Option<&Trips>,
    uses: &IndexVec<Value, u32>,
    target: &dyn TargetLowering,
    goal: Goal,
) {
    let branch = view.body.terminator(view.latch);
    let compares_integers = |&compare: &Value| {
        view.body.operands(compare).first().is_some_and(|&at| view.body.ty(at).is_int())
    };
    // With another exit the count may be so large that the last address wraps.
    let mut trips = trips.filter(|_| {
        view.has_one_exit() && view.body.operands(branch).iter().all(compares_integers)
    });
    let closes_on_pointer = trips.is_some() && groups.iter().any(AddressGroup::bounds_trips);
    let choose_all = |replaced| -> Vec<AddressForm> {
        if groups.is_empty() {
            return Vec::new();
        }
        let needed = needed_values(view, &groups, replaced, uses);
        groups.iter().map(|group| choose(view, group, &needed, target, goal)).collect()
    };
    // Where an index is as good as a pointer, a counter that serves all groups may as well stay.
    let indexes_freely = target.is_legal_addressing(AddressingMode::new(4, 4), 4);
    let with_counter = (closes_on_pointer && indexes_freely).then(|| choose_all(None));
    let mut forms = with_counter
        .filter(|forms| !forms.contains(&AddressForm::Pointer))
        .unwrap_or_else(|| choose_all(closes_on_pointer.then_some(branch)));
    share_indices(&groups, &mut forms, target);
    let mut indices: Vec<(&Polynomial, Value)> = Vec::new();
    for (group, form) in groups.iter().zip(forms) {
        let Recurrence { start, step } = &group.recurrence;
        let first = group.accesses[0];
        // One address is computed in each trip, and the others are constants away from it.
        let (anchor, anchor_offset) = match form {
            AddressForm::Unchanged => continue,
            AddressForm::Existing(phi) => (phi, variable(view, phi).start.constant),
            AddressForm::Pointer => {
                let lowest =
                    group.accesses.iter().map(|access| access.offset).fold(first.offset, i64::min);
                let offset = if group.steps_freely(target) {
                    group.last().offset
                } else {
                    pointer_offset(group, lowest)
                };
                let origin = view.pointer(&start.with_constant(offset));
                let (phi, next) = view.add_variable(origin, step);
                if group.is_steady
                    && let Some(trips) = trips.take()
                {
                    trips.end_at(view, next, &start.with_constant(offset), step.constant);
                }
                (phi, offset)
            }
            AddressForm::Indexed(index, scale) => {
                let recurrence = variable(view, index).clone();
                if let Some(trips) = trips.take_if(|trips| trips.has_twin(&recurrence)) {
                    trips.end_with_twin(view, index);
                }
                let skipped = recurrence.start.scaled(scale as i64);
                let (base, offset) = group.indexed_base(view, &skipped, scale, target);
                let element = view.nest.types.array(Type::I8, scale);
                (floating_address(view, element, base, index), offset)
            }
            AddressForm::SharedIndex => {
                let index = match indices.iter().find(|shared| shared.0 == step) {
                    Some(&(_, index)) => index,
                    None => {
                        let zero = view.number(0);
                        let (index, next) = view.add_variable(zero, step);
                        if indexes_freely
                            && group.is_steady
                            && let Some(trips) = trips.take()
                        {
                            trips.end_at(view, next, &0.into(), step.constant);
                        }
                        index
                    }
                };
                indices.push((step, index));
                let (base, offset) = group.indexed_base(view, &0.into(), 1, target);
                (floating_address(view, Type::I8, base, index), offset)
            }
        };
        for access in &group.accesses {
            let address = match access.offset.wrapping_sub(anchor_offset) {
                0 => anchor,
                distance => {
                    let distance = view.number(distance);
                    floating_address(view, Type::I8, anchor, distance)
                }
            };
            view.body.operands_mut(access.instruction)[access.position] = address;
        }
    }
}

/// An offset of zero needs no addition before the loop, so it is preferred while the offsets stay
/// small and positive.
fn pointer_offset(group: &AddressGroup, lowest: i64) -> i64 {
    if (0..=4 * i64::from(group.last().size)).contains(&lowest) { 0 } else { lowest }
}

fn variable<'a>(view: &'a LoopView, phi: Value) -> &'a Recurrence {
    let found = view.variables.iter().find(|(variable, _)| *variable == phi);
    &found.expect("it is an induction variable").1
}

/// An address that stands in no block. Translation computes it at each user, where an addressing
/// mode can take it in.
fn floating_address(view: &mut LoopView, element: Type, base: Value, index: Value) -> Value {
    view.body.create(Kind::GetElementPtr(element), Type::PTR, &[base, index])
}

/// The values that the loop computes even if the certain groups, and the branch `replaced`, no
/// longer read them.
fn needed_values(
    view: &LoopView,
    groups: &[AddressGroup],
    replaced: Option<Value>,
    uses: &IndexVec<Value, u32>,
) -> FxHashSet<Value> {
    let body = &*view.body;
    let accesses = groups.iter().filter(|group| group.is_certain).flat_map(|group| &group.accesses);
    let rewritten: FxHashSet<(Value, usize)> =
        accesses.map(|access| (access.instruction, access.position)).collect();
    let instructions = || view.blocks.iter().flat_map(|&block| body.instructions(block)).copied();
    let count = view.blocks.iter().map(|&block| body.instructions(block).len()).sum();
    let mut inner_uses = FxHashMap::with_capacity_and_hasher(count, Default::default());
    for user in instructions() {
        for &used in body.operands(user) {
            if !view.is_invariant(used) {
                *inner_uses.entry(used).or_insert(0) += 1;
            }
        }
    }
    let is_root = |&instruction: &Value| {
        let is_passive = matches!(body.kind(instruction), Kind::Phi | Kind::ICmp(_))
            || view.is_arithmetic(instruction);
        let inner = inner_uses.get(&instruction).copied().unwrap_or(0);
        // A compare that has been replaced is still counted in `uses`.
        let escapes = inner > 0 && uses.get(instruction).is_some_and(|&all| all > inner);
        Some(instruction) != replaced && (!is_passive || escapes)
    };
    let mut pending = Vec::with_capacity(count);
    pending.extend(instructions().filter(is_root));
    let mut needed = FxHashSet::with_capacity_and_hasher(count, Default::default());
    needed.extend(&pending);
    while let Some(user) = pending.pop() {
        for (position, &operand) in body.operands(user).iter().enumerate() {
            if !rewritten.contains(&(user, position))
                && !view.is_invariant(operand)
                && needed.insert(operand)
            {
                pending.push(operand);
            }
        }
    }
    needed
}

/// The cheapest form for the addresses of `group`, given the values that the loop keeps anyway.
fn choose(
    view: &LoopView,
    group: &AddressGroup,
    needed: &FxHashSet<Value>,
    target: &dyn TargetLowering,
    goal: Goal,
) -> AddressForm {
    let Recurrence { start, step } = &group.recurrence;
    let kept = || view.variables.iter().filter(|(phi, _)| needed.contains(phi));
    for (phi, variable) in kept() {
        if variable.step == *step && variable.start.terms == start.terms {
            return AddressForm::Existing(*phi);
        }
    }
    // A new variable costs an addition in every trip, and code to set it up.
    if !group.is_certain || (goal == Goal::Size && kept().next().is_some()) {
        return AddressForm::Unchanged;
    }
    // A symbol in an indexed access would take a word of its own.
    let is_symbolic = start.terms.iter().any(|term| view.body.is_constant(term.factors[0]));
    if is_symbolic && group.steps_freely(target) {
        return AddressForm::Pointer;
    }
    for (phi, variable) in kept() {
        let is_scale = |&scale: &i64| variable.step.clone().scaled(scale) == *step;
        if let Some(scale) = [1, 2, 4, 8].into_iter().find(is_scale)
            && view.body.ty(*phi).is_int()
            && group.takes_index(scale as u64, target)
        {
            return AddressForm::Indexed(*phi, scale as u64);
        }
    }
    AddressForm::Pointer
}

/// Gives pointers with the same step one index, so that one addition advances them all.
fn share_indices(groups: &[AddressGroup], forms: &mut [AddressForm], target: &dyn TargetLowering) {
    let may_share = |at: &usize| {
        forms[*at] == AddressForm::Pointer
            && !groups[*at].steps_freely(target)
            && groups[*at].takes_index(1, target)
    };
    let candidates: SmallVec<[usize; MAX_GROUPS]> = (0..groups.len()).filter(may_share).collect();
    for &at in &candidates {
        let step = &groups[at].recurrence.step;
        if candidates.iter().any(|&other| other != at && groups[other].recurrence.step == *step) {
            forms[at] = AddressForm::SharedIndex;
        }
    }
}
