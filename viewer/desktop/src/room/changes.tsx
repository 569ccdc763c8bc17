import { useLayoutEffect, useState } from "preact/hooks";
import { currentSession } from "../current-tab";
import { home } from "../facts";
import { expandHome, formatCount, shortenHome } from "../format";
import { place, select } from "../navigation";
import { diffQuery, sessionsQuery } from "../store/queries";
import { reload, useQuery } from "../store/store";
import type { ChangedFile, Diff } from "../store/types";
import { IconButton } from "../ui/button";
import { Options, Suggestions } from "../ui/fields";
import { Collapsible, Empty, LineCounts, Spacer } from "../ui/parts";
import { Patch, linesAtOnce } from "./patch";
import { View } from "./view";

const comparisons = { "": "Uncommitted", branch: "The whole branch" };

/** A run's commit means nothing in another repository. */
function changeFolder(folder: string) {
  const compare = place.value?.compare === "commit" ? "" : place.value?.compare;
  select({ folder, compare, base: undefined });
}

function FolderInput({ folder }: { folder: string }) {
  const [text, setText] = useState(shortenHome(folder));
  useLayoutEffect(() => setText(shortenHome(folder)), [folder]);
  const sessions = useQuery(sessionsQuery).data ?? [];
  const folders = new Set(sessions.map(({ cwd }) => shortenHome(cwd)));
  return (
    <>
      <input
        type="text"
        class="mono folder"
        aria-label="Folder"
        list="folders"
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onChange={(event) => changeFolder(expandHome(event.currentTarget.value.trim()))}
      />
      <Suggestions id="folders" values={[...folders]} />
    </>
  );
}

function FileChanges({ file, startsOpen }: { file: ChangedFile; startsOpen: boolean }) {
  const summary = (
    <>
      <code class="path">{file.oldPath ? `${file.oldPath} → ${file.path}` : file.path}</code>
      <span class="tag">{file.status}</span>
      <Spacer />
      <LineCounts class="mono" additions={file.additions} deletions={file.deletions} />
    </>
  );
  return (
    <Collapsible class="file" summary={summary} startsOpen={startsOpen}>
      <Patch file={file} />
    </Collapsible>
  );
}

/** describeComparison says in words what the files are compared with. */
function describeComparison(compare: string, { base }: Diff) {
  if (compare === "commit") return "since the commit at which the run began";
  if (compare !== "branch") return "since the last commit";
  return base ? `since this branch left ${base}` : "since the last commit, as there is no branch to compare with";
}

function FileList({ diff, compare }: { diff: Diff; compare: string }) {
  const { isRepo, files, omittedFiles = 0 } = diff;
  const comparison = describeComparison(compare, diff);
  if (!isRepo)
    return (
      <Empty
        icon="changes"
        title="Not a git repository"
        text="Choose another folder above, or a session’s Changes button."
      />
    );
  if (!files.length) return <Empty icon="changes" title="No changes" text={`Nothing has changed ${comparison}.`} />;

  let additions = 0;
  let deletions = 0;
  const sections = [];
  for (const file of files) {
    additions += file.additions;
    deletions += file.deletions;
    sections.push(<FileChanges key={file.path} file={file} startsOpen={additions + deletions < linesAtOnce} />);
  }
  return (
    <div class="stack">
      <div class="row">
        <span class="muted">
          {formatCount(files.length + omittedFiles, "file")} changed {comparison}
        </span>
        <LineCounts class="mono" additions={additions} deletions={deletions} />
      </div>
      {omittedFiles > 0 && (
        <p class="question">
          Only the first {files.length} are shown and counted in lines. Left out:{" "}
          {formatCount(omittedFiles, "untracked file")}.
        </p>
      )}
      {sections}
    </div>
  );
}

export function ChangesView() {
  const { folder = currentSession.value?.cwd ?? home, compare = "", base } = place.value ?? {};
  const query = diffQuery({ cwd: folder, mode: compare, base: compare === "commit" ? base : undefined });
  const options = base ? { ...comparisons, commit: "Since the run began" } : comparisons;
  const { data, error } = useQuery(query);
  const tools = (
    <>
      <FolderInput folder={folder} />
      <select
        aria-label="Compare with"
        value={compare}
        onChange={(event) => select({ compare: event.currentTarget.value })}
      >
        <Options options={options} />
      </select>
      <IconButton icon="revive" label="Refresh" onClick={() => reload(query)} />
    </>
  );
  return (
    <View tools={tools} error={error}>
      {data && !error && <FileList diff={data} compare={compare} />}
    </View>
  );
}
