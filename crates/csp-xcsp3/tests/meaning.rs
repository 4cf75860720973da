//! Each constraint has the solutions that its definition, written here from the specification, gives by brute force.

use std::collections::BTreeSet;

use csp_core::{Method, Solver};
use csp_problem::{Problem, Puzzle};
use csp_xcsp3::Instance;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

fn stated(text: &str) -> (Problem, Solver) {
    let (instance, mut problem) =
        (Instance::read(text).unwrap_or_else(|e| panic!("{e}\n{text}")), Problem::new());
    instance.state(&mut problem).unwrap();
    let solver = problem.solver();
    (problem, solver)
}

fn file(kind: &str, size: &str, (low, high): (i64, i64), rest: &str) -> String {
    format!(
        "<instance format='XCSP3' type='{kind}'><variables><array id='x' size='{size}'>{low}..{high}</array></variables>{rest}</instance>"
    )
}

fn assignments(count: usize, (low, high): (i64, i64)) -> Vec<Vec<i64>> {
    (0..count).fold(vec![vec![]], |starts, _| {
        starts
            .iter()
            .flat_map(|start| (low..=high).map(move |value| [&start[..], &[value]].concat()))
            .collect()
    })
}

/// Returns the share of assignments that are solutions.
#[track_caller]
fn compare(size: &str, values: (i64, i64), constraint: &str, holds: impl Fn(&[i64]) -> bool) -> f64 {
    let (problem, solver) =
        stated(&file("CSP", size, values, &format!("<constraints>{constraint}</constraints>")));
    let vars: Vec<_> = problem.outputs().collect();
    let all = assignments(vars.len(), values);
    let expected: Vec<_> = all.iter().filter(|x| holds(x)).cloned().collect();
    for method in [Method::Plain, Method::Learning] {
        let solutions = solver.clone().method(method).solutions().unwrap();
        let mut found: Vec<_> = solutions.map(|solution| solution.values(&vars)).collect();
        found.sort();
        assert!(found == expected, "{} solutions, not {}: {constraint}", found.len(), expected.len());
    }
    expected.len() as f64 / all.len() as f64
}

/// Over four variables from 0 to 3.
#[track_caller]
fn check(constraint: &str, holds: impl Fn(&[i64]) -> bool) {
    check_on("[4]", (0, 3), constraint, holds);
}

#[track_caller]
fn check_on(size: &str, values: (i64, i64), constraint: &str, holds: impl Fn(&[i64]) -> bool) {
    let share = compare(size, values, constraint, holds);
    assert!(share > 0.0 && share < 1.0, "this case tells nothing: {constraint}");
}

fn distinct<'a>(values: impl IntoIterator<Item = &'a i64>) -> usize {
    BTreeSet::from_iter(values).len()
}

fn differ(values: &[i64]) -> bool {
    distinct(values) == values.len()
}

fn times(x: &[i64], value: i64) -> i64 {
    x.iter().filter(|&&own| own == value).count() as i64
}

fn at(x: &[i64], index: i64) -> Option<i64> {
    x.get(usize::try_from(index).ok()?).copied()
}

