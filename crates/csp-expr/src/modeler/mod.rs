//! Models written with Rust's operators.

mod graph;
mod operators;

use std::cell::{RefCell, RefMut};

use csp_core::{Constraint, IntVar, Model, ModelError, Objective, ValueSet};

use crate::{Condition, Encoder, Error, Term};
use graph::{Graph, Id};
pub use operators::{Bool, Int, IntoBool, IntoInt};

/// Builds a [`Model`] from expressions. Its [numbers](Int) and [truth values](Bool) are `Copy`, and constants mix
/// with them. The [crate's page](crate) has an example.
///
/// Building never fails: the first mistake is kept, and returned by [`model`](Self::model).
///
/// Where a division by 0, a negative exponent or an index outside its list makes a number undefined, the nearest
/// enclosing truth value is false.
///
/// ```
/// use csp_constraints::all_different;
/// use csp_core::Solver;
/// use csp_expr::Modeler;
///
/// let m = Modeler::new();
/// let (q, is_strict) = (m.ints(3, 0..=2), m.boolean());
/// m.require(is_strict.iff(m.holds(&q, all_different)));
/// m.require(is_strict | m.sum(&q).equal_to(0));
/// assert_eq!(Solver::new(&m.model()?).count()?.count, 6 + 1);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Debug)]
pub struct Modeler {
    graph: RefCell<Graph>,
    /// The variables that make a solution.
    declared: RefCell<Vec<IntVar>>,
}

impl Default for Modeler {
    fn default() -> Self {
        Self::new()
    }
}

impl From<Model> for Modeler {
    /// Goes on from `model`, whose variables mix with expressions.
    fn from(model: Model) -> Self {
        let declared = model.outputs().map_or_else(|| model.vars().collect(), <[_]>::to_vec);
        Self { graph: Graph::new(model).into(), declared: declared.into() }
    }
}

impl Modeler {
    /// A modeler with no variables.
    pub fn new() -> Self {
        Model::new().into()
    }

