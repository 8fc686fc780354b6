//! Cuts the source into words, numbers, strings and signs, each with its line.

pub struct Tokens<'a> {
    rest: &'a str,
    /// That of the next token.
    pub line: u32,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut tokens = Self { rest: source, line: 1 };
        tokens.advance(0);
        tokens
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let length = match self.rest.chars().next() {
            Some('"') => self.rest[1..].find('"').map(|end| end + 2),
            Some('.') if self.rest.starts_with("...") => Some(3),
            Some(first) if !is_in_word(first) => Some(first.len_utf8()),
            _ => self.rest.find(|c| !is_in_word(c)),
        };
        &self.rest[..length.unwrap_or(self.rest.len())]
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.advance(token.len());
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.take() == token
    }

    pub fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}`")) }
    }

    /// Whether a list has another item. It takes the comma before that, or else `close`.
    pub fn has_item(&mut self, close: &str) -> bool {
        self.eat(",");
        !self.eat(close) && !self.rest.is_empty()
    }

    fn advance(&mut self, length: usize) {
        let rest = self.rest[length..].trim_start();
        self.line += self.rest[..self.rest.len() - rest.len()].matches('\n').count() as u32;
        self.rest = rest;
    }
}
