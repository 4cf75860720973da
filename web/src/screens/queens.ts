// The first screen: place queens and block squares, and see what can still be completed.

import { button, counted, enable, html, labelled, number, range, replace, select } from "../dom";
import type { Board, Reply } from "../engine/protocol";
import { once, type Task } from "../engine/task";
import { dot, icon, queen, ring, squareName } from "../piece";
import { adopt, LINK_LIMIT } from "../site/projects";
import { BoardSchema, type Link, SIDES } from "../site/schemas";
import { load, save } from "../site/store";
import { block, Chessboard, type Findings, lead, type Tool } from "./chessboard";
import type { Screen } from "./screen";

const FIRST_SOLUTIONS = 64;

function asFile({ n, queens, blocked }: Board): string {
  const letter = (square: number): string => (queens.includes(square) ? "Q" : blocked.includes(square) ? "x" : ".");
  const rows = range(n).map((row) =>
    range(n)
      .map((column) => letter(row * n + column))
      .join(""),
  );
  return `[problem]\nkind = "nqueens"\nboard = """\n${rows.join("\n")}\n"""\n`;
}

function legend(): HTMLElement {
  const entries: [SVGElement, string][] = [
    [queen("solid"), "your queen"],
    [lead(), "leads to a solution"],
    [dot(), "attacked"],
    [block(), "blocked"],
    [queen("hollow"), "the rest of a solution"],
    [ring(), "to blame"],
  ];
  const items = entries.map(([mark, text]) => html("span", {}, icon(mark), text));
  return html("p", { class: "legend" }, ...items, html("span", {}, icon(), "safe, but leads to none"));
}

class Queens implements Screen {
  private readonly chessboard = new Chessboard((square, tool) => this.touch(square, tool ?? this.tool));
  private readonly count = html("p", { class: "count" });
  private readonly detail = html("div", { class: "detail" });
  private readonly place = html("span", { class: "place", role: "status" });
  private readonly stopper = button("Stop", () => this.halt("Stopped."));
  private readonly previous = button("Previous solution", () => this.showSolution(this.shown - 1));
  private readonly next = button("Next solution", () => this.showSolution(this.shown + 1), { class: "primary" });
  private readonly undo = button("Undo", () => this.ask(this.earlier.pop() ?? this.board));
  private readonly size: HTMLSelectElement;
  private readonly earlier: Board[] = [];
  private tool: Tool = "queen";
  private board: Board;
  private findings: Findings = {};
  private solutions: number[][] = [];
  /** How many solutions were asked for. */
  private batch = FIRST_SOLUTIONS;
  /** The number of the solution on the board, from 1; or 0. */
  private shown = 0;
  private surveyor: Task | undefined;
  private counter: Task | undefined;
  private limit: number | undefined;
  readonly element: HTMLElement;

  constructor(link: Link) {
    this.board = load("board", BoardSchema) ?? { n: 8, queens: [], blocked: [] };
    const sides = range(SIDES.most + 1)
      .slice(SIDES.least)
      .map((side): [string, string] => [String(side), `${side} by ${side}`]);
    this.size = select(sides, "", (side) => this.change({ n: Number(side), queens: [], blocked: [] }));
    const tools = select(
      [
        ["queen", "places a queen"],
        ["block", "blocks a square"],
      ],
      this.tool,
      (tool) => (this.tool = tool as Tool),
    );
    const watch = (): void => {
      adopt("board.toml", [{ name: "board.toml", text: asFile(this.board) }], this.limit !== undefined);
      location.hash = "watch";
    };
    const panel = html(
      "div",
      {},
      html("h1", {}, "Place the queens"),
      html(
        "p",
        {},
        "One in each row, and no two on a column or a diagonal. Click a square, and the solver says what can still be done.",
      ),
      html("div", { class: "controls" }, labelled("Board", this.size), labelled("A click", tools)),
      html("div", { class: "answer", role: "status" }, this.count, this.detail),
      html("div", { class: "controls" }, this.previous, this.next, this.stopper, this.place),
      html(
        "div",
        { class: "controls" },
        this.undo,
        button("Clear", () => this.change({ ...this.board, queens: [], blocked: [] })),
        button("Watch the solver do it", watch),
      ),
      legend(),
      html(
        "p",
        { class: "hint" },
        "A right click blocks a square. On the board, the arrow keys move, Q places a queen, and X blocks. Rows and columns count from 0.",
      ),
      html("p", {}, "New to this? ", html("a", { href: "#learn" }, "Start with the lesson"), "."),
    );
    this.element = html("div", { class: "queens" }, this.chessboard.element, panel);
    if (link.board) this.earlier.push(this.board);
    this.ask(link.board ?? this.board, link.board && LINK_LIMIT);
  }

