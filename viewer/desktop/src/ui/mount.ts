import { type ComponentChild, render } from "preact";

/** mount adds content to the page. It returns a function that takes it away. */
export function mount(content: ComponentChild) {
  const container = document.createElement("div");
  container.style.display = "contents";
  document.body.append(container);
  render(content, container);
  return () => {
    render(null, container);
    container.remove();
  };
}
