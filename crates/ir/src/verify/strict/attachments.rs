//! Which metadata suits which instructions. Most of it is dropped as it is read or attached, so
//! this is asked at that point.

use seldag_base::Diagnostic;

use crate::code::body::Body;
use crate::code::instruction::Kind;
use crate::code::operators::CastOp;
use crate::code::values::Value;
use crate::ids::Node;
use crate::metadata::node::{Field, NodeKind};
use crate::module::data::Module;

/// How far a path through the tree of types is followed, in case it is a circle.
const MAX_TYPE_DEPTH: usize = 1000;

impl Module {
    /// Checks that `node` may be attached to an instruction under `name`.
    pub fn check_attachment(
        &self,
        body: &Body,
        instruction: Value,
        name: &[u8],
        node: Node,
    ) -> Result<(), Diagnostic> {
        let kind = body.kind(instruction);
        let ty = body.ty(instruction);
        let is_load = matches!(kind, Kind::Load(_));
        let is_access = is_load || matches!(kind, Kind::Store(_));
        let is_call = kind.call().is_some();
        let touches_memory = is_access
            || is_call
            || matches!(kind, Kind::AtomicRmw(..) | Kind::CmpXchg { .. } | Kind::VaArg);
        let data = self.node(node)?;
        let items = &data.operands[..];
        let (suits_instruction, is_well_formed) = match name {
            b"dbg" => (true, data.kind == NodeKind::Location),
            b"range" => ((is_load || is_call) && ty.scalar().is_int(), is_range_list(items)),
            b"nonnull" => (is_load && ty.is_pointer(), items.is_empty()),
            b"align" => {
                let is_power =
                    |bytes: i128| bytes > 0 && bytes <= 1 << 32 && bytes & (bytes - 1) == 0;
                (is_load && ty.is_pointer(), matches!(*items, [Field::Number(n)] if is_power(n)))
            }
            b"dereferenceable" | b"dereferenceable_or_null" => (
                ty.is_pointer() && (is_load || kind == Kind::Cast(CastOp::IntToPtr)),
                matches!(items, [Field::Number(_)]),
            ),
            b"annotation" => {
                (true, !items.is_empty() && items.iter().all(|it| self.is_annotation(it)))
            }
            b"llvm.access.group" => {
                let is_group =
                    |node| self.node(node).is_ok_and(|it| it.is_distinct && it.operands.is_empty());
                (
                    true,
                    is_group(node) || items.iter().all(|item| item.as_node().is_some_and(is_group)),
                )
            }
            b"invariant.group" => (is_access, true),
            b"fpmath" => (ty.scalar().is_float(), items.len() == 1),
            b"tbaa" => (touches_memory, self.is_type_tag(items)),
            b"alias.scope" | b"noalias" => (true, items.iter().all(|item| self.is_scope(item))),
            b"prof" => match items {
                [Field::String(name), weights @ ..] if **name == *b"branch_weights" => {
                    let is_origin = |item: &&Field| item.as_string() == Some(b"expected");
                    let weights = &weights[weights.iter().take(1).filter(is_origin).count()..];
                    let is_number = |weight: &Field| weight.as_number().is_some();
                    (takes_weights(body, instruction, weights.len()), weights.iter().all(is_number))
                }
                [Field::String(name), _, ..] if **name == *b"VP" => (is_call, true),
                _ => (true, matches!(items, [Field::String(name), _] if **name == *b"unknown")),
            },
            _ => (true, true),
        };
        let name = name.escape_ascii();
        if !suits_instruction {
            return Err(Diagnostic::new(format!(
                "this `{}` cannot have this `!{name}`",
                kind.keyword()
            )));
        }
        if !is_well_formed {
            return Err(Diagnostic::new(format!("the node of `!{name}` is malformed")));
        }
        Ok(())
    }

