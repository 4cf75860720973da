//! Boards as text and pictures. Each function takes a board as a column for each row.

mod svg;
mod text;

use std::io::{self, Write};

pub use svg::{MAX_SVG_N, svg};
pub use text::{MAX_TEXT_N, TextBoard};

/// Appends a JSON array: `[1, 3, 0, 2]`.
pub fn push_columns(columns: &[u32], out: &mut Vec<u8>) {
    out.push(b'[');
    push_numbers(columns, out);
    out.truncate(out.len() - if columns.is_empty() { 0 } else { 2 });
    out.push(b']');
}

/// Writes what [`push_columns`] appends, without holding the text of a huge board in memory.
pub fn write_columns(columns: &[u32], out: &mut (impl Write + ?Sized)) -> io::Result<()> {
    let Some((last, others)) = columns.split_last() else { return out.write_all(b"[]") };
    let mut buffer = Vec::new();
    out.write_all(b"[")?;
    for chunk in others.chunks(8192) {
        buffer.clear();
        push_numbers(chunk, &mut buffer);
        out.write_all(&buffer)?;
    }
    write!(out, "{last}]")
}

/// Each number, followed by a comma and a space.
#[inline]
fn push_numbers(numbers: &[u32], out: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    for &number in numbers {
        if number < 100 {
            // Listed boards have only these, and a branch on their width would be unpredictable.
            let (text, is_short) =
                ([b'0' + number as u8 / 10, b'0' + number as u8 % 10, b',', b' '], number < 10);
            let end = out.len() + 4 - usize::from(is_short);
            out.extend_from_slice(&(u32::from_le_bytes(text) >> (8 * u32::from(is_short))).to_le_bytes());
            out.truncate(end);
        } else {
            out.extend_from_slice(digits.format(number).as_bytes());
            out.extend_from_slice(b", ");
        }
    }
}

/// Boards of one size as JSON arrays of rows: `[".Q..","...Q","Q...","..Q."]`. One takes about `n * n` bytes.
pub struct Leetcode {
    empty: Vec<u8>,
}

impl Leetcode {
    /// For boards of `n`.
    pub fn new(n: usize) -> Self {
        let row = format!("\"{}\"", ".".repeat(n));
        Self { empty: format!("[{}]", vec![row; n].join(",")).into_bytes() }
    }

    /// Appends a board.
    #[inline]
    pub fn push(&self, columns: &[u32], out: &mut Vec<u8>) {
        let start = out.len() + "[\"".len();
        out.extend_from_slice(&self.empty);
        let (rows, stride) = (&mut out[start..], columns.len() + "\",\"".len());
        for (row, &column) in columns.iter().enumerate() {
            rows[row * stride + column as usize] = b'Q';
        }
    }
}
