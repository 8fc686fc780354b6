//! `seldag explain`: answers about nodes, instructions, types, operations and calls.
//!
//! Nothing here knows an answer. It reads the declarations that the compiler runs on, or compiles a
//! small function and reports what happened to it.

mod example;
mod instructions;
mod llvm_names;
mod nodes;
mod operations;
mod processors;
mod signatures;
mod text;
mod types;

use example::{Result, names_target};

pub(crate) use nodes::{describe, reference};
pub(crate) use processors::list_processors;

use seldag_base::Diagnostic;
use seldag_driver::config::Config;

/// The answer to a question such as `CopyFromReg`, `i256`, `sdiv i64` or `i256 (i32, ...)`.
pub(crate) fn explain(question: &str, config: &Config) -> Result {
    let question = question.trim();
    let (first, rest) = question.split_once(char::is_whitespace).unwrap_or((question, ""));
    match signatures::as_signature(question) {
        Some((result, parameters)) => signatures::explain(result, parameters, config),
        None if types::starts_type(first) => types::explain_type(question, config),
        None if rest.is_empty() => explain_name(first, config),
        None => operations::explain(first, rest.trim(), config),
    }
}

fn explain_name(asked: &str, config: &Config) -> Result {
    let mut answers = nodes::explain(asked, config)?;
    // Without a target, `add` is the node, and not also the instructions of every target.
    if answers.is_empty() || names_target(config) {
        answers.extend(instructions::explain(asked, config)?);
    }
    if !answers.is_empty() {
        return Ok(answers.join("\n"));
    }
    let names = nodes::names(config)?.into_iter().chain(instructions::names(config)?);
    let advice = nodes::nearest(asked, names);
    Err(Diagnostic::new(format!("there is no node or instruction `{asked}`; {advice}")))
}
