// A board to click on, or to walk with the arrow keys.

import { html, range, replace, svg } from "../dom";
import type { Board } from "../engine/protocol";
import { cross, dot, queen, ring, squareName } from "../piece";

export type Tool = "queen" | "block";

/** What the engine has said of a board so far. */
export interface Findings {
  leads?: boolean[];
  blamed?: number[];
  solution?: number[];
}

export const lead = (): SVGElement => svg("circle", { cx: 0.5, cy: 0.5, r: 0.17, class: "lead" });
export const block = (): SVGElement => svg("g", { class: "block" }, svg("rect", { width: 1, height: 1 }), cross());

function attacks(n: number, a: number, b: number): boolean {
  const [down, across] = [Math.floor(a / n) - Math.floor(b / n), (a % n) - (b % n)];
  return a !== b && (down === 0 || across === 0 || Math.abs(down) === Math.abs(across));
}

/** The marks on a square, each with its words. */
function marks(
  { n, queens, blocked }: Board,
  { leads, blamed, solution }: Findings,
  square: number,
): [SVGElement, string][] {
  const blame: [SVGElement, string][] = blamed?.includes(square) ? [[ring(), "to blame"]] : [];
  if (queens.includes(square)) return [[queen("solid"), "queen"], ...blame];
  if (blocked.includes(square)) return [[block(), "blocked"], ...blame];
  if (solution?.includes(square)) return [[queen("hollow"), "queen of this solution"]];
  if (queens.some((other) => attacks(n, other, square))) return [[dot(), "attacked"]];
  return leads?.[square] ? [[lead(), "leads to a solution"]] : [];
}

export class Chessboard {
  readonly element = html("div", { class: "chessboard", role: "grid", "aria-label": "Board" });
  private cells: HTMLElement[] = [];
  private n = 0;

  /** Without a tool, the chosen one is meant. */
  constructor(private readonly onTouch: (square: number, tool?: Tool) => void) {}

  draw(board: Board, findings: Findings): void {
    if (board.n !== this.n) this.build(board.n);
    this.cells.forEach((cell, square) => {
      const own = marks(board, findings, square);
      cell.ariaLabel = [squareName(Math.floor(square / this.n), square % this.n), ...own.map((mark) => mark[1])].join(
        ", ",
      );
      replace(cell, [svg("svg", { viewBox: "0 0 1 1", "aria-hidden": "true" }, ...own.map((mark) => mark[0]))]);
    });
  }

  private build(n: number): void {
    this.n = n;
    this.cells = range(n * n).map((square) => {
      const shade = (Math.floor(square / n) + (square % n)) % 2 === 1 ? "shaded" : "";
      const cell = html("div", { role: "gridcell", class: shade, tabindex: square === 0 ? 0 : -1 });
      cell.addEventListener("focus", () => this.cells.forEach((other) => (other.tabIndex = other === cell ? 0 : -1)));
      cell.addEventListener("click", () => this.onTouch(square));
      cell.addEventListener("contextmenu", (event) => {
        event.preventDefault();
        this.onTouch(square, "block");
      });
      cell.addEventListener("keydown", (event) => this.press(event, square));
      return cell;
    });
    replace(
      this.element,
      range(n).map((row) => html("div", { role: "row" }, ...this.cells.slice(row * n, (row + 1) * n))),
    );
  }

  private press(event: KeyboardEvent, square: number): void {
    const { n } = this;
    const move = (by: number, isInside: boolean) => () => this.cells[isInside ? square + by : square].focus();
    const actions: Partial<Record<string, () => void>> = {
      arrowleft: move(-1, square % n > 0),
      arrowright: move(1, square % n < n - 1),
      arrowup: move(-n, square >= n),
      arrowdown: move(n, square < n * n - n),
      enter: () => this.onTouch(square),
      " ": () => this.onTouch(square),
      q: () => this.onTouch(square, "queen"),
      x: () => this.onTouch(square, "block"),
    };
    const action = actions[event.key.toLowerCase()];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }
}
