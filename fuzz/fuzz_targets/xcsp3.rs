#![no_main]

use std::time::Duration;

use csp_problem::{Problem, Puzzle};
use csp_xcsp3::{Instance, Instantiation, write_solution};

libfuzzer_sys::fuzz_target!(|text: &str| match Instance::read(text) {
    Err(fault) => csp_fuzz::check_fault(text, fault.span, &fault.message),
    Ok(instance) => {
        let mut problem = Problem::new();
        instance.state(&mut problem).unwrap();
        let outcome = problem.solver().node_limit(20).time_limit(Duration::from_millis(20)).first();
        assert!(!matches!(outcome, Err(csp_core::ModelError::WrongSolution(_))));
        if let Some(solution) = outcome.ok().and_then(|outcome| outcome.solution) {
            let values: Vec<_> = problem.arrays.iter().map(|array| solution.values(&array.vars)).collect();
            let written =
                write_solution(problem.arrays.iter().zip(values.iter().map(|own| &own[..])), Some(0));
            let read = Instantiation::read(&written, &problem.arrays).unwrap();
            assert!(read.values.iter().all(|&(x, value)| solution.value(x) == value));
        }
    }
});
