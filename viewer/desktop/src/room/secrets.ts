import { call, get } from "../api";
import { type Child, fill, h, icon } from "../dom";
import { ask, button, confirmRisk, iconButton } from "../widgets";
import { chips, row, text } from "./fields";
import { type Secret, listAutomations, listSecrets } from "./model";
import { type View, badge, empty, keepFresh } from "./view";

interface Program {
  name: string;
  requestedSecrets: string[];
}

const pathOf = (kind: string, name: string) => `/${kind}/${encodeURIComponent(name.trim())}`;

/** save refuses a new entry that would replace one of its name. */
async function save(kind: "secrets" | "processes", name: string, isNew: boolean, body: object) {
  const known = isNew ? (await get<Record<string, { name: string }[]>>(`/${kind}`))[kind] : [];
  if (known?.some((entry) => entry.name === name.trim()))
    throw new Error(`There is one named ${name.trim()} already. Change that one, or choose another name.`);
  await call("PUT", pathOf(kind, name), body);
}

function editSecret(old?: Secret) {
  const name = text("Name", old?.name, { required: true, readOnly: Boolean(old), placeholder: "weather-key" });
  const variable = text("Variable", old?.envVar, { required: true, className: "mono", placeholder: "WEATHER_KEY" });
  const value = text("Value", "", {
    type: "password",
    required: !old,
    placeholder: old ? "Unchanged" : "",
    hint: "It cannot be read back here.",
  });
  return ask(old ? "Change the secret" : "New secret", "Save", [row(name, variable), value.element], () =>
    save("secrets", name.read(), !old, { envVar: variable.read(), value: value.read() || undefined }),
  );
}

function editProgram(secrets: Secret[], old?: Program) {
  const name = text("Program", old?.name, {
    required: true,
    readOnly: Boolean(old),
    className: "mono",
    hint: "It gets the secrets when you run it in a session. The shell does not.",
  });
  const chosen = chips(
    "Secrets",
    secrets.map((secret) => secret.name),
    old?.requestedSecrets,
  );
  return ask("Wire a program", "Save", [name.element, chosen.element], () =>
    save("processes", name.read(), !old, { requestedSecrets: chosen.read() }),
  );
}

const table = (headings: string[], rows: Child[][]) =>
  h(
    "table",
    "",
    h("tr", "", ...headings.map((heading) => h("th", "", heading)), h("th", { ariaLabel: "Actions" })),
    ...rows.map((cells) => h("tr", "", ...cells.map((cell) => h("td", "", cell)))),
  );

const tags = (names: string[]) =>
  names.length ? h("div", "row wrap", ...names.map((name) => h("span", "tag", name))) : h("span", "muted", "None");

export function secretsView(view: View) {
  const content = h("div");
  const andRefresh = (work: () => Promise<unknown>) => () => work().then(refresh);
  const create = () => button([icon("plus"), "New secret"], andRefresh(editSecret), "primary");
  view.tools.append(create());
  view.body.append(content);

  const tools = (kind: string, name: string, consequence: string, edit: () => Promise<unknown>) =>
    h(
      "div",
      "row end",
      iconButton("rename", `Change ${name}`, andRefresh(edit)),
      iconButton(
        "remove",
        `Delete ${name}`,
        andRefresh(() =>
          confirmRisk(`Delete ${name}?`, "Delete", consequence, () => call("DELETE", pathOf(kind, name))),
        ),
      ),
    );

  const load = () => Promise.all([listSecrets(), get<{ processes: Program[] }>("/processes"), listAutomations()]);
  const refresh = keepFresh(view, load, ([{ supported, secrets }, { processes }, { automations }]) => {
    if (!supported)
      return fill(content, empty("secrets", "No store for secrets", "Run localterm secret list to see why."));
    if (!secrets.length && !processes.length) {
      return fill(
        content,
        empty(
          "secrets",
          "No secrets",
          "Keep a key here, and only the programs and automations that you name will get it.",
          create(),
        ),
      );
    }
    const usersOf = (name: string) =>
      [...processes, ...automations].filter((user) => user.requestedSecrets.includes(name)).map((user) => user.name);
    fill(
      content,
      h(
        "div",
        "stack narrow",
        table(
          ["Name", "Variable", "Value", "Given to"],
          secrets.map((secret) => [
            h("b", "", secret.name),
            h("code", "", secret.envVar),
            secret.hasValue ? badge("waiting", "set") : badge("failed", "missing"),
            tags(usersOf(secret.name)),
            tools("secrets", secret.name, "Its value is erased, and no program or automation gets it any more.", () =>
              editSecret(secret),
            ),
          ]),
        ),
        h(
          "div",
          "row",
          h("h2", "", "Programs"),
          h("span", "spacer"),
          button(
            "Wire a program",
            andRefresh(() => editProgram(secrets)),
          ),
        ),
        !processes.length
          ? h("p", "muted", "No program gets a secret yet.")
          : table(
              ["Program", "Secrets"],
              processes.map((program) => [
                h("code", "", program.name),
                tags(program.requestedSecrets),
                tools("processes", program.name, "It no longer gets secrets. The secrets themselves stay.", () =>
                  editProgram(secrets, program),
                ),
              ]),
            ),
      ),
    );
  });
  addEventListener("focus", refresh, { signal: view.signal });
}
