import { encode } from "uqr";
import { type Session, call, get } from "../api";
import { fill, h, svg } from "../dom";
import { attempt, button, closed, copy, sheet } from "../widgets";
import { moment } from "../words";
import { check, onChange, row, select } from "./fields";

interface Surface {
  name: string;
  view_url: string;
  watch_url: string;
}
interface Links {
  surfaces: Surface[];
  shared_until?: number;
  warnings?: string[];
}

const reach: Record<string, string> = {
  tunnel: "Works from anywhere.",
  lan: "Works on this network.",
  tailnet: "Works on your tailnet.",
};

function qrCode(link: string) {
  const { data, size } = encode(link, { border: 3 });
  const dots = data.flatMap((line, y) => line.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ""))).join("");
  return svg(
    "svg",
    { class: "qr", viewBox: `0 0 ${size} ${size}`, role: "img", "aria-label": "The link as a QR code" },
    svg("path", { d: dots }),
  );
}

export async function share(session: Session) {
  const path = `/sessions/${session.id}`;
  let links = await get<Links>(`${path}/urls`);
  const result = h("div", { className: "stack", ariaLive: "polite" });
  const access = onChange(select("The link can", { view_url: "Watch and type", watch_url: "Only watch" }), show);
  const span = onChange(
    select(
      "Share for",
      { "": "As long as it runs", "900000": "15 minutes", "3600000": "1 hour", "86400000": "1 day" },
      "",
    ),
    update,
  );
  const lan = onChange(check("On this network", session.lan), update);
  const tunnel = onChange(check("Anywhere, through a tunnel", session.tunnel), update);

  function show() {
    const [surface] = links.surfaces;
    const link = surface?.[access.read() === "watch_url" ? "watch_url" : "view_url"] ?? "";
    const replace = button("Replace the links", async () => {
      links = await call<Links>("POST", `${path}/urls/rotate`);
      show();
    });
    const notes = [
      reach[surface?.name ?? ""] ?? "Works on this computer only. For a phone, turn on a way above.",
      links.shared_until && `Until ${moment(links.shared_until)}.`,
    ];
    fill(
      result,
      ...(links.warnings ?? []).map((warning) => h("p", "problem", warning)),
      h(
        "div",
        "link",
        qrCode(link),
        h(
          "div",
          "stack",
          h("code", "", link),
          h("p", "muted", notes.filter(Boolean).join(" ")),
          h(
            "div",
            "row",
            button("Copy", () => copy(link), "primary"),
            replace,
          ),
        ),
      ),
    );
  }
  async function update() {
    fill(result, h("p", "muted", "Setting up…"));
    await attempt(
      async () =>
        (links = await call<Links>("PUT", `${path}/share`, {
          lan: lan.read(),
          tunnel: tunnel.read(),
          for_ms: Number(span.read()) || undefined,
        })),
    );
    show();
  }
  show();
  await closed(sheet(`Share ${session.title}`, "", h("div", "stack", row(lan, tunnel), row(access, span), result)));
}
