// The terminal widget, styled as the settings say.
import { effect } from "@preact/signals";
import { FitAddon } from "@xterm/addon-fit";
import { ImageAddon } from "@xterm/addon-image";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { type IDisposable, Terminal } from "@xterm/xterm";
import { activeColors, appearance, fontFamily } from "../appearance";
import { preferences } from "../preferences";
import { saveStored } from "../storage";
import { throttle } from "../timing";
import { hostUnicode } from "./unicode";
import { linkHandler, linkPattern } from "./web-links";

export interface Size {
  cols: number;
  rows: number;
}

const fontTimeoutMs = 1000;
const loadFont = () =>
  Promise.race([
    document.fonts.load(`16px ${fontFamily()}`).catch(() => {}),
    new Promise((done) => setTimeout(done, fontTimeoutMs)),
  ]);

function styleOptions() {
  const colors = activeColors.value;
  const { foreground, background } = colors;
  const slider = {
    scrollbarSliderBackground: `${foreground}28`,
    scrollbarSliderHoverBackground: `${foreground}48`,
    scrollbarSliderActiveBackground: `${foreground}60`,
  };
  return {
    theme: {
      cursor: foreground,
      cursorAccent: background,
      selectionBackground: `${foreground}40`,
      overviewRulerBorder: background,
      ...slider,
      ...colors,
    },
    fontFamily: fontFamily(),
    fontSize: preferences.value.fontSize,
    lineHeight: preferences.value.lineHeight,
    cursorBlink: preferences.value.cursorBlink,
    screenReaderMode: preferences.value.screenReader,
    macOptionIsMeta: preferences.value.optionIsMeta,
  };
}

/** Runs of operators are drawn in one piece, so that the font can join them. */
const operatorRuns = (line: string) =>
  [...line.matchAll(/[-<>=!&|:+*/.~#?_$%^;\\]{2,8}/g)].map((run): [number, number] => [
    run.index,
    run.index + run[0].length,
  ]);

/** WebGL without a graphics card is slower than plain elements. */
function hasFastWebGL() {
  const context = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  if (!context) return false;
  const renderer = context.getParameter(
    context.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER,
  );
  context.getExtension("WEBGL_lose_context")?.loseContext();
  return !/swiftshader|llvmpipe|software|basic render/i.test(renderer);
}

export class Screen {
  readonly terminal: Terminal;
  /** onFitChange is called when another size may now fit the tab. */
  onFitChange = () => {};
  private readonly fit = new FitAddon();
  private joiner?: number;
  private webgl?: IDisposable;
  private webglIsFast?: boolean;

  static async open(element: HTMLElement) {
    await loadFont();
    return new Screen(element);
  }

  private constructor(private readonly element: HTMLElement) {
    const links = linkHandler(element);
    this.terminal = new Terminal({
      ...styleOptions(),
      allowProposedApi: true,
      scrollback: 10_000,
      linkHandler: links,
      rescaleOverlappingGlyphs: true,
      macOptionClickForcesSelection: true,
      vtExtensions: { kittyKeyboard: true, colorSchemeQuery: false },
    });
    this.terminal.unicode.register(hostUnicode());
    this.terminal.unicode.activeVersion = "host";
    for (const addon of [
      this.fit,
      new WebLinksAddon(links.activate, { ...links, urlRegex: linkPattern }),
      new ImageAddon({ enableSizeReports: false, storageLimit: 64 }),
    ]) {
      this.terminal.loadAddon(addon);
    }
    this.terminal.open(element);
    this.setLigatures();
    this.restyleOnChange();
    this.followCursor();
    new ResizeObserver(() => this.onFitChange()).observe(element);
    document.fonts.addEventListener("loadingdone", () => this.terminal.clearTextureAtlas()); // it may hold glyphs of a fallback font
  }

  /** fittingSize is the size that would fill the tab. */
  fittingSize(): Size {
    const { cols, rows } = this.fit.proposeDimensions() ?? this.terminal;
    const cell = this.terminal.dimensions?.css.cell;
    if (cell?.width) {
      const { width, height } = getComputedStyle(this.element);
      const scrollbar = 14;
      saveStored("cell", {
        ...cell,
        spareWidth: innerWidth - parseInt(width) + scrollbar,
        spareHeight: innerHeight - parseInt(height),
      });
    }
    return { cols: Math.min(cols || 80, 1000), rows: Math.min(rows || 24, 1000) };
  }

  /** chooseRenderer falls back to elements wherever WebGL is missing, slow or lost. */
  async chooseRenderer() {
    const { renderer } = preferences.value;
    const dropWebGL = () => {
      this.webgl?.dispose();
      this.webgl = undefined;
    };
    if (renderer === "auto") this.webglIsFast ??= hasFastWebGL();
    const wantsWebGL = renderer === "auto" ? this.webglIsFast : renderer === "webgl";
    if (!wantsWebGL) {
      dropWebGL();
    } else if (!this.webgl) {
      try {
        const { WebglAddon } = await import("@xterm/addon-webgl");
        const addon = new WebglAddon();
        addon.onContextLoss(() => {
          dropWebGL();
          this.onFitChange();
        });
        dropWebGL();
        this.webgl = addon;
        this.terminal.loadAddon(addon);
      } catch {
        dropWebGL();
      }
    }
    this.onFitChange(); // the two round a cell's size differently
  }

  /** followCursor keeps the cursor in view while a larger viewer owns the size, and the terminal overflows this tab. */
  private followCursor() {
    const { terminal, element } = this;
    let overflows = false;

    function revealCursor() {
      const { cursorX, cursorY, baseY, viewportY } = terminal.buffer.active;
      const cell = terminal.dimensions?.css.cell;
      const isReadingHistory = viewportY < baseY;
      if (!overflows || !cell || isReadingHistory) return;
      // Sideways it goes back to the start of the line whenever the cursor allows.
      element.scrollLeft = (cursorX + 2) * cell.width - element.clientWidth;
      const top = cursorY * cell.height;
      const leastScroll = top + cell.height - element.clientHeight;
      element.scrollTop = Math.min(Math.max(element.scrollTop, Math.ceil(leastScroll)), top);
    }

    // Measuring at every move of the cursor would slow each key.
    const sizes = new ResizeObserver(() => {
      overflows = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
      revealCursor();
    });
    sizes.observe(element);
    if (terminal.screenElement) sizes.observe(terminal.screenElement);
    terminal.onCursorMove(revealCursor);
  }

  private restyleOnChange() {
    const restyle = throttle(() => this.restyle(), 0);
    let isFirstRun = true;
    effect(() => {
      styleOptions(); // subscribes to all that it reads
      if (!isFirstRun) restyle();
      isFirstRun = false;
    });
  }

  private async restyle() {
    await loadFont();
    this.terminal.options = styleOptions();
    this.setLigatures();
    await this.chooseRenderer();
  }

  private setLigatures() {
    if (this.joiner !== undefined) this.terminal.deregisterCharacterJoiner(this.joiner);
    this.joiner = appearance.value.font.ligaturesEnabled
      ? this.terminal.registerCharacterJoiner(operatorRuns)
      : undefined;
    this.terminal.clearTextureAtlas();
    this.terminal.refresh(0, this.terminal.rows - 1);
  }
}