#[test]
fn comparisons() {
    check("<allDifferent>x[]</allDifferent>", differ);
    check("<allDifferent>x[0] add(x[1],1) x[2..3]</allDifferent>", |x| differ(&[x[0], x[1] + 1, x[2], x[3]]));
    check("<allDifferent><list>x[]</list><except>0 3</except></allDifferent>", |x| {
        times(x, 1) < 2 && times(x, 2) < 2
    });
    check(
        "<allDifferent><list>x[0..1]</list><list>x[2..3]</list><except>(1,2)</except></allDifferent>",
        |x| x[..2] != x[2..] || x[..2] == [1, 2],
    );
    check_on("[2][3]", (0, 2), "<allDifferent><matrix>x[][]</matrix></allDifferent>", |x| {
        x.chunks(3).all(differ) && (0..3).all(|i| x[i] != x[i + 3])
    });
    check("<allEqual>x[1..3]</allEqual>", |x| distinct(&x[1..]) == 1);
    check("<allEqual><list>x[]</list><except>0</except></allEqual>", |x| {
        distinct(x.iter().filter(|&&v| v != 0)) < 2
    });
    check("<ordered><list>x[]</list><operator>ge</operator></ordered>", |x| x.iter().rev().is_sorted());
    check("<ordered><list>x[0..2]</list><lengths>-1 x[3]</lengths><operator>lt</operator></ordered>", |x| {
        x[0] - 1 < x[1] && x[1] + x[3] < x[2]
    });
    check(
        "<lex><list>x[0..1]</list><list>x[2..3]</list><list>1 2</list><operator>gt</operator></lex>",
        |x| x[..2] > x[2..] && x[2..] > [1, 2][..],
    );
    check("<lex><matrix>(x[0],x[1])(x[2],x[3])</matrix><operator>le</operator></lex>", |x| {
        x[..2] <= x[2..] && [x[0], x[2]] <= [x[1], x[3]]
    });
    let precedes = |x: &[i64], a, b| (0..x.len()).all(|i| x[i] != b || x[..i].contains(&a));
    check("<precedence>x[]</precedence>", |x| (0..3).all(|v| precedes(x, v, v + 1)));
    check("<precedence><list>x[]</list><values covered='true'>2 0</values></precedence>", |x| {
        precedes(x, 2, 0) && x.contains(&0)
    });
    check("<instantiation><list>x[0..2]</list><values>1x2 3</values></instantiation>", |x| {
        x[..3] == [1, 1, 3]
    });
    check_on("[3]", (0, 1), "<clause>x[0] not(x[1]) x[2]</clause>", |x| x != [0, 1, 0]);
}

#[test]
fn sums_and_counts() {
    let sum = |parts: &str| format!("<sum><list>x[0..2]</list>{parts}</sum>");
    check(&sum("<coeffs>2 -1x2</coeffs><condition>(gt,x[3])</condition>"), |x| 2 * x[0] - x[1] - x[2] > x[3]);
    check(&sum("<coeffs>x[1..3]</coeffs><condition>(in,3..5)</condition>"), |x| {
        (3..=5).contains(&(x[0] * x[1] + x[1] * x[2] + x[2] * x[3]))
    });
    check(&sum("<condition>(notin,{1,4})</condition>"), |x| ![1, 4].contains(&x[..3].iter().sum()));
    let count = |list, values, test| {
        format!("<count><list>{list}</list><values>{values}</values><condition>{test}</condition></count>")
    };
    check(&count("x[1..3]", "1 3", "(eq,x[0])"), |x| times(&x[1..], 1) + times(&x[1..], 3) == x[0]);
    check(&count("x[0..1]", "x[2..3]", "(eq,1)"), |x| x[2..].contains(&x[0]) != x[2..].contains(&x[1]));
    check(&count("lt(x[0],x[1]) eq(x[2],2)", "1", "(ge,1)"), |x| x[0] < x[1] || x[2] == 2);
    check(
        "<nValues><list>x[1..3]</list><except>0 7</except><condition>(eq,x[0])</condition></nValues>",
        |x| distinct(x[1..].iter().filter(|&&v| v != 0)) as i64 == x[0],
    );
    check(
        "<cardinality><list>x[1..3]</list><values closed='true'>0 1 3</values><occurs>x[0] 1..2 0..9</occurs></cardinality>",
        |x| times(&x[1..], 0) == x[0] && (1..=2).contains(&times(&x[1..], 1)) && !x[1..].contains(&2),
    );
    check("<cardinality><list>x[1..3]</list><values>x[0]</values><occurs>2</occurs></cardinality>", |x| {
        times(&x[1..], x[0]) == 2
    });
    check(
        "<knapsack><list>x[0..2]</list><weights>1 2 3</weights><condition>(le,7)</condition><profits>2 0 1</profits><condition>(ge,x[3])</condition></knapsack>",
        |x| x[0] + 2 * x[1] + 3 * x[2] <= 7 && 2 * x[0] + x[2] >= x[3],
    );
    check(
        "<flow><list>x[0..2]</list><balance>3 0 -3</balance><arcs>(1,2)(2,3)(1,3)</arcs><weights>1 1 0</weights><condition>(le,x[3])</condition></flow>",
        |x| x[0] + x[2] == 3 && x[0] == x[1] && x[0] + x[1] <= x[3],
    );
}

