//! Reads a rule set. Guards and results stay tokens, for the Rust compiler to check.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream, Parser};
use syn::token::{Bracket, Paren};
use syn::{LitInt, Result, Token, bracketed, parenthesized};

use crate::{alternatives, expression};

/// `context, node; rule; rule; ...`
pub struct RuleSet {
    pub context: Ident,
    pub node: Ident,
    pub rules: Vec<Rule>,
}

/// `name: root if guard => result`
pub struct Rule {
    pub name: Ident,
    pub root: NodePattern,
    pub guard: Option<TokenStream>,
    pub result: TokenStream,
    /// The first one that the result names.
    pub instruction: Option<Ident>,
}

pub enum Pattern {
    /// `_`
    Any,
    /// `name` or `name:TYPE`
    Variable {
        name: Ident,
        ty: Option<Ident>,
    },
    /// `#name`
    Constant {
        name: Ident,
    },
    /// `-1`
    Literal(TokenStream),
    Node(NodePattern),
}

/// `name @ &Opcode[fields]:TYPE(operands)`
pub struct NodePattern {
    pub name: Option<Ident>,
    pub may_be_shared: bool,
    pub opcode: Ident,
    pub fields: Option<TokenStream>,
    pub ty: Option<Ident>,
    pub operands: Vec<Pattern>,
}

impl Parse for RuleSet {
    fn parse(input: ParseStream) -> Result<Self> {
        let context: Ident = input.parse()?;
        input.parse::<Token![,]>()?;
        let node = input.parse()?;
        input.parse::<Token![;]>()?;
        let mut rules = Vec::new();
        while !input.is_empty() {
            let line = tokens_until(input, |rest| rest.peek(Token![;]))?;
            input.parse::<Option<Token![;]>>()?;
            for tokens in alternatives::expand(&line.into_iter().collect()) {
                let parser = |input: ParseStream| parse_rule(input, &context);
                rules.push(parser.parse2(tokens)?);
            }
        }
        Ok(Self { context, node, rules })
    }
}

fn parse_rule(input: ParseStream, context: &Ident) -> Result<Rule> {
    let name: Ident = input.parse()?;
    input.parse::<Token![:]>()?;
    let root = input.parse()?;
    let mut guard = None;
    if input.parse::<Option<Token![if]>>()?.is_some() {
        let tokens = tokens_until(input, |rest| rest.peek(Token![=>]))?;
        guard = Some(expression::rewrite(&tokens, context));
    }
    if input.is_empty() {
        return Err(syn::Error::new(name.span(), "this rule has no `=>`"));
    }
    let arrow: Token![=>] = input.parse()?;
    let result = tokens_until(input, |_| false)?;
    if result.is_empty() {
        return Err(syn::Error::new_spanned(arrow, "expected a result after `=>`"));
    }
    let instruction = expression::first_instruction(&result);
    Ok(Rule { name, root, guard, result: expression::rewrite(&result, context), instruction })
}

/// The tokens up to the first place that `is_end` accepts, or all of them.
fn tokens_until(input: ParseStream, is_end: fn(ParseStream) -> bool) -> Result<Vec<TokenTree>> {
    let mut tokens = Vec::new();
    while !input.is_empty() && !is_end(input) {
        tokens.push(input.parse()?);
    }
    Ok(tokens)
}

impl Parse for Pattern {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.parse::<Option<Token![_]>>()?.is_some() {
            return Ok(Self::Any);
        }
        if input.parse::<Option<Token![#]>>()?.is_some() {
            return Ok(Self::Constant { name: input.parse()? });
        }
        if input.peek(Token![-]) || input.peek(LitInt) {
            let sign: Option<Token![-]> = input.parse()?;
            let number: LitInt = input.parse()?;
            return Ok(Self::Literal(quote!(#sign #number)));
        }
        if is_node(input) {
            return Ok(Self::Node(input.parse()?));
        }
        let name =
            input.parse().map_err(|error| syn::Error::new(error.span(), "expected a pattern"))?;
        Ok(Self::Variable { name, ty: parse_type(input)? })
    }
}

/// Whether the next operand is a node, which alone has operands of its own.
fn is_node(input: ParseStream) -> bool {
    let ahead = input.fork();
    _ = tokens_until(&ahead, |rest| rest.peek(Token![,]) || rest.peek(Paren));
    ahead.peek(Paren)
}

fn parse_type(input: ParseStream) -> Result<Option<Ident>> {
    match input.parse::<Option<Token![:]>>()? {
        Some(_) => Ok(Some(input.parse()?)),
        None => Ok(None),
    }
}

impl Parse for NodePattern {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut name = None;
        if input.peek2(Token![@]) {
            name = Some(input.parse()?);
            input.parse::<Token![@]>()?;
        }
        let may_be_shared = input.parse::<Option<Token![&]>>()?.is_some();
        let opcode = input.parse()?;
        let mut fields = None;
        if input.peek(Bracket) {
            let inside;
            bracketed!(inside in input);
            fields = Some(inside.parse()?);
        }
        let ty = parse_type(input)?;
        let inside;
        parenthesized!(inside in input);
        Ok(Self { name, may_be_shared, opcode, fields, ty, operands: parse_operands(&inside)? })
    }
}

/// Patterns between commas. The last may be `..`, which only tells the reader that more operands
/// follow.
fn parse_operands(input: ParseStream) -> Result<Vec<Pattern>> {
    let mut operands = Vec::new();
    while !input.is_empty() && input.parse::<Option<Token![..]>>()?.is_none() {
        operands.push(input.parse()?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(operands)
}

#[cfg(test)]
mod tests {
    use super::RuleSet;

    /// The message for `rule`, and the text that it points at.
    fn error(rule: &str) -> (String, String) {
        let Err(error) =
            syn::parse_str::<RuleSet>(&format!("s, node; fine: Add(x, 0) => x; {rule};"))
        else {
            panic!("`{rule}` is accepted");
        };
        (error.to_string(), error.span().source_text().unwrap_or_default())
    }

    #[test]
    fn an_error_points_at_the_token_at_fault() {
        assert_eq!(error("a: Add(x y) => x"), ("expected `,`".into(), "y".into()));
        assert_eq!(error("a: Add(x, Mul(y, *)) => x"), ("expected a pattern".into(), "*".into()));
        assert_eq!(error("a: Add(x, #1) => x"), ("expected identifier".into(), "1".into()));
        assert_eq!(error("a: Add(x, y) when x => y"), ("expected `=>`".into(), "when".into()));
        assert_eq!(
            error("lacking: Add(x, y) if x == y"),
            ("this rule has no `=>`".into(), "lacking".into())
        );
    }
}
