//! Turns the guard or the result of a rule into plain Rust.
//!
//! ```text
//! ADDI(x, k + 1)      context.apply(ADDI, &[context.argument(x), context.argument(k + 1)])
//! ```

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};

/// `tokens`, with each `Name(a, b)` turned into a call of `context.apply`.
pub fn rewrite(tokens: &[TokenTree], context: &Ident) -> TokenStream {
    let mut code = TokenStream::new();
    let mut position = 0;
    while let Some(token) = tokens.get(position) {
        let follows_path = position > 0 && is_punctuation(&tokens[position - 1], ':');
        position += 1;
        if let Some(TokenTree::Group(arguments)) = tokens.get(position)
            && arguments.delimiter() == Delimiter::Parenthesis
            && is_constructor(token)
            && !follows_path
        {
            code.extend(application(token, arguments, context));
            position += 1;
        } else if let TokenTree::Group(group) = token {
            let mut copy = Group::new(group.delimiter(), rewrite(&contents(group), context));
            copy.set_span(group.span());
            copy.to_tokens(&mut code);
        } else {
            token.to_tokens(&mut code);
        }
    }
    code
}

fn application(name: &TokenTree, arguments: &Group, context: &Ident) -> TokenStream {
    let mut operands = Vec::new();
    for argument in contents(arguments).split(|token| is_punctuation(token, ',')) {
        if let Some(first) = argument.first() {
            let value = rewrite(argument, context);
            operands.push(quote_spanned!(first.span()=> #context.argument(#value)));
        }
    }
    quote_spanned!(name.span()=> #context.apply(#name, &[#(#operands),*]))
}

fn contents(group: &Group) -> Vec<TokenTree> {
    group.stream().into_iter().collect()
}

/// Whether `name` stands for a node or an instruction.
fn is_constructor(name: &TokenTree) -> bool {
    is_capitalised(name) && name.to_string() != "Some"
}

pub fn is_capitalised(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(name) if name.to_string().starts_with(char::is_uppercase))
}

pub fn is_punctuation(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punctuation) if punctuation.as_char() == character)
}

/// The first instruction that a result names.
pub fn first_instruction(tokens: &[TokenTree]) -> Option<Ident> {
    for (position, token) in tokens.iter().enumerate() {
        let follows_path = position > 0 && is_punctuation(&tokens[position - 1], ':');
        let found = match token {
            // A block emits several, of which none is the one that matters.
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => None,
            TokenTree::Group(group) => first_instruction(&Vec::from_iter(group.stream())),
            TokenTree::Ident(name) if !follows_path && is_instruction(&name.to_string()) => {
                Some(name.clone())
            }
            _ => None,
        };
        if found.is_some() {
            return found;
        }
    }
    None
}

/// Instructions are spelt as `ADDI` or `A2_addi`, unlike nodes (`Add`) and types (`I32`).
fn is_instruction(name: &str) -> bool {
    let mut letters = name.chars();
    let is_capitalised = letters.next().is_some_and(char::is_uppercase);
    let is_type = name.len() > 1 && letters.all(|letter| letter.is_ascii_digit());
    is_capitalised && !is_type && (name.contains('_') || !name.contains(char::is_lowercase))
}
