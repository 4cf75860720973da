//! FlatZinc's text form, in one pass that copies no names. Reading is most of the time on many benchmarks.

use csp_core::ValueSet;
use csp_problem::spelling::excerpt;
use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexer, Token};
use super::{
    Call, DEEPEST_NESTING, FloatDomain, List, NO_SET_VARIABLES, Printed, Program, Value, strength_of,
};
use crate::Error;

/// An array that is declared without its elements may take the file to this many variables.
const MOST_IMPLIED_VARIABLES: i64 = 10_000_000;

pub(crate) fn parse(text: &str) -> Result<Program<'_>, Error> {
    let mut lexer = Lexer::new(text);
    let token = lexer.next();
    let program = Program { text, ..Program::default() };
    let mut parser =
        Parser { lexer, token, program, names: FxHashMap::default(), pending: Vec::new(), depth: 0 };
    parser.items().map_err(|error| *error)?;
    Ok(parser.program)
}

/// The furthest integer, if `word` names an infinity.
fn infinity(word: &str) -> Option<i64> {
    match word {
        "infinity" | "+infinity" => Some(i64::MAX),
        "-infinity" => Some(i64::MIN),
        _ => None,
    }
}

/// Boxed, to keep the common result small.
type Parsed<T> = Result<T, Box<Error>>;

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    program: Program<'a>,
    names: FxHashMap<&'a str, Value>,
    /// The elements of the lists that are still open.
    pending: Vec<Value>,
    /// How deep inside an annotation the parser is. There, an unknown name is no error.
    depth: usize,
}

#[derive(Default)]
struct Type {
    is_variable: bool,
    is_boolean: bool,
    domain: Option<ValueSet>,
    is_float: bool,
    float_domain: Option<FloatDomain>,
}

impl Type {
    fn declare<'a>(&self, program: &mut Program<'a>, name: &'a str, same_as: Option<Value>) -> Option<Value> {
        match self.is_float {
            true => program.declare_float(name, self.float_domain.as_ref(), same_as),
            false => program.declare(name, self.domain.as_ref(), same_as),
        }
    }
}

impl<'a> Parser<'a> {
    #[inline]
    fn advance(&mut self) -> Token<'a> {
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    #[inline]
    fn accept(&mut self, kind: Kind) -> bool {
        let is_there = self.token.kind == kind;
        if is_there {
            self.advance();
        }
        is_there
    }

    fn accept_word(&mut self, word: &str) -> bool {
        self.token.text == word && self.accept(Kind::Name)
    }

    #[cold]
    fn fail<T>(&self, at: &str, message: impl Into<String>) -> Parsed<T> {
        Err(Box::new(self.program.error(at, message)))
    }

    #[cold]
    fn expected<T>(&self, wanted: &str) -> Parsed<T> {
        let is_last = self.program.text[self.program.span(self.token.text).end..].trim_start().is_empty()
            && self.token.text != ";";
        let message = match self.token.kind {
            _ if is_last => format!("the file ends where {wanted} belongs; it may have been cut off"),
            Kind::Huge => "this number does not fit 64 bits".to_owned(),
            _ => format!("expected {wanted}, found {:?}", excerpt(self.token.text)),
        };
        self.fail(self.token.text, message)
    }

    #[inline]
    fn expect(&mut self, symbol: u8) -> Parsed<()> {
        if self.accept(Kind::Symbol(symbol)) {
            Ok(())
        } else {
            self.expected(&format!("`{}`", char::from(symbol)))
        }
    }

    fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.accept_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    fn name(&mut self) -> Parsed<&'a str> {
        if self.token.kind == Kind::Name { Ok(self.advance().text) } else { self.expected("a name") }
    }

    fn int(&mut self) -> Parsed<i64> {
        let Kind::Int(value) = self.token.kind else { return self.expected("an integer") };
        self.advance();
        Ok(value)
    }

    /// An end of a range.
    fn end(&mut self) -> Parsed<i64> {
        let Some(end) = infinity(self.token.text) else { return self.int() };
        self.advance();
        Ok(end)
    }

    fn items(&mut self) -> Parsed<()> {
        loop {
            match self.token.text {
                "constraint" => self.constraint()?,
                "predicate" => {
                    while !matches!(self.token.kind, Kind::Symbol(b';') | Kind::End) {
                        self.advance();
                    }
                }
                "solve" => break,
                "" => return self.expected("the solve item"),
                _ => self.declaration()?,
            }
            self.expect(b';')?;
        }
        self.advance();
        while self.accept(Kind::Annotation) {
            let annotation = self.annotation()?;
            self.program.search.push(annotation);
        }
        let is_maximized = self.token.text == "maximize";
        if self.accept_word("minimize") || self.accept_word("maximize") {
            let (at, objective) = (self.token.text, self.value()?);
            if !matches!(objective, Value::Int(_) | Value::Float(_) | Value::Var(_)) {
                return self.fail(at, "the objective must be a number or a variable");
            }
            self.program.objective = Some((objective, is_maximized));
        } else if !self.accept_word("satisfy") {
            return self.expected("`satisfy`, `minimize` or `maximize`");
        }
        self.expect(b';')?;
        if self.token.kind == Kind::End { Ok(()) } else { self.expected("nothing after the solve item") }
    }

    fn constraint(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.name()?;
        self.expect(b'(')?;
        let (arguments, mut strength) = (self.list(b')')?, None);
        while self.accept(Kind::Annotation) {
            strength = strength_of(self.token.text).or(strength);
            self.skip_annotation()?;
        }
        self.program.constraints.push((Call { name, arguments }, strength));
        Ok(())
    }

    fn declaration(&mut self) -> Parsed<()> {
        let length = self.accept_word("array").then(|| self.array_length()).transpose()?;
        let kind = self.element_type()?;
        self.expect(b':')?;
        let name = self.name()?;
        let (mut is_printed, mut index_sets) = (false, None);
        while self.accept(Kind::Annotation) {
            is_printed |= matches!(self.token.text, "output_var" | "output_array");
            if self.token.text != "output_array" {
                self.skip_annotation()?;
            } else if let Value::Call(call) = self.annotation()? {
                index_sets = self.program.list(self.program.calls[call as usize].arguments).first().copied();
            }
        }
        let given = self.accept(Kind::Symbol(b'=')).then(|| self.value()).transpose()?;
        let room = MOST_IMPLIED_VARIABLES - self.program.variables.len() as i64;
        if given.is_none() && length.is_some_and(|length| length > room) {
            return self.fail(
                name,
                format!("this array takes the model past the limit of {MOST_IMPLIED_VARIABLES} variables"),
            );
        }
        let Some(value) = self.define(name, &kind, length, given) else {
            return self.fail(
                name,
                format!("the value of {} is missing, or does not fit its type and length", excerpt(name)),
            );
        };
        if self.names.insert(name, value).is_some() {
            return self.fail(name, format!("{} is declared twice", excerpt(name)));
        }
        self.program.outputs.extend(is_printed.then_some(Printed {
            name,
            label: name.into(),
            value,
            index_sets,
            is_boolean: kind.is_boolean,
            scale: None,
        }));
        Ok(())
    }

    fn define(
        &mut self,
        name: &'a str,
        kind: &Type,
        length: Option<i64>,
        given: Option<Value>,
    ) -> Option<Value> {
        let (program, has_domain) = (&mut self.program, kind.domain.is_some() || kind.float_domain.is_some());
        match (length, given) {
            (None, Some(Value::Array(_))) => None,
            (None, _) if kind.is_variable => kind.declare(program, name, given),
            (None, _) => given,
            (Some(length), Some(Value::Array(list))) if program.list(list).len() as i64 == length => {
                for at in (0..length as usize).filter(|_| kind.is_variable && has_domain) {
                    kind.declare(program, name, Some(program.list(list)[at]))?;
                }
                given
            }
            (Some(length), None) if kind.is_variable => {
                let elements: Vec<Value> =
                    (0..length).filter_map(|_| kind.declare(program, name, None)).collect();
                Some(Value::Array(program.add_list(elements)))
            }
            _ => None,
        }
    }

    fn array_length(&mut self) -> Parsed<i64> {
        self.expect(b'[')?;
        if !self.accept(Kind::Int(1)) || !self.accept(Kind::Range) {
            return self.expected("an index set `1..n`");
        }
        let length = self.int()?;
        self.expect(b']')?;
        self.expect_word("of").map(|()| length.max(0))
    }

    fn element_type(&mut self) -> Parsed<Type> {
        let is_variable = self.accept_word("var");
        let (at, mut kind) = (self.token.text, Type { is_variable, ..Type::default() });
        match at {
            "float" => kind.is_float = self.accept(Kind::Name),
            _ if self.token.kind == Kind::Float
                || (at == "{" || infinity(at).is_some()) && self.after_float_set().is_some() =>
            {
                (kind.is_float, kind.float_domain) = (true, Some(self.float_set()?))
            }
            "set" if is_variable => return self.fail(at, NO_SET_VARIABLES),
            "set" => {
                self.advance();
                self.expect_word("of")?;
                if !self.accept_word("int") {
                    self.set()?;
                }
            }
            "int" => _ = self.advance(),
            "bool" => (kind.is_boolean, kind.domain) = (self.accept(Kind::Name), Some((0..=1).into())),
            _ if matches!(self.token.kind, Kind::Int(_) | Kind::Symbol(b'{')) || infinity(at).is_some() => {
                kind.domain = Some(self.set()?)
            }
            _ => {
                return self.expected(if is_variable {
                    "a type"
                } else {
                    "a declaration, a constraint or the solve item"
                });
            }
        }
        Ok(kind)
    }

    fn set(&mut self) -> Parsed<ValueSet> {
        let first = self.simple_set()?;
        self.union_with(first)
    }

    /// MiniZinc writes a set with holes and without an end as a union of ranges.
    fn union_with(&mut self, first: ValueSet) -> Parsed<ValueSet> {
        if self.token.text != "union" {
            return Ok(first);
        }
        let mut ranges: Vec<_> = first.ranges().collect();
        while self.accept_word("union") {
            ranges.extend(self.simple_set()?.ranges());
        }
        Ok(ValueSet::from_ranges(ranges))
    }

    fn simple_set(&mut self) -> Parsed<ValueSet> {
        if !self.accept(Kind::Symbol(b'{')) {
            let low = self.end()?;
            return if self.accept(Kind::Range) {
                Ok((low..=self.end()?).into())
            } else {
                self.expected("`..`")
            };
        }
        let mut ranges = Vec::new();
        while !self.accept(Kind::Symbol(b'}')) {
            let low = self.end()?;
            ranges.push(low..=if self.accept(Kind::Range) { self.end()? } else { low });
            if self.token.kind != Kind::Symbol(b'}') {
                self.expect(b',')?;
            }
        }
        Ok(ValueSet::from_ranges(ranges))
    }

    fn float_set(&mut self) -> Parsed<FloatDomain> {
        let mut ranges = Vec::new();
        loop {
            let is_listed = self.accept(Kind::Symbol(b'{'));
            loop {
                let low = self.float()?;
                ranges.push(low..=if self.accept(Kind::Range) { self.float()? } else { low });
                if !(is_listed && self.accept(Kind::Symbol(b','))) {
                    break;
                }
            }
            if is_listed {
                self.expect(b'}')?;
            }
            if !self.accept_word("union") {
                return Ok(ranges);
            }
        }
    }

    fn float(&mut self) -> Parsed<f64> {
        let Some(value) = self.token.text.parse().ok().filter(|value: &f64| !value.is_nan()) else {
            return self.expected("a number");
        };
        self.advance();
        Ok(value)
    }

    /// Values up to `closer`.
    fn list(&mut self, closer: u8) -> Parsed<List> {
        let start = self.pending.len();
        while !self.accept(Kind::Symbol(closer)) {
            let value = if closer == b']' && self.depth == 0 { self.element()? } else { self.value()? };
            self.pending.push(value);
            if !self.accept(Kind::Symbol(b',')) && self.token.kind != Kind::Symbol(closer) {
                return self.expected(&format!("`,` or `{}`", char::from(closer)));
            }
        }
        Ok(self.program.add_list(self.pending.drain(start..)))
    }

    fn value(&mut self) -> Parsed<Value> {
        if !self.accept(Kind::Symbol(b'[')) {
            return self.element();
        }
        if self.depth == 0 { self.list(b']') } else { self.nested(|parser| parser.list(b']')) }
            .map(Value::Array)
    }

    /// Any value but an array literal.
    #[inline]
    fn element(&mut self) -> Parsed<Value> {
        // No annotation that csp follows has a set of floats.
        if self.depth > 0
            && let Some(after) = self.after_float_set()
        {
            (self.lexer, self.token) = after;
            return Ok(Value::Text);
        }
        match self.token.kind {
            Kind::Int(low) => {
                self.advance();
                if !self.accept(Kind::Range) {
                    return Ok(Value::Int(low));
                }
                let high = self.end()?;
                self.union_with((low..=high).into()).map(|set| self.program.add_set(set))
            }
            Kind::Name if self.token.text.starts_with('-') => self.set().map(|set| self.program.add_set(set)),
            Kind::Name => self.named(),
            Kind::Symbol(b'{') => self.set().map(|set| self.program.add_set(set)),
            Kind::Float => {
                self.program.has_floats |= self.depth == 0;
                self.float().map(Value::Float)
            }
            Kind::Text if self.depth > 0 => Ok((self.advance(), Value::Text).1),
            _ => self.expected("a value"),
        }
    }

    /// What follows a range or a set of floats, if that is what comes.
    fn after_float_set(&self) -> Option<(Lexer<'a>, Token<'a>)> {
        let (mut lexer, mut token) = (self.lexer.clone(), self.token);
        let (mut length, mut open, mut has_float) = (0, false, false);
        loop {
            match token.kind {
                Kind::Float => has_float = true,
                Kind::Symbol(brace @ (b'{' | b'}')) => open = brace == b'{',
                Kind::Symbol(b',') if open => {}
                Kind::Range | Kind::Int(_) => {}
                _ if token.text == "union" || infinity(token.text).is_some() => {}
                _ => break,
            }
            (token, length) = (lexer.next(), length + 1);
        }
        (has_float && length > 1).then_some((lexer, token))
    }

    fn named(&mut self) -> Parsed<Value> {
        let name = self.advance().text;
        if self.depth > 0 && self.accept(Kind::Symbol(b'(')) {
            let arguments = self.nested(|parser| parser.list(b')'))?;
            return Ok(self.program.add_call(name, arguments));
        }
        match (self.names.get(name).copied(), name) {
            (Some(Value::Array(list)), _) if self.accept(Kind::Symbol(b'[')) => {
                let (at, index) = (self.token.text, self.int()?);
                self.expect(b']')?;
                let element = usize::try_from(index)
                    .ok()
                    .and_then(|index| self.program.list(list).get(index.checked_sub(1)?));
                element.map_or_else(
                    || self.fail(at, format!("{} has no element {index}", excerpt(name))),
                    |&value| Ok(value),
                )
            }
            (Some(value), _) => Ok(value),
            (None, "true" | "false") => Ok(Value::Int((name == "true").into())),
            (None, _) if self.depth > 0 => Ok(self.program.add_call(name, List::default())),
            (None, _) if self.token.kind == Kind::End => self.expected("the rest of this item"),
            (None, _) => self.fail(name, format!("{} is not declared", excerpt(name))),
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == DEEPEST_NESTING {
            return self
                .fail(self.token.text, format!("annotations may nest at most {DEEPEST_NESTING} deep"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn annotation(&mut self) -> Parsed<Value> {
        self.nested(Self::value)
    }

    /// Passes over an annotation that has no bearing on solving, without looking up its names.
    fn skip_annotation(&mut self) -> Parsed<()> {
        if !self.accept(Kind::Text) {
            self.name()?;
        }
        let mut open = usize::from(self.accept(Kind::Symbol(b'(')));
        while open > 0 {
            match self.token.kind {
                Kind::Symbol(b'(') => open += 1,
                Kind::Symbol(b')') => open -= 1,
                Kind::Symbol(b';') | Kind::End => return self.expected("`)`"),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }
}
