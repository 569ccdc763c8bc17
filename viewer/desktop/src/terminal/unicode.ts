// Widths by the host's own table, and clusters by its rules.
import type { IUnicodeVersionProvider } from "@xterm/xterm";
import { widths } from "../facts";

type Width = 0 | 1 | 2;
const emojiStyle = 0xfe0f;
const joiner = 0x200d;
/** What the cluster so far ends in. */
const enum Ending {
  other,
  flagLetter,
  emoji,
  emojiAndJoiner,
}

/** widthTable has the width of each code point. */
function widthTable() {
  const table = new Uint8Array(0x110000).fill(1);
  for (let i = 0, at = 0; i < widths.length; i += 2) {
    at += widths[i] ?? 0;
    table.fill(widths[i + 1] ?? 1, at, at + (widths[i + 2] ?? table.length));
  }
  return table;
}

// xterm.js keeps a character's properties in the bits of one number.
const pack = (ending: Ending, width: number, joins: boolean) => (ending << 3) | (width << 1) | Number(joins);

export function hostUnicode(): IUnicodeVersionProvider {
  const table = widthTable();
  const wcwidth = (code: number) => (table[code] ?? 1) as Width;
  return {
    version: "host",
    wcwidth,
    charProperties(code, preceding) {
      if (code < 0xa0) return pack(Ending.other, 1, false);
      const width = wcwidth(code);
      const widthBefore = (preceding >> 1) & 3;
      const ending: Ending = preceding >> 3;
      if (width === 0) {
        const next = ending !== Ending.emoji ? Ending.other : code === joiner ? Ending.emojiAndJoiner : Ending.emoji;
        return pack(next, code === emojiStyle && widthBefore ? 2 : widthBefore, widthBefore > 0);
      }
      const isFlagLetter = code >= 0x1f1e6 && code <= 0x1f1ff;
      const isSkinTone = code >= 0x1f3fb && code <= 0x1f3ff;
      const isEmoji = (code >= 0x2600 && code < 0x2c00) || (code >= 0x1f000 && code < 0x1fb00);
      const joins =
        widthBefore === 2 &&
        (isFlagLetter ? ending === Ending.flagLetter : isSkinTone || (isEmoji && ending === Ending.emojiAndJoiner));
      if (isFlagLetter) return pack(joins ? Ending.other : Ending.flagLetter, joins ? 2 : width, joins);
      return pack(isEmoji ? Ending.emoji : Ending.other, joins ? 2 : width, joins);
    },
  };
}
