#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| match nqueens::Question::from_drawing(text) {
    Ok(question) => assert!(question.n().pow(2) <= text.len()),
    Err(fault @ nqueens::Error::Drawing { offset, .. }) => {
        csp_fuzz::check_fault(text, offset..offset, &fault.to_string());
    }
    Err(_) => {}
});
