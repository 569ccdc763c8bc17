import { type Session, call, get } from "../api";
import { fill, h } from "../dom";
import { attempt, closed, sheet } from "../widgets";
import { relative } from "../words";
import { empty, keepFresh } from "./view";

interface Message {
  ts: number;
  text: string;
  source: string;
  deliveredAt: number | null;
  reply?: string;
  repliedAt?: number;
  earlierReplies?: { text: string; ts: number }[];
}

const bubble = (side: string, text: string, note: string) =>
  h("div", `bubble ${side}`, h("p", "", text), h("small", "", note));

function bubbles({ source, text, ts, deliveredAt, reply, repliedAt = 0, earlierReplies = [] }: Message) {
  if (source === "agent") return [bubble("theirs", text, relative(ts))];
  const replies = reply ? [...earlierReplies, { text: reply, ts: repliedAt }] : [];
  return [
    bubble("mine", text, `${relative(ts)} · ${deliveredAt ? "read" : "not read yet"}`),
    ...replies.map((each) => bubble("theirs", each.text, relative(each.ts))),
  ];
}

export async function inbox({ id, title }: Session) {
  const life = new AbortController();
  const thread = h("div", { className: "thread", role: "log", ariaLabel: "Messages" });
  const input = h("textarea", {
    rows: 2,
    required: true,
    autofocus: true,
    ariaLabel: "Message",
    placeholder: "A message for the agent. Enter sends it.",
  });
  const form = h("form", "row", input, h("button", "button primary", "Send"));
  const body = h("div", "stack", thread, form);
  const dialog = sheet(`Inbox of ${title}`, "", body);
  const refresh = keepFresh(
    { body, tools: form, signal: life.signal },
    () => get<{ messages: Message[] }>(`/sessions/${id}/inbox`, { all: "true" }),
    ({ messages }) => {
      fill(
        thread,
        ...messages.flatMap(bubbles),
        !messages.length &&
          empty(
            "inbox",
            "No messages",
            "What you write here goes to the agent that drives this session, not to its keyboard.",
          ),
      );
      thread.scrollTop = thread.scrollHeight;
    },
    ({ type, session }) => type === "inbox" && session === id,
  );

  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (input.readOnly) return;
    input.readOnly = true;
    await attempt(async () => {
      await call("POST", `/sessions/${id}/inbox`, { text: input.value });
      input.value = "";
    });
    input.readOnly = false;
    refresh();
  });
  await closed(dialog);
  life.abort();
}
