//! The macro in which seldag's rewrite rules and selection patterns are written.
//!
//! ```text
//! rules! { context, node;
//!     multiply_add: Add:I32(a, Mul(x, y)) => M2_maci(a, x, y);
//!     shift_twice:  Shl|Srl(Shl|Srl(x, #a), #b) if a + b < bits => Shl|Srl(x, a + b);
//! }
//! ```
//!
//! The rules become one `match` on the opcode of `node`, with no tables and no interpreter. Those
//! for one opcode are tried in order. The first that applies returns
//! `Some(context.fire(name, result))`; if none does, the macro's value is `None`. The name is the
//! rule's label and its first instruction, or else its root: `multiply_add.M2_maci`.
//!
//! | pattern | matches |
//! |---|---|
//! | `x`, `x:TYPE`, `_` | any value; a name used twice must be the same value |
//! | `#k`, `0`, `-1` | an integer constant, sign-extended to `i64` |
//! | `Add(x, y)`, `Add:TYPE(x, y)` | a node with no other user, either way round if it commutes |
//! | `SetCC[Eq](x, y)` | the same, with a Rust pattern for the opcode's fields |
//! | `&Add(x, y)` | a node that may have other users, or stand in another block |
//! | `x @ Add(..)` | the same, giving it a name |
//!
//! Guard and result are Rust, except that `Name(a, b)`, with a capital and no path, builds a node
//! or an instruction through `context.apply`. In a rule with lists of capitalised names such as
//! `Shl|Srl`, the lists go in step.
//!
//! Every token keeps its place in the source, so an error in a pattern, a guard or a result points
//! at the token at fault.

mod alternatives;
mod expression;
mod generate;
mod names;
mod parse;

use proc_macro::TokenStream;

/// Compiles a list of rules; see the [crate's documentation](crate).
#[proc_macro]
pub fn rules(input: TokenStream) -> TokenStream {
    match syn::parse::<parse::RuleSet>(input) {
        Ok(rule_set) => generate::matcher(&rule_set).into(),
        Err(error) => error.into_compile_error().into(),
    }
}
