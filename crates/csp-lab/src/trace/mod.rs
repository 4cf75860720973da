//! Records a search tree through the public [`Observer`] trait, and writes it as one page.

use std::collections::{HashMap, HashSet};

use csp_core::{Atom, ConstraintId, IntVar, Node, Observer, Relation, SearchEvent, ValueSet};
use csp_problem::spelling::counted;
use csp_problem::{Board, Goal, Notation, Problem};
use serde::Serialize;

use crate::escape;

const MOST_NODES: usize = 10_000;
/// The most ranges of values on a page, which holds it to about 20 MB.
const MOST_RANGES: usize = 2_000_000;
const MOST_VARIABLES: usize = 2000;
const MOST_NAMED_IN_SCOPE: usize = 6;

#[derive(Serialize)]
struct Variable {
    name: String,
    /// The words for its values, if they are not numbers.
    words: HashMap<i64, String>,
    domain: Vec<[String; 2]>,
}

#[derive(Serialize)]
struct TreeNode {
    parent: Option<usize>,
    decision: String,
    /// What failed, if anything did.
    failure: Option<String>,
    /// Whether it is one of the solutions that the search counts.
    is_solution: bool,
    /// If it is a solution that does not count, why.
    uncounted: Option<&'static str>,
    /// Each variable that differs from the parent's, by its place, with its domain.
    changes: Vec<(usize, Vec<[String; 2]>)>,
}

/// A node on the path to the current one.
struct Ancestor {
    depth: usize,
    index: usize,
    /// The domains that it replaced.
    replaced: Vec<(usize, ValueSet)>,
}

/// What a search came to, which its events don't tell.
#[derive(Clone, Copy, Debug)]
pub struct Conclusion<'a> {
    /// The solutions that it counted.
    pub count: u128,
    /// If it ended before its answer, why: "the time limit came first".
    pub stop: Option<&'a str>,
}

/// An observer that keeps the first 10,000 nodes of a search, with the domains of its first 2,000 named variables.
pub struct Trace {
    vars: Vec<(IntVar, Notation)>,
    variables: Vec<Variable>,
    hidden_variables: usize,
    /// The place in `vars` of each variable of the model that is there.
    places: HashMap<usize, usize>,
    rules: HashMap<ConstraintId, String>,
    board: Option<Board>,
    nodes: Vec<TreeNode>,
    path: Vec<Ancestor>,
    /// Those at the end of the path.
    domains: Vec<ValueSet>,
    /// The depth from which a branch is being taken.
    branching_from: Option<usize>,
    ranges: usize,
    nodes_cut: u64,
    /// The variables that make a solution, and their values in each that has been met.
    outputs: Vec<IntVar>,
    met: HashSet<Vec<Option<i64>>>,
    /// Whether each solution replaces the one before, as it does until an optimum is proved.
    is_improving: bool,
    /// The node of the best solution, while that may yet be replaced.
    incumbent: Option<usize>,
}

/// As text, since JavaScript's numbers lose digits past 2^53.
fn ranges(values: &ValueSet) -> Vec<[String; 2]> {
    values.ranges().map(|range| [range.start().to_string(), range.end().to_string()]).collect()
}

impl Trace {
    /// For a search of `problem` for `goal`. With a `board`, its first variables are drawn on that.
    pub fn new(problem: &Problem, goal: Goal, board: Option<Board>) -> Self {
        let all = problem.arrays.iter().flat_map(|array| (0..array.vars.len()).map(move |at| (array, at)));
        let (mut vars, mut variables, mut domains) = (Vec::new(), Vec::new(), Vec::new());
        for (array, at) in all.clone().take(MOST_VARIABLES) {
            let domain = problem.model.domain(array.vars[at]);
            let worded = domain.values().take(if array.notation == Notation::Number { 0 } else { 256 });
            let words = worded.map(|value| (value, array.notation.show(value).into_owned())).collect();
            variables.push(Variable {
                name: array.name_at(array.shape.len(), at),
                words,
                domain: ranges(&domain),
            });
            vars.push((array.vars[at], array.notation.clone()));
            domains.push(domain);
        }
        Self {
            hidden_variables: all.count() - vars.len(),
            places: vars.iter().enumerate().rev().map(|(place, (x, _))| (x.index(), place)).collect(),
            rules: problem.rule_names().map(|(id, name)| (id, name.to_owned())).collect(),
            vars,
            variables,
            board,
            nodes: Vec::new(),
            path: Vec::new(),
            domains,
            branching_from: None,
            ranges: 0,
            nodes_cut: 0,
            outputs: problem.outputs().collect(),
            met: HashSet::new(),
            is_improving: matches!(goal, Goal::Best | Goal::AllBest),
            incumbent: None,
        }
    }

