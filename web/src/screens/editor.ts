// CodeMirror, for one file at a time.

import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, Prec } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { minimalSetup } from "codemirror";
import { html } from "../dom";
import type { Fault, TextFile } from "../engine/protocol";

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.atom], color: "var(--accent)" },
]);

const theme = EditorView.theme({
  "&": { height: "100%", background: "var(--panel)", color: "var(--ink)", fontSize: "13px" },
  "&.cm-focused": { outline: "2px solid var(--accent)" },
  ".cm-gutters, .cm-panels, .cm-tooltip": {
    background: "var(--page)",
    color: "var(--faint)",
    borderColor: "var(--line)",
  },
  ".cm-activeLine": { background: "#8881" },
  ".cm-cursor": { borderLeftColor: "var(--ink)" },
  ".cm-selectionBackground": { background: "var(--wash) !important" },
});

export class Editor {
  readonly element = html("div", { class: "editor" });
  private readonly view = new EditorView({ parent: this.element });
  /** Each file keeps its own history. */
  private readonly states = new WeakMap<TextFile, EditorState>();
  private file: TextFile | undefined;

  constructor(
    private readonly onEdit: () => void,
    private readonly onRun: () => void,
  ) {}

  /** Edits change `file` in place. */
  show(file: TextFile): void {
    if (this.file) this.states.set(this.file, this.view.state);
    this.file = file;
    const run = (): boolean => {
      this.onRun();
      return true;
    };
    const extensions = [
      Prec.highest(keymap.of([{ key: "Mod-Enter", run }])),
      minimalSetup,
      lineNumbers(),
      highlightActiveLine(),
      bracketMatching(),
      theme,
      lintGutter(),
      syntaxHighlighting(colours),
      file.name.endsWith(".toml") ? StreamLanguage.define(toml) : [],
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": `Text of ${file.name}`, tabindex: "0" }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        file.text = update.state.doc.toString();
        this.onEdit();
      }),
    ];
    this.view.setState(this.states.get(file) ?? EditorState.create({ doc: file.text, extensions }));
  }

  /** Marks the place of `fault`, if that is in this file. */
  mark(fault: Fault | undefined): void {
    const from = this.offsetOf(fault);
    const diagnostics: Diagnostic[] = [];
    if (fault && from !== undefined) {
      const message = [fault.message, fault.advice].filter(Boolean).join("\n");
      const to = this.view.state.wordAt(from)?.to ?? from;
      diagnostics.push({ from, to, severity: "error", message });
    }
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  goTo(fault: Fault): void {
    this.view.dispatch({ selection: { anchor: this.offsetOf(fault) ?? 0 }, scrollIntoView: true });
    this.view.focus();
  }

  close(): void {
    this.view.destroy();
  }

  private offsetOf(fault: Fault | undefined): number | undefined {
    if (!fault?.position || fault.position[0].split("/").at(-1) !== this.file?.name) return undefined;
    const { doc } = this.view.state;
    const line = doc.line(Math.min(fault.position[1], doc.lines));
    // The engine counts characters, and JavaScript their halves.
    const before = Array.from(line.text).slice(0, fault.position[2] - 1);
    return line.from + before.join("").length;
  }
}
