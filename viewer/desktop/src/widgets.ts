import { type Child, type Icon, h, icon } from "./dom";
import { messageOf } from "./words";

const toasts = h("div", { className: "toasts", popover: "manual", role: "status" });

// A modal dialog makes all outside it inert, so toasts live in the topmost one.
function raiseToasts() {
  const parent = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  if (toasts.parentElement !== parent) parent.append(toasts);
  if (!toasts.matches(":popover-open")) toasts.showPopover();
}

/** toast shows a note, until it is dismissed if lifeMs is 0. */
export function toast(content: Child, { lifeMs = 4000, failed = false } = {}) {
  const note: HTMLElement = h(
    "div",
    failed ? "toast failed" : "toast",
    h("span", "", content),
    iconButton("close", "Dismiss", () => note.remove()),
  );
  raiseToasts();
  toasts.append(note);
  if (toasts.childElementCount > 4) toasts.firstElementChild?.remove();
  if (lifeMs) setTimeout(() => note.remove(), lifeMs);
  return note;
}

/** attempt runs what a person has asked for, and tells them if it fails. */
export async function attempt(work: () => unknown) {
  try {
    await work();
  } catch (error) {
    toast(messageOf(error), { failed: true, lifeMs: 10_000 });
  }
}

export function button(label: Child | Child[], action: () => unknown, className = "") {
  const element = h("button", { type: "button", className: `button ${className}` }, ...[label].flat());
  element.addEventListener("click", async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    await attempt(action);
    element.ariaBusy = null;
  });
  return element;
}

export const iconButton = (name: Icon, label: string, action: () => unknown) =>
  Object.assign(button(icon(name), action, "bare"), { ariaLabel: label, title: label });

export const tabLink = (href: string, className: string, ...content: Child[]) =>
  h("a", { href, className, target: "_blank", rel: "noopener" }, ...content);

export function modal(label: string, className: string, ...content: Child[]) {
  const dialog = h("dialog", { className, ariaLabel: label }, ...content);
  dialog.addEventListener("close", () => {
    dialog.remove();
    raiseToasts();
  });
  document.body.append(dialog);
  dialog.showModal();
  raiseToasts();
  return dialog;
}

/** sheet is a dialog with a heading. */
export function sheet(title: string, className: string, ...content: Child[]) {
  const dialog = modal(
    title,
    `sheet ${className}`,
    h("h2", "", title),
    ...content,
    iconButton("close", "Close", () => dialog.close()),
  );
  return dialog;
}

export const closed = (dialog: HTMLDialogElement) =>
  new Promise((resolve) => dialog.addEventListener("close", resolve));

/** ask shows a form until submit succeeds or it is cancelled, and says which. */
export async function ask(title: string, verb: string, content: Child[], submit: () => unknown, className = "") {
  const problem = h("p", { className: "problem", role: "alert" });
  const isRisky = className.includes("risky");
  const confirm = h("button", isRisky ? "button danger" : "button primary", verb);
  const cancel = Object.assign(
    button("Cancel", () => dialog.close()),
    { autofocus: isRisky },
  );
  const form = h("form", "", h("div", "stack", ...content), h("footer", "", problem, cancel, confirm));
  const dialog = sheet(title, className, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (confirm.ariaBusy) return;
    confirm.ariaBusy = "true";
    try {
      await submit();
      dialog.close("done");
    } catch (error) {
      problem.textContent = messageOf(error);
    }
    confirm.ariaBusy = null;
  });
  await closed(dialog);
  return dialog.returnValue === "done";
}

export const confirmRisk = (title: string, verb: string, consequence: string, submit: () => unknown) =>
  ask(title, verb, [h("p", "", consequence)], submit, "risky");

export async function copy(text: string) {
  await navigator.clipboard.writeText(text);
  toast("Copied", { lifeMs: 1500 });
}
