// Workspaces and their agents: the web-control page, and a view of the control room. It is plain
// JavaScript, so that a binary built without npm has it too. Text only ever becomes a text node.
import { Refusal } from "./client.js";

/** @typedef {import("./client.js").Contract["events"]} Events */
/** @typedef {Events["WorkspaceUpserted"] & { branch?: string | null, blocker?: { reason: string } | null }} Workspace */
/** @typedef {Omit<Events["TerminalSpawned"], "kind"> & { kind: Events["TerminalSpawned"]["kind"] | "Shell", state?: unknown, question?: string | null }} Terminal */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Partial<HTMLElementTagNameMap[K]>} properties @param {(Node | string | false | null | undefined)[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) element.append(child);
  return /** @type {HTMLElementTagNameMap[K]} */ (element);
}

/** refill leaves the focus on the control of the same name. @param {Element} parent @param {Node[]} children */
function refill(parent, children) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.ariaLabel;
  parent.replaceChildren(...children);
  if (focused)
    [...parent.querySelectorAll("button")]
      .find((control) => control.ariaLabel === focused)
      ?.focus({ preventScroll: true });
}

/** @param {unknown} error */
export const reasonOf = (error) =>
  error instanceof TypeError ? "localterm does not answer." : error instanceof Error ? error.message : String(error);

/** @type {Record<string, [kind: string, words: string]>} */
const states = {
  Idle: ["waiting", "idle"],
  Working: ["working", "working"],
  InputNeeded: ["question", "needs you"],
  Done: ["waiting", "done"],
  Stalled: ["failed", "stalled"],
};

/** @param {string} colour @param {string} words */
function badge(colour, words) {
  const dot = make("span", { className: "state" });
  dot.dataset.kind = colour;
  return make("span", { className: "badge" }, dot, words);
}

/** @param {Terminal} terminal */
function stateBadge({ kind, state }) {
  const [colour, words] = states[String(state)] ?? ["", kind === "Shell" || state ? "" : "starting"];
  return badge(colour, [kind === "Shell" ? "shell" : kind.Agent, words].filter(Boolean).join(" · "));
}

const HOLD_MS = 86_400_000;

/** @type {Map<string, string>} What was typed for workspaces that are not shown. It outlasts the view. */
const drafts = new Map();

export class Fleet {
  /** @type {Map<string, Workspace>} */ workspaces = new Map();
  /** @type {Map<number, Terminal>} */ terminals = new Map();
  /** @type {Map<string, string>} the last output of agents that have ended */ endings = new Map();
  chosen = "";
  /** The name of the workspace that was last added here, which is chosen when it comes. */
  awaited = "";

  problem = make("p", { className: "problem", role: "alert" });
  offline = make("p", { className: "problem", role: "status" });
  list = make("div", { className: "workspaces" });
  heading = make("div", { className: "heading" });
  running = make("div", { className: "row wrap" });
  question = make("p", { className: "asking" });
  agents = make("select", { ariaLabel: "Agent" });
  output = make("pre", { className: "log", tabIndex: 0, role: "log", ariaLabel: "Output" });
  text = make("textarea", {
    rows: 2,
    required: true,
    ariaLabel: "Instruction",
    placeholder: "An instruction for the agent. Enter sends it.",
  });
  delivery = make("small", { role: "status" });
  instruct = this.form("row", () => this.send(), this.text, make("button", { className: "button primary" }, "Send"));
  nothing = make(
    "div",
    { className: "empty" },
    make("h2", {}, "No workspaces"),
    make("p", {}, "A workspace is a directory in which agents work. Add one to start."),
  );
  detail = make(
    "div",
    { className: "detail", hidden: true },
    make(
      "div",
      { className: "row wrap" },
      this.heading,
      make(
        "div",
        { className: "row wrap" },
        this.agents,
        this.action("Spawn agent", "", () => ({
          Spawn: { session_key: this.chosen, kind: { Agent: this.agents.value } },
        })),
        this.action("Spawn shell", "", () => ({ Spawn: { session_key: this.chosen, kind: "Shell" } })),
      ),
    ),
    this.running,
    this.question,
    this.output,
    this.instruct,
    this.delivery,
  );
  element = make(
    "div",
    { className: "fleet" },
    make("div", { className: "side" }, this.list, this.adder()),
    make("div", { className: "main" }, this.offline, this.problem, this.detail, this.nothing),
  );

