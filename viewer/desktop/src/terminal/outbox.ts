// Keeps keys until the session's host has them, so that each arrives once, whatever happens to the connection or the page.
import { signal } from "@preact/signals";
import { keepOverReload } from "../storage";
import { type Loss, holdBytes, holdMs, reportUndelivered } from "./undelivered";

interface Chunk {
  keys: Uint8Array;
  typedAt: number;
  /** It has gone out on some connection, and so may have arrived. */
  wasSent: boolean;
}

/** What a host says of this page's keys once it is connected. One that 0.1 started does not count them. */
export interface Ready {
  taken?: number;
  startedAt?: number;
}

/** Saved is an outbox on its way over a reload. */
interface Saved {
  typist: string;
  taken: number;
  startedAt?: number;
  loss?: Loss;
  chunks: { keys: string; typedAt: number; wasSent: boolean }[];
}

const pieceBytes = 1 << 20;
export const bytesOf = (binary: string) => Uint8Array.from(binary, (char) => char.charCodeAt(0));
const binaryOf = (keys: Uint8Array) => Array.from(keys, (byte) => String.fromCharCode(byte)).join("");
const countBytes = (chunks: Chunk[]) => chunks.reduce((bytes, { keys }) => bytes + keys.length, 0);
const timeLeftFor = (chunks: Chunk[]) => (chunks[0]?.typedAt ?? Infinity) + holdMs - Date.now();

export class Outbox {
  /** What a page without a connection says about its keys. */
  readonly state = signal<"empty" | "holding" | "givenUp">("empty");
  /** The name under which the host counts. */
  readonly typist: string;
  private chunks: Chunk[];
  /** The host's count, which the first chunk follows. */
  private taken: number;
  private startedAt?: number;
  /** Once set, nothing is kept until the next connection: the end of a command must not run without its start. */
  private loss?: Loss;
  private mode: "waiting" | "counted" | "uncounted" | "closed" = "waiting";
  private staleTimer = 0;

  constructor(
    sessionId: string,
    private readonly send: (keys: Uint8Array) => boolean,
  ) {
    const saved = keepOverReload(`outbox:${sessionId}`, () => this.save());
    this.typist = saved?.typist ?? crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.taken = saved?.taken ?? 0;
    this.startedAt = saved?.startedAt;
    this.loss = saved?.loss;
    this.chunks = saved?.chunks.map((chunk) => ({ ...chunk, keys: bytesOf(chunk.keys) })) ?? [];
    this.review();
  }

  get isConnected() {
    return this.mode === "counted" || this.mode === "uncounted";
  }

  add(keys: Uint8Array) {
    if (this.mode === "closed" || this.loss) return;
    for (let at = 0; at < keys.length; at += pieceBytes) {
      this.offer({ keys: keys.subarray(at, at + pieceBytes), typedAt: Date.now(), wasSent: false });
    }
    if (!this.isConnected) this.review();
  }

  /** resume sends what the host lacks, or else tells the person why not. */
  resume({ taken, startedAt }: Ready) {
    const isRevived = !!this.startedAt && !!startedAt && this.startedAt !== startedAt;
    const isCountKnown = taken !== undefined && taken >= this.taken;
    if (isCountKnown && !isRevived) this.confirm(taken);
    if (isRevived && this.chunks.length) this.loss = "gone";
    if (!isCountKnown && this.chunks.some(({ wasSent }) => wasSent)) this.loss ??= "unknown";
    if (timeLeftFor(this.chunks) <= 0) this.loss ??= "stale";

    const waiting = this.loss ? [] : this.chunks;
    if (this.loss) reportUndelivered(this.loss);
    this.reset();
    this.taken = taken ?? 0;
    this.startedAt = startedAt;
    this.mode = taken === undefined ? "uncounted" : "counted";
    for (const chunk of waiting) this.offer(chunk);
  }

  /** confirm forgets the keys that the host has. */
  confirm(taken: number) {
    while (this.chunks[0] && this.taken < taken) {
      this.taken += this.chunks[0].keys.length; // a message arrives whole, or not at all
      this.chunks.shift();
    }
  }

  /** pause holds keys back until the next resume. */
  pause() {
    this.mode = "waiting";
    this.review();
  }

  /** close is for a session that has ended. Keys that went out as it did are no loss. */
  close() {
    if (this.loss || this.chunks.some(({ wasSent }) => !wasSent)) reportUndelivered("gone");
    this.reset();
    this.taken = 0;
    this.startedAt = undefined;
    this.mode = "closed";
  }

  private offer(chunk: Chunk) {
    const isSent = this.isConnected && this.send(chunk.keys);
    chunk.wasSent ||= isSent;
    if (!isSent || this.mode === "counted") this.chunks.push(chunk);
  }

  private reset() {
    clearTimeout(this.staleTimer);
    this.chunks = [];
    this.loss = undefined;
    this.state.value = "empty";
  }

  /** review holds the waiting keys to their limits. Those that were sent may yet turn out to have arrived. */
  private review() {
    clearTimeout(this.staleTimer);
    const unsent = this.chunks.filter(({ wasSent }) => !wasSent);
    const timeLeft = timeLeftFor(unsent);
    if (timeLeft <= 0) this.loss ??= "stale";
    if (countBytes(unsent) > holdBytes) this.loss ??= "tooMuch";
    if (this.loss) this.chunks = [];
    else if (unsent.length) this.staleTimer = setTimeout(() => this.review(), timeLeft);
    this.state.value = this.loss ? "givenUp" : unsent.length ? "holding" : "empty";
  }

  private save(): Saved | undefined {
    if (!this.chunks.length && !this.loss) return undefined;
    const { typist, taken, startedAt, loss } = this;
    if (countBytes(this.chunks) > holdBytes) return { typist, taken, loss: "unknown", chunks: [] };
    return {
      typist,
      taken,
      startedAt,
      loss,
      chunks: this.chunks.map((chunk) => ({ ...chunk, keys: binaryOf(chunk.keys) })),
    };
  }
}
