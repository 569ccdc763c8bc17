import { formatTime } from "../format";
import { openRoom } from "../navigation";
import { automationsQuery } from "../store/queries";
import { useQuery, write } from "../store/store";
import type { Automation } from "../store/types";
import { Button } from "../ui/button";
import { Collapsible, Empty, Spacer } from "../ui/parts";
import { ChangedFiles, RunBadge, RunLog, type RunProps } from "./automations/run";
import { View } from "./view";

/** unreadRuns gives the newest first. */
export function unreadRuns(automations: Automation[]): RunProps[] {
  return automations
    .flatMap((automation) => automation.runs.map((run) => ({ automation, run })))
    .filter(({ run }) => run.unread)
    .toSorted((a, b) => b.run.scheduledFor - a.run.scheduledFor);
}

function Finding({ automation, run }: RunProps) {
  const markRead = () => write("POST", `/automations/${automation.id}/runs/${run.runId}/read`);
  return (
    <article class="panel stack">
      <div class="row">
        <h3>{automation.name}</h3>
        <RunBadge run={run} />
        <small>{formatTime(run.finishedAt ?? run.scheduledFor)}</small>
        <Spacer />
        <Button class="bare" onClick={() => openRoom("automations", { automation: automation.id })}>
          Its automation
        </Button>
        <Button onClick={markRead}>Mark as read</Button>
      </div>
      <p class="findings">{run.findings}</p>
      <ChangedFiles automation={automation} run={run} />
      <Collapsible summary="Log">
        <RunLog automation={automation} run={run} />
      </Collapsible>
    </article>
  );
}

export function TriageView() {
  const { data, error } = useQuery(automationsQuery);
  const unread = unreadRuns(data?.automations ?? []);
  const markAllRead = () => write("POST", "/triage/mark-all-read");
  return (
    <View tools={unread.length > 0 && <Button onClick={markAllRead}>Mark all as read</Button>} error={error}>
      <div class="stack narrow">
        {unread.map(({ automation, run }) => (
          <Finding key={run.runId} automation={automation} run={run} />
        ))}
      </div>
      {data && !unread.length && (
        <Empty
          icon="triage"
          title="Nothing to read"
          text="When an automation’s agent reports something, it waits here with the files that it changed."
        />
      )}
    </View>
  );
}
