// The address holds all that a reader has chosen, as #section?name=value. Each part of the page
// draws itself from it, so a link, a reload and Back all show the same.
const address = (() => {
  const watchers = [];
  let current = location.hash;

  function read() {
    const [place, query = ""] = current.slice(1).split(/\?(.*)/s);
    return { place, choices: new URLSearchParams(query) };
  }

  function target() {
    try {
      return document.getElementById(decodeURIComponent(read().place));
    } catch {
      return null;
    }
  }

  function draw() {
    for (const watcher of watchers) watcher(read().choices);
    document.querySelector(".target")?.classList.remove("target");
    target()?.classList.add("target");
  }

  function go(place, choices, { replace = false } = {}) {
    const query = choices.toString();
    current = `#${place}${query && "?"}${query}`;
    try {
      if (current !== location.hash) history[replace ? "replaceState" : "pushState"]({}, "", current);
    } catch {
      // A notebook's frame has no address of its own.
    }
    draw();
  }

  // A link without choices keeps those that were made. One with choices keeps only the sorting.
  function follow(event) {
    const href = event.target.closest("a")?.getAttribute("href");
    if (!href?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const [place, query] = href.slice(1).split(/\?(.*)/s);
    const kept = [...read().choices].filter(([name]) => query === undefined || name.startsWith("sort-"));
    go(place, new URLSearchParams([...new URLSearchParams(query), ...kept]));
    target()?.scrollIntoView();
  }

  function start() {
    const changed = () => {
      current = location.hash;
      draw();
    };
    let restoring = false;
    addEventListener("popstate", (event) => {
      restoring = event.state !== null;
      changed();
    });
    addEventListener("hashchange", () => {
      changed();
      if (!restoring) target()?.scrollIntoView();
    });
    document.addEventListener("click", follow);
    draw();
    target()?.scrollIntoView();
  }

  return { start, go, choices: () => read().choices, watch: (watcher) => watchers.push(watcher) };
})();

// Text only ever enters the page as text nodes.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function dataOf(kind) {
  const script = document.getElementById(`${kind}-data`);
  return script && JSON.parse(script.textContent);
}
