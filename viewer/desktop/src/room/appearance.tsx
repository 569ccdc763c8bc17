import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { request } from "../api";
import {
  type FontState,
  type ThemeState,
  appearance,
  fontFamily,
  selectableThemes,
  themeColors,
  themeStyle,
} from "../appearance";
import fontNames from "../fonts.json";
import { fontSizeRange, preferences, setPreferences } from "../preferences";
import { Button, IconButton } from "../ui/button";
import { FieldRow } from "../ui/fields";
import { pickFiles } from "../ui/file-picker";
import { confirmRisk } from "../ui/form-dialog";
import { CheckboxSetting, InputSetting, SelectSetting } from "../ui/settings";
import { reportFailure } from "../ui/toast";
import { View } from "./view";

/** What the sample shows in place of the active theme or font. */
interface Trial {
  themeId?: string;
  fontId?: string;
}

const maxThemeBytes = 1 << 20;
const swatchColors = ["red", "yellow", "green", "cyan", "blue", "magenta"];

export const setTheme = (id: string) => request("PUT", "/themes/active", { id });
export const setFont = (change: Partial<FontState>) => request("PUT", "/fonts", change);

async function importTheme([file]: File[]) {
  if (!file) return;
  if (file.size > maxThemeBytes) throw new Error(`${file.name} is over 1 MiB, which no theme is.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const { theme } = await request<{ theme: { id: string } }>("POST", "/themes/import", { data, filename: file.name });
  await setTheme(theme.id);
}

function Colored({ color, text }: { color: string; text?: string }) {
  return <span style={{ color: `var(--${color})` }}>{text}</span>;
}

function Sample({ themeId = appearance.value.state.activeThemeId, fontId }: Trial) {
  const style = {
    ...themeStyle(themeColors(themeId)),
    fontFamily: fontFamily(fontId),
    fontSize: `${preferences.value.fontSize}px`,
  };
  const branch = appearance.value.font.nerdFontEnabled ? "\ue0a0 main " : "main ";
  return (
    <pre class="sample" aria-label="Preview" style={style}>
      <Colored color="blue" text="~/app " />
      <Colored color="magenta" text={branch} />
      <Colored color="green" text="$ " />
      {"npm test\n"}
      <Colored color="green" text="PASS " />
      {"parser.test.ts  "}
      <Colored color="red" text="FAIL " />
      {"queue.test.ts  "}
      <Colored color="yellow" text={"2 warnings\n"} />
      <Colored color="magenta" text="const " />
      <Colored color="cyan" text="same " />
      {"= (a, b) => a === b && b !== "}
      <Colored color="yellow" text="0" />
      {"; "}
      <Colored color="brightBlack" text="// 0O 1lI ->" />
    </pre>
  );
}

interface ChoiceProps {
  name: string;
  isActive: boolean;
  style: Record<string, string>;
  /** Called with true while it is pointed at or has the focus, and with false afterwards. */
  onTry(isTried: boolean): void;
  onChoose(): unknown;
  children?: ComponentChildren;
}

function Choice({ name, isActive, style, onTry, onChoose, children }: ChoiceProps) {
  return (
    <button
      class="choice"
      style={style}
      aria-label={name}
      aria-pressed={isActive}
      onClick={() => reportFailure(onChoose)}
      onPointerEnter={() => onTry(true)}
      onPointerLeave={() => onTry(false)}
      onFocus={() => onTry(true)}
      onBlur={() => onTry(false)}
    >
      <span>{name}</span>
      {children}
    </button>
  );
}

interface OptionProps {
  id: string;
  name: string;
  setTrial(trial: Trial): void;
}

function ThemeChoice({ id, name, setTrial }: OptionProps) {
  const remove = () => request("DELETE", `/themes/${encodeURIComponent(id)}`);
  const confirmRemove = () => confirmRisk(`Delete ${name}?`, "Delete", "You can import its file again.", remove);
  return (
    <div class="theme">
      <Choice
        name={name}
        isActive={id === appearance.value.state.activeThemeId}
        style={themeStyle(themeColors(id))}
        onTry={(isTried) => setTrial(isTried ? { themeId: id } : {})}
        onChoose={() => setTheme(id)}
      >
        <span class="swatches">
          {swatchColors.map((color) => (
            <Colored key={color} color={color} />
          ))}
        </span>
      </Choice>
      {id.startsWith("custom") && <IconButton icon="remove" label={`Delete ${name}`} onClick={confirmRemove} />}
    </div>
  );
}

function FontChoice({ id, name, setTrial }: OptionProps) {
  return (
    <Choice
      name={name}
      isActive={id === appearance.value.font.activeFontId}
      style={{ fontFamily: fontFamily(id) }}
      onTry={(isTried) => setTrial(isTried ? { fontId: id } : {})}
      onChoose={() => setFont({ activeFontId: id })}
    />
  );
}

function SystemThemes() {
  const {
    themes,
    state: { lightThemeId, darkThemeId },
  } = appearance.value;
  const options = Object.fromEntries(themes.map(({ id, name }) => [id, name]));
  const save = (change: Partial<ThemeState>) =>
    request("PUT", "/themes/system", { lightThemeId, darkThemeId, ...change });
  return (
    <FieldRow>
      <SelectSetting
        label="When the system is light"
        options={options}
        saved={lightThemeId}
        onSave={(id) => save({ lightThemeId: id })}
      />
      <SelectSetting
        label="When it is dark"
        options={options}
        saved={darkThemeId}
        onSave={(id) => save({ darkThemeId: id })}
      />
    </FieldRow>
  );
}

function FontSettings() {
  const { font } = appearance.value;
  const { fontSize, lineHeight } = preferences.value;
  return (
    <FieldRow>
      {font.activeFontId === "custom" && (
        <InputSetting
          label="Installed family"
          maxLength={128}
          saved={font.customFontFamily}
          onSave={(customFontFamily) => setFont({ customFontFamily })}
        />
      )}
      <InputSetting
        label="Size"
        type="number"
        required
        {...fontSizeRange}
        saved={String(fontSize)}
        onSave={(text) => setPreferences({ fontSize: Number(text) })}
      />
      <InputSetting
        label="Line height"
        type="number"
        required
        min={1}
        max={2}
        step={0.05}
        saved={String(lineHeight)}
        onSave={(text) => setPreferences({ lineHeight: Number(text) })}
      />
      <CheckboxSetting
        label="Nerd Font symbols"
        saved={font.nerdFontEnabled}
        onSave={(nerdFontEnabled) => setFont({ nerdFontEnabled })}
      />
      <CheckboxSetting
        label="Ligatures"
        saved={font.ligaturesEnabled}
        onSave={(ligaturesEnabled) => setFont({ ligaturesEnabled })}
      />
    </FieldRow>
  );
}

export function AppearanceView() {
  const [trial, setTrial] = useState<Trial>({});
  const fonts = Object.entries({ ...fontNames, custom: "Custom…" });
  const pickTheme = () => pickFiles({ accept: ".json,.jsonc,.itermcolors" }, importTheme);
  return (
    <View tools={<Button onClick={pickTheme}>Import a theme</Button>}>
      <Sample {...trial} />
      <div class="stack">
        <h2>Theme</h2>
        <div class="choices">
          {selectableThemes().map(({ id, name }) => (
            <ThemeChoice key={id} id={id} name={name} setTrial={setTrial} />
          ))}
        </div>
        {appearance.value.state.activeThemeId === "auto" && <SystemThemes />}
        <h2>Font</h2>
        <div class="choices">
          {fonts.map(([id, name]) => (
            <FontChoice key={id} id={id} name={name} setTrial={setTrial} />
          ))}
        </div>
        <FontSettings />
      </div>
    </View>
  );
}
