// The command palette.
import { address, call, getSession, listSessions, openTab, tabOf } from "../api";
import { appearance } from "../appearance";
import { fill, h } from "../dom";
import fontNames from "../fonts.json";
import { type Command, here } from "../here";
import { prefer, preferences } from "../preferences";
import { attempt, modal, toast } from "../widgets";
import { shortPath } from "../words";
import { editAutomation } from "./automation-form";
import { listAutomations, runNow } from "./model";
import { showRoom, views } from "./room";
import { actionsOn } from "./session-actions";

const shownAtMost = 60;
let palette: HTMLDialogElement | undefined;

const zoom = (step: number) => () => prefer({ fontSize: Math.min(40, Math.max(8, preferences.fontSize + step)) });

const firstCommands = (): Command[] => [
  { name: "New shell in this folder", run: () => openTab(address("/", { cwd: here.session?.cwd })) },
  ...views.map(({ id, title }) => ({ name: `Go to ${title}`, run: () => showRoom(id) })),
  ...here.commands,
  { name: "New automation", run: async () => (await editAutomation()) && toast("The automation is saved.") },
];

const lookCommands = (): Command[] => [
  { name: "Larger text", run: zoom(1) },
  { name: "Smaller text", run: zoom(-1) },
  ...[{ id: "auto", name: "Auto (system)" }, ...appearance.themes].map(({ id, name }) => ({
    name: `Theme: ${name}`,
    run: () => call("PUT", "/themes/active", { id }),
  })),
  ...Object.entries(fontNames).map(([activeFontId, name]) => ({
    name: `Font: ${name}`,
    run: () => call("PUT", "/fonts", { activeFontId }),
  })),
];

async function fetchedCommands(): Promise<Command[]> {
  const [own, sessions, { automations }] = await Promise.all([
    here.session && getSession(here.session.id),
    listSessions(),
    listAutomations(),
  ]);
  return [
    ...(own ? actionsOn(own).map(({ label, run }) => ({ name: `This session: ${label}`, run })) : []),
    ...sessions
      .filter(({ id, running }) => running && id !== own?.id)
      .map(({ id, title, cwd, words }) => ({
        name: `Open ${title}`,
        hint: `${shortPath(cwd)} · ${words}`,
        run: () => openTab(tabOf(id)),
      })),
    ...automations.map(({ id, name }) => ({ name: `Run now: ${name}`, run: () => runNow(id) })),
  ];
}

export function togglePalette() {
  if (palette?.open) return palette.close();
  let commands = [...firstCommands(), ...lookCommands()];
  let matches = commands;
  let chosen = 0;
  const list = h("ul", { id: "commands", role: "listbox", ariaLabel: "Commands", tabIndex: -1 });
  const input = h("input", {
    type: "text",
    role: "combobox",
    ariaLabel: "Command",
    ariaExpanded: "true",
    "aria-controls": list.id,
    placeholder: "A command, session or theme…",
    spellcheck: false,
  });
  const dialog = (palette = modal("Command palette", "palette", input, list));

  function choose(index: number) {
    chosen = (index + matches.length) % matches.length;
    [...list.children].forEach((item, i) => (item.ariaSelected = String(i === chosen)));
    input.setAttribute("aria-activedescendant", `command-${chosen}`);
    list.children[chosen]?.scrollIntoView({ block: "nearest" });
  }
  function run(command?: Command) {
    if (!command) return;
    dialog.close();
    void attempt(command.run);
  }
  function filter(keep?: string) {
    const words = input.value.toLowerCase().split(" ");
    matches = commands
      .filter(({ name, hint }) => words.every((word) => `${name} ${hint ?? ""}`.toLowerCase().includes(word)))
      .slice(0, shownAtMost);
    fill(
      list,
      ...matches.map((command, i) =>
        h(
          "li",
          { id: `command-${i}`, role: "option", onclick: () => run(command) },
          h("span", "", command.name),
          h("small", "", command.hint),
        ),
      ),
    );
    choose(
      Math.max(
        0,
        matches.findIndex(({ name }) => name === keep),
      ),
    );
  }

  input.addEventListener("input", () => filter());
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.isComposing) return;
    event.preventDefault();
    if (step) choose(chosen + step);
    else run(matches[chosen]);
  });
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  filter();
  void attempt(async () => {
    commands = [...firstCommands(), ...(await fetchedCommands()), ...lookCommands()];
    filter(matches[chosen]?.name);
  });
}
