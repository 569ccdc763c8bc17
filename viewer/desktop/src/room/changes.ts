import { get, listSessions } from "../api";
import { fill, h, home } from "../dom";
import { here } from "../here";
import { button, iconButton } from "../widgets";
import { counted, longPath, shortPath } from "../words";
import { type View, empty, folding, keepFresh, kept } from "./view";

interface File {
  path: string;
  oldPath: string | null;
  status: string;
  additions: number;
  deletions: number;
  binary: boolean;
  patch: string | null;
  patchOmitted: boolean;
}

const linesAtOnce = 2000;

/** numbered is a patch's lines from its first hunk on, each with its numbers before and after. */
function numbered(patch: string) {
  let [before, after] = [0, 0];
  const start = patch.search(/^@@/m);
  return (start < 0 ? [] : patch.slice(start).replace(/\n$/, "").split("\n")).map((text) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    const kind = { "+": "plus", "-": "minus", " ": "same" }[text[0] ?? ""] ?? "hunk";
    return {
      kind,
      text,
      before: kind === "minus" || kind === "same" ? String(before++) : "",
      after: kind === "plus" || kind === "same" ? String(after++) : "",
    };
  });
}

function patchOf({ binary, patch, patchOmitted }: File) {
  const lines = numbered(patch ?? "");
  if (!lines.length)
    return [
      h("p", "muted", binary ? "A binary file." : patchOmitted ? "Too large to show." : "No lines have changed."),
    ];
  const table = h("div", "patch");
  const more = button("Show more", addLines);
  function addLines() {
    table.append(
      ...lines
        .splice(0, linesAtOnce)
        .map(({ kind, text, before, after }) =>
          h("div", { className: kind, "data-before": before, "data-after": after }, h("span", "", text)),
        ),
    );
    more.hidden = !lines.length;
  }
  addLines();
  return [table, more];
}

const tally = (added: number, deleted: number) =>
  h("span", "mono", h("span", "added", `+${added}`), " ", h("span", "deleted", `−${deleted}`));

const fileSection = (file: File, open: boolean) =>
  folding(
    "file",
    [
      h("code", "path", file.oldPath ? `${file.oldPath} → ${file.path}` : file.path),
      h("span", "tag", file.status),
      h("span", "spacer"),
      tally(file.additions, file.deletions),
    ],
    () => patchOf(file),
    open,
  );

export function changesView(view: View) {
  const folders = h("datalist", { id: "folders" });
  const folder = h("input", {
    type: "text",
    className: "mono folder",
    ariaLabel: "Folder",
    value: shortPath(view.subject ?? here.session?.cwd ?? home),
    spellcheck: false,
  });
  folder.setAttribute("list", folders.id);
  const mode = h(
    "select",
    { ariaLabel: "Compare with" },
    h("option", { value: "" }, "Uncommitted"),
    h("option", { value: "branch" }, "The whole branch"),
  );
  const list = h("div", "stack");
  const sections = kept<HTMLDetailsElement>();
  view.body.append(list);
  listSessions().then(
    (sessions) =>
      fill(folders, ...[...new Set(sessions.map(({ cwd }) => shortPath(cwd)))].map((value) => h("option", { value }))),
    () => {},
  ); // it can still be typed

  const load = () =>
    get<{ isRepo: boolean; files: File[] }>("/git/diff", { cwd: longPath(folder.value.trim()), mode: mode.value });
  const refresh = keepFresh(
    view,
    load,
    ({ isRepo, files }) => {
      if (!isRepo)
        return fill(
          list,
          empty("changes", "Not a git repository", "Choose another folder above, or a session’s Changes button."),
        );
      if (!files.length) return fill(list, empty("changes", "No changes", "The working tree is clean."));
      const sum = (key: "additions" | "deletions") => files.reduce((total, file) => total + file[key], 0);
      let room = linesAtOnce;
      fill(
        list,
        h("div", "row", h("span", "muted", counted(files.length, "file")), tally(sum("additions"), sum("deletions"))),
        ...files.map((file) => {
          const fits = (room -= file.additions + file.deletions) > 0;
          return sections(file.path, file, (old) => fileSection(file, old?.open ?? fits));
        }),
      );
    },
    ({ type }) => type === "command_end",
    () => fill(list),
  );
  view.tools.append(folder, folders, mode, iconButton("revive", "Refresh", refresh));
  view.tools.addEventListener("change", refresh);
  addEventListener("focus", refresh, { signal: view.signal });
}
