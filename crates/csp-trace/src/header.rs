//! The variables that the viewer shows, and how they are laid out.

use csp_core::{Form, Objective};
use csp_problem::spelling::excerpt;
use csp_problem::{Array, Board, Notation, Problem};

use crate::format::{self, Header, Variable, clipped, ends};

pub(crate) const MOST_VARIABLES: usize = 2000;
const MOST_WORDS: usize = 256;

/// The array and the position of each variable that has a place.
pub(crate) fn placed(problem: &Problem) -> impl Iterator<Item = (&Array, usize)> {
    let all = problem.arrays.iter().flat_map(|array| (0..array.vars.len()).map(move |at| (array, at)));
    all.take(MOST_VARIABLES)
}

/// The height and the width of the block in the corner of a square grid, if as many variables as a row has differ there.
fn boxes(array: &Array, problem: &Problem) -> Option<[usize; 2]> {
    let &[side, width] = &array.shape[..] else { return None };
    let corner = array.vars.first().filter(|_| side == width)?;
    problem.model.constraints_on(*corner).iter().find_map(|&id| {
        let Form::AllDifferent(vars) = problem.model.constraint(id).form() else { return None };
        let is_block = |&width: &usize| {
            let block = (0..side).map(|at| array.vars[at / width * side + at % width]);
            side % width == 0 && vars.iter().copied().eq(block)
        };
        (2..side).find(is_block).map(|width| [side / width, width])
    })
}

fn variable(array: &Array, at: usize, problem: &Problem) -> Variable {
    let domain = problem.model.domain(array.vars[at]);
    let worded = domain.values().take(if array.notation == Notation::Number { 0 } else { MOST_WORDS });
    Variable {
        name: clipped(&array.name_at(array.shape.len(), at)),
        words: worded.map(|value| (value, excerpt(&array.notation.show(value)))).collect(),
        domain: ends(&domain).collect(),
    }
}

impl Header {
    pub(crate) fn new(problem: &Problem, board: Option<Board>) -> Self {
        let (mut arrays, mut first) = (Vec::new(), 0);
        for array in &problem.arrays {
            let count = array.vars.len().min(MOST_VARIABLES.saturating_sub(first));
            let axis = |(&length, axis): (&usize, &Notation)| {
                (length, (0..length.min(count) as i64).map(|at| excerpt(&axis.show(at))).collect())
            };
            if count > 0 {
                let axes = array.shape.iter().zip(&array.axes).map(axis).collect();
                arrays.push(format::Array {
                    name: clipped(&array.name),
                    first,
                    count,
                    axes,
                    boxes: boxes(array, problem),
                });
            }
            first += array.vars.len();
        }
        let direction =
            |objective| if matches!(objective, Objective::Maximize(_)) { "maximize" } else { "minimize" };
        Self {
            arrays,
            variables: placed(problem).map(|(array, at)| variable(array, at, problem)).collect(),
            hidden_variables: first.saturating_sub(MOST_VARIABLES),
            board: board.map(|board| board.side),
            piece: board.map(|board| board.symbol),
            objective: problem.model.objective().map(direction),
        }
    }
}
