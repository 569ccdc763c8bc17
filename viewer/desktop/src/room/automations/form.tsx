import { currentSession } from "../../current-tab";
import { home } from "../../facts";
import { expandHome, shortenHome } from "../../format";
import { secretsQuery } from "../../store/queries";
import { useQuery, write } from "../../store/store";
import type { Automation } from "../../store/types";
import { Checkbox, Chips, FieldRow, Input, Select, useForm } from "../../ui/fields";
import { FormDialog } from "../../ui/form-dialog";
import { RunnerFields, runnerFromValues, runnerValues } from "./runner-fields";
import { TriggerFields, triggerFromValues, triggerValues } from "./trigger-fields";

const overlapOptions = { auto: "Queue, but skip a scheduled run", skip: "Skip the new run", queue: "Queue it" };
const notifyOptions = { never: "Never", failure: "On failure", always: "Always" };

const generalValues = (automation?: Automation) => ({
  name: automation?.name ?? "",
  cwd: shortenHome(automation?.cwd ?? currentSession.peek()?.cwd ?? home),
  maxRuns: String(automation?.limit.max ?? ""),
  timeoutSeconds: automation?.timeoutMs ? String(automation.timeoutMs / 1000) : "",
  overlap: automation?.overlap ?? "auto",
  notify: automation?.notify ?? "never",
  closeOnFinish: automation?.closeOnFinish ?? false,
  requestedSecrets: automation?.requestedSecrets ?? [],
});

function generalFromValues({ cwd, maxRuns, timeoutSeconds, ...same }: ReturnType<typeof generalValues>) {
  return {
    ...same,
    cwd: expandHome(cwd.trim()),
    limit: maxRuns ? { kind: "count", max: Number(maxRuns) } : { kind: "forever" },
    timeoutMs: timeoutSeconds ? Math.round(Number(timeoutSeconds) * 1000) : null,
  };
}

function saveAutomation(fields: object, original?: Automation) {
  type Reply = { automation: Automation };
  if (!original) return write<Reply>("POST", "/automations", fields);
  // Given what the form began from, the supervisor keeps whatever has been changed elsewhere since.
  const base = Object.fromEntries(Object.entries(original).filter(([key]) => key in fields));
  return write<Reply>("PATCH", `/automations/${original.id}`, { ...fields, base });
}

/** AutomationForm makes a new automation if it is given none. */
export function AutomationForm({ automation, onSaved }: { automation?: Automation; onSaved?(id: string): void }) {
  const general = useForm(() => generalValues(automation));
  const trigger = useForm(() => triggerValues(automation?.trigger));
  const runner = useForm(() => runnerValues(automation?.runner));
  const hasChanges = general.hasChanges || trigger.hasChanges || runner.hasChanges;

  const storedSecrets = useQuery(secretsQuery).data?.secrets.map(({ name }) => name) ?? [];
  const secretNames = [...new Set([...storedSecrets, ...(automation?.requestedSecrets ?? [])])];

  async function save() {
    const fields = {
      ...generalFromValues(general.values),
      trigger: triggerFromValues(trigger.values),
      runner: runnerFromValues(runner.values),
    };
    const saved = await saveAutomation(fields, automation);
    onSaved?.(saved.automation.id);
  }

  const { bind } = general;
  return (
    <FormDialog
      title={automation ? "Edit the automation" : "New automation"}
      verb="Save"
      isWide
      hasChanges={hasChanges}
      onSubmit={save}
    >
      <FieldRow>
        <Input label="Name" required maxLength={120} {...bind("name")} />
        <Input label="Folder" required class="mono" {...bind("cwd")} />
      </FieldRow>
      <div class="columns">
        <div class="stack">
          <TriggerFields form={trigger} />
        </div>
        <div class="stack">
          <RunnerFields form={runner} />
          {secretNames.length > 0 && (
            <Chips label="Secrets that it gets" options={secretNames} {...bind("requestedSecrets")} />
          )}
          <FieldRow>
            <Input
              label="Stop after (runs)"
              type="number"
              min={1}
              max={100_000}
              placeholder="Never"
              {...bind("maxRuns")}
            />
            <Input
              label="Time limit (seconds)"
              type="number"
              min={0.001}
              max={2_592_000}
              step="any"
              placeholder="Default"
              {...bind("timeoutSeconds")}
            />
          </FieldRow>
          <FieldRow>
            <Select label="If it is still running" options={overlapOptions} {...bind("overlap")} />
            <Select label="Notify me" options={notifyOptions} {...bind("notify")} />
          </FieldRow>
          <Checkbox label="Close a shell run’s tab when it finishes" {...bind("closeOnFinish")} />
        </div>
      </div>
    </FormDialog>
  );
}
