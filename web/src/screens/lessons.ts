// The text of the lesson. Between backticks is code, and between stars a new term.

import type { Settings } from "../site/schemas";

export interface Lesson {
  title: string;
  paragraphs: string[];
  program?: string;
  /** What to do in the viewer. */
  task: string;
  n: number;
  settings: Partial<Settings>;
}

const backtracking = { propagation: "none", variable_order: "input", branching: "d-way" };

export const LESSONS: Lesson[] = [
  {
    title: "Backtracking",
    paragraphs: [
      "Most people's first N-Queens program goes row by row. It tries each column, goes on to the next row if the queen is safe, and undoes the move if that leads nowhere.",
      "The tree below is the one that this program walks, with a branch for each column that it tries. To a solver, each row is a *variable*, such as `queens[2]`, and the columns are its *values*.",
    ],
    program: `def solve(queens):
    if len(queens) == n:
        return True
    for column in range(n):          # try each column
        if is_safe(queens, column):
            queens.append(column)
            if solve(queens):        # go on
                return True
            queens.pop()             # undo
    return False`,
    task: "Press Step. Each ✗ is a call of is_safe that said no, and the board shows the two queens that clash.",
    n: 4,
    settings: backtracking,
  },
  {
    title: "Forward checking",
    paragraphs: [
      "That program finds out that a square is attacked only by putting a queen on it, and finds out again each time it comes back to the row.",
      "Keep, for each row, the columns that are still free: its *domain*. When you place a queen, cross out what it attacks. This is *forward checking*. Crossed-out squares are never tried, and once any row has none left, the branch is a dead end, however far down that row is.",
    ],
    task: "Press Next dead end, and see which row ran out of squares. Click a row to learn why each of its squares went.",
    n: 6,
    settings: { ...backtracking, propagation: "forward-checking" },
  },
  {
    title: "Propagation",
    paragraphs: [
      "If a row has one square left, there is nothing to choose: its queen is *forced*. Place it at once, and cross out what it attacks. That may force another.",
      "Following such consequences until nothing changes is *propagation*. Each rule only has to say which values it rules out, so the same loop solves a Sudoku or a timetable.",
    ],
    task: "Step on, and watch for hollow queens. Those were forced, and cost no branch.",
    n: 6,
    settings: { ...backtracking, propagation: "value" },
  },
  {
    title: "Ordering",
    paragraphs: [
      "Nothing says that rows must be filled from the top. Every row needs a queen in the end, so take the one with the fewest squares left.",
      "This is *first-fail*. It makes few branches, and if the queens so far are a mistake, it finds that out soon.",
    ],
    task: "Press Play, and read the names at the left of the tree: the rows come in another order. Then try a board of 20.",
    n: 14,
    settings: { ...backtracking, propagation: "value", variable_order: "dom" },
  },
  {
    title: "Learning",
    paragraphs: [
      "At a dead end, backtracking undoes the last choice and forgets what went wrong. A solver that *learns* traces the conflict back, through the reason for each crossed-out square, to a few facts that can't hold together.",
      "It keeps a *clause* that forbids them, which prunes from then on like any other rule. Then it *jumps* back past each choice that had no part in the conflict. On queens this gains little, as every queen bears on every row. On schedules it often decides whether the search ends at all.",
    ],
    task: "Press Next dead end and then Step, to read the conflict, the clause and the jump. Square nodes are jumps.",
    n: 6,
    settings: { propagation: "value", variable_order: "dom", branching: "binary", learning: "true" },
  },
];
