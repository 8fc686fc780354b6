//! The emitter against independent answers: `llvm-mc-22` for encodings, and QEMU for what packets
//! mean.

mod by_hand;
mod checker;
mod encodings;
mod generator;
mod packets;
mod programs;
mod samples;
mod support;
