#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| match nqueens::Question::read_all(text) {
    Ok(boards) => assert!((1..=text.len()).contains(&boards.len())),
    Err(fault @ nqueens::Error::Drawing { offset, .. }) => {
        csp_fuzz::check_fault(text, offset..offset, &fault.to_string());
    }
    Err(_) => {}
});
