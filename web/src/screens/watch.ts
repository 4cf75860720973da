// Watch the search of any problem.

import { html } from "../dom";
import { Picker } from "../site/picker";
import { current, limitOf } from "../site/projects";
import { type Link, SettingsSchema } from "../site/schemas";
import { LiveSearch } from "../site/search";
import { asKeys, settingsForm, settingsOf } from "../site/settings";
import { load, save } from "../site/store";
import type { Screen } from "./screen";

const ROOM = 2_000_000;

export function open(link: Link): Screen {
  const settings = link.watch ?? load("watch", SettingsSchema) ?? settingsOf({});
  const search = new LiveSearch({ room: ROOM, isEager: false });
  const start = (): void => {
    save("watch", settings);
    const project = current();
    search.start({ files: project.files, settings: asKeys(settings) }, limitOf(project));
  };
  const picker = new Picker(start);
  start();
  return {
    element: html(
      "div",
      {},
      html("div", { class: "controls" }, html("h1", {}, "Watch the search"), picker.element),
      picker.limit,
      settingsForm(settings, start),
      search.element,
    ),
    share: () => ({ project: current(), watch: settings }),
    close: () => search.stop(),
  };
}
