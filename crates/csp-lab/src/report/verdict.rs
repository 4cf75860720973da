//! The answer, in words: who won, whether by more than chance, and where the winner lost.

use std::ops::Range;

use csp_problem::spelling::counted;

use super::meetings::{Meeting, fewest_instances, lead, meetings};
use super::ranking::Comparison;
use super::runs::{Run, depend_on_seed};
use super::{number, problems};
use crate::statistics::mean;

/// With the same answer, a rival wins an instance only if it is faster by this factor, and by this many seconds.
const CLEARLY_FASTER: (f64, f64) = (1.1, 0.01);
const MOST_NAMED: usize = 5;

#[derive(Clone, Debug, Default)]
pub(super) struct Verdict {
    pub(super) headline: String,
    pub(super) reasons: Vec<String>,
    /// The winner's worst instances, each with the number of its problem.
    pub(super) losses: Vec<(usize, String)>,
}

impl Verdict {
    pub(super) fn of(comparison: &Comparison, meetings: &[Meeting]) -> Self {
        let [first, second, ..] = &comparison.ranked[..] else {
            let headline = match comparison.ranked.first() {
                Some(only) => format!(
                    "{} solved {} of {}. There is no other setting to compare it with.",
                    only.name,
                    only.solved(),
                    counted(only.runs.len(), "run")
                ),
                None => "There is nothing to compare yet.".to_owned(),
            };
            return Self { headline, ..Self::default() };
        };
        let (name, count, fewest) =
            (&first.name, comparison.instances.len(), fewest_instances(comparison.ranked.len()));
        let own: Vec<&Meeting> = meetings.iter().filter(|meeting| meeting.pair.0 == 0).collect();
        let beaten = own.iter().filter(|meeting| meeting.winner() == Some(0)).count();
        let headline = match beaten {
            _ if count < fewest => format!("{name} ranks first, but there are too few instances to tell."),
            _ if own.iter().any(|meeting| matches!(meeting.winner(), Some(1..))) => {
                format!("{name} ranks first, but loses on most instances.")
            }
            0 => format!("{name} ranks first, but its lead could be chance."),
            _ if beaten == own.len() => format!("{name} wins, by more than chance."),
            _ => format!(
                "{name} ranks first, and beats {beaten} of its {} rivals by more than chance.",
                own.len()
            ),
        };
        let mut reasons = vec![format!(
            "It solved {} of {}, with a PAR-2 of {} s. The next, {}, solved {}, with {} s.",
            first.solved(),
            counted(first.runs.len(), "run"),
            number(first.par2()),
            second.name,
            second.solved(),
            number(second.par2())
        )];
        if first.solved() < second.solved()
            || first.solved() == second.solved() && first.par2() > second.par2()
        {
            reasons.push("It ranks first for its better objectives.".to_owned());
        }
        if count < fewest {
            let instances = counted(count, "instance");
            reasons.push(format!(
                "On {instances}, even a win on each could be chance. It takes at least {fewest}."
            ));
            reasons.extend(over_seeds(comparison));
        } else {
            reasons.extend(chances(comparison, &own));
        }
        let losses = losses(comparison);
        reasons.push(match losses.len() {
            0 => "On no instance did a rival have a better answer, or a clearly better time.".to_owned(),
            lost @ ..=MOST_NAMED => format!("It clearly lost on {lost} of {}:", counted(count, "instance")),
            lost => format!("It clearly lost on {lost} of {count} instances, worst on these:"),
        });
        Self { headline, reasons, losses: losses.into_iter().take(MOST_NAMED).collect() }
    }

    pub(super) fn text(&self) -> String {
        let losses = self.losses.iter().map(|(_, loss)| format!("  {loss}"));
        let lines = [self.headline.clone()].into_iter().chain(self.reasons.iter().cloned()).chain(losses);
        lines.map(|line| line.replace(char::is_control, " ") + "\n").collect()
    }
}

/// The start of a sentence, and the winners of the meetings that it is about.
type Outcome = (&'static str, fn(Option<usize>) -> bool);

/// A sentence for each way in which the winner's `own` meetings came out.
fn chances(comparison: &Comparison, own: &[&Meeting]) -> Vec<String> {
    let sentence = |(start, fits): Outcome| {
        let rival = |meeting: &&&Meeting| {
            format!("{} (p = {})", comparison.ranked[meeting.pair.1].name, number(meeting.p))
        };
        let fitting: Vec<_> = own.iter().filter(|meeting| fits(meeting.winner())).collect();
        let mut names: Vec<String> = fitting.iter().take(MOST_NAMED).map(rival).collect();
        names
            .extend((fitting.len() > MOST_NAMED).then(|| format!("and {} more", fitting.len() - MOST_NAMED)));
        (!names.is_empty()).then(|| format!("{start} {}.", names.join("; ")))
    };
    let kinds: [Outcome; 3] = [
        ("By more than chance, it beats", |winner| winner == Some(0)),
        ("It can't be told from", |winner| winner.is_none()),
        ("Instance by instance, and by more than chance, it loses to", |winner| matches!(winner, Some(1..))),
    ];
    kinds.into_iter().filter_map(sentence).collect()
}

/// What many seeds of a single instance can show.
fn over_seeds(comparison: &Comparison) -> Vec<String> {
    let Comparison { ranked, instances, oracle, .. } = comparison;
    let is_enough = instances.len() == 1 && oracle.runs.len() >= fewest_instances(ranked.len());
    if !is_enough || !ranked.iter().any(|contestant| depend_on_seed(&contestant.runs)) {
        return Vec::new();
    }
    let meetings = meetings(ranked, &Vec::from_iter((0..oracle.runs.len()).map(|at| at..at + 1)));
    let own: Vec<&Meeting> = meetings.iter().filter(|meeting| meeting.pair.0 == 0).collect();
    let found = chances(comparison, &own).join(" ");
    vec![format!("Its {} seeds speak only of this one instance. {found}", oracle.runs.len())]
}

/// The instances on which a rival did better than the first, worst first.
fn losses(comparison: &Comparison) -> Vec<(usize, String)> {
    let seconds = |runs: &[Run]| mean(&Vec::from_iter(runs.iter().map(|run| run.cost.seconds)));
    let loss = |range: &Range<usize>| {
        let own = &comparison.ranked[0].runs[range.clone()];
        let rivals = comparison.ranked[1..].iter().map(|rival| (&rival.name, &rival.runs[range.clone()]));
        let wins = |(_, runs): &(&String, &[Run])| {
            let answers: i64 = runs.iter().zip(own).map(|(a, b)| a.compare_answers(b) as i64).sum();
            let is_faster =
                seconds(own) > (CLEARLY_FASTER.0 * seconds(runs)).max(seconds(runs) + CLEARLY_FASTER.1);
            answers > 0 || answers == 0 && is_faster
        };
        let (name, runs) = rivals.filter(wins).max_by(|a, b| lead(a.1, own).total_cmp(&lead(b.1, own)))?;
        let (theirs, ours) = (problems::summary(runs), problems::summary(own));
        let words = format!("{}: {ours}, where {name} had {theirs}", comparison.name(range));
        Some((lead(runs, own), (own[0].problem, words)))
    };
    let mut losses: Vec<_> = comparison.instances.iter().filter_map(loss).collect();
    losses.sort_by(|a, b| b.0.total_cmp(&a.0));
    losses.into_iter().map(|loss| loss.1).collect()
}
