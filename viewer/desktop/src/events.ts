// The supervisor's event stream.
import { buildUrl } from "./api";
import { Socket } from "./socket";

export interface ServerEvent {
  /** "reset" comes with each connection, and whenever events were missed. */
  type: string;
  session?: string;
  title?: string;
  text?: string;
  password?: boolean;
  agent?: { state: string; question?: string };
}

let socket: Socket | undefined;
const listeners = new Set<(event: ServerEvent) => void>();

export function connectEvents() {
  socket ??= new Socket({
    path: () => buildUrl("/api/desktop/events"),
    onMessage(data) {
      const event: ServerEvent = JSON.parse(String(data));
      if (event.type === "heartbeat") return;
      for (const listener of listeners) listener(event);
    },
  });
}

/** onEvent returns a function that removes the listener. */
export function onEvent(listener: (event: ServerEvent) => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}
