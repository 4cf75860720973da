#![no_main]

use std::time::Duration;

libfuzzer_sys::fuzz_target!(|text: &str| match csp_flatzinc::FlatZinc::read(text) {
    Err(fault) => csp_fuzz::check_fault(text, fault.span, &fault.message),
    Ok(flat) => {
        let outcome = flat.solver().node_limit(20).time_limit(Duration::from_millis(20)).first();
        if let Some(solution) = outcome.ok().and_then(|outcome| outcome.solution) {
            flat.write_solution(&solution, &mut std::io::sink()).unwrap();
        }
    }
});
