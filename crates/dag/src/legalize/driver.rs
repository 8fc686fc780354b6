//! The walk that both legalizers share. It visits each node once, in order, and either copies it to
//! the new DAG or applies a rule and visits the nodes that the rule made.

use std::ops::Range;

use seldag_base::{BitSet, IndexVec};
use seldag_machine::Goal;

use crate::graph::dag::{Dag, Value, Values, one, two};
use crate::graph::fields::{Destination, PhiId, Source};
use crate::graph::opcode::{Family, Opcode, family};
use crate::graph::value_type::{CHAIN, ValueType};
use crate::graph::vectors::SHORT_VECTOR;
use crate::graph::watched::Sequel;
use crate::legalize::expand::vector::bitcast::bitcast;
use crate::legalize::expand::vector::unroll::unroll;
use crate::legalize::forms::Rewriter;
use crate::legalize::trace::Cause;
use crate::legalize::types::soften_float::soften;
use crate::legalize::types::{
    double_double, expand_integer, half, load_extensions, promote_integer,
};
use crate::legalize::{expand, operations, types};
use crate::log::RuleLog;
use crate::lowering::action::{Action, Operation, TypeAction};
use crate::lowering::hooks::Builder;

/// How deep rules may nest before that counts as a cycle among them.
const MAX_DEPTH: u32 = 400;

/// Leaves only types that the target has.
pub fn legalize_types(builder: &Builder, log: &RuleLog) -> Result<(), String> {
    if has_legal_types(builder) {
        return Ok(());
    }
    let b = &Rewriter::new(builder);
    load_extensions::choose_load_extensions(b);
    Legalizer::run(b, log, Extent::Types)
}

/// Leaves only operations that the target's patterns cover. It legalizes types too, where that has
/// not been done.
pub fn legalize_operations(builder: &Builder, log: &RuleLog) -> Result<(), String> {
    let b = &Rewriter::new(builder);
    if builder.goal() != Goal::CompileTime && !has_legal_types(builder) {
        load_extensions::choose_load_extensions(b);
    }
    Legalizer::run(b, log, Extent::TypesAndOperations)
}

fn has_legal_types(builder: &Builder) -> bool {
    builder.dag().types().all(|ty| builder.is_legal_type(ty))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Types,
    TypesAndOperations,
}

/// What became of a value of the old DAG.
#[derive(Clone, Copy)]
enum Fate {
    /// Not visited yet, or a form.
    Stays,
    /// It equals this other old value, which is copied or stays.
    Replaced(Value),
    /// It is this value of the new DAG.
    Copied(Value),
}

struct Legalizer<'a> {
    b: &'a Rewriter<'a>,
    log: &'a RuleLog,
    scope: Extent,
    output: Dag,
    fates: IndexVec<Value, Fate>,
    /// The first of the registers that stand for a phi of an illegal type.
    phi_parts: IndexVec<PhiId, Option<PhiId>>,
    /// How many rules are being applied, one to the nodes of another.
    depth: u32,
}

impl<'a> Legalizer<'a> {
    fn run(b: &'a Rewriter, log: &'a RuleLog, scope: Extent) -> Result<(), String> {
        let count = b.dag().value_count();
        let mut fates = IndexVec::filled(Fate::Stays, count);
        fates[Value::ENTRY] = Fate::Copied(Value::ENTRY);
        let mut legalizer = Self {
            b,
            log,
            scope,
            output: b.dag().with_room_for_copy(),
            fates,
            phi_parts: IndexVec::new(),
            depth: 0,
        };
        let blocks: Vec<_> = b.dag().blocks().collect();
        let live = live_nodes(&b.dag());
        b.dag.borrow_mut().become_scratch();
        for (block, places) in blocks {
            legalizer.output.start_block(block);
            match &live {
                Some(live) => {
                    for place in places {
                        if live.contains(Value::new(place)) {
                            legalizer.visit_all(place..place + 1)?;
                        }
                    }
                }
                None => legalizer.visit_all(places)?,
            }
        }
        b.map_watched(&b.dag(), &|part| match legalizer.fates.get(part.source.value) {
            Some(&Fate::Copied(copy)) => Sequel::Becomes(copy),
            Some(&Fate::Replaced(other)) if other != part.source.value => Sequel::Equals(other),
            _ => Sequel::Gone,
        });
        b.dag.replace(legalizer.output);
        Ok(())
    }

