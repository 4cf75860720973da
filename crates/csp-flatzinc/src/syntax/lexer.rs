//! The tokens of FlatZinc's text form.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Name,
    Int(i64),
    /// An integer that does not fit 64 bits.
    Huge,
    Float,
    Text,
    /// `..`
    Range,
    /// `::`
    Annotation,
    Symbol(u8),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

const IS_IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    #[inline]
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    #[inline]
    fn skip(&mut self, accepts: impl Fn(u8) -> bool) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += rest.iter().position(|&byte| !accepts(byte)).unwrap_or(rest.len());
    }

    #[inline]
    pub(super) fn next(&mut self) -> Token<'a> {
        loop {
            let start = self.at;
            let kind = match self.peek(0) {
                b' ' | b'\t' | b'\r' | b'\n' | b'\x0c' => {
                    self.at += 1;
                    continue;
                }
                b'%' => {
                    self.skip(|byte| byte != b'\n');
                    continue;
                }
                b'/' if self.peek(1) == b'*' => {
                    self.at =
                        self.text[start + 2..].find("*/").map_or(self.text.len(), |end| start + end + 4);
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                    self.skip(|byte| IS_IN_NAME[usize::from(byte)]);
                    Kind::Name
                }
                b'0'..=b'9' => self.number(),
                b'-' | b'+' if self.peek(1).is_ascii_digit() => self.number(),
                b'-' | b'+' if self.text[start + 1..].starts_with("infinity") => {
                    self.at += 1 + "infinity".len();
                    Kind::Name
                }
                b'"' => self.string(),
                double @ (b'.' | b':') if self.peek(1) == double => {
                    self.at += 2;
                    if double == b'.' { Kind::Range } else { Kind::Annotation }
                }
                // An error at the end belongs to the last line that has anything on it.
                _ if start == self.text.len() => {
                    return Token { kind: Kind::End, text: &self.text[self.text.trim_end().len()..][..0] };
                }
                symbol => {
                    self.at += 1;
                    self.skip(|byte| byte & 0xc0 == 0x80);
                    Kind::Symbol(symbol)
                }
            };
            return Token { kind, text: &self.text[start..self.at] };
        }
    }

    fn number(&mut self) -> Kind {
        let sign = if self.peek(0) == b'-' { -1 } else { 1 };
        self.at += usize::from(!self.peek(0).is_ascii_digit());
        let radix = match [self.peek(0), self.peek(1)] {
            [b'0', b'x'] if self.peek(2).is_ascii_hexdigit() => 16,
            [b'0', b'o'] if self.peek(2).is_ascii_digit() => 8,
            _ => 10,
        };
        self.at += if radix == 10 { 0 } else { 2 };
        let mut value = Some(0i64);
        while let Some(digit) = char::from(self.peek(0)).to_digit(radix) {
            value =
                value.and_then(|value| value.checked_mul(radix.into())?.checked_add(sign * i64::from(digit)));
            self.at += 1;
        }
        let end = self.at;
        if self.peek(0) == b'.' && self.peek(1).is_ascii_digit() {
            self.at += 1;
            self.skip(|byte| byte.is_ascii_digit());
        }
        let signed = usize::from(matches!(self.peek(1), b'+' | b'-'));
        if matches!(self.peek(0), b'e' | b'E') && self.peek(1 + signed).is_ascii_digit() {
            self.at += 1 + signed;
            self.skip(|byte| byte.is_ascii_digit());
        }
        if self.at > end { Kind::Float } else { value.map_or(Kind::Huge, Kind::Int) }
    }

    fn string(&mut self) -> Kind {
        self.at += 1;
        loop {
            self.skip(|byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            match (self.peek(0), self.peek(1)) {
                (b'\\', b'"' | b'\\') => self.at += 2,
                (b'\\', _) => self.at += 1,
                (b'"', _) => break,
                _ => return Kind::Symbol(b'"'),
            }
        }
        self.at += 1;
        Kind::Text
    }
}
