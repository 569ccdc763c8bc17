const paths = {
  sessions: "M3 5h18v14H3zM7 10l3 2.5L7 15M13 15h4",
  agents: "M5 8h14v11H5zM12 4v4M9.5 12.5v2M14.5 12.5v2M2 12v3M22 12v3",
  epics: "M3 9.5h5v5H3zM16 4h5v5h-5zM16 15h5v5h-5zM8 12h4M16 6.5h-4v11h4",
  automations: "M13 3L5 14h6l-1 7 8-11h-6z",
  triage: "M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5",
  changes: "M12 4v10M7 9h10M7 19h10",
  secrets: "M5 11h14v9H5zM8 11V8a4 4 0 018 0v3",
  appearance: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 3v18M12 9l5-4M12 14l8-6M12 19l9-7",
  settings: "M4 7h16M4 17h16M9 4v6M15 14v6",
  room: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  search: "M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM15.5 15.5L20 20",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  up: "M6 15l6-6 6 6",
  down: "M6 9l6 6 6-6",
  rename: "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
  pin: "M9 4h6l-1 6 4 4H6l4-4zM12 14v7",
  share: "M12 15V4M8 8l4-4 4 4M5 13v7h14v-7",
  inbox: "M4 5h16v11H10l-4 4v-4H4z",
  revive: "M4 5v5h5M4.5 10A8 8 0 115 16",
  kill: "M12 3v9M7 6.5a7.5 7.5 0 1010 0",
  remove: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg viewBox="0 0 24 24" class="icon" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
