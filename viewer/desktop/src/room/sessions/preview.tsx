// A session's screen in miniature.
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { get } from "../../api";
import { ansiNames } from "../../appearance";
import type { Session } from "../../store/types";
import { throttle } from "../../timing";

/** A span's text, foreground, background and attribute bits. A colour is an ANSI index or CSS. */
interface Span {
  t: string;
  f?: number | string;
  b?: number | string;
  a?: number;
}
interface Row {
  s?: Span[];
}

const shownRows = 9;
const attribute = { bold: 1, faint: 2, inverse: 16, hidden: 32 };

const cssColor = (color: Span["f"]) => (typeof color === "number" ? `var(--${ansiNames[color]})` : color);

function StyledSpan({ span }: { span: Span }) {
  const { t: text, a: bits = 0 } = span;
  const foreground = cssColor(span.f);
  const background = cssColor(span.b);
  const isInverse = bits & attribute.inverse;
  const style = {
    color: isInverse ? (background ?? "var(--background)") : foreground,
    backgroundColor: isInverse ? (foreground ?? "var(--foreground)") : background,
    fontWeight: bits & attribute.bold ? 700 : undefined,
    opacity: bits & attribute.faint ? 0.6 : undefined,
  };
  return <span style={style}>{bits & attribute.hidden ? " ".repeat(text.length) : text}</span>;
}

/** A row is blank if it has only spaces, or an editor's tilde. */
function isBlank({ s: spans = [] }: Row = {}) {
  return /^~?\s*$/.test(spans.map((span) => span.t).join(""));
}

/** loadRows gives the screen's last rows, with one blank row for each run of them. */
async function loadRows(id: string) {
  const { rows } = await get<{ rows: Row[] }>(`/sessions/${id}/preview`);
  return rows.filter((row, index) => !isBlank(row) || !isBlank(rows[index + 1])).slice(-shownRows);
}

function useIsOnScreen(ref: RefObject<Element | null>) {
  const [isOnScreen, setOnScreen] = useState(false);
  useLayoutEffect(() => {
    const observer = new IntersectionObserver((entries) => setOnScreen(entries.at(-1)?.isIntersecting ?? false));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return isOnScreen;
}

/** A Preview loads only while it is on screen, and only after new output. */
export function Preview({ session: { id, activeAt } }: { session: Session }) {
  const element = useRef<HTMLDivElement>(null);
  const isOnScreen = useIsOnScreen(element);
  const [shown, setShown] = useState({ rows: [] as Row[], activeAt: 0 });

  const wantedAt = useRef(activeAt);
  wantedAt.current = activeAt;
  async function load() {
    const loadedAt = wantedAt.current;
    setShown({ rows: await loadRows(id), activeAt: loadedAt });
  }
  const loadSoon = useMemo(() => throttle(load), [id]);
  useLayoutEffect(() => {
    if (isOnScreen && shown.activeAt !== activeAt) loadSoon();
  });

  return (
    <div ref={element} class="preview" aria-hidden="true">
      {shown.rows.map((row) => (
        <div>
          {row.s?.map((span) => (
            <StyledSpan span={span} />
          ))}
        </div>
      ))}
    </div>
  );
}
