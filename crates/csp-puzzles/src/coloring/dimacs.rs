//! The DIMACS format of graphs: `p edge VERTICES EDGES`, then `e A B` for each edge.

use csp_problem::ReadError;
use csp_problem::spelling::{counted, excerpt};

use super::Coloring;
use crate::content_lines;

impl Coloring {
    /// Reads a DIMACS file, whose vertices count from 1.
    ///
    /// # Errors
    /// If the `p` line is missing, or a line after it is not understood.
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let fault = |part, message: &str| ReadError::at(text, part, message);
        let number = |word: &str| {
            word.parse::<usize>().map_err(|_| {
                ReadError::at(text, word, format!("expected a whole number, not {:?}", excerpt(word)))
            })
        };
        let (mut header, mut edges) = (None, Vec::new());
        for line in content_lines(text) {
            let words: Vec<&str> = line.split_whitespace().take(5).collect();
            match (&words[..], header) {
                (["p" | "P", _, vertices, count] | ["p" | "P", vertices, count], None) => {
                    let vertices = number(vertices)?;
                    Self::check_size(vertices).map_err(|error| fault(line, &error.to_string()))?;
                    header = Some((line, vertices, number(count)?));
                }
                (["p" | "P", ..], None) => return Err(fault(line, "expected `p edge VERTICES EDGES`")),
                (["p" | "P", ..], _) => {
                    return Err(fault(line, "this is a second `p` line; a file holds one graph"));
                }
                (["e" | "E", ..], None) => {
                    return Err(fault(line, "an edge comes before the line `p edge VERTICES EDGES`"));
                }
                // A weight may follow.
                (["e" | "E", a, b, ..], Some((_, vertices, _))) => {
                    let vertex = |word| match number(word)? {
                        label if (1..=vertices).contains(&label) => Ok(label - 1),
                        label => Err(fault(
                            word,
                            &format!("there is no vertex {label}: vertices are 1..{vertices}"),
                        )),
                    };
                    edges.push([vertex(a)?, vertex(b)?]);
                }
                // A title, a comment, or a vertex's weight or position.
                (_, None) | (["n" | "N" | "v" | "V" | "d" | "D" | "x" | "X", ..], _) => {}
                _ if line.starts_with(['c', 'C']) => {}
                _ => return Err(fault(line, "expected an edge, `e A B`, or a comment that starts with `c`")),
            }
        }
        let (line, vertices, count) =
            header.ok_or_else(|| fault(&text[..0], "there is no line `p edge VERTICES EDGES`"))?;
        let mut graph =
            Self::labelled_from(1, vertices, &edges).map_err(|error| fault(line, &error.to_string()))?;
        // Published files count each edge once or twice, and list it once or twice.
        if ![edges.len(), graph.edges().count(), 2 * edges.len()].contains(&count) {
            let (promised, found) = (counted(count, "edge"), edges.len());
            graph
                .warnings
                .push(format!("the `p` line promises {promised}, but the file has {found}; is it cut off?"));
        }
        Ok(graph)
    }
}
