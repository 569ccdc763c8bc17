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
        onChange={(event) => select({ folder: expandHome(event.currentTarget.value.trim()) })}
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

function FileList({ diff }: { diff: Diff }) {
  const { isRepo, files } = diff;
  if (!isRepo)
    return (
      <Empty
        icon="changes"
        title="Not a git repository"
        text="Choose another folder above, or a session’s Changes button."
      />
    );
  if (!files.length) return <Empty icon="changes" title="No changes" text="The working tree is clean." />;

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
        <span class="muted">{formatCount(files.length, "file")}</span>
        <LineCounts class="mono" additions={additions} deletions={deletions} />
      </div>
      {sections}
    </div>
  );
}

export function ChangesView() {
  const { folder = currentSession.value?.cwd ?? home, compare = "" } = place.value ?? {};
  const query = diffQuery({ cwd: folder, mode: compare });
  const { data, error } = useQuery(query);
  const tools = (
    <>
      <FolderInput folder={folder} />
      <select
        aria-label="Compare with"
        value={compare}
        onChange={(event) => select({ compare: event.currentTarget.value })}
      >
        <Options options={comparisons} />
      </select>
      <IconButton icon="revive" label="Refresh" onClick={() => reload(query)} />
    </>
  );
  return (
    <View tools={tools} error={error}>
      {data && !error && <FileList diff={data} />}
    </View>
  );
}
