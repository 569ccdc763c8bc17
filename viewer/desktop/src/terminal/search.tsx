// The bar that finds text in the terminal.
import { signal } from "@preact/signals";
import { SearchAddon } from "@xterm/addon-search";
import type { Terminal } from "@xterm/xterm";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { activeColors, isLight } from "../appearance";
import { Button, IconButton } from "../ui/button";

/** Each request to search is a new object, so that a repeated one takes the focus again. There is none while the bar is hidden. */
const searchRequest = signal<{ text?: string }>();

export function openSearch(terminal: Terminal) {
  const [firstLine] = terminal.getSelection().split("\n");
  searchRequest.value = { text: firstLine || undefined };
}

function matchDecorations() {
  const isLightTheme = isLight(activeColors.value.background);
  const match = isLightTheme ? "#fbeaa5" : "#4d4322";
  const active = isLightTheme ? "#f7b955" : "#8a5a12";
  return {
    matchBackground: match,
    matchOverviewRuler: match,
    activeMatchBackground: active,
    activeMatchColorOverviewRuler: active,
  };
}

function Toggle({
  sign,
  label,
  value,
  onChange,
}: {
  sign: string;
  label: string;
  value: boolean;
  onChange(value: boolean): void;
}) {
  return (
    <Button class="bare" aria-label={label} title={label} aria-pressed={value} onClick={() => onChange(!value)}>
      {sign}
    </Button>
  );
}

export function SearchBar({ terminal }: { terminal: Terminal }) {
  const request = searchRequest.value;
  const input = useRef<HTMLInputElement>(null);
  const [caseSensitive, setCaseSensitive] = useState(false);
  const [regex, setRegex] = useState(false);
  const [outcome, setOutcome] = useState("");
  const addon = useMemo(() => new SearchAddon(), []);

  useLayoutEffect(() => {
    terminal.loadAddon(addon);
    addon.onDidChangeResults(({ resultIndex, resultCount }) => {
      if (resultCount) setOutcome(resultIndex < 0 ? `${resultCount}+` : `${resultIndex + 1} of ${resultCount}`);
    });
  }, []);

  function find(direction: "findNext" | "findPrevious", incremental = false) {
    const text = input.current?.value ?? "";
    try {
      const isFound = addon[direction](text, { incremental, caseSensitive, regex, decorations: matchDecorations() });
      if (!isFound) setOutcome(text && "None");
    } catch {
      setOutcome("Invalid");
    }
  }

  useLayoutEffect(() => {
    if (!request || !input.current) return;
    if (request.text) input.current.value = request.text;
    input.current.focus();
    input.current.select();
  }, [request]);

  useLayoutEffect(() => {
    if (!request) return;
    addon.clearDecorations();
    find("findPrevious", true);
  }, [caseSensitive, regex, activeColors.value]);

  function hide() {
    searchRequest.value = undefined;
    addon.clearDecorations();
    terminal.focus();
  }

  function findOnEnter({ key, shiftKey }: KeyboardEvent) {
    if (key === "Enter") find(shiftKey ? "findNext" : "findPrevious");
  }

  function hideOnEscape({ key }: KeyboardEvent) {
    if (key === "Escape") hide();
  }

  return (
    <div class="search" role="search" hidden={!request} onKeyDown={hideOnEscape}>
      <input
        ref={input}
        type="text"
        placeholder="Find"
        aria-label="Find in the terminal"
        spellcheck={false}
        onInput={() => find("findPrevious", true)}
        onKeyDown={findOnEnter}
      />
      <output class="muted">{outcome}</output>
      <Toggle sign="Aa" label="Match case" value={caseSensitive} onChange={setCaseSensitive} />
      <Toggle sign=".*" label="Regular expression" value={regex} onChange={setRegex} />
      <IconButton icon="up" label="Earlier match" onClick={() => find("findPrevious")} />
      <IconButton icon="down" label="Later match" onClick={() => find("findNext")} />
      <IconButton icon="close" label="Close the search" onClick={hide} />
    </div>
  );
}
