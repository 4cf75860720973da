//! The four puzzles, and their files as people save them.

use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::{Ran, csp, feed, solve};

const SUDOKU: &str = "4.3.1..6.........3.9.6.8....1...9.428.......654.2...9....1.3.2.6.........3..4.5.8";
const GRAPH: &str =
    "c A wheel\np edge 6 10\ne 1 2\ne 2 3\ne 3 4\ne 4 5\ne 5 1\ne 6 1\ne 6 2\ne 6 3\ne 6 4\ne 6 5\n";
const NONOGRAM: &str =
    "title \"Cup\"\nwidth 3\nheight 3\n\nrows\n1,1\n0\n3\n\ncolumns\n1,1\n1\n1,1\n\ngoal \"111111111\"\n";
const REGIONS: &str = "AABB\nCABB\nCCDB\nCDDD\n";

fn read(kind: &str, file: impl AsRef<[u8]>, flags: &str) -> Ran {
    feed(&format!("solve - --kind {kind} --format json {flags}"), file)
}

fn sudoku_rows(row: impl Fn(&str) -> String) -> String {
    (0..9).map(|at| row(&SUDOKU[9 * at..][..9]) + "\n").collect()
}

/// Checks a solved grid against the rules, for boxes of `height` by `width`.
fn assert_solved(result: &Value, height: usize, width: usize) -> Vec<Vec<usize>> {
    let (grid, n): (Vec<Vec<usize>>, _) =
        (serde_json::from_value(result["solutions"][0]["grid"].clone()).unwrap(), height * width);
    for (a, b) in (0..n * n).flat_map(|a| (0..a).map(move |b| ((a / n, a % n), (b / n, b % n)))) {
        let meet = a.0 == b.0 || a.1 == b.1 || (a.0 / height, a.1 / width) == (b.0 / height, b.1 / width);
        assert!((1..=n).contains(&grid[a.0][a.1]) && !(meet && grid[a.0][a.1] == grid[b.0][b.1]));
    }
    grid
}

#[test]
fn each_layout_of_a_sudoku_gives_the_same_grid() {
    let expected = read("sudoku", SUDOKU, "--all").json();
    let grid = assert_solved(&expected, 3, 3).concat();
    assert!(
        SUDOKU
            .chars()
            .zip(grid)
            .all(|(mark, value)| mark.to_digit(10).is_none_or(|given| given as usize == value))
    );
    let joined = |row: &str, between: &str| row.chars().map(String::from).collect::<Vec<_>>().join(between);
    for file in [
        format!("{} 7.2 hard", SUDOKU.replace('.', "0")),
        format!("quizzes,solutions\n{SUDOKU},{}", "1".repeat(81)),
        sudoku_rows(|row| format!("{row} # row 1")),
        format!("Grid 01\n{}", sudoku_rows(|row| row.replace('.', "0"))),
        format!(
            "#A Someone\n[Puzzle]\n{}[State]\n{}",
            sudoku_rows(str::to_owned),
            sudoku_rows(|_| "1".repeat(9))
        ),
        sudoku_rows(|row| format!("|{}|{}|{}|\n|---+---+---|", &row[..3], &row[3..6], &row[6..])),
        sudoku_rows(|row| joined(row, ",").replace('.', "")),
        sudoku_rows(|row| joined(row, " ").replace('.', "-")),
        sudoku_rows(|row| format!("[{}],", joined(row, ", ").replace('.', "0"))),
    ] {
        assert_eq!(read("sudoku", &file, "--all").json()["solutions"], expected["solutions"], "{file}");
    }
}

