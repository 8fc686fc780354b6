//! Writes the Rust that matches a rule set: nested `if`s, with a loop of two trips where operands may commute.

use crate::parse::{NodePattern, Pattern, Rule, RuleSet};

/// With a position, the variable that holds the opcode of one of the first [`FILTERED`] operands of the root.
const OPERAND_OPCODE: &str = "opcode_of_operand_";
const FILTERED: usize = 3;

pub fn matcher(rule_set: &RuleSet) -> String {
    let RuleSet { context, node, rules } = rule_set;
    let mut arms: Vec<(&str, String)> = Vec::new();
    for rule in rules {
        let code = Writer { context, code: String::new(), depth: 0, names: Vec::new() }.rule(rule, node);
        match arms.iter_mut().find(|arm| arm.0 == rule.root.opcode) {
            Some(arm) => arm.1 += &code,
            None => arms.push((&rule.root.opcode, code)),
        }
    }
    let arm = |(opcode, code): &(&str, String)| {
        let wanted = (0..FILTERED).filter(|position| code.contains(&format!("{OPERAND_OPCODE}{position}")));
        let read = |position| format!("let {OPERAND_OPCODE}{position} = {context}.operand_opcode({node}, {position});");
        format!("Opcode::{opcode} {{ .. }} => {{ {} {code} }}", wanted.map(read).collect::<String>())
    };
    let arms: String = arms.iter().map(arm).collect();
    format!("{{ #[allow(clippy::all, unused_parens)] match {context}.opcode({node}) {{ {arms} _ => {{}} }} None }}")
}

struct Writer<'a> {
    context: &'a str,
    code: String,
    /// How many braces are open.
    depth: usize,
    /// The names bound so far.
    names: Vec<&'a str>,
}

impl<'a> Writer<'a> {
    fn rule(mut self, rule: &'a Rule, node: &str) -> String {
        let Rule { name, root, guard, result } = rule;
        self.filter(root);
        self.node(root, node);
        self.open(&format!("if {guard}"));
        format!("{} return Some({}.fire({name:?}, {result})); {}", self.code, self.context, "}".repeat(self.depth))
    }

    /// Most rules fail on the opcodes of the root's operands, which are read once for all of them.
    fn filter(&mut self, root: &NodePattern) {
        for (position, operand) in root.operands.iter().enumerate().take(FILTERED) {
            let wanted = match operand {
                Pattern::Node(node) if node.opcode != "CopyFromReg" => format!("Opcode::{} {{ .. }}", node.opcode),
                Pattern::Constant { .. } | Pattern::Literal(_) => {
                    "Opcode::Constant(_) | Opcode::WideConstant(_)".into()
                }
                _ => continue,
            };
            let places = if self.order_matters(&root.operands) { 0..=1 } else { position..=position };
            let tests: Vec<_> = places.map(|place| format!("matches!({OPERAND_OPCODE}{place}, {wanted})")).collect();
            self.open(&format!("if {}", tests.join(" || ")));
            self.code += "::std::hint::cold_path(); ";
        }
    }

    fn open(&mut self, head: &str) {
        self.code += &format!("{head} {{ ");
        self.depth += 1;
    }

    fn pattern(&mut self, pattern: &'a Pattern, value: &str) {
        let context = self.context;
        match pattern {
            Pattern::Any => {}
            Pattern::Variable { name, ty } => {
                self.check_type(ty.as_deref(), value);
                self.bind(name, value);
            }
            Pattern::Constant { name } => {
                self.open(&format!("if let Some({value}_constant) = {context}.constant_of({value})"));
                self.bind(name, &format!("{value}_constant"));
            }
            Pattern::Literal(literal) => self.open(&format!("if {context}.constant_of({value}) == Some({literal})")),
            Pattern::Node(node) if node.may_be_shared => {
                self.code += &format!("let {value} = {context}.definition({value}); ");
                self.node(node, value);
            }
            Pattern::Node(node) => {
                self.open(&format!("if {context}.has_one_use({value})"));
                self.node(node, value);
            }
        }
    }

    fn node(&mut self, node: &'a NodePattern, value: &str) {
        let context = self.context;
        let fields = node.fields.as_ref().map_or("{ .. }".into(), |fields| format!("({fields})"));
        self.open(&format!("if let Opcode::{} {fields} = {context}.opcode({value})", node.opcode));
        self.check_type(node.ty.as_deref(), value);
        if let Some(name) = &node.name {
            self.bind(name, value);
        }
        let swap = if self.order_matters(&node.operands) {
            self.open(&format!("for {value}_swap in 0..1 + usize::from({context}.opcode({value}).is_commutative())"));
            format!("{value}_swap")
        } else {
            "0".into()
        };
        for (position, operand) in node.operands.iter().enumerate() {
            if !matches!(operand, Pattern::Any) {
                self.code += &format!("let {value}_{position} = {context}.operand({value}, {position} ^ {swap}); ");
                self.pattern(operand, &format!("{value}_{position}"));
            }
        }
    }

    /// Constants always stand on the right, and two fresh names match either way round.
    fn order_matters(&self, operands: &[Pattern]) -> bool {
        let is_fresh = |pattern: &Pattern| matches!(pattern, Pattern::Variable { name, .. } if !self.names.contains(&name.as_str()));
        match operands {
            [_, Pattern::Constant { .. } | Pattern::Literal(_)] => false,
            [left, right] => !(is_fresh(left) && is_fresh(right)),
            _ => false,
        }
    }

    fn check_type(&mut self, ty: Option<&str>, value: &str) {
        if let Some(ty) = ty {
            self.open(&format!("if {}.has_type({value}, {ty})", self.context));
        }
    }

    fn bind(&mut self, name: &'a str, value: &str) {
        if self.names.contains(&name) {
            self.open(&format!("if {name} == {value}"));
        } else {
            self.names.push(name);
            self.open("");
            self.code += &format!("let {name} = {value}; ");
        }
    }
}
