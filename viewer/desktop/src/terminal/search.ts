import { SearchAddon } from "@xterm/addon-search";
import type { Terminal } from "@xterm/xterm";
import { activeColors, isLight, onAppearance } from "../appearance";
import { h } from "../dom";
import { button, iconButton } from "../widgets";

function decorations() {
  const [matchBackground, activeMatchBackground] = isLight(activeColors().background)
    ? ["#fbeaa5", "#f7b955"]
    : ["#4d4322", "#8a5a12"];
  return {
    matchBackground,
    activeMatchBackground,
    matchOverviewRuler: matchBackground,
    activeMatchColorOverviewRuler: activeMatchBackground,
  };
}

export function searchBar(terminal: Terminal) {
  const addon = new SearchAddon();
  terminal.loadAddon(addon);
  const input = h("input", { type: "text", placeholder: "Find", ariaLabel: "Find in the terminal", spellcheck: false });
  const count = h("output", "muted");
  const toggle = (sign: string, label: string) => {
    const control = button(
      sign,
      () => {
        control.ariaPressed = String(control.ariaPressed !== "true");
        findAfresh();
      },
      "bare",
    );
    return Object.assign(control, { ariaLabel: label, title: label, ariaPressed: "false" });
  };
  const matchCase = toggle("Aa", "Match case");
  const regex = toggle(".*", "Regular expression");

  function find(direction: "findNext" | "findPrevious", incremental = false) {
    const options = {
      incremental,
      caseSensitive: matchCase.ariaPressed === "true",
      regex: regex.ariaPressed === "true",
      decorations: decorations(),
    };
    try {
      if (!addon[direction](input.value, options)) count.value = input.value && "None";
    } catch {
      count.value = "Invalid";
    }
  }
  function findAfresh() {
    addon.clearDecorations();
    find("findPrevious", true);
  }
  function hide() {
    element.hidden = true;
    addon.clearDecorations();
    terminal.focus();
  }
  function show() {
    element.hidden = false;
    if (terminal.hasSelection()) input.value = terminal.getSelection().split("\n")[0] ?? "";
    input.focus();
    input.select();
  }

  const element = h(
    "div",
    { className: "search", role: "search", hidden: true },
    input,
    count,
    matchCase,
    regex,
    iconButton("up", "Earlier match", () => find("findPrevious")),
    iconButton("down", "Later match", () => find("findNext")),
    iconButton("close", "Close the search", hide),
  );
  addon.onDidChangeResults(({ resultIndex, resultCount }) => {
    if (resultCount) count.value = resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`;
  });
  input.addEventListener("input", () => find("findPrevious", true));
  input.addEventListener(
    "keydown",
    ({ key, shiftKey }) => key === "Enter" && find(shiftKey ? "findNext" : "findPrevious"),
  );
  element.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
  onAppearance(() => element.hidden || findAfresh());
  return { element, show };
}