    fn items_of(&self, field: &Field) -> Option<Vec<Field<'_>>> {
        Some(self.node(field.as_node()?).ok()?.operands)
    }

    /// A string, or a tuple of strings.
    fn is_annotation(&self, item: &Field) -> bool {
        let is_string = |field: &Field| field.as_string().is_some();
        is_string(item) || self.items_of(item).is_some_and(|items| items.iter().all(is_string))
    }

    /// A scope is itself or a string, then its domain, and perhaps a name. A domain lacks the
    /// second.
    fn is_scope(&self, scope: &Field) -> bool {
        let is_identity =
            |owner: &Field, first: &Field| first == owner || first.as_string().is_some();
        let is_name = |rest: &[Field]| matches!(rest, [] | [Field::String(_)]);
        let items = self.items_of(scope).unwrap_or_default();
        let [first, domain, name @ ..] = &items[..] else { return false };
        let is_domain = |items: Vec<Field>| {
            items
                .split_first()
                .is_some_and(|(first, name)| is_identity(domain, first) && is_name(name))
        };
        is_identity(scope, first) && is_name(name) && self.items_of(domain).is_some_and(is_domain)
    }

    /// A tag names a type, a scalar type, and an offset that leads from the one to the other. The
    /// forms with no offset and with sizes are not looked into.
    fn is_type_tag(&self, items: &[Field]) -> bool {
        let (base, access, mut offset) = match items {
            [Field::String(_), Field::Node(_)]
            | [Field::String(_), Field::Node(_), Field::Number(0 | 1)] => {
                return true;
            }
            [base @ Field::Node(_), access @ Field::Node(_), Field::Number(offset), rest @ ..] => {
                let has_sizes =
                    matches!(self.items_of(access).as_deref(), Some([Field::Node(_), _, _, ..]));
                if has_sizes || !matches!(rest, [] | [Field::Number(0 | 1)]) {
                    return has_sizes && matches!(rest.len(), 1 | 2);
                }
                (base, access, *offset)
            }
            _ => return false,
        };
        let mut ty = base.as_node();
        let mut has_met_access = false;
        for _ in 0..MAX_TYPE_DEPTH {
            let Some(items) = ty.and_then(|ty| self.items_of(&Field::Node(ty))) else {
                return false;
            };
            if items.len() < 2 {
                return has_met_access;
            }
            if ty == access.as_node() {
                has_met_access =
                    offset == 0 && matches!(items[..], [_, _] | [_, _, Field::Number(0)]);
            }
            let Some((member, start)) = member_at(&items, offset) else { return false };
            ty = Some(member);
            offset -= start;
        }
        false
    }
}

/// The member of a type that holds `offset`, and where it starts. A scalar has its parent as one.
fn member_at(items: &[Field], offset: i128) -> Option<(Node, i128)> {
    let members = match items {
        [Field::String(_), Field::Node(parent)] => return Some((*parent, 0)),
        [Field::String(_), members @ ..] if members.len() % 2 == 0 => members,
        _ => return None,
    };
    let pairs = members.chunks(2).map(|pair| Some((pair[0].as_node()?, pair[1].as_number()?)));
    let pairs: Vec<_> = pairs.collect::<Option<_>>()?;
    let found = pairs.iter().rfind(|pair| pair.1 <= offset).copied();
    found.filter(|_| pairs.is_sorted_by_key(|pair| pair.1))
}

/// Pairs of bounds, none of them empty, in rising order and apart.
fn is_range_list(items: &[Field]) -> bool {
    let Some(bounds) = items.iter().map(Field::as_number).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let (pairs, odd) = bounds.as_chunks::<2>();
    !pairs.is_empty()
        && odd.is_empty()
        && pairs.iter().all(|[low, high]| low != high)
        && pairs.array_windows().all(|[[low, high], [next, _]]| low < high && high < next)
        // The last may wrap round, but not as far as the first.
        && pairs[1..].last().is_none_or(|[low, high]| low < high || *high < pairs[0][0])
}

fn takes_weights(body: &Body, instruction: Value, count: usize) -> bool {
    match body.kind(instruction) {
        Kind::Select => count == 2,
        Kind::Invoke(_) => matches!(count, 1 | 2),
        Kind::Return | Kind::Resume | Kind::Unreachable => false,
        kind if kind.is_terminator() => count == body.targets(instruction).len(),
        kind => kind.call().is_some() && count == 1,
    }
}
