import { address } from "./api";
import { Socket } from "./socket";

export interface Happening {
  type: string;
  session?: string;
  title?: string;
  text?: string;
  password?: boolean;
  agent?: { state: string; question?: string };
}

let socket: Socket | undefined;
const listeners = new Set<(event: Happening) => void>();

/** "reset" comes with each connection, and whenever events were missed. */
export function followEvents() {
  socket ??= new Socket({
    path: () => address("/api/desktop/events"),
    message(data) {
      const event: Happening = JSON.parse(String(data));
      if (event.type !== "heartbeat") for (const listener of listeners) listener(event);
    },
  });
}

export function onEvent(listener: (event: Happening) => void, until?: AbortSignal) {
  listeners.add(listener);
  until?.addEventListener("abort", () => listeners.delete(listener));
}

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * paced makes calls of work run one at a time, with a rest between. Those that come meanwhile become one.
 * A call gives nothing to wait for: the runs may never end, and a button that waited would ignore clicks until then.
 */
export function paced(work: () => Promise<unknown>, restMs = 200) {
  let running = false;
  let wanted = false;
  async function run() {
    running = true;
    while (wanted) {
      wanted = false;
      await work().catch(() => {}); // a lost connection ends in a reset, which calls again
      await sleep(restMs);
    }
    running = false;
  }
  return () => {
    wanted = true;
    if (!running) void run();
  };
}
