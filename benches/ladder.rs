//! The ladder of `docs/ladder.md`: N-Queens eight ways, each a step up from the last, on one thread.
//!
//! `cargo bench --bench ladder [-- N]`

use std::collections::HashSet;
use std::io::Write;
use std::time::Instant;

use nqueens::output::Leetcode;
use nqueens::{Form, Question, RowModel};

/// Is given each solution as a column for each row.
trait Visit: FnMut(&[usize]) {}
impl<F: FnMut(&[usize])> Visit for F {}

#[derive(Default)]
struct HashSets {
    columns: HashSet<usize>,
    sums: HashSet<usize>,
    differences: HashSet<usize>,
}

fn hash_sets(n: usize, board: &mut Vec<usize>, used: &mut HashSets, visit: &mut impl Visit) {
    let row = board.len();
    if row == n {
        return visit(board);
    }
    for column in 0..n {
        let (sum, difference) = (row + column, row + n - column);
        if used.columns.contains(&column)
            || used.sums.contains(&sum)
            || used.differences.contains(&difference)
        {
            continue;
        }
        used.columns.insert(column);
        used.sums.insert(sum);
        used.differences.insert(difference);
        board.push(column);
        hash_sets(n, board, used, visit);
        board.pop();
        used.columns.remove(&column);
        used.sums.remove(&sum);
        used.differences.remove(&difference);
    }
}

/// `used` has the columns, then the sums, then the differences.
fn boolean_arrays(n: usize, board: &mut Vec<usize>, used: &mut [bool], visit: &mut impl Visit) {
    let row = board.len();
    if row == n {
        return visit(board);
    }
    for column in 0..n {
        let lines = [column, n + row + column, 4 * n + row - column];
        if !(used[lines[0]] | used[lines[1]] | used[lines[2]]) {
            lines.iter().for_each(|&line| used[line] = true);
            board.push(column);
            boolean_arrays(n, board, used, visit);
            board.pop();
            lines.iter().for_each(|&line| used[line] = false);
        }
    }
}

/// `free` has the empty columns; `left` and `right` the squares of `row` that a diagonal attacks.
fn bitmasks(board: &mut [usize], row: usize, free: u32, left: u32, right: u32, visit: &mut impl Visit) {
    if free == 0 {
        return visit(board);
    }
    let mut open = free & !(left | right);
    while open != 0 {
        let queen = open & open.wrapping_neg();
        open ^= queen;
        board[row] = queen.trailing_zeros() as usize;
        bitmasks(board, row + 1, free ^ queen, (left | queen) << 1, (right | queen) >> 1, visit);
    }
}

/// Searches with the first queen in the left half. The mirror images, last first, are the rest in order.
fn symmetry(n: usize, lists: bool, visit: &mut impl Visit) {
    let (mut board, mut images) = (vec![0; n], Vec::new());
    for first in 0..n.div_ceil(2) {
        let queen = 1 << first;
        board[0] = first;
        bitmasks(&mut board, 1, ((1 << n) - 1) ^ queen, queen << 1, queen >> 1, &mut |board: &[usize]| {
            visit(board);
            match 2 * first + 1 < n {
                true if lists => images.extend(board.iter().map(|column| n - 1 - column)),
                true => visit(board),
                false => {}
            }
        });
    }
    images.chunks(n).rev().for_each(visit);
}

