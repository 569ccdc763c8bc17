const dotColors = { idle: "", busy: "#4c9bff", attention: "#ffab2e", ended: "" };

export type FaviconState = keyof typeof dotColors;

/** setFavicon puts the session's state where it is seen from other tabs. */
export function setFavicon(state: FaviconState) {
  const link = document.querySelector<HTMLLinkElement>("link[rel=icon]");
  if (!link || link.dataset.mark === state) return;
  const dot = dotColors[state];
  const picture = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" opacity="${state === "ended" ? 0.4 : 1}">
<rect x="1" y="1" width="30" height="30" rx="7" fill="#17181c" stroke="#777"/>
<path d="M8 10l7 6-7 6M18 23h7" fill="none" stroke="#fff" stroke-width="3" stroke-linecap="round" stroke-linejoin="round"/>
${dot && `<circle cx="24" cy="8" r="8" fill="${dot}"/>`}</svg>`;
  link.dataset.mark = state;
  link.href = `data:image/svg+xml,${encodeURIComponent(picture)}`;
}
