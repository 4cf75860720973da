#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for boxes in [None, Some((2, 3)), Some((1, 1))] {
        let puzzles = csp_puzzles::Sudoku::read_all(text, boxes);
        assert!(!puzzles.is_empty());
        puzzles.into_iter().take(3).for_each(|puzzle| csp_fuzz::check_puzzle(text, puzzle));
    }
});
