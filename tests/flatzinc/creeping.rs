//! Cycles over wide bounds, through each constraint that can carry one. Creeping would outlast the time limit.

use crate::fzn_csp;

const CYCLES: &[&str] = &[
    "int_lt(a,b); int_le(b,a)",
    "int_lin_le([2,-3],[a,b],-1); int_lin_le([3,-2],[b,a],0)",
    "int_lin_le([1,1,-1],[a,small,b],0); int_le(b,a)",
    "int_lin_eq([1,1,-1],[a,small,b],0); int_lin_eq([1,1,-1],[b,small,a],0)",
    "int_lin_eq([1,1,-1],[a,b,c],-1); int_le(c,a)",
    "int_lin_eq([2,-2,1],[a,b,small],1); int_eq(small,2)",
    "int_lin_le([1,-1,1,1,1,1,1,1,1],[a,b,small,t,u,v,w,y,z],0); int_le(b,a)",
    "int_lt_reif(a,b,p); int_lt_reif(b,a,p); bool_clause([p],[])",
    "int_eq_reif(a,b,p); int_lt_reif(a,b,p); bool_clause([p],[])",
    "int_max(a,b,c); int_lt(a,c); int_lt(b,c)",
    "int_min(a,b,c); int_lt(a,c)",
    "array_int_maximum(c,[a,b,small]); int_lt(a,c); int_lt(b,c); int_lt(small,c)",
    "int_abs(a,b); int_lt(a,b)",
    "int_times(a,small,b); int_lt(b,a)",
    "int_div(a,small,b); int_lt(a,b)",
    "int_mod(a,b,c); int_le(b,c)",
    "int_mod(a,b,c); int_lt(a,c)",
    "int_pow(a,small,b); int_lt(b,a)",
    "array_var_int_element(small,[a,b],c); int_lt(a,c); int_lt(b,c)",
    "fzn_lex_less_int([a,2],[b,small]); int_le(b,a)",
    "fzn_disjunctive([a,b],[2,2]); int_le(a,b); int_lin_le([1,-1],[b,a],1)",
    "fzn_disjunctive([a,b,c],[2,2,2]); int_le(a,b); int_lin_le([1,-1],[b,a],1)",
    "fzn_cumulative([a,b],[2,2],[2,2],3); int_le(a,b); int_lin_le([1,-1],[b,a],1)",
    "fzn_diffn([a,b],[0,0],[2,2],[1,1]); int_le(a,b); int_lin_le([1,-1],[b,a],1)",
    "fzn_all_different_int([a,b]); int_le(a,b); int_le(b,a)",
    "int_lin_ne([1,-1],[a,b],0); int_lin_le([1,-1],[a,b],0); int_lin_le([1,-1],[b,a],0)",
];

#[test]
fn every_cycle_is_refuted() {
    let wide = ["a", "b", "c"].map(|name| format!("var 0..2000000000000: {name} :: output_var;\n")).concat();
    let narrow = ["t", "u", "v", "w", "y", "z"].map(|name| format!("var 0..1: {name};\n")).concat();
    let is_refuted = |cycle: &str, flags: &str| {
        let constraints: String = cycle.split("; ").map(|call| format!("constraint {call};\n")).collect();
        fzn_csp(
            &format!("{flags} -t 5000"),
            &format!("{wide}{narrow}var 1..2: small;\nvar bool: p;\n{constraints}solve satisfy;"),
        )
        .is_unsatisfiable()
    };
    let creeping: Vec<_> =
        CYCLES.iter().filter(|cycle| !is_refuted(cycle, "-a") || !is_refuted(cycle, "-f")).collect();
    assert!(creeping.is_empty(), "{creeping:#?}");
}

#[test]
fn a_wide_objective_is_not_walked_one_step_at_a_time() {
    let declarations =
        "var 0..1000000000000: a :: output_var;\nvar 0..1000000000000: b;\nvar int: obj :: output_var;\n";
    let reply = fzn_csp(
        "",
        &format!(
            "{declarations}constraint int_lin_le([2,3],[a,b],1000000000000);\nconstraint int_plus(a,b,obj);\nsolve maximize obj;"
        ),
    );
    assert_eq!(
        (&*reply.out, &*reply.err),
        ("a = 500000000000;\nobj = 500000000000;\n----------\n==========\n", "")
    );
}
