//! Whole projects, built as their users would: with `cargo seldag`, and with the one-word drivers.

mod cargo;
mod drivers;
mod jobserver;
mod shell;
