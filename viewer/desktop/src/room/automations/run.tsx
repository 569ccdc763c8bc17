// A run's record: its state, findings, files, and log or transcript.
import { sessionUrl } from "../../api";
import { formatDuration, formatTime } from "../../format";
import { openRoom } from "../../navigation";
import { runLogQuery } from "../../store/queries";
import { useQuery } from "../../store/store";
import type { Automation, Run, TranscriptEntry } from "../../store/types";
import { Button, TabLink } from "../../ui/button";
import { Badge, Collapsible, Log, Problem, Spacer } from "../../ui/parts";

export interface RunProps {
  automation: Automation;
  run: Run;
}

const badgeKinds: Record<string, string> = { running: "working", completed: "waiting", failed: "failed" };

export function RunBadge({ run: { status, exitCode } }: { run: Run }) {
  const text = status === "failed" && exitCode ? `failed with ${exitCode}` : status;
  return <Badge kind={badgeKinds[status] ?? "exited"} text={text} />;
}

function Entry({ type, text, thinking, name, input, summary }: TranscriptEntry) {
  if (type === "tool")
    return (
      <Collapsible
        summary={
          <>
            <b>{name}</b>
            <code class="path">{input}</code>
          </>
        }
      >
        <Log text={text} />
      </Collapsible>
    );
  if (type === "compaction")
    return (
      <Collapsible summary="The thread was compacted">
        <Log text={summary} />
      </Collapsible>
    );
  return (
    <div class={type === "user" ? "bubble mine" : "bubble theirs"}>
      {thinking && <p class="muted">{thinking}</p>}
      <p>{text}</p>
    </div>
  );
}

export function Transcript({ entries }: { entries: TranscriptEntry[] }) {
  return (
    <div class="thread">
      {entries.map((entry) => (
        <Entry {...entry} />
      ))}
      {!entries.length && <p class="muted">Nothing has been said yet.</p>}
    </div>
  );
}

export function ChangedFiles({ automation, run }: RunProps) {
  if (!run.changedFiles.length) return null;
  // The agent may have committed its work. A run that 0.1 has stored does not say where it began.
  const comparison = run.baseCommit ? { compare: "commit", base: run.baseCommit } : { compare: "branch" };
  const showChanges = () => openRoom("changes", { folder: automation.cwd, ...comparison });
  return (
    <div class="row wrap">
      {run.changedFiles.map((path) => (
        <code key={path} class="tag">
          {path}
        </code>
      ))}
      <Button onClick={showChanges}>Show the changes</Button>
    </div>
  );
}

export function RunLog({ automation, run }: RunProps) {
  const { data: log, error } = useQuery(runLogQuery(automation.id, run.runId));
  if (error) return <Problem text={error} />;
  if (log === undefined) return null;
  if (!log) return <p class="muted">It has left no log.</p>;
  return typeof log === "string" ? <Log text={log} /> : <Transcript entries={log} />;
}

export function RunRecord({ automation, run, startsOpen }: RunProps & { startsOpen: boolean }) {
  const { status, startedAt, finishedAt, sessionId } = run;
  const hasLog = status !== "running" && status !== "skipped";
  const summary = (
    <>
      <RunBadge run={run} />
      <span>{formatTime(startedAt ?? run.scheduledFor)}</span>
      <span class="tag">{run.trigger}</span>
      <Spacer />
      <small>{startedAt && finishedAt ? formatDuration(finishedAt - startedAt) : ""}</small>
    </>
  );
  return (
    <Collapsible class="run" summary={summary} startsOpen={startsOpen}>
      {run.reason && <p class="muted">{run.reason}</p>}
      {run.findings && <p class="findings">{run.findings}</p>}
      <ChangedFiles automation={automation} run={run} />
      {hasLog && <RunLog key={status} automation={automation} run={run} />}
      {sessionId && (
        <div class="row">
          <TabLink class="button" href={sessionUrl(sessionId)}>
            Open its session
          </TabLink>
        </div>
      )}
    </Collapsible>
  );
}
