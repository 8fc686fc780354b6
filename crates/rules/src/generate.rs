//! Writes the Rust that matches a rule set: nested `if`s, with a loop of two trips where operands
//! may commute.
//!
//! ```text
//! double: Add(x, x) => Shl(x, 1)      if let Opcode::Add = context.opcode(node) {
//!                                         let x = context.operand(node, 0);
//!                                         if x == context.operand(node, 1) {
//!                                             return Some(context.fire("double.Add", ...));
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::names;
use crate::parse::{NodePattern, Pattern, Rule, RuleSet};

/// How many operands of the root have their opcodes read once for all rules. Most rules fail on
/// those.
const FILTERED_OPERANDS: usize = 3;

/// The rules whose roots have one opcode.
struct OpcodeArm<'a> {
    opcode: &'a Ident,
    rules: TokenStream,
    /// Whether some rule asks for the opcode of each filtered operand.
    is_filtered: [bool; FILTERED_OPERANDS],
}

pub fn matcher(rule_set: &RuleSet) -> TokenStream {
    let RuleSet { context, node, rules } = rule_set;
    let mut arms: Vec<OpcodeArm> = Vec::new();
    for (rule, name) in rules.iter().zip(names::of(rules)) {
        let opcode = &rule.root.opcode;
        let index = arms.iter().position(|arm| arm.opcode == opcode).unwrap_or(arms.len());
        if index == arms.len() {
            arms.push(OpcodeArm {
                opcode,
                rules: TokenStream::new(),
                is_filtered: Default::default(),
            });
        }
        let mut writer = RuleWriter { context, steps: Vec::new(), bound: Vec::new() };
        writer.filter(&rule.root, &mut arms[index].is_filtered);
        writer.node(&rule.root, node);
        arms[index].rules.extend(writer.finish(rule, &name));
    }
    let arms = arms.iter().map(|arm| write_arm(arm, context, node));
    quote!({
        #[allow(clippy::all, unused_parens, unused_braces)]
        match #context.opcode(#node) {
            #(#arms)*
            _ => {}
        }
        None
    })
}

