//! A retargetable SelectionDAG code generator that stands in for llc.
