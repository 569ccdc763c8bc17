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

const modes = { absent: "000000", file: "100644", executable: "100755", link: "120000", submodule: "160000" };

/** parseHunks gives the lines from the first hunk on, each with its number before and after the change. */
function parseHunks(section: string) {
  const lines: Line[] = [];
  const start = section.search(/(?<=^|\n)@@/);
  if (start < 0) return lines;

  let before = 0;
  let after = 0;
  for (const text of section.slice(start).replace(/\n$/, "").split("\n")) {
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

/** linkTarget reads where a link points from its lines of one kind. */
function linkTarget(lines: Line[], kind: string) {
  return lines
    .filter((line) => line.kind === kind)
    .map((line) => line.text.slice(1))
    .join("\n");
}

function describeLink({ oldMode, newMode }: ChangedFile, lines: Line[]) {
  const oldTarget = linkTarget(lines, "minus");
  const newTarget = linkTarget(lines, "plus");
  if (oldMode === modes.absent) return `A new symbolic link to ${newTarget}`;
  if (newMode === modes.absent) return `Deleted: a symbolic link to ${oldTarget}`;
  if (oldMode !== modes.link) return `The file has become a symbolic link to ${newTarget}`;
  if (newMode !== modes.link) return `A symbolic link to ${oldTarget} has become a file.`;
  if (!lines.length) return "A symbolic link, which points where it did.";
  return `The symbolic link now points to ${newTarget} instead of ${oldTarget}`;
}

function describeMode({ oldMode, newMode }: ChangedFile) {
  if (oldMode === modes.submodule || newMode === modes.submodule) return "A submodule.";
  if (newMode === modes.executable)
    return oldMode === modes.absent ? "A new executable file." : "The file is now executable.";
  if (oldMode === modes.executable && newMode === modes.file) return "The file is no longer executable.";
  return undefined;
}

function whyNoLines({ binary, patchOmitted, status, oldMode }: ChangedFile) {
  if (binary) return "A binary file.";
  if (patchOmitted) return "Too large to show.";
  if (status === "renamed") return "Renamed, with the same content.";
  if (status !== "modified") return "An empty file.";
  return oldMode ? undefined : "No lines have changed.";
}

/** readChange gives a file's changed lines, and in words what lines cannot show. */
function readChange(file: ChangedFile) {
  // A file that has become a link, or the reverse, has two sections: the old deleted, and the new added.
  const sections = (file.patch ?? "").split(/(?<=\n)(?=diff --git )/).map(parseHunks);
  if (file.oldMode !== modes.link && file.newMode !== modes.link) {
    const lines = sections.flat();
    return { lines, notes: [describeMode(file), !lines.length && whyNoLines(file)] };
  }
  if (file.patch === null) return { lines: [], notes: ["A symbolic link.", whyNoLines(file)] };
  const fileLines = sections.length > 1 ? sections[file.oldMode === modes.link ? 1 : 0] : [];
  return { lines: fileLines ?? [], notes: [describeLink(file, sections.flat())] };
}

export function Patch({ file }: { file: ChangedFile }) {
  const { lines, notes } = useMemo(() => readChange(file), [file]);
  const [shown, setShown] = useState(linesAtOnce);
  const note = notes.filter(Boolean).join(" ");
  return (
    <>
      {note && <p class="muted">{note}</p>}
      {lines.length > 0 && (
        <div class="patch">
          {lines.slice(0, shown).map(({ kind, text, before, after }) => (
            <div class={kind} data-before={before} data-after={after}>
              <span>{text}</span>
            </div>
          ))}
        </div>
      )}
      {lines.length > shown && <Button onClick={() => setShown(shown + linesAtOnce)}>Show more</Button>}
    </>
  );
}
