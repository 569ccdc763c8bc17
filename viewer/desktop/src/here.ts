import type { Session } from "./api";
import { attempt } from "./widgets";

export interface Command {
  name: string;
  hint?: string;
  run(): unknown;
}

/** What this tab offers to the control room and the palette. It has no session if it was opened for the room alone. */
export const here: { session?: Session; commands: Command[]; focus?(): void } = { commands: [] };

// Both are fetched when first wanted.
export const showRoom = (view?: string, subject?: string) =>
  attempt(async () => (await import("./room/room")).showRoom(view, subject));
export const toggleRoom = () => attempt(async () => (await import("./room/room")).toggleRoom());
export const togglePalette = () => attempt(async () => (await import("./room/palette")).togglePalette());
