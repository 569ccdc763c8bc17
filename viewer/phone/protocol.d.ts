// What the server sends and takes. The Go side is frame.go, colors.go, summary.go, list.go, start.go, actions.go, fit.go and host/wire/rows.go.

interface Span {
  t: string;
  f?: number | string;
  b?: number | string;
  a?: number;
  u?: number;
  l?: string;
  c?: boolean;
  n?: number;
}

interface Row {
  s?: Span[];
  w?: boolean;
}

interface Summary {
  kind: "password" | "question" | "waiting" | "working" | "failed" | "exited";
  words: string;
  name: string;
  command: string;
  title: string;
  id: string;
  question?: string;
  question_id?: string;
  choices?: string[];
  from_ask?: boolean;
  heading: string;
  detail: string;
}

interface Session extends Summary {
  control: boolean;
}

interface Entry extends Summary {
  path: string;
  last_line: string;
  age_ms: number;
}

interface RowsFrame {
  run: number;
  cols: number;
  alt: boolean;
  oldest: number;
  from: number;
  history: Row[];
  screen: (Row | number)[];
}

interface Message {
  id: string;
  ts: number;
  text: string;
  source: string;
  delivered_at: number | null;
  reply?: string;
  replied_at?: number;
  seen_at?: number;
  earlier_replies?: { text: string; ts: number }[];
}

interface Frame {
  session?: Session;
  rows?: RowsFrame;
  messages?: Message[];
  colors?: Colors;
  fit_problem?: string;
}

interface Size {
  cols: number;
  rows: number;
}

interface Startable {
  label: string;
  agent?: string;
  like?: string;
}

/** Each list has the sixteen ANSI colours, the background, the foreground and the cursor. */
interface Colors {
  dark?: string[];
  light?: string[];
}

interface Input {
  text?: string;
  enter?: boolean;
  paste?: boolean;
  secret?: boolean;
  press?: string;
}
