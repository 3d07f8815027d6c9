// The list of questions, with its search and filters.
(() => {
  const data = dataOf("questions");
  if (!data) return;
  const FIRST = 5;
  const MORE = 25;
  const { who, facets } = data;
  const byId = (id) => document.getElementById(id);
  const controls = byId("questions-controls");
  const place = controls.closest("section").id;
  const search = controls.querySelector("input");
  const names = ["search", "question", ...facets.map((facet) => facet.name)];
  const fields = Object.entries(data.items);
  const items = data.items.id.map((_, row) => Object.fromEntries(fields.map(([name, own]) => [name, own[row]])));
  const count = (n) => n.toLocaleString("en");
  const valueOf = (item, index) => facets[index].values[item.facets[index]];
  const whose = (run, what) => (who.length > 1 ? `${who[run]}'s ${what}` : what);

  function option(item, text, index) {
    const tags = [];
    const tag = (kind, words) => tags.push(element("span", `tag ${kind}`, words));
    const oneKey = item.keys.every((key) => key === item.keys[0]);
    item.keys.forEach((key, run) => {
      if (key === index && !(oneKey && run)) tag("key", oneKey ? "key" : whose(run, "key"));
    });
    item.picks.forEach((pick, run) => pick === index && tag("pick", data.picked ? `${who[run]}'s pick` : who[run]));
    if (item.labels && item.labels.some((label) => label.right.includes(index))) tag("correction", "correction");
    const shares = (item.shares || []).map((own) => element("td", "numeric", own ? `${(own[index] / 10).toFixed(1)}%` : "–"));
    return element("tr", "", element("th", "", String.fromCharCode(65 + index)), element("td", "", text, " ", ...tags), ...shares);
  }

  function options(item) {
    const titles = (item.shares || []).map((_, run) => element("th", "numeric", who.length > 1 ? who[run] : "probability"));
    const head = titles.length ? [element("tr", "aside", element("td"), element("td"), ...titles)] : [];
    return element("table", "options", ...head, ...item.choices.map((text, index) => option(item, text, index)));
  }

  function remarks(item) {
    const line = (title, text, kind = "") => element("p", kind, element("b", "", `${title[0].toUpperCase()}${title.slice(1)}: `), text);
    return [
      ...(item.remark ? [element("p", "", item.remark)] : []),
      ...(item.replies || []).flatMap((reply, run) => (reply === null ? [] : line(whose(run, "reply"), reply.trim() || "(empty)", "reply"))),
      ...(item.labels || []).map((label) =>
        element("p", "", element("b", "", `${label.by}: `), `${label.type}. `, label.correction ? `Correction: ${label.correction.replace(/(?<![.!?])$/, ".")} ` : "", label.note ?? ""),
      ),
    ];
  }

  function card(item) {
    const link = element("a", "jump", "Link");
    link.href = `#${place}?question=${item.id}`;
    const facts = facets.flatMap((facet, index) => {
      const value = valueOf(item, index);
      return value ? (facet.name === "picked" ? `picked ${value}` : value) : [];
    });
    const question = element("p", "", item.question || `Question ${item.id}; the logs do not hold its text.`);
    question.dir = "auto";
    const node = element("article", "", element("h3", "", element("span", "", facts.join(" · ")), link), question, options(item), ...remarks(item));
    node.tabIndex = -1;
    return node;
  }

  function searched(item) {
    const labels = (item.labels || []).flatMap((label) => [label.note, label.correction]);
    return (item.text ??= [valueOf(item, 0), item.question, ...item.choices, ...(item.replies || []), ...labels].join(" ").toLowerCase());
  }

  function withDefaults(choices) {
    if (!names.some((name) => choices.has(name))) for (const entry of Object.entries(data.default)) choices.set(...entry);
    return choices;
  }

  // Each menu counts what its values would show, given the other filters.
  function fill(menu, index, wanted, others) {
    const counts = new Map([...facets[index].values, ...(wanted ? [wanted] : [])].map((value) => [value, 0]));
    for (const item of others) {
      const value = valueOf(item, index);
      if (value) counts.set(value, counts.get(value) + 1);
    }
    const entries = [...counts].map(([value, n]) => new Option(`${value} (${count(n)})`, value));
    menu.replaceChildren(new Option(`All (${count(others.length)})`, ""), ...entries);
    menu.value = wanted;
  }

  function status(choices, shown, found) {
    const filters = names.filter((name) => choices.get(name)).map((name) => `${name}: ${choices.get(name)}`);
    if (!filters.length) return [`Showing ${count(shown)} of ${count(items.length)}.`];
    const all = element("a", "jump", "Clear the filters");
    all.href = `#${place}?search=`;
    const which = found ? `Showing ${count(shown)} of ${count(found)} that match, out of ${count(items.length)}` : `None of the ${count(items.length)} match`;
    return [`${which} (${filters.join("; ")}). `, all];
  }

  address.watch((given) => {
    const choices = withDefaults(given);
    const [text, id] = ["search", "question"].map((name) => choices.get(name) ?? "");
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = facets.map((facet) => choices.get(facet.name) ?? "");
    const found = items.filter((item) => (!id || item.id === id) && words.every((word) => searched(item).includes(word)));
    const passing = (except) => found.filter((item) => wanted.every((value, index) => !value || index === except || valueOf(item, index) === value));
    facets.forEach((facet, index) => {
      const menu = controls.querySelector(`[name=${facet.name}]`);
      if (menu) fill(menu, index, wanted[index], passing(index));
    });
    if (search.value !== text) search.value = text;
    const matches = passing(-1);
    const shown = matches.slice(0, Math.max(Number(choices.get("shown")) || 0, FIRST));
    byId("items").replaceChildren();
    for (const item of shown) byId("items").append(card(item));
    byId("questions-status").replaceChildren(...status(choices, shown.length, matches.length));
    byId("more").hidden = byId("all").hidden = shown.length === matches.length;
  });

  controls.addEventListener("input", ({ target: { name, value } }) => {
    const choices = withDefaults(address.choices());
    // One entry in the history for a search, not one for each letter of it.
    const replace = name === "search" && Boolean(choices.get(name));
    for (const other of ["shown", "question"]) choices.delete(other);
    choices.set(name, value);
    address.go(place, choices, { replace });
  });

  for (const [id, more] of [["more", MORE], ["all", items.length]]) {
    byId(id).addEventListener("click", () => {
      const [choices, before] = [address.choices(), byId("items").children.length];
      choices.set("shown", before + more);
      address.go(place, choices, { replace: true });
      byId("items").children[before].focus(); // The button may have disappeared.
    });
  }
})();