    fn name(&self, x: IntVar) -> String {
        let place = self.places.get(&x.index());
        place.map_or_else(|| format!("helper {}", x.index()), |&place| self.variables[place].name.clone())
    }

    fn decision(&self, branch: Atom) -> String {
        let place = self.places.get(&branch.var().index());
        let (x, notation) = place.map_or((branch.var(), Notation::Number), |&place| self.vars[place].clone());
        let relation = match (branch.relation(), x.parts().0 < 0) {
            (Relation::AtLeast, true) => Relation::AtMost,
            (Relation::AtMost, true) => Relation::AtLeast,
            (relation, _) => relation,
        };
        format!("{} {relation} {}", self.name(x), notation.show(branch.value_for(x)))
    }

    fn failure(&self, constraint: Option<ConstraintId>, node: &Node) -> String {
        let Some(id) = constraint else { return "the bound on the objective, or a nogood".to_owned() };
        let scope = node.model().scope(id);
        let term = |&x: &IntVar| match self.places.get(&x.index()).map(|&place| self.vars[place].0.parts()) {
            _ if x.index() == 0 => x.parts().2.to_string(),
            Some((sign, _, offset)) if sign == x.parts().0 && offset != x.parts().2 => {
                format!("{}{:+}", self.name(x), x.parts().2 - offset)
            }
            _ => self.name(x),
        };
        let names: Vec<String> = scope.iter().take(MOST_NAMED_IN_SCOPE).map(term).collect();
        let more = if scope.len() > names.len() { ", ..." } else { "" };
        let call = format!("{}({}{more})", node.model().constraint(id).name(), names.join(", "));
        self.rules.get(&id).map_or_else(|| call.clone(), |rule| format!("{rule}: {call}"))
    }

    /// Adds a node under the last one that is no deeper than `under`, or a new root.
    fn add(
        &mut self,
        under: Option<usize>,
        depth: usize,
        decision: String,
        failure: Option<String>,
        node: &Node,
    ) {
        while let Some(left) = self.path.pop_if(|last| under.is_none_or(|under| last.depth > under)) {
            left.replaced.into_iter().for_each(|(place, domain)| self.domains[place] = domain);
        }
        let (mut replaced, mut changes) = (Vec::new(), Vec::new());
        for (place, (x, _)) in self.vars.iter().enumerate() {
            let domain = node.value_set(*x);
            if domain != self.domains[place] {
                self.ranges += 1 + domain.ranges().count();
                changes.push((place, ranges(&domain)));
                replaced.push((place, std::mem::replace(&mut self.domains[place], domain)));
            }
        }
        let parent = self.path.last().map(|last| last.index);
        // Nothing hangs under a failure.
        self.path.push(Ancestor {
            depth: if failure.is_some() { usize::MAX } else { depth },
            index: self.nodes.len(),
            replaced,
        });
        self.nodes.push(TreeNode { parent, decision, failure, is_solution: false, uncounted: None, changes });
    }

    fn is_full(&self) -> bool {
        self.nodes.len() >= MOST_NODES || self.ranges >= MOST_RANGES
    }

