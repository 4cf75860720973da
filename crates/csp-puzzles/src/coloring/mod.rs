//! Graph colouring. A quick colouring and a clique bound the number of colours; the search closes the gap.

mod bounds;
mod dimacs;
mod tabu;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use csp_constraints::{clause, maximum};
use csp_core::{Atom, DomWdeg, IntVar, ModelError, Node, NotEqual, Stage, ValueOrder};
use csp_problem::spelling::counted;
use csp_problem::{Goal, Picture, Problem, Puzzle};

use crate::tint;

/// The largest graph that is drawn.
const MOST_DRAWN: usize = 2000;

/// A graph whose neighbours need different colours.
///
/// ```
/// use csp_problem::{Goal, Problem, Puzzle};
///
/// let triangle = csp_puzzles::Coloring::new(3, &[[0, 1], [1, 2], [2, 0]])?;
/// let mut fewest = Problem::for_goal(Goal::Best);
/// triangle.state(&mut fewest)?;
/// assert_eq!(fewest.solver().best()?.objective, Some(3));
///
/// let mut all = Problem::new();
/// triangle.with_colors(4).state(&mut all)?;
/// assert_eq!(all.solver().count()?.count, 4 * 3 * 2);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Coloring {
    /// For each vertex, its neighbours in order.
    neighbours: Vec<Vec<u32>>,
    colors: Option<u32>,
    /// Each vertex's colour, if a colouring is to be checked.
    given: Vec<u32>,
    /// What the user calls the first vertex.
    first_label: usize,
    warnings: Vec<String>,
}

impl Coloring {
    /// The most vertices.
    pub const MAX_VERTICES: usize = 1_000_000;

    /// The graph with these edges, to be coloured with the fewest colours. Vertices count from 0. An edge may be
    /// listed twice; one from a vertex to itself is ignored, with a [warning](Self::warnings).
    ///
    /// # Errors
    /// If there are no vertices or too many, or an edge names one that is not there.
    pub fn new(vertices: usize, edges: &[[usize; 2]]) -> Result<Self, ModelError> {
        Self::labelled_from(0, vertices, edges)
    }

    fn check_size(vertices: usize) -> Result<(), ModelError> {
        if !(1..=Self::MAX_VERTICES).contains(&vertices) {
            return Err(ModelError::BadArguments(format!(
                "a graph must have from 1 to {} vertices",
                Self::MAX_VERTICES
            )));
        }
        Ok(())
    }