#[test]
fn connections() {
    let (least, most) = (|x: &[i64]| *x.iter().min().unwrap(), |x: &[i64]| *x.iter().max().unwrap());
    check("<minimum><list>x[1..3]</list><condition>(ne,x[0])</condition></minimum>", |x| {
        least(&x[1..]) != x[0]
    });
    check("<maximum><list startIndex='1'>x[1..3]</list><index rank='last'>x[0]</index></maximum>", |x| {
        (1..4).rfind(|&i| x[i] == most(&x[1..])) == Some(x[0] as usize)
    });
    check(
        "<minimumArg rank='first'><list>x[1..3]</list><condition>(eq,x[0])</condition></minimumArg>",
        |x| x[1..].iter().position(|&v| v == least(&x[1..])) == Some(x[0] as usize),
    );
    check("<maximumArg><list>x[]</list><condition>(ge,2)</condition></maximumArg>", |x| {
        x[2..].contains(&most(x))
    });
    check(
        "<element><list startIndex='1'>x[2..3] 2</list><index>x[0]</index><value>x[1]</value></element>",
        |x| at(&[x[2], x[3], 2], x[0] - 1) == Some(x[1]),
    );
    check(
        "<element><list>x[1..3]</list><index rank='first'>x[0]</index><condition>(gt,1)</condition></element>",
        |x| x[1..].iter().position(|&v| v > 1) == Some(x[0] as usize),
    );
    check("<element><list>x[1..3]</list><value>x[0]</value></element>", |x| x[1..].contains(&x[0]));
    check_on(
        "[3]",
        (0, 1),
        "<element reifiedBy='x[0]'><list>x[1..2]</list><value>0</value></element>",
        |x| x[1..].contains(&0) == (x[0] == 1),
    );
    check(
        "<element><matrix startRowIndex='1'>(0,1,x[3])(3,2,1)</matrix><index>x[0] x[1]</index><value>x[2]</value></element>",
        |x| (1..=2).contains(&x[0]) && at(&[[0, 1, x[3]], [3, 2, 1]][x[0] as usize - 1], x[1]) == Some(x[2]),
    );
    check("<channel>x[]</channel>", |x| (0..4).all(|i| x[x[i] as usize] == i as i64));
    check("<channel><list startIndex='1'>x[0..1]</list><list startIndex='2'>x[2..3]</list></channel>", |x| {
        (0..2).all(|i| at(&x[2..], x[i] - 2) == Some(i as i64 + 1))
    });
    check("<channel><list>x[0]</list><list>x[1..3]</list></channel>", |x| at(&x[1..], x[0]) == Some(0));
    check("<channel><list>x[1..3]</list><value>x[0]</value></channel>", |x| {
        times(&x[1..], 1) == 1 && at(&x[1..], x[0]) == Some(1)
    });
    let tour = |x: &[i64]| {
        let visited: Vec<usize> = (0..x.len()).filter(|&i| x[i] != i as i64).collect();
        let walk = std::iter::successors(visited.first().map(|&i| i as i64), |&i| at(x, i)).take(9);
        (differ(x) && !visited.is_empty() && BTreeSet::from_iter(walk).len() == visited.len())
            .then_some(visited.len())
    };
    check("<circuit>x[]</circuit>", |x| tour(x).is_some());
    check("<circuit><list>x[]</list><size>3</size></circuit>", |x| tour(x) == Some(3));
}

