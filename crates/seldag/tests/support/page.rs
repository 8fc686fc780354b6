//! `docs/support.md`, which is the table in words.

use seldag_ir::{Category, Support};

use crate::common::section;

const OPENING: &str = "# Attributes, metadata and intrinsics

<!-- @generated from `crates/ir/src/support/` \
    by `UPDATE_EXPECT=1 cargo test -p seldag --test support` -->

Everything that LLVM 22's IR can ask of a code generator is in one of three classes.

| class | meaning |
|---|---|
| honoured | The output does what it asks. A target that cannot do so refuses it. |
| hint | seldag may use it or ignore it. Neither changes the behaviour \
    or the safety of a correct program. |
| refused | It gets an error that names it, and status 1. |

An unknown keyword or `llvm.*` function is refused. A string attribute, metadata or a module \
    flag that is not listed
here is ignored, as llc ignores it.
";

const SECTIONS: [(Category, &str, &str); 10] = [
    (Category::FunctionAttribute, "Attributes of functions and calls", ""),
    (Category::ParameterAttribute, "Attributes of parameters and results", ""),
    (
        Category::StringAttribute,
        "String attributes",
        "A refused one is accepted on a declaration, or with the value `false`, `none`, `skip` or \
         `xray-never`.",
    ),
    (Category::GlobalProperty, "Properties of globals", ""),
    (Category::ModuleFlag, "Module flags", "A refused one is accepted if it is zero."),
    (Category::Attachment, "Attached metadata", ""),
    (Category::NamedMetadata, "Named metadata", "A refused list is accepted if it is empty."),
    (
        Category::OperandBundle,
        "Operand bundles",
        "On `llvm.assume` every bundle is a hint. On a call of a function none is.",
    ),
    (Category::Convention, "Calling conventions", "`anyregcc` is only for patch points."),
    (
        Category::Intrinsic,
        "Generic intrinsics",
        "Each name follows `llvm.`. Without [scalable registers](rvv.md), a scalable vector has \
         the least length that its\nfunction's `vscale_range` allows. Where that makes `vscale` more than one, such a \
         vector cannot be passed to a function\nor returned.",
    ),
];

const WIDTH: usize = 120;

/// A list item that is wrapped to the width of the page.
fn item(label: &str, names: &[String]) -> String {
    let mut lines = vec![format!("- **{label}:**")];
    for name in names {
        if lines[lines.len() - 1].len() + name.len() + 4 > WIDTH {
            lines.push(" ".into());
        }
        *lines.last_mut().unwrap() += &format!(" `{name}`,");
    }
    format!("{}.\n", lines.join("\n").trim_end_matches(','))
}

#[test]
fn the_page_is_current() {
    let mut page = OPENING.to_owned();
    for (category, title, note) in SECTIONS {
        page += &format!("\n## {title}\n\n");
        if !note.is_empty() {
            page += &format!("{note}\n\n");
        }
        for (support, label) in [
            (Support::Honoured, "Honoured"),
            (Support::Hint, "Hints"),
            (Support::Refused, "Refused"),
        ] {
            let rows = section(category).into_iter().filter(|row| row.support == support);
            let mut names: Vec<_> = rows.map(|row| row.name).collect();
            names.sort();
            if !names.is_empty() {
                page += &item(label, &names);
            }
        }
    }
    expect_test::expect_file!["../../../../docs/support.md"].assert_eq(&page);
}