#[test]
fn sudoku_comes_in_any_box_size() {
    assert_eq!(read("sudoku", ".".repeat(16), "--count").json()["count"], 288);
    assert_eq!(read("sudoku", "1.3.3.1.2.4.4.2.\n".repeat(16), "").lines().len(), 16);
    let letters = format!("GA1{}\n{}", ".".repeat(13), "................\n".repeat(15));
    let numbers = format!("16 10 1{}\n{}", " 0".repeat(13), format!("{}\n", "0 ".repeat(16)).repeat(15));
    for file in [letters.replace('\n', ""), letters, numbers] {
        assert_eq!(assert_solved(&read("sudoku", file, "").json(), 4, 4)[0][..3], [16, 10, 1]);
    }
    let six = "......\n".repeat(6);
    read("sudoku", &six, "").assert_refused(&["box = "]);
    assert_solved(&read("sudoku", &six, "--set problem.box=[2,3]").json(), 2, 3);
}

#[test]
fn diagonals_and_cages_are_rules_too() {
    let empty = "kind = 'sudoku'\ngrid = [[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]";
    assert_eq!(solve(&format!("{empty}\ndiagonals = true"), "--count").json()["count"], 48);
    let all = solve(empty, "--all").json();
    let fits = |solution: &&Value| {
        let [a, b] = [&solution["grid"][0][0], &solution["grid"][2][2]].map(|value| value.as_i64().unwrap());
        a + b == 4 && a != b
    };
    let caged =
        solve(&format!("{empty}\ncages = [{{ sum = 4, cells = [[0, 0], [2, 2]] }}]"), "--count").json();
    assert_eq!(caged["count"], all["solutions"].as_array().unwrap().iter().filter(fits).count());
    solve(&format!("{empty}\ncages = [{{ sum = 4, cells = [[0, 4]] }}]"), "").assert_refused(&["[0, 4]"]);
}

#[test]
fn a_bad_puzzle_among_many_keeps_its_place_and_loses_no_other() {
    let impossible = format!("44{}", &SUDOKU[2..]);
    let by_line =
        [SUDOKU, &SUDOKU[1..], &impossible, &SUDOKU.replace('9', "z"), "not a puzzle", SUDOKU].join("\n");
    let grid = sudoku_rows(str::to_owned);
    let by_row =
        [&grid, &grid[10..], &grid.replacen('.', "4", 1), &grid[1..], &grid.replace('9', "z"), &grid]
            .join("\n");
    for (file, threads) in [(&by_line, 1), (&by_line, 3), (&by_row, 2)] {
        let ran = read("sudoku", file, &format!("--threads {threads}"));
        let statuses: Vec<Value> = ran.lines().iter().map(|line| line["status"].clone()).collect();
        assert_eq!(
            statuses,
            ["satisfiable", "unknown", "unsatisfiable", "unknown", "unknown", "satisfiable"],
            "{ran:?}"
        );
        assert!(ran.status == 2 && ran.lines()[1]["error"].as_str().unwrap().starts_with("<stdin>:"));
    }
}

#[test]
fn the_limit_applies_to_each_puzzle() {
    let counts: Vec<Value> = read("sudoku", format!("{0}\n{SUDOKU}\n{0}", ".".repeat(81)), "--limit 2")
        .lines()
        .iter()
        .map(|line| line["count"].clone())
        .collect();
    assert_eq!(counts, [2, 1, 2]);
}

#[test]
fn colouring_agrees_with_brute_force() {
    let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
    for _ in 0..25 {
        let (n, density) = (rng.random_range(1..=7), rng.random());
        let edges: Vec<[usize; 2]> =
            (0..n).flat_map(|a| (0..a).map(move |b| [a, b])).filter(|_| rng.random_bool(density)).collect();
        let count = |k: usize| {
            let color = |code: usize, vertex: usize| code / k.pow(vertex as u32) % k;
            (0..k.pow(n as u32))
                .filter(|&code| edges.iter().all(|&[a, b]| color(code, a) != color(code, b)))
                .count()
        };
        let keys = format!("kind = 'coloring'\nvertices = {n}\nedges = {edges:?}");
        let best = solve(&keys, "").json();
        assert_eq!(
            json!([best["status"], best["objective"]]),
            json!(["optimal", (1..).find(|&k| count(k) > 0)]),
            "{keys}"
        );
        assert!(
            edges
                .iter()
                .all(|&[a, b]| best["solutions"][0]["colors"][a] != best["solutions"][0]["colors"][b])
        );
        assert_eq!(solve(&keys, "--count --set problem.colors=3").json()["count"], count(3), "{keys}");
        assert_eq!(solve(&keys, "--set problem.colors=3").json()["count"], count(3).min(1), "{keys}");
    }
}

