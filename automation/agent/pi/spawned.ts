// localterm loads this extension into each pi that it spawns, and overwrites changes to it.
import { execFile } from "node:child_process";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const CALL_TIMEOUT_SECONDS = 900;

function tellHost(fields: object): Promise<void> {
  return new Promise((resolve) => {
    const { stdin } = execFile(process.env.LOCALTERM_HOOK_PROGRAM ?? "localterm", ["hook"], () => resolve());
    stdin?.on("error", () => {}).end(JSON.stringify(fields));
  });
}

export default function spawned(pi: ExtensionAPI): void {
  pi.registerMcpServer("localterm", {
    url: process.env.LOCALTERM_MCP_URL ?? "",
    headers: { Authorization: `Bearer ${process.env.LOCALTERM_MCP_TOKEN}` },
    exposure: "direct",
    timeout: CALL_TIMEOUT_SECONDS,
  });
  // pi reports its state by itself, but neither which conversation this is nor what it has answered.
  pi.on("session_start", (_event, ctx) => tellHost({ session_id: ctx.sessionManager.getSessionId() }));
  pi.on("agent_end", ({ messages }) => {
    const blocks = messages.findLast((message) => message.role === "assistant")?.content ?? [];
    return tellHost({
      last_assistant_message: blocks.map((block) => (block.type === "text" ? block.text : "")).join(""),
    });
  });
}
