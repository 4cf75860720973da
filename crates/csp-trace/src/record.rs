//! From the events and deductions of a search to the nodes of its tree.

use csp_core::{
    Atom, ConstraintId, Deduction, IntVar, Node, Observer, Relation, Remover, SearchEvent, ValueSet,
};
use csp_problem::{Board, Goal, Problem};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::format::{Batch, Details, Failure, Header, Kind, Lesson, Outcome, clipped};
use crate::shown::Shown;
use crate::wording::Wording;

/// The viewer knows the first two by their numbers.
const FIRST_TEXTS: [&str; 6] = [
    "the choice",
    "the clause just learned",
    "the bound on the objective",
    "the part of the search that is finished",
    "a trial that led to a conflict",
    "reasoning over several rules",
];
const CHOICE: u32 = 0;
const NEW_CLAUSE: u32 = 1;
const BOUND: u32 = 2;
const FINISHED: u32 = 3;
const TRIAL: u32 = 4;
const SEVERAL_RULES: u32 = 5;
const MOST_LESSON_ATOMS: usize = 50;

/// How much of a search is kept. It goes on at nearly full speed once either is used up.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// The most nodes.
    pub nodes: usize,
    /// The most text about them.
    pub bytes: usize,
}

impl Room {
    /// For a page in one file.
    pub const PAGE: Self = Self { nodes: 10_000, bytes: 20 << 20 };
}

/// A node on the path to the current one.
struct Ancestor {
    index: usize,
    level: usize,
    /// Where its removals start on the trail.
    mark: usize,
}

/// The latest node, to which more may yet happen.
struct Open {
    details: Details,
    outcome: Outcome,
    parent: Option<usize>,
    branched_on: Option<IntVar>,
    emptied: Option<usize>,
    /// The reason of its latest removal, unless that was a constraint.
    last_clause: Option<u32>,
}

/// An observer that records a search for the viewer.
pub struct Trace {
    header: Header,
    wording: Wording,
    shown: Shown,
    texts: FxHashMap<String, u32>,
    rule_texts: FxHashMap<ConstraintId, u32>,
    deductions: Vec<Deduction>,
    path: Vec<Ancestor>,
    open: Option<Open>,
    pub(crate) batch: Batch,
    room: Room,
    nodes: usize,
    bytes: usize,
    is_cut: bool,
    /// The variables that make a solution, and their values in each that has been met.
    outputs: Vec<IntVar>,
    met: FxHashSet<Vec<i64>>,
    /// Whether each solution replaces the one before, as it does until an optimum is proved.
    is_improving: bool,
    best: Option<String>,
}

fn ruled_out_by(atom: Atom) -> ValueSet {
    match atom.relation() {
        Relation::Equal => ValueSet::from([atom.value()]).complement(),
        Relation::NotEqual => [atom.value()].into(),
        Relation::AtLeast => (i64::MIN..atom.value()).into(),
        Relation::AtMost => (atom.value() + 1..=i64::MAX).into(),
    }
}

impl Trace {
    /// For a search of `problem`, which has kept the names of its rules. With a `board`, its first variables are drawn on that.
    pub fn new(problem: &Problem, goal: Goal, board: Option<Board>, room: Room) -> Self {
        let mut trace = Self {
            header: Header::new(problem, board),
            wording: Wording::new(problem),
            shown: Shown::new(problem),
            texts: FxHashMap::default(),
            rule_texts: FxHashMap::default(),
            deductions: Vec::new(),
            path: Vec::new(),
            open: None,
            batch: Batch::default(),
            room,
            nodes: 0,
            bytes: 0,
            is_cut: false,
            outputs: problem.outputs().collect(),
            met: FxHashSet::default(),
            is_improving: matches!(goal, Goal::Best | Goal::AllBest),
            best: None,
        };
        FIRST_TEXTS.iter().for_each(|&text| _ = trace.text(text.to_owned()));
        trace
    }

    /// What is searched.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The nodes that are complete, and have not been taken.
    pub fn batch(&self) -> &Batch {
        &self.batch
    }

    /// Hands over those nodes.
    pub fn take_batch(&mut self) -> Batch {
        let next = Batch { cut: self.batch.cut, ..Batch::default() };
        std::mem::replace(&mut self.batch, next)
    }

    /// Completes the last node. Call it once the search has ended.
    pub fn finish(&mut self) {
        let Some(Open { mut details, outcome, parent, .. }) = self.open.take() else { return };
        details.extras.best = self.best.clone();
        let line = serde_json::to_string(&details).unwrap_or_default();
        self.bytes += line.len();
        self.batch.details.extend([&line, "\n"]);
        self.batch.outcomes.push(char::from(outcome as u8));
        self.batch.parents.push(parent.map_or(0, |parent| (self.nodes - 1 - parent) as u32));
    }

