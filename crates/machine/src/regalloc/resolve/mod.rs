//! Resolution: writes an assignment into the code. Operands get their registers, and a copy, spill
//! or reload goes wherever a value changes place, within a block or on an edge. The phase is that
//! of Traub, Holloway and Smith, "Quality and Speed in Linear-scan Register Allocation", 1998.
//!
//! A web that visits the stack is spilled either after each definition, or each time that it leaves
//! a register with a value that the slot may lack, whichever runs less often. Webs whose live
//! ranges do not overlap share a slot.

mod operands;
mod phi_places;

use std::ops::Range;

use seldag_base::{BitSet, IndexVec, Lists};

use super::assign::Assignment;
use super::moves::{Location, Move, Mover};
use super::piece::{PieceId, Stage, part};
use super::program::{End, Lane, Point, Program};
use super::spill_code::add_spill_slot;
use super::webs::{Web, Webs, overlapping};
use crate::analysis::slot_sharing::SlotPool;
use crate::ir::function::{Function, Position};
use crate::ir::ids::Block;
use crate::ir::registers::PhysicalRegister;
use crate::target::hooks::MachineTarget;

/// When a set of simultaneous moves happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    /// In the step that reads at this point.
    Step(Point, Phase),
    Edge(Block, Block),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    /// Between the last step's writes and this one's reads.
    Arrive,
    /// Stores from registers that the step is about to overwrite.
    Leave,
    Transfer,
}

/// A lane's change of place, where `None` is the stack.
struct Transition {
    lane: Lane,
    from: Option<PieceId>,
    to: Option<PieceId>,
    moment: Moment,
    frequency: f32,
}

/// A stretch over which a piece holds a lane.
#[derive(Clone, Copy)]
struct Hold {
    start: Point,
    end: Point,
    piece: PieceId,
}

struct Resolver<'a> {
    function: &'a mut Function,
    program: &'a Program,
    webs: &'a Webs,
    assignment: &'a Assignment,
    /// The one piece of each web that was not split, and the stretches of the others.
    wholes: IndexVec<Web, Option<PieceId>>,
    holds: Lists<Lane, Hold>,
    /// Where each split web is when it is in no register.
    homes: IndexVec<Web, Option<Location>>,
    /// The webs whose slot always holds their value.
    stored_at_definitions: BitSet<Web>,
    /// Whether the number of stores matters, besides how often they run.
    counts_stores: bool,
    moves: Vec<(Moment, Move)>,
}

pub fn resolve(
    function: &mut Function,
    target: &dyn MachineTarget,
    program: &Program,
    webs: &Webs,
    assignment: &Assignment,
) {
    let mut wholes = IndexVec::filled(None, function.classes.len());
    let mut holds = Vec::new();
    let mut split = Vec::new();
    for (id, piece) in assignment.pieces.enumerate() {
        let hold = |start, end| Hold { start, end, piece: id };
        match (piece.register, piece.stage) {
            (Some(_), Stage::Region(0)) => wholes[piece.web] = Some(id),
            (Some(_), _) => {
                holds.extend(
                    piece
                        .segments()
                        .map(|(half, at)| (Lane::of(piece.web, half), hold(at.start, at.end))),
                );
            }
            (None, Stage::Region(0)) => split.push(piece.web),
            (None, _) => {}
        }
    }
    let mut holds = Lists::group(webs.ranges.len(), &holds);
    for lane in split.iter().flat_map(|&web| lanes(web)) {
        holds[lane].sort_by_key(|hold| hold.start);
    }
    let homes = IndexVec::filled(None, function.classes.len());
    let stored_at_definitions = BitSet::default();
    let moves = Vec::new();
    let mut resolver = Resolver {
        function,
        program,
        webs,
        assignment,
        wholes,
        holds,
        homes,
        stored_at_definitions,
        counts_stores: target.has_long_encodings(),
        moves,
    };
    resolver.find_homes(&split);
    resolver.connect_pieces(&split);
    resolver.connect_transfers();
    resolver.note_phi_places();
    resolver.insert_moves(target);
    resolver.rewrite_operands();
}

fn lanes(web: Web) -> [Lane; 2] {
    [Lane::of(web, 0), Lane::of(web, 1)]
}

