// The Message tab: the conversation beside the keyboard.
import { byId, composes, fitHeight, make, onTap, say, take, typed } from "./dom.js";
import { keepForReload, kept, recall, remember } from "./settings.js";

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
  /** @type {Set<string>} The ids of messages with words of the agent that have not been in view. */
  #unseen = new Set();
  #onSeen;
  #memory = "";

  /**
   * @param {import("./outbox.js").Outbox} outbox
   * @param {(id: string) => void} onSeen takes each question of the agent that has come into view
   */
  constructor(outbox, onSeen) {
    this.#onSeen = onSeen;
    this.#field.value = kept("note");
    keepForReload("note", () => this.#field.value);
    byId("chat").addEventListener("scroll", () => this.#noteSeen());
    document.addEventListener("visibilitychange", () => this.#noteSeen());
    onTap(byId("unseen"), () => {
      const [first] = this.#unseen;
      this.#lastBubble(first)?.scrollIntoView({ block: "center" });
      this.#noteSeen();
    });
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
    const seenAt = Number(recall(this.#memory));
    for (const message of messages) {
      const old = this.#entries.get(message.id)?.message;
      const isNew = agentSpokeAt(message) > (old ? agentSpokeAt(old) : seenAt);
      if (message.seen_at) this.#unseen.delete(message.id);
      else if (isNew || (!old && message.source === "agent")) this.#unseen.add(message.id);
      this.#show(message, true);
    }
    this.#noteSeen();
  }

  /** @param {boolean} open whether the tab is in front */
  setOpen(open) {
    this.#open = open;
    fitHeight(this.#field);
    this.#noteSeen();
  }

  /** @param {string} id */
  #lastBubble(id) {
    return Array.from(this.#entries.get(id)?.element.querySelectorAll(".bubble") ?? []).at(-1);
  }

  /** Counts as seen what is in view, and points to the rest. */
  #noteSeen() {
    const view = byId("chat").getBoundingClientRect();
    const looking = this.#open && !document.hidden;
    for (const id of looking ? this.#unseen : []) {
      const box = this.#lastBubble(id)?.getBoundingClientRect();
      if (box && (box.bottom <= view.top || box.top >= view.bottom)) continue;
      this.#unseen.delete(id);
      if (this.#entries.get(id)?.message.source === "agent") this.#onSeen(id);
    }
    const count = this.#unseen.size;
    if (count === 0 && this.#memory) {
      const times = Array.from(this.#entries.values(), ({ message }) => agentSpokeAt(message));
      remember(this.#memory, String(Math.max(0, ...times)));
    }
    say(byId("unread"), count ? String(count) : "");
    say(byId("unseen"), count && this.#open ? `Show ${count} unread` : "");
  }

  /**
   * Moves messages that were not sent back into the field.
   * @param {import("./outbox.js").Item[]} items
   */
  takeBack(items) {
    for (const { key, input } of items) {
      this.#entries.get(key)?.element.remove();
      this.#entries.delete(key);
      this.#field.value = `${this.#field.value}\n${input.text}`.trim();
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