    /// How many nodes it has kept, and how many more branches the search took.
    pub fn size(&self) -> (usize, u64) {
        (self.nodes, self.batch.cut)
    }

    fn text(&mut self, text: String) -> u32 {
        let next = self.texts.len() as u32;
        *self.texts.entry(text).or_insert_with_key(|text| {
            self.bytes += text.len();
            self.batch.texts.push(clipped(text));
            next
        })
    }

    fn reason(&mut self, remover: &Remover) -> u32 {
        match remover {
            Remover::Constraint(id) if self.best.is_some() && self.wording.defines_objective(*id) => BOUND,
            Remover::Constraint(id) => self.rule_texts.get(id).copied().unwrap_or_else(|| {
                let text = self.text(format!("“{}”", self.wording.rule(*id)));
                *self.rule_texts.entry(*id).or_insert(text)
            }),
            Remover::Learned(atoms) => {
                // The engine keeps moving a clause's atoms about.
                let mut atoms = atoms.clone();
                atoms.sort_unstable();
                self.text(format!("the learned clause “{}”", self.wording.clause(&atoms)))
            }
            Remover::Trial => TRIAL,
            _ => FINISHED,
        }
    }

    /// Starts a node at `level`, under the last that is no deeper than its kind allows, unless there is no room.
    fn begin(&mut self, kind: Kind, level: usize, atom: Option<Atom>) {
        self.finish();
        self.is_cut |= self.nodes >= self.room.nodes || self.nodes > 0 && self.bytes >= self.room.bytes;
        if self.is_cut {
            return self.batch.cut += u64::from(kind == Kind::Branch);
        }
        let kept_levels = match kind {
            Kind::Root => 0,
            Kind::Branch => level,
            Kind::Jump | Kind::Restart => level + 1,
        };
        while let Some(left) = self.path.pop_if(|last| last.level >= kept_levels) {
            self.shown.undo(left.mark);
        }
        let parent = self.path.last().map(|last| last.index);
        self.path.push(Ancestor { index: self.nodes, level, mark: self.shown.mark() });
        self.nodes += 1;
        let mut details = Details { kind, level, ..Details::default() };
        if let Some(atom) = atom {
            let (subject, rest) = self.wording.halves(atom);
            details.atom = Some((self.text(subject), self.text(rest), self.shown.place(atom.var())));
            let reason = if kind == Kind::Branch { CHOICE } else { NEW_CLAUSE };
            self.shown.remove(atom.var(), &ruled_out_by(atom), reason, None, &mut details.removals);
        }
        let (outcome, branched_on) = (Outcome::Open, atom.map(Atom::var));
        self.open = Some(Open { details, outcome, parent, branched_on, emptied: None, last_clause: None });
    }

    /// What happens at the root belongs to a new node, if the search has been elsewhere since.
    fn return_to_root(&mut self) {
        if self.open.as_ref().is_some_and(|open| open.details.level > 0 || open.outcome != Outcome::Open) {
            self.begin(Kind::Restart, 0, None);
        }
    }

    fn remove(&mut self, var: IntVar, values: &ValueSet, by: &Remover, node: &Node) {
        let lost = self.shown.domain(var).map(|domain| domain.intersection(values)).unwrap_or_default();
        let is_clause = matches!(by, Remover::Learned(_) | Remover::Nogood);
        let reason = (is_clause || !lost.is_empty()).then(|| self.reason(by));
        let Some(open) = &mut self.open else { return };
        open.last_clause = reason.filter(|_| is_clause);
        let Some(reason) = reason.filter(|_| !lost.is_empty()) else { return };
        let parts = match by {
            Remover::Constraint(id) => self.shown.witnesses(var, lost, *id, open.branched_on, node),
            _ => vec![(lost, None)],
        };
        for (values, witness) in parts {
            self.shown.remove(var, &values, reason, witness, &mut open.details.removals);
        }
        if self.shown.domain(var).is_some_and(ValueSet::is_empty) {
            open.emptied = open.emptied.or(self.shown.place(var));
        }
    }

