// Where the person is in the control room. It is kept in the tab's history entry, so a reload comes back to it.
import { signal } from "@preact/signals";
import { buildUrl } from "./api";

/** In the order of the menu, and of the digits that choose them. */
export const viewTitles = {
  sessions: "Sessions",
  automations: "Automations",
  triage: "Triage",
  changes: "Changes",
  agents: "Agents",
  epics: "Epics",
  secrets: "Secrets",
  appearance: "Appearance",
  settings: "Settings",
};

export type ViewId = keyof typeof viewTitles;
export const viewIds = Object.keys(viewTitles) as ViewId[];

/** What is chosen within a view. */
export interface Selection {
  filter?: string;
  automation?: string;
  workspace?: string;
  folder?: string;
  /** What Changes compares with: the last commit if it is empty, "branch", or "commit" for base. */
  compare?: string;
  base?: string;
}

export interface Place extends Selection {
  view: ViewId;
}

interface HistoryState {
  place?: Place;
  scrollTop?: number;
}

const roomParam = new URLSearchParams(location.search).get("room");

/** With ?room= the control room is the whole page. Otherwise it opens over the terminal. */
export const roomIsWholePage = roomParam !== null;

/** There is no place while the control room is closed. */
export const place = signal<Place>();
export const paletteIsOpen = signal(false);

const historyState = (): HistoryState => history.state ?? {};
let lastView: ViewId = "sessions";

function moveTo(next: Place | undefined, scrollTop?: number) {
  place.value = next;
  if (next) lastView = next.view;
  const url = roomIsWholePage ? buildUrl("/", { room: lastView }) : undefined;
  history.replaceState({ place: next, scrollTop } satisfies HistoryState, "", url);
}

export const openRoom = (view = lastView, selection: Selection = {}) => moveTo({ ...selection, view });
export const select = (selection: Selection) =>
  moveTo({ ...place.value, ...selection, view: lastView }, savedScrollTop());

export function closeRoom() {
  if (!roomIsWholePage) moveTo(undefined);
}

export function toggleRoom() {
  if (place.value) closeRoom();
  else openRoom();
}

export function togglePalette() {
  paletteIsOpen.value = !paletteIsOpen.value;
}

/** isRoomOpenOrDue is also true between a reload and restorePlace. */
export const isRoomOpenOrDue = () => historyState().place !== undefined;

export const savedScrollTop = () => historyState().scrollTop ?? 0;
export const saveScrollTop = (scrollTop: number) => history.replaceState({ ...historyState(), scrollTop }, "");

/** restorePlace opens the control room where it was before a reload, or where the address says. */
export function restorePlace() {
  const saved = historyState();
  if (saved.place) moveTo(saved.place, saved.scrollTop);
  else if (roomIsWholePage) openRoom(viewIds.find((id) => id === roomParam));
}
