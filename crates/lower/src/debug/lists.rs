//! Gives each variable whose place changes its list of locations.

use seldag_base::IndexVec;
use seldag_ir::Body;
use seldag_machine::{Function, Trail};
use seldag_object::Label;

use super::compose::Composer;
use super::function_info::{CodePosition, FunctionInfo, LocatedRange, Placement, ScopeId};
use super::source_order::SourceOrder;
use super::sweep::{Changes, Sweep, VariableId, span_of};
use super::variables::{RecordReader, Variable};

/// All that is known of a finished function.
pub(super) struct Evidence<'a> {
    pub body: &'a Body,
    pub order: &'a SourceOrder,
    pub function: &'a Function,
    pub trail: &'a Trail<'a>,
    pub records: &'a RecordReader<'a>,
    pub address_bits: u32,
    pub position_of: &'a dyn Fn(Label) -> CodePosition,
}

impl Evidence<'_> {
    /// The placement of each of `variables`, whose scopes are those of `info`.
    pub fn place(
        &self,
        variables: &IndexVec<VariableId, (ScopeId, Variable)>,
        info: &FunctionInfo,
    ) -> Option<Vec<Placement>> {
        let &Self { body, order, function, trail, records, address_bits, .. } = self;
        let composer = Composer::new(body, function, records, address_bits, trail.content_count)?;
        let spans = order.spans(body);
        let sweep = Sweep::new(variables, &info.scopes, composer, trail);
        let mut changes = sweep.run(trail, &info.rows, |provenance, is_in_call| {
            span_of(order, &spans, provenance, is_in_call)
        });
        let mut placements = Vec::new();
        for (id, &(scope, _)) in variables.enumerate() {
            let end = info.point(info.scopes[scope].ranges.last()?.end);
            placements.push(self.placement(std::mem::take(&mut changes[id]), end));
        }
        Some(placements)
    }

    /// `end` is that of the variable's scope. Its first change is at the start of that.
    fn placement(&self, mut changes: Changes, end: CodePosition) -> Placement {
        if changes.len() == 1 {
            let (_, only) = changes.remove(0);
            return only.constant.map_or(Placement::Everywhere(only.code), Placement::Constant);
        }
        let mut ranges = Vec::new();
        let mut changes = changes.into_iter().peekable();
        while let Some((stop, location)) = changes.next() {
            if location.code.is_empty() {
                continue;
            }
            let start = self.position(stop);
            let end = changes.peek().map_or(end, |&(next, _)| self.position(next));
            if start.max_distance(end) != Some(0) {
                ranges.push(LocatedRange { start, end, code: location.code });
            }
        }
        Placement::List(ranges)
    }

    fn position(&self, stop: usize) -> CodePosition {
        let stop = &self.trail.stops[stop];
        let position = (self.position_of)(stop.label);
        if stop.is_in_call { position.one_byte_later() } else { position }
    }
}
