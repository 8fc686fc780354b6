//! Small builds, as shell scripts: what `seldag cc` makes of clang's flags, and what linkers make
//! of our objects.

mod build;
mod driver;
mod firmware;
mod linking;
mod optimizer;
mod relaxation;
mod relocations;
mod x86;
