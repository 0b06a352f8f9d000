// The tabs of the program's files. Those that do not fit scroll, and a list beside them has all.

import { make, part } from "../dom.js";

const tabs = part("files");
const list = /** @type {HTMLSelectElement} */ (part("all-files"));

/**
 * @param {string[]} paths
 * @param {number} current
 * @param {(index: number) => void} open
 */
export function showFiles(paths, current, open) {
  const names = paths.map((path) => path.split(/[/\\]/).at(-1) ?? path);
  /** @param {string} path @param {number} index */
  const tab = (path, index) => {
    const isUnique = names.indexOf(names[index]) === names.lastIndexOf(names[index]);
    const ariaSelected = String(index === current);
    const onclick = () => open(index);
    return make(
      "button",
      { role: "tab", title: path, ariaSelected, onclick },
      isUnique ? names[index] : path,
    );
  };
  const { scrollLeft } = tabs;
  tabs.replaceChildren(...paths.map(tab));
  tabs.scrollLeft = scrollLeft;
  list.replaceChildren(...paths.map((path) => new Option(path)));
  list.selectedIndex = current;
  list.onchange = () => open(list.selectedIndex);
  fit();
}

function fit() {
  list.hidden = tabs.scrollWidth <= part("file-bar").clientWidth;
  tabs.children[list.selectedIndex]?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

new ResizeObserver(fit).observe(part("file-bar"));
tabs.addEventListener("wheel", ({ deltaY }) => (tabs.scrollLeft += deltaY), { passive: true });