    fn add_solution(&mut self, node: &Node) {
        if let Some(earlier) = self.incumbent.take() {
            let why = if self.is_improving { "a better one comes later" } else { "it is listed again later" };
            (self.nodes[earlier].is_solution, self.nodes[earlier].uncounted) = (false, Some(why));
        }
        // Under learning, a nogood can lead to a solution with no branch between.
        let is_closed =
            |last: &TreeNode| last.failure.is_some() || last.is_solution || last.uncounted.is_some();
        let needs_node = self.nodes.last().is_none_or(is_closed);
        if self.nodes_cut > 0 || needs_node && self.is_full() {
            self.nodes_cut += u64::from(needs_node && self.nodes_cut == 0);
            return;
        }
        if needs_node {
            self.add(Some(node.depth()), node.depth(), "after a nogood".to_owned(), None, node);
        }
        let last = self.nodes.len() - 1;
        self.incumbent = self.is_improving.then_some(last);
        // Each pass of a discrepancy search meets the solutions of the passes before.
        let is_new =
            self.is_improving || self.met.insert(self.outputs.iter().map(|&x| node.value(x)).collect());
        self.nodes[last].is_solution = is_new;
        self.nodes[last].uncounted = (!is_new).then_some("it was found before");
    }

    /// Whether `text` is a page of this or an earlier release.
    pub fn wrote(text: &str) -> bool {
        text.starts_with("<!doctype html>\n<html lang=\"en\">\n")
            && text.contains("<title>Search tree of ")
            && text.contains("<script type=\"application/json\" id=\"data\">")
    }

    /// The page, which needs no other file.
    pub fn html(&self, title: &str, conclusion: Conclusion) -> String {
        let data = serde_json::json!({
                   "format": 1,
                   "variables": self.variables,
                   "board": self.board.map(|board| board.side),
        "piece": self.board.map(|board| board.symbol),
                   "nodes": self.nodes,
                   "count": conclusion.count.to_string(),
               });
        let stopped = |cause| format!("The search is unfinished: {}. ", escape(cause));
        let mut notes = conclusion.stop.map(stopped).unwrap_or_default();
        if self.nodes_cut > 0 {
            let (kept, all) = (self.nodes.len(), self.nodes.len() as u64 + self.nodes_cut);
            let (shown, found) = (
                self.nodes.iter().filter(|node| node.is_solution).count(),
                counted(conclusion.count, "solution"),
            );
            notes += &format!(
                "The tree is cut: this page shows the first {kept} of {all} nodes, and {shown} of {found}. "
            );
        }
        if self.hidden_variables > 0 {
            notes += &format!("It shows the domains of the first {MOST_VARIABLES} variables only.");
        }
        format!(
            include_str!("page.html"),
            title = escape(title),
            notes = notes,
            style = include_str!("page.css"),
            // No text of the user's may end the script element.
            data = data.to_string().replace('<', "\\u003c"),
            script = include_str!("page.js"),
        )
    }

    /// How many nodes the page has, and how many more the search had.
    pub fn size(&self) -> (usize, u64) {
        (self.nodes.len(), self.nodes_cut)
    }
}

impl Observer for Trace {
    fn notify(&mut self, event: &SearchEvent, node: &Node) {
        let (branch, constraint) = match *event {
            SearchEvent::Branching(_) => return self.branching_from = Some(node.depth()),
            SearchEvent::Solution => return self.add_solution(node),
            // A second search lists the optima.
            SearchEvent::Started if !self.nodes.is_empty() => {
                self.is_improving = false;
                (None, None)
            }
            SearchEvent::Started | SearchEvent::Restarted => (None, None),
            SearchEvent::Survived(branch) => (Some(branch), None),
            SearchEvent::Failed { branch, constraint, .. } => (Some(branch), Some(constraint)),
            _ => return,
        };
        if self.is_full() {
            self.nodes_cut += 1;
            return;
        }
        let failure = constraint.map(|constraint| self.failure(constraint, node));
        match (branch, self.branching_from.take()) {
            _ if self.nodes.is_empty() => self.add(None, 0, "root".to_owned(), failure, node),
            (None, _) => self.add(None, 0, "restart".to_owned(), failure, node),
            (Some(branch), Some(from)) => {
                self.add(Some(from), from + 1, self.decision(branch), failure, node)
            }
            (Some(_), None) => {
                self.add(Some(node.depth()), node.depth(), "after a nogood".to_owned(), failure, node)
            }
        }
    }
}