impl Resolver<'_> {
    /// `lane` must be live at `point`, unless its web was split.
    fn holder(&self, lane: Lane, point: Point) -> Option<PieceId> {
        self.wholes[lane.register()].or_else(|| self.holder_of_part(lane, point))
    }

    fn holder_of_part(&self, lane: Lane, point: Point) -> Option<PieceId> {
        let holds = &self.holds[lane];
        let hold = holds.get(holds.partition_point(|hold| hold.end <= point))?;
        (hold.start <= point).then_some(hold.piece)
    }

    fn register(&self, piece: PieceId) -> PhysicalRegister {
        self.assignment.pieces[piece].register.expect("a piece that holds a lane has a register")
    }

    fn location(&self, lane: Lane, holder: Option<PieceId>) -> Location {
        let registers = &self.function.tables.registers;
        match (holder, self.homes[lane.register()]) {
            (Some(piece), _) => {
                Location::Register(part(registers, self.register(piece), lane.half()))
            }
            (None, Some(Location::Stack(slot, _))) => Location::Stack(
                slot,
                lane.half() as u32 * self.function.frame.slots[slot].size as u32 / 2,
            ),
            (None, home) => home.expect("a web that is out of its register has a home"),
        }
    }

    fn add_move(&mut self, moment: Moment, lane: Lane, from: Location, to: Location) {
        let class = self.function.classes[lane.register()];
        let class = self.function.tables.registers[class].half.unwrap_or(class);
        if from != to {
            self.moves.push((moment, Move { from, to, class }));
        }
    }

    /// The points at which the slot of `web` may be in use. The moves after its last read may still
    /// load from there.
    fn slot_life(&self, web: Web) -> Vec<Range<Point>> {
        let segments = lanes(web).into_iter().flat_map(|lane| &self.webs.ranges[lane]);
        segments.map(|segment| segment.start..segment.end + 1).collect()
    }

    /// Gives each split web a spill slot, or the instruction that rematerializes it.
    fn find_homes(&mut self, split: &[Web]) {
        let mut lives = Vec::with_capacity(split.len());
        for &web in split {
            match self.webs.constant(self.function, self.program, web) {
                Some(constant) => self.homes[web] = Some(Location::Constant(constant)),
                None => lives.push((web, self.slot_life(web))),
            }
        }
        lives.sort_by_key(|(_, life)| life.first().map(|range| range.start));
        let mut pools: Vec<SlotPool> = Vec::new();
        pools.resize_with(self.function.tables.registers.classes.len(), SlotPool::default);
        // After a second return, a value that seemed dead is read again.
        let may_share = !self.function.frame.calls_returns_twice;
        for (web, life) in lives {
            let class = self.function.classes[web];
            let mut new_slot = || add_spill_slot(self.function, class);
            let slot = if may_share {
                pools[usize::from(class.0)].take(life, new_slot)
            } else {
                new_slot()
            };
            self.homes[web] = Some(Location::Stack(slot, 0));
        }
    }

    /// The changes of place within the segments of `lane`, and on the edges into them.
    fn find_transitions(&self, lane: Lane, transitions: &mut Vec<Transition>) {
        let program = self.program;
        let range = &self.webs.ranges[lane];
        let mut add = |before: Point, after: Point, moment: Moment, frequency: f32| {
            let from = self.holder(lane, before);
            let to = self.holder(lane, after);
            if from != to {
                transitions.push(Transition { lane, from, to, moment, frequency });
            }
        };
        let mut previous = None;
        for point in self.holds[lane].iter().flat_map(|hold| [hold.start, hold.end]) {
            let is_inside =
                overlapping(range, point..point + 1).any(|segment| segment.start < point);
            if previous.replace(point) != Some(point) && is_inside && !program.opens_block(point) {
                let phase = if point % 2 == 0 { Phase::Arrive } else { Phase::Leave };
                add(point - 1, point, Moment::Step(point & !1, phase), program.frequency_at(point));
            }
        }
        // An edge matters only if a register holds the lane at one of its ends.
        for hold in &self.holds[lane] {
            let mut point = hold.start;
            while point < hold.end {
                let block = program.block_at(point);
                let span = &program.spans[block];
                if point == span.start {
                    for &(from, frequency) in &program.incoming[block] {
                        add(
                            program.spans[from].end - 1,
                            point,
                            Moment::Edge(from, block),
                            frequency,
                        );
                    }
                }
                if span.end <= hold.end {
                    for edge in &self.function.blocks[block].successors {
                        // An edge into a register is found above, from its other end.
                        let start = program.spans[edge.to].start;
                        let is_live_on_stack = self.holder(lane, start).is_none()
                            && overlapping(range, start..start + 1).next().is_some();
                        if is_live_on_stack {
                            let frequency = program.frequencies[block] * edge.probability;
                            add(span.end - 1, start, Moment::Edge(block, edge.to), frequency);
                        }
                    }
                }
                point = span.end;
            }
        }
    }

    /// Adds the moves between the pieces of each split web, and its spills and reloads.
    fn connect_pieces(&mut self, split: &[Web]) {
        let mut transitions = Vec::new();
        for lane in split.iter().flat_map(|&web| lanes(web)) {
            self.find_transitions(lane, &mut transitions);
        }
        for transfer in
            self.program.transfers.iter().filter(|at| self.program.opens_block(at.write))
        {
            let (End::Lane(from), End::Lane(to)) = (transfer.from, transfer.to) else { continue };
            let lane = self.webs.leaders[to];
            if self.webs.leaders[from] == lane && self.homes[lane.register()].is_some() {
                let from = self.holder(lane, transfer.read);
                let to = self.holder(lane, transfer.write);
                let moment = Moment::Edge(
                    self.program.block_at(transfer.read),
                    self.program.block_at(transfer.write),
                );
                if from != to {
                    let frequency = transfer.frequency;
                    transitions.push(Transition { lane, from, to, moment, frequency });
                }
            }
        }
        transitions.sort_by_key(|transition| transition.lane.register());
        let mut rest = &transitions[..];
        let mut dirty = BitSet::default();
        for &web in split {
            let own = rest
                .split_off(..rest.partition_point(|at| at.lane.register() == web))
                .unwrap_or_default();
            self.connect_web(web, own, &mut dirty);
        }
    }

    /// `dirty` gathers the pieces that may hold a value which their web's slot lacks.
    fn connect_web(&mut self, web: Web, transitions: &[Transition], dirty: &mut BitSet<PieceId>) {
        let webs = self.webs;
        let mut definitions = Vec::new();
        for lane in lanes(web) {
            for reference in
                webs.references[lane].iter().filter(|reference| reference.is_definition)
            {
                definitions.extend(
                    self.holder(lane, reference.point).map(|piece| (lane, reference, piece)),
                );
            }
        }
        let copied = transitions.iter().filter_map(|transition| transition.from.and(transition.to));
        for piece in definitions.iter().map(|definition| definition.2).chain(copied) {
            dirty.insert(piece);
        }
        let is_store =
            |at: &Transition| at.to.is_none() && at.from.is_some_and(|piece| dirty.contains(piece));
        // The root makes many cold stores dearer than one that runs as often as all of them.
        let cost = |frequency: f32| if self.counts_stores { frequency.sqrt() } else { frequency };
        let late_cost: f32 =
            transitions.iter().filter(|at| is_store(at)).map(|at| cost(at.frequency)).sum();
        let early_cost: f32 = definitions.iter().map(|at| cost(at.1.frequency)).sum();
        let has_slot = matches!(self.homes[web], Some(Location::Stack(..)));
        let stores_early = has_slot && (webs.pinned.contains(web) || early_cost * 0.9 <= late_cost);
        if stores_early {
            self.stored_at_definitions.insert(web);
            for (lane, reference, piece) in definitions {
                let after = reference.point + 1;
                let lives_on = overlapping(&webs.ranges[lane], after..after + 1)
                    .any(|segment| segment.start < after);
                if reference.partner.is_none() && lives_on {
                    let from = self.location(lane, Some(piece));
                    let to = self.location(lane, None);
                    self.add_move(Moment::Step(after, Phase::Arrive), lane, from, to);
                }
            }
        }
        for transition in transitions {
            if transition.to.is_some() || (has_slot && !stores_early && is_store(transition)) {
                let [from, to] = [transition.from, transition.to]
                    .map(|holder| self.location(transition.lane, holder));
                self.add_move(transition.moment, transition.lane, from, to);
            }
        }
    }

    /// Adds a move for each transfer that coalescing did not remove.
    fn connect_transfers(&mut self) {
        let program = self.program;
        let leaders = &self.webs.leaders;
        let lead = |end| if let End::Lane(lane) = end { End::Lane(leaders[lane]) } else { end };
        for transfer in &program.transfers {
            let source = lead(transfer.from);
            let destination = lead(transfer.to);
            if source == destination {
                continue;
            }
            let [from, to] =
                [(source, transfer.read), (destination, transfer.write)].map(|(end, point)| {
                    match end {
                        End::Lane(lane) => self.location(lane, self.holder(lane, point)),
                        End::Physical(register) => Location::Register(register),
                    }
                });
            let moment = if program.opens_block(transfer.write) {
                Moment::Edge(program.block_at(transfer.read), program.block_at(transfer.write))
            } else {
                Moment::Step(transfer.read, Phase::Transfer)
            };
            match destination {
                End::Physical(register) if from != to => {
                    self.moves.push((
                        moment,
                        Move { from, to, class: self.function.tables.registers[register].class },
                    ));
                }
                End::Physical(_) => {}
                End::Lane(lane) => {
                    self.add_move(moment, lane, from, to);
                    if self.stored_at_definitions.contains(lane.register())
                        && to != self.location(lane, None)
                    {
                        self.add_move(moment, lane, from, self.location(lane, None));
                    }
                }
            }
        }
    }

    /// The place for the moves of the step that reads at `point`: before the next instruction that
    /// stays.
    fn position(&self, point: Point) -> Position {
        let block = self.program.block_at(point);
        let steps =
            &self.program.steps[point as usize / 2..self.program.spans[block].end as usize / 2];
        steps
            .iter()
            .find_map(|step| step.instruction)
            .map_or(Position::End(block), Position::Before)
    }

    fn insert_moves(&mut self, target: &dyn MachineTarget) {
        let program = self.program;
        for &instruction in program.replaced.iter() {
            self.function.remove(instruction);
        }
        let mut moves = std::mem::take(&mut self.moves);
        moves.sort_by_key(|(moment, _)| *moment);
        let mut mover = Mover::new(self.function, target, self.assignment);
        let mut groups = moves.chunk_by(|first, second| first.0 == second.0).peekable();
        let mut edges = Vec::new();
        let mut position = None;
        while let Some(group) = groups.next() {
            let simultaneous = group.iter().map(|&(_, each)| each);
            match group[0].0 {
                Moment::Step(read, phase) => {
                    let points = match phase {
                        Phase::Arrive => [read - 1, read],
                        Phase::Leave => [read, read],
                        Phase::Transfer => [read, read + 1],
                    };
                    mover.add(self.function, simultaneous, points);
                    // Moves with no instruction between them are inserted together, so that they
                    // can pair up.
                    let here = *position.get_or_insert_with(|| self.position(read));
                    let is_joined = |next: Point| {
                        program.block_at(next) == program.block_at(read)
                            && program.steps[read as usize / 2..next as usize / 2]
                                .iter()
                                .all(|at| at.instruction.is_none())
                    };
                    let joins_next = match groups.peek().map(|next| next[0].0) {
                        Some(Moment::Step(next, _)) => is_joined(next),
                        _ => false,
                    };
                    if !joins_next {
                        mover.flush(self.function, here);
                        position = None;
                    }
                }
                Moment::Edge(from, to) => edges.push((from, to, group)),
            }
        }
        // A block may get moves at both ends and have nothing between them, so those at its start
        // go first.
        edges.sort_by_key(|&(from, ..)| self.function.only_jump(from).is_some());
        let places = self.edge_positions(target, edges.iter().map(|&(from, to, _)| (from, to)));
        for ((from, to, group), position) in edges.into_iter().zip(places) {
            let points = [program.spans[from].end - 1, program.spans[to].start + 1];
            mover.add(self.function, group.iter().map(|&(_, each)| each), points);
            mover.flush(self.function, position);
        }
    }

    /// A place that runs exactly when each edge is taken.
    fn edge_positions(
        &mut self,
        target: &dyn MachineTarget,
        edges: impl Iterator<Item = (Block, Block)>,
    ) -> Vec<Position> {
        let function = &mut *self.function;
        let mut critical = Vec::new();
        let mut positions = Vec::new();
        for (from, to) in edges {
            positions.push(if function.only_jump(from).is_some() {
                Some(function.before_terminators(from))
            } else if self.program.incoming[to].len() == 1 {
                Some(function.first(to).map_or(Position::End(to), Position::Before))
            } else {
                critical.push((from, to));
                None
            });
        }
        let mut new_blocks = function.split_edges(target, &critical).into_iter();
        let mut next_new =
            || function.before_terminators(new_blocks.next().expect("each critical edge is split"));
        positions.into_iter().map(|position| position.unwrap_or_else(&mut next_new)).collect()
    }
}
