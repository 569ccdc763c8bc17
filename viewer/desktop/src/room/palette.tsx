// The command palette.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { newShellUrl, openTab, sessionUrl } from "../api";
import { selectableThemes } from "../appearance";
import { type Command, currentSession, currentTab } from "../current-tab";
import fontNames from "../fonts.json";
import { shortenHome } from "../format";
import { openRoom, paletteIsOpen, viewIds, viewTitles } from "../navigation";
import { fontSizeRange, preferences, setPreferences } from "../preferences";
import { automationsQuery, sessionsQuery } from "../store/queries";
import { useQuery } from "../store/store";
import type { Session } from "../store/types";
import { openDialog } from "../ui/dialogs";
import { Modal } from "../ui/modal";
import { reportFailure, showToast } from "../ui/toast";
import { setFont, setTheme } from "./appearance";
import { runNow } from "./automations/detail";
import { AutomationForm } from "./automations/form";
import { sessionActions } from "./sessions/actions";

const maxShown = 60;

function pageCommands(): Command[] {
  const newAutomation = () => openDialog(<AutomationForm onSaved={() => showToast("The automation is saved.")} />);
  return [
    { name: "New shell in this folder", run: () => openTab(newShellUrl(currentSession.value?.cwd)) },
    ...viewIds.map((id) => ({ name: `Go to ${viewTitles[id]}`, run: () => openRoom(id) })),
    ...currentTab.commands,
    { name: "New automation", run: newAutomation },
  ];
}

function sessionCommands(sessions: Session[]): Command[] {
  const own = currentSession.value;
  const actions = own ? sessionActions(own) : [];
  const others = sessions.filter(({ id, running }) => running && id !== own?.id);
  return [
    ...actions.map(({ label, run }) => ({ name: `This session: ${label}`, run })),
    ...others.map(({ id, title, cwd, words }) => ({
      name: `Open ${title}`,
      hint: `${shortenHome(cwd)} · ${words}`,
      run: () => openTab(sessionUrl(id)),
    })),
  ];
}

function changeFontSize(step: number) {
  const wanted = preferences.value.fontSize + step;
  setPreferences({ fontSize: Math.min(fontSizeRange.max, Math.max(fontSizeRange.min, wanted)) });
}

function appearanceCommands(): Command[] {
  return [
    { name: "Larger text", run: () => changeFontSize(1) },
    { name: "Smaller text", run: () => changeFontSize(-1) },
    ...selectableThemes().map(({ id, name }) => ({ name: `Theme: ${name}`, run: () => setTheme(id) })),
    ...Object.entries(fontNames).map(([id, name]) => ({
      name: `Font: ${name}`,
      run: () => setFont({ activeFontId: id }),
    })),
  ];
}

/** useMatches gives the commands that contain each word of search. Each has a key that stays while others arrive. */
function useMatches(search: string) {
  const sessions = useQuery(sessionsQuery).data ?? [];
  const automations = useQuery(automationsQuery).data?.automations ?? [];
  const runCommands = automations.map(({ id, name }): Command => ({ name: `Run now: ${name}`, run: () => runNow(id) }));
  const commands = [...pageCommands(), ...sessionCommands(sessions), ...runCommands, ...appearanceCommands()];

  const words = search.toLowerCase().split(" ");
  const matches = commands.filter(({ name, hint = "" }) =>
    words.every((word) => `${name} ${hint}`.toLowerCase().includes(word)),
  );
  return matches.slice(0, maxShown).map((command, index) => {
    const namesakesBefore = matches.slice(0, index).filter(({ name }) => name === command.name).length;
    return { command, key: `${namesakesBefore} ${command.name}` };
  });
}

function close() {
  paletteIsOpen.value = false;
}

function closeAndRun(command: Command) {
  close();
  // The palette leaves first, and gives the focus back to where the command expects it.
  queueMicrotask(() => reportFailure(command.run));
}

function closeOnBackdrop({ target, currentTarget }: MouseEvent) {
  if (target === currentTarget) close();
}

/** useIsLoading is true until the commands for sessions and automations have come. */
function useIsLoading() {
  const results = [useQuery(sessionsQuery), useQuery(automationsQuery)];
  return results.some(({ data, error }) => !data && !error);
}

export function Palette() {
  const [search, setSearch] = useState("");
  const [selectedKey, setSelectedKey] = useState<string>();
  const matches = useMatches(search);
  const selected = Math.max(
    0,
    matches.findIndex(({ key }) => key === selectedKey),
  );

  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    list.current?.children[selected]?.scrollIntoView({ block: "nearest" });
  }, [selected, search]);

  // An Enter that is quicker than the list waits for it.
  const isLoading = useIsLoading();
  const isEnterWaiting = useRef(false);
  useLayoutEffect(() => {
    const match = matches[selected];
    if (isEnterWaiting.current && match) closeAndRun(match.command);
    if (match || !isLoading) isEnterWaiting.current = false;
  });

  function changeSearch(text: string) {
    isEnterWaiting.current = false;
    setSearch(text);
    setSelectedKey(undefined);
  }

  function handleKey(event: KeyboardEvent) {
    const match = matches[selected];
    if (event.isComposing) return;
    isEnterWaiting.current = event.key === "Enter" && !match && isLoading;
    if (!match) return;
    if (event.key === "ArrowDown") setSelectedKey(matches[(selected + 1) % matches.length]?.key);
    else if (event.key === "ArrowUp") setSelectedKey(matches.at(selected - 1)?.key);
    else if (event.key === "Enter") closeAndRun(match.command);
    else return;
    event.preventDefault();
  }

  return (
    <Modal label="Command palette" class="palette" onDismiss={close} onClick={closeOnBackdrop}>
      <input
        type="text"
        role="combobox"
        aria-label="Command"
        aria-expanded
        aria-controls="commands"
        aria-activedescendant={`command-${selected}`}
        placeholder="A command, session or theme…"
        spellcheck={false}
        value={search}
        onInput={(event) => changeSearch(event.currentTarget.value)}
        onKeyDown={handleKey}
      />
      <ul ref={list} id="commands" role="listbox" aria-label="Commands" tabIndex={-1}>
        {matches.map(({ command, key }, index) => (
          <li
            key={key}
            id={`command-${index}`}
            role="option"
            aria-selected={index === selected}
            onClick={() => closeAndRun(command)}
          >
            <span>{command.name}</span>
            <small>{command.hint}</small>
          </li>
        ))}
      </ul>
    </Modal>
  );
}
