//! Tokens.

use csp_problem::Fraction;
use csp_problem::spelling::excerpt;

use crate::Text;
use crate::error::{Result, Span};

const KEYWORDS: [&str; 8] = ["and", "or", "not", "in", "for", "if", "true", "false"];
/// Longest first.
const SIGNS: [&str; 20] = [
    "++", "->", "==", "!=", "<=", ">=", "..", ".", "<", ">", "+", "-", "*", "/", "%", "(", ")", "[", "]", ",",
];
/// Habits from other languages, longest first, and what to write instead.
const HABITS: [(&str, &str); 14] = [
    ("<->", "compare the two conditions with `==`, each in brackets"),
    ("..=", "write `..`, which includes both ends"),
    ("&&", "write `and`"),
    ("/\\", "write `and`"),
    ("||", "write `or`"),
    ("\\/", "write `or`"),
    ("=>", "write `->`, or `>=`"),
    ("<>", "write `!=`"),
    ("**", "write pow(base, exponent)"),
    ("//", "write `/`, which truncates"),
    ("^", "write pow(base, exponent)"),
    ("=", "write `==`"),
    ("!", "write `not`"),
    ("{", "lists are written in `[` and `]`"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Number(i64),
    Decimal(Fraction),
    Character(char),
    Name(&'a str),
    /// An operator, a bracket or a keyword.
    Sign(&'static str),
    End,
}

fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether a rule can use `text` as a name.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric())
        && text.chars().all(continues_name)
        && !KEYWORDS.contains(&text)
}

/// The first token at or after byte `from`.
pub(super) fn next_token(source: &Text, from: usize) -> Result<(Token<'_>, Span)> {
    let rest = source.text[from..].trim_start();
    let start = source.text.len() - rest.len();
    let span = |length: usize| Span { origin: source.origin, start, end: start + length };
    let word = &rest[..rest.find(|c| !continues_name(c)).unwrap_or(rest.len())];
    let Some(first) = rest.chars().next() else {
        return Ok((Token::End, Span { start: from, end: from, ..span(0) }));
    };
    if first.is_numeric() {
        let after = rest[word.len()..].strip_prefix('.');
        if let Some(after) = after.filter(|after| after.starts_with(|c: char| c.is_ascii_digit())) {
            let length = word.len() + 1 + after.find(|c| !continues_name(c)).unwrap_or(after.len());
            let number = Fraction::parse(&rest[..length].replace('_', ""));
            let number =
                number.ok_or_else(|| span(length).error("this is no number, or has more than 18 digits"))?;
            return Ok((Token::Decimal(number), span(length)));
        }
        return match word.replace('_', "").parse() {
            Ok(number) => Ok((Token::Number(number), span(word.len()))),
            Err(_) if word.bytes().all(|c| c.is_ascii_digit() || c == b'_') => {
                Err(span(word.len()).error("this number does not fit in 64 bits"))
            }
            Err(_) => Err(span(word.len())
                .error(format!("`{}` is neither a number nor a name", excerpt(word)))
                .with_hint("a product needs its `*`")),
        };
    }
    if !word.is_empty() {
        let keyword = KEYWORDS.iter().find(|&&keyword| keyword == word);
        return Ok((keyword.map_or(Token::Name(word), |keyword| Token::Sign(keyword)), span(word.len())));
    }
    if first == '`' {
        let (name, _) =
            rest[1..].split_once('`').ok_or_else(|| span(1).error("this name has no closing backtick"))?;
        return Ok((Token::Name(name), span(name.len() + 2)));
    }
    if first == '\'' {
        return match rest.chars().skip(1).take(3).collect::<Vec<_>>()[..] {
            ['\\', c @ ('\'' | '\\'), '\''] => Ok((Token::Character(c), span(4))),
            [c, '\'', ..] => Ok((Token::Character(c), span(2 + c.len_utf8()))),
            _ => Err(span(1)
                .error("quotes hold exactly one character, as in 'a'")
                .with_hint("a name needs none; one with spaces goes in backticks")),
        };
    }
    let sign = SIGNS.into_iter().find(|sign| rest.starts_with(sign));
    let habit =
        HABITS.iter().find(|(habit, _)| rest.starts_with(habit) && habit.len() > sign.map_or(0, str::len));
    match (habit, sign) {
        (Some((habit, cure)), _) => {
            Err(span(habit.len()).error(format!("there is no `{habit}` here")).with_hint(cure))
        }
        (None, Some(sign)) => Ok((Token::Sign(sign), span(sign.len()))),
        (None, None) => Err(span(first.len_utf8()).error(format!("unexpected character {first:?}"))),
    }
}
