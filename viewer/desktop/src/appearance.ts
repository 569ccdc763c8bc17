// The theme and the font, which the supervisor keeps for all pages.
import { computed, effect, signal } from "@preact/signals";
import { get } from "./api";
import { onEvent } from "./events";
import fontNames from "./fonts.json";
import { loadStored, saveStored } from "./storage";
import { throttle } from "./timing";

export type Colors = Record<string, string>;
export interface Theme {
  id: string;
  name: string;
  source: string;
  colors: Colors;
}
export interface ThemeState {
  activeThemeId: string;
  lightThemeId: string;
  darkThemeId: string;
}
export interface FontState {
  activeFontId: string;
  customFontFamily: string;
  nerdFontEnabled: boolean;
  ligaturesEnabled: boolean;
}
interface Appearance {
  themes: Theme[];
  state: ThemeState;
  font: FontState;
}

const hues = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const brightHues = hues.map((hue) => `bright${hue.charAt(0).toUpperCase()}${hue.slice(1)}`);
export const ansiNames = [...hues, ...brightHues];

/** The colours that a theme does not name. */
const defaultColors: Colors = {
  background: "#101114",
  foreground: "#e4e4e7",
  black: "#26272c",
  red: "#f0787e",
  green: "#8fd19e",
  yellow: "#ecc67f",
  blue: "#82aef5",
  magenta: "#c9a0f0",
  cyan: "#7fd1d8",
  white: "#c8c9ce",
  brightBlack: "#6c6e78",
  brightRed: "#f79a9f",
  brightGreen: "#aee3ba",
  brightYellow: "#f5d9a4",
  brightBlue: "#a6c6fa",
  brightMagenta: "#dcbdf7",
  brightCyan: "#a4e3e8",
  brightWhite: "#ffffff",
};

const defaultAppearance: Appearance = {
  themes: [],
  state: { activeThemeId: "vesper", lightThemeId: "github-light", darkThemeId: "vesper" },
  font: { activeFontId: "geist-mono", customFontFamily: "", nerdFontEnabled: false, ligaturesEnabled: false },
};

/** It starts as it was last seen, so that a new tab has its colours before the supervisor answers. */
export const appearance = signal(loadStored("appearance", defaultAppearance));

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(darkScheme.matches);
darkScheme.addEventListener("change", () => (systemIsDark.value = darkScheme.matches));

export const selectableThemes = () => [{ id: "auto", name: "Auto (system)" }, ...appearance.value.themes];

export function themeColors(id: string): Colors {
  const { state, themes } = appearance.value;
  const systemThemeId = systemIsDark.value ? state.darkThemeId : state.lightThemeId;
  const wantedId = id === "auto" ? systemThemeId : id;
  return { ...defaultColors, ...themes.find((theme) => theme.id === wantedId)?.colors };
}

export const activeColors = computed(() => themeColors(appearance.value.state.activeThemeId));

/** fontFamily is the CSS value for a font, with its fallbacks. */
export function fontFamily(id = appearance.value.font.activeFontId) {
  const { customFontFamily, nerdFontEnabled } = appearance.value.font;
  const installed = customFontFamily.trim().replace(/["\\\p{Cc};{}<>]/gu, "");
  const families = [];
  if (id === "custom" && installed) families.push(`"${installed}"`);
  families.push(`"lt-${id in fontNames ? id : "geist-mono"}"`);
  if (nerdFontEnabled) families.push('"lt-nerd"');
  return [...families, "ui-monospace", "monospace"].join(", ");
}

export function isLight(color = "#000000") {
  const [red = 0, green = 0, blue = 0] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return red * 0.3 + green * 0.59 + blue * 0.11 > 140;
}

/** themeStyle is the CSS properties that give an element, and all in it, a theme's colours. */
export function themeStyle(colors: Colors) {
  const style: Record<string, string> = { "color-scheme": isLight(colors.background) ? "light" : "dark" };
  for (const name of ["background", "foreground", ...ansiNames]) style[`--${name}`] = colors[name] ?? "";
  return style;
}

function applyToPage() {
  const root = document.documentElement;
  for (const [name, value] of Object.entries(themeStyle(activeColors.value))) root.style.setProperty(name, value);
  root.style.setProperty("--mono", fontFamily());
  root.classList.toggle("ligatures", appearance.value.font.ligaturesEnabled);
  root.classList.toggle("light", isLight(activeColors.value.background));
  document.fonts.load(`16px ${fontFamily()}`).catch(() => {}); // starts while the terminal's code still loads
}

async function reloadAppearance() {
  const [{ themes }, { activeThemeId, lightThemeId, darkThemeId }, font] = await Promise.all([
    get<{ themes: Theme[] }>("/themes/all"),
    get<ThemeState>("/themes"),
    get<FontState>("/fonts"),
  ]);
  const loaded = { themes, state: { activeThemeId, lightThemeId, darkThemeId }, font };
  // Each change redraws the terminal, so a mere reconnection must not count as one.
  if (JSON.stringify(loaded) === JSON.stringify(appearance.value)) return;
  appearance.value = loaded;
  saveStored("appearance", loaded);
}

/** followAppearance keeps the page styled. It resolves once the theme is known, or cannot be loaded. */
export async function followAppearance() {
  effect(applyToPage);
  const reload = throttle(reloadAppearance, 30);
  onEvent(({ type }) => {
    if (type === "appearance" || type === "reset") reload();
  });
  if (!appearance.value.themes.length) await reloadAppearance().catch(() => {});
}
