//! A module, and all that needs the whole of it. `data.rs` has the struct, and the other files add
//! its methods.

mod added_nodes;
mod attachments;
pub(crate) mod calls;
pub(crate) mod data;
mod edit;
pub(crate) mod global;
pub(crate) mod linkage;
mod nodes;
pub(crate) mod read;
mod scaled_addresses;
pub(crate) mod upgrade;
mod vscale;
