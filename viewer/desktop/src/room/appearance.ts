import { call } from "../api";
import {
  type FontState,
  activeColors,
  appearance,
  colorsOf,
  dress,
  fontFamily,
  onAppearance,
  refreshAppearance,
} from "../appearance";
import { fill, h } from "../dom";
import fontNames from "../fonts.json";
import { prefer, preferences } from "../preferences";
import { attempt, button, confirmRisk, iconButton } from "../widgets";
import { check, number, onChange, row, select, text } from "./fields";
import type { View } from "./view";

const change = (method: string, path: string, body?: object) =>
  attempt(() => call(method, path, body).then(refreshAppearance));
const setFont = (fields: Partial<FontState>) => change("PUT", "/fonts", fields);

function inked(color: string, words: string) {
  const span = h("span", "", words);
  span.style.color = `var(--${color})`;
  return span;
}

const sampleText = () => [
  inked("blue", "~/app "),
  inked("magenta", appearance.font.nerdFontEnabled ? "\ue0a0 main " : "main "),
  inked("green", "$ "),
  "npm test\n",
  inked("green", "PASS "),
  "parser.test.ts  ",
  inked("red", "FAIL "),
  "queue.test.ts  ",
  inked("yellow", "2 warnings\n"),
  inked("magenta", "const "),
  inked("cyan", "same "),
  "= (a, b) => a === b && b !== ",
  inked("yellow", "0"),
  "; ",
  inked("brightBlack", "// 0O 1lI ->"),
];

async function base64Of(file: File) {
  if (file.size > 1 << 20) throw new Error(`${file.name} is over 1 MiB, which no theme is.`);
  return btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}

function importButton() {
  const picker = h("input", { type: "file", accept: ".json,.jsonc,.itermcolors" });
  picker.addEventListener("change", () =>
    attempt(async () => {
      const [file] = picker.files ?? [];
      picker.value = "";
      if (!file) return;
      const { theme } = await call<{ theme: { id: string } }>("POST", "/themes/import", {
        data: await base64Of(file),
        filename: file.name,
      });
      await change("PUT", "/themes/active", { id: theme.id });
    }),
  );
  return button("Import a theme", () => picker.click());
}

export function appearanceView(view: View) {
  const sample = h("pre", { className: "sample", ariaLabel: "Preview" });
  const content = h("div", "stack");
  view.tools.append(importButton());
  view.body.append(sample, content);

  function showSample(colors = activeColors(), family = fontFamily()) {
    dress(sample, colors);
    Object.assign(sample.style, { fontFamily: family, fontSize: `${preferences.fontSize}px` });
    fill(sample, ...sampleText());
  }
  /** A choice shows in the sample while it is pointed at or has the focus. */
  function choice(
    id: string,
    name: string,
    isActive: boolean,
    preview: () => void,
    take: () => unknown,
    ...looks: Node[]
  ) {
    const element = h(
      "button",
      { className: "choice", ariaLabel: name, ariaPressed: String(isActive), "data-key": id, onclick: take },
      h("span", "", name),
      ...looks,
    );
    for (const type of ["pointerenter", "focus"]) element.addEventListener(type, preview);
    for (const type of ["pointerleave", "blur"]) element.addEventListener(type, () => showSample());
    return element;
  }
  function themeChoice({ id, name }: { id: string; name: string }) {
    const swatches = h(
      "span",
      "swatches",
      ...["red", "yellow", "green", "cyan", "blue", "magenta"].map((color) => inked(color, "")),
    );
    const element = choice(
      id,
      name,
      id === appearance.state.activeThemeId,
      () => showSample(colorsOf(id)),
      () => change("PUT", "/themes/active", { id }),
      swatches,
    );
    dress(element, colorsOf(id));
    const remove = () =>
      confirmRisk(`Delete ${name}?`, "Delete", "You can import its file again.", () =>
        call("DELETE", `/themes/${encodeURIComponent(id)}`),
      );
    return h("div", "theme", element, id.startsWith("custom") && iconButton("remove", `Delete ${name}`, remove));
  }
  function fontChoice([id, name]: [string, string]) {
    const element = choice(
      id,
      name,
      id === appearance.font.activeFontId,
      () => showSample(undefined, fontFamily(id)),
      () => setFont({ activeFontId: id }),
    );
    element.style.fontFamily = fontFamily(id);
    return element;
  }
  function show() {
    const {
      themes,
      state: { activeThemeId, lightThemeId, darkThemeId },
      font,
    } = appearance;
    const names = Object.fromEntries(themes.map(({ id, name }) => [id, name]));
    const half = (label: string, key: "lightThemeId" | "darkThemeId") =>
      onChange(select(label, names, appearance.state[key]), (id) =>
        change("PUT", "/themes/system", { lightThemeId, darkThemeId, [key]: id }),
      );
    showSample();
    fill(
      content,
      h("h2", "", "Theme"),
      h("div", "choices", ...[{ id: "auto", name: "Auto (system)" }, ...themes].map(themeChoice)),
      activeThemeId === "auto" &&
        row(half("When the system is light", "lightThemeId"), half("When it is dark", "darkThemeId")),
      h("h2", "", "Font"),
      h("div", "choices", ...Object.entries({ ...fontNames, custom: "Custom…" }).map(fontChoice)),
      row(
        font.activeFontId === "custom" &&
          onChange(text("Installed family", font.customFontFamily, { maxLength: 128 }), (customFontFamily) =>
            setFont({ customFontFamily }),
          ),
        onChange(number("Size", preferences.fontSize, 8, 40), (fontSize) => (prefer({ fontSize }), showSample())),
        onChange(number("Line height", preferences.lineHeight, 1, 2, { step: "0.05" }), (lineHeight) =>
          prefer({ lineHeight }),
        ),
        onChange(check("Nerd Font symbols", font.nerdFontEnabled), (nerdFontEnabled) => setFont({ nerdFontEnabled })),
        onChange(check("Ligatures", font.ligaturesEnabled), (ligaturesEnabled) => setFont({ ligaturesEnabled })),
      ),
    );
  }
  onAppearance(show, view.signal);
  show();
}