#[test]
fn packing() {
    let apart = |a: i64, p: i64, b: i64, q: i64| a + p <= b || b + q <= a;
    for (attribute, is_zero_ignored) in [("", true), ("zeroIgnored='false'", false)] {
        let boxes = |origins, lengths| {
            format!(
                "<noOverlap {attribute}><origins>{origins}</origins><lengths>{lengths}</lengths></noOverlap>"
            )
        };
        check(&boxes("x[0..1]", "x[2..3]"), |x| {
            apart(x[0], x[2], x[1], x[3]) || is_zero_ignored && x[2..].contains(&0)
        });
        check(&boxes("(x[0],x[1])(x[2],1)", "(x[3],1)(3,2)"), |x| {
            apart(x[0], x[3], x[2], 3) || apart(x[1], 1, 1, 2) || is_zero_ignored && x[3] == 0
        });
        check(&boxes("(x[0],x[1],x[2])(1,1,x[3])", "(1,2,2)(2,1,1)"), |x| {
            apart(x[0], 1, 1, 2) || apart(x[1], 2, 1, 1) || apart(x[2], 2, x[3], 1)
        });
    }
    check(
        "<cumulative><origins>x[0..1] 1</origins><lengths>2 x[2] 1</lengths><heights>1 2 x[3]</heights><condition>(lt,3)</condition></cumulative>",
        |x| {
            let tasks = [(x[0], 2, 1), (x[1], x[2], 2), (1, 1, x[3])];
            (0..9).all(|t| {
                tasks
                    .iter()
                    .filter(|task| (task.0..task.0 + task.1).contains(&t))
                    .map(|task| task.2)
                    .sum::<i64>()
                    < 3
            })
        },
    );
    check(
        "<cumulative><origins>x[0]</origins><lengths>x[1]</lengths><ends>x[2]</ends><heights>2</heights><condition>(le,x[3])</condition></cumulative>",
        |x| x[0] + x[1] == x[2] && (x[1] == 0 || x[3] >= 2),
    );
    let load = |x: &[i64], bin| (0..3).filter(|&i| x[i] == bin).map(|i| [1, 2, 2][i]).sum::<i64>();
    let bins = |rule| format!("<binPacking><list>x[0..2]</list><sizes>1 2 2</sizes>{rule}</binPacking>");
    check(&bins("<condition>(le,x[3])</condition>"), |x| (0..4).all(|bin| load(x, bin) <= x[3]));
    check(&bins("<condition>(ge,2)</condition>"), |x| (0..4).all(|bin| load(x, bin) != 1));
    check(&bins("<limits>1 0 4 x[3]</limits>"), |x| {
        (0..4).all(|bin| load(x, bin) <= [1, 0, 4, x[3]][bin as usize])
    });
    check(&bins("<loads>x[3] 2 0 0</loads>"), |x| {
        (0..4).all(|bin| load(x, bin) == [x[3], 2, 0, 0][bin as usize])
    });
    check(&bins("<conditions startIndex='1'>(ge,3)(eq,0)</conditions>"), |x| {
        load(x, 1) >= 3 && load(x, 2) == 0
    });
}

#[test]
fn languages() {
    let automaton = |transitions| {
        format!(
            "<regular><list>x[]</list><transitions>{transitions}</transitions><start>a</start><final>c</final></regular>"
        )
    };
    check(&automaton("(a,0,a)(a,1,b)(b,2,c)(c,3,c)"), |x| {
        [[0, 0, 1, 2], [0, 1, 2, 3], [1, 2, 3, 3]].iter().any(|word| word == x)
    });
    check(&automaton("(a,0,a)(a,1,a)(a,1,b)(b,0,c)(c,0,c)(c,1,c)"), |x| {
        x.iter().all(|&v| v < 2) && x.windows(2).any(|w| w == [1, 0])
    });
    check(
        "<mdd><list>x[0..1]</list><transitions>(n,2,t)(r,0,n)(r,1,m)(m,2,t)(m,0,t)</transitions></mdd>",
        |x| matches!(x[..2], [0, 2] | [1, 2 | 0]),
    );
    check_on(
        "[5]",
        (0, 2),
        "<stretch><list>x[]</list><values>0 1</values><widths>1..2 2..3</widths></stretch>",
        |x| x.chunk_by(|a, b| a == b).all(|run| matches!((run[0], run.len()), (0, 1..=2) | (1, 2..=3))),
    );
}

#[test]
fn groups_blocks_and_slides() {
    check(
        "<block class='a'><group><sum><list>%...</list><condition>(le,%0)</condition></sum><args>2 x[0..1]</args><args>x[0] x[2] mul(x[3],2)</args></group></block>",
        |x| x[0] + x[1] <= 2 && x[2] + 2 * x[3] <= x[0],
    );
    check("<slide><list>x[]</list><intension>ne(%0,%1)</intension></slide>", |x| x.windows(2).all(differ));
    check(
        "<slide circular='true'><list offset='2'>x[]</list><intension>le(add(%0,%1),%2)</intension></slide>",
        |x| x[0] + x[1] <= x[2] && x[2] + x[3] <= x[0],
    );
    check(
        "<slide><list>x[0..1]</list><list collect='2'>x[1..3]</list><allDifferent>%...</allDifferent></slide>",
        |x| differ(&x[..3]) && differ(&x[1..]),
    );
    check("<extension><list>x[1]</list><conflicts>0 2..7</conflicts></extension>", |x| x[1] == 1);
}