  share(): Link {
    return { board: this.board };
  }

  close(): void {
    this.surveyor?.stop();
    this.counter?.stop();
    this.counter = undefined;
  }

  private touch(square: number, tool: Tool): void {
    const { n, queens, blocked } = this.board;
    const isTaken = (tool === "queen" ? queens : blocked).includes(square);
    const edited = (squares: number[], own: Tool): number[] => [
      ...squares.filter((other) => other !== square),
      ...(own === tool && !isTaken ? [square] : []),
    ];
    this.change({ n, queens: edited(queens, "queen"), blocked: edited(blocked, "block") });
  }

  private change(board: Board): void {
    this.earlier.push(this.board);
    this.ask(board);
  }

  /** A link's board, which has a `limit`, replaces the stored one only once the user has changed it. */
  private ask(board: Board, limit?: number): void {
    this.close();
    [this.board, this.limit, this.findings, this.solutions, this.shown] = [board, limit, {}, [], 0];
    if (limit === undefined) save("board", board);
    this.count.textContent = "Counting…";
    this.detail.replaceChildren();
    this.survey(FIRST_SOLUTIONS);
    this.counter = once({ kind: "count", board }, (reply) => this.receive(reply), limit);
    this.draw();
  }

  private survey(solutions: number): void {
    this.surveyor?.stop();
    this.batch = solutions;
    this.surveyor = once({ kind: "survey", board: this.board, solutions }, (reply) => this.receive(reply), this.limit);
  }

  private halt(words: string): void {
    if (this.counter) this.count.textContent = words;
    this.close();
    this.draw();
  }

  private showSolution(position: number): void {
    if (position < 0 || position > this.solutions.length) return;
    this.shown = position;
    if (this.solutions.length === this.batch && position > this.batch / 2) this.survey(2 * this.batch);
    this.draw();
  }

  private receive(reply: Reply): void {
    const { n, queens, blocked } = this.board;
    const noun = queens.length + blocked.length > 0 ? "completion" : "solution";
    if (reply.kind === "fault") {
      this.halt(reply.text);
    } else if (reply.kind === "count") {
      this.count.textContent = reply.count === "0" ? `No ${noun}` : counted(BigInt(reply.count), noun);
      this.counter = undefined;
    } else if (reply.kind === "survey") {
      [this.findings, this.solutions] = [{ leads: reply.leads }, reply.solutions];
      const open = reply.leads.filter(Boolean).length - queens.length;
      replace(this.detail, [
        open === 0
          ? "You have solved it."
          : `${counted(open, "free square leads", "free squares lead")} to a solution.`,
      ]);
    } else if (reply.kind === "blame") {
      const blamed = [...reply.queens, ...reply.blocked];
      const named = (what: string) => (square: number) =>
        html("li", {}, `the ${what} at ${squareName(Math.floor(square / n), square % n)}`);
      const list = html("ul", {}, ...reply.queens.map(named("queen")), ...reply.blocked.map(named("blocked square")));
      const lead =
        blamed.length === 1
          ? "This alone is to blame:"
          : "These are to blame. No solution has them all, but drop any one, and the others can be completed:";
      replace(this.detail, blamed.length === 0 ? ["Even the empty board of this size has none."] : [lead, list]);
      this.findings = { blamed };
    }
    this.draw();
  }

  private draw(): void {
    this.size.value = String(this.board.n);
    this.chessboard.draw(this.board, this.shown > 0 ? { solution: this.solutions[this.shown - 1] } : this.findings);
    this.place.textContent = this.shown > 0 ? `Solution ${number(this.shown)}` : "";
    enable(this.stopper, this.counter !== undefined);
    enable(this.previous, this.shown > 0);
    enable(this.next, this.shown < this.solutions.length);
    enable(this.undo, this.earlier.length > 0);
  }
}

export const open = (link: Link): Screen => new Queens(link);
