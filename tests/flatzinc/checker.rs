//! Checks an assignment against a FlatZinc text. It shares no code with csp, and takes one item to a line.

use std::collections::HashMap;

#[derive(Clone, Debug)]
pub enum Term {
    Number(i128),
    List(Vec<Term>),
    Range(i128, i128),
}

pub type Names = HashMap<String, Term>;

fn split(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = text.split(|c| {
        depth += i32::from("[{(".contains(c)) - i32::from("]})".contains(c));
        c == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

fn term(text: &str, names: &Names) -> Term {
    if text.starts_with(['[', '{']) {
        Term::List(split(&text[1..text.len() - 1]).into_iter().map(|part| term(part, names)).collect())
    } else if let Some((low, high)) = text.split_once("..") {
        Term::Range(low.parse().unwrap(), high.parse().unwrap())
    } else if let Ok(truth) = text.parse::<bool>() {
        Term::Number(truth.into())
    } else {
        text.parse().map_or_else(|_| names[text].clone(), Term::Number)
    }
}

impl Term {
    pub fn number(&self) -> i128 {
        let Self::Number(number) = self else { panic!("{self:?} is no number") };
        *number
    }

    fn numbers(&self) -> Vec<i128> {
        let Self::List(terms) = self else { panic!("{self:?} is no list") };
        terms.iter().map(Self::number).collect()
    }

    fn has(&self, number: i128) -> bool {
        if let Self::Range(low, high) = *self {
            (low..=high).contains(&number)
        } else {
            self.numbers().contains(&number)
        }
    }
}

/// The text with every variable printed.
pub fn with_all_outputs(text: &str) -> String {
    let mark = |line: &str| match line.find([';', '=']) {
        Some(at) if line.starts_with("var ") && !line.contains("output_var") => {
            format!("{} :: output_var{}\n", &line[..at], &line[at..])
        }
        _ => format!("{line}\n"),
    };
    text.lines().map(mark).collect()
}

pub fn read_solution(text: &str) -> Names {
    let scalars = text
        .lines()
        .filter_map(|line| line.strip_suffix(';')?.split_once(" = "))
        .filter(|(_, value)| !value.starts_with("array"));
    scalars.map(|(name, value)| (name.to_owned(), term(value, &Names::new()))).collect()
}

/// The first line of `text` that `names` break.
pub fn first_broken(text: &str, mut names: Names) -> Option<&str> {
    text.lines().find(|line| {
        let line = line.trim_end_matches(';');
        if let Some(call) = line.strip_prefix("constraint ") {
            let (name, rest) = call.split_once('(').unwrap();
            let arguments: Vec<Term> =
                split(rest.split_once(')').unwrap().0).into_iter().map(|part| term(part, &names)).collect();
            return !holds(name, &arguments);
        } else if line.starts_with("predicate")
            || line.starts_with("solve")
            || line.starts_with('%')
            || line.is_empty()
        {
            return false;
        }
        let (kind, rest) = line.split_once(':').unwrap();
        let name = rest.trim().split([' ', ':', '=']).next().unwrap();
        let given = rest.rsplit_once('=').map(|(_, value)| term(value.trim(), &names));
        let Some(domain) = kind.strip_prefix("var ") else {
            names.insert(name.to_owned(), given.unwrap());
            return false;
        };
        let value = names[name].number();
        given.is_some_and(|given| given.number() != value)
            || !matches!(domain, "int" | "bool") && !term(domain, &names).has(value)
    })
}

fn holds(name: &str, arguments: &[Term]) -> bool {
    let (n, v) = (|at: usize| arguments[at].number(), |at: usize| arguments[at].numbers());
    let last = arguments.len() - 1;
    if let Some(base) = name.strip_suffix("_reif") {
        return holds(base, &arguments[..last]) == (n(last) == 1);
    } else if let Some(base) = name.strip_suffix("_imp") {
        return holds(base, &arguments[..last]) || n(last) == 0;
    }
    let sum = || v(0).iter().zip(v(1)).map(|(a, x)| a * x).sum::<i128>();
    match name {
        "int_eq" | "bool_eq" | "bool2int" => n(0) == n(1),
        "int_ne" | "bool_not" => n(0) != n(1),
        "int_le" | "bool_le" => n(0) <= n(1),
        "int_lt" | "bool_lt" => n(0) < n(1),
        "int_lin_eq" | "bool_lin_eq" => sum() == n(2),
        "int_lin_ne" => sum() != n(2),
        "int_lin_le" | "bool_lin_le" => sum() <= n(2),
        "set_in" => arguments[1].has(n(0)),
        "int_abs" => n(0).abs() == n(1),
        "int_plus" => n(0) + n(1) == n(2),
        "int_times" => n(0) * n(1) == n(2),
        "int_div" => n(1) != 0 && n(0) / n(1) == n(2),
        "int_mod" => n(1) != 0 && n(0) % n(1) == n(2),
        "int_min" | "bool_and" => n(0).min(n(1)) == n(2),
        "int_max" | "bool_or" => n(0).max(n(1)) == n(2),
        "int_pow" if n(1) < 0 => n(0) != 0 && 1 / n(0).pow(-n(1) as u32) == n(2),
        "int_pow" => n(0).pow(n(1) as u32) == n(2),
        "bool_xor" => (n(0) != n(1)) == (last == 1 || n(2) == 1),
        "bool_clause" => v(0).contains(&1) || v(1).contains(&0),
        "array_bool_and" => v(0).contains(&0) == (n(1) == 0),
        "array_bool_or" => v(0).contains(&1) == (n(1) == 1),
        "array_bool_xor" => v(0).iter().sum::<i128>() % 2 == 1,
        "array_int_maximum" => v(1).into_iter().max() == Some(n(0)),
        "array_int_minimum" => v(1).into_iter().min() == Some(n(0)),
        _ if name.ends_with("_element") => (1..).zip(v(1)).any(|entry| entry == (n(0), n(2))),
        _ => global_holds(name.strip_prefix("fzn_").unwrap(), arguments),
    }
}

fn global_holds(name: &str, arguments: &[Term]) -> bool {
    let (n, v) = (|at: usize| arguments[at].number(), |at: usize| arguments[at].numbers());
    let x = v(0);
    let all_pairs = |test: &dyn Fn(usize, usize) -> bool| (0..x.len()).all(|i| (0..i).all(|j| test(i, j)));
    let apart = |starts: &[i128], sizes: &[i128], i: usize, j: usize| {
        starts[i] + sizes[i] <= starts[j] || starts[j] + sizes[j] <= starts[i]
    };
    let at = |list: &[i128], index: i128| {
        usize::try_from(index - 1).ok().and_then(|index| list.get(index).copied())
    };
    match name {
        "all_different_int" => all_pairs(&|i, j| x[i] != x[j]),
        "table_int" => v(1).chunks(x.len()).any(|row| row == x),
        "regular" => {
            let targets = v(3);
            let step = |state: i128, &symbol: &i128| {
                at(&targets, (state - 1) * n(2) + symbol)
                    .filter(|&next| next > 0 && (1..=n(2)).contains(&symbol))
            };
            x.iter().try_fold(n(4), step).is_some_and(|state| arguments[5].has(state))
        }
        "circuit" => {
            let tour: Vec<i128> =
                std::iter::successors(at(&x, 1), |&node| at(&x, node)).take(x.len()).collect();
            x.len() > 1 && (1..=x.len() as i128).all(|node| tour.contains(&node))
        }
        "inverse" => x.len() == v(1).len() && (1..).zip(&x).all(|(from, &to)| at(&v(1), to) == Some(from)),
        "cumulative" => {
            let (durations, demands) = (v(1), v(2));
            let load = |time: i128| {
                (0..x.len())
                    .filter(|&i| x[i] <= time && time < x[i] + durations[i])
                    .map(|i| demands[i])
                    .sum::<i128>()
            };
            n(3) >= 0
                && durations.iter().chain(&demands).all(|&value| value >= 0)
                && x.iter().all(|&time| load(time) <= n(3))
        }
        "disjunctive" | "disjunctive_strict" => {
            let d = v(1);
            d.iter().all(|&duration| duration >= 0)
                && all_pairs(&|i, j| apart(&x, &d, i, j) || name == "disjunctive" && d[i] * d[j] == 0)
        }
        "diffn" => all_pairs(&|i, j| apart(&x, &v(2), i, j) || apart(&v(1), &v(3), i, j)),
        "lex_less_int" | "lex_less_bool" => x < v(1),
        "lex_lesseq_int" | "lex_lesseq_bool" => x <= v(1),
        _ => {
            assert!(name.starts_with("global_cardinality"), "unknown predicate {name}");
            let (cover, lows, highs) = (v(1), v(2), v(arguments.len() - 1));
            let fits = |i: usize| {
                (lows[i]..=highs[i]).contains(&(x.iter().filter(|&&value| value == cover[i]).count() as i128))
            };
            (0..cover.len()).all(fits)
                && (!name.ends_with("closed") || x.iter().all(|value| cover.contains(value)))
        }
    }
}

#[test]
fn the_checker_rejects_wrong_answers() {
    let text = "var 1..3: a;\nvar 1..3: b;\narray [1..2] of var int: both = [a,b];\nconstraint fzn_all_different_int(both);";
    assert_eq!(first_broken(text, read_solution("a = 1;\nb = 2;")), None);
    assert_eq!(first_broken(text, read_solution("a = 4;\nb = 2;")), Some("var 1..3: a;"));
    assert_eq!(
        first_broken(text, read_solution("a = 2;\nb = 2;")),
        Some("constraint fzn_all_different_int(both);")
    );
}
