// Drives `localterm mcp` with the official TypeScript SDK's client, which NODE_PATH leads to.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { setTimeout: pause } = require("node:timers/promises");
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const client = new Client({ name: "test", version: "1" });
const MAX_RESULT = 32 * 1024;
const untilFile = (name) => `until [ -e ${name} ]; do sleep 0.05; done`;

async function once(name, args, options) {
  const { content, isError } = await client.callTool({ name, arguments: args }, options);
  if (isError) throw new Error(`failed: ${content[0].text}`);
  assert.ok(content[0].text.length < MAX_RESULT, `${name} gave ${content[0].text.length} characters`);
  return JSON.parse(content[0].text);
}

async function call(name, args) {
  let result = await once(name, args);
  while (result.status === "still running") result = await once("wait", { handle: result.handle });
  return result;
}

async function eventually(done) {
  while (!done()) await pause(20); // the caller has a time limit
}

async function sessions() {
  const session = "sh";
  assert.equal((await call("run", { name: session })).status, "running");
  assert.equal((await call("wait", { session })).reason, "prompt");
  const turn = await call("turn", { session, text: "X=7; echo $((6*X))" });
  assert.equal(turn.output, "42");
  assert.deepEqual(await call("exec", { session, command: "echo $X; (exit 3)" }), { exit_code: 3, output: "7", timed_out: false, truncated: false });
  assert.match((await call("press", { session, keys: "echo Space $((X*X))p Enter" })).screen, /echo/);
  assert.equal((await call("wait", { session, text: "49p" })).matched, true);
  const { text } = await call("read", { session, since: turn.cursor });
  assert.ok(text.includes("49p") && !text.includes("42\n"), text);
  const [picture] = (await client.callTool({ name: "screenshot", arguments: { session } })).content;
  assert.equal(Buffer.from(picture.data, "base64").toString("latin1", 1, 4), "PNG");

  const id = execFileSync("localterm", ["message", session, "hurry"], { encoding: "utf8" }).trim();
  assert.equal((await call("inbox", { session })).messages[0].text, "hurry");
  assert.deepEqual(await call("inbox", { session }), { messages: [] });
  await call("reply", { session, message_id: id, text: "nearly there" });
  assert.match(execFileSync("localterm", ["inbox", session, "--all"], { encoding: "utf8" }), /nearly there/);
}

async function bounds() {
  const session = "sh";
  const flood = await call("exec", { command: "seq 30000" });
  assert.match(flood.output, /^1\n2\n[^]*\n30000$/);
  assert.equal(flood.truncated, true);
  assert.match((await call("turn", { session, text: "seq 30000" })).output, /30000$/);
  assert.match((await call("read", { session, lines: 10000 })).text, /30000/);
  for (const letter of "ab") execFileSync("localterm", ["message", session, letter.repeat(40000)]);
  assert.match((await call("inbox", { session })).truncated, /--all.*1 more/);
  assert.match((await call("inbox", { session })).messages[0].text, /^bbb/);
  await call("run", { command: ["true", "x".repeat(60000)] });
  assert.equal((await call("list", {})).total, 2);
}

async function slowCalls() {
  const slow = await once("exec", { command: `${untilFile("go")}; echo ok` });
  assert.equal(slow.status, "still running");
  const waiting = call("wait", { handle: slow.handle });
  assert.equal((await call("exec", { session: "sh", command: "echo meanwhile; : > go" })).output, "meanwhile");
  assert.equal((await waiting).output, "ok");
  await assert.rejects(call("wait", { handle: slow.handle }), /failed: there is no call/);
  assert.equal((await call("exec", { command: "sleep 600", timeout_s: 1 })).timed_out, true);
}

async function cancelled(args, started) {
  const cancel = new AbortController();
  const result = once("exec", args, { signal: cancel.signal });
  await eventually(() => existsSync(started) && readFileSync(started).length > 0);
  cancel.abort();
  await assert.rejects(result);
}

async function cancelling() {
  await cancelled({ session: "sh", command: `echo > began; ${untilFile("end")}; Y=finished` }, "began");
  writeFileSync("end", "");
  assert.equal((await call("exec", { session: "sh", command: "echo $Y" })).output, "finished");
  await cancelled({ command: "echo $$ > pid; sleep 600" }, "pid");
  await eventually(() => {
    try {
      return !process.kill(Number(readFileSync("pid", "utf8")), 0);
    } catch {
      return true;
    }
  });
}

async function mistakes() {
  await assert.rejects(call("turn", { session: "sh" }), /text is missing/);
  await assert.rejects(call("wait", {}), /a handle or a session/);
  await assert.rejects(call("read", { session: "nobody" }), /failed: .*nobody/);
  await assert.rejects(call("run", { command: ["no-such-program"] }), /failed: .*no-such-program/);
  assert.notEqual((await call("kill", { session: "sh" })).status, "running");
  await assert.rejects(call("turn", { session: "sh", text: "hello" }), /failed: /);
}

async function connected(flags, ...parts) {
  await client.connect(new StdioClientTransport({ command: "localterm", args: ["mcp", ...flags], env: process.env }));
  for (const part of parts) await part();
  await client.close();
}

async function tools() {
  const names = (await client.listTools()).tools.map((tool) => tool.name);
  assert.equal(
    names.sort().join(" "),
    "ask exec grep history inbox kill list press read reply revive rm run screenshot turn wait",
  );
}

connected(["--patience-ms", "100"], tools, sessions, bounds, slowCalls)
  .then(() => connected([], cancelling, mistakes))
  .then(
    () => console.log("passed"),
    (error) => {
      console.error(error);
      process.exit(1);
    },
  );
