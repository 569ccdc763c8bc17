import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { request } from "../../api";
import { formatRelative } from "../../format";
import { inboxQuery } from "../../store/queries";
import { useQuery, write } from "../../store/store";
import type { Message, Session } from "../../store/types";
import { useCloseDialog } from "../../ui/dialogs";
import { Sheet } from "../../ui/modal";
import { Empty, Problem } from "../../ui/parts";
import { reportFailure } from "../../ui/toast";

/** Unsent text by session id. It outlasts the dialog. */
const drafts = new Map<string, string>();

interface Bubble {
  side: "mine" | "theirs";
  text: string;
  note: string;
}

function bubblesOf({ source, text, ts, deliveredAt, reply, repliedAt = 0, earlierReplies = [] }: Message): Bubble[] {
  if (source === "agent") return [{ side: "theirs", text, note: formatRelative(ts) }];
  const replies = reply ? [...earlierReplies, { text: reply, ts: repliedAt }] : [];
  return [
    { side: "mine", text, note: `${formatRelative(ts)} · ${deliveredAt ? "read" : "not read yet"}` },
    ...replies.map((each): Bubble => ({ side: "theirs", text: each.text, note: formatRelative(each.ts) })),
  ];
}

function Thread({ messages }: { messages?: Message[] }) {
  const bubbles = messages?.flatMap(bubblesOf) ?? [];
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    element.current?.scrollTo({ top: element.current.scrollHeight });
  }, [bubbles.length]);
  return (
    <div ref={element} class="thread" role="log" aria-label="Messages">
      {bubbles.map(({ side, text, note }) => (
        <div class={`bubble ${side}`}>
          <p>{text}</p>
          <small>{note}</small>
        </div>
      ))}
      {messages?.length === 0 && (
        <Empty
          icon="inbox"
          title="No messages"
          text="What you write here goes to the agent that drives this session, not to its keyboard."
        />
      )}
    </div>
  );
}

function submitOnEnter(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

function Composer({ sessionId }: { sessionId: string }) {
  const text = useSignal(drafts.get(sessionId) ?? "");
  const isSending = useSignal(false);

  function setText(value: string) {
    text.value = value;
    drafts.set(sessionId, value);
  }

  async function send(event: Event) {
    event.preventDefault();
    if (isSending.value) return;
    isSending.value = true;
    await reportFailure(async () => {
      await write("POST", `/sessions/${sessionId}/inbox`, { text: text.value });
      setText("");
    });
    isSending.value = false;
  }

  return (
    <form class="row" onSubmit={send}>
      <textarea
        rows={2}
        required
        autofocus
        readOnly={isSending.value}
        aria-label="Message"
        placeholder="A message for the agent. Enter sends it."
        value={text.value}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={submitOnEnter}
      />
      <button class="button primary">Send</button>
    </form>
  );
}

/** useMarkSeen counts the agent's asks as seen once the tab is in view, where the thread shows its newest message. */
function useMarkSeen(sessionId: string, messages: Message[] = []) {
  const unseen = messages.findLast(({ source, seenAt }) => source === "agent" && !seenAt)?.id;
  useEffect(() => {
    function mark() {
      if (!unseen || document.hidden) return;
      request("POST", `/sessions/${sessionId}/inbox/${unseen}/seen`).catch(() => {}); // it then stays unread
    }
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [sessionId, unseen]);
}

export function InboxDialog({ session }: { session: Session }) {
  const close = useCloseDialog();
  const { data, error } = useQuery(inboxQuery(session.id));
  useMarkSeen(session.id, data?.messages);
  return (
    <Sheet title={`Inbox of ${session.title}`} onDismiss={close}>
      <div class="stack">
        <Problem text={error} />
        <Thread messages={data?.messages} />
        <Composer sessionId={session.id} />
      </div>
    </Sheet>
  );
}
