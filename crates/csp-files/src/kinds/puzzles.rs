//! The keys of the puzzles of `csp-puzzles`.

use std::fmt;
use std::num::NonZeroU32;

use csp_puzzles::{Coloring, Nonogram, RegionQueens, Sudoku};
use serde::Deserialize;
use serde::de::{self, Deserializer};

use crate::{Error, Input, Key, Kind};

/// A grid: one string, a list of strings, or a list of rows of numbers or names.
enum Grid {
    Text(String),
    List(Vec<Grid>),
}

impl Grid {
    /// As a file would have it.
    fn into_text(self) -> String {
        let items = match self {
            Self::Text(text) => return text,
            Self::List(items) => items,
        };
        let is_square = |item: &Self| matches!(item, Self::Text(text) if text.len() <= 2);
        if items.len() > 2 && items.iter().all(is_square) {
            return Self::List(items).into_row();
        }
        let line = |item| if let Self::Text(text) = item { text } else { item.into_row() };
        items.into_iter().map(line).collect::<Vec<_>>().join("\n")
    }

    fn into_row(self) -> String {
        match self {
            Self::Text(square) if square.trim().is_empty() => ".".to_owned(),
            Self::Text(square) => square.trim().replace(' ', "_"),
            Self::List(squares) => squares.into_iter().map(Self::into_row).collect::<Vec<_>>().join(" "),
        }
    }
}

impl<'de> Deserialize<'de> for Grid {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Grid;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string, or a list of rows")
            }

            fn visit_str<E>(self, text: &str) -> Result<Grid, E> {
                Ok(Grid::Text(text.to_owned()))
            }

            fn visit_i64<E>(self, number: i64) -> Result<Grid, E> {
                Ok(Grid::Text(number.to_string()))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Grid, A::Error> {
                std::iter::from_fn(|| items.next_element().transpose())
                    .collect::<Result<_, _>>()
                    .map(Grid::List)
            }
        }
        from.deserialize_any(Visitor)
    }
}

pub(crate) struct SudokuKind;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct SudokuKeys {
    grid: Option<Grid>,
    file: Option<String>,
    r#box: Option<(usize, usize)>,
    diagonals: bool,
    cages: Vec<Cage>,
}

#[derive(Deserialize)]
struct Cage {
    sum: i64,
    cells: Vec<[i64; 2]>,
}

impl Kind for SudokuKind {
    const NAME: &str = "sudoku";
    const SUMMARY: &str = "Sudoku of any box size, with diagonals or killer cages; one puzzle or thousands";
    const EXTENSIONS: &[&str] = &["sdk", "ss", "sdm"];
    type Keys = SudokuKeys;
    type Puzzle = Sudoku;

    fn read(&self, keys: SudokuKeys, input: &Input) -> Result<Sudoku, Error> {
        self.read_all(keys, input)?.swap_remove(0)
    }

    fn read_all(&self, keys: SudokuKeys, input: &Input) -> Result<Vec<Result<Sudoku, Error>>, Error> {
        let mut grid = keys.grid.map(Grid::into_text);
        // A killer Sudoku usually has no givens.
        if grid.is_none() && keys.file.is_none() && !keys.cages.is_empty() {
            let n = keys.r#box.map_or(9, |(height, width)| height.saturating_mul(width).min(Sudoku::MAX_N));
            grid = Some(format!("{}\n", ".".repeat(n)).repeat(n));
        }
        let text = input.text_or_file("grid", grid, keys.file)?;
        let finish = |puzzle: Result<Sudoku, _>| {
            let mut sudoku = puzzle.map_err(|fault| text.fault(fault))?;
            if keys.diagonals {
                sudoku.add_diagonals();
            }
            for (index, Cage { sum, cells }) in keys.cages.iter().enumerate() {
                sudoku
                    .add_cage(*sum, cells)
                    .map_err(|error| input.error(Key::from("problem.cages").index(index), error))?;
            }
            Ok(sudoku)
        };
        Ok(Sudoku::read_all(&text, keys.r#box).into_iter().map(finish).collect())
    }
}

pub(crate) struct RegionQueensKind;

#[derive(Deserialize)]
pub(crate) struct RegionQueensKeys {
    grid: Option<Grid>,
    file: Option<String>,
    queens: Option<Vec<usize>>,
}

impl Kind for RegionQueensKind {
    const NAME: &str = "region-queens";
    const SUMMARY: &str = "One queen in each row, column and region, and no two touch";
    type Keys = RegionQueensKeys;
    type Puzzle = RegionQueens;

    fn read(&self, keys: RegionQueensKeys, input: &Input) -> Result<RegionQueens, Error> {
        let text = input.text_or_file("grid", keys.grid.map(Grid::into_text), keys.file)?;
        let board = RegionQueens::read(&text).map_err(|fault| text.fault(fault))?;
        let Some(queens) = keys.queens else { return Ok(board) };
        board.with_queens(&queens).map_err(|error| input.error("problem.queens", error))
    }
}

pub(crate) struct ColoringKind;

#[derive(Deserialize)]
pub(crate) struct ColoringKeys {
    vertices: Option<usize>,
    edges: Option<Vec<[usize; 2]>>,
    file: Option<String>,
    colors: Option<Colors>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "`colors` must be a whole number from 1 up, or a list with each vertex's colour"
)]
enum Colors {
    Most(NonZeroU32),
    Given(Vec<u32>),
}

impl Kind for ColoringKind {
    const NAME: &str = "coloring";
    const SUMMARY: &str = "Colours a graph, with a given number of colours or the fewest";
    const EXTENSIONS: &[&str] = &["col", "b"];
    type Keys = ColoringKeys;
    type Puzzle = Coloring;

