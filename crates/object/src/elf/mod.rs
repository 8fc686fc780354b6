//! A module as a relocatable ELF file: `link` places its definitions and resolves what it can, and
//! `write` lays out the file.

mod aliases;
mod declared;
mod link;
mod shrinking;
mod write;
