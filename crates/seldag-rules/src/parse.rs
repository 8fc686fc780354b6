//! Turns the tokens of a rule set into patterns, and its guards and results into Rust text.

use proc_macro::{Delimiter, Group, Spacing, TokenStream, TokenTree};

pub struct RuleSet {
    pub context: String,
    pub node: String,
    pub rules: Vec<Rule>,
}

pub struct Rule {
    pub name: String,
    pub root: NodePattern,
    pub guard: String,
    pub result: String,
}

pub enum Pattern {
    Any,
    Variable { name: String, ty: Option<String> },
    Constant { name: String },
    Literal(String),
    Node(NodePattern),
}

pub struct NodePattern {
    pub name: Option<String>,
    pub opcode: String,
    pub fields: Option<String>,
    pub ty: Option<String>,
    pub may_be_shared: bool,
    pub operands: Vec<Pattern>,
}

type Parsed<T> = Result<T, String>;

pub fn rule_set(input: TokenStream) -> Parsed<RuleSet> {
    let tokens: Vec<TokenTree> = input.into_iter().collect();
    let mut lines = split(&tokens, ';');
    let Some([context, _, node]) = lines.next() else { return Err("expected `context, node;` first".into()) };
    let (context, node) = (context.to_string(), node.to_string());
    let mut rules = Vec::new();
    for line in lines {
        let (mut choice, mut choices) = (0, 1);
        while choice < choices {
            let chosen = choose(line, choice, &mut choices);
            rules.push(rule(&chosen, &context).map_err(|message| format!("rule `{}`: {message}", line[0]))?);
            choice += 1;
        }
    }
    Ok(RuleSet { context, node, rules })
}

/// Keeps name number `choice` of each list `A|B|C`, and notes in `choices` how long the lists are.
fn choose(tokens: &[TokenTree], choice: usize, choices: &mut usize) -> Vec<TokenTree> {
    let mut chosen = Vec::new();
    let mut rest = tokens;
    while let Some(first) = rest.first() {
        let continues = |pair: &&[TokenTree]| is_capitalised(first) && is(&pair[0], '|') && is_capitalised(&pair[1]);
        let others = rest[1..].chunks_exact(2).take_while(continues).count();
        *choices = (*choices).max(others + 1);
        chosen.push(match first {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), choose(&contents(group), choice, choices).into_iter().collect()).into()
            }
            _ => rest[2 * (choice % (others + 1))].clone(),
        });
        rest = &rest[2 * others + 1..];
    }
    chosen
}

fn rule(tokens: &[TokenTree], context: &str) -> Parsed<Rule> {
    let arrow = tokens.windows(2).position(|pair| is(&pair[0], '=') && is(&pair[1], '>')).ok_or("expected `=>`")?;
    let [name, _colon, left @ ..] = &tokens[..arrow] else { return Err("expected a name and a pattern".into()) };
    let (left, guard) = match left.iter().position(|token| token.to_string() == "if") {
        Some(at) => (&left[..at], expression(&left[at + 1..], context)),
        None => (left, "true".into()),
    };
    let root = node_pattern(left)?;
    Ok(Rule { name: name.to_string(), root, guard, result: expression(&tokens[arrow + 2..], context) })
}

fn pattern(tokens: &[TokenTree]) -> Parsed<Pattern> {
    Ok(match tokens {
        [name] if name.to_string() == "_" => Pattern::Any,
        [.., TokenTree::Literal(_)] => Pattern::Literal(text(tokens)),
        [hash, name] if is(hash, '#') => Pattern::Constant { name: name.to_string() },
        [name] => Pattern::Variable { name: name.to_string(), ty: None },
        [name, colon, ty] if is(colon, ':') => Pattern::Variable { name: name.to_string(), ty: Some(ty.to_string()) },
        _ => Pattern::Node(node_pattern(tokens)?),
    })
}

fn node_pattern(tokens: &[TokenTree]) -> Parsed<NodePattern> {
    let (name, tokens) = match tokens {
        [name, at, rest @ ..] if is(at, '@') => (Some(name.to_string()), rest),
        _ => (None, tokens),
    };
    let may_be_shared = tokens.first().is_some_and(|first| is(first, '&'));
    let [opcode, details @ .., TokenTree::Group(operands)] = &tokens[usize::from(may_be_shared)..] else {
        return Err(format!("`{}` is not a pattern", text(tokens)));
    };
    let (fields, details) = match details {
        [TokenTree::Group(fields), rest @ ..] => (Some(fields.stream().to_string()), rest),
        _ => (None, details),
    };
    let operands = contents(operands);
    let operands = split(&operands, ',').filter(|operand| !is(&operand[0], '.')).map(pattern).collect::<Parsed<_>>()?;
    let ty = details.get(1).map(TokenTree::to_string);
    Ok(NodePattern { name, opcode: opcode.to_string(), fields, ty, may_be_shared, operands })
}

/// Rust text, with each `Name(a, b)` turned into a call of `context.apply`.
fn expression(tokens: &[TokenTree], context: &str) -> String {
    let mut code = String::new();
    let mut rest = tokens;
    while let Some((first, tail)) = rest.split_first() {
        rest = tail;
        match (first, tail) {
            (_, [TokenTree::Group(arguments), tail @ ..])
                if arguments.delimiter() == Delimiter::Parenthesis && builds(first) && !code.ends_with(": ") =>
            {
                let argument = |tokens| format!("{context}.argument({}), ", expression(tokens, context));
                let arguments = contents(arguments);
                code += &format!(
                    "{context}.apply({first}, &[{}])",
                    split(&arguments, ',').map(argument).collect::<String>()
                );
                rest = tail;
            }
            (TokenTree::Group(group), _) => {
                let inner = expression(&contents(group), context).parse().expect("brackets stay balanced");
                code += &Group::new(group.delimiter(), inner).to_string();
            }
            (TokenTree::Punct(punct), _) if punct.spacing() == Spacing::Joint => code.push(punct.as_char()),
            _ => code += &format!("{first} "),
        }
    }
    code
}

fn split(tokens: &[TokenTree], separator: char) -> impl Iterator<Item = &[TokenTree]> {
    tokens.split(move |token| is(token, separator)).filter(|piece| !piece.is_empty())
}

fn contents(group: &Group) -> Vec<TokenTree> {
    group.stream().into_iter().collect()
}

fn text(tokens: &[TokenTree]) -> String {
    tokens.iter().cloned().collect::<TokenStream>().to_string()
}

fn is(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

fn builds(name: &TokenTree) -> bool {
    is_capitalised(name) && name.to_string() != "Some"
}

fn is_capitalised(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(name) if name.to_string().starts_with(char::is_uppercase))
}
