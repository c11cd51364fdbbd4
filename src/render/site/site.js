// @ts-check
"use strict";

/** @param {string} selector @returns {HTMLElement[]} */
const all = (selector) => Array.from(document.querySelectorAll(selector));
/** @param {number} value */
const number = (value) => value.toLocaleString("en-US");
/** @param {number} value @param {number} places */
const round = (value, places) => Math.round(value * 10 ** places) / 10 ** places;
/** @param {HTMLElement} element @param {string} key */
const datum = (element, key) => Number(element.dataset[key]);

/** @param {HTMLFormElement} filters */
function leaderboard(filters) {
  const rows = all("#leaderboard tbody tr");
  const filter = () => {
    const choice = new FormData(filters);
    const text = String(choice.get("text")).trim().toLowerCase();
    for (const row of rows) {
      const matches = `${row.dataset.name} ${row.dataset.category}`.toLowerCase().includes(text);
      row.hidden = !matches || !["", row.dataset.state].includes(String(choice.get("state")));
    }
    all("#shown")[0].textContent = `${rows.filter((row) => !row.hidden).length} shown`;
  };
  filters.addEventListener("input", filter);
  filters.addEventListener("submit", (event) => event.preventDefault());
  filter();

  for (const button of all("[data-sort]")) {
    button.addEventListener("click", () => {
      const key = String(button.dataset.sort);
      const header = button.closest("th");
      const now = header?.getAttribute("aria-sort");
      const ascending = now ? now === "descending" : ["name", "grade"].includes(key);
      all("th[aria-sort]").forEach((other) => other.removeAttribute("aria-sort"));
      header?.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const { compare } = new Intl.Collator("en", { numeric: true });
      // A server without the figure goes last either way: unknown is not the smallest.
      rows.sort(({ dataset: { [key]: a = "" } }, { dataset: { [key]: b = "" } }) =>
        a && b ? compare(a, b) * (ascending ? 1 : -1) : Number(!a) - Number(!b));
      all("#leaderboard tbody")[0].append(...rows);
    });
  }
}

/** @param {string} id @param {number} value @param {string} text */
function show(id, value, text) {
  Object.assign(all(`#${id}`)[0], { value: String(value), textContent: text });
}

/** @param {HTMLElement[]} servers @param {number} total */
function attribute(servers, total) {
  const body = /** @type {HTMLTableSectionElement} */ (all("#attribution")[0]);
  body.replaceChildren();
  body.closest("table")?.toggleAttribute("hidden", servers.length === 0);
  for (const server of servers.toSorted((a, b) => datum(b, "tokens") - datum(a, "tokens"))) {
    const row = body.insertRow();
    const share = round((100 * datum(server, "tokens")) / total, 1);
    const cells = [server.nextElementSibling?.textContent, number(datum(server, "tokens")), `${share.toFixed(1)}%`];
    cells.forEach((text, index) => Object.assign(row.insertCell(), { textContent: text, className: index ? "number" : "name" }));
    const bar = Object.assign(document.createElement("span"), { className: "bar" });
    bar.style.width = `${share}%`;
    Object.assign(row.insertCell(), { className: "chart" }).append(bar);
  }
}

/** The same sums as `mcp-cost stack`. @param {HTMLFormElement} form */
function calculate(form) {
  const servers = all("[name=server]:checked");
  const [mode, model] = ["mode", "model"].map((name) => all(`[name=${name}] option:checked`)[0]);
  /** @param {(server: HTMLElement) => number} part */
  const sum = (part) => servers.reduce((total, server) => total + part(server), 0);
  /** @param {HTMLElement} server @returns {number[]} */
  const range = (server) => JSON.parse(String(server.dataset.sent))[String(mode.getAttribute("value"))][String(model.dataset.client)];
  const [fewest, most] = [0, 1].map((end) => Math.round(sum((server) => range(server)[end]) * datum(model, "ratio")));

  const total = sum((server) => datum(server, "tokens"));
  const share = round((100 * most) / datum(form, "window"), 2);
  show("total", total, number(total));
  show("loaded", most, fewest === most ? number(most) : `${number(fewest)}–${number(most)}`);
  show("share", share, `${share.toFixed(1)}%`);
  all("#client")[0].textContent = String(mode.dataset.clientTitle ?? model.dataset.clientTitle);

  const caches = most >= datum(model, "minimum");
  for (const [id, multiple] of [["cold", "write"], ["cached", "read"]]) {
    const dollars = round((most * datum(model, "input") * (caches ? datum(model, multiple) : 1)) / 1000, 4);
    show(id, dollars, dollars.toLocaleString("en-US", { style: "currency", currency: "USD" }));
  }
  all("#uncached")[0].hidden = caches || most === 0;
  attribute(servers, total);
}

/** @param {HTMLFormElement} form */
function calculator(form) {
  const kept = new URLSearchParams(location.search);
  form.querySelectorAll("input").forEach((box) => (box.checked = kept.getAll("server").includes(box.value)));
  for (const select of form.querySelectorAll("select")) {
    select.selectedIndex = Math.max(0, Array.from(select.options).findIndex((option) => option.value === kept.get(select.name)));
  }
  form.addEventListener("input", () => {
    const choice = Array.from(new FormData(form), ([name, value]) => [name, String(value)]);
    history.replaceState(null, "", `?${new URLSearchParams(choice)}`);
    calculate(form);
  });
  calculate(form);
}

// Only the browser knows the address at which the site is served.
for (const element of location.protocol === "file:" ? [] : all("[data-address]")) {
  const { href } = new URL(String(element.dataset.address), location.href);
  element.textContent = "encoded" in element.dataset ? encodeURIComponent(href) : href;
}
for (const form of document.forms) {
  (form.id === "calculator" ? calculator : leaderboard)(form);
}
