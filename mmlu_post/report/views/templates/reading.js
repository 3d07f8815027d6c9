// The list of questions. Text only ever enters the page as text nodes.
(() => {
  const PAGE = 25;
  const MOST_PRINTED = 400;
  const byId = (id) => document.getElementById(id);
  const { who, correction, items } = JSON.parse(byId("data").textContent);
  const menus = ["subject", "type", "direction"].map(byId).filter(Boolean);
  let matches = items;

  function element(tag, className, ...children) {
    const node = document.createElement(tag);
    node.className = className;
    node.append(...children);
    return node;
  }

  function option(item, text, index) {
    const row = element("li", "", text);
    const tag = (kind, label) => row.append(element("span", `tag ${kind}`, label));
    if (index === item.key) tag("key", "key");
    item.picks.forEach((pick, run) => {
      const p = item.probabilities[run];
      if (pick === index) tag("pick", who[run] + (p === null ? "" : `, ${Math.round(100 * p)}%`));
    });
    if (item.corrected?.includes(index)) tag("correction", correction);
    return row;
  }

  function card(item) {
    const remarks = [
      ...who.map((name, run) => [name, item.picks[run] === null && "no letter"]),
      ["reply", item.reply],
      [correction, !item.corrected && item.correction],
      ["note", item.note],
    ].filter(([, text]) => text);
    const node = element(
      "article",
      "",
      element("h3", "", [item.subject, item.type, item.direction].filter(Boolean).join(" · ")),
      element("p", "", item.question),
      element("ol", "", ...item.choices.map((text, index) => option(item, text, index))),
      ...remarks.map(([name, text]) =>
        element("p", "aside", element("b", "", `${name[0].toUpperCase()}${name.slice(1)}: `), text),
      ),
    );
    node.tabIndex = -1;
    return node;
  }

  // Returns the first card that it added.
  function showUpTo(count) {
    const list = byId("items");
    const added = matches.slice(list.children.length, count).map(card);
    for (const node of added) list.append(node);
    const [shown, found, total] = [list.children, matches, items].map((x) => x.length.toLocaleString("en"));
    byId("count").textContent =
      matches.length === items.length ? `Showing ${shown} of ${total}.`
      : matches.length ? `Showing ${shown} of ${found} that match, out of ${total}.`
      : `None of the ${total} match.`;
    byId("more").hidden = byId("all").hidden = list.children.length === matches.length;
    return added[0];
  }

  function filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const searched = (item) =>
      (item.text ??= [item.subject, item.question, ...item.choices, item.note, item.correction].join(" ").toLowerCase());
    matches = items.filter(
      (item) =>
        menus.every((menu) => !menu.value || item[menu.id] === menu.value) &&
        words.every((word) => searched(item).includes(word)),
    );
    byId("items").replaceChildren();
    showUpTo(PAGE);
  }

  for (const menu of menus) {
    const counts = new Map();
    for (const item of items) counts.set(item[menu.id], (counts.get(item[menu.id]) ?? 0) + 1);
    for (const value of [...counts.keys()].sort()) menu.add(new Option(`${value} (${counts.get(value)})`, value));
    menu.addEventListener("change", filter);
  }
  byId("search").addEventListener("input", filter);
  // Focus follows the list, since the button may disappear.
  byId("more").addEventListener("click", () => showUpTo(byId("items").children.length + PAGE).focus());
  byId("all").addEventListener("click", () => showUpTo(Infinity).focus());
  addEventListener("beforeprint", () => showUpTo(MOST_PRINTED));
  filter();
})();
