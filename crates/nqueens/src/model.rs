//! The row model on the generic engine: a variable for each row, whose value is its queen's column.
//!
//! This is the definition of every question. The dedicated methods are tested against it.

use csp_constraints::all_different;
use csp_core::{
    Builder, Conflict, Constraint, Context, Event, IntVar, Model, ModelError, NotEqual, Propagator, Solution,
    Status, Strength, Subscriptions, Unexplained, ValueSet,
};

use crate::symmetry::Group;
use crate::{Board, Error, Question, Square, Variant};

/// How the rule that no two queens attack each other is stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// Three all-different constraints: on the columns, and on the diagonals of each direction.
    #[default]
    AllDifferent,
    /// One constraint for each two rows, as in the textbooks.
    Pairs,
}

impl Form {
    /// Every form.
    pub const ALL: &[Form] = &[Form::AllDifferent, Form::Pairs];

    /// The name in problem files.
    pub fn name(self) -> &'static str {
        match self {
            Form::AllDifferent => "all-different",
            Form::Pairs => "pairs",
        }
    }

    /// The largest board that is modelled in this form. Memory grows with its square.
    pub(crate) fn max_n(self) -> usize {
        match self {
            Form::AllDifferent => 5000,
            Form::Pairs => 1000,
        }
    }
}

/// A [`Question`] as a model, to search with any heuristic or to extend with more constraints.
///
/// ```
/// use csp_core::{SmallestDomain, Solver};
/// use nqueens::{Form, Question, RowModel};
///
/// let rows = RowModel::new(&Question::new(8)?, Form::AllDifferent)?;
/// let outcome = Solver::new(&rows.model).variable_order(SmallestDomain::default()).count()?;
/// assert_eq!((outcome.count, outcome.stats.nodes), (92, 766));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RowModel {
    /// The variables and constraints.
    pub model: Model,
    /// The variable of each row.
    pub queens: Vec<IntVar>,
}

impl RowModel {
    /// States every key of `question`.
    ///
    /// # Errors
    /// If the board is too large for `form`.
    pub fn new(question: &Question, form: Form) -> Result<Self, Error> {
        let (n, variant) = (question.n, question.variant);
        if n > form.max_n() {
            return Err(Error::TooLargeToModel { n, form });
        }
        let mut model = Model::new();
        let queens: Vec<_> = (0..n).map(|row| model.int_var(allowed_columns(question, row))).collect();
        for Square { row, column } in question.queens() {
            model.post(queens[row as usize].equals(column.into()));
        }
        match form {
            Form::AllDifferent => post_all_different(&mut model, &queens, variant),
            Form::Pairs => {
                for (a, b) in (0..n).flat_map(|a| (a + 1..n).map(move |b| (a, b))) {
                    model.post(NoAttack { queens: [queens[a], queens[b]], across: variant.reach(n, b - a) });
                }
            }
        }
        let group = Group::of(question);
        if group.order() > 1 {
            model.post(LeastOfClass { queens: queens.clone(), group });
        }
        Ok(Self { model, queens })
    }

    /// A solution of the model as a board.
    ///
    /// # Panics
    /// If the solution is of a smaller model.
    pub fn board(&self, solution: &Solution) -> Board {
        self.queens.iter().map(|&queen| solution.value(queen) as u32).collect::<Vec<_>>().into()
    }
}

fn allowed_columns(question: &Question, row: usize) -> ValueSet {
    (0..question.n)
        .filter(|&column| question.allows(Square::at(row, column)))
        .map(|column| column as i64)
        .collect()
}

fn post_all_different(model: &mut Model, queens: &[IntVar], variant: Variant) {
    model.post(all_different(queens));
    for slope in [1, -1] {
        let mut diagonals: Vec<_> = queens.iter().zip(0..).map(|(&queen, row)| queen + slope * row).collect();
        if variant == Variant::Toroidal {
            // Diagonals that are n apart are the same one.
            diagonals.extend(diagonals.clone().into_iter().map(|diagonal| diagonal + queens.len() as i64));
        }
        model.post(all_different(&diagonals));
    }
    if variant == Variant::Superqueens {
        for (down, across) in [(1, -2), (1, 2), (2, -1), (2, 1)] {
            for (&above, &below) in queens.iter().zip(queens.iter().skip(down)) {
                model.post(NotEqual::new(above + across, below));
            }
        }
    }
}

/// The queens of two rows do not attack each other.
struct NoAttack {
    queens: [IntVar; 2],
    /// The distances between their columns at which they would.
    across: [u32; 3],
}

impl Constraint for NoAttack {
    fn scope(&self) -> Vec<IntVar> {
        self.queens.to_vec()
    }

    fn is_satisfied(&self, columns: &[i64]) -> bool {
        self.across.iter().all(|&across| columns[0].abs_diff(columns[1]) != u64::from(across))
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let mut offsets: Vec<_> =
            self.across.iter().flat_map(|&across| [-i64::from(across), across.into()]).collect();
        offsets.sort_unstable();
        offsets.dedup();
        offsets.into_iter().for_each(|offset| to.not_equal(self.queens[0] + offset, self.queens[1]));
        // Edges wait for a fixed queen, but a square may attack all of the few that the other row has left.
        if to.strength() > Some(Strength::Value) {
            to.by_definition();
        }
        Ok(())
    }
}

/// No symmetry of the question maps the board to one that comes before it.
#[derive(Clone)]
struct LeastOfClass {
    queens: Vec<IntVar>,
    group: Group,
}

impl Constraint for LeastOfClass {
    fn scope(&self) -> Vec<IntVar> {
        self.queens.clone()
    }

    fn is_satisfied(&self, columns: &[i64]) -> bool {
        !self.group.has_smaller_image(columns.iter().copied().map(Some))
    }

    fn is_broken(&self, columns: &[Option<i64>]) -> bool {
        self.group.has_smaller_image(columns.iter().copied())
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        to.add(self.clone());
        Ok(())
    }
}

impl Propagator for LeastOfClass {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&self.queens, Event::Fixed);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        if self.group.has_smaller_image(self.queens.iter().map(|&queen| cx.value(queen))) {
            return Err(cx.fail(Unexplained));
        }
        Ok(Status::Fixpoint)
    }
}
