import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { closeRoom, place, roomIsWholePage, saveScrollTop, savedScrollTop, viewTitles } from "../navigation";
import { IconButton } from "../ui/button";
import { Problem } from "../ui/parts";

const scrollSettleMs = 100;

/** useKeptScroll saves how far an element is scrolled, and goes back there once its content has loaded after a reload. */
function useKeptScroll(ref: RefObject<HTMLElement | null>) {
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return undefined;

    const wanted = savedScrollTop();
    const loading = new MutationObserver(() => {
      if (element.scrollHeight - element.clientHeight < wanted - 1) return;
      element.scrollTop = wanted;
      loading.disconnect();
    });
    if (wanted) loading.observe(element, { childList: true, subtree: true });

    let timer = 0;
    element.addEventListener("scroll", () => {
      loading.disconnect();
      clearTimeout(timer);
      timer = setTimeout(() => saveScrollTop(element.scrollTop), scrollSettleMs);
    });
    return () => {
      loading.disconnect();
      clearTimeout(timer);
    };
  }, []);
}

interface ViewProps {
  /** Controls beside the heading. */
  tools?: ComponentChildren;
  /** Why its data could not be loaded. */
  error?: string;
  children: ComponentChildren;
}

/** View is the frame of each of the control room's views. */
export function View({ tools, error, children }: ViewProps) {
  const body = useRef<HTMLDivElement>(null);
  useKeptScroll(body);
  return (
    <section class="view">
      <header>
        <h1>{place.value && viewTitles[place.value.view]}</h1>
        <div class="row">{tools}</div>
        {!roomIsWholePage && <IconButton icon="close" label="Back to the terminal" onClick={closeRoom} />}
      </header>
      <div ref={body} class="body">
        <Problem text={error} />
        {children}
      </div>
    </section>
  );
}