fn write_arm(arm: &OpcodeArm, context: &Ident, node: &Ident) -> TokenStream {
    let OpcodeArm { opcode, rules, is_filtered } = arm;
    let mut reads = TokenStream::new();
    for position in (0..FILTERED_OPERANDS).filter(|&position| is_filtered[position]) {
        let variable = operand_opcode(position);
        reads.extend(quote!(let #variable = #context.operand_opcode(#node, #position);));
    }
    quote!(Opcode::#opcode { .. } => { #reads #rules })
}

fn operand_opcode(position: usize) -> Ident {
    format_ident!("opcode_of_operand_{position}", span = Span::mixed_site())
}

/// A variable of the macro's own, which no rule can name.
fn derived(value: &Ident, suffix: impl std::fmt::Display) -> Ident {
    Ident::new(&format!("{value}_{suffix}"), Span::mixed_site())
}

/// One step of a match. All later steps lie inside it.
enum MatchStep {
    /// An `if` or a `for`, without its block.
    Enter(TokenStream),
    Statement(TokenStream),
}

struct RuleWriter<'a> {
    context: &'a Ident,
    steps: Vec<MatchStep>,
    /// The names that the pattern has bound so far.
    bound: Vec<&'a Ident>,
}

impl<'a> RuleWriter<'a> {
    fn finish(mut self, rule: &Rule, text: &str) -> TokenStream {
        let Rule { name, guard, result, .. } = rule;
        let context = self.context;
        if let Some(guard) = guard {
            self.require(guard.clone());
        }
        // With the rule's own span, `fire` can tell which line it is called from.
        let mut code = quote_spanned!(name.span()=> return Some(#context.fire(#text, #result)););
        for step in self.steps.iter().rev() {
            code = match step {
                MatchStep::Enter(head) => quote!(#head { #code }),
                MatchStep::Statement(statement) => quote!(#statement #code),
            };
        }
        quote!({ #code })
    }

    fn require(&mut self, condition: TokenStream) {
        self.steps.push(MatchStep::Enter(quote!(if #condition)));
    }

    fn assign(&mut self, variable: &Ident, value: TokenStream) {
        self.steps.push(MatchStep::Statement(quote!(let #variable = #value;)));
    }

    /// Tests the opcodes of the root's first operands, and notes in `is_filtered` which ones that
    /// reads.
    fn filter(&mut self, root: &NodePattern, is_filtered: &mut [bool; FILTERED_OPERANDS]) {
        for (position, operand) in root.operands.iter().enumerate().take(FILTERED_OPERANDS) {
            let wanted = match operand {
                // The filter looks through a copy from another block, so it never sees this opcode.
                Pattern::Node(node) if node.opcode == "CopyFromReg" => continue,
                Pattern::Node(NodePattern { opcode, .. }) => quote!(Opcode::#opcode { .. }),
                Pattern::Constant { .. } | Pattern::Literal(_) => {
                    quote!(Opcode::Constant(_) | Opcode::WideConstant(_))
                }
                Pattern::Any | Pattern::Variable { .. } => continue,
            };
            let places =
                if self.order_matters(&root.operands) { 0..=1 } else { position..=position };
            is_filtered[places.clone()].fill(true);
            let opcodes = places.map(operand_opcode);
            self.require(quote!(#(matches!(#opcodes, #wanted))||*));
        }
    }

    fn pattern(&mut self, pattern: &'a Pattern, value: &Ident) {
        let context = self.context;
        match pattern {
            Pattern::Any => {}
            Pattern::Variable { name, ty } => {
                self.check_type(ty.as_ref(), value);
                self.bind(name, value);
            }
            Pattern::Constant { name } => {
                let constant = derived(value, "constant");
                self.require(quote!(let Some(#constant) = #context.constant_of(#value)));
                self.bind(name, &constant);
            }
            Pattern::Literal(literal) => {
                self.require(quote!(#context.constant_of(#value) == Some(#literal)))
            }
            Pattern::Node(node) if node.may_be_shared => {
                self.assign(value, quote!(#context.definition(#value)));
                self.node(node, value);
            }
            Pattern::Node(node) => {
                self.require(quote!(#context.has_one_use(#value)));
                self.node(node, value);
            }
        }
    }

    fn node(&mut self, node: &'a NodePattern, value: &Ident) {
        let context = self.context;
        let opcode = &node.opcode;
        let fields = match &node.fields {
            Some(fields) => quote!((#fields)),
            None => quote!({ .. }),
        };
        self.require(quote!(let Opcode::#opcode #fields = #context.opcode(#value)));
        self.check_type(node.ty.as_ref(), value);
        if let Some(name) = &node.name {
            self.bind(name, value);
        }
        let mut exchange = TokenStream::new();
        if self.order_matters(&node.operands) {
            let swap = derived(value, "swap");
            let orders = quote!(1 + usize::from(#context.opcode(#value).is_commutative()));
            self.steps.push(MatchStep::Enter(quote!(for #swap in 0..#orders)));
            exchange = quote!(^ #swap);
        }
        for (position, pattern) in node.operands.iter().enumerate() {
            if !matches!(pattern, Pattern::Any) {
                let operand = derived(value, position);
                self.assign(&operand, quote!(#context.operand(#value, #position #exchange)));
                self.pattern(pattern, &operand);
            }
        }
    }

    /// Whether a commutative node must be tried both ways round. It need not be if the right
    /// operand is a constant, since constants always stand there, or if both operands are new
    /// names.
    fn order_matters(&self, operands: &[Pattern]) -> bool {
        let is_fresh = |pattern: &Pattern| match pattern {
            Pattern::Variable { name, .. } => !self.bound.contains(&name),
            _ => false,
        };
        match operands {
            [_, Pattern::Constant { .. } | Pattern::Literal(_)] => false,
            [left, right] => !(is_fresh(left) && is_fresh(right)),
            _ => false,
        }
    }

    fn check_type(&mut self, ty: Option<&Ident>, value: &Ident) {
        let context = self.context;
        if let Some(ty) = ty {
            self.require(quote!(#context.has_type(#value, #ty)));
        }
    }

    /// A name that is bound already must stand for the same value.
    fn bind(&mut self, name: &'a Ident, value: &Ident) {
        if self.bound.contains(&name) {
            self.require(quote!(#name == #value));
        } else {
            self.bound.push(name);
            self.assign(name, quote!(#value));
        }
    }
}
