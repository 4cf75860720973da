// The page: its screens, which the part of the address after `#` names, and links to them.

import "./theme.css";
import "./site/site.css";
import { button, html } from "./dom";
import * as compare from "./screens/compare";
import * as learn from "./screens/learn";
import * as queens from "./screens/queens";
import type { Screen } from "./screens/screen";
import * as watch from "./screens/watch";
import { decode, encode } from "./site/link";
import { notices, notify } from "./site/notice";
import { adopt } from "./site/projects";
import type { Link } from "./site/schemas";

interface Module {
  open(link: Link): Screen;
}

const SCREENS: [name: string, title: string, load: () => Module | Promise<Module>][] = [
  ["queens", "Queens", () => queens],
  ["learn", "Learn", () => learn],
  ["watch", "Watch", () => watch],
  ["compare", "Compare", () => compare],
  // The editor is most of the page's script, so it comes only when it is needed.
  ["edit", "Edit", () => import("./screens/edit")],
];

const main = html("main");
const tabs = SCREENS.map(([name, title]) => html("a", { href: `#${name}` }, title));
let shown: { name: string; screen: Screen } | undefined;
let visits = 0;

function report(error: unknown): void {
  notify((error as Error).message);
}

/** A link's problem is stored as one of its own, so that it replaces nobody's work. */
async function unpack(packed: string): Promise<Link> {
  const link = await decode(packed);
  if (link.project) {
    const name = link.project.name.replace(/ \(from a link\).*/, "").slice(0, 200);
    adopt(`${name} (from a link)`, link.project.files, true);
  }
  return link;
}

async function route(): Promise<void> {
  const visit = ++visits;
  const [wanted, packed] = location.hash.slice(1).split("/");
  const at = Math.max(
    0,
    SCREENS.findIndex(([name]) => name === wanted),
  );
  const [name, title, load] = SCREENS[at];
  notices.replaceChildren();
  const link = (packed && (await unpack(packed).catch(report))) || {};
  const module = await load();
  if (visit !== visits) return;
  if (packed) history.replaceState(null, "", `#${name}`);
  shown?.screen.close();
  shown = { name, screen: module.open(link) };
  main.replaceChildren(shown.screen.element);
  tabs.forEach((tab, index) => (tab.ariaCurrent = index === at ? "page" : null));
  document.title = `${title} · csp playground`;
}

async function share(): Promise<void> {
  if (!shown) return;
  const address = new URL(`#${shown.name}/${await encode(shown.screen.share())}`, location.href).href;
  const field = html("input", { type: "text", readonly: true, value: address, "aria-label": "Link" });
  // There is no clipboard without HTTPS, and the user may have refused it.
  const isCopied = await Promise.resolve()
    .then(() => navigator.clipboard.writeText(address))
    .then(
      () => true,
      () => false,
    );
  notify(isCopied ? "This link has been copied:" : "Copy this link:", field);
  field.focus();
  field.select();
}

const navigation = html("nav", { "aria-label": "Screens" }, ...tabs);
const header = html(
  "header",
  {},
  html("strong", {}, "csp playground"),
  navigation,
  button("Share", () => void share().catch(report)),
  notices,
);
document.body.append(header, main);
window.addEventListener("hashchange", () => void route().catch(report));
route().catch(report);
