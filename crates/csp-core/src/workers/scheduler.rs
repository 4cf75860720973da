//! Runs the workers of one thread. The next turn goes to whichever is furthest behind its share (stride scheduling:
//! Waldspurger and Weihl, 1995). Effort is counted in work, never by the clock, so one thread always does the same.

use super::merit::Rises;
use super::{Effort, Role, Standing, Started, Task, Worker};
use crate::learn::Runs;
use crate::search::{Runner, Turn};
use crate::{ModelError, Stats, Stop};

/// The learning loop has the most state to bring back into the cache, so its turns are this many times as long.
const LEARNING_TURN: u64 = 4;
/// A worker keeps at least this share, whatever it says of its merit.
const LEAST_SHARE: f64 = 1e-4;
/// A search that is on course keeps the others out for this many head starts at most.
const LONGEST_DIVE: f64 = 3.0;
/// A newcomer's trial takes at most this much work, or the last to join a large model would wait for seconds.
const LONGEST_TRIAL: u64 = 1 << 24;
/// Checking and delivering a solution takes about this much work for each unit of the model's size.
const SOLUTION_WORK_PER_SIZE: u64 = 4;

pub(super) struct Member {
    worker: Box<dyn Worker>,
    role: Role,
    started: Option<Started>,
    has_joined: bool,
    has_retired: bool,
    /// Work done, each part divided by the share that the worker had at the time.
    charged: f64,
    /// Recent success in finding better solutions, from 0 to 1.
    success: f64,
}

impl Member {
    pub(super) fn new(worker: Box<dyn Worker>, role: Role) -> Self {
        Self {
            worker,
            role,
            started: None,
            has_joined: false,
            has_retired: false,
            charged: 0.0,
            success: 0.0,
        }
    }

    fn is_active(&self) -> bool {
        self.has_joined && !self.has_retired
    }

    fn is_driver(&self) -> bool {
        matches!(self.started, Some(Started::Driver(_)))
    }
}

pub(super) struct Scheduler {
    task: Task,
    members: Vec<Member>,
    /// The learning loop that the drivers share, and the member whose run it is in.
    learner: Option<Runs>,
    last_driver: usize,
    /// What a learner had done when it ran out of memory, and was dropped.
    spent_learner: Option<Stats>,
    spent: Effort,
    /// The member that joined last, and the work that it may still do before the next joins.
    newcomer: (usize, u64),
    /// The best cost so far, and the work when it came.
    last_solution: (i64, u64),
    rises: Rises,
    /// Why the last member retired.
    last_stop: Stop,
}

impl Scheduler {
    /// Starts the first member at once, so that a mistake in the model shows now.
    pub(super) fn new(task: Task, members: Vec<Member>) -> Result<Self, ModelError> {
        let (learner, spent_learner, spent, newcomer) = Default::default();
        let mut scheduler = Self {
            task,
            members,
            learner,
            last_driver: 0,
            spent_learner,
            spent,
            newcomer,
            last_solution: (i64::MAX, 0),
            rises: Rises::default(),
            last_stop: Stop::NodeLimit,
        };
        scheduler.admit()?;
        Ok(scheduler)
    }

    /// Starts the first member whose time has come; or if none is at work, the one that is next.
    fn admit(&mut self) -> Result<(), ModelError> {
        let head_start = self.task.head_start() as f64;
        let (has_cost, has_solution) = (self.task.cost().is_some(), self.task.best_cost().is_some());
        let is_on_course = |member: &Member| {
            member.is_active()
                && matches!(&member.started, Some(Started::Search(search)) if search.is_on_course())
        };
        let excused = if self.members.iter().any(is_on_course) { LONGEST_DIVE * head_start } else { 0.0 };
        let elapsed = (self.spent.work as f64 - excused).max(0.0);
        let is_waiting = |role: Role| role.needs_solution && !has_solution || role.needs_cost && !has_cost;
        let rank = |&at: &usize| (is_waiting(self.members[at].role), self.members[at].role.delay.to_bits());
        let next = (0..self.members.len()).filter(|&at| !self.members[at].has_joined).min_by_key(rank);
        let is_due = |&at: &usize| {
            let role = self.members[at].role;
            !is_waiting(role) && role.delay * head_start <= elapsed
                || !self.members.iter().any(Member::is_active)
        };
        next.filter(is_due).map_or(Ok(()), |at| self.join(at))
    }

    /// Waiting earns no credit, but a newcomer gets one head start to show what it can do.
    fn join(&mut self, at: usize) -> Result<(), ModelError> {
        let is_first = self.spent.work == 0;
        let now = self.furthest_behind().map_or(0.0, |other| self.members[other].charged);
        let member = &mut self.members[at];
        member.started = Some(member.worker.start(&self.task)?);
        (member.charged, member.has_joined) = (now, true);
        self.newcomer = (at, if is_first { 0 } else { self.task.head_start().min(LONGEST_TRIAL) });
        if member.is_driver() && self.learner.is_none() {
            member.has_retired = self.spent_learner.is_some();
            self.learner = (!member.has_retired).then(|| self.task.learner()).transpose()?;
        }
        Ok(())
    }

    /// A run of the learning loop ends before another driver's begins.
    fn can_run(&self, at: usize) -> bool {
        let is_taken = at != self.last_driver && self.learner.as_ref().is_some_and(Runs::is_mid_run);
        self.members[at].is_active() && !(self.members[at].is_driver() && is_taken)
    }

    fn newcomer(&self) -> Option<usize> {
        Some(self.newcomer.0).filter(|&at| self.newcomer.1 > 0 && self.can_run(at))
    }

