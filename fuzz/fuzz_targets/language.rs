#![no_main]

use csp_cli::{Control, Document, Error, Job, Registry};

/// A whole problem file, so that the rules have names to use, and errors have lines to point to.
fn solve(text: &str) -> Result<(), Error> {
    let mut document = Document::parse("fuzz.toml", text)?;
    for (key, value) in [("search.time_limit", "50ms"), ("search.node_limit", "20"), ("search.threads", "1")]
    {
        document.set(key, value)?;
    }
    Job::new(&Registry::standard(), document)?.solve(&Control::new(), &mut std::io::sink()).map(drop)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The key `file` would have the fuzzer open whatever path it makes up. An escape could spell it too.
    let letters = text.to_lowercase().replace(['-', '_'], "");
    if !["file", "\\u", "\\x"].iter().any(|word| letters.contains(word))
        && let Err(error) = solve(text)
    {
        assert!(error.to_string().len() <= csp_fuzz::LONGEST_MESSAGE, "{error}");
    }
});
