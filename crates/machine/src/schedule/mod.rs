//! Scheduling before registers are allocated, when values have no false dependences yet.
//!
//! [`list`] orders straight code, and [`pipeline`] overlaps the trips of a loop. Neither makes
//! packets: they leave an order from which the allocator and the target's packetizer get good ones.

pub mod dependence;
mod graph;
mod list;
mod modulo;
mod pipeline;
mod rotate;

pub use list::schedule_blocks;
pub use pipeline::pipeline_loops;