    fn labelled_from(first_label: usize, vertices: usize, edges: &[[usize; 2]]) -> Result<Self, ModelError> {
        Self::check_size(vertices)?;
        if let Some(vertex) = edges.iter().flatten().find(|&&vertex| vertex >= vertices) {
            return Err(ModelError::BadArguments(format!(
                "there is no vertex {vertex}: vertices are 0..{}",
                vertices - 1
            )));
        }
        let mut neighbours = vec![Vec::new(); vertices];
        for &[a, b] in edges.iter().filter(|[a, b]| a != b) {
            neighbours[a].push(b as u32);
            neighbours[b].push(a as u32);
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        let self_loop = edges.iter().find(|[a, b]| a == b).map(|[vertex, _]| vertex + first_label);
        let warning = self_loop.map(|vertex| {
            format!("the edge from vertex {vertex} to itself is ignored, as is any other self-loop")
        });
        Ok(Self {
            neighbours,
            colors: None,
            given: Vec::new(),
            first_label,
            warnings: warning.into_iter().collect(),
        })
    }

    /// The same graph, to be coloured with at most this many colours.
    #[must_use]
    pub fn with_colors(self, colors: u32) -> Self {
        Self { colors: Some(colors), ..self }
    }

    /// The same graph with each vertex's colour given, as in a solution.
    ///
    /// # Errors
    /// If there is not one for each vertex.
    pub fn with_coloring(self, given: Vec<u32>) -> Result<Self, ModelError> {
        if given.len() != self.neighbours.len() {
            let (colors, vertices) = (counted(given.len(), "colour"), self.neighbours.len());
            return Err(ModelError::BadArguments(format!(
                "this lists {colors}, but the graph needs {vertices}"
            )));
        }
        Ok(Self { colors: given.iter().max().map(|highest| highest.saturating_add(1)), given, ..self })
    }

    /// What was odd about the graph.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let from = |(a, list): (usize, &Vec<u32>)| {
            list.iter().map(|&b| (a, b as usize)).filter(|(a, b)| a < b).collect::<Vec<_>>()
        };
        self.neighbours.iter().enumerate().flat_map(from)
    }

    /// A quick colouring, which is not improved past `wanted` colours. They are numbered without gaps, those
    /// of `clique` first.
    fn good_coloring(&self, clique: &[usize], wanted: usize) -> Vec<i64> {
        let coloring = tabu::improve(
            &self.neighbours,
            bounds::greedy_coloring(&self.neighbours),
            wanted.max(clique.len()),
        );
        let mut names = HashMap::new();
        for color in clique.iter().map(|&vertex| coloring[vertex]).chain(coloring.iter().copied()) {
            let next = names.len() as i64;
            names.entry(color).or_insert(next);
        }
        coloring.iter().map(|color| names[color]).collect()
    }

    fn post_edges(
        &self,
        problem: &mut Problem,
        colors: &[IntVar],
        edges: impl Iterator<Item = (usize, usize)>,
    ) {
        for (a, b) in edges {
            let name =
                || format!("edge between vertices {} and {}", a + self.first_label, b + self.first_label);
            problem.rule(name, NotEqual::new(colors[a], colors[b]));
        }
    }
}

/// Until there is a solution, tries each variable's guess first; then the least value.
#[derive(Clone)]
struct Guided(Arc<[i64]>);

impl ValueOrder for Guided {
    fn rank(&mut self, x: IntVar, value: i64, node: &Node) -> f64 {
        if value == self.select(x, node) { -1.0 } else { value as f64 }
    }

    fn select(&mut self, x: IntVar, node: &Node) -> i64 {
        let guess = self
            .0
            .get(x.index() - 1)
            .filter(|&&guess| node.best_solution().is_none() && node.contains(x, guess));
        guess.copied().unwrap_or(node.min(x))
    }
}

impl Puzzle for Coloring {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        let n = self.neighbours.len();
        if self.colors.is_none() && matches!(problem.goal(), Some(Goal::All | Goal::Count | Goal::AllBest)) {
            return Err(ModelError::BadArguments(
                "to list or count colourings, set the number of `colors`".to_owned(),
            ));
        }
        let (clique, is_free) =
            (bounds::clique(&self.neighbours), problem.may_break_symmetry() && self.given.is_empty());
        let wanted =
            self.colors.filter(|_| problem.goal() != Some(Goal::Best)).map_or(0, |colors| colors as usize);
        let known = if is_free { self.good_coloring(&clique, wanted) } else { Vec::new() };
        let enough = known.iter().max().map(|highest| highest + 1);
        let limit = self.colors.map(i64::from).into_iter().chain(enough).min().unwrap_or(n as i64);
        let mut guesses = if enough == Some(limit) { known } else { Vec::new() };
        // Whatever the edges, colours can be renamed so that the clique's first vertex has 0, its second 0 or 1, ...
        let mut highest = vec![limit - 1; n];
        for (rank, &vertex) in (0..).zip(&clique).filter(|_| is_free) {
            highest[vertex] = rank.min(limit - 1);
        }
        let colors: Vec<IntVar> = highest.iter().map(|&highest| problem.model.int_var(0..=highest)).collect();
        problem.declare("colors", &[n], colors.clone())?;
        problem.constant("n", n as i64);
        for ((vertex, x), &color) in (self.first_label..).zip(&colors).zip(&self.given) {
            problem.rule(|| format!("vertex {vertex} has colour {color}"), x.equals(color.into()));
        }