#[test]
fn tables_with_and_without_stars() {
    for seed in 0..120 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        // The wide ones are too long to write out.
        let (width, stars) = [(2, 0.0), (3, 0.0), (3, 0.3), (6, 0.8)][seed as usize % 4];
        let scope: Vec<usize> = (0..width).map(|at| if random.random_bool(0.1) { 0 } else { at }).collect();
        let rows: Vec<Vec<Option<i64>>> = (0..random.random_range(0..14))
            .map(|_| {
                (0..width).map(|_| (!random.random_bool(stars)).then(|| random.random_range(-1..4))).collect()
            })
            .collect();
        let cell = |cell: &Option<i64>| cell.map_or("*".to_owned(), |value| value.to_string());
        let text: String =
            rows.iter().map(|row| format!("({})", Vec::from_iter(row.iter().map(cell)).join(","))).collect();
        let list: String = scope.iter().map(|at| format!(" x[{at}]")).collect();
        for (tag, is_allowed) in [("supports", true), ("conflicts", false)] {
            let table = format!("<extension><list>{list}</list><{tag}>{text}</{tag}></extension>");
            compare(&format!("[{width}]"), (0, 3), &table, |x| {
                is_allowed
                    == rows
                        .iter()
                        .any(|row| row.iter().zip(&scope).all(|(cell, &at)| cell.is_none_or(|v| v == x[at])))
            });
        }
    }
}

/// An expression and its value, which a division by 0 leaves undefined.
type Expression = (String, Box<dyn Fn(&[i64]) -> Option<i64>>);

fn call(name: &str, parts: Vec<Expression>, value: fn(&[Option<i64>]) -> Option<i64>) -> Expression {
    let text = format!("{name}({})", Vec::from_iter(parts.iter().map(|part| part.0.clone())).join(","));
    (text, Box::new(move |x| value(&Vec::from_iter(parts.iter().map(|part| part.1(x))))))
}

fn number(random: &mut Pcg64Mcg, depth: u32) -> Expression {
    let (pick, leaf) =
        (random.random_range(0..if depth == 0 { 4 } else { 17 }), random.random_range(0..4usize));
    let mut parts = |count| Vec::from_iter((0..count).map(|_| number(random, depth - 1)));
    match pick {
        0 => ((leaf as i64 - 1).to_string(), Box::new(move |_| Some(leaf as i64 - 1))),
        1..4 => (format!("x[{leaf}]"), Box::new(move |x| Some(x[leaf]))),
        4 => call("neg", parts(1), |v| Some(-v[0]?)),
        5 => call("abs", parts(1), |v| Some(v[0]?.abs())),
        6 => call("add", parts(3), |v| Some(v[0]? + v[1]? + v[2]?)),
        7 => call("sub", parts(2), |v| Some(v[0]? - v[1]?)),
        8 => call("mul", parts(2), |v| Some(v[0]? * v[1]?)),
        9 => call("div", parts(2), |v| v[0]?.checked_div(v[1]?)),
        10 => call("mod", parts(2), |v| v[0]?.checked_rem(v[1]?)),
        11 => call("sqr", parts(1), |v| Some(v[0]?.pow(2))),
        12 => call("min", parts(2), |v| Some(v[0]?.min(v[1]?))),
        13 => call("max", parts(2), |v| Some(v[0]?.max(v[1]?))),
        14 => call("dist", parts(2), |v| Some((v[0]? - v[1]?).abs())),
        15 => truth(random, depth - 1),
        _ => {
            let branches = parts(2);
            call("if", [truth(random, depth - 1)].into_iter().chain(branches).collect(), |v| {
                v[2 - v[0]? as usize]
            })
        }
    }
}

