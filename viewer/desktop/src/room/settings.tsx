import { isMac, shortcutLabel } from "../keys";
import { preferences, setPreferences } from "../preferences";
import { settingsQuery } from "../store/queries";
import { useQuery, write } from "../store/store";
import { TabLink } from "../ui/button";
import { FieldRow } from "../ui/fields";
import { CheckboxSetting, InputSetting, SelectSetting } from "../ui/settings";
import { View } from "./view";

const renderers = { auto: "WebGL where it is fast", webgl: "WebGL", dom: "Plain elements" };

const shortcuts = [
  [shortcutLabel("K"), "Command palette"],
  [shortcutLabel("S"), "Control room"],
  [shortcutLabel("F"), "Find"],
  [shortcutLabel("C"), "Copy"],
  [shortcutLabel("V"), "Paste"],
  [isMac ? "⌘click" : "Ctrl+click", "Open a link"],
  ["1, 2, 3…", "Change the view, in the control room"],
];

async function setAlerts(alerts: boolean) {
  if (alerts) {
    const permission = "Notification" in window && (await Notification.requestPermission());
    if (permission !== "granted") throw new Error("The browser does not allow notifications from this page.");
  }
  setPreferences({ alerts });
}

function Preference({
  name,
  label,
}: {
  name: "cursorBlink" | "copyOnSelect" | "screenReader" | "optionIsMeta";
  label: string;
}) {
  return (
    <CheckboxSetting
      label={label}
      saved={preferences.value[name]}
      onSave={(value) => setPreferences({ [name]: value })}
    />
  );
}

function BrowserSettings() {
  return (
    <div class="panel stack">
      <CheckboxSetting
        label="Desktop alerts"
        hint="For a program’s notification (OSC 9), while its tab is not in use."
        saved={preferences.value.alerts}
        onSave={setAlerts}
      />
      <Preference name="copyOnSelect" label="Copy on select" />
      <Preference name="cursorBlink" label="Blinking cursor" />
      {isMac && <Preference name="optionIsMeta" label="Option is Meta" />}
      <Preference name="screenReader" label="Screen reader mode" />
      <FieldRow>
        <SelectSetting
          label="Draw with"
          options={renderers}
          saved={preferences.value.renderer}
          onSave={(renderer) => setPreferences({ renderer })}
        />
      </FieldRow>
    </div>
  );
}

function ComputerSettings({ openRunTabs, graceSeconds }: { openRunTabs: boolean; graceSeconds: number | null }) {
  const saveRunTabs = (value: boolean) => write("PUT", "/desktop/settings", { openRunTabs: value });
  const saveGrace = (text: string) => write("PUT", "/config", { graceSeconds: text ? Number(text) : null });
  return (
    <div class="panel stack">
      <CheckboxSetting
        label="Open a browser tab for each shell run of an automation"
        hint="Open pages show a notice either way."
        saved={openRunTabs}
        onSave={saveRunTabs}
      />
      <FieldRow>
        <InputSetting
          label="Seconds that an idle, unpinned shell outlives its tab"
          type="number"
          min={0}
          max={3600}
          placeholder="For ever"
          saved={String(graceSeconds ?? "")}
          onSave={saveGrace}
        />
      </FieldRow>
    </div>
  );
}

export function SettingsView() {
  const { data, error } = useQuery(settingsQuery);
  return (
    <View error={error}>
      <div class="stack narrow">
        <h2>This browser</h2>
        <BrowserSettings />
        <h2>This computer</h2>
        {data && <ComputerSettings {...data} />}
        <h2>Keys</h2>
        <dl class="panel">
          {shortcuts.map(([keys, effect]) => (
            <>
              <dt>
                <kbd>{keys}</kbd>
              </dt>
              <dd>{effect}</dd>
            </>
          ))}
        </dl>
        <p class="row">
          <TabLink href="/sessions">The list for small screens</TabLink>
          <TabLink href="/desktop/licences.txt">Licences</TabLink>
        </p>
      </div>
    </View>
  );
}
