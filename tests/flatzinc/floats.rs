//! Floats that are constant multiples of integers.

use rand::{Rng, SeedableRng};

use crate::fzn_csp;

/// Of `p`, `q` and `j`.
type Function = fn(i64, i64, i64) -> i64;

const INTEGERS: &str =
    "var -2..3: i :: output_var;\nvar -2..3: j :: output_var;\nvar float: x;\nvar float: y;\n";
const AS_FLOATS: &str = "constraint int2float(i, x);\nconstraint int2float(j, y);\n";

#[test]
fn random_models_agree_with_brute_force() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    for round in 0..48 {
        // All in tenths. The constants are written as binary arithmetic leaves them: 3 * 0.1 is 0.30000000000000004.
        let [a, b, c, limit] = [(); 4].map(|()| random.random_range(-12..=12i64));
        let [fa, fb, fc, flimit] = [a, b, c, limit].map(|tenths| format!("{:?}", tenths as f64 * 0.1));
        let (function, hundredths): (_, Function) = match round % 6 {
            0 => ("float_times(p, q, r)", |p, q, _| p * q),
            1 => ("float_max(p, y, r)", |p, _, j| (10 * p).max(100 * j)),
            2 => ("array_float_minimum(r, [p, q, 0.25])", |p, q, _| (10 * p.min(q)).min(25)),
            3 => ("float_abs(q, r)", |_, q, _| 10 * q.abs()),
            4 => ("float_div(p, 2.0, r)", |p, _, _| 5 * p),
            _ => ("array_var_float_element(k, [p, 0.75, y, q, q, p], r)", |p, q, j| {
                [10 * p, 75, 100 * j, 10 * q, 10 * q, 10 * p][(j + 2) as usize]
            }),
        };
        let (test, holds): (&str, fn(&i64, &i64) -> bool) =
            [("le", i64::le as fn(&i64, &i64) -> bool), ("lt", i64::lt), ("eq", i64::eq), ("ne", i64::ne)]
                [round / 6 % 4];
        let model = format!(
            "{INTEGERS}var 1..6: k;\nvar float: r :: output_var;\nvar -2.05..3.0: p;\nvar float: q;\nvar bool: is :: output_var;\n\
             constraint {function};\nconstraint float_lin_{test}_reif([1.0], [r], {flimit}, is);\n\
             constraint float_lin_eq([{fa}, -1.0], [x, p], 0.0);\nconstraint float_lin_eq([{fb}, 1.0], [y, q], {fc});\n\
             constraint int_plus(j, 3, k);\n{AS_FLOATS}solve satisfy;"
        );
        let pairs = (-2..=3)
            .flat_map(|i| (-2..=3).map(move |j| (i, j)))
            .filter(|(i, _)| (-20..=30).contains(&(a * i)));
        let solution = |(i, j)| {
            let r = hundredths(a * i, c - b * j, j);
            format!("i = {i};\nj = {j};\nr = {:?};\nis = {};\n", r as f64 / 100.0, holds(&r, &(10 * limit)))
        };
        let (mut expected, reply): (Vec<String>, _) = (pairs.map(solution).collect(), fzn_csp("-a", &model));
        let mut found = reply.solutions();
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "{model}\n{}", reply.err);
    }
}

#[test]
fn the_objective_and_arrays_are_in_the_files_units() {
    let model = format!(
        "{INTEGERS}var {{0.5, 1.25}}: z;\nvar float: total;\narray [1..3] of var float: a :: output_array([1..3]) = [x, z, 0.1];\n\
         {AS_FLOATS}constraint float_lin_eq([0.3333333333333333, -0.2, 1.0, -1.0], [x, y, z, total], 0.0);\nsolve maximize total;"
    );
    let reply = fzn_csp("-s", &model);
    assert_eq!(reply.solutions(), ["i = 3;\nj = -2;\na = array1d(1..3, [3.0, 1.25, 0.1]);\n"]);
    assert_eq!(reply.statistic("objective"), Some("2.65"));
}

#[test]
fn the_json_form_has_floats_too() {
    let model = r#"{"variables": {"i": {"type": "int", "domain": [[0, 9]]}, "x": {"type": "float"},
        "y": {"type": "float", "domain": [[0.0, 1.6]]}}, "output": ["y"], "solve": {"method": "maximize", "objective": "y"},
        "constraints": [{"id": "int2float", "args": ["i", "x"]}, {"id": "float_times", "args": ["x", 0.3, "y"]}]}"#;
    assert_eq!(fzn_csp("", model).out, "y = 1.5;\n----------\n==========\n");
}

#[test]
fn other_floats_are_refused() {
    for (line, cause) in [
        ("var 0.0..1.0: z; constraint float_le(x, z);", "z could be any real number"),
        ("var float: z; var float: w; constraint float_plus(z, w, x);", "z could be any real number"),
        ("var float: z; constraint float_times(z, z, x);", "z could be any real number"),
        ("var float: z; var bool: b; constraint float_eq_reif(z, x, b);", "z could be any real number"),
        ("var float: z; constraint float_sqrt(x, z);", "float_sqrt is not supported"),
        ("var float: z; constraint float_div(x, y, z);", "float_div is not supported"),
        ("constraint float_lin_le([1.0e-30, 1.0], [x, y], 1.0);", "too many digits"),
        ("constraint float_lin_le([1.0e-12, 1.0e12], [x, y], 1.0);", "too many digits"),
        ("constraint int_le(i, x);", "takes no floats"),
        ("var 0..3: k = x;", "does not fit its type"),
    ] {
        let reply = fzn_csp("", &format!("{INTEGERS}{line}\n{AS_FLOATS}solve satisfy;"));
        assert_eq!((reply.status, &*reply.out), (Some(2), ""), "{line}");
        assert!(reply.err.contains(cause) && reply.err.contains("<stdin>:5:"), "{line}: {}", reply.err);
    }
}
