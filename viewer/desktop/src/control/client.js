// The page's side of /v1. Its types come from contract.json, to which the server's tests hold the server too.

/** @typedef {typeof import("./contract.json")} Contract */
/** @typedef {Contract["requests"]} Requests */
/** @typedef {Contract["replies"]} Replies */
/** @typedef {Partial<Contract["events"]> & { SnippetDelivered?: { session_key: string, snippet_key: string } }} GatewayEvent */

export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export class Client {
  /** @param {(path: string, init: RequestInit) => Promise<Response>} send fetch, with whatever lets it in @param {AbortSignal} signal */
  constructor(send, signal) {
    this.send = send;
    this.signal = signal;
  }

  /** @param {string} path @param {object} [body] */
  async open(path, body) {
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const reply = await this.send(`/v1/${path}`, {
      ...post,
      signal: this.signal,
      headers: { "x-localterm-protocol-version": "4" },
    });
    if (reply.ok) return reply;
    const text = await reply.text();
    throw new Refusal(text.startsWith("{") ? JSON.parse(text).error : text, reply.status);
  }

  /** @returns {Promise<Replies["info"]>} */
  info = async () => (await this.open("info")).json();

  /** @param {Requests["output"]} body @returns {Promise<Replies["output"]>} */
  output = async (body) => (await this.open("agents/output", body)).json();

  /** @param {Requests["inject"]} body @returns {Promise<Replies["inject"]>} */
  inject = async (body) => (await this.open("agents/inject", body)).json();

  /** @param {Requests["create" | "spawnAgent" | "spawnShell" | "close" | "remove"]["payload"]} payload */
  async command(payload) {
    /** @type {Replies["failure"]} */
    const { ok, error } = await (await this.open("commands", { type: "Command", payload })).json();
    if (!ok) throw new Error(error);
  }

  /** follow gives each event until the stream ends. @param {(event: GatewayEvent) => void} take */
  async follow(take) {
    const reader = (await this.open("events")).body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", chunk; (chunk = await reader?.read()) && !chunk.done;) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) take(JSON.parse(line).payload);
    }
  }
}
