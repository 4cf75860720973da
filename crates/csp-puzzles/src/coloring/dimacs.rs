//! The DIMACS format of graphs: `p edge VERTICES EDGES`, then `e A B` for each edge.

use csp_problem::ReadError;
use csp_problem::spelling::{counted, excerpt, same_name};

use super::Coloring;
use crate::content_lines;

/// What published files call a graph in their `p` line.
const PLAIN_GRAPHS: [&str; 6] = ["edge", "edges", "col", "color", "graph", "clq"];

impl Coloring {
    /// Reads a DIMACS file, whose vertices count from 1.
    ///
    /// # Errors
    /// If the `p` line is missing or names another problem, a line after it is not understood, or edges are missing.
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let fault = |part, message: &str| ReadError::at(text, part, message);
        let number = |word: &str| {
            word.parse::<usize>().map_err(|_| {
                ReadError::at(text, word, format!("expected a whole number, not {:?}", excerpt(word)))
            })
        };
        let first = text.lines().next().unwrap_or_default();
        if first.trim().parse::<u32>().is_ok()
            && !content_lines(text).any(|line| line.starts_with(['e', 'E']))
        {
            return Err(fault(
                first,
                "this is DIMACS's binary format; convert it to the text format, with lines `e A B`",
            ));
        }
        let (mut header, mut edges, mut has_weights) = (None, Vec::new(), false);
        for line in content_lines(text) {
            let words: Vec<&str> = line.split_whitespace().take(5).collect();
            match (&words[..], header) {
                (["p" | "P", format, _, _, ..], None)
                    if !PLAIN_GRAPHS.iter().any(|plain| same_name(plain, format)) =>
                {
                    let message = format!(
                        "`p {}` states another problem; csp colours plain graphs, given as `p edge`",
                        excerpt(format)
                    );
                    return Err(fault(format, &message));
                }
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
                (["e" | "E", a, b, rest @ ..], Some((_, vertices, _))) => {
                    has_weights |= rest
                        .first()
                        .is_some_and(|weight| weight.parse().is_ok_and(|weight: f64| weight != 1.0));
                    let vertex = |word| match number(word)? {
                        label if (1..=vertices).contains(&label) => Ok(label - 1),
                        label => Err(fault(
                            word,
                            &format!("there is no vertex {label}: vertices are 1..{vertices}"),
                        )),
                    };
                    edges.push([vertex(a)?, vertex(b)?]);
                }
                (["n" | "N", .., weight], Some(_)) => has_weights |= *weight != "1",
                // A title, a comment, or a vertex's position.
                (_, None) | (["v" | "V" | "d" | "D" | "x" | "X", ..], _) => {}
                _ if line.starts_with(['c', 'C']) => {}
                _ => return Err(fault(line, "expected an edge, `e A B`, or a comment that starts with `c`")),
            }
        }
        let (line, vertices, count) =
            header.ok_or_else(|| fault(&text[..0], "there is no line `p edge VERTICES EDGES`"))?;
        let mut graph =
            Self::labelled_from(1, vertices, &edges).map_err(|error| fault(line, &error.to_string()))?;
        // Published files count each edge once or twice, and list it once or twice. But half of the edges are also
        // what a file that is cut off may have, unless there can't be twice as many.
        let (listed, distinct) = (edges.len(), graph.edges().count());
        let is_counted_twice =
            count == 2 * listed && listed == distinct && count as u64 > (vertices as u64).pow(2) / 2;
        if count != listed && count != distinct && !is_counted_twice {
            let found = if count > listed { listed } else { distinct };
            let mismatch =
                format!("the `p` line promises {}, but the file has {found}", counted(count, "edge"));
            if count > found + edges.iter().filter(|[a, b]| a == b && count < listed).count() {
                return Err(fault(line, &format!("{mismatch}; if it is not cut off, correct the number")));
            }
            graph.warnings.push(mismatch);
        }
        if has_weights {
            graph
                .warnings
                .push("the weights are ignored: each vertex gets one colour, unlike its neighbours'".into());
        }
        Ok(graph)
    }
}
