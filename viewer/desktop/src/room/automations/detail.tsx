// One automation: its settings, its actions and its history.
import type { ComponentChildren } from "preact";
import { get, openTab } from "../../api";
import { formatRelative, formatTime, shortenHome } from "../../format";
import { scheduleQuery } from "../../store/queries";
import { useQuery, write } from "../../store/store";
import type { Automation, TranscriptEntry, Trigger } from "../../store/types";
import { Button, IconButton } from "../../ui/button";
import { openDialog, useCloseDialog } from "../../ui/dialogs";
import { confirmRisk } from "../../ui/form-dialog";
import { Sheet } from "../../ui/modal";
import { Spacer } from "../../ui/parts";
import { copyText, showToast } from "../../ui/toast";
import { AutomationForm } from "./form";
import { RunRecord, Transcript } from "./run";

interface Props {
  automation: Automation;
}

export const runNow = (id: string) => write("POST", `/automations/${id}/run`);

function ScheduleText({ trigger }: { trigger: Trigger }) {
  const { data } = useQuery(scheduleQuery(trigger));
  if (!data) return "on a schedule";
  return trigger.timezone ? `${data.words} (${trigger.timezone})` : data.words;
}

export function TriggerText({ trigger }: { trigger: Trigger }) {
  if (trigger.kind === "watch") return `when ${trigger.filter ?? "a file"} changes`;
  if (trigger.kind === "event") return `on ${trigger.events?.join(", ")}`;
  if (trigger.kind === "webhook") return "when its webhook is called";
  return <ScheduleText trigger={trigger} />;
}

function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

function Facts({ automation }: Props) {
  const { runner, trigger, limit, requestedSecrets } = automation;
  const [nextRun, ...laterRuns] = automation.nextRuns;
  const webhookUrl = `${location.origin}/api/webhooks/${trigger.id}`;
  return (
    <dl>
      <Fact name="When">
        <TriggerText trigger={trigger} />
      </Fact>
      {nextRun && (
        <Fact name="Next">
          {formatTime(nextRun)} ({formatRelative(nextRun)})
          <span class="muted">{laterRuns.map((time) => ` · ${formatTime(time)}`)}</span>
        </Fact>
      )}
      {trigger.id && (
        <Fact name="Webhook">
          <span class="row">
            <code>POST {webhookUrl}</code>
            <Button onClick={() => copyText(webhookUrl)}>Copy</Button>
          </span>
        </Fact>
      )}
      <Fact name="Folder">
        <code>{shortenHome(automation.cwd)}</code>
      </Fact>
      {runner.session && <Fact name="Session">{runner.session}</Fact>}
      <Fact name={runner.kind === "agent" ? "Prompt" : "Runs"}>
        <code>{runner.command ?? runner.prompt ?? runner.text}</code>
      </Fact>
      {runner.model && <Fact name="Model">{runner.model}</Fact>}
      {requestedSecrets.length > 0 && <Fact name="Secrets">{requestedSecrets.join(", ")}</Fact>}
      {limit.max !== undefined && (
        <Fact name="Limit">
          {automation.runCount} of {limit.max} runs
        </Fact>
      )}
    </dl>
  );
}

function Actions({ automation }: Props) {
  const { id, name, enabled } = automation;
  const path = `/automations/${id}`;
  const confirmDelete = () =>
    confirmRisk(`Delete ${name}?`, "Delete", "Its history goes with it. A run under way goes on.", () =>
      write("DELETE", path),
    );
  return (
    <>
      <Button class="primary" onClick={() => runNow(id)}>
        Run now
      </Button>
      <Button onClick={() => openDialog(<AutomationForm automation={automation} />)}>Edit</Button>
      {automation.lifecycle === "finished" ? (
        <Button onClick={() => write("POST", `${path}/reset`)}>Start again</Button>
      ) : (
        <Button onClick={() => write("PATCH", path, { enabled: !enabled })}>{enabled ? "Pause" : "Resume"}</Button>
      )}
      <IconButton icon="remove" label="Delete" onClick={confirmDelete} />
    </>
  );
}

function ThreadDialog({ title, entries }: { title: string; entries: TranscriptEntry[] }) {
  const close = useCloseDialog();
  return (
    <Sheet title={title} isWide onDismiss={close}>
      <div class="stack">
        <Transcript entries={entries} />
      </div>
    </Sheet>
  );
}

function ThreadActions({ automation }: Props) {
  const path = `/automations/${automation.id}`;

  async function read() {
    const { entries } = await get<{ entries: TranscriptEntry[] }>(`${path}/session`);
    openDialog(<ThreadDialog title={automation.name} entries={entries} />);
  }

  async function continueInTab() {
    const { url } = await get<{ url: string }>(`${path}/agent-session-url`);
    openTab(url);
  }

  async function compact() {
    await write("POST", `${path}/compact`);
    showToast("The thread is compacted.");
  }

  const confirmClear = () =>
    confirmRisk("Clear the thread?", "Clear", "The agent forgets all earlier runs.", () =>
      write("POST", `${path}/clear-thread`),
    );
  return (
    <div class="row wrap">
      <Button onClick={read}>Read the thread</Button>
      <Button onClick={continueInTab}>Continue it in a tab</Button>
      <Button onClick={compact}>Compact it</Button>
      <Button onClick={confirmClear}>Clear it</Button>
    </div>
  );
}

function History({ automation }: Props) {
  const { id, runs } = automation;
  const clear = () => write("POST", `/automations/${id}/clear-history`);
  const confirmClear = () =>
    confirmRisk(
      "Clear the history?",
      "Clear",
      "The records and logs of its runs are deleted. Runs under way and unread findings stay.",
      clear,
    );
  return (
    <>
      <div class="row">
        <h2>History</h2>
        <Spacer />
        {runs.length > 0 && (
          <Button class="bare" onClick={confirmClear}>
            Clear
          </Button>
        )}
      </div>
      <div class="records">
        {runs.map((run, index) => (
          <RunRecord key={run.runId} automation={automation} run={run} startsOpen={index === 0} />
        ))}
      </div>
      {!runs.length && <p class="muted">There are no runs to show.</p>}
    </>
  );
}

export function AutomationDetail({ automation }: Props) {
  return (
    <>
      <div class="row">
        <h3>{automation.name}</h3>
        <Spacer />
        <Actions automation={automation} />
      </div>
      {automation.problem && <p class="problem">{automation.problem}</p>}
      <Facts automation={automation} />
      {automation.runner.sessionMode === "thread" && <ThreadActions automation={automation} />}
      <History automation={automation} />
    </>
  );
}
