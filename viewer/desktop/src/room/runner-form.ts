import { get, listSessions } from "../api";
import { check, group, row, select, text, variants } from "./fields";
import type { Harness, Runner } from "./model";

const thinkingLevels = {
  "": "Default",
  off: "Off",
  minimal: "Minimal",
  low: "Low",
  medium: "Medium",
  high: "High",
  xhigh: "Extra high",
  max: "Most",
};

function shellRunner(old: Runner) {
  const command = text("Command", old.command, {
    lines: 4,
    required: true,
    className: "mono",
    placeholder: "git pull && make test",
  });
  return group([command.element], () => ({ command: command.read() }));
}

function piHarness(old?: Harness) {
  const extensions = check("Extensions", old?.extensions ?? true);
  const skills = check("Skills", old?.skills ?? true);
  const contextFiles = check("Context files", old?.contextFiles ?? true);
  return group([row(extensions, skills, contextFiles)], () => ({
    extensions: extensions.read(),
    skills: skills.read(),
    contextFiles: contextFiles.read(),
  }));
}

function customHarness(old?: Harness) {
  const command = text("Harness command", old?.command, {
    required: true,
    className: "mono",
    hint: "It finds the prompt in $LOCALTERM_AGENT_PROMPT.",
  });
  const compact = text("Command that compacts a thread", old?.compactCommand, { className: "mono" });
  return group([command.element, compact.element], () => ({
    command: command.read(),
    compactCommand: compact.read() || undefined,
  }));
}

function agentRunner(old: Runner) {
  const models = get<{ models: { id: string; provider: string }[] }>("/agent-models").then((reply) =>
    reply.models.map(({ provider, id }) => `${provider}/${id}`),
  );
  const prompt = text("Prompt", old.prompt, { lines: 4, required: true });
  const mode = select(
    "Memory",
    { fresh: "Each run starts fresh", thread: "Runs continue one thread" },
    old.sessionMode,
  );
  const model = text("Model", old.model, { placeholder: "Default", suggest: models });
  const thinking = select("Thinking", thinkingLevels, old.thinking);
  const harness = variants(
    "Harness",
    { pi: ["pi", () => piHarness(old.harness)], custom: ["A command of your own", () => customHarness(old.harness)] },
    old.harness?.kind,
  );
  return group([prompt.element, mode.element, row(model, thinking), harness.element], () => ({
    prompt: prompt.read(),
    sessionMode: mode.read(),
    model: model.read() || undefined,
    thinking: thinking.read() || undefined,
    harness: harness.read(),
  }));
}

function sessionRunner(old: Runner) {
  const running = listSessions().then((sessions) => sessions.filter((session) => session.running).map(({ id }) => id));
  const session = text("Session", old.session, {
    required: true,
    suggest: running,
    hint: "An id or a name, looked up at each run.",
  });
  const words = text("Text", old.text, { lines: 3, required: true, className: "mono" });
  const deliver = select("Deliver it", { turn: "Typed, with Enter", inbox: "To its inbox" }, old.deliver);
  return group([session.element, words.element, deliver.element], () => ({
    session: session.read(),
    text: words.read(),
    deliver: deliver.read(),
  }));
}

export const runnerFields = (old: Runner = { kind: "shell" }) =>
  variants(
    "Run",
    {
      shell: ["A shell command", () => shellRunner(old)],
      agent: ["An agent", () => agentRunner(old)],
      session: ["Text for a running session", () => sessionRunner(old)],
    },
    old.kind,
  );
