// What a person writes to agents, from the draft until it is delivered. Text that does not arrive becomes a draft again.

/**
 * @typedef {object} Held An instruction that the supervisor has accepted, and the agent has not yet taken.
 * @property {string} workspace
 * @property {number} terminal
 * @property {string} text
 * @property {boolean} [isUnsure] Events were missed since it was sent, so it may have been delivered.
 */

export class Instructions {
  /** @type {Map<string, string>} Unsent text, by workspace. */
  drafts = new Map();
  /** @type {Map<string, Held>} By delivery id. */
  held = new Map();
  /** @type {Map<string, string>} How the last instruction has ended, by workspace. */
  outcomes = new Map();
  /** @type {Map<string, string | undefined>} Ends that came before the reply that names their delivery, each with its failure. */
  earlyEnds = new Map();
  sending = 0;

  /**
   * send resolves once the supervisor has accepted the text.
   * @param {Held} instruction
   * @param {() => Promise<{ delivery_id: string }>} request
   */
  async send(instruction, request) {
    this.outcomes.delete(instruction.workspace);
    this.sending++;
    try {
      const { delivery_id: id } = await request();
      if (this.drafts.get(instruction.workspace) === instruction.text) this.drafts.delete(instruction.workspace);
      this.held.set(id, instruction);
      if (this.earlyEnds.has(id)) this.end(id, this.earlyEnds.get(id));
    } finally {
      this.sending--;
      if (!this.sending) this.earlyEnds.clear();
    }
  }

  /** @param {string} id @param {string} [failure] why it was not delivered */
  end(id, failure) {
    const instruction = this.held.get(id);
    if (!instruction) {
      if (this.sending) this.earlyEnds.set(id, failure);
      return;
    }
    this.held.delete(id);
    const { workspace, text } = instruction;
    if (failure === undefined) {
      this.outcomes.set(workspace, "Delivered.");
      return;
    }
    this.outcomes.set(workspace, `${failure} The text is back in the box.`);
    const draft = this.drafts.get(workspace);
    this.drafts.set(workspace, draft ? `${draft}\n${text}` : text);
  }

  /** endOrphans gives back the text for agents that have ended. @param {(terminal: number) => boolean} isRunning */
  endOrphans(isRunning) {
    for (const [id, { terminal, isUnsure }] of this.held) {
      if (isRunning(terminal)) continue;
      this.end(id, `${isUnsure ? "Perhaps not delivered" : "Not delivered"}: the agent has ended.`);
    }
  }

  noteMissedEvents() {
    for (const instruction of this.held.values()) instruction.isUnsure = true;
  }

  /** @param {string} workspace */
  statusOf(workspace) {
    const held = [...this.held.values()].filter((instruction) => instruction.workspace === workspace);
    if (held.some(({ isUnsure }) => !isUnsure)) return "Waiting until the agent can take it…";
    const unsure = held.length ? "Handed over. The agent’s output shows whether it has taken it." : "";
    return this.outcomes.get(workspace) ?? unsure;
  }
}
