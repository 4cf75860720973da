#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| csp_fuzz::check_puzzle(text, csp_puzzles::Nonogram::read(text)));
