// Finds links in the terminal's text, and opens them.
import { openTab } from "../api";
import { isMac } from "../keys";

/** A character that may stand anywhere in a link: no blank, quote, bracket, box line or full-width punctuation. */
const plain = String.raw`[^\s"'\x60<>\\^|(){}[\]\u2018-\u201f\u2026\u2500-\u259f\u3001-\u3003\u3008-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f]`;
const letter = String.raw`(?:${plain}|'(?=\w))`;
/** Brackets belong to a link only in pairs, so that one in (parentheses) or in Markdown ends before the closing one. */
const pair = String.raw`\((?:${letter}|\(${letter}*\))*\)|\[${letter}*\]`;

/** The punctuation of a sentence is not the end of a link. */
export const linkPattern = new RegExp(String.raw`https?://(?:${letter}|${pair})+(?<![.,:;!?*~'])`, "i");

/** A link opens only with the modifier held, only for the web and mail, and shows its real target first. */
export function linkHandler(element: HTMLElement) {
  const isSafe = (target: string) => /^(https?:\/\/|mailto:)/i.test(target);
  return {
    allowNonHttpProtocols: true,
    activate(event: MouseEvent, target: string) {
      if ((isMac ? event.metaKey : event.ctrlKey) && isSafe(target)) openTab(target);
    },
    hover(_: MouseEvent, target: string) {
      element.dataset.link = isSafe(target)
        ? `${isMac ? "⌘" : "Ctrl"}-click to open ${target}`
        : `Not a web link: ${target}`;
    },
    leave() {
      delete element.dataset.link;
    },
  };
}
