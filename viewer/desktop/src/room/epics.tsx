import { sessionUrl } from "../api";
import { formatCount, formatRelative } from "../format";
import { epicsQuery } from "../store/queries";
import { useQuery } from "../store/store";
import type { Epic, EpicMember } from "../store/types";
import { TabLink } from "../ui/button";
import { Badge, Empty, Spacer, Warnings } from "../ui/parts";
import { View } from "./view";

const badges: Record<EpicMember["status"], { kind: string; text: string }> = {
  Done: { kind: "waiting", text: "Done" },
  Failed: { kind: "failed", text: "Failed" },
  Asking: { kind: "question", text: "Needs an answer" },
  InProgress: { kind: "working", text: "In progress" },
  ReviewBlocked: { kind: "question", text: "Changes requested" },
  Mergeable: { kind: "waiting", text: "Can be merged" },
  PrOpen: { kind: "working", text: "Pull request open" },
  Claimed: { kind: "working", text: "Claimed elsewhere" },
  Blocked: { kind: "exited", text: "Blocked" },
  Ready: { kind: "waiting", text: "Ready" },
};

/** The most tasks that are shown of a wave, and the most waves and requests of an epic. */
const maxShown = 60;

const nameOf = (member: EpicMember) => member.task ?? member.key;
const isDone = (member: EpicMember) => member.status === "Done";

/** limitShown keeps the items' order. Those that are finished are left out first. */
function limitShown<T>(items: T[], isFinished: (item: T) => boolean) {
  const unfinishedFirst = items.toSorted((a, b) => Number(isFinished(a)) - Number(isFinished(b)));
  const shown = new Set(unfinishedFirst.slice(0, maxShown));
  return items.filter((item) => shown.has(item));
}

function LeftOut({ total, noun }: { total: number; noun: string }) {
  return total > maxShown ? <small>and {formatCount(total - maxShown, `more ${noun}`)}</small> : null;
}

function MemberTitle({ member }: { member: EpicMember }) {
  const title = <b>{member.title || nameOf(member)}</b>;
  if (member.session_id) return <TabLink href={sessionUrl(member.session_id)}>{title}</TabLink>;
  if (member.url && /^https?:\/\//.test(member.url)) return <TabLink href={member.url}>{title}</TabLink>;
  return title;
}

/** requestsOf is what a member wants of a person. */
function requestsOf(member: EpicMember) {
  const requests: { member: EpicMember; text: string; detail?: string }[] = [];
  if (member.status === "Asking")
    requests.push({ member, text: member.question ?? "Its agent has stopped, and waits for you." });
  if (member.status === "Failed") requests.push({ member, text: "Its agent has exited with an error." });
  if (member.status === "Mergeable" && !member.blockers.length)
    requests.push({ member, text: "Its pull request can be merged." });
  for (const { owner, kind, reason, since, holds } of member.blockers) {
    if (owner !== "operator") continue;
    const details = [kind, since && formatRelative(since), holds && `holds up ${formatCount(holds, "task")}`];
    requests.push({ member, text: reason, detail: details.filter(Boolean).join(" · ") });
  }
  return requests;
}

function Requests({ epic }: { epic: Epic }) {
  const requests = [...epic.coordinators, ...epic.members].flatMap(requestsOf);
  if (!requests.length) return null;
  return (
    <section class="panel calls" aria-label="Needs you">
      <h3>Needs you</h3>
      <ul>
        {requests.slice(0, maxShown).map(({ member, text, detail }) => (
          <li>
            <div class="row">
              <MemberTitle member={member} />
              <small>{detail}</small>
            </div>
            <p class="question">{text}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** awaitedBy names the tasks and outside things that a member waits for. */
function awaitedBy(member: EpicMember, epic: Epic) {
  return member.blockers
    .filter(({ kind, owner }) => (kind === "dependency" || kind === "external") && owner !== "operator")
    .map(({ owner }) => epic.members.find(({ key }) => key === owner)?.task ?? owner);
}

function MemberCard({ member, epic }: { member: EpicMember; epic: Epic }) {
  const awaited = awaitedBy(member, epic);
  const isCritical = epic.critical_path.length > 1 && epic.critical_path.includes(member.key);
  return (
    <article class="member" aria-label={nameOf(member)} data-status={member.status}>
      <MemberTitle member={member} />
      <small>
        {nameOf(member)}
        {isCritical && " · critical path"}
      </small>
      <Badge {...badges[member.status]} />
      {awaited.length > 0 && <small>Waits for {awaited.join(", ")}</small>}
    </article>
  );
}

function Wave({ members, epic }: { members: EpicMember[]; epic: Epic }) {
  return (
    <section class="wave">
      <h3>Wave {members[0]?.wave}</h3>
      {limitShown(members, isDone).map((member) => (
        <MemberCard key={member.key} member={member} epic={epic} />
      ))}
      <LeftOut total={members.length} noun="task" />
    </section>
  );
}

function Waves({ epic }: { epic: Epic }) {
  const byNumber: EpicMember[][] = [];
  for (const member of epic.members) {
    byNumber[member.wave] ??= [];
    byNumber[member.wave]?.push(member);
  }
  const waves = byNumber.filter(Boolean);
  const shown = limitShown(waves, (members) => members.every(isDone));
  return (
    <div class="waves">
      {shown.map((members) => (
        <Wave key={members[0]?.wave} members={members} epic={epic} />
      ))}
      <LeftOut total={waves.length} noun="wave" />
    </div>
  );
}

function EpicSection({ epic }: { epic: Epic }) {
  return (
    <section class="epic stack" aria-label={epic.name} data-epic={epic.key}>
      <div class="row">
        <h2>{epic.name}</h2>
        <progress max={epic.total || 1} value={epic.done} aria-label="Done" />
        <small>
          {epic.done} of {epic.total} done{epic.ready > 0 && ` · ${epic.ready} ready`}
        </small>
        <Spacer />
        {epic.coordinators.map((member) => (
          <div key={member.key} class="row">
            <small>Coordinator</small>
            <MemberTitle member={member} />
          </div>
        ))}
      </div>
      <Requests epic={epic} />
      {epic.total ? <Waves epic={epic} /> : <small>It has no tasks yet.</small>}
    </section>
  );
}

export function EpicsView() {
  const { data, error } = useQuery(epicsQuery);
  return (
    <View error={error}>
      <div class="stack">
        <Warnings texts={data?.warnings} />
        {data?.epics.map((epic) => (
          <EpicSection key={epic.key} epic={epic} />
        ))}
        {data?.epics.length === 0 && (
          <Empty
            icon="epics"
            title="No epics yet"
            text="An epic shows its tasks in the order in which they can start, and who works on each. Make one with: localterm epic add KEY --anchor TASK"
          />
        )}
      </div>
    </View>
  );
}