#[test]
fn a_rule_on_colours_is_not_lost_to_symmetry_breaking() {
    let result = read("coloring", GRAPH, "--set problem.constraints=['colors[5]==3','colors[0]==2']").json();
    assert_eq!(json!([result["objective"], result["solutions"][0]["colors"][5]]), json!([4, 3]));
}

#[test]
fn odd_graphs_get_a_warning() {
    assert!(
        read("coloring", GRAPH.replace("e 6 5", "e 6 6"), "")
            .err
            .contains("warning: the edge from vertex 6 to itself")
    );
    assert!(
        read("coloring", GRAPH.replace("6 10", "6 9"), "").err.contains("warning: the `p` line promises 9")
    );
    assert!(read("coloring", GRAPH.replace("e 6 5", "e 6 5 3"), "").err.contains("warning: the weights"));
}

#[test]
fn a_nonogram_is_solved_from_its_clues_alone() {
    let picture = json!([{"grid": [[1, 0, 1], [0, 0, 0], [1, 1, 1]]}]);
    for file in [NONOGRAM, &NONOGRAM.replace("\n0\n", "\n\n"), &NONOGRAM.replace(',', " ")] {
        assert_eq!(read("nonogram", file, "--all").json()["solutions"], picture);
    }
    assert_eq!(
        solve("kind = 'nonogram'\nrows = [[1], [1]]\ncolumns = [[1], [1]]", "--count").json()["count"],
        2
    );
    assert_eq!(
        solve("kind = 'nonogram'\nrows = [[4000000000]]\ncolumns = [[1]]", "").json()["status"],
        "unsatisfiable"
    );
}

#[test]
fn region_queens_may_share_a_long_diagonal() {
    // Each row is a region, so these are the permutations with no neighbours in succession (OEIS A002464).
    assert_eq!(read("region-queens", "AAAAA\nBBBBB\nCCCCC\nDDDDD\nEEEEE", "--count").json()["count"], 14);
}

#[test]
fn a_bad_file_gets_its_line_and_cause() {
    for (kind, file, words) in [
        ("sudoku", &SUDOKU[1..], ["80 squares", ":1:"]),
        (
            "sudoku",
            &sudoku_rows(|row| row.replace("654", "65").replace("54.", "54")),
            ["8 squares, not 9", ":6:"],
        ),
        ("sudoku", "", ["no Sudoku", ":1:"]),
        ("coloring", &GRAPH.replace("e 3 4", "e 3 7"), ["no vertex 7", ":5:5"]),
        ("coloring", &GRAPH.replace("e 3 4", "e 3"), ["expected an edge", ":5:"]),
        ("coloring", "p edge 99999999999 0", ["vertices", ":1:"]),
        ("nonogram", &NONOGRAM.replace("\n3\n\n", "\n3a\n\n"), ["\"3a\"", ":8:"]),
        ("nonogram", &NONOGRAM.replace("height 3", "height 7"), ["height is 7", ":5:"]),
        ("region-queens", &REGIONS.replace("CABB", "CAB"), ["square", ":2:"]),
        ("region-queens", &REGIONS.replace('D', "C"), ["4 regions", ":1:"]),
    ] {
        read(kind, file, "").assert_refused(&words);
    }
    read("coloring", GRAPH, "--count").assert_refused(&["colors"]);
}

