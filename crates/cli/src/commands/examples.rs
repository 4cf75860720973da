//! What each `--help` ends with.

pub(super) const MAIN: &str = "Examples:
  csp queens 8                      Draws a board
  csp queens 14 --count             Counts the boards
  csp solve puzzle.toml --all       Lists the solutions of a problem file
  csp solve --kind sudoku many.txt  Solves each puzzle of a file
  csp explain puzzle.toml           Says why there is no solution";

pub(super) const SOLVE: &str = "Examples:
  csp solve puzzle.toml --all --format jsonl             Lists the solutions, one on each line
  csp solve graph.col --time-limit 10s                   Finds the fewest colours it can in that time
  csp solve puzzle.toml --set search.variable_order=dom  Sets a key over the file";

pub(super) const QUEENS: &str = "Examples:
  csp queens 1000000 --format jsonl           Finds one huge board
  csp queens 8 --all --format svg             Draws every board
  csp queens 22 --count --checkpoint 22.json  Counts, and resumes after a kill";

pub(super) const EXPLAIN: &str = "Examples:
  csp explain puzzle.toml  Names the rules that can't hold together";

pub(super) const GENERATE: &str = "Examples:
  csp generate --kind sudoku --seed 7  A Sudoku
  csp generate model.toml --clues x    Gives items of x until one solution is left";

pub(super) const EXPERIMENT: &str = "Examples:
  csp experiment compare.toml --out results  Runs what is missing, and writes results/report.html";

pub(super) const SPLIT: &str = "Examples:
  csp split queens.toml --units 1000 --out job  Cuts a count
  csp split compare.toml --units 50 --out job   Cuts an experiment";

pub(super) const WORK: &str = "Examples:
  csp work job                       Runs every unfinished unit, beside any other workers
  csp work job --unit 7 --threads 1  Runs one";

pub(super) const SUBMIT: &str = "Examples:
  csp submit job -- --partition=long --time=24:00:00  Submits with options for sbatch
  csp submit job --print                              Shows the script";

pub(super) const STATUS: &str = "Examples:
  csp status job  Shows the units done and the time left";

pub(super) const MERGE: &str = "Examples:
  csp merge job --format json  Prints the count";
