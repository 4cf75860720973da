#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(fault) = csp_puzzles::Coloring::read(text) {
        csp_fuzz::check_fault(text, fault.span, &fault.message);
    }
});