    fn visit_all(&mut self, mut places: Range<usize>) -> Result<(), String> {
        while let Some(node) = self.copy_plain_nodes(&mut places) {
            self.visit(node)?;
        }
        Ok(())
    }

    /// The fast path: copies the nodes at the start of `places` that are legal as they are, as most
    /// are. Gives the first node that may need a rule.
    fn copy_plain_nodes(&mut self, places: &mut Range<usize>) -> Option<Value> {
        let b = self.b;
        let dag = &*b.dag();
        while places.start < places.end {
            let node = Value::new(places.start);
            places.start += dag.results(node).len();
            if let Opcode::CopyFromReg(Source::Definition) = dag.opcode(node) {
                // The rules for forms and vectors look at what defines them.
                let definition = self.resolve(dag.operand(node, 1));
                self.fates[node] = match self.fates[definition] {
                    Fate::Copied(copy)
                        if !dag.ty(node).is_vector() && !dag.opcode(definition).is_leaf() =>
                    {
                        Fate::Copied(self.output.copy_import(dag, node, copy))
                    }
                    _ => Fate::Replaced(definition),
                };
                continue;
            }
            let is_legal = self.depth == 0
                && !dag.any_result(node, |result| !b.is_legal_type(dag.ty(result)))
                && (self.scope == Extent::Types || operations::is_selectable(b, dag, node));
            let copy_of = |operand| {
                if let Fate::Copied(copy) = self.fates[operand] { Some(copy) } else { None }
            };
            if is_legal && let Some(copy) = self.output.copy_within_block(dag, node, copy_of) {
                self.record_copy(dag, node, copy);
            } else {
                return Some(node);
            }
        }
        None
    }

    fn resolve(&self, value: Value) -> Value {
        if let Fate::Replaced(replacement) = self.fates[value] { replacement } else { value }
    }

    /// Points `node` at the replacements of its operands, then replaces it too or copies it.
    fn visit(&mut self, node: Value) -> Result<(), String> {
        let b = self.b;
        let mut has_new_operands = false;
        let mut has_legal_types = true;
        let mut dag = b.dag.borrow_mut();
        for operand in dag.operands_mut(node) {
            if let Fate::Replaced(replacement) = self.fates[*operand] {
                *operand = replacement;
                has_new_operands = true;
            }
            has_legal_types &= matches!(self.fates[*operand], Fate::Copied(_));
        }
        has_legal_types &= !dag.any_result(node, |result| !b.is_legal_type(dag.ty(result)));
        let may_fold = has_new_operands && !dag.ty(node).is_token();
        let first_new = dag.value_count();
        dag.origin = dag.origin(node);
        drop(dag);
        if !has_legal_types && b.is_form(node) {
            return Ok(());
        }
        let replacements = self.apply_rule(node, may_fold, has_legal_types);
        match replacements {
            Some((replacements, cause)) => {
                self.log.note_step(|| b.describe_step(node, self.depth, cause));
                self.replace(node, &replacements, first_new)
            }
            None => {
                self.copy(node);
                Ok(())
            }
        }
    }

    /// What takes the place of each result of `node`, and why. `None` means that it is legal.
    fn apply_rule(
        &mut self,
        node: Value,
        may_fold: bool,
        has_legal_types: bool,
    ) -> Option<(Values, Cause)> {
        let b = self.b;
        if may_fold && let Some(value) = b.fold(b.opcode(node), b.ty(node), &b.operand_list(node)) {
            return Some((one(value), Cause::Fold));
        }
        if !has_legal_types {
            return match self.lower_custom(node) {
                Some(replacements) => Some((replacements, Cause::Custom)),
                None => Some((self.legalize_type(node), Cause::Type)),
            };
        }
        if self.scope == Extent::Types {
            return None;
        }
        Some((operations::legalize(b, node)?, Cause::Operation))
    }

