//! The SelectionDAG of seldag: building, combining, legalization and selection.
