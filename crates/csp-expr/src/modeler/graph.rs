//! The expressions of one modeler, by number.
//!
//! Most are worked out as they are written. Sums, conjunctions and disjunctions wait until they are used, so that
//! building one an item at a time takes linear time. Nothing here recurses, however deep an expression is.

use std::collections::BTreeMap;

use csp_core::{IntVar, Model, ModelError};
use rustc_hash::FxHashSet;

use crate::{Condition, Encoder, Error, Term};

/// A condition that nests deeper gets a Boolean variable.
const DEEPEST_CONDITION: usize = 8;

/// A node's parts have lower numbers than it has.
pub(super) type Id = usize;

#[derive(Debug)]
enum Node {
    /// A term, and the condition under which it is defined.
    Known(Term, Condition),
    Sum(Vec<(i64, Id)>),
    /// The parts, and whether all of them must hold.
    Join(Vec<Id>, bool),
}

#[derive(Debug)]
pub(super) struct Graph {
    pub(super) encoder: Encoder,
    pub(super) mistake: Option<ModelError>,
    nodes: Vec<Node>,
}

impl Graph {
    pub(super) fn new(model: Model) -> Self {
        Self { encoder: Encoder::new(model), mistake: None, nodes: Vec::new() }
    }

    fn push(&mut self, node: Node) -> Id {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Keeps the first mistake, and goes on with `otherwise`.
    fn or_note<T>(&mut self, result: Result<T, Error>, otherwise: T) -> T {
        result.unwrap_or_else(|_| {
            self.mistake.get_or_insert(ModelError::Overflow);
            otherwise
        })
    }

    pub(super) fn sum(&mut self, parts: Vec<(i64, Id)>) -> Id {
        self.push(Node::Sum(parts))
    }

    pub(super) fn join(&mut self, parts: Vec<Id>, neutral: bool) -> Id {
        for &part in &parts {
            if matches!(self.nodes[part], Node::Join(_, other) if other != neutral) {
                self.term(part);
            }
        }
        self.push(Node::Join(parts, neutral))
    }

    /// The value of a node that is plainly constant.
    pub(super) fn constant(&self, id: Id) -> Option<i64> {
        if let Node::Known(Term::Constant(value), Condition::Constant(true)) = self.nodes[id] {
            Some(value)
        } else {
            None
        }
    }

    pub(super) fn function(
        &mut self,
        arguments: &[Id],
        make: impl FnOnce(&mut Encoder, &[Term]) -> Result<Term, Error>,
    ) -> Id {
        let (terms, provisos): (Vec<_>, Vec<_>) = arguments.iter().map(|&id| self.term(id)).unzip();
        self.encoder.provisos = provisos;
        let term = make(&mut self.encoder, &terms);
        let (term, proviso) = self.settle(term);
        self.push(Node::Known(term, proviso))
    }

    /// A result, and the provisos that it left. Both stay small enough to be copied for each use.
    fn settle(&mut self, term: Result<Term, Error>) -> (Term, Condition) {
        let term = match self.or_note(term, Term::Constant(0)) {
            Term::Condition(condition) if condition.depth() > DEEPEST_CONDITION => {
                self.named((*condition).clone()).into()
            }
            term => term,
        };
        let proviso = self.encoder.defined(0, Condition::Constant(true));
        (term, if proviso.size() > DEEPEST_CONDITION { self.named(proviso) } else { proviso })
    }

    fn named(&mut self, condition: Condition) -> Condition {
        let atom = self.encoder.atom(condition).map(Condition::Atom);
        self.or_note(atom, Condition::Constant(false))
    }

    fn term(&mut self, id: Id) -> (Term, Condition) {
        let term = match self.nodes[id] {
            Node::Known(ref term, ref proviso) => return (term.clone(), proviso.clone()),
            Node::Sum(_) => self.added_up(id),
            Node::Join(_, neutral) => self.joined(id, neutral).map(Term::from),
        };
        let (term, proviso) = self.settle(term);
        self.nodes[id] = Node::Known(term.clone(), proviso.clone());
        (term, proviso)
    }

    /// From the highest number down, so that a part that is used many times is visited once.
    fn added_up(&mut self, id: Id) -> Result<Term, Error> {
        let (mut factors, mut leaves) = (BTreeMap::from([(id, 1i64)]), Vec::new());
        while let Some((id, factor)) = factors.pop_last() {
            let Node::Sum(parts) = &self.nodes[id] else {
                leaves.push((factor, self.term(id)));
                continue;
            };
            for &(coefficient, part) in parts {
                let total = factors.entry(part).or_default();
                *total = factor
                    .checked_mul(coefficient)
                    .and_then(|more| total.checked_add(more))
                    .ok_or(Error::Overflow)?;
            }
        }
        let (parts, provisos): (Vec<_>, _) =
            leaves.into_iter().rev().map(|(factor, (term, proviso))| ((factor, term), proviso)).unzip();
        self.encoder.provisos = provisos;
        self.encoder.sum(parts)
    }

    fn joined(&mut self, id: Id, neutral: bool) -> Result<Condition, Error> {
        let (mut unvisited, mut seen, mut leaves) = (vec![id], FxHashSet::default(), Vec::new());
        while let Some(id) = unvisited.pop() {
            match &self.nodes[id] {
                _ if !seen.insert(id) => {}
                Node::Join(parts, _) => unvisited.extend(parts.iter().rev()),
                _ => {
                    let (term, _) = self.term(id);
                    leaves.extend(self.encoder.truth(term)?);
                }
            }
        }
        Ok(Condition::join(leaves, neutral))
    }

    pub(super) fn require(&mut self, id: Id) {
        let (term, _) = self.term(id);
        let truth = self.encoder.truth(term);
        let posted = truth.and_then(|truth| self.encoder.require(Condition::all(truth)));
        self.or_note(posted, ());
    }

    /// A node as one variable. It must be defined from now on.
    pub(super) fn var(&mut self, id: Id) -> IntVar {
        let (term, proviso) = self.term(id);
        let x = self.encoder.require(proviso).and_then(|()| self.encoder.var(&term));
        let x = self.or_note(x, 0.into());
        if !matches!(term, Term::Constant(_) | Term::Condition(_)) {
            self.nodes[id] = Node::Known(x.into(), Condition::Constant(true));
        }
        x
    }

    /// A truth value as one atom, which stands for it from now on.
    pub(super) fn atom(&mut self, id: Id) -> csp_core::Atom {
        let (term, _) = self.term(id);
        let atom = self.encoder.truth(term).and_then(|truth| self.encoder.atom(Condition::all(truth)));
        let atom = self.or_note(atom, csp_core::Atom::FALSE);
        self.nodes[id] = Node::Known(Condition::Atom(atom).into(), Condition::Constant(true));
        atom
    }
}
