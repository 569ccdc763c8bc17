// The Message tab: the conversation beside the keyboard.
import { byId, composes, fitHeight, make, onTap, say, take, typed } from "./dom.js";
import { recall, remember } from "./settings.js";

/** @param {number} ms */
function timeOf(ms) {
  const date = new Date(ms);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], {
    hour: "numeric",
    minute: "2-digit",
    ...(today ? {} : { month: "short", day: "numeric" }),
  });
}

/**
 * @param {"mine" | "theirs"} side
 * @param {string} text
 * @param {string} caption
 */
function bubble(side, text, caption) {
  return [make("p", `bubble ${side}`, text), make("p", `caption ${side}`, caption)];
}

/**
 * @param {Message} message
 * @param {boolean} stored whether the server has it
 */
function draw(message, stored) {
  const { text, ts, delivered_at: readAt, reply, replied_at: repliedAt, earlier_replies: earlier = [] } = message;
  const replies = reply ? [...earlier, { text: reply, ts: repliedAt ?? ts }] : [];
  if (!stored) return make("li", "sending", ...bubble("mine", text, "Sending…"));
  if (message.source === "agent") return make("li", "question", ...bubble("theirs", text, `Agent · ${timeOf(ts)}`));
  return make(
    "li",
    readAt ? "read" : "pending",
    ...bubble("mine", text, readAt ? `✓ Read ${timeOf(readAt)}` : "Not read yet"),
    ...replies.flatMap((each) => bubble("theirs", each.text, `Agent replied · ${timeOf(each.ts)}`)),
  );
}

/** @param {Message} message */
function agentSpokeAt(message) {
  return message.source === "agent" ? message.ts : (message.replied_at ?? 0);
}

export class Chat {
  /** @type {Map<string, {message: Message, stored: boolean, element: HTMLElement}>} */
  #entries = new Map();
  #field = typed("note", HTMLTextAreaElement);
  #open = false;
  #seenAt = 0;
  #memory = "";

  /** @param {import("./outbox.js").Outbox} outbox */
  constructor(outbox) {
    const send = () => {
      if (!this.#field.value.trim()) return;
      const text = take(this.#field).trim();
      const { key } = outbox.add({ text });
      this.#show({ id: key, ts: Date.now(), text, source: "web", delivered_at: null }, false);
      byId("chat").scrollTop = 0; // which is the end, as the list is reversed
    };
    // The socket may have brought a later state already.
    outbox.onSent = (message) => this.#entries.get(message.id)?.stored || this.#show(message, true);
    onTap(byId("send-note"), send);
    this.#field.addEventListener("input", () => fitHeight(this.#field));
    this.#field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || composes(event) || !matchMedia("(hover: hover)").matches) return;
      event.preventDefault();
      send();
    });
  }

  /**
   * @param {Message[]} messages
   * @param {string} sessionName
   */
  receive(messages, sessionName) {
    this.#memory = `seen.${sessionName}`;
    for (const message of messages) this.#show(message, true);
    this.setOpen(this.#open);
  }

  /** @param {boolean} open whether the tab is in front */
  setOpen(open) {
    this.#open = open;
    const times = Array.from(this.#entries.values(), ({ message }) => agentSpokeAt(message));
    this.#seenAt = Math.max(this.#seenAt, Number(recall(this.#memory)), ...(open ? times : []));
    if (open && this.#memory) remember(this.#memory, String(this.#seenAt));
    const unread = times.filter((time) => time > this.#seenAt).length;
    say(byId("unread"), unread ? String(unread) : "");
  }

  /**
   * Moves messages that were not sent back into the field.
   * @param {import("./outbox.js").Item[]} items
   */
  takeBack(items) {
    for (const { key, deed } of items) {
      this.#entries.get(key)?.element.remove();
      this.#entries.delete(key);
      this.#field.value = `${this.#field.value}\n${deed.text}`.trim();
    }
    fitHeight(this.#field);
  }

  /**
   * @param {Message} message
   * @param {boolean} stored
   */
  #show(message, stored) {
    const element = draw(message, stored);
    const old = this.#entries.get(message.id);
    if (old) old.element.replaceWith(element);
    else byId("messages").append(element);
    this.#entries.set(message.id, { message, stored, element });
    byId("no-messages").hidden = true;
  }
}
