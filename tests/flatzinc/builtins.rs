//! Random files from every predicate, against brute force by the checker. This covers what reading simplifies away.

use std::collections::BTreeSet;

use csp_flatzinc::FlatZinc;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;

use crate::checker::{Names, Term, first_broken};

/// In arguments, `i` is an integer, `b` a Boolean, `k` a constant and `u` a constant 1 or -1; `?` may be reified.
#[rustfmt::skip]
const SHAPES: &[&str] = &[
    "int_eq?(i,i)", "int_ne?(i,i)", "int_le?(i,i)", "int_lt?(i,i)", "int_eq_reif(i,k,b)", "int_le_reif(k,i,b)", "int_ne_reif(i,k,b)",
    "int_lin_eq?([u,u],[i,i],k)", "int_lin_eq?([k,k,k],[i,i,i],k)", "int_lin_ne?([k,u],[i,i],k)", "int_lin_le?([k,k,u],[i,i,i],k)",
    "int_lin_le_reif([k],[i],k,b)", "bool_eq?(b,b)", "bool_le?(b,b)", "bool_lt?(b,b)", "set_in?(i,{k,k})", "set_in?(i,k..k)",
    "int_abs(i,i)", "int_plus(i,i,i)", "int_times(i,i,i)", "int_div(i,i,i)", "int_mod(i,i,i)", "int_min(i,i,i)", "int_max(i,i,i)",
    "int_pow(i,i,i)", "bool2int(b,i)", "bool_not(b,b)", "bool_and(b,b,b)", "bool_or(b,b,b)", "bool_xor(b,b,b)", "bool_xor(b,b)",
    "bool_clause?([b],[b,b])", "bool_lin_eq([u,1,1],[b,b,b],i)", "bool_lin_le([1,1,1],[b,b,b],k)", "bool_lin_eq([-1,-1,-1],[b,b,b],k)",
    "array_bool_and([b,b],b)", "array_bool_or([b,b],b)", "array_bool_xor([b,b,b])", "array_int_element(i,[k,k,k],i)",
    "array_bool_element(i,[true,false],b)", "array_var_int_element(i,[i,i],i)", "array_var_bool_element(i,[b,b],b)",
    "array_int_maximum(i,[i,i,i])", "array_int_minimum(i,[i,i])", "fzn_all_different_int([i,i,i])", "fzn_table_int([i,i],[k,k,k,k,k,k])",
    "fzn_regular([i,i],2,2,[1,2,0,1],1,{2})", "fzn_circuit([i,i,i])", "fzn_inverse([i,i],[i,i])", "fzn_cumulative([i,i],[i,2],[1,i],i)",
    "fzn_disjunctive([i,i],[i,2])", "fzn_disjunctive_strict([i,i],[i,2])", "fzn_diffn([i,i],[i,i],[1,i],[2,1])",
    "fzn_global_cardinality([i,i,i],[k,k],[i,i])", "fzn_global_cardinality_closed([i,i],[1,2],[i,i])",
    "fzn_global_cardinality_low_up([i,i,i],[k],[k],[2])", "fzn_global_cardinality_low_up_closed([i,i],[0,1],[0,k],[2,1])",
    "fzn_lex_less_int([i,i],[i,i])", "fzn_lex_lesseq_int([i,i],[i])", "fzn_lex_less_bool([b],[b,b])", "fzn_lex_lesseq_bool([b,b],[b,b])",
];
const VARIABLES: [(&str, i128, i128); 6] =
    [("x", -1, 3), ("y", 0, 3), ("z", -2, 2), ("p", 0, 1), ("q", 0, 1), ("r", 0, 1)];

fn constraint(shape: &str, random: &mut Pcg64Mcg) -> String {
    let (name, arguments) = shape.split_once('(').unwrap();
    let suffix = if name.ends_with('?') { *["", "_reif", "_imp"].choose(random).unwrap() } else { "" };
    let arguments = if suffix.is_empty() { arguments.to_owned() } else { arguments.replace(')', ",b)") };
    let mut fill = |piece: &str| {
        let hole = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let choices: &[&str] = match hole {
            "i" => &["x", "y", "z", "x", "y", "z", "1", "2"],
            "b" => &["p", "q", "r", "p", "q", "r", "true", "false"],
            "k" => &["-1", "0", "1", "1", "2", "3"],
            "u" => &["1", "-1"],
            _ => &[hole],
        };
        format!("{}{}", choices.choose(random).unwrap(), &piece[hole.len()..])
    };
    let filled: String = arguments.split_inclusive(|c: char| !c.is_alphanumeric()).map(&mut fill).collect();
    format!("constraint {}{suffix}({filled};\n", name.trim_end_matches('?'))
}

#[test]
fn random_files_have_the_solutions_that_the_checker_accepts() {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let extend = |heads: Vec<Vec<i128>>, &(_, low, high): &(&str, i128, i128)| {
        heads.iter().flat_map(|head| (low..=high).map(move |value| [&head[..], &[value]].concat())).collect()
    };
    let assignments = VARIABLES.iter().fold(vec![Vec::new()], extend);
    for round in 0..6 * SHAPES.len() {
        let declare = |&(name, low, high): &(&str, i128, i128)| {
            format!(
                "var {}: {name} :: output_var;\n",
                if high == 1 { "bool".to_owned() } else { format!("{low}..{high}") }
            )
        };
        let mut text: String = VARIABLES.iter().map(declare).collect();
        if round % 3 == 0 {
            text += "constraint int_eq_reif(x,1,p);\nconstraint int_le_reif(y,1,q);\nconstraint int_ne_reif(x,2,r);\n";
        }
        text += &constraint(SHAPES[round / 6], &mut random);
        text += &constraint(SHAPES.choose(&mut random).unwrap(), &mut random);
        text += "solve satisfy;\n";
        let named = |values: &[i128]| {
            VARIABLES
                .iter()
                .zip(values)
                .map(|(variable, &value)| (variable.0.to_owned(), Term::Number(value)))
                .collect::<Names>()
        };
        let expected: BTreeSet<_> = assignments
            .iter()
            .filter(|values| first_broken(&text, named(values)).is_none())
            .cloned()
            .collect();
        let flat = FlatZinc::read(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let values = |solution: csp_core::Solution| {
            flat.outputs.iter().map(|output| solution.value(output.vars[0]).into()).collect()
        };
        let mut found: Vec<Vec<i128>> = flat.solver().solutions().unwrap().map(values).collect();
        found.sort();
        assert_eq!(found, Vec::from_iter(expected), "{text}");
    }
}
