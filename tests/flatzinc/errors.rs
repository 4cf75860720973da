//! Bad files get their line and their cause.

use crate::fzn_csp;

#[test]
fn each_fault_is_named_with_its_line() {
    let deep = format!("solve :: {} satisfy;", "seq_search([".repeat(5000));
    for (line, cause) in [
        ("var float: y;", "floats"),
        ("var 0.5..1.5: y;", "floats"),
        ("constraint int_le(x, 2.5);", "takes no floats"),
        ("var set of 1..3: y;", "set variables"),
        ("constraint mystery(x);", "unknown predicate mystery"),
        ("constraint int_le(x);", "takes 2 arguments, not 1"),
        ("constraint int_le_reif(x, 2);", "takes 3 arguments, not 2"),
        ("constraint int_le(x, y);", "y is not declared"),
        ("constraint int_lin_le([1,2],[x],3);", "2 coefficients for 1 variables"),
        ("constraint array_int_element(x, x, x);", "argument 2"),
        ("constraint fzn_table_int([x,x],[1,2,3]);", "one value for each variable"),
        ("constraint fzn_regular([x],2,2,[1,2,3,1],1,{1});", "transition"),
        ("constraint int_le(x, 99999999999999999999);", "64 bits"),
        ("var 4000000000000000000..4000000000000000001: y;", "the limit"),
        ("var 1..2: x;", "declared twice"),
        ("array [1..3] of int: a = [1,2];", "length"),
        (&deep, "nest at most"),
    ] {
        let reply = fzn_csp("", &format!("var 1..3: x;\n{line}\nsolve satisfy;\n"));
        assert_eq!((reply.status, &*reply.out), (Some(2), ""), "{cause}");
        assert!(
            reply.err.contains(cause) && reply.err.contains("<stdin>:2:") && reply.err.len() < 1000,
            "{cause}: {}",
            reply.err
        );
    }
}

#[test]
fn a_file_cut_off_anywhere_is_refused() {
    let text = "array [1..2] of int: c = [1,-1];\nvar {1,3}: x :: output_var;\nconstraint int_lin_le(c,[x,x],2) :: domain;\nsolve :: int_search([x],input_order,indomain_min,complete) minimize x;";
    for whole in [text, crate::flags::JSON.trim_end()] {
        assert!(csp_flatzinc::FlatZinc::read(whole).is_ok());
        (0..whole.len()).for_each(|end| {
            assert!(csp_flatzinc::FlatZinc::read(&whole[..end]).is_err(), "{}", &whole[..end])
        });
    }
    assert!(fzn_csp("", &text[..70]).err.contains("cut off"));
}

#[test]
fn a_fault_in_json_has_its_line_too() {
    let reply = fzn_csp("", &crate::flags::JSON.replace("int_lt", "int_mystery"));
    assert!(
        reply.err.contains("unknown predicate int_mystery") && reply.err.contains("<stdin>:4:"),
        "{}",
        reply.err
    );
    assert!(fzn_csp("", &crate::flags::JSON.replace("\"int\"", "\"INT\"")).err.contains("expected the type"));
}

#[test]
fn a_minizinc_model_is_told_how_to_run() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my model.mzn"), "var 1..9: x;\nconstraint x * x = 49;\n").unwrap();
    for (program, arguments) in
        [(env!("CARGO_BIN_EXE_csp"), &["solve"][..]), (env!("CARGO_BIN_EXE_fzn-csp"), &[])]
    {
        let mut command = std::process::Command::new(program);
        let reply = crate::Reply::of(command.args(arguments).arg("my model.mzn").current_dir(&folder), "");
        assert!(
            reply.status == Some(2) && reply.err.contains("minizinc --solver csp 'my model.mzn'"),
            "{}",
            reply.err
        );
    }
}
