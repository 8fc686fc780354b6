//! The `seldag` command, which takes llc's place.
//!
//! | module | its job |
//! |---|---|
//! | `command` | chooses a task and runs it |
//! | `flags`, `arguments` | llc's flags, and what a command line that uses them asks for |
//! | `cc` | clang, with seldag as its code generator |
//! | `setup` | the links and the sysroots that builds with `cc` use |
//! | `run` | compiles a program into this process and runs it, as lli does |
//! | `explain` | answers about nodes, types, operations and calls |
//! | `view` | a page that shows a function at every stage |

mod arguments;
mod cc;
mod command;
mod explain;
mod flags;
mod report;
#[cfg(unix)]
mod run;
mod setup;
mod view;

pub use command::command_line;
