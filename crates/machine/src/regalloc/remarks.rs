//! Says why each spilled value has no register. It reads the finished assignment, and runs only if
//! remarks are wanted, so the allocator keeps no notes.

use std::ops::Range;

use rustc_hash::FxHashMap;
use seldag_base::{Topic, Verdict};

use super::assign::Assignment;
use super::piece::Stage;
use super::program::{Lane, Point, Program};
use super::webs::{Web, Webs, overlapping};
use crate::analysis::def_use::Definitions;
use crate::ir::description::Opcode;
use crate::ir::function::Function;
use crate::ir::ids::{Instruction, Origin};
use crate::ir::registers::Units;

/// The most places in which the cause of one spill is looked for.
const MAX_SEARCHED: usize = 2000;

struct Inquiry<'a> {
    function: &'a Function,
    program: &'a Program,
    webs: &'a Webs,
    assignment: &'a Assignment,
}

/// Why a value is spilled, and the point of the instruction that the text mentions.
type Reason = (String, Option<Point>);

pub fn explain_spills(function: &mut Function, program: &Program, webs: &Webs, done: &Assignment) {
    let inquiry = Inquiry { function, program, webs, assignment: done };
    let definitions = Definitions::new(function);
    let mut found = Vec::new();
    for (web, gaps) in inquiry.spilled_webs() {
        let (reason, point) = inquiry.reason(web, &gaps);
        let source = inquiry.source(&definitions, web, point.unwrap_or(gaps[0].start));
        let (subject, place) = inquiry.subject(source);
        let culprit = point.and_then(|point| inquiry.instruction_at(point));
        let cause = culprit.and_then(|culprit| function[culprit].origin);
        found.push((format!("{subject} is spilled: {reason}"), place, cause));
    }
    let count = found.len();
    for (text, place, cause) in found {
        function.remarks.add(Topic::Regalloc, Verdict::Missed, place, text);
        function.remarks.blame(cause);
    }
    if count > 0 {
        let text = format!("values that are spilled: {count}");
        function.remarks.add(Topic::Regalloc, Verdict::Analysis, None, text);
    }
}

impl Inquiry<'_> {
    /// Each web that visits the stack, with the stretches in which no register holds it.
    fn spilled_webs(&self) -> Vec<(Web, Vec<Range<Point>>)> {
        let mut held = FxHashMap::<Lane, Vec<Range<Point>>>::default();
        let mut split = Vec::new();
        for piece in self.assignment.pieces.iter() {
            if piece.register.is_some() {
                for (half, segment) in piece.segments() {
                    held.entry(Lane::of(piece.web, half)).or_default().push(segment.points());
                }
            } else if piece.stage == Stage::Region(0) {
                split.push(piece.web);
            }
        }
        let mut spilled = Vec::new();
        for web in split {
            let mut gaps = Vec::new();
            for lane in [0, 1].map(|half| Lane::of(web, half)) {
                let mut holds = held.remove(&lane).unwrap_or_default();
                holds.sort_by_key(|hold| hold.start);
                for segment in &self.webs.ranges[lane] {
                    add_gaps(segment.points(), &holds, &mut gaps);
                }
            }
            // A constant is made again, and never stored.
            if !gaps.is_empty() && self.webs.constant(self.function, self.program, web).is_none() {
                spilled.push((web, gaps));
            }
        }
        spilled
    }

    /// The instruction that has made the value which `web` has at `point`. Coalescing gives a web
    /// several.
    fn source(&self, definitions: &Definitions, web: Web, point: Point) -> Option<Instruction> {
        let at_point = |half| overlapping(&self.webs.ranges[Lane::of(web, half)], point..point + 1);
        let segment = at_point(0).chain(at_point(1)).next()?;
        definitions.of(segment.value.register().into())
    }

    /// What to call the value that `source` defines, and where that is.
    fn subject(&self, source: Option<Instruction>) -> (String, Option<Origin>) {
        let function = self.function;
        let Some(data) = source.map(|source| &function[source]) else {
            return ("a value".into(), None);
        };
        if data.opcode == Opcode::COPY
            && data.origin.is_none()
            && let Some(register) = data.uses()[0].physical_register()
        {
            return (
                format!("the argument in `{}`", function.tables.registers[register].name),
                None,
            );
        }
        ("{value}".into(), data.origin)
    }

    fn reason(&self, web: Web, gaps: &[Range<Point>]) -> Reason {
        if self.webs.pinned.contains(web) {
            let text = "it is live where control arrives abruptly, as after `setjmp` or a \
                computed goto";
            return (text.into(), None);
        }
        let registers = &self.function.tables.registers;
        let class = &registers[self.function.classes[web]];
        let mut usable: Vec<Units> = class.order.iter().map(|&it| registers[it].units).collect();
        usable.retain(|units| !units.intersects(self.program.reserved));
        if let Some(reason) = self.blame_call(class.name, &usable, gaps) {
            return reason;
        }
        for point in gaps.iter().cloned().flatten().take(MAX_SEARCHED) {
            if let Some(instruction) = self.instruction_at(point)
                && self.function[instruction].origin.is_some()
                && self.free_among(&usable, point).is_empty()
            {
                let count = usable.len();
                let name = class.name;
                let text = format!("all {count} `{name}` registers are in use at {{cause}}");
                return (text, Some(point));
            }
        }
        (format!("no `{}` register is free for long enough", class.name), None)
    }

    /// The reason, if the value is on the stack during a call.
    fn blame_call(&self, class: &str, usable: &[Units], gaps: &[Range<Point>]) -> Option<Reason> {
        let clobbered = !self.function.tables.registers.callee_saved;
        let preserved =
            Vec::from_iter(usable.iter().copied().filter(|it| !it.intersects(clobbered)));
        let calls = &self.program.calls;
        let within = |gap: &Range<Point>| {
            let [first, end] = [gap.start, gap.end].map(|at| calls.partition_point(|&it| it < at));
            calls[first..end].iter().copied()
        };
        let crossed = gaps.iter().flat_map(within).take(MAX_SEARCHED);
        let point = crossed.min_by_key(|&point| self.free_among(&preserved, point).len())?;
        let call = self.instruction_at(point)?;

        let free = self.free_among(&preserved, point);
        let shortage = if preserved.is_empty() {
            format!("calls preserve no `{class}` register")
        } else if free.is_empty() {
            format!("all {} `{class}` registers that calls preserve are in use", preserved.len())
        } else if free.iter().all(|units| units.intersects(self.assignment.untouched)) {
            "saving one more register in the prologue would cost more".into()
        } else {
            "no register that calls preserve is free for long enough".into()
        };
        let name = self.function.name_as_cause(call);
        Some((format!("it is live across {name}, and {shortage}"), Some(point)))
    }

    fn instruction_at(&self, point: Point) -> Option<Instruction> {
        self.program.steps[point as usize / 2].instruction
    }

    fn free_among(&self, registers: &[Units], point: Point) -> Vec<Units> {
        let is_free = |&units: &Units| self.assignment.occupancy.is_free(units, point..point + 1);
        registers.iter().copied().filter(is_free).collect()
    }
}

/// Adds the parts of `life` that the rising `holds` do not cover.
fn add_gaps(life: Range<Point>, holds: &[Range<Point>], gaps: &mut Vec<Range<Point>>) {
    let first = holds.partition_point(|hold| hold.end <= life.start);
    let mut start = life.start;
    for hold in holds[first..].iter().take_while(|hold| hold.start < life.end) {
        if start < hold.start {
            gaps.push(start..hold.start);
        }
        start = hold.end;
    }
    if start < life.end {
        gaps.push(start..life.end);
    }
}
