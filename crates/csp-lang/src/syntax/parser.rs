//! Recursive descent, with a method for each level of precedence, loosest first.

use std::rc::Rc;

use csp_problem::spelling::excerpt;

use csp_expr::Relation;

use super::lexer::{Token, next_token};
use super::{Clause, Expr, Form, Operator};
use crate::error::{Result, Span};
use crate::{Error, MAX_NESTING, Text};

/// The longest expression, in bytes. Its tree takes some forty times as much.
const LONGEST_EXPRESSION: usize = 10 << 20;

const COMPARISONS: [(&str, Relation); 6] = [
    ("==", Relation::Equal),
    ("!=", Relation::NotEqual),
    ("<", Relation::Less),
    ("<=", Relation::AtMost),
    (">", Relation::Greater),
    (">=", Relation::AtLeast),
];

pub(crate) fn parse(source: &Text) -> Result<Expr> {
    let mut parser = Parser::new(source)?;
    let expr = parser.expression()?;
    parser.finish(expr, "an operator")
}

/// The `for` of a family of rules: `p in person`, and then more loops after a comma or `for`, or an `if`.
pub(crate) fn parse_loops(source: &Text) -> Result<Vec<Clause>> {
    let mut parser = Parser::new(source)?;
    let mut clauses = vec![parser.for_clause()?];
    while clauses.len() <= MAX_NESTING {
        clauses.extend(parser.clauses()?);
        if !parser.eat(",")? {
            break;
        }
        clauses.push(parser.for_clause()?);
    }
    parser.finish(clauses, "`for` or `if`")
}

/// The left side of a definition: `name`, or `name(a, b)`.
pub(crate) fn parse_head(source: &Text) -> Result<(Rc<str>, Vec<Rc<str>>)> {
    let mut parser = Parser::new(source)?;
    let name = parser.name()?;
    let parameters = if parser.eat("(")? { parser.separated(")", Parser::name)? } else { Vec::new() };
    if let Some(at) = (0..parameters.len()).find(|&at| parameters[..at].contains(&parameters[at])) {
        return Err(source.whole().error(format!("two arguments are called `{}`", excerpt(&parameters[at]))));
    }
    parser.finish((name, parameters), "`(`")
}