#[test]
fn each_puzzle_has_a_picture() {
    let two = format!("{SUDOKU}\n{SUDOKU}");
    for (kind, file, element, count) in [
        ("sudoku", &*two, "<text", 162),
        ("coloring", GRAPH, "<circle", 6),
        ("nonogram", NONOGRAM, "crispEdges", 5),
        ("region-queens", REGIONS, "\"queen\"", 4),
    ] {
        let svg = read(kind, file, "--format svg").out;
        assert!(svg.starts_with("<svg ") && svg.ends_with("</svg>\n"), "{kind}");
        assert_eq!(svg.matches(element).count(), count, "{kind}");
    }
}

fn saved(file: &str, flags: &str) -> Ran {
    csp(&format!("solve tests/files/saved/{file} {flags}"))
}

#[test]
fn sudoku_is_read_from_sheets_lists_pencil_marks_and_xml() {
    for (file, puzzles) in
        [("tabs.tsv", 1), ("leetcode.txt", 1), ("pencil_grid.txt", 1), ("opensudoku.xml", 3)]
    {
        let results = saved(&format!("sudoku_{file}"), "--kind sudoku --all --format json").lines();
        assert_eq!((results.len(), &results[0]["count"]), (puzzles, &json!(1)), "{file}");
        assert_eq!(assert_solved(&results[0], 3, 3)[0], [2, 7, 3, 6, 8, 5, 1, 4, 9]);
    }
    let expected = read("sudoku", SUDOKU, "--all").json();
    let joined = |row: &str, between: &str| row.chars().map(String::from).collect::<Vec<_>>().join(between);
    let tabbed = |row: &str| joined(row, "\t").replace('.', "");
    for file in [
        sudoku_rows(|row| tabbed(row).trim_end().to_owned()),
        sudoku_rows(|row| format!("\t{} \t", tabbed(row))),
        sudoku_rows(|row| format!("{}\t{}\t{}", &row[..3], &row[3..6], &row[6..])),
        sudoku_rows(|row| tabbed(row).replace('\t', ";")),
        format!("Mine{0}\n{0}\n{1}{0}", "\t".repeat(8), sudoku_rows(tabbed)),
        sudoku_rows(|row| format!("{}\n,,,,,,,,", tabbed(row).replace('\t', ","))),
        format!("board = [{}]", sudoku_rows(|row| format!("['{}'],", joined(row, "', '")))),
        format!("[{}]", sudoku_rows(|row| format!(",[\"{}\"]", joined(row, "\",\"")))).replacen(',', "", 1),
        format!("[{}]", sudoku_rows(|row| format!("[{}],", joined(row, ",").replace('.', "null")))),
        format!("[{}]", sudoku_rows(|row| format!("\"{row}\",")).replace('\n', "")),
    ] {
        assert_eq!(read("sudoku", &file, "--all").json()["solutions"], expected["solutions"], "{file}");
    }
}

#[test]
fn a_large_sudoku_is_solved_in_its_own_alphabet() {
    for (file, first_row) in [("hex_dash", "A1708FCE5923DB46"), ("a_to_p", "BEHDNMOAPKLGFJIC")] {
        let clean = std::fs::read_to_string(format!("tests/files/saved/sudoku16_{file}.txt")).unwrap();
        for text in [clean.clone(), clean.replace('-', "."), clean.to_lowercase(), clean.replace('-', "_")] {
            let out = feed("solve - --kind sudoku --all", text).out;
            assert!(
                out.replace([' ', '|'], "").starts_with(first_row) && out.ends_with("\n1 solution\n"),
                "{out}"
            );
            assert_eq!(feed("solve - --kind sudoku --all", &out).out, out);
        }
    }
    let both = format!("0G{}\n{}", "-".repeat(14), "----------------\n".repeat(15));
    read("sudoku", both, "").assert_refused(&["0 may be a number"]);
    read("sudoku", SUDOKU.replace('9', "0"), "").assert_refused(&["0 may be a number"]);
}

