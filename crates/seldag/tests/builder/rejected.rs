//! A table of modules that `llvm-as-22` rejects, and what `verify` says of each.

use seldag::ir::Module;

use crate::common::{ask_llvm, host};

/// Each line is a message, a `|`, and either a module or, in braces, the start of a body.
const TABLE: &str = include_str!("rejected.txt");

#[test]
fn each_module_of_the_table_is_rejected_by_both() {
    let mut faults = Vec::new();
    for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (expected, text) = line.split_once(" | ").unwrap();
        let text = match text.strip_prefix('{').and_then(|text| text.strip_suffix('}')) {
            Some(body) => format!(
                "define void @f(i32 %n, ptr %p, float %x) personality ptr @f {{ {body} ret void }}"
            ),
            None => text.into(),
        };
        let verdict =
            Module::read("test.ll", text.clone().into(), &host()).and_then(|it| it.verify());
        if !verdict.as_ref().is_err_and(|error| error.message().contains(expected.trim())) {
            faults.push(format!(
                "{line}\n    we say: {:?}",
                verdict.map_err(|it| it.message().to_owned())
            ));
        }
        if ask_llvm(&text).0 {
            faults.push(format!("{line}\n    LLVM accepts it"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
