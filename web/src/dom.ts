// Builds elements. Text goes in only as text nodes and attributes, so nothing in a model or a link becomes markup.

export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return replace(element, children);
}

export function replace<E extends Element>(element: E, children: Child[]): E {
  const fragment = new DocumentFragment();
  for (const child of children) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(text: string, onClick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", onClick);
  return element;
}

/** Unlike `disabled`, this leaves the keyboard's focus where it is. The button must ignore a click by itself. */
export function enable(element: HTMLElement, isEnabled: boolean): void {
  element.ariaDisabled = String(!isEnabled);
}

/** Each option is a value and its text. */
export function select(
  options: [string, string][],
  value: string,
  onChange: (value: string) => void,
): HTMLSelectElement {
  const element = replace(
    html("select"),
    options.map(([own, text]) => html("option", { value: own }, text)),
  );
  element.value = value;
  element.addEventListener("change", () => onChange(element.value));
  return element;
}

let controls = 0;

export function labelled(text: string, control: HTMLElement): HTMLElement {
  control.id = `control-${controls++}`;
  return html("span", { class: "field" }, html("label", { for: control.id }, text), control);
}

export const number = (count: number | bigint): string => count.toLocaleString("en");

export function counted(count: number | bigint, noun: string, plural = `${noun}s`): string {
  return `${number(count)} ${Number(count) === 1 ? noun : plural}`;
}

export const range = (length: number): number[] => Array.from({ length }, (_, at) => at);
