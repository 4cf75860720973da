//! Parameters that are long lists of numbers. As a TOML tree they would take a hundred times their size, so the parser
//! is not shown their items, which are read straight from the text when they are wanted.

use std::ops::Range;

use csp_lang::Data;
use csp_problem::Fraction;
use csp_problem::spelling::same_name;
use toml::Value;
use toml_parser::Source;
use toml_parser::lexer::{Token, TokenKind};

use super::Key;

/// In bytes.
const SHORTEST: usize = 1000;
const DEEPEST: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct LongList {
    pub(super) key: Key,
    /// From its first bracket to its last.
    span: Range<usize>,
}

/// What a list of numbers can be read as.
pub(super) trait Numbers: Sized {
    fn whole(number: i64) -> Self;
    fn decimal(number: f64) -> Option<Self>;
    fn list(items: std::vec::Drain<Self>) -> Self;
}

/// Only checks the list.
impl Numbers for () {
    fn whole(_: i64) {}

    fn decimal(number: f64) -> Option<()> {
        Data::decimal(number).map(drop)
    }

    fn list(_: std::vec::Drain<()>) {}
}

impl Numbers for Value {
    fn whole(number: i64) -> Self {
        number.into()
    }

    fn decimal(number: f64) -> Option<Self> {
        Some(number.into())
    }

    fn list(items: std::vec::Drain<Self>) -> Self {
        Self::Array(items.collect())
    }
}

impl Numbers for Data {
    fn whole(number: i64) -> Self {
        Self::Number(number)
    }

    fn decimal(number: f64) -> Option<Self> {
        Fraction::parse(&number.to_string()).map(Self::Decimal)
    }

    fn list(items: std::vec::Drain<Self>) -> Self {
        items.collect()
    }
}

fn span(token: Token) -> Range<usize> {
    token.span().start()..token.span().end()
}

fn number<T: Numbers>(text: &str) -> Option<T> {
    if !text.starts_with(['0', '+', '-'])
        && let Ok(whole) = text.parse()
    {
        return Some(T::whole(whole));
    }
    match text.parse().ok()? {
        Value::Integer(whole) => Some(T::whole(whole)),
        Value::Float(decimal) => T::decimal(decimal),
        _ => None,
    }
}

/// The list that `text` starts with, and its length in bytes, if it is valid and holds only numbers and such lists.
fn read<T: Numbers>(text: &str) -> Option<(T, usize)> {
    let mut tokens = Source::new(text).lex().peekable();
    let (mut items, mut starts, mut follows_item) = (Vec::new(), Vec::new(), false);
    while let Some(token) = tokens.next() {
        follows_item = match token.kind() {
            TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comment => continue,
            TokenKind::Comma if follows_item => false,
            TokenKind::LeftSquareBracket if !follows_item && starts.len() < DEEPEST => {
                starts.push(items.len());
                false
            }
            TokenKind::RightSquareBracket => {
                let list = T::list(items.drain(starts.pop()?..));
                if starts.is_empty() {
                    return Some((list, span(token).end));
                }
                items.push(list);
                true
            }
            TokenKind::Atom if !follows_item => {
                let is_part = |next: &Token| matches!(next.kind(), TokenKind::Atom | TokenKind::Dot);
                let last = std::iter::from_fn(|| tokens.next_if(is_part)).last().unwrap_or(token);
                items.push(number(&text[span(token).start..span(last).end])?);
                true
            }
            _ => return None,
        };
    }
    None
}

impl LongList {
    /// Those of a file. Anything unusual, and so every fault, is left to the parser.
    pub(super) fn all_in(text: &str) -> Vec<Self> {
        use TokenKind::{
            Atom, Equals, LeftCurlyBracket, LeftSquareBracket, RightCurlyBracket, RightSquareBracket,
        };
        let (mut lists, mut table, mut depth) = (Vec::new(), None, 0usize);
        // The first tokens of the line, or of the lines that one entry spans.
        let mut line: Vec<(TokenKind, &str)> = Vec::new();
        for token in Source::new(text).lex() {
            match token.kind() {
                TokenKind::Whitespace | TokenKind::Comment => continue,
                TokenKind::Newline if depth == 0 => {
                    line.clear();
                    continue;
                }
                LeftSquareBracket | LeftCurlyBracket => depth += 1,
                RightSquareBracket | RightCurlyBracket => depth = depth.saturating_sub(1),
                _ => {}
            }
            if line.len() == 3 {
                continue;
            }
            line.push((token.kind(), &text[span(token)]));
            match (&line[..], table) {
                (&[(LeftSquareBracket, _), (Atom, name), (RightSquareBracket, _)], _) => {
                    table = same_name(name, "parameters").then_some(name);
                }
                ([(LeftSquareBracket, _)], _) => table = None,
                (&[(Atom, name), (Equals, _), (LeftSquareBracket, _)], Some(table)) => {
                    let start = span(token).start;
                    if let Some(((), length @ SHORTEST..)) = read(&text[start..]) {
                        lists.push(Self {
                            key: Key::default().child(table).child(name),
                            span: start..start + length,
                        });
                    }
                }
                _ => {}
            }
        }
        lists
    }

    /// `text` with spaces for the items of `lists`, so that all else keeps its place.
    pub(super) fn hide(lists: &[Self], text: &str) -> String {
        let mut brief = String::with_capacity(text.len());
        for Self { span, .. } in lists {
            brief.push_str(&text[brief.len()..=span.start]);
            brief.extend(std::iter::repeat_n(' ', span.len() - 2));
        }
        brief.push_str(&text[brief.len()..]);
        brief
    }

    /// Its items, from the `text` that it was found in.
    pub(super) fn read<T: Numbers>(&self, text: &str) -> T {
        read(&text[self.span.clone()]).expect("it was checked when it was found").0
    }
}
