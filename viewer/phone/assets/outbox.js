// Sends what a person does, in order. A retry carries the same key, so nothing happens twice.

const RETRY_MS = 700;
const REQUEST_MS = 10_000;

/** @typedef {{key: string, input: Input, queuedAt: number, tried: boolean}} Item */

/** The server has understood, and says no. */
export class Refusal extends Error {}

/**
 * @param {string} url
 * @param {object} [body]
 * @param {number} [timeoutMs]
 */
export async function post(url, body, timeoutMs = REQUEST_MS) {
  const headers = { "Content-Type": "application/json" };
  const reply = await fetch(url, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(timeoutMs),
  });
  const answer = await reply.json(); // a proxy's error page fails here, and counts as no answer
  if (!reply.ok) throw reply.status < 500 ? new Refusal(answer.message) : new Error(answer.message);
  return answer;
}

/** @param {unknown} error of a post */
export function whyFailed(error) {
  return error instanceof Refusal ? error.message : "no answer came";
}

// randomUUID is missing on plain HTTP, as on a LAN.
export function newKey() {
  return Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {Input} input */
function isPlainText(input) {
  return Object.keys(input).join() === "text";
}

export class Outbox {
  /** @type {Item[]} */
  items = [];
  /** @type {Item[]} What waits for the person to retry or discard it. Later items go on without it. */
  stopped = [];
  /** Why those have stopped. */
  problem = "";
  /** Whether the first item has had a try that got no answer. */
  delayed = false;
  /** @type {(answer: any) => void} */
  onSent = () => {};
  #sending = false;

  /**
   * @param {string} url
   * @param {number} freshMs how long an item may wait and still be sent without asking
   * @param {() => void} onChange
   */
  constructor(url, freshMs, onChange) {
    this.url = url;
    this.freshMs = freshMs;
    this.onChange = onChange;
  }

  /** @param {Input} input */
  add(input) {
    const item = { key: newKey(), input, queuedAt: Date.now(), tried: false };
    this.items.push(item);
    // A refused password was for a prompt that is gone, now that the person has moved on.
    this.stopped = this.stopped.filter((old) => !old.input.secret);
    if (this.stopped.length === 0) this.problem = "";
    void this.#drain();
    return item;
  }

  /**
   * Adds keystrokes, which join those that still wait, so that a slow network does not slow the typing.
   * @param {string} text
   */
  addText(text) {
    const last = this.items.at(-1);
    if (last && !last.tried && isPlainText(last.input)) last.input.text += text;
    else this.add({ text });
  }

  retry() {
    for (const item of this.discard()) this.items.push({ ...item, queuedAt: Date.now() });
    void this.#drain();
  }

  /** Drops what has stopped, and returns it. */
  discard() {
    this.problem = "";
    const dropped = this.stopped.splice(0);
    this.onChange();
    return dropped;
  }

  /**
   * Stops the first item, and with it those that were meant to follow it.
   * @param {string} problem
   */
  #stop(problem) {
    this.problem = problem;
    this.delayed = false;
    this.stopped.push(...this.items.splice(0));
  }

  async #drain() {
    this.onChange();
    if (this.#sending) return;
    this.#sending = true;
    while (this.items.length > 0) {
      await this.#try(this.items[0]);
      this.onChange();
    }
    this.#sending = false;
  }

  /** @param {Item} item */
  async #try(item) {
    if (Date.now() - item.queuedAt > this.freshMs) {
      this.#stop("Your typing may not have arrived.");
      return;
    }
    item.tried = true;
    try {
      const answer = await post(this.url, { key: item.key, ...item.input });
      this.items.shift();
      this.delayed = false;
      this.onSent(answer);
    } catch (error) {
      this.delayed = true;
      if (error instanceof Refusal) this.#stop(`Not sent: ${error.message}.`);
      else await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
