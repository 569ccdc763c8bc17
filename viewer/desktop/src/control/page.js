// The web-control page. Its token lives in this script's memory and nowhere else.
import { Client, Refusal } from "./client.js";
import { make, reasonOf } from "./dom.js";
import { WorkspacesView } from "./view.js";

const tokenField = make("input", {
  type: "password",
  autocomplete: "off",
  ariaLabel: "Token",
  placeholder: "LOCALTERM_API_TOKEN",
  className: "mono",
});
const problem = make("p", { className: "problem", role: "alert" });
const loginForm = make(
  "form",
  { className: "door stack" },
  make("h2", {}, "Connect to the gateway"),
  make(
    "p",
    { className: "muted" },
    "The token is kept only while this page is open. Leave it blank if the gateway was started with --insecure-no-auth.",
  ),
  tokenField,
  make("button", { className: "button primary" }, "Connect"),
  problem,
);
const main = make("main", {}, loginForm);
document.body.append(main);
tokenField.focus();

/** @param {string} token */
async function connect(token) {
  const lifetime = new AbortController();
  const bearer = token ? { Authorization: `Bearer ${token}` } : undefined;
  const client = new Client(
    (path, init) => fetch(path, { ...init, headers: { ...init.headers, ...bearer } }),
    lifetime.signal,
  );
  try {
    await client.info();
    const view = new WorkspacesView(client);
    main.replaceChildren(view.element);
    await view.run();
  } catch (error) {
    problem.textContent = error instanceof Refusal && error.status === 401 ? "The token is wrong." : reasonOf(error);
  }
  lifetime.abort();
  main.replaceChildren(loginForm);
  tokenField.focus();
}

loginForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (loginForm.ariaBusy) return;
  const token = tokenField.value.trim();
  tokenField.value = "";
  loginForm.ariaBusy = "true";
  await connect(token);
  loginForm.ariaBusy = null;
});
