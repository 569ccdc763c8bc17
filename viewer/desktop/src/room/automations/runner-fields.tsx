// The part of an automation's form that says what it runs.
import { modelsQuery, sessionsQuery } from "../../store/queries";
import { useQuery } from "../../store/store";
import type { Harness, Runner } from "../../store/types";
import { Checkbox, FieldRow, type Form, Input, Select, TextArea } from "../../ui/fields";

const kindOptions = { shell: "A shell command", agent: "An agent", session: "Text for a running session" };
const memoryOptions = { fresh: "Each run starts fresh", thread: "Runs continue one thread" };
const thinkingOptions = {
  "": "Default",
  off: "Off",
  minimal: "Minimal",
  low: "Low",
  medium: "Medium",
  high: "High",
  xhigh: "Extra high",
  max: "Most",
};
const harnessOptions = { pi: "pi", custom: "A command of your own" };
const deliverOptions = { turn: "Typed, with Enter", inbox: "To its inbox" };

/** The form holds the fields of all kinds, so that none is lost while a person tries another kind. */
export const runnerValues = (runner: Runner = { kind: "shell" }) => ({
  kind: runner.kind,
  command: runner.command ?? "",
  prompt: runner.prompt ?? "",
  sessionMode: runner.sessionMode ?? "fresh",
  model: runner.model ?? "",
  thinking: runner.thinking ?? "",
  harness: runner.harness?.kind ?? "pi",
  extensions: runner.harness?.extensions ?? true,
  skills: runner.harness?.skills ?? true,
  contextFiles: runner.harness?.contextFiles ?? true,
  harnessCommand: runner.harness?.command ?? "",
  compactCommand: runner.harness?.compactCommand ?? "",
  session: runner.session ?? "",
  text: runner.text ?? "",
  deliver: runner.deliver ?? "turn",
});

type Values = ReturnType<typeof runnerValues>;
type Props = { form: Form<Values> };

function harnessFromValues({
  harness: kind,
  extensions,
  skills,
  contextFiles,
  harnessCommand,
  compactCommand,
}: Values): Harness {
  if (kind === "pi") return { kind, extensions, skills, contextFiles };
  return { kind, command: harnessCommand, compactCommand: compactCommand || undefined };
}

export function runnerFromValues(values: Values): Runner {
  const { kind } = values;
  if (kind === "shell") return { kind, command: values.command };
  if (kind === "session") return { kind, session: values.session, text: values.text, deliver: values.deliver };
  return {
    kind,
    prompt: values.prompt,
    sessionMode: values.sessionMode,
    model: values.model || undefined,
    thinking: values.thinking || undefined,
    harness: harnessFromValues(values),
  };
}

function HarnessFields({ form: { values, bind } }: Props) {
  if (values.harness === "pi") {
    return (
      <FieldRow>
        <Checkbox label="Extensions" {...bind("extensions")} />
        <Checkbox label="Skills" {...bind("skills")} />
        <Checkbox label="Context files" {...bind("contextFiles")} />
      </FieldRow>
    );
  }
  return (
    <>
      <Input
        label="Harness command"
        required
        class="mono"
        hint="It finds the prompt in $LOCALTERM_AGENT_PROMPT."
        {...bind("harnessCommand")}
      />
      <Input label="Command that compacts a thread" class="mono" {...bind("compactCommand")} />
    </>
  );
}

function AgentFields({ form }: Props) {
  const { bind } = form;
  const models = useQuery(modelsQuery).data?.models.map(({ provider, id }) => `${provider}/${id}`);
  return (
    <>
      <TextArea label="Prompt" rows={4} required {...bind("prompt")} />
      <Select label="Memory" options={memoryOptions} {...bind("sessionMode")} />
      <FieldRow>
        <Input label="Model" placeholder="Default" suggestions={models} {...bind("model")} />
        <Select label="Thinking" options={thinkingOptions} {...bind("thinking")} />
      </FieldRow>
      <Select label="Harness" options={harnessOptions} {...bind("harness")} />
      <HarnessFields form={form} />
    </>
  );
}

function SessionFields({ form: { bind } }: Props) {
  const runningIds = useQuery(sessionsQuery)
    .data?.filter(({ running }) => running)
    .map(({ id }) => id);
  return (
    <>
      <Input
        label="Session"
        required
        suggestions={runningIds}
        hint="An id or a name, looked up at each run."
        {...bind("session")}
      />
      <TextArea label="Text" rows={3} required class="mono" {...bind("text")} />
      <Select label="Deliver it" options={deliverOptions} {...bind("deliver")} />
    </>
  );
}

export function RunnerFields({ form }: Props) {
  const { kind } = form.values;
  return (
    <>
      <Select label="Run" options={kindOptions} {...form.bind("kind")} />
      {kind === "shell" && (
        <TextArea
          label="Command"
          rows={4}
          required
          class="mono"
          placeholder="git pull && make test"
          {...form.bind("command")}
        />
      )}
      {kind === "agent" && <AgentFields form={form} />}
      {kind === "session" && <SessionFields form={form} />}
    </>
  );
}
