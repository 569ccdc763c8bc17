// Short notices in the corner of the page. modal.tsx draws them.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { errorMessage } from "../format";

interface Toast {
  id: number;
  content: ComponentChildren;
  isError: boolean;
  dismiss(): void;
}

const maxToasts = 4;
let lastId = 0;

export const toasts = signal<Toast[]>([]);

/** showToast returns a function that dismisses the toast. With a lifeMs of 0, it stays until then. */
export function showToast(content: ComponentChildren, { lifeMs = 4000, isError = false } = {}) {
  const id = ++lastId;
  function dismiss() {
    toasts.value = toasts.value.filter((toast) => toast.id !== id);
  }
  toasts.value = [...toasts.value, { id, content, isError, dismiss }].slice(-maxToasts);
  if (lifeMs) setTimeout(dismiss, lifeMs);
  return dismiss;
}

/** reportFailure runs what a person has asked for, and tells them if it fails. */
export async function reportFailure(action: () => unknown) {
  try {
    await action();
  } catch (error) {
    showToast(errorMessage(error), { isError: true, lifeMs: 10_000 });
  }
}

export async function copyText(text: string) {
  await navigator.clipboard.writeText(text);
  showToast("Copied", { lifeMs: 1500 });
}
