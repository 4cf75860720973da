//! Published counts and benchmark instances, from the folder `shared` beside the repository.

use std::path::{Path, PathBuf};

use nqueens::{Question, Simd, Solver, Variant};

fn shared(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/queens").join(file)
}

fn table(file: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(shared(file)).unwrap();
    let rows = text.lines().filter(|line| !line.starts_with('#')).skip(1);
    rows.map(|row| row.split('\t').map(String::from).collect()).collect()
}

fn check_counts(column: usize, sizes: std::ops::RangeInclusive<usize>, threads: &[usize]) {
    let known = table("counts.tsv");
    for n in sizes {
        let mut question = Question::new(n).unwrap();
        question.set_up_to_symmetry(column == 2).set_variant(Variant::ALL[column.saturating_sub(2)]);
        for (simd, &threads) in Simd::available().flat_map(|simd| threads.iter().map(move |t| (simd, t))) {
            let count = Solver::new(&question).simd(simd).unwrap().threads(threads).count().unwrap().count;
            assert_eq!(count.to_string(), known[n][column], "n = {n}, {simd}, {threads} threads");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_column_of_the_known_counts_matches() {
    check_counts(1, 1..=17, &[1, 3]);
    check_counts(2, 1..=17, &[2]);
    check_counts(3, 1..=17, &[2]);
    check_counts(4, 1..=15, &[2]);
}

/// Counts that were stored in format 1 still end by halves.
#[test]
#[ignore = "needs ../shared"]
fn slow_the_half_board_counter_matches_to_eighteen() {
    let known = table("counts.tsv");
    for (n, simd) in (15..=18).flat_map(|n| Simd::available().map(move |simd| (n, simd))) {
        let question = Question::new(n).unwrap();
        let (pieces, mut tally) = (Solver::new(&question).simd(simd).unwrap().pieces_in(1).unwrap(), 0);
        pieces.run(std::iter::once(0..pieces.len()), |_, more| tally += more);
        assert_eq!(pieces.solutions(tally).to_string(), known[n][1], "n = {n}, {simd}");
    }
}

#[derive(serde::Deserialize)]
struct File {
    problem: Problem,
}

#[derive(serde::Deserialize)]
struct Problem {
    n: usize,
    board: Option<String>,
    #[serde(default)]
    excluded_sums: Vec<i64>,
    #[serde(default)]
    excluded_differences: Vec<i64>,
}

#[test]
#[ignore = "needs ../shared"]
fn the_hard_instances_are_right() {
    let answers = table("answers.tsv");
    assert_eq!(answers.len(), 62);
    for answer in answers {
        let [file, status, count] = &answer[..] else { panic!("{answer:?}") };
        let File { problem } = toml::from_str(&std::fs::read_to_string(shared(file)).unwrap()).unwrap();
        let mut question =
            problem.board.map_or(Question::new(problem.n), |b| Question::from_drawing(&b)).unwrap();
        problem.excluded_sums.iter().for_each(|&sum| _ = question.exclude_sum(sum).unwrap());
        problem.excluded_differences.iter().for_each(|&by| _ = question.exclude_difference(by).unwrap());
        let solver = Solver::new(&question);
        let first = solver.first();
        assert_eq!(first.refuted, status == "unsatisfiable", "{file}");
        assert_eq!(
            first.board.map(|board| question.check(board.columns())),
            (!first.refuted).then_some(Ok(()))
        );
        if count != "-" {
            assert_eq!(solver.count().unwrap().count.to_string(), *count, "{file}");
            assert_eq!(solver.boards().unwrap().count().to_string(), *count, "{file}");
        }
    }
}
