//! What each of FlatZinc's float predicates says, and what follows from it about the scale of a variable.

use csp_problem::Fraction;
use csp_problem::spelling::excerpt;

use crate::syntax::{Call, Program, Value};

pub(super) const TOO_FINE: &str =
    "these floats have too many digits to be solved exactly; round the model's constants to fewer decimals";

#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Constant(Fraction),
    Var(u32),
}

impl Number {
    pub(super) fn of(value: Value) -> Result<Self, String> {
        match value {
            Value::Int(whole) => Ok(Self::Constant(whole.into())),
            Value::Float(value) => {
                Fraction::from_rounded(value).map(Self::Constant).ok_or_else(|| TOO_FINE.to_owned())
            }
            Value::Var(var) => Ok(Self::Var(var)),
            _ => Err("expected a number or a variable".to_owned()),
        }
    }

    pub(super) fn var(self) -> Option<u32> {
        if let Self::Var(var) = self { Some(var) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Test {
    Equal,
    NotEqual,
    AtMost,
    Less,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Function {
    Abs,
    Maximum,
    Minimum,
    /// With its index.
    Element(Value),
    Times,
}

#[derive(Debug)]
pub(super) enum Relation {
    /// A weighted sum against a constant; if it is reified, with its condition and whether that holds both ways.
    Linear {
        terms: Vec<(Fraction, Number)>,
        test: Test,
        constant: Fraction,
        condition: Option<(Value, bool)>,
    },
    /// The arguments, and the result.
    Function(Function, Vec<Number>, Number),
}

pub(super) fn times(a: Fraction, b: Fraction) -> Option<Fraction> {
    let ((p, q), (r, s)) = (a.parts(), b.parts());
    Fraction::new(i128::from(p) * i128::from(r), i128::from(q) * i128::from(s))
}

pub(super) fn inverse(a: Fraction) -> Option<Fraction> {
    Fraction::new(a.parts().1.into(), a.parts().0.into())
}

pub(super) fn common_multiple(numbers: impl IntoIterator<Item = i64>) -> Option<i64> {
    numbers.into_iter().try_fold(1, |a, b| (a / num_integer::gcd(a, b)).checked_mul(b))
}

impl Relation {
    /// `None` unless the predicate is about floats.
    pub(super) fn of(program: &Program, call: Call) -> Option<Result<Self, String>> {
        call.name.contains("float").then(|| Self::read(program, call.name, program.list(call.arguments)))
    }

    fn read(program: &Program, whole_name: &str, values: &[Value]) -> Result<Self, String> {
        let full = whole_name.strip_suffix("_reif");
        let (name, values, condition) = match (full.or(whole_name.strip_suffix("_imp")), values.split_last())
        {
            (Some(name), Some((&last, values))) => (name, values, Some((last, full.is_some()))),
            _ => (whole_name, values, None),
        };
        let numbers =
            |values: &[Value]| values.iter().map(|&value| Number::of(value)).collect::<Result<Vec<_>, _>>();
        let constant = |value| match Number::of(value)? {
            Number::Constant(constant) => Ok(constant),
            Number::Var(_) => Err(format!("{name} needs a constant where this has a variable")),
        };
        let linear = |factors: &[Fraction], values: &[Value], test, constant| {
            let terms = factors.iter().copied().zip(numbers(values)?).collect();
            Ok(Self::Linear { terms, test, constant, condition })
        };
        let function = |function, values: &[Value], result| {
            Ok(Self::Function(function, numbers(values)?, Number::of(result)?))
        };
        let test = match name.rsplit('_').next() {
            Some("eq" | "int2float") => Some(Test::Equal),
            Some("ne") => Some(Test::NotEqual),
            Some("le") => Some(Test::AtMost),
            Some("lt") => Some(Test::Less),
            _ => None,
        };
        let [zero, one, minus_one] = [0, 1, -1].map(Fraction::from);
        match (name, values, test) {
            ("float_eq" | "float_ne" | "float_le" | "float_lt" | "int2float", [_, _], Some(test)) => {
                linear(&[one, minus_one], values, test, zero)
            }
            (_, &[Value::Array(factors), Value::Array(vars), right], Some(test))
                if name.starts_with("float_lin_")
                    && program.list(factors).len() == program.list(vars).len() =>
            {
                let factors: Vec<_> =
                    program.list(factors).iter().map(|&a| constant(a)).collect::<Result<_, _>>()?;
                linear(&factors, program.list(vars), test, constant(right)?)
            }
            ("float_plus", [_, _, _], _) => linear(&[one, one, minus_one], values, Test::Equal, zero),
            ("float_div", &[a, b @ (Value::Float(_) | Value::Int(_)), c], _) => match inverse(constant(b)?) {
                Some(factor) => linear(&[factor, minus_one], &[a, c], Test::Equal, zero),
                None => linear(&[], &[], Test::Equal, one),
            },
            _ if condition.is_some() => Err(unsupported(whole_name)),
            ("float_abs", &[a, result], _) => function(Function::Abs, &[a], result),
            ("float_max", &[a, b, result], _) => function(Function::Maximum, &[a, b], result),
            ("float_min", &[a, b, result], _) => function(Function::Minimum, &[a, b], result),
            ("float_times", &[a, b, result], _) => function(Function::Times, &[a, b], result),
            ("array_float_maximum", &[result, Value::Array(items)], _) => {
                function(Function::Maximum, program.list(items), result)
            }
            ("array_float_minimum", &[result, Value::Array(items)], _) => {
                function(Function::Minimum, program.list(items), result)
            }
            ("array_float_element" | "array_var_float_element", &[index, Value::Array(items), result], _) => {
                function(Function::Element(index), program.list(items), result)
            }
            _ => Err(unsupported(whole_name)),
        }
    }

    /// The variables of which it defines any one, once the others have their scales.
    pub(super) fn defining_vars(&self) -> Vec<u32> {
        match self {
            Self::Linear { terms, test: Test::Equal, condition: None | Some((Value::Int(1), _)), .. } => {
                terms.iter().filter(|(factor, _)| *factor != 0.into()).filter_map(|(_, x)| x.var()).collect()
            }
            Self::Linear { .. } => Vec::new(),
            Self::Function(_, arguments, result) => {
                arguments.iter().chain([result]).filter_map(|x| x.var()).collect()
            }
        }
    }

    /// A scale for `var`, which is the one of its [`defining_vars`](Self::defining_vars) that has none, if one follows.
    pub(super) fn scale_of(&self, var: u32, scale: impl Fn(Number) -> i64) -> Option<Result<i64, String>> {
        let found = match self {
            Self::Function(.., result) if result.var() != Some(var) => return None,
            Self::Function(Function::Times, factors, _) => scale(factors[0]).checked_mul(scale(factors[1])),
            Self::Function(_, arguments, _) => common_multiple(arguments.iter().map(|&x| scale(x))),
            Self::Linear { terms, constant, .. } => {
                let terms = terms.iter().filter(|(factor, _)| *factor != 0.into());
                let (own, others): (Vec<_>, Vec<_>) = terms.partition(|(_, x)| x.var() == Some(var));
                let step = |&(factor, x): &(Fraction, Number)| times(factor, inverse(scale(x).into())?);
                let steps = others.into_iter().map(step).chain([Some(*constant)]);
                let scales = steps.map(|step| Some(times(step?, inverse(own[0].0)?)?.parts().1));
                scales.collect::<Option<Vec<_>>>().and_then(common_multiple)
            }
        };
        Some(found.ok_or_else(|| TOO_FINE.to_owned()))
    }
}

fn unsupported(name: &str) -> String {
    format!(
        "{} is not supported with these arguments; csp solves floats only where they are constant multiples of integers",
        excerpt(name)
    )
}