    fn graph(&self) -> RefMut<'_, Graph> {
        self.graph.borrow_mut()
    }

    fn ids<'m>(&'m self, items: impl IntoIterator<Item = impl IntoInt<'m>>) -> Vec<Id> {
        items.into_iter().map(|item| item.into_int(self).id).collect()
    }

    /// The number that `make` calculates from `arguments`.
    fn function(
        &self,
        arguments: &[Id],
        make: impl FnOnce(&mut Encoder, &[Term]) -> Result<Term, Error>,
    ) -> Int<'_> {
        Int { modeler: self, id: self.graph().function(arguments, make) }
    }

    /// The truth value that `make` finds of `arguments`.
    fn test(
        &self,
        arguments: &[Id],
        make: impl FnOnce(&mut Encoder, &[Term]) -> Result<Condition, Error>,
    ) -> Bool<'_> {
        Bool(self.function(arguments, |encoder, terms| {
            make(encoder, terms).map(|test| encoder.defined(0, test).into())
        }))
    }

    /// Adds a variable over a range or a list of values.
    pub fn int(&self, values: impl Into<ValueSet>) -> Int<'_> {
        let x = self.graph().encoder.target.int_var(values);
        self.declared.borrow_mut().push(x);
        x.into_int(self)
    }

    /// Adds `count` variables over the same values.
    pub fn ints(&self, count: usize, values: impl Into<ValueSet>) -> Vec<Int<'_>> {
        let vars = self.graph().encoder.target.int_vars(count, values);
        self.declared.borrow_mut().extend(&vars);
        vars.into_iter().map(|x| x.into_int(self)).collect()
    }

    /// Adds a Boolean variable.
    pub fn boolean(&self) -> Bool<'_> {
        self.int(0..=1).no_less_than(1)
    }

    /// Adds `count` Boolean variables.
    pub fn booleans(&self, count: usize) -> Vec<Bool<'_>> {
        self.ints(count, 0..=1).into_iter().map(|x| x.no_less_than(1)).collect()
    }

    /// The sum of `items`.
    pub fn sum<'m>(&'m self, items: impl IntoIterator<Item = impl IntoInt<'m>>) -> Int<'m> {
        let parts = self.ids(items).into_iter().map(|id| (1, id)).collect();
        Int { modeler: self, id: self.graph().sum(parts) }
    }

    /// The greatest of `items`.
    pub fn max<'m>(&'m self, items: impl IntoIterator<Item = impl IntoInt<'m>>) -> Int<'m> {
        self.function(&self.ids(items), Encoder::maximum)
    }

    /// The least of `items`.
    pub fn min<'m>(&'m self, items: impl IntoIterator<Item = impl IntoInt<'m>>) -> Int<'m> {
        self.function(&self.ids(items), Encoder::minimum)
    }

    /// How many of `items` equal `value`.
    pub fn count<'m>(
        &'m self,
        items: impl IntoIterator<Item = impl IntoInt<'m>>,
        value: impl IntoInt<'m>,
    ) -> Int<'m> {
        let arguments = [self.ids([value]), self.ids(items)].concat();
        self.function(&arguments, |encoder, terms| encoder.count(&terms[1..], &terms[0]))
    }

    /// `items[index]`, from 0. It is undefined where any item is.
    pub fn element<'m>(
        &'m self,
        items: impl IntoIterator<Item = impl IntoInt<'m>>,
        index: impl IntoInt<'m>,
    ) -> Int<'m> {
        let arguments = [self.ids([index]), self.ids(items)].concat();
        self.function(&arguments, |encoder, terms| encoder.element(&terms[1..], &terms[0]))
    }

    /// Every one of `parts` holds.
    pub fn all<'m>(&'m self, parts: impl IntoIterator<Item = impl IntoBool<'m>>) -> Bool<'m> {
        self.join(parts, true)
    }

    /// At least one of `parts` holds.
    pub fn any<'m>(&'m self, parts: impl IntoIterator<Item = impl IntoBool<'m>>) -> Bool<'m> {
        self.join(parts, false)
    }

    fn join<'m>(&'m self, parts: impl IntoIterator<Item = impl IntoBool<'m>>, neutral: bool) -> Bool<'m> {
        let parts = self.ids(parts.into_iter().map(|part| part.into_bool(self)));
        Bool(Int { modeler: self, id: self.graph().join(parts, neutral) })
    }

    /// The constraint that `make` states over `items` holds. That may be any constraint, your own included.
    pub fn holds<'m, C: Constraint>(
        &'m self,
        items: impl IntoIterator<Item = impl IntoInt<'m>>,
        make: impl FnOnce(Vec<IntVar>) -> C,
    ) -> Bool<'m> {
        let (arguments, mut vars) = (self.ids(items), Vec::new());
        let is_defined = self.test(&arguments, |encoder, terms| {
            vars = encoder.vars(terms)?;
            Ok(Condition::Constant(true))
        });
        // `make` may itself use the modeler. After an overflow, it still gets a variable for each item.
        vars.resize(arguments.len(), 0.into());
        let constraint = Condition::of(make(vars));
        is_defined & self.test(&[], |_, _| Ok(constraint))
    }

    /// Posts that `condition` holds.
    pub fn require<'m>(&'m self, condition: impl IntoBool<'m>) {
        let id = condition.into_bool(self).0.id;
        self.graph().require(id);
    }

    /// Makes smaller values of `objective` better. Where it is undefined, there is no solution.
    pub fn minimize<'m>(&'m self, objective: impl IntoInt<'m>) {
        let x = objective.into_int(self).var();
        self.graph().encoder.target.set_objective(Some(Objective::Minimize(x)));
    }

    /// Makes larger values of `objective` better. Where it is undefined, there is no solution.
    pub fn maximize<'m>(&'m self, objective: impl IntoInt<'m>) {
        let x = objective.into_int(self).var();
        self.graph().encoder.target.set_objective(Some(Objective::Maximize(x)));
    }

    /// The model so far. Its outputs are the variables that were declared.
    ///
    /// # Errors
    /// The first mistake made while building it.
    pub fn model(&self) -> Result<Model, ModelError> {
        let mut graph = self.graph();
        graph.mistake.clone().map_or(Ok(()), Err)?;
        let model = &mut graph.encoder.target;
        model.set_outputs(&*self.declared.borrow());
        model.check().map(|()| model.clone())
    }
}
