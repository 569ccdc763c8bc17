// What the control room's views share.
import { type Child, type Icon, fill, h, icon } from "../dom";
import { type Happening, onEvent, paced, sleep } from "../events";
import { messageOf } from "../words";

export interface View {
  body: HTMLElement;
  /** The place for buttons beside the heading. */
  tools: HTMLElement;
  /** What it was opened for, such as a folder. */
  subject?: string;
  /** Aborted when the view is left. */
  signal: AbortSignal;
}

/** released waits while a control is held down. If it were replaced or moved before its release, the click would be lost. */
async function released(view: View) {
  while (view.body.querySelector(":is(a, button, input, label, summary):active")) await sleep(50);
}

/** keepFresh loads and shows data: now, after each event that matters, and when its result is called. clear takes away what a failure makes wrong. */
export function keepFresh<T>(
  view: View,
  load: () => Promise<T>,
  show: (data: T) => void,
  matters: (event: Happening) => boolean = () => false,
  clear?: () => void,
) {
  const problem = h("p", { className: "problem", role: "alert" });
  view.body.prepend(problem);
  let shown: string | undefined;
  const refresh = paced(async () => {
    try {
      const data = await load();
      await released(view);
      const version = JSON.stringify([data, Math.floor(Date.now() / 60_000)]); // times are shown to the minute
      problem.textContent = "";
      if (version !== shown && !view.signal.aborted) show(data);
      shown = version;
    } catch (error) {
      problem.textContent = messageOf(error);
      if (clear) shown = void clear();
    }
  });
  onEvent((event) => (event.type === "reset" || matters(event)) && refresh(), view.signal);
  refresh();
  return refresh;
}

export function every(view: View, ms: number, work: () => unknown) {
  const timer = setInterval(() => document.hidden || work(), ms);
  view.signal.addEventListener("abort", () => clearInterval(timer));
}

export const empty = (picture: Icon, heading: string, text: string, ...actions: Child[]) =>
  h("div", "empty", icon(picture), h("h2", "", heading), h("p", "", text), ...actions);

export const badge = (kind: string, words: string) =>
  h("span", "badge", h("span", { className: "state", "data-kind": kind }), words);

/** folding is a section whose content is made when it is first opened. */
export function folding(className: string, summary: Child[], content: () => Child[] | Promise<Child[]>, open = false) {
  const body = h("div", "content");
  const details = h("details", { className: `folding ${className}`, open }, h("summary", "", ...summary), body);
  details.addEventListener("toggle", async () => {
    if (!details.open || body.hasChildNodes()) return;
    try {
      fill(body, ...(await content()));
    } catch (error) {
      fill(body, h("p", "problem", messageOf(error)));
    }
  });
  return details;
}

/** kept remembers elements by a key, so that what a person has opened or selected outlasts a refresh. */
export function kept<E extends Element>() {
  const known = new Map<string, { version: string; element: E }>();
  return (key: string, data: unknown, make: (old?: E) => E) => {
    const [version, old] = [JSON.stringify(data), known.get(key)];
    const element = old?.version === version ? old.element : make(old?.element);
    known.set(key, { version, element });
    return element;
  };
}
