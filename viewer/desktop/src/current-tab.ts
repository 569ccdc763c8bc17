// What this tab's terminal offers to the control room and the palette.
import { signal } from "@preact/signals";
import type { Session } from "./store/types";

export interface Command {
  name: string;
  hint?: string;
  run(): unknown;
}

/** There is none if the tab was opened for the control room alone. */
export const currentSession = signal<Session>();

export const currentTab: { commands: Command[]; focusTerminal?(): void } = { commands: [] };
