import { newShellUrl, sessionUrl } from "../../api";
import { currentSession } from "../../current-tab";
import { formatRelative, shortenHome } from "../../format";
import { closeRoom, place, select } from "../../navigation";
import { liveSessionsQuery } from "../../store/queries";
import { useQuery } from "../../store/store";
import { type Session, needsPerson } from "../../store/types";
import { IconButton, TabLink } from "../../ui/button";
import { Icon } from "../../ui/icon";
import { Badge, Empty, Spacer } from "../../ui/parts";
import { View } from "../view";
import { sessionActions } from "./actions";
import { Preview } from "./preview";

const groups: { title: string; includes(session: Session): boolean }[] = [
  { title: "Needs you", includes: needsPerson },
  { title: "Running", includes: (session) => session.running && !needsPerson(session) },
  { title: "Ended", includes: (session) => !session.running },
];

function NewShellLink() {
  return (
    <TabLink class="button primary" href={newShellUrl(currentSession.value?.cwd)}>
      <Icon name="plus" />
      New shell
    </TabLink>
  );
}

function returnToTerminal(event: MouseEvent) {
  event.preventDefault();
  closeRoom();
}

function SessionCard({ session }: { session: Session }) {
  const { id, title, cwd } = session;
  const isThisTab = id === currentSession.value?.id;
  const tag = isThisTab ? "this tab" : session.owner?.split(":")[0];
  const command = (session.foreground || session.command).replaceAll(` ${cwd}/`, " ./");
  return (
    <article id={id} class={needsPerson(session) ? "card calling" : "card"} aria-label={title}>
      <TabLink
        class="open"
        href={sessionUrl(id)}
        aria-label={`Open ${title}`}
        onClick={isThisTab ? returnToTerminal : undefined}
      >
        <Preview session={session} />
      </TabLink>
      <div class="facts">
        <div class="row">
          <h3 title={id}>{title}</h3>
          {tag && <span class="tag">{tag}</span>}
          <Spacer />
          <Badge kind={session.kind} text={session.words} />
        </div>
        <p class="muted path">
          {shortenHome(cwd)} · {command}
        </p>
        {session.question && <p class="question">{session.question}</p>}
        <div class="row actions">
          <small>{formatRelative(session.activeAt)}</small>
          <Spacer />
          {sessionActions(session).map(({ run, ...action }) => (
            <IconButton key={action.icon} {...action} onClick={run} />
          ))}
        </div>
      </div>
    </article>
  );
}

function SessionCards({ sessions, filter }: { sessions: Session[]; filter: string }) {
  if (!sessions.length) {
    return (
      <Empty
        icon="sessions"
        title="No sessions"
        text="Each tab is one, and so is whatever an agent, a script or an automation starts."
      >
        <NewShellLink />
      </Empty>
    );
  }
  const matches = sessions
    .filter(({ id, title, cwd, command, foreground }) =>
      [id, title, cwd, command, foreground].join(" ").toLowerCase().includes(filter.toLowerCase()),
    )
    .toSorted((a, b) => b.startedAt - a.startedAt);
  if (!matches.length)
    return <Empty icon="search" title="No match" text="No session has that in its name, folder or command." />;

  // All cards are siblings, so that one which changes its group keeps its preview and the focus.
  const items = groups.flatMap(({ title, includes }) => {
    const cards = matches.filter(includes).map((session) => <SessionCard key={session.id} session={session} />);
    return cards.length ? [<h2 key={title}>{title}</h2>, ...cards] : [];
  });
  return <div class="cards">{items}</div>;
}

export function SessionsView() {
  const { data, error } = useQuery(liveSessionsQuery);
  const filter = place.value?.filter ?? "";
  const tools = (
    <>
      <input
        type="search"
        placeholder="Filter"
        aria-label="Filter the sessions"
        value={filter}
        onInput={(event) => select({ filter: event.currentTarget.value })}
      />
      <NewShellLink />
    </>
  );
  return (
    <View tools={tools} error={error}>
      {data && <SessionCards sessions={data} filter={filter} />}
    </View>
  );
}
