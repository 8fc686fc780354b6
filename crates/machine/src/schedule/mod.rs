//! Instruction scheduling.
//!
//! [`schedule_blocks`] orders straight code, and [`pipeline_loops`] overlaps the trips of a loop.
//! Both run before allocation, when values have no false dependences yet. Neither makes packets:
//! they leave an order from which the allocator and the target's packetizer get good ones.
//! [`dependence`] serves such a packetizer, after allocation.

pub mod dependence;
mod graph;
mod list;
mod modulo;
mod pipeline;
mod pipeline_remarks;
mod pressure;
mod rotate;

pub use list::schedule_blocks;
pub use pipeline::pipeline_loops;