    fn follow(&mut self, deduction: Deduction, node: &Node) {
        match deduction {
            Deduction::Removed { var, values, by, level, .. } => {
                if level == 0 {
                    self.return_to_root();
                }
                self.remove(var, &values, &by, node);
            }
            Deduction::Learned { conflict, clause, level, .. } => {
                self.begin(Kind::Jump, level, clause.first().copied());
                let spelt = |atoms: &[Atom]| {
                    let told = atoms.iter().filter(|atom| atom.var().index() != 0).take(MOST_LESSON_ATOMS);
                    let more = atoms
                        .len()
                        .checked_sub(MOST_LESSON_ATOMS + 1)
                        .map(|more| format!("{} more", more + 1));
                    told.map(|&atom| clipped(&self.wording.atom(atom))).chain(more).collect()
                };
                let lesson = Lesson { conflict: spelt(&conflict), clause: spelt(&clause) };
                if let Some(open) = &mut self.open {
                    open.details.extras.lesson = Some(lesson);
                }
            }
            Deduction::Introduced(var, owner) => self.wording.note_owner(var, owner),
            Deduction::Guarded(part) => self.wording.note_guarded(part),
            _ => {}
        }
    }

    /// Notes the removals at `node` that the engine does not log, and what is left of the objective.
    fn catch_up(&mut self, node: &Node) {
        let Some(open) = &mut self.open else { return };
        let objective = node.model().objective().map(|objective| objective.var());
        for var in self.shown.out_of_date(node) {
            let reason = match objective {
                Some(x) if x.index() == var.index() && self.best.is_some() => BOUND,
                _ if open.details.kind == Kind::Restart => FINISHED,
                _ => SEVERAL_RULES,
            };
            self.shown.remove(
                var,
                &node.value_set(var).complement(),
                reason,
                None,
                &mut open.details.removals,
            );
        }
        open.details.extras.objective =
            objective.map(|x| [node.min(x), node.max(x)].map(|end| self.wording.objective(end)));
    }

    fn fail(&mut self, constraint: Option<ConstraintId>, node: &Node) {
        self.catch_up(node);
        let rule = constraint.map(|id| self.reason(&Remover::Constraint(id)));
        let Some(open) = &mut self.open else { return };
        let is_bounded = self.is_improving && self.best.is_some();
        let reason = rule.or(open.last_clause).unwrap_or(match open.details.kind {
            _ if is_bounded => BOUND,
            Kind::Restart => FINISHED,
            _ => SEVERAL_RULES,
        });
        let clash = constraint.filter(|_| open.emptied.is_none()).map(|id| self.shown.clash(id, node));
        open.details.extras.failure =
            Some(Failure { reason, emptied: open.emptied, clash: clash.unwrap_or_default() });
        (open.outcome, open.details.extras.objective) = (Outcome::Failure, None);
    }

    fn succeed(&mut self, node: &Node) {
        self.catch_up(node);
        let Some(open) = &mut self.open else { return };
        open.outcome = if self.is_improving {
            self.best = open.details.extras.objective.as_ref().map(|[value, _]| value.clone());
            Outcome::Improvement
        } else {
            self.bytes += 8 * self.outputs.len();
            // Each pass of a discrepancy search meets the solutions of the passes before.
            let is_new = self.met.insert(self.outputs.iter().map(|&x| node.min(x)).collect());
            if is_new { Outcome::Solution } else { Outcome::Repeat }
        };
    }
}

impl Observer for Trace {
    fn wants_deductions(&self) -> bool {
        !self.is_cut
    }

    fn deduce(&mut self, deduction: Deduction) {
        self.deductions.push(deduction);
    }

    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        if self.is_cut {
            return self.batch.cut += u64::from(matches!(event, SearchEvent::Branching(_)));
        } else if self.nodes == 0 || *event == SearchEvent::Started {
            // A second search lists the optima.
            self.is_improving &= self.nodes == 0;
            self.begin(Kind::Root, 0, None);
        }
        let nodes_before = self.nodes;
        for deduction in std::mem::take(&mut self.deductions) {
            self.follow(deduction, node);
        }
        match *event {
            SearchEvent::Branching(atom) => {
                // No event tells that a jump has survived.
                if self.open.as_ref().is_some_and(|open| open.details.kind == Kind::Jump) {
                    self.catch_up(node);
                }
                self.begin(Kind::Branch, node.depth() + 1, Some(atom));
            }
            SearchEvent::Started | SearchEvent::Survived(_) => self.catch_up(node),
            SearchEvent::Restarted => {
                let is_begun = self.open.as_ref().is_some_and(|open| open.details.kind == Kind::Restart);
                if !is_begun || self.nodes == nodes_before {
                    self.begin(Kind::Restart, 0, None);
                }
                self.catch_up(node);
            }
            SearchEvent::Failed { constraint, .. } => {
                if node.depth() == 0 {
                    self.return_to_root();
                }
                self.fail(constraint, node);
            }
            SearchEvent::Solution => self.succeed(node),
            _ => {}
        }
    }
}

impl std::fmt::Debug for Trace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Trace").field("nodes", &self.nodes).finish_non_exhaustive()
    }
}
