//! The interface between a target and the DAG phases: the hooks, and the types that they exchange.
//!
//! It uses only `graph` and `log`.

pub(crate) mod action;
pub(crate) mod blocks;
pub(crate) mod convention;
pub(crate) mod hooks;
pub(crate) mod properties;
pub(crate) mod selection;
