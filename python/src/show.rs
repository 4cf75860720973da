//! Expressions as Python would write them, for `repr`, for errors, and as the names of rules that have none.

use std::fmt::{self, Write};

use crate::node::{Form, Node, Operator};

/// About how many characters of an expression are shown.
const ROOM: usize = 200;
const DEEPEST: usize = 30;

impl Operator {
    /// Its symbol, and how tightly it binds in Python.
    fn written(self) -> (&'static str, u8) {
        match self {
            Self::Compare(symbol) => (symbol, 1),
            Self::Or => ("|", 2),
            Self::Xor => ("^", 3),
            Self::And => ("&", 4),
            Self::Plus => ("+", 5),
            Self::Minus => ("-", 5),
            Self::Times => ("*", 6),
            Self::Divide => ("/", 6),
            Self::FloorDivide => ("//", 6),
            Self::Modulo => ("%", 6),
            Self::Power => ("**", 8),
            Self::Implies => ("implies", ATOMIC),
        }
    }
}

const UNARY: u8 = 7;
const ATOMIC: u8 = 9;

impl Node {
    fn binding(&self) -> u8 {
        match self.form {
            Form::Infix(operator) => operator.written().1,
            Form::Negative | Form::Not | Form::Whole(..0) => UNARY,
            _ => ATOMIC,
        }
    }

    /// Writes it, in brackets unless it binds at least as tightly as `least`.
    fn write(&self, least: u8, depth: usize, out: &mut String) -> fmt::Result {
        if depth > DEEPEST {
            return out.write_str("...");
        }
        let (binding, depth) = (self.binding(), depth + 1);
        let list = |open: &str, separator: &str, close: &str, least: [u8; 2], out: &mut String| {
            out.push_str(open);
            for (at, part) in self.parts.iter().enumerate() {
                out.push_str(if at == 0 { "" } else { separator });
                if out.len() > ROOM {
                    out.push_str("...");
                    break;
                }
                part.write(least[at.min(1)], depth, out)?;
            }
            out.write_str(close)
        };
        let (open, close) = if binding < least { ("(", ")") } else { ("", "") };
        out.push_str(open);
        match &self.form {
            Form::Whole(number) => write!(out, "{number}"),
            Form::Decimal(number) => write!(out, "{number}"),
            Form::Truth(truth) => out.write_str(if *truth { "True" } else { "False" }),
            Form::Var(x, array) => {
                let (mut rest, mut size) = (x.index() - array.vars[0].index(), array.vars.len());
                out.push_str(&array.name);
                array.shape.iter().try_for_each(|length| {
                    size /= length;
                    let index = rest / size;
                    rest %= size;
                    write!(out, "[{index}]")
                })
            }
            Form::List => list("[", ", ", "]", [0, 0], out),
            Form::Negative => list("-", "", "", [UNARY; 2], out),
            Form::Not => list("~", "", "", [UNARY; 2], out),
            Form::Abs => list("abs(", "", ")", [0, 0], out),
            Form::Infix(Operator::Implies) => list("", ".implies(", ")", [ATOMIC, 0], out),
            Form::Infix(operator) => {
                let groups_left = !matches!(operator, Operator::Compare(_) | Operator::Power);
                list(
                    "",
                    &format!(" {} ", operator.written().0),
                    "",
                    [binding + u8::from(!groups_left), binding + 1],
                    out,
                )
            }
            Form::Call(call) => list(&format!("{}(", call.0), ", ", ")", [0, 0], out),
            Form::Custom(custom) => list(&format!("{}(", custom.name), ", ", ")", [0, 0], out),
        }?;
        out.write_str(close)
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(0, 0, &mut text)?;
        f.write_str(&text)
    }
}
