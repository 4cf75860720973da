use crate::{Question, Square};

/// The largest board that is drawn as text.
pub const MAX_TEXT_N: usize = 64;

/// Draws the boards of a question. A board past [`MAX_TEXT_N`] is printed as its columns instead.
pub struct TextBoard {
    n: usize,
    empty: Vec<u8>,
    /// For each square, where it is in `empty`, and the bytes, as many, that show a queen on it.
    queens: Vec<(usize, Vec<u8>)>,
}

impl TextBoard {
    /// Rows of `Q`, `.` and `x`, spaced, as [`Question::from_drawing`] reads them.
    pub fn plain(question: &Question) -> Self {
        Self::new(question, "\n", |square, has_queen| {
            let mark = if has_queen {
                "Q"
            } else if question.allows(square) {
                "."
            } else {
                "x"
            };
            format!("{}{mark}", if square.column == 0 { "" } else { " " })
        })
    }

    /// A chessboard in a terminal's 256 colours, with the given queens in red.
    pub fn colored(question: &Question) -> Self {
        Self::new(question, "\x1b[0m\n", |square, has_queen| {
            let ground = if (square.row + square.column) % 2 == 0 { 223 } else { 179 };
            // Each mark has the same length in bytes: hence the escape that an empty square repeats.
            let (ink, mark) = match (has_queen, question.allows(square)) {
                (true, _) => (if question.queens.contains(&square) { "124" } else { "016" }, " ♛ "),
                (false, false) => ("094", " ✕ "),
                (false, true) => ("00016", "   "),
            };
            format!("\x1b[48;5;{ground};38;5;{ink}m{mark}")
        })
    }

    fn new(question: &Question, line_end: &str, cell: impl Fn(Square, bool) -> String) -> Self {
        let mut text = Self { n: question.n, empty: Vec::new(), queens: Vec::new() };
        for row in (0..text.n).take_while(|_| question.n <= MAX_TEXT_N) {
            for square in (0..text.n).map(|column| Square::at(row, column)) {
                text.queens.push((text.empty.len(), cell(square, true).into_bytes()));
                text.empty.extend(cell(square, false).bytes());
            }
            text.empty.extend(line_end.bytes());
        }
        text
    }

    /// Appends a board of the question, ending in a line break.
    pub fn push(&self, columns: &[u32], out: &mut Vec<u8>) {
        if self.n > MAX_TEXT_N {
            super::push_columns(columns, out);
            return out.push(b'\n');
        }
        let start = out.len();
        out.extend_from_slice(&self.empty);
        for (row, &column) in columns.iter().enumerate() {
            let (at, queen) = &self.queens[row * self.n + column as usize];
            out[start + at..].iter_mut().zip(queen).for_each(|(to, &from)| *to = from);
        }
    }
}