    /// Copies a legal node to the new DAG.
    fn copy(&mut self, node: Value) {
        let dag = self.b.dag();
        let copy_of = |operand: Value| match self.fates[operand] {
            Fate::Copied(copy) => copy,
            _ => unreachable!("the operands of a legal node are copied first"),
        };
        let copy = if self.depth == 0 {
            self.output.copy(&dag, node, copy_of)
        } else {
            // A node that a rule made may equal an earlier one, and `add` merges the two.
            let operands = &mut dag.operand_list(node)[..];
            for operand in operands.iter_mut() {
                *operand = copy_of(*operand);
            }
            self.output.origin = dag.origin(node);
            self.output.add(dag.opcode(node), &dag.result_types(node), operands)
        };
        self.record_copy(&dag, node, copy);
    }

    fn record_copy(&mut self, dag: &Dag, node: Value, copy: Value) {
        self.fates[node] = Fate::Copied(copy);
        for index in 1..dag.results(node).len() {
            self.fates[node.result(index)] = Fate::Copied(copy.result(index));
        }
    }

    /// Legalizes the nodes that a rule added from `first_new` on, then lets its results stand for
    /// those of `node`.
    fn replace(
        &mut self,
        node: Value,
        replacements: &[Value],
        first_new: usize,
    ) -> Result<(), String> {
        self.b.verdict().map_err(|what| format!("cannot compile {what}"))?;
        assert!(
            self.depth < MAX_DEPTH,
            "the rules for {} go round in a circle",
            self.b.describe(node)
        );
        let count = self.b.dag().value_count();
        self.fates.resize(count, Fate::Stays);
        self.depth += 1;
        self.visit_all(first_new..count)?;
        self.depth -= 1;
        for (result, &replacement) in self.b.dag().results(node).zip(replacements) {
            assert_eq!(
                self.b.ty(result),
                self.b.ty(replacement),
                "a rule changed the type of {}",
                self.b.describe(node)
            );
            self.fates[result] = Fate::Replaced(self.resolve(replacement));
        }
        Ok(())
    }

    fn lower_custom(&self, node: Value) -> Option<Values> {
        let operation = Operation::of(&self.b.dag(), node);
        if self.b.target.action(operation) != Action::Custom {
            return None;
        }
        self.b.target.lower(self.b, node)
    }

    fn legalize_type(&mut self, node: Value) -> Values {
        let b = self.b;
        let operation = Operation::of(&b.dag(), node);
        let ty = b.type_to_legalize(node);
        #[cfg(test)]
        crate::checks::reached::note_action(b, node, ty);
        if let Family::Move(opcode) = operation.opcode.family()
            && let Some(replacements) = self.move_parts(node, opcode, ty)
        {
            return replacements;
        }
        if ty.is_scalable() || matches!(operation.opcode.family(), Family::Scalable(_)) {
            return types::scalable::legalize(b, node, ty);
        }
        if operation.opcode == Opcode::Bitcast
            && (operation.result.is_vector() || operation.operand.is_vector())
        {
            return one(bitcast(b, node));
        }
        match b.type_action(ty) {
            TypeAction::Legal => unreachable!("{} has an illegal type", b.describe(node)),
            TypeAction::PromoteInteger(wide) => promote_integer::promote(b, node, ty, wide),
            TypeAction::ExpandInteger => expand_integer::expand(b, node),
            // A legal vector whose lanes are floats of an illegal type.
            _ if !ty.is_vector()
                && let Family::Vector(opcode) = operation.opcode.family() =>
            {
                expand::vector::expand(b, node, opcode)
            }
            TypeAction::SoftenFloat => soften(b, node),
            TypeAction::ExpandFloat => double_double::expand(b, node),
            TypeAction::PromoteFloat(_) | TypeAction::SoftPromoteHalf => half::promote(b, node, ty),
            TypeAction::ScalarizeVector | TypeAction::SplitVector | TypeAction::WidenVector(_) => {
                types::vector::legalize(b, node, ty)
            }
        }
    }

