// localterm's extension for pi. `localterm integrate pi` writes this file, and overwrites changes to it.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { createBashToolDefinition, type ExtensionAPI, SettingsManager } from "@earendil-works/pi-coding-agent";
import { resetCapabilitiesCache } from "@earendil-works/pi-tui";

const PROGRAM = "localterm";
const LONG_TURN_MS = 30_000;

export default function localterm(pi: ExtensionAPI): void {
  offerTerminals(pi);
  if (process.env.LOCALTERM !== "1") return;
  showImagesAndLinks();
  keepSecretsFromBash(pi);
  announceLongTurns(pi);
}

// Unlike setCapabilities, the variables outlast a reload of pi's settings, and yield to the user's own choice.
function showImagesAndLinks(): void {
  process.env.PI_IMAGE_PROTOCOL ??= "kitty";
  process.env.PI_HYPERLINKS ??= "1";
  resetCapabilitiesCache();
}

interface Policy {
  secrets?: { name: string; envVar: string }[];
  processes?: { name: string; requestedSecrets?: string[] }[];
}

function readPolicy(file: string): Policy {
  const path = join(process.env.LOCALTERM_HOME || join(homedir(), ".localterm"), file);
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return {};
    throw new Error(`${path} is not readable`, { cause: error });
  }
}

// The variables that pi's shim sets.
function wiredVariables(): string[] {
  const wired = readPolicy("processes.json").processes?.find(({ name }) => name === "pi")?.requestedSecrets ?? [];
  const secrets = readPolicy("secrets.json").secrets ?? [];
  return secrets.filter(({ name }) => wired.includes(name)).map(({ envVar }) => envVar);
}

// A server inherits pi's environment, and this one runs commands.
function offerTerminals(pi: ExtensionAPI): void {
  pi.on("session_start", () => {
    const unset = wiredVariables().flatMap((name) => ["-u", name]);
    pi.registerMcpServer("localterm-terminals", {
      command: "env",
      args: [...unset, PROGRAM, "mcp"],
      exposure: "direct",
    });
  });
}

function keepSecretsFromBash(pi: ExtensionAPI): void {
  let hidden: string[] = [];
  pi.on("session_start", (_event, ctx) => {
    hidden = wiredVariables(); // pi shows an error that this throws
    if (hidden.length === 0) return; // which leaves the bash tool to other extensions
    const settings = SettingsManager.inMemory(pi.getSettings());
    pi.registerTool(
      createBashToolDefinition(ctx.cwd, {
        shellPath: settings.getShellPath(),
        commandPrefix: settings.getShellCommandPrefix(),
        spawnHook: (spawn) => ({
          ...spawn,
          env: Object.fromEntries(Object.entries(spawn.env).filter(([name]) => !hidden.includes(name))),
        }),
      }),
    );
  });
}

function announceLongTurns(pi: ExtensionAPI): void {
  let startedAt: number | undefined; // of a turn's first attempt
  let settledIn: string | undefined; // the folder, once the latest attempt has settled in the TUI
  const retries = new Set<unknown>(); // that @monotykamary/pi-retry has pending

  function announceIfOver(): void {
    if (startedAt === undefined || settledIn === undefined || retries.size > 0) return;
    const elapsed = Date.now() - startedAt;
    if (elapsed >= LONG_TURN_MS) {
      const text = `pi has finished in ${settledIn} after ${Math.round(elapsed / 1000)} s`;
      process.stdout.write(`\u001b]9;${text.replaceAll(/\p{Cc}/gu, " ")}\u0007`);
    }
    startedAt = undefined;
  }

  pi.on("agent_start", () => {
    startedAt ??= Date.now();
    settledIn = undefined;
  });
  pi.on("agent_settled", (event, ctx) => {
    // Whoever has aborted a turn is there already.
    if (ctx.mode !== "tui" || event.aborted) startedAt = undefined;
    settledIn = basename(ctx.cwd);
    announceIfOver();
  });

  const retryId = (event: unknown) => (event as { retryId?: unknown } | undefined)?.retryId;
  pi.events.on("pi-retry:started", (event) => retries.add(retryId(event)));
  pi.events.on("pi-retry:completed", (event) => {
    retries.delete(retryId(event));
    announceIfOver();
  });
  pi.events.on("pi-retry:cancelled", (event) => {
    if (retries.delete(retryId(event))) startedAt = undefined;
  });
}