    fn furthest_behind(&self) -> Option<usize> {
        let active = (0..self.members.len()).filter(|&at| self.can_run(at));
        active.min_by(|&a, &b| self.members[a].charged.total_cmp(&self.members[b].charged))
    }

    fn take_turn(&mut self, work: u64) -> Result<Turn, ModelError> {
        self.task.check_limits()?;
        if self.task.exchange().is_closed() {
            return Ok(Turn::Exhausted);
        }
        if self.newcomer().is_none() {
            self.admit()?;
        }
        let Some(at) = self.newcomer().or_else(|| self.furthest_behind()) else {
            let is_over = self.members.iter().all(|member| member.has_joined);
            return Ok(if is_over { Turn::Stopped(self.last_stop) } else { Turn::Paused });
        };
        let nodes = self.task.node_limit().map_or(u64::MAX, |limit| limit.saturating_sub(self.spent.nodes));
        let (turn, mut effort) = self.run(at, Effort { work, nodes });
        if let Turn::Found(_) = turn {
            effort.work += SOLUTION_WORK_PER_SIZE * self.task.model().size();
        }
        let turn = self.task.exchange().receive(turn);
        self.charge(at, effort, matches!(turn, Turn::Found(_)));
        Ok(match turn {
            Turn::Stopped(stop @ Stop::MemoryLimit) => self.retire(at, stop),
            Turn::Stopped(stop @ Stop::NodeLimit) if effort.nodes < nodes => self.retire(at, stop),
            Turn::Paused if effort.nodes > nodes => Turn::Stopped(Stop::NodeLimit),
            turn => turn,
        })
    }

    fn run(&mut self, at: usize, budget: Effort) -> (Turn, Effort) {
        let since = |before: Effort, now: Effort| Effort {
            work: now.work.saturating_sub(before.work).max(1),
            nodes: now.nodes.saturating_sub(before.nodes),
        };
        match (&mut self.members[at].started, &mut self.learner) {
            (Some(Started::Driver(driver)), Some(learner)) => {
                self.last_driver = at;
                let effort = |learner: &Runs| Effort { work: learner.work(), nodes: learner.nodes() };
                let before = effort(learner);
                let turn = learner.advance(&mut **driver, LEARNING_TURN * budget.work, budget.nodes);
                (turn.unwrap_or_else(Turn::Stopped), since(before, effort(learner)))
            }
            (Some(Started::Search(search)), _) => {
                let before = search.effort();
                let turn = search.advance(budget);
                let effort = before.zip(search.effort()).map(|(before, now)| since(before, now));
                (turn, effort.unwrap_or(Effort { work: budget.work, nodes: 1 }))
            }
            _ => unreachable!("an active member has been started, and a driver has a learner"),
        }
    }

    fn charge(&mut self, at: usize, effort: Effort, has_improved: bool) {
        self.spent = Effort { work: self.spent.work + effort.work, nodes: self.spent.nodes + effort.nodes };
        if let Some(cost) = self.task.best_cost().filter(|&cost| cost < self.last_solution.0) {
            self.last_solution = (cost, self.spent.work);
        }
        let mut standing = Standing::before_reports(self.spent.work, self.last_solution.1);
        if let Some(bound) = self.task.lower_bound().map(|bound| bound as f64) {
            self.rises.note(bound, self.spent.work);
            standing.closed_lately =
                self.rises.closed_since(self.spent.work / 4, bound, self.task.best_cost());
        }
        for member in &self.members {
            if let Some(Started::Driver(driver)) = &member.started {
                driver.report(&mut standing);
            }
        }
        let (schedule, member) = (self.task.schedule(), &mut self.members[at]);
        let is_mid_run = member.is_driver() && self.learner.as_ref().is_some_and(Runs::is_mid_run);
        if has_improved {
            member.success += (1.0 - member.success) * schedule.success_gain;
        } else if !is_mid_run {
            member.success *= 1.0 - schedule.success_decay;
        }
        let merit = match &mut member.started {
            Some(Started::Driver(driver)) => driver.merit(&standing),
            Some(Started::Search(search)) => search.merit(&standing),
            None => 1.0,
        };
        let share = member.role.share * merit + member.role.reward * member.success;
        match &mut self.newcomer {
            (_, free) if *free > 0 => *free = free.saturating_sub(effort.work),
            _ => member.charged += effort.work as f64 / share.max(LEAST_SHARE),
        }
    }

    /// The others go on without a member that has reached a limit of its own.
    fn retire(&mut self, at: usize, stop: Stop) -> Turn {
        (self.members[at].has_retired, self.last_stop) = (true, stop);
        if self.members[at].is_driver() {
            self.spent_learner = self.learner.take().map(|learner| learner.stats());
            self.members
                .iter_mut()
                .filter(|member| member.is_driver())
                .for_each(|member| member.has_retired = true);
        }
        Turn::Paused
    }
}

impl Runner for Scheduler {
    fn advance(&mut self, work: u64) -> Turn {
        let end = self.spent.work.saturating_add(work);
        loop {
            let turn =
                self.take_turn(work).unwrap_or_else(|error| Turn::Stopped(self.task.exchange().fail(error)));
            if turn != Turn::Paused || self.spent.work >= end {
                return turn;
            }
        }
    }

    fn stats(&self) -> Stats {
        let mut total =
            self.learner.as_ref().map(Runs::stats).or_else(|| self.spent_learner.clone()).unwrap_or_default();
        for member in &self.members {
            if let Some(Started::Search(search)) = &member.started {
                total.add(&search.stats());
            }
        }
        total
    }
}