    /// The rule that all actions share: a value that is only moved is moved part by part.
    fn move_parts(&mut self, node: Value, opcode: family::Move, ty: ValueType) -> Option<Values> {
        let b = self.b;
        let mut parts = Values::new();
        match opcode {
            family::Move::Phi(register) => {
                // Only the types of these parts matter.
                let shapes = b.form_parts(b.undef(ty));
                for (register, shape) in self.split_phi(register, shapes.len()).zip(shapes) {
                    parts.push(b.unfolded(Opcode::Phi(register), &[b.ty(shape)], &[]));
                }
            }
            family::Move::CopyToReg(Destination::Phi(register)) => {
                let [mut chain, value] = b.operands(node);
                let inputs = b.form_parts(value);
                for (register, input) in self.split_phi(register, inputs.len()).zip(inputs) {
                    let copy = Opcode::CopyToReg(Destination::Phi(register));
                    chain = b.unfolded(copy, &[CHAIN], &[chain, input]);
                }
                return Some(one(chain));
            }
            family::Move::CopyToReg(Destination::Physical(_)) | family::Move::CopyFromReg(_) => {
                return Some(b.refuse_node(node));
            }
            family::Move::Freeze => {
                for part in b.form_parts(b.operand(node, 0)) {
                    parts.push(b.unary(Opcode::Freeze, part));
                }
            }
            family::Move::Pin => {
                let [chain, value] = b.operands(node);
                for part in b.form_parts(value) {
                    parts.push(b.unfolded(Opcode::Pin, &[b.ty(part), CHAIN], &[chain, part]));
                }
                let chains: Values = parts.iter().map(|part| part.result(1)).collect();
                return Some(two(b.form(ty, &parts), b.token_factor(&chains)));
            }
            // Only the condition is illegal.
            family::Move::Select if b.ty(node) != ty => return None,
            family::Move::Select => {
                let [condition, if_true, if_false] = b.operands(node);
                let true_parts = b.form_parts(if_true);
                let false_parts = b.form_parts(if_false);
                for (if_true, if_false) in true_parts.into_iter().zip(false_parts) {
                    parts.push(b.select(condition, if_true, if_false));
                }
            }
        }
        Some(one(b.form(ty, &parts)))
    }

    /// The registers for the `count` parts of a phi. The phi and its inputs get the same ones.
    fn split_phi(&mut self, register: PhiId, count: usize) -> impl Iterator<Item = PhiId> + use<> {
        self.phi_parts.resize(self.b.phi_count(), None);
        let first = *self.phi_parts[register].get_or_insert_with(|| self.b.add_phis(count));
        (first.index()..).map(PhiId::new)
    }
}

/// The nodes that something needs, if there are long vectors. Only then does a dead node cost
/// enough to look for them.
fn live_nodes(dag: &Dag) -> Option<BitSet<Value>> {
    if dag.types().all(|ty| ty.lanes() <= SHORT_VECTOR) {
        return None;
    }
    let mut live = BitSet::new(dag.value_count());
    for (_, places) in dag.blocks().rev() {
        live.insert(dag.terminator(places.clone()));
        for node in dag.nodes(places).rev() {
            if live.contains(node) {
                for &operand in dag.operands(node) {
                    live.insert(dag.node_of(operand));
                }
            }
        }
    }
    Some(live)
}

impl Builder<'_> {
    /// What [`Action::Expand`] would put in place of a node, for a custom lowering to fall back on.
    pub fn expand(&self, node: Value) -> Values {
        expand::expand(&Rewriter::new(self), node)
    }

    /// A lane-wise operation on vectors, as one on scalars for each lane.
    pub fn unroll(&self, node: Value) -> Values {
        unroll(&Rewriter::new(self), node)
    }

    /// Refuses a node that nothing can compile, and gives stand-ins for its results.
    pub fn refuse_node(&self, node: Value) -> Values {
        self.refuse(self.describe(node));
        self.dag().results(node).collect()
    }
}
