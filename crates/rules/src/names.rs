//! Gives each rule a name of its own, made from its declaration.
//!
//! ```text
//! arithmetic: Add|Sub(x, y) => ADD|SUB(x, y)      arithmetic.ADD and arithmetic.SUB
//! branch: BrCond(_, c) => branch(s, c)            branch.BrCond
//! ```
//!
//! The label says what a group of rules is for, and the instruction tells them apart. Where that is
//! not enough, the later ones are numbered: `saturate.A2_sath.2`.

use crate::parse::Rule;

/// The name of each rule.
pub fn of(rules: &[Rule]) -> Vec<String> {
    let mut stems = Vec::new();
    let mut names = Vec::new();
    for rule in rules {
        let subject = rule.instruction.as_ref().unwrap_or(&rule.root.opcode);
        let stem = format!("{}.{subject}", rule.name);
        let earlier = stems.iter().filter(|&other| *other == stem).count();
        names.push(if earlier == 0 { stem.clone() } else { format!("{stem}.{}", earlier + 1) });
        stems.push(stem);
    }
    names
}

#[cfg(test)]
mod tests {
    use crate::parse::RuleSet;

    #[test]
    fn rules_with_one_label_get_names_of_their_own() {
        let text = "s, node; a: Add|Sub(x, y) => ADD|SUB(x, y); a: Or(x, y) => f(I32, A2_or, x);
            a: Or(x, 1) => A2_or(x, x); a: Shl(x, y) => f(Kind::ONE, High, x);";
        let rules = syn::parse_str::<RuleSet>(text).unwrap().rules;
        assert_eq!(super::of(&rules), ["a.ADD", "a.SUB", "a.A2_or", "a.A2_or.2", "a.Shl"]);
    }
}
