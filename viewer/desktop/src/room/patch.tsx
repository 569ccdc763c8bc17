// The changed lines of one file.
import { useMemo, useState } from "preact/hooks";
import type { ChangedFile } from "../store/types";
import { Button } from "../ui/button";

export const linesAtOnce = 2000;

interface Line {
  kind: string;
  text: string;
  before?: number;
  after?: number;
}

/** parsePatch gives a patch's lines from its first hunk on, each with its number before and after the change. */
function parsePatch(patch: string) {
  const lines: Line[] = [];
  const start = patch.search(/^@@/m);
  if (start < 0) return lines;

  let before = 0;
  let after = 0;
  for (const text of patch.slice(start).replace(/\n$/, "").split("\n")) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) {
      before = Number(hunk[1]);
      after = Number(hunk[2]);
    }
    if (text.startsWith("+")) lines.push({ kind: "plus", text, after: after++ });
    else if (text.startsWith("-")) lines.push({ kind: "minus", text, before: before++ });
    else if (text.startsWith(" ")) lines.push({ kind: "same", text, before: before++, after: after++ });
    else lines.push({ kind: "hunk", text });
  }
  return lines;
}

function whyNoLines({ binary, patchOmitted }: ChangedFile) {
  if (binary) return "A binary file.";
  if (patchOmitted) return "Too large to show.";
  return "No lines have changed.";
}

export function Patch({ file }: { file: ChangedFile }) {
  const lines = useMemo(() => parsePatch(file.patch ?? ""), [file.patch]);
  const [shown, setShown] = useState(linesAtOnce);
  if (!lines.length) return <p class="muted">{whyNoLines(file)}</p>;
  return (
    <>
      <div class="patch">
        {lines.slice(0, shown).map(({ kind, text, before, after }) => (
          <div class={kind} data-before={before} data-after={after}>
            <span>{text}</span>
          </div>
        ))}
      </div>
      {lines.length > shown && <Button onClick={() => setShown(shown + linesAtOnce)}>Show more</Button>}
    </>
  );
}
