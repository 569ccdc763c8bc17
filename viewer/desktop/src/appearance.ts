import { get } from "./api";
import { onEvent, paced } from "./events";
import fontNames from "./fonts.json";
import { recall, remember } from "./preferences";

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

const hues = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
export const ansiNames = [...hues, ...hues.map((hue) => `bright${hue[0]?.toUpperCase()}${hue.slice(1)}`)];

/** The colours of a theme that names none. */
export const plainColors: Colors = {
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

/** The last state seen dresses a new tab before the supervisor has answered. */
export const appearance = recall("appearance", {
  themes: [] as Theme[],
  state: { activeThemeId: "vesper", lightThemeId: "github-light", darkThemeId: "vesper" } as ThemeState,
  font: {
    activeFontId: "geist-mono",
    customFontFamily: "",
    nerdFontEnabled: false,
    ligaturesEnabled: false,
  } as FontState,
});

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();
export const onAppearance = (listener: () => void, signal?: AbortSignal) =>
  changes.addEventListener("change", listener, { signal });

export function colorsOf(id: string): Colors {
  const { state, themes } = appearance;
  const resolved = id !== "auto" ? id : systemIsDark.matches ? state.darkThemeId : state.lightThemeId;
  return { ...plainColors, ...themes.find((theme) => theme.id === resolved)?.colors };
}

export const activeColors = () => colorsOf(appearance.state.activeThemeId);

export function fontFamily(id = appearance.font.activeFontId) {
  const { customFontFamily, nerdFontEnabled } = appearance.font;
  const custom =
    id === "custom" && customFontFamily.trim() && `"${customFontFamily.trim().replace(/["\\\p{Cc};{}<>]/gu, "")}"`;
  const bundled = `"lt-${id in fontNames ? id : "geist-mono"}"`;
  return [custom, bundled, nerdFontEnabled && '"lt-nerd"', "ui-monospace", "monospace"].filter(Boolean).join(", ");
}

export function isLight(color = "#000000") {
  const [red = 0, green = 0, blue = 0] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return red * 0.3 + green * 0.59 + blue * 0.11 > 140;
}

/** dress gives an element, and the style sheet below it, a theme's colours. */
export function dress(element: HTMLElement, colors: Colors) {
  for (const name of ["background", "foreground", ...ansiNames])
    element.style.setProperty(`--${name}`, colors[name] ?? null);
  element.style.colorScheme = isLight(colors.background) ? "light" : "dark";
}

function apply() {
  const root = document.documentElement;
  dress(root, activeColors());
  root.style.setProperty("--mono", fontFamily());
  document.fonts.load(`16px ${fontFamily()}`).catch(() => {}); // while the terminal's code still loads
  root.classList.toggle("ligatures", appearance.font.ligaturesEnabled);
  root.classList.toggle("light", isLight(activeColors().background));
  changes.dispatchEvent(new Event("change"));
}

export async function refreshAppearance() {
  const [{ themes }, { activeThemeId, lightThemeId, darkThemeId }, font] = await Promise.all([
    get<{ themes: Theme[] }>("/themes/all"),
    get<ThemeState>("/themes"),
    get<FontState>("/fonts"),
  ]);
  const before = JSON.stringify(appearance);
  Object.assign(appearance, { themes, state: { activeThemeId, lightThemeId, darkThemeId }, font });
  if (JSON.stringify(appearance) === before) return;
  remember("appearance", appearance);
  apply();
}

/** followAppearance resolves once the page has something better than defaults to wear, or will not get it. */
export async function followAppearance() {
  apply();
  systemIsDark.addEventListener("change", apply);
  const refresh = paced(refreshAppearance, 30);
  onEvent(({ type }) => (type === "appearance" || type === "reset") && refresh());
  if (!appearance.themes.length) await refreshAppearance().catch(() => {});
}
