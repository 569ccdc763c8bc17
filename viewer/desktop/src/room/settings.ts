import { call, get } from "../api";
import { fill, h } from "../dom";
import { chord, isMac } from "../keys";
import { prefer, preferences } from "../preferences";
import { attempt, tabLink } from "../widgets";
import { check, number, onChange, row, select } from "./fields";
import { type View, keepFresh } from "./view";

const keys = {
  [chord("K")]: "Command palette",
  [chord("S")]: "Control room",
  [chord("F")]: "Find",
  [chord("C")]: "Copy",
  [chord("V")]: "Paste",
  [`${isMac ? "⌘" : "Ctrl+"}click`]: "Open a link",
  "1, 2, 3…": "Change the view, in the control room",
};

function alertsSwitch() {
  const field = check(
    "Desktop alerts",
    preferences.alerts,
    "For a program’s notification (OSC 9), while its tab is not in use.",
  );
  return onChange(field, (wanted) =>
    attempt(async () => {
      const alerts = wanted && "Notification" in window && (await Notification.requestPermission()) === "granted";
      prefer({ alerts });
      for (const box of field.element.querySelectorAll("input")) box.checked = alerts;
      if (wanted && !alerts) throw new Error("The browser does not allow notifications from this page.");
    }),
  );
}

const toggle = (key: "cursorBlink" | "copyOnSelect" | "screenReader" | "optionIsMeta", label: string) =>
  onChange(check(label, preferences[key]), (value) => prefer({ [key]: value })).element;

export function settingsView(view: View) {
  const shared = h("div", "panel stack");
  const renderers = { auto: "WebGL where it is fast", webgl: "WebGL", dom: "Plain elements" };
  view.body.append(
    h(
      "div",
      "stack narrow",
      h("h2", "", "This browser"),
      h(
        "div",
        "panel stack",
        alertsSwitch().element,
        toggle("copyOnSelect", "Copy on select"),
        toggle("cursorBlink", "Blinking cursor"),
        isMac && toggle("optionIsMeta", "Option is Meta"),
        toggle("screenReader", "Screen reader mode"),
        row(onChange(select("Draw with", renderers, preferences.renderer), (renderer) => prefer({ renderer }))),
      ),
      h("h2", "", "This computer"),
      shared,
      h("h2", "", "Keys"),
      h(
        "dl",
        "panel",
        ...Object.entries(keys).flatMap(([key, effect]) => [h("dt", "", h("kbd", "", key)), h("dd", "", effect)]),
      ),
      h(
        "p",
        "row",
        tabLink("/sessions", "", "The list for small screens"),
        tabLink("/desktop/licences.txt", "", "Licences"),
      ),
    ),
  );

  const load = () =>
    Promise.all([get<{ openRunTabs: boolean }>("/desktop/settings"), get<{ graceSeconds: number | null }>("/config")]);
  keepFresh(view, load, ([settings, config]) =>
    fill(
      shared,
      onChange(
        check(
          "Open a browser tab for each shell run of an automation",
          settings.openRunTabs,
          "Open pages show a notice either way.",
        ),
        (openRunTabs) => attempt(() => call("PUT", "/desktop/settings", { openRunTabs })),
      ).element,
      row(
        onChange(
          number("Seconds that an idle, unpinned shell outlives its tab", config.graceSeconds ?? undefined, 0, 3600, {
            ifEmpty: "For ever",
          }),
          (seconds) => attempt(() => call("PUT", "/config", { graceSeconds: seconds ?? null })),
        ),
      ),
    ),
  );
}