#[test]
fn nonograms_are_read_in_each_form() {
    let picture = json!([{"grid": [[0, 1, 1, 1, 0, 0], [0, 1, 0, 1, 0, 0], [0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 0, 1], [1, 0, 0, 1, 1, 1]]}]);
    for (file, puzzles) in
        [("bundle.nonpack", 2), ("no_size_blank_row.non", 1), ("two_blocks.txt", 1), ("webpbn.xml", 1)]
    {
        let results = saved(&format!("nono_{file}"), "--kind nonogram --all --format json").lines();
        assert_eq!(results.iter().filter(|result| result["solutions"] == picture).count(), puzzles, "{file}");
    }
    assert_eq!(saved("stray_line.non", "--all").out, "##\n#.\n\n1 solution\n");
    for (file, cause) in [
        ("rows\n1\n1\n1\n1\n1\n\n1\ncolumns\n6", "blank lines"),
        ("rows\n1\nsecond half\n1\ncolumns\n2", "other text"),
        ("1\n\n1\n\n1,1", "third block"),
        ("<puzzle><clues type='rows'><line><count color='red'>1</count></line></clues></puzzle>", "colours"),
        ("<puzzle><clues type='rows'><line>", "cut off"),
    ] {
        read("nonogram", file, "").assert_refused(&[cause]);
    }
}

#[test]
fn a_file_that_states_another_graph_is_refused() {
    for (file, cause) in [("cut_off.col", "cut off"), ("band.col", "`p band`"), ("binary.col.b", "binary")] {
        saved(&format!("graph_{file}"), "").assert_refused(&[cause]);
    }
    for lines in 2..GRAPH.lines().count() {
        let start: Vec<&str> = GRAPH.lines().take(lines).collect();
        read("coloring", start.join("\n"), "").assert_refused(&["cut off"]);
    }
}

#[test]
fn regions_may_have_any_names() {
    assert_eq!(saved("region_numbered_100.toml", "--count --format json").json()["count"], 2);
    let rows = ["sky blue", "red", "green", "gold"].map(|name| [name; 4]);
    assert_eq!(solve(&format!("kind = 'region-queens'\ngrid = {rows:?}"), "--count").json()["count"], 2);
    read("region-queens", b"\xe9\xe9\n\xe8\xe8", "").assert_refused(&["UTF-8"]);
}

#[test]
fn a_solution_is_an_input_too() {
    let rows = "AAAAA\nBBBBB\nCCCCC\nDDDDD\nEEEEE";
    for (kind, file, formats) in [
        ("sudoku", SUDOKU, &["text", "json", "jsonl"][..]),
        ("nonogram", NONOGRAM, &["text", "json", "jsonl"]),
        ("region-queens", rows, &["text"]),
    ] {
        for format in formats {
            let printed = feed(&format!("solve - --kind {kind} --limit 1 --format {format}"), file).out;
            assert_eq!(
                read(kind, &printed, "--all").json()["solutions"],
                read(kind, file, "").json()["solutions"],
                "{printed}"
            );
        }
    }
    for (keys, key) in [
        (format!("kind = 'sudoku'\n#\ngrid = '{SUDOKU}'"), "grid"),
        ("kind = 'nonogram'\n#\nrows = [[2], [1]]\ncolumns = [[2], [1]]".to_owned(), "grid"),
        (format!("kind = 'region-queens'\ngrid = {rows:?}\n#"), "queens"),
        ("kind = 'coloring'\nvertices = 3\nedges = [[0, 1], [1, 2]]\n#".to_owned(), "colors"),
    ] {
        let solutions = solve(&keys, "").json()["solutions"].clone();
        let again = format!("{}{key} = {}", keys.split('#').next().unwrap(), solutions[0][key]);
        assert_eq!(solve(&again, "--all").json()["solutions"], solutions, "{again}");
    }
}