fn truth(random: &mut Pcg64Mcg, depth: u32) -> Expression {
    let pick = random.random_range(0..if depth == 0 { 8 } else { 15 });
    let mut parts = |count| {
        Vec::from_iter(
            (0..count).map(|_| if pick < 8 { number(random, depth) } else { truth(random, depth - 1) }),
        )
    };
    let (text, value) = match pick {
        0 => call("lt", parts(2), |v| Some((v[0]? < v[1]?).into())),
        1 => call("le", parts(2), |v| Some((v[0]? <= v[1]?).into())),
        2 => call("gt", parts(2), |v| Some((v[0]? > v[1]?).into())),
        3 => call("ge", parts(2), |v| Some((v[0]? >= v[1]?).into())),
        4 => call("eq", parts(2), |v| Some((v[0]? == v[1]?).into())),
        5 => call("ne", parts(2), |v| Some((v[0]? != v[1]?).into())),
        6 => call("ne", parts(3), |v| Some(differ(&[v[0]?, v[1]?, v[2]?]).into())),
        7 => {
            let (text, value) = parts(1).remove(0);
            let value: Box<dyn Fn(&[i64]) -> _> = Box::new(move |x| Some([0, 2].contains(&value(x)?).into()));
            (format!("in({text},set(0,2))"), value)
        }
        8 => call("not", parts(1), |v| Some(1 - v[0]?)),
        9 => call("and", parts(2), |v| Some(v[0]? & v[1]?)),
        10 => call("or", parts(3), |v| Some(v[0]? | v[1]? | v[2]?)),
        11 => call("xor", parts(2), |v| Some(v[0]? ^ v[1]?)),
        12 => call("xor", parts(3), |v| Some(v[0]? ^ v[1]? ^ v[2]?)),
        13 => call("iff", parts(2), |v| Some((v[0]? == v[1]?).into())),
        _ => call("imp", parts(2), |v| Some((v[0]? <= v[1]?).into())),
    };
    (text, Box::new(move |x| value(x).or(Some(0))))
}

#[test]
fn random_expressions() {
    for seed in 0..600 {
        let (text, value) = truth(&mut Pcg64Mcg::seed_from_u64(seed), 1 + seed as u32 % 2);
        compare("[4]", (-1, 2), &format!("<intension>{text}</intension>"), |x| value(x) == Some(1));
    }
    check("<intension><function>eq(pow(x[0],x[1]),add(x[2],x[3]))</function></intension>", |x| {
        x[0].pow(x[1] as u32) == x[2] + x[3]
    });
    check("<intension>notin(x[0],set(x[1],2))</intension>", |x| x[0] != x[1] && x[0] != 2);
}

#[test]
fn objectives() {
    type Value = fn(&[i64]) -> Vec<i64>;
    let cases: [(&str, &str, Value); 7] = [
        ("", "sub(x[0],mul(x[1],x[2]))", |x| vec![x[0] - x[1] * x[2]]),
        ("type='sum'", "<list>x[]</list><coeffs>3 -1 x[0]</coeffs>", |x| vec![3 * x[0] - x[1] + x[0] * x[2]]),
        ("type='product'", "x[]", |x| vec![x.iter().product()]),
        ("type='minimum'", "<list>x[0..1]</list><coeffs>2 -3</coeffs>", |x| vec![(2 * x[0]).min(-3 * x[1])]),
        ("type='maximum'", "x[0] add(x[1],x[2])", |x| vec![x[0].max(x[1] + x[2])]),
        ("type='nValues'", "x[]", |x| vec![distinct(x) as i64]),
        ("type='lex'", "x[2] x[0]", |x| vec![x[2], x[0]]),
    ];
    for (attribute, body, value) in cases {
        let values = BTreeSet::from_iter(
            assignments(3, (-2, 3)).iter().filter(|x| x[0] + x[2] == 2).map(|x| value(x)),
        );
        for (sense, best) in [("minimize", values.first()), ("maximize", values.last())] {
            let rest = format!(
                "<constraints><intension>eq(add(x[0],x[2]),2)</intension></constraints><objectives><{sense} {attribute}>{body}</{sense}></objectives>"
            );
            let (problem, solver) = stated(&file("COP", "[3]", (-2, 3), &rest));
            let outcome = solver.best().unwrap();
            assert_eq!(
                Some(&value(&outcome.solution.unwrap().values(&problem.arrays[0].vars))),
                best,
                "{rest}"
            );
            let shown = problem.ranks.first().copied().unwrap_or_default().show(outcome.objective.unwrap());
            assert_eq!(shown, best.unwrap()[0].into(), "{rest}");
        }
    }
}
