//! The gathers of AVX2, as a load for each lane. On most processors the instruction is no faster.

use seldag_dag::Condition::SLt;
use seldag_dag::{Builder, I64, IntrinsicCall, Place, Value, Values, one};

/// The result and the chain of `call`, if it is a gather.
pub fn lower(b: &Builder, call: &IntrinsicCall) -> Option<(Values, Value)> {
    call.name.strip_prefix("llvm.x86.avx2.gather.")?;
    let &[otherwise, base, indices, mask, scale] = call.arguments else { return None };
    let ty = b.ty(otherwise);
    if call.results != [ty] || b.ty(mask) != ty || !ty.is_vector() || !b.ty(indices).is_vector() {
        return None;
    }
    let scale = b.constant_of(scale)?;
    // A lane that is not wanted reads what it is to keep.
    let kept = b.temporary(ty.bytes());
    let stored = b.store(call.chain, otherwise, kept);
    let mut lanes = Values::new();
    let mut loads = Values::new();
    for lane in 0..ty.lanes().min(b.ty(indices).lanes()) {
        let wanted = b.add(base, b.mul(b.sign_extend(b.lane(indices, lane), I64), scale));
        let is_wanted = b.compare(SLt, b.lane(b.to_bits(mask), lane), 0);
        let size = ty.scalar().bytes();
        let address = b.select(is_wanted, wanted, b.add(kept.address, lane * size));
        let mut place = Place::unknown(address, size);
        place.access.align = seldag_base::Align::BYTE;
        let (value, loaded) = b.load(stored, ty.scalar(), place);
        lanes.push(value);
        loads.push(loaded);
    }
    let zero = b.constant(ty.scalar(), 0);
    let vector = b.build_vector(ty, |lane| lanes.get(lane as usize).copied().unwrap_or(zero));
    Some((one(vector), b.token_factor(&loads)))
}
