//! Reads a formula, by recursive descent.

use csp_problem::ReadError;
use csp_problem::spelling::{excerpt, nearest, same_name};

use super::{Expr, FEATURES, Feature};

/// This bounds the depth of the recursion, here and when the formula is computed.
const MOST_TERMS: usize = 200;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: [(&str, Unary); 4] =
    [("abs", f64::abs), ("sqrt", f64::sqrt), ("log", f64::ln), ("exp", f64::exp)];
const BINARY: [(&str, Binary); 2] = [("min", f64::min), ("max", f64::max)];
/// Loosest first.
const OPERATORS: [[(char, Binary); 2]; 2] =
    [[('+', |a, b| a + b), ('-', |a, b| a - b)], [('*', |a, b| a * b), ('/', |a, b| a / b)]];

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    terms: usize,
    used: Vec<Feature>,
}

/// The formula, and the features that it uses.
pub(super) fn parse(text: &str) -> Result<(Expr, Vec<Feature>), ReadError> {
    let mut parser = Parser { text, rest: text.trim_start(), terms: 0, used: Vec::new() };
    let expr = parser.operation(0)?;
    if parser.rest.is_empty() { Ok((expr, parser.used)) } else { Err(parser.expected("an operator")) }
}

impl<'a> Parser<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.starts_with(symbol) && !self.take(1).is_empty()
    }

    fn expected(&self, what: &str) -> ReadError {
        let next = &self.rest[..self.rest.chars().next().map_or(0, char::len_utf8)];
        ReadError::at(self.text, next, format!("the formula needs {what} here"))
    }

    /// An expression, and the `symbol` that ends it.
    fn until(&mut self, symbol: char) -> Result<Expr, ReadError> {
        let expr = self.operation(0)?;
        if self.eat(symbol) { Ok(expr) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn operation(&mut self, level: usize) -> Result<Expr, ReadError> {
        let Some(operators) = OPERATORS.get(level) else { return self.factor() };
        let mut left = self.operation(level + 1)?;
        while let Some(&(_, function)) = operators.iter().find(|(symbol, _)| self.eat(*symbol)) {
            left = Expr::Binary(function, Box::new([left, self.operation(level + 1)?]));
        }
        Ok(left)
    }

    fn factor(&mut self) -> Result<Expr, ReadError> {
        self.terms += 1;
        if self.terms > MOST_TERMS {
            return Err(self.expected(&format!("to end within {MOST_TERMS} terms, so before")));
        }
        if self.eat('-') {
            return Ok(Expr::Unary(|value| -value, Box::new(self.factor()?)));
        }
        let base = if self.eat('(') { self.until(')')? } else { self.word()? };
        Ok(if self.eat('^') { Expr::Binary(f64::powf, Box::new([base, self.factor()?])) } else { base })
    }

    fn word(&mut self) -> Result<Expr, ReadError> {
        let (rest, is_number) = (self.rest, self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.'));
        let continues = |&(at, c): &(usize, char)| {
            let is_exponent_sign = is_number && matches!(c, '+' | '-') && rest[..at].ends_with(['e', 'E']);
            c.is_alphanumeric() || matches!(c, '_' | '.') || is_exponent_sign
        };
        let word = match rest.char_indices().find(|letter| !continues(letter)).map_or(rest.len(), |end| end.0)
        {
            0 => return Err(self.expected("a number, a feature such as `size`, or `(`")),
            length => self.take(length),
        };
        if is_number {
            let fault = |_| ReadError::at(self.text, word, format!("{:?} is not a number", excerpt(word)));
            return word.parse().map(Expr::Number).map_err(fault);
        }
        if self.eat('(') {
            return self.call(word);
        }
        let Some(&(_, feature, _)) = FEATURES.iter().find(|entry| same_name(entry.0, word)) else {
            return Err(self.unknown("feature", word, &FEATURES.map(|entry| entry.0)));
        };
        if !self.used.contains(&feature) {
            self.used.push(feature);
        }
        Ok(Expr::Feature(feature))
    }

    fn call(&mut self, name: &str) -> Result<Expr, ReadError> {
        if let Some(&(_, function)) = UNARY.iter().find(|entry| same_name(entry.0, name)) {
            Ok(Expr::Unary(function, Box::new(self.until(')')?)))
        } else if let Some(&(_, function)) = BINARY.iter().find(|entry| same_name(entry.0, name)) {
            Ok(Expr::Binary(function, Box::new([self.until(',')?, self.until(')')?])))
        } else {
            let names = [&UNARY.map(|entry| entry.0)[..], &BINARY.map(|entry| entry.0)].concat();
            Err(self.unknown("function", name, &names))
        }
    }

    fn unknown(&self, noun: &str, word: &str, names: &[&str]) -> ReadError {
        let advice = match nearest(word, names.iter().copied()) {
            Some(name) => format!("did you mean \"{name}\"?"),
            None => format!("expected one of: {}", names.join(", ")),
        };
        ReadError::at(self.text, word, format!("unknown {noun} {:?}; {advice}", excerpt(word)))
    }
}
