//! Expands a rule with lists of names into one rule for each position in the lists.
//!
//! ```text
//! twice: Shl|Srl(x, 1) => SLLI|SRLI(x, 1)      twice: Shl(x, 1) => SLLI(x, 1)
//!                                              twice: Srl(x, 1) => SRLI(x, 1)
//! ```

use proc_macro2::{Group, TokenStream, TokenTree};

use crate::expression::{is_capitalised, is_punctuation};

/// The rules that `rule` stands for. A shorter list starts again from its first name.
pub fn expand(rule: &TokenStream) -> Vec<TokenStream> {
    let mut longest_list = 1;
    let mut rules = Vec::new();
    while rules.len() < longest_list {
        rules.push(choose(rule.clone(), rules.len(), &mut longest_list));
    }
    rules
}

/// Keeps the name at position `choice` of each list.
fn choose(stream: TokenStream, choice: usize, longest_list: &mut usize) -> TokenStream {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut chosen = Vec::new();
    let mut rest = &tokens[..];
    while let Some(first) = rest.first() {
        let names = list_length(rest);
        *longest_list = names.max(*longest_list);
        if let TokenTree::Group(group) = first {
            let mut copy =
                Group::new(group.delimiter(), choose(group.stream(), choice, longest_list));
            copy.set_span(group.span());
            chosen.push(copy.into());
        } else {
            chosen.push(rest[2 * (choice % names)].clone());
        }
        rest = &rest[2 * names - 1..];
    }
    chosen.into_iter().collect()
}

/// How many names the list at the start of `tokens` has. Any other token counts as a list of one.
fn list_length(tokens: &[TokenTree]) -> usize {
    if !is_capitalised(&tokens[0]) {
        return 1;
    }
    let continues_list =
        |pair: &&[TokenTree]| is_punctuation(&pair[0], '|') && is_capitalised(&pair[1]);
    1 + tokens[1..].chunks_exact(2).take_while(continues_list).count()
}
