// Workspaces and their agents: the web-control page, and a view of the control room. It is plain
// JavaScript, so that a binary built without npm has it too.
import { Refusal } from "./client.js";
import { badge, make, reasonOf, replaceButtons } from "./dom.js";
import { Instructions } from "./instructions.js";

/** @typedef {import("./client.js").Contract["events"]} Events */
/** @typedef {Events["WorkspaceUpserted"] & { branch?: string | null, blocker?: { reason: string } | null }} Workspace */
/** @typedef {Omit<Events["TerminalSpawned"], "kind"> & { kind: Events["TerminalSpawned"]["kind"] | "Shell", state?: unknown, question?: string | null }} Terminal */
/** @typedef {Parameters<import("./client.js").Client["command"]>[0]} Command */

/** @type {Record<string, [kind: string, text: string]>} */
const stateBadges = {
  Idle: ["waiting", "idle"],
  Working: ["working", "working"],
  InputNeeded: ["question", "needs you"],
  Done: ["waiting", "done"],
  Stalled: ["failed", "stalled"],
};

const holdMs = 86_400_000;

/** These outlast the view, which the control room makes anew at each visit. */
const instructions = new Instructions();
/** @type {Map<string, number>} The terminal whose output is shown and which gets instructions, by workspace. */
const chosenAgents = new Map();

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** agentIdOf is undefined for a shell. @param {Terminal} [terminal] */
const agentIdOf = (terminal) => (terminal?.kind === "Shell" ? undefined : terminal?.kind.Agent);

/** @param {Terminal} terminal */
function stateBadge(terminal) {
  const agentId = agentIdOf(terminal);
  const isStarting = agentId && !terminal.state;
  const [kind, text] = stateBadges[String(terminal.state)] ?? ["", isStarting ? "starting" : ""];
  return badge(kind, [agentId ?? "shell", text].filter(Boolean).join(" · "));
}

/**
 * @typedef {object} Options
 * @property {(session: string) => string} [terminalUrl] Without it, a terminal shows the command that attaches it.
 * @property {string} [workspace] The key of the one to show first.
 * @property {(key: string) => void} [onChoose]
 */

export class WorkspacesView {
  /** @type {Map<string, Workspace>} */
  workspaces = new Map();
  /** @type {Map<number, Terminal>} */
  terminals = new Map();
  /** @type {Map<string, string>} The last output of agents that have ended, by workspace. */
  lastOutputs = new Map();
  /** The name of the workspace that was last added here, which is chosen when it comes. */
  awaitedWorkspace = "";
  /** The id of the agent that was last picked or spawned here, which is chosen once one of that id runs. */
  awaitedAgent = "";
  /** @type {number | undefined} */
  outputTerminal;
  drawTimer = 0;

  problem = make("p", { className: "problem", role: "alert" });
  offline = make("p", { className: "problem", role: "status" });
  list = make("div", { className: "workspaces" });
  heading = make("div", { className: "heading" });
  chips = make("div", { className: "row wrap" });
  question = make("p", { className: "asking" });
  agentPicker = make("select", { ariaLabel: "Agent" });
  output = make("pre", { className: "log", tabIndex: 0, role: "log", ariaLabel: "Output" });
  text = make("textarea", { rows: 2, required: true, ariaLabel: "Instruction" });
  delivery = make("small", { role: "status" });
  composer = this.makeForm(
    "row",
    () => this.send(),
    this.text,
    make("button", { className: "button primary" }, "Send"),
  );
  empty = make(
    "div",
    { className: "empty", hidden: true },
    make("h2", {}, "No workspaces"),
    make("p", {}, "A workspace is a directory in which agents work. Add one to start."),
  );
  spawnControls = make(
    "div",
    { className: "row wrap" },
    this.agentPicker,
    this.makeButton("Spawn agent", "", () => this.spawnAgent()),
    this.makeButton("Spawn shell", "", () =>
      this.client.command({ Spawn: { session_key: this.chosen, kind: "Shell" } }),
    ),
  );
  detail = make(
    "div",
    { className: "detail", hidden: true },
    make("div", { className: "row wrap" }, this.heading, this.spawnControls),
    this.chips,
    this.question,
    this.output,
    this.composer,
    this.delivery,
  );
  element = make(
    "div",
    { className: "fleet" },
    make("div", { className: "side" }, this.list, this.makeWorkspaceForm()),
    make("div", { className: "main" }, this.offline, this.problem, this.detail, this.empty),
  );