  /** @param {import("./client.js").Client} client @param {(session: string) => string} [linkTo] the address of a session's terminal */
  constructor(client, linkTo) {
    this.client = client;
    this.linkTo = linkTo;
    this.nothing.hidden = true;
    client.signal.addEventListener("abort", () => drafts.set(this.chosen, this.text.value));
    this.text.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.instruct.requestSubmit();
    });
  }

  /** run keeps the view live until the client's signal is aborted. It fails if the client is no longer let in. */
  async run() {
    const { signal } = this.client;
    const rest = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms));
    void (async () => {
      for (; !signal.aborted; await rest(1000)) if (!document.hidden) await this.readOutput();
    })();
    for (; !signal.aborted; await rest(1000)) {
      try {
        const { agents, default_agent: usual } = await this.client.info();
        const wanted = this.agents.value || usual;
        this.agents.replaceChildren(
          ...agents.map(({ id, label }) => make("option", { value: id, selected: id === wanted }, label)),
        );
        await this.client.follow((event) => this.take(event));
      } catch (error) {
        if (error instanceof Refusal && error.status < 500) throw error;
      }
      this.offline.textContent = "The connection is lost. Trying again…";
    }
  }

  /** @param {import("./client.js").Happening} event */
  take({
    Snapshot,
    WorkspaceUpserted,
    WorkspaceRemoved,
    TerminalSpawned,
    AgentState,
    TerminalExited,
    TerminalInputRejected,
    TerminalInputDelivered,
    SnippetDelivered,
  }) {
    if (Snapshot) {
      this.workspaces = new Map(Snapshot.workspaces.map((workspace) => [workspace.key, workspace]));
      this.terminals = new Map(Snapshot.terminals.map((terminal) => [terminal.terminal_id, terminal]));
      this.offline.textContent = Snapshot.warnings.join(" ");
    }
    const isAwaited = WorkspaceUpserted?.name === this.awaited && !this.workspaces.has(WorkspaceUpserted.key);
    if (WorkspaceUpserted) this.workspaces.set(WorkspaceUpserted.key, WorkspaceUpserted);
    if (WorkspaceRemoved) for (const map of [this.workspaces, drafts, this.endings]) map.delete(WorkspaceRemoved.key);
    if (TerminalSpawned) this.terminals.set(TerminalSpawned.terminal_id, TerminalSpawned);
    if (AgentState) Object.assign(this.terminals.get(AgentState.terminal_id) ?? {}, AgentState);
    if (TerminalExited) {
      const { terminal_id: id, session_key: key, last_output: last, exit_code: code } = TerminalExited;
      if (this.terminals.get(id)?.kind !== "Shell")
        this.endings.set(key, `${last ?? ""}\n\n[ended with exit code ${code ?? "unknown"}]`.trim());
      this.terminals.delete(id);
    }
    if (TerminalInputRejected?.session_key)
      this.problem.textContent = `Not delivered to ${TerminalInputRejected.session_key}: ${TerminalInputRejected.message}`;
    if (TerminalInputRejected?.session_key === this.chosen) this.delivery.textContent = "";
    if (TerminalInputDelivered?.session_key === this.chosen) this.delivery.textContent = "Delivered.";
    const sentTo = SnippetDelivered && this.workspaces.get(SnippetDelivered.session_key);
    if (sentTo) {
      const recent = [...new Set([SnippetDelivered.snippet_key, ...sentTo.recent_snippets])];
      Object.assign(sentTo, { recent_snippets: recent, snippet_count: sentTo.snippet_count + 1 });
    }
    if (isAwaited) this.choose(WorkspaceUpserted.key);
    else if (this.workspaces.has(this.chosen)) this.draw();
    else this.choose([...this.workspaces.keys()][0] ?? "");
  }

  /** @param {string} key */
  choose(key) {
    drafts.set(this.chosen, this.text.value);
    this.chosen = key;
    this.text.value = drafts.get(key) ?? "";
    this.output.textContent = this.delivery.textContent = "";
    this.draw();
    void this.readOutput();
  }

  /** @param {string} key */
  terminalsIn = (key) => [...this.terminals.values()].filter((terminal) => terminal.session_key === key);

  /** agent is the one that output and instructions are about: the chosen workspace's newest. */
  agent = () => this.terminalsIn(this.chosen).findLast(({ kind }) => kind !== "Shell");

  draw() {
    refill(
      this.list,
      [...this.workspaces.values()]
        .toSorted((a, b) => a.key.localeCompare(b.key))
        .map((workspace) => this.item(workspace)),
    );
    const [workspace, agent, terminals] = [
      this.workspaces.get(this.chosen),
      this.agent(),
      this.terminalsIn(this.chosen),
    ];
    this.nothing.hidden = !(this.detail.hidden = !workspace);
    if (!workspace) return;
    const { key, name, dir, branch, blocker, recent_snippets: recent, snippet_count: count } = workspace;
    const facts = [dir, branch, count && `snippets sent: ${count} (${recent.slice(0, 3).join(", ")})`];
    this.heading.replaceChildren(make("h3", {}, name), make("small", {}, facts.filter(Boolean).join(" · ")));
    refill(
      this.running,
      terminals.length
        ? terminals.map((terminal) => this.chip(terminal))
        : [
            this.action(
              "Remove workspace",
              "bare",
              () => ({ RemoveWorkspace: { session_key: key } }),
              `Remove the workspace ${name}?`,
            ),
          ],
    );
    if (agent?.state === "InputNeeded") {
      this.question.replaceChildren(
        agent.question ?? "The agent needs you.",
        make("small", {}, "Answer in its terminal. Instructions are held until then, for a day at most."),
      );
    } else this.question.textContent = blocker ? `Blocked: ${blocker.reason}` : "";
    this.instruct.hidden = !agent;
    if (!agent) this.output.textContent = this.endings.get(key) ?? "No agent is running here.";
  }

  /** @param {Workspace} workspace */
  item({ key, name, blocker }) {
    const badges = this.terminalsIn(key).map(stateBadge);
    if (blocker) badges.push(badge("question", "blocked"));
    return make(
      "button",
      {
        type: "button",
        className: "workspace",
        ariaLabel: `Show ${key}`,
        ariaCurrent: key === this.chosen ? "true" : null,
        onclick: () => this.choose(key),
      },
      make("b", { className: "path" }, name),
      make("span", { className: "row wrap" }, ...badges, !badges.length && make("small", {}, "nothing running")),
    );
  }

  /** @param {Terminal} terminal */
  chip(terminal) {
    const { terminal_id: id, session_id: session } = terminal;
    const end = this.action(
      "End",
      "bare",
      () => ({ Close: { terminal_id: id } }),
      `End terminal ${id} and all that runs in it?`,
    );
    const reach = this.linkTo
      ? make("a", { className: "button bare", href: this.linkTo(session), target: "_blank", rel: "noopener" }, "Open")
      : make("code", { className: "muted" }, `localterm attach ${session}`);
    return make(
      "span",
      { className: "chip row" },
      stateBadge(terminal),
      reach,
      Object.assign(end, { ariaLabel: `End terminal ${id}` }),
    );
  }

  adder() {
    const name = make("input", { required: true, ariaLabel: "Name", placeholder: "Name" });
    const dir = make("input", {
      required: true,
      ariaLabel: "Directory",
      placeholder: "/path/of/its/directory",
      className: "mono",
    });
    const worktree = make("input", { type: "checkbox", ariaLabel: "In a new git worktree" });
    const form = this.form(
      "stack",
      async () => {
        this.awaited = name.value.trim();
        await this.client.command({
          CreateWorkspace: { name: name.value, dir: dir.value, worktree: worktree.checked },
        });
        form.reset();
        details.open = false;
        details.querySelector("summary")?.focus();
      },
      name,
      dir,
      make("label", { className: "check" }, worktree, worktree.ariaLabel),
      make("button", { className: "button" }, "Add workspace"),
    );
    const details = make("details", {}, make("summary", {}, "New workspace"), form);
    return details;
  }

  async readOutput() {
    const agent = this.agent();
    const reply = agent && (await this.client.output({ workspace: this.chosen, tail: 200 }).catch(() => undefined)); // the stream tells of an end or a break
    const { output } = this;
    const isSelected = getSelection()?.type === "Range" && output.contains(getSelection()?.anchorNode ?? null);
    if (!reply || agent !== this.agent() || reply.output === output.textContent || isSelected) return;
    const isAtEnd = output.scrollHeight - output.scrollTop - output.clientHeight < 40;
    output.textContent = reply.output;
    if (isAtEnd) output.scrollTop = output.scrollHeight;
  }

  async send() {
    const [workspace, text] = [this.chosen, this.text.value];
    this.delivery.textContent = "Waiting until the agent can take it…";
    try {
      await this.client.inject({ workspace, text, submit: true, hold_ms: HOLD_MS });
    } catch (error) {
      this.delivery.textContent = "";
      throw error;
    }
    if (this.text.value === text) this.text.value = "";
  }

  /** attempt runs a control's work, one at a time, and shows why it fails. @param {HTMLElement} control @param {() => Promise<unknown>} work */
  async attempt(control, work) {
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    this.problem.textContent = "";
    await work().catch((error) => (this.problem.textContent = reasonOf(error)));
    control.ariaBusy = null;
  }

  /** @param {string} label @param {string} look @param {() => Parameters<import("./client.js").Client["command"]>[0]} command @param {string} [doubt] what to ask first */
  action(label, look, command, doubt) {
    const control = make("button", { type: "button", className: `button ${look}`, ariaLabel: label }, label);
    control.addEventListener(
      "click",
      () => (!doubt || confirm(doubt)) && this.attempt(control, () => this.client.command(command())),
    );
    return control;
  }

  /** @param {string} className @param {() => Promise<unknown>} submit @param {Node[]} content */
  form(className, submit, ...content) {
    const form = make("form", { className }, ...content);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.attempt(form, submit);
    });
    return form;
  }
}
