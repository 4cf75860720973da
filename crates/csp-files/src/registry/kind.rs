//! Kinds of problem.

use std::any::Any;
use std::sync::Arc;

use csp_core::{IntVar, RestartPolicy};
use csp_problem::Puzzle;
use serde::de::DeserializeOwned;

use crate::{Document, Error, Input, Report, Run};

/// The keys of `[problem]` that every kind has.
pub(crate) const COMMON_KEYS: &[&str] = &["kind", "constraints", "minimize", "maximize", "output"];

/// A value of `kind` in a problem file: its keys, and how they become puzzles.
///
/// ```
/// use csp_files::{Control, Document, Error, Input, Job, Kind, Registry};
/// use csp_problem::{Problem, Puzzle};
///
/// #[derive(serde::Deserialize)]
/// struct Dice {
///     n: usize,
/// }
///
/// impl Puzzle for Dice {
///     fn state(&self, problem: &mut Problem) -> Result<(), csp_core::ModelError> {
///         problem.array("dice", &[self.n], 1..=6).map(drop)
///     }
/// }
///
/// struct DiceKind;
///
/// impl Kind for DiceKind {
///     const NAME: &str = "dice";
///     const SUMMARY: &str = "A throw of n dice";
///     type Keys = Dice;
///     type Puzzle = Dice;
///
///     fn read(&self, keys: Dice, input: &Input) -> Result<Dice, Error> {
///         if keys.n > 0 { Ok(keys) } else { Err(input.error("problem.n", "throw at least one")) }
///     }
/// }
///
/// let file = "problem = { kind = 'dice', n = 2, constraints = ['sum(dice) == 7'] }\nsearch.goal = 'count'";
/// let job = Job::new(Registry::standard().kind(DiceKind), Document::parse("dice.toml", file)?)?;
/// assert_eq!(job.solve(&Control::new(), &mut std::io::sink())?[0].count, 6);
/// # Ok::<(), Error>(())
/// ```
pub trait Kind: Send + Sync + 'static {
    /// The value of `kind`.
    const NAME: &'static str;
    /// A line for `csp list`.
    const SUMMARY: &'static str;
    /// The endings, without a dot, of the files that `csp solve` hands to this kind under the key `file`.
    const EXTENSIONS: &'static [&'static str] = &[];
    /// Its keys whose values are built-in names. Case, `-` and `_` in those don't make another problem.
    const NAME_KEYS: &'static [&'static str] = &[];
    /// Its keys that change the way of solving but not the answer, so that an experiment compares their values.
    const SETTING_KEYS: &'static [&'static str] = &[];

    /// Its own keys of `[problem]`, as a struct. Any other key is an error that suggests the nearest one.
    type Keys: DeserializeOwned;
    /// What it reads.
    type Puzzle: Puzzle;

    /// The puzzle that the keys describe.
    ///
    /// # Errors
    /// If they describe none; see [`Input::error`].
    fn read(&self, keys: Self::Keys, input: &Input) -> Result<Self::Puzzle, Error>;

    /// For a kind whose files hold many puzzles: each of them, or why it can't be read. By default, the one of
    /// [`read`](Self::read).
    ///
    /// # Errors
    /// If the keys or the whole file are at fault.
    fn read_all(&self, keys: Self::Keys, input: &Input) -> Result<Vec<Result<Self::Puzzle, Error>>, Error> {
        Ok(vec![Ok(self.read(keys, input)?)])
    }

    /// Answers the question about one puzzle by a method of the kind's own, where [`Run::allows_dedicated_method`] or
    /// [`Run::allows_pieces`]. `None`, the default, leaves it to the generic engine. A kind checks its own solutions.
    ///
    /// # Errors
    /// If the settings don't fit the puzzle, or the results can't be written.
    fn answer(&self, puzzle: &Self::Puzzle, run: &mut Run) -> Result<Option<Report>, Error> {
        let _ = (puzzle, run);
        Ok(None)
    }

    /// Values to start a search from, unless the user gives a [`Hint`](crate::Hint). By default, none.
    fn hint(&self, puzzle: &Self::Puzzle) -> Vec<(IntVar, i64)> {
        let _ = puzzle;
        Vec::new()
    }

    /// The restarts that go with the search that the puzzle [prescribes](csp_problem::Problem::prescribe), if any do.
    fn restarts(&self, puzzle: &Self::Puzzle) -> Option<Box<dyn RestartPolicy>> {
        let _ = puzzle;
        None
    }
}

/// A puzzle together with its kind.
pub(crate) trait Instance: Send + Sync {
    fn puzzle(&self) -> &dyn Puzzle;
    fn as_any(&self) -> &dyn Any;
    fn answer(&self, run: &mut Run) -> Result<Option<Report>, Error>;
    fn hint(&self) -> Vec<(IntVar, i64)>;
    fn restarts(&self) -> Option<Box<dyn RestartPolicy>>;
}

impl<K: Kind> Instance for (Arc<K>, K::Puzzle) {
    fn puzzle(&self) -> &dyn Puzzle {
        &self.1
    }

    fn as_any(&self) -> &dyn Any {
        &self.1
    }

    fn answer(&self, run: &mut Run) -> Result<Option<Report>, Error> {
        self.0.answer(&self.1, run)
    }

    fn hint(&self) -> Vec<(IntVar, i64)> {
        self.0.hint(&self.1)
    }

    fn restarts(&self) -> Option<Box<dyn RestartPolicy>> {
        self.0.restarts(&self.1)
    }
}

pub(crate) type Instances = Vec<Result<Box<dyn Instance>, Error>>;
type Loader = dyn Fn(&Document, &Input) -> Result<Instances, Error> + Send + Sync;

/// A [`Kind`] without its types.
#[derive(Clone)]
pub(crate) struct AnyKind {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) extensions: &'static [&'static str],
    /// Its own keys of `[problem]`.
    pub(crate) keys: &'static [&'static str],
    pub(crate) name_keys: &'static [&'static str],
    pub(crate) setting_keys: &'static [&'static str],
    pub(crate) load: Arc<Loader>,
}

impl AnyKind {
    pub(super) fn new<K: Kind>(kind: K) -> Self {
        let kind = Arc::new(kind);
        let load = move |document: &Document, input: &Input| {
            let puzzles = kind.read_all(document.get_except(&"problem".into(), COMMON_KEYS)?, input)?;
            let instance = |puzzle| Box::new((kind.clone(), puzzle)) as Box<dyn Instance>;
            Ok(puzzles.into_iter().map(|puzzle| puzzle.map(instance)).collect())
        };
        let keys = serde_aux::serde_introspection::serde_introspect::<K::Keys>();
        Self {
            name: K::NAME,
            summary: K::SUMMARY,
            extensions: K::EXTENSIONS,
            keys,
            name_keys: K::NAME_KEYS,
            setting_keys: K::SETTING_KEYS,
            load: Arc::new(load),
        }
    }
}