  /** @param {import("./client.js").Client} client @param {Options} options */
  constructor(client, options = {}) {
    this.client = client;
    this.options = options;
    this.chosen = options.workspace ?? "";
    this.agentPicker.addEventListener("change", () => this.awaitPickedAgent());
    this.text.addEventListener("input", () => instructions.drafts.set(this.chosen, this.text.value));
    this.text.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.composer.requestSubmit();
    });
  }

  /** run keeps the view live until the client's signal is aborted. It fails if the client is no longer let in. */
  async run() {
    void this.pollOutput();
    while (!this.client.signal.aborted) {
      try {
        await this.loadAgentIds();
        await this.client.follow((event) => this.handleEvent(event));
      } catch (error) {
        if (error instanceof Refusal && error.status < 500) throw error;
      }
      this.offline.textContent = "The connection is lost. Trying again…";
      await sleep(1000);
    }
  }

  async loadAgentIds() {
    const { agents, default_agent: defaultId } = await this.client.info();
    const picked = this.agentPicker.value || defaultId;
    this.agentPicker.replaceChildren(
      ...agents.map(({ id, label }) => make("option", { value: id, selected: id === picked }, label)),
    );
  }

  /** @param {import("./client.js").GatewayEvent} event */
  handleEvent(event) {
    const { Snapshot, WorkspaceUpserted, WorkspaceRemoved, TerminalSpawned, AgentState, TerminalExited } = event;
    const { TerminalInputRejected: rejected, TerminalInputDelivered: delivered, SnippetDelivered } = event;
    if (Snapshot) this.applySnapshot(Snapshot);
    if (WorkspaceUpserted) this.upsertWorkspace(WorkspaceUpserted);
    if (WorkspaceRemoved) this.forgetWorkspace(WorkspaceRemoved.key);
    if (TerminalSpawned) this.terminals.set(TerminalSpawned.terminal_id, TerminalSpawned);
    if (AgentState) Object.assign(this.terminals.get(AgentState.terminal_id) ?? {}, AgentState);
    if (TerminalExited) this.recordExit(TerminalExited);
    if (SnippetDelivered) this.recordSnippet(SnippetDelivered.session_key, SnippetDelivered.snippet_key);
    if (delivered) instructions.end(delivered.delivery_id);
    if (rejected) instructions.end(rejected.delivery_id, `Not delivered: ${rejected.message}.`);
    if (rejected?.session_key && rejected.session_key !== this.chosen) {
      this.problem.textContent = `Not delivered to ${rejected.session_key}: ${rejected.message}`;
    }

    if (this.workspaces.has(this.chosen)) this.draw();
    else this.chooseWorkspace([...this.workspaces.keys()][0] ?? "");
  }

  /** @param {Events["Snapshot"]} snapshot */
  applySnapshot({ workspaces, terminals, warnings }) {
    this.workspaces = new Map(workspaces.map((workspace) => [workspace.key, workspace]));
    this.terminals = new Map(terminals.map((terminal) => [terminal.terminal_id, terminal]));
    this.offline.textContent = warnings.join(" ");
    instructions.noteMissedEvents();
  }

  /** @param {Workspace} workspace */
  upsertWorkspace(workspace) {
    const isAwaited = workspace.name === this.awaitedWorkspace && !this.workspaces.has(workspace.key);
    this.workspaces.set(workspace.key, workspace);
    if (isAwaited) this.chooseWorkspace(workspace.key);
  }

  /** @param {string} key */
  forgetWorkspace(key) {
    for (const map of [this.workspaces, this.lastOutputs, instructions.drafts, instructions.outcomes]) map.delete(key);
  }

  /** @param {Events["TerminalExited"]} exit */
  recordExit({ terminal_id: id, session_key: key, last_output: output, exit_code: code }) {
    const wasShell = this.terminals.get(id)?.kind === "Shell";
    if (!wasShell) this.lastOutputs.set(key, `${output ?? ""}\n\n[ended with exit code ${code ?? "unknown"}]`.trim());
    this.terminals.delete(id);
  }

  /** @param {string} key @param {string} snippet */
  recordSnippet(key, snippet) {
    const workspace = this.workspaces.get(key);
    if (!workspace) return;
    const recent = [...new Set([snippet, ...workspace.recent_snippets])];
    Object.assign(workspace, { recent_snippets: recent, snippet_count: workspace.snippet_count + 1 });
  }

  /** @param {string} key */
  chooseWorkspace(key) {
    this.chosen = key;
    this.awaitedAgent = "";
    this.options.onChoose?.(key);
    this.draw();
  }

  /** @param {Terminal} agent */
  chooseAgent(agent) {
    chosenAgents.set(this.chosen, agent.terminal_id);
    this.awaitedAgent = "";
    this.agentPicker.value = agentIdOf(agent) ?? "";
    this.draw();
  }

  awaitPickedAgent() {
    this.awaitedAgent = this.agentPicker.value;
    this.draw();
  }

  async spawnAgent() {
    this.awaitPickedAgent();
    await this.client.command({ Spawn: { session_key: this.chosen, kind: { Agent: this.agentPicker.value } } });
  }

  /** @param {string} key */
  terminalsIn(key) {
    return [...this.terminals.values()].filter((terminal) => terminal.session_key === key);
  }

  agents() {
    return this.terminalsIn(this.chosen).filter((terminal) => agentIdOf(terminal));
  }

  chosenAgent() {
    return this.agents().find((agent) => agent.terminal_id === chosenAgents.get(this.chosen));
  }

  /** settleAgent chooses an agent where that is due. One that somebody else spawns never takes a chosen one's place. */
  settleAgent() {
    /** @param {string} id */
    const newestOf = (id) => this.agents().findLast((agent) => agentIdOf(agent) === id);
    const current = this.chosenAgent();
    const awaited = agentIdOf(current) === this.awaitedAgent ? current : newestOf(this.awaitedAgent);
    if (awaited) this.awaitedAgent = "";
    const agent = awaited ?? current ?? newestOf(this.agentPicker.value) ?? this.agents().at(-1);
    if (agent) chosenAgents.set(this.chosen, agent.terminal_id);
  }

  draw() {
    instructions.endOrphans((terminal) => this.terminals.has(terminal));
    this.settleAgent();
    this.drawButtons();
    const workspace = this.workspaces.get(this.chosen);
    this.detail.hidden = !workspace;
    this.empty.hidden = Boolean(workspace);
    if (!workspace) return;

    const { name, dir, branch, recent_snippets: recent, snippet_count: count } = workspace;
    const facts = [dir, branch, count && `snippets sent: ${count} (${recent.slice(0, 3).join(", ")})`];
    this.heading.replaceChildren(make("h3", {}, name), make("small", {}, facts.filter(Boolean).join(" · ")));
    this.drawQuestion(workspace);
    this.drawComposer();
    this.switchOutput();
  }

  /** drawButtons waits while one is held down. If it were replaced before its release, the click would be lost. */
  drawButtons() {
    clearTimeout(this.drawTimer);
    if (this.element.querySelector(":is(a, button):active")) {
      this.drawTimer = setTimeout(() => this.drawButtons(), 50);
      return;
    }
    const workspaces = [...this.workspaces.values()].toSorted((a, b) => a.key.localeCompare(b.key));
    replaceButtons(
      this.list,
      workspaces.map((workspace) => this.makeListItem(workspace)),
    );
    const chips = this.terminalsIn(this.chosen).map((terminal) => this.makeChip(terminal));
    replaceButtons(this.chips, chips.length ? chips : [this.makeRemoveButton()]);
  }

  /** @param {Workspace} workspace */
  drawQuestion({ blocker }) {
    const agent = this.chosenAgent();
    if (agent?.state === "InputNeeded") {
      const advice = make("small", {}, "Answer in its terminal. Instructions are held until then, for a day at most.");
      this.question.replaceChildren(agent.question ?? "The agent needs you.", advice);
    } else {
      this.question.textContent = blocker ? `Blocked: ${blocker.reason}` : "";
    }
  }

  drawComposer() {
    const agent = this.chosenAgent();
    const draft = instructions.drafts.get(this.chosen) ?? "";
    if (this.text.value !== draft) this.text.value = draft;
    const recipient = this.agents().length > 1 ? `${agentIdOf(agent)} in terminal ${agent?.terminal_id}` : "the agent";
    this.text.placeholder = `An instruction for ${recipient}. Enter sends it.`;
    this.composer.hidden = !agent && !draft;
    this.delivery.textContent = instructions.statusOf(this.chosen);
  }

  /** switchOutput makes the output that of the chosen agent. */
  switchOutput() {
    const id = this.chosenAgent()?.terminal_id;
    if (id === undefined) {
      this.output.textContent = this.lastOutputs.get(this.chosen) ?? "No agent is running here.";
    } else if (id !== this.outputTerminal) {
      this.output.textContent = "";
      void this.loadOutput();
    }
    this.outputTerminal = id;
  }

  async pollOutput() {
    while (!this.client.signal.aborted) {
      if (!document.hidden) await this.loadOutput();
      await sleep(1000);
    }
  }

  async loadOutput() {
    const id = this.chosenAgent()?.terminal_id;
    if (id === undefined) return;
    const request = this.client.output({ workspace: this.chosen, terminal_id: id, tail: 200 });
    const reply = await request.catch(() => undefined); // the stream tells of an end or a break
    if (!reply || id !== this.chosenAgent()?.terminal_id) return;

    const { output } = this;
    const selection = getSelection();
    const isSelected = selection?.type === "Range" && output.contains(selection.anchorNode);
    if (isSelected || reply.output === output.textContent) return;
    const isAtEnd = output.scrollHeight - output.scrollTop - output.clientHeight < 40;
    output.textContent = reply.output;
    if (isAtEnd) output.scrollTop = output.scrollHeight;
  }

  async send() {
    const workspace = this.chosen;
    const text = this.text.value;
    const terminal = this.chosenAgent()?.terminal_id;
    if (terminal === undefined) throw new Error("No agent is running here. Spawn one first.");
    const inject = () => this.client.inject({ workspace, terminal_id: terminal, text, submit: true, hold_ms: holdMs });
    await instructions.send({ workspace, terminal, text }, inject);
    if (!this.client.signal.aborted) this.draw();
  }

  /** @param {Workspace} workspace */
  makeListItem({ key, name, blocker }) {
    const badges = this.terminalsIn(key).map(stateBadge);
    if (blocker) badges.push(badge("question", "blocked"));
    const states = make(
      "span",
      { className: "row wrap" },
      ...badges,
      !badges.length && make("small", {}, "nothing running"),
    );
    const item = make(
      "button",
      { type: "button", className: "workspace", ariaLabel: `Show ${key}` },
      make("b", { className: "path" }, name),
      states,
    );
    if (key === this.chosen) item.ariaCurrent = "true";
    item.addEventListener("click", () => this.chooseWorkspace(key));
    return item;
  }

  /** @param {Terminal} terminal */
  makeChip(terminal) {
    const { terminal_id: id, session_id: session } = terminal;
    const { terminalUrl } = this.options;
    const isOneOfSeveralAgents = agentIdOf(terminal) && this.agents().length > 1;
    const state = isOneOfSeveralAgents ? this.makeAgentChoice(terminal) : stateBadge(terminal);
    const open = terminalUrl
      ? make("a", { className: "button bare", href: terminalUrl(session), target: "_blank", rel: "noopener" }, "Open")
      : make("code", { className: "muted" }, `localterm attach ${session}`);
    const end = this.makeButton("End", "bare", () =>
      this.confirm(`End terminal ${id} and all that runs in it?`, { Close: { terminal_id: id } }),
    );
    end.ariaLabel = `End terminal ${id}`;
    return make("span", { className: "chip row" }, state, open, end);
  }

  /** @param {Terminal} agent */
  makeAgentChoice(agent) {
    const id = agent.terminal_id;
    const choice = make(
      "button",
      { type: "button", className: "button bare", ariaLabel: `Choose terminal ${id}` },
      `${id}`,
      stateBadge(agent),
    );
    choice.ariaPressed = String(agent === this.chosenAgent());
    choice.addEventListener("click", () => this.chooseAgent(agent));
    return choice;
  }

  makeRemoveButton() {
    const key = this.chosen;
    const question = `Remove the workspace ${this.workspaces.get(key)?.name}?`;
    return this.makeButton("Remove workspace", "bare", () =>
      this.confirm(question, { RemoveWorkspace: { session_key: key } }),
    );
  }

  makeWorkspaceForm() {
    const name = make("input", { required: true, ariaLabel: "Name", placeholder: "Name" });
    const dir = make("input", {
      required: true,
      ariaLabel: "Directory",
      placeholder: "~/its/directory",
      className: "mono",
    });
    const worktree = make("input", { type: "checkbox", ariaLabel: "In a new git worktree" });
    const summary = make("summary", {}, "New workspace");
    const add = async () => {
      this.awaitedWorkspace = name.value.trim();
      await this.client.command({
        CreateWorkspace: { name: name.value, dir: dir.value.trim(), worktree: worktree.checked },
      });
      form.reset();
      details.open = false;
      summary.focus();
    };
    const form = this.makeForm(
      "stack",
      add,
      name,
      dir,
      make("label", { className: "check" }, worktree, worktree.ariaLabel),
      make("button", { className: "button" }, "Add workspace"),
    );
    const details = make("details", {}, summary, form);
    return details;
  }

  /** @param {string} question @param {Command} command */
  async confirm(question, command) {
    if (window.confirm(question)) await this.client.command(command);
  }

  /** attempt runs a control's action, one at a time, and shows why it fails. @param {HTMLElement} control @param {() => Promise<unknown>} action */
  async attempt(control, action) {
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    this.problem.textContent = "";
    try {
      await action();
    } catch (error) {
      this.problem.textContent = reasonOf(error);
    }
    control.ariaBusy = null;
  }

  /** @param {string} label @param {string} className @param {() => Promise<unknown>} action */
  makeButton(label, className, action) {
    const button = make("button", { type: "button", className: `button ${className}`, ariaLabel: label }, label);
    button.addEventListener("click", () => this.attempt(button, action));
    return button;
  }

  /** @param {string} className @param {() => Promise<unknown>} submit @param {Node[]} content */
  makeForm(className, submit, ...content) {
    const form = make("form", { className }, ...content);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.attempt(form, submit);
    });
    return form;
  }
}
