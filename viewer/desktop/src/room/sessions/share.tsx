import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { encode } from "uqr";
import { formatTime } from "../../format";
import { linksQuery, sessionQuery } from "../../store/queries";
import { useQuery, write } from "../../store/store";
import type { Links, Session } from "../../store/types";
import { Button } from "../../ui/button";
import { useCloseDialog } from "../../ui/dialogs";
import { FieldRow, Select } from "../../ui/fields";
import { Sheet } from "../../ui/modal";
import { Problem, Warnings } from "../../ui/parts";
import { CheckboxSetting, SelectSetting } from "../../ui/settings";
import { copyText } from "../../ui/toast";

const accessOptions = { view_url: "Watch and type", watch_url: "Only watch" };
const durationOptions = { "900000": "15 minutes", "3600000": "1 hour", "86400000": "1 day", "": "As long as it runs" };

const reachTexts: Record<string, string> = {
  tunnel: "Works from anywhere.",
  lan: "Works on this network.",
  tailnet: "Works on your tailnet.",
};

function QrCode({ text }: { text: string }) {
  const { data, size } = encode(text, { border: 3 });
  const squares = data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label="The link as a QR code">
      <path d={squares.join("")} />
    </svg>
  );
}

function SharedLink({ sessionId, links, isWatchOnly }: { sessionId: string; links: Links; isWatchOnly: boolean }) {
  const [surface] = links.surfaces;
  const url = (isWatchOnly ? surface?.watch_url : surface?.view_url) ?? "";
  const reach = reachTexts[surface?.name ?? ""] ?? "Works on this computer only. For a phone, turn on a way above.";
  return (
    <>
      <Warnings texts={links.warnings} />
      <div class="link">
        <QrCode text={url} />
        <div class="stack">
          <code>{url}</code>
          <p class="muted">
            {reach}
            {links.shared_until && ` Until ${formatTime(links.shared_until)}.`}
          </p>
          <div class="row">
            <Button class="primary" onClick={() => copyText(url)}>
              Copy
            </Button>
            <Button onClick={() => write("POST", `/sessions/${sessionId}/urls/rotate`)}>Replace the links</Button>
          </div>
        </div>
      </div>
    </>
  );
}

interface Sharing {
  lan: boolean;
  tunnel: boolean;
  /** When the sharing ends, if that is before the session does. */
  until?: number;
}

function saveSharing(sessionId: string, { lan, tunnel, until }: Sharing) {
  const forMs = until && Math.max(1, until - Date.now());
  return write("PUT", `/sessions/${sessionId}/share`, { lan, tunnel, for_ms: forMs });
}

export function ShareDialog({ session: opened }: { session: Session }) {
  const close = useCloseDialog();
  const { id, title, lan, tunnel } = useQuery(sessionQuery(opened.id)).data ?? opened;
  const { data: links, error } = useQuery(linksQuery(id));
  const until = links?.shared_until;
  const [access, setAccess] = useState("view_url");
  const [isSaving, setSaving] = useState(false); // a tunnel takes seconds
  // The last request holds until the store has caught up, so that a quick second change does not undo the first.
  const requested = useRef<Partial<Sharing>>({});
  useLayoutEffect(() => {
    if (!isSaving) requested.current = {};
  }, [lan, tunnel, until]);

  async function change(fields: Partial<Sharing>) {
    const wanted = { lan, tunnel, until, ...requested.current, ...fields };
    const stopsSharing = !wanted.lan && !wanted.tunnel && !fields.until;
    if (stopsSharing) wanted.until = undefined;
    requested.current = wanted;
    setSaving(true);
    try {
      await saveSharing(id, wanted);
    } catch (failure) {
      requested.current = {};
      throw failure;
    } finally {
      setSaving(false);
    }
  }

  const currentLimit = until ? `until ${until}` : "";
  const limitOptions = until ? { ...durationOptions, [currentLimit]: `Until ${formatTime(until)}` } : durationOptions;

  async function changeLimit(ms: string) {
    if (ms !== currentLimit) await change({ until: ms ? Date.now() + Number(ms) : undefined });
  }

  return (
    <Sheet title={`Share ${title}`} onDismiss={close}>
      <div class="stack">
        <FieldRow>
          <CheckboxSetting label="On this network" saved={lan} onSave={(value) => change({ lan: value })} />
          <CheckboxSetting
            label="Anywhere, through a tunnel"
            saved={tunnel}
            onSave={(value) => change({ tunnel: value })}
          />
        </FieldRow>
        <FieldRow>
          <Select label="The link can" options={accessOptions} value={access} onChange={setAccess} />
          {/* Its key takes a refusal away once a way is ticked. */}
          <SelectSetting
            key={String(lan || tunnel)}
            label="Share for"
            options={limitOptions}
            saved={currentLimit}
            onSave={changeLimit}
          />
        </FieldRow>
        <div class="stack" aria-live="polite">
          <Problem text={error} />
          {isSaving && <p class="muted">Setting up…</p>}
          {!isSaving && links && <SharedLink sessionId={id} links={links} isWatchOnly={access === "watch_url"} />}
        </div>
      </div>
    </Sheet>
  );
}
