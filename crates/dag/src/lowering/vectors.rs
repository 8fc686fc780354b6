//! The hooks of a target that has a vector unit.

use crate::graph::builder::Builder;
use crate::graph::dag::Value;
use crate::graph::fields::Reduction;
use crate::graph::memory::Place;
use crate::graph::value_type::ValueType;

/// Where a lane of a vector comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// Any bits will do.
    Junk,
    /// A scalar, which may be wider than the lane.
    Scalar(Value),
    /// This lane of a vector.
    Lane(Value, u32),
}

/// Where a vector unit can do better than the generic rules. Each hook may decline with `None`.
pub trait VectorLowering {
    /// A better value in the place of a node with vectors, before any type is legalized.
    fn combine(&self, builder: &Builder, node: Value) -> Option<Value>;

    /// A cheaper vector of the same type with the same `reduction`, for a vector that only that
    /// reduction reads. It is asked only where [`Self::combine`] will run.
    fn regroup_lanes(
        &self,
        builder: &Builder,
        reduction: Reduction,
        vector: Value,
    ) -> Option<Value>;

    /// The vector of the legal type `ty` with these lanes, which no shuffle of two vectors gives.
    /// With `None`, it is built from scalars.
    fn gather_lanes(&self, builder: &Builder, ty: ValueType, picks: &[Pick]) -> Option<Value>;

    /// Reads the lanes of a `ty` that `mask` enables, and gives that vector and the chain. The
    /// other lanes are junk, and must not fault. With `None`, each lane gets an access of its own.
    fn masked_load(
        &self,
        builder: &Builder,
        chain: Value,
        ty: ValueType,
        mask: Value,
        place: Place,
    ) -> Option<(Value, Value)>;

    /// Writes the lanes of `vector` that `mask` enables, and gives the chain. With `None`, each
    /// lane gets an access of its own.
    fn masked_store(
        &self,
        builder: &Builder,
        chain: Value,
        vector: Value,
        mask: Value,
        place: Place,
    ) -> Option<Value>;
}