    fn read(&self, keys: ColoringKeys, input: &Input) -> Result<Coloring, Error> {
        let graph = match (keys.vertices, keys.edges, keys.file) {
            (None, None, Some(path)) => {
                let text = input.file("problem.file", &path)?;
                Coloring::read(&text).map_err(|fault| text.fault(fault))?
            }
            (Some(vertices), edges, None) => {
                let edges = edges.unwrap_or_default();
                let is_sized_well = (1..=Coloring::MAX_VERTICES).contains(&vertices);
                let stray = edges.iter().position(|edge| is_sized_well && edge[0].max(edge[1]) >= vertices);
                let key =
                    stray.map_or("problem.vertices".into(), |index| Key::from("problem.edges").index(index));
                Coloring::new(vertices, &edges).map_err(|error| input.error(key, error))?
            }
            _ => return Err(input.error("problem", "give either `vertices` and `edges`, or `file`")),
        };
        graph.warnings().iter().for_each(|warning| input.warn(warning));
        match keys.colors {
            None => Ok(graph),
            Some(Colors::Most(colors)) => Ok(graph.with_colors(colors.get())),
            Some(Colors::Given(colors)) => {
                graph.with_coloring(colors).map_err(|error| input.error("problem.colors", error))
            }
        }
    }
}

pub(crate) struct NonogramKind;

#[derive(Deserialize)]
pub(crate) struct NonogramKeys {
    rows: Option<Vec<Vec<u32>>>,
    columns: Option<Vec<Vec<u32>>>,
    grid: Option<Grid>,
    file: Option<String>,
}

impl Kind for NonogramKind {
    const NAME: &str = "nonogram";
    const SUMMARY: &str = "A picture from the runs of filled squares in its rows and columns";
    const EXTENSIONS: &[&str] = &["non", "nonpack"];
    type Keys = NonogramKeys;
    type Puzzle = Nonogram;

    fn read(&self, keys: NonogramKeys, input: &Input) -> Result<Nonogram, Error> {
        self.read_all(keys, input)?.swap_remove(0)
    }

    fn read_all(&self, keys: NonogramKeys, input: &Input) -> Result<Vec<Result<Nonogram, Error>>, Error> {
        match (keys.rows, keys.columns, keys.grid, keys.file) {
            (None, None, None, Some(path)) => {
                let text = input.file("problem.file", &path)?;
                Ok(Nonogram::read_all(&text)
                    .into_iter()
                    .map(|read| read.map_err(|fault| text.fault(fault)))
                    .collect())
            }
            (None, None, Some(grid), None) => {
                let text = input.text("problem.grid", grid.into_text());
                Ok(vec![Nonogram::read_picture(&text).map_err(|fault| text.fault(fault))])
            }
            (Some(rows), Some(columns), None, None) => {
                Ok(vec![Nonogram::new(rows, columns).map_err(|error| input.error("problem", error))])
            }
            _ => Err(input.error("problem", "give one of `rows` and `columns`, a `grid`, or a `file`")),
        }
    }
}
