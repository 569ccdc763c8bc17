// The web-control page. Its token lives in this script's memory and nowhere else.
import { Client, Refusal } from "./client.js";
import { Fleet, make, reasonOf } from "./view.js";

const field = make("input", {
  type: "password",
  autocomplete: "off",
  ariaLabel: "Token",
  placeholder: "LOCALTERM_API_TOKEN",
  className: "mono",
});
const complaint = make("p", { className: "problem", role: "alert" });
const door = make(
  "form",
  { className: "door stack" },
  make("h2", {}, "Connect to the gateway"),
  make(
    "p",
    { className: "muted" },
    "The token is kept only while this page is open. Leave it blank if the gateway was started with --insecure-no-auth.",
  ),
  field,
  make("button", { className: "button primary" }, "Connect"),
  complaint,
);
const stage = make("main", {}, door);
document.body.append(stage);
field.focus();

/** @param {string} token */
async function connect(token) {
  const life = new AbortController();
  const bearer = token ? { Authorization: `Bearer ${token}` } : undefined;
  const client = new Client(
    (path, init) => fetch(path, { ...init, headers: { ...init.headers, ...bearer } }),
    life.signal,
  );
  try {
    await client.info();
    const fleet = new Fleet(client);
    stage.replaceChildren(fleet.element);
    await fleet.run();
  } catch (error) {
    complaint.textContent = error instanceof Refusal && error.status === 401 ? "The token is wrong." : reasonOf(error);
  }
  life.abort();
  stage.replaceChildren(door);
  field.focus();
}

door.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (door.ariaBusy) return;
  const token = field.value.trim();
  field.value = "";
  door.ariaBusy = "true";
  await connect(token);
  door.ariaBusy = null;
});