        if clique.len() as i64 > limit && problem.is_explaining() {
            let clique = &clique[..=limit as usize];
            let edges = self.edges().filter(|(a, b)| clique.contains(a) && clique.contains(b));
            self.post_edges(problem, &colors, edges);
        } else if clique.len() as i64 > limit {
            problem.model.post(Atom::FALSE);
        } else {
            self.post_edges(problem, &colors, self.edges());
        }
        let mut stages = Vec::new();
        if (self.colors.is_none() || problem.goal() == Some(Goal::Best)) && !problem.is_explaining() {
            let least = (clique.len() as i64).min(limit);
            let top = problem.model.int_var(least - 1..=limit - 1);
            problem.model.post(maximum(&colors, top));
            // With no colour skipped, the highest one tells how many there are.
            for color in (least..limit - 1).filter(|_| is_free) {
                problem
                    .model
                    .post(clause(colors.iter().map(|x| x.equals(color)).chain([top.at_most(color)])));
            }
            problem.model.minimize(top + 1);
            // After the known colouring, it tries the fewest colours first: the tighter the limit, the more is pruned.
            stages.push(Stage::new([top]));
            guesses.extend(guesses.iter().max().copied());
        }
        stages.push(Stage::new(colors).variable_order(DomWdeg::default()));
        let guided = Guided(guesses.into());
        problem.advise(stages.into_iter().map(|stage| stage.value_order(guided.clone())));
        Ok(())
    }

    fn text(&self, colors: &[i64], _: bool) -> Option<String> {
        let mut classes = BTreeMap::<i64, String>::new();
        for (vertex, &color) in (self.first_label..).zip(colors) {
            *classes.entry(color).or_default() += &format!(" {vertex}");
        }
        let lines: String =
            classes.iter().map(|(color, vertices)| format!("colour {color}:{vertices}\n")).collect();
        Some(format!("{}, each with its vertices\n{lines}", counted(classes.len(), "colour")))
    }

    /// The vertices stand on a circle, in order.
    fn picture(&self, colors: Option<&[i64]>) -> Option<Picture> {
        let n = Some(self.neighbours.len()).filter(|&n| n <= MOST_DRAWN)?;
        let radius = (0.2 * n as f64).max(3.0);
        let side = 2.0 * radius + 1.2;
        let place = |vertex: usize| {
            let (sine, cosine) = (std::f64::consts::TAU * vertex as f64 / n as f64).sin_cos();
            (side / 2.0 + radius * sine, side / 2.0 - radius * cosine)
        };
        let mut picture = Picture::new(side, side, (1200.0 / side).min(40.0));
        let line =
            |(a, b)| format!("M{:.2} {:.2}L{:.2} {:.2}", place(a).0, place(a).1, place(b).0, place(b).1);
        let path: String = self.edges().map(line).collect();
        picture.push(format_args!(r##"<path d="{path}" stroke="#888" stroke-width=".03"/>"##));
        for vertex in 0..n {
            let ((x, y), fill) =
                (place(vertex), colors.map_or("white".to_owned(), |colors| tint(colors[vertex] as usize)));
            picture.push(format_args!(
                r##"<circle cx="{x:.2}" cy="{y:.2}" r=".5" fill="{fill}" stroke="#222" stroke-width=".04"/>"##
            ));
            picture.label((x, y), 0.42, "#222", &(vertex + self.first_label).to_string());
        }
        Some(picture)
    }

    fn obstacle(&self) -> Option<String> {
        let colors = self.colors? as usize;
        let mut clique = bounds::clique(&self.neighbours).get(..=colors)?.to_vec();
        clique.sort_unstable();
        let labels: Vec<String> =
            clique.iter().map(|vertex| (vertex + self.first_label).to_string()).collect();
        Some(format!("vertices {} are all joined, so they need {} colours", labels.join(", "), colors + 1))
    }
}