/// Appends a board as `[".Q..",...]`.
fn push_board(out: &mut Vec<u8>, board: &[usize], push_row: impl Fn(&mut Vec<u8>, usize)) {
    for (row, &column) in board.iter().enumerate() {
        out.extend_from_slice(if row == 0 { b"[\"" } else { b",\"" });
        push_row(out, column);
        out.push(b'"');
    }
    out.push(b']');
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Step {
    HashSets,
    BooleanArrays,
    PreparedRows,
    Bitmasks,
    Symmetry,
    GenericEngine,
    HalfBoards,
    SquareColors,
}

impl Step {
    const ALL: [Step; 8] = [
        Step::HashSets,
        Step::BooleanArrays,
        Step::PreparedRows,
        Step::Bitmasks,
        Step::Symmetry,
        Step::GenericEngine,
        Step::HalfBoards,
        Step::SquareColors,
    ];

    fn search(self, n: usize, lists: bool, visit: &mut impl Visit) {
        match self {
            Step::HashSets => hash_sets(n, &mut Vec::new(), &mut HashSets::default(), visit),
            Step::Bitmasks => bitmasks(&mut vec![0; n], 0, (1 << n) - 1, 0, 0, visit),
            Step::Symmetry => symmetry(n, lists, visit),
            _ => boolean_arrays(n, &mut Vec::new(), &mut vec![false; 5 * n], visit),
        }
    }

    fn count(self, question: &Question) -> u128 {
        match self {
            Step::GenericEngine => {
                let rows = RowModel::new(question, Form::AllDifferent).unwrap();
                let solver =
                    csp_core::Solver::new(&rows.model).variable_order(csp_core::SmallestDomain::default());
                solver.count().unwrap().count
            }
            Step::HalfBoards => {
                // The first format of stored counts has no colour counter.
                let (pieces, mut tally) =
                    (nqueens::Solver::new(question).threads(1).pieces_in(1).unwrap(), 0);
                pieces.run(std::iter::once(0..pieces.len()), |_, more| tally += more);
                pieces.solutions(tally)
            }
            Step::SquareColors => nqueens::Solver::new(question).threads(1).count().unwrap().count,
            _ => {
                let mut count = 0;
                self.search(question.n(), false, &mut |_: &[usize]| count += 1);
                count
            }
        }
    }

    fn list(self, question: &Question, out: &mut Vec<u8>) {
        let (n, leetcode) = (question.n(), Leetcode::new(question.n()));
        let row =
            |queen: usize| (0..n).map(|column| if column == queen { 'Q' } else { '.' }).collect::<String>();
        let prepared: Vec<_> = (0..n).map(row).collect();
        match self {
            Step::GenericEngine => {
                let rows = RowModel::new(question, Form::AllDifferent).unwrap();
                for solution in csp_core::Solver::new(&rows.model).solutions().unwrap() {
                    leetcode.push(rows.board(&solution).columns(), out);
                }
            }
            Step::HalfBoards | Step::SquareColors => {
                let solver = nqueens::Solver::new(question).threads(1);
                solver
                    .list(|board, to| leetcode.push(board, to), |bytes| out.write_all(bytes))
                    .unwrap()
                    .unwrap();
            }
            _ if self < Step::PreparedRows => self.search(n, true, &mut |board: &[usize]| {
                push_board(out, board, |out, queen| out.extend_from_slice(row(queen).as_bytes()));
            }),
            _ => self.search(n, true, &mut |board: &[usize]| {
                push_board(out, board, |out, queen| out.extend_from_slice(prepared[queen].as_bytes()));
            }),
        }
    }
}

/// The fastest of as many runs as fit in two seconds.
fn seconds(mut work: impl FnMut()) -> f64 {
    let (began, mut fastest) = (Instant::now(), f64::INFINITY);
    while began.elapsed().as_secs() < 2 {
        let start = Instant::now();
        work();
        fastest = fastest.min(start.elapsed().as_secs_f64());
    }
    fastest
}

fn main() {
    let n = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(12);
    assert!((1..=15).contains(&n), "the ladder holds its list in memory, so n goes from 1 to 15");
    let question = Question::new(n).unwrap();
    let (count, mut list, mut out) = (Step::SquareColors.count(&question), Vec::new(), Vec::new());
    Step::SquareColors.list(&question, &mut list);

    println!("{n} queens: {count} boards, {} bytes\n", list.len());
    println!("| Step | Listing, ms | Speed-up | Counting, ms | Speed-up |\n|---|--:|--:|--:|--:|");
    let mut slowest = None;
    // A smaller board is counted by halves.
    for step in Step::ALL.into_iter().filter(|&step| step != Step::SquareColors || n >= 15) {
        let listing = seconds(|| {
            out.clear();
            step.list(&question, &mut out);
        });
        assert!(out == list, "{step:?} listed other boards");
        let counting = seconds(|| assert_eq!(step.count(&question), count, "{step:?}"));
        let (first_listing, first_counting) = *slowest.get_or_insert((listing, counting));
        let cell = |time: f64, first: f64| format!("{:.1} | {:.1}x", time * 1000.0, first / time);
        println!("| {step:?} | {} | {} |", cell(listing, first_listing), cell(counting, first_counting));
    }
}
