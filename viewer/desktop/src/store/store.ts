// The one store of the supervisor's data. A component names a query, and the store keeps its result
// current from the event stream for as long as some component uses it.
import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { request } from "../api";
import { type ServerEvent, onEvent } from "../events";
import { errorMessage } from "../format";
import { sleep, throttle } from "../timing";

export interface Query<T> {
  /** Components that use the same key share one result. */
  key: string;
  load(): Promise<T>;
  /** isStaleAfter says whether an event may have changed the result. A query without it is loaded until it succeeds once. */
  isStaleAfter?(event: ServerEvent, data?: T): boolean;
  /** For what changes without an event, such as a session's output. */
  pollMs?: number;
  /** The least time between two loads. */
  pauseMs?: number;
  /** A hidden tab puts the load off until it is seen again. */
  onlyWhenVisible?: boolean;
}

/** After a failed load, data is that of the last good one. */
export interface Result<T> {
  data?: T;
  error?: string;
}

/** pressEnded waits while a control is held down. If new data moved it before its release, the click would be lost. */
async function pressEnded() {
  while (document.querySelector(":is(a, button, input, label, summary):active")) await sleep(50);
}

class Entry<T> {
  readonly result = signal<Result<T>>({});
  readonly reload: () => void;
  users = 0;
  private latest: Result<T> = {};
  private pollTimer = 0;

  constructor(private readonly query: Query<T>) {
    this.reload = throttle(() => this.load(), query.pauseMs);
  }

  start() {
    this.reload();
    if (this.query.pollMs) this.pollTimer = setInterval(() => document.hidden || this.reload(), this.query.pollMs);
  }

  stop() {
    clearInterval(this.pollTimer);
  }

  reloadIfChangeable() {
    if (this.query.isStaleAfter || this.latest.error) this.reload();
  }

  handleEvent(event: ServerEvent) {
    if (this.query.isStaleAfter?.(event, this.latest.data)) this.reload();
  }

  private async load() {
    if (!this.users || (this.query.onlyWhenVisible && document.hidden)) return;
    try {
      this.latest = { data: await this.query.load() };
    } catch (error) {
      this.latest = { data: this.latest.data, error: errorMessage(error) };
    }
    void this.publish();
  }

  private async publish() {
    await pressEnded();
    this.result.value = this.latest;
  }
}

const entries = new Map<string, Entry<unknown>>();

function entryFor<T>(query: Query<T>) {
  const entry = entries.get(query.key) ?? new Entry<unknown>(query);
  entries.set(query.key, entry);
  return entry as Entry<T>;
}

export function useQuery<T>(query: Query<T>): Result<T> {
  const { key } = query;
  const entry = useMemo(() => entryFor(query), [key]);
  useLayoutEffect(() => {
    entry.users++;
    if (entry.users === 1) entry.start();
    entries.set(key, entry); // its last user may have left since this component rendered
    return () => {
      entry.users--;
      if (entry.users > 0) return;
      entry.stop();
      entries.delete(key);
    };
  }, [entry]);
  return entry.result.value;
}

export function reload(query: Query<unknown>) {
  entries.get(query.key)?.reload();
}

function reloadAll() {
  for (const entry of entries.values()) entry.reloadIfChangeable();
}

/** write makes a change. This page then shows it even while the event stream is reconnecting. */
export async function write<T = unknown>(method: string, path: string, body?: object) {
  const reply = await request<T>(method, path, body);
  reloadAll();
  return reply;
}

onEvent((event) => {
  if (event.type === "reset") return reloadAll();
  for (const entry of entries.values()) entry.handleEvent(event);
});

// Another program may have changed a file meanwhile, for which there is no event.
addEventListener("focus", reloadAll);
document.addEventListener("visibilitychange", () => document.hidden || reloadAll());