struct Parser<'a> {
    source: &'a Text,
    token: Token<'a>,
    span: Span,
    /// That of the token before.
    last: Span,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(source: &'a Text) -> Result<Self> {
        if source.text.len() > LONGEST_EXPRESSION {
            return Err(source.whole().error("an expression may be at most 10 MB long"));
        }
        let (token, span) = next_token(source, 0)?;
        Ok(Self { source, token, span, last: span, depth: 0 })
    }

    fn advance(&mut self) -> Result<()> {
        self.last = self.span;
        (self.token, self.span) = next_token(self.source, self.span.end)?;
        Ok(())
    }

    fn eat(&mut self, sign: &'static str) -> Result<bool> {
        let is_there = self.token == Token::Sign(sign);
        if is_there { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn expect(&mut self, sign: &'static str) -> Result<()> {
        if self.eat(sign)? { Ok(()) } else { Err(self.unexpected(&format!("`{sign}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Error {
        self.span.error(match self.token {
            Token::End => format!("expected {wanted}, but the text ends"),
            _ => format!(
                "expected {wanted}, not `{}`",
                excerpt(&self.source.text[self.span.start..self.span.end])
            ),
        })
    }

    fn finish<T>(&self, parsed: T, wanted: &str) -> Result<T> {
        match self.token {
            Token::End => Ok(parsed),
            Token::Sign("for") => Err(self.unexpected(wanted).with_hint("write all([... for i in ...])")),
            _ => Err(self.unexpected(wanted)),
        }
    }

    fn since(&self, start: Span, form: Form) -> Expr {
        Expr { form, span: start.to(self.last) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > MAX_NESTING {
            return Err(self.span.error(format!("expressions may nest at most {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn name(&mut self) -> Result<Rc<str>> {
        let Token::Name(name) = self.token else { return Err(self.unexpected("a name")) };
        self.advance().map(|()| name.into())
    }

    /// Items with commas between them, and the closing bracket.
    fn separated<T>(&mut self, close: &'static str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close)? {
            items.push(item(self)?);
            if !self.eat(",")? && self.token != Token::Sign(close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    fn chain(
        &mut self,
        sign: &'static str,
        operand: fn(&mut Self) -> Result<Expr>,
        form: fn(Vec<Expr>) -> Form,
    ) -> Result<Expr> {
        let (start, first) = (self.span, operand(self)?);
        if self.token != Token::Sign(sign) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(sign)? {
            operands.push(operand(self)?);
        }
        Ok(self.since(start, form(operands)))
    }

    fn expression(&mut self) -> Result<Expr> {
        self.nested(|parser| parser.chain("->", Self::disjunction, Form::Implies))
    }

    fn disjunction(&mut self) -> Result<Expr> {
        self.chain("or", |parser| parser.chain("and", Self::negation, Form::And), Form::Or)
    }

    fn negation(&mut self) -> Result<Expr> {
        let start = self.span;
        if !self.eat("not")? {
            return self.comparison();
        }
        let inner = self.nested(Self::negation)?;
        Ok(self.since(start, Form::Not(inner.into())))
    }

    fn comparison(&mut self) -> Result<Expr> {
        let comparison =
            |token| COMPARISONS.iter().find(|(sign, _)| token == Token::Sign(sign)).map(|pair| pair.1);
        let (start, left) = (self.span, self.join()?);
        let form = if let Some(comparison) = comparison(self.token) {
            self.advance()?;
            Form::Compare(comparison, [left, self.range()?].into())
        } else if self.eat("in")? {
            Form::In([left, self.join()?].into())
        } else if self.eat("not")? {
            self.expect("in")?;
            let form = Form::In([left, self.join()?].into());
            Form::Not(self.since(start, form).into())
        } else {
            return Ok(left);
        };
        if comparison(self.token).is_some() || self.token == Token::Sign("in") {
            return Err(self
                .span
                .error("comparisons can't be chained")
                .with_hint("join two with `and`: a < b and b < c"));
        }
        Ok(self.since(start, form))
    }

    fn join(&mut self) -> Result<Expr> {
        self.chain("++", Self::range, Form::Join)
    }

    fn range(&mut self) -> Result<Expr> {
        let (start, low) = (self.span, self.sum()?);
        if !self.eat("..")? {
            return Ok(low);
        }
        let high = self.sum()?;
        Ok(self.since(start, Form::Range([low, high].into())))
    }

    fn arithmetic(
        &mut self,
        operators: &[(&'static str, Operator)],
        operand: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let (start, first, mut rest) = (self.span, operand(self)?, Vec::new());
        while let Some(&(_, operator)) = operators.iter().find(|(sign, _)| self.token == Token::Sign(sign)) {
            self.advance()?;
            rest.push((operator, operand(self)?));
        }
        Ok(if rest.is_empty() { first } else { self.since(start, Form::Arithmetic(first.into(), rest)) })
    }

    fn sum(&mut self) -> Result<Expr> {
        self.arithmetic(&[("+", Operator::Plus), ("-", Operator::Minus)], Self::product)
    }

    fn product(&mut self) -> Result<Expr> {
        self.arithmetic(
            &[("*", Operator::Times), ("/", Operator::Divide), ("%", Operator::Remainder)],
            Self::signed,
        )
    }

    fn signed(&mut self) -> Result<Expr> {
        let start = self.span;
        if !self.eat("-")? {
            return self.indexed();
        }
        let inner = self.nested(Self::signed)?;
        Ok(self.since(start, Form::Negative(inner.into())))
    }

    fn indexed(&mut self) -> Result<Expr> {
        let (start, mut list) = (self.span, self.primary()?);
        for _ in 0..MAX_NESTING {
            let mut indices = Vec::new();
            while self.eat("[")? {
                indices.push(self.expression()?);
                if self.token == Token::Sign(",") {
                    return Err(self.unexpected("`]`").with_hint("each index has its own brackets: g[r][c]"));
                }
                self.expect("]")?;
            }
            if !indices.is_empty() {
                list = self.since(start, Form::Index(list.into(), indices));
            }
            if !self.eat(".")? {
                break;
            }
            // A column may be called `for`.
            let key = match self.token {
                Token::Sign(word) if word.starts_with(char::is_alphabetic) => {
                    self.advance().map(|()| word.into())?
                }
                _ => self.name()?,
            };
            list = self.since(start, Form::Field(list.into(), key));
        }
        Ok(list)
    }

    fn primary(&mut self) -> Result<Expr> {
        let (start, token) = (self.span, self.token);
        if matches!(token, Token::End)
            || matches!(token, Token::Sign(sign) if !["(", "[", "if", "true", "false"].contains(&sign))
        {
            return Err(self.unexpected("a number, a name or a list"));
        }
        self.advance()?;
        let form = match token {
            Token::Number(number) => Form::Number(number),
            Token::Decimal(number) => Form::Decimal(number),
            Token::Sign("if") => self.if_else()?,
            Token::Character(character) => Form::Character(character),
            Token::Name(name) if self.eat("(")? => {
                Form::Call(name.into(), self.separated(")", Self::argument)?)
            }
            Token::Name(name) => Form::Name(name.into()),
            Token::Sign("(") => {
                let inner = self.expression()?;
                return self.expect(")").map(|()| inner);
            }
            Token::Sign("[") => self.list()?,
            _ => Form::Truth(token == Token::Sign("true")),
        };
        Ok(self.since(start, form))
    }

    /// `then` and `else` are words only here, so they stay free as names.
    fn if_else(&mut self) -> Result<Form> {
        let test = self.expression()?;
        let mut branch = |word: &str| {
            if self.token != Token::Name(word) {
                return Err(self.unexpected(&format!("`{word}`")).with_hint("write if a then b else c"));
            }
            self.advance().and_then(|()| self.expression())
        };
        Ok(Form::IfElse([test, branch("then")?, branch("else")?].into()))
    }

    /// As in Python, a comprehension that is an argument needs no brackets of its own.
    fn argument(&mut self) -> Result<Rc<Expr>> {
        let (start, first) = (self.span, self.expression()?);
        if self.token != Token::Sign("for") {
            return Ok(first.into());
        }
        let form = self.comprehension(first)?;
        Ok(self.since(start, form).into())
    }

    fn list(&mut self) -> Result<Form> {
        if self.eat("]")? {
            return Ok(Form::List(Vec::new()));
        }
        let first = self.expression()?;
        if self.token == Token::Sign("for") {
            let form = self.comprehension(first)?;
            return self.expect("]").map(|()| form);
        }
        if !self.eat(",")? && self.token != Token::Sign("]") {
            return Err(self.unexpected("`,`, `for` or `]`"));
        }
        Ok(Form::List([first].into_iter().chain(self.separated("]", Self::expression)?).collect()))
    }

    fn comprehension(&mut self, body: Expr) -> Result<Form> {
        Ok(Form::Comprehension(body.into(), self.clauses()?))
    }

    fn clauses(&mut self) -> Result<Vec<Clause>> {
        let mut clauses = Vec::new();
        loop {
            if clauses.len() > MAX_NESTING {
                return Err(self.span.error(format!("a comprehension may have at most {MAX_NESTING} parts")));
            } else if self.eat("for")? {
                clauses.push(self.for_clause()?);
            } else if self.eat("if")? {
                clauses.push(Clause::If(self.expression()?));
            } else {
                return Ok(clauses);
            }
        }
    }

    fn for_clause(&mut self) -> Result<Clause> {
        let mut names = vec![self.name()?];
        while names.len() < MAX_NESTING && self.eat(",")? {
            names.push(self.name()?);
        }
        self.expect("in")?;
        Ok(Clause::For(names, self.expression()?))
    }
}
