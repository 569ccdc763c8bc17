// Sends what a person does, in order. A retry carries the same key, so nothing happens twice.

const RETRY_MS = 700;
const REQUEST_MS = 10_000;

/** @typedef {{key: string, deed: Deed, queuedAt: number, tried: boolean}} Item */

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

// randomUUID is missing on plain HTTP, as on a LAN.
function newKey() {
  return Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {Deed} deed */
function isPlainText(deed) {
  return Object.keys(deed).join() === "text";
}

export class Outbox {
  /** @type {Item[]} */
  items = [];
  /** Why sending has stopped until the person retries or discards. */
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

  /** @param {Deed} deed */
  add(deed) {
    const item = { key: newKey(), deed, queuedAt: Date.now(), tried: false };
    this.items.push(item);
    void this.#drain();
    return item;
  }

  /**
   * Adds keystrokes, which join those that still wait, so that a slow network does not slow the typing.
   * @param {string} text
   */
  addText(text) {
    const last = this.items.at(-1);
    if (last && !last.tried && isPlainText(last.deed)) last.deed.text += text;
    else this.add({ text });
  }

  retry() {
    for (const item of this.items) item.queuedAt = Date.now();
    this.problem = "";
    void this.#drain();
  }

  /** Drops what has stopped, and returns it. */
  discard() {
    this.problem = "";
    this.delayed = false;
    const dropped = this.items.splice(0);
    this.onChange();
    return dropped;
  }

  async #drain() {
    this.onChange();
    if (this.#sending) return;
    this.#sending = true;
    while (this.items.length > 0 && !this.problem) {
      await this.#try(this.items[0]);
      this.onChange();
    }
    this.#sending = false;
  }

  /** @param {Item} item */
  async #try(item) {
    if (Date.now() - item.queuedAt > this.freshMs) {
      this.problem = "Your typing may not have arrived.";
      return;
    }
    item.tried = true;
    try {
      const answer = await post(this.url, { key: item.key, ...item.deed });
      this.items.shift();
      this.delayed = false;
      this.onSent(answer);
    } catch (error) {
      this.delayed = !(error instanceof Refusal);
      if (error instanceof Refusal) this.problem = `Not sent: ${error.message}.`;
      else await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
