// @ts-check
// What the other scripts share. They are served as one file, since a browser loads no modules
// from a folder on disk.
/* exported all, one, field, element, matches, keepInAddress, restoreSelect */
"use strict";

/** @param {string} selector @returns {HTMLElement[]} */
const all = (selector) => Array.from(document.querySelectorAll(selector));
/** @param {string} selector */
const one = (selector) => all(selector)[0];
/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (one(`form [name=${name}]`));

/**
 * Text is added as text, never as markup.
 * @param {string} tag @param {object} properties @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Whether the text has every word of the search. Case and punctuation do not count, so that
 * "brave search" finds `brave-search`.
 * @param {string} text @param {string} search
 */
function matches(text, search) {
  /** @param {string} phrase */
  const words = (phrase) => phrase.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  const letters = words(text).join("");
  return words(search).every((word) => letters.includes(word));
}

/** Empty values are left out, to keep links short. @param {string[][]} pairs */
function keepInAddress(pairs) {
  const address = new URL(location.href);
  address.search = String(new URLSearchParams(pairs.filter(([, value]) => value)));
  history.replaceState(null, "", address);
}

/** A value that the list does not offer gives its first. @param {string} name @param {string | null} value */
function restoreSelect(name, value) {
  const select = /** @type {HTMLSelectElement} */ (one(`select[name=${name}]`));
  select.selectedIndex = Math.max(0, Array.from(select.options).findIndex((option) => option.value === value));
}
// @ts-check
// Filters and sorts the leaderboard. The address holds the view, so a reload shows the same one.
/* global all, one, field, matches, keepInAddress, restoreSelect */

/** @typedef {{ key: string, order: string }} Sorting */

const FILTERS = ["text", "category", "state"];
/** @type {Sorting} */
const COSTLIEST_FIRST = { key: "tokens", order: "descending" };

/** Words read best from A, and figures from the largest. @param {string} key */
const firstOrder = (key) => (["name", "category", "grade"].includes(key) ? "ascending" : "descending");

/** @param {HTMLElement[]} rows */
function filterRows(rows) {
  const [text, category, state] = FILTERS.map((name) => field(name).value);
  for (const row of rows) {
    const isFound = matches(`${row.dataset.name} ${row.dataset.category}`, text);
    const isInCategory = !category || row.dataset.category === category;
    const isInState = !state || row.dataset.state === state;
    row.hidden = !(isFound && isInCategory && isInState);
  }
  const shown = rows.filter((row) => !row.hidden).length;
  one("#shown").textContent = `${shown} of ${rows.length} shown`;
  one("#no-match").hidden = shown > 0;
}

/** @param {HTMLElement[]} rows @param {Sorting} sorting */
function sortRows(rows, { key, order }) {
  all("th[aria-sort]").forEach((header) => header.removeAttribute("aria-sort"));
  one(`[data-sort=${key}]`).closest("th")?.setAttribute("aria-sort", order);
  const { compare } = new Intl.Collator("en", { numeric: true });
  const sorted = rows.toSorted((first, second) => {
    const [a, b] = [first.dataset[key], second.dataset[key]];
    // A server without the figure goes last either way: unknown is not the smallest.
    if (!a || !b) return Number(!a) - Number(!b);
    return order === "ascending" ? compare(a, b) : compare(b, a);
  });
  one("#leaderboard tbody").append(...sorted);
}

/** @param {URLSearchParams} kept @returns {Sorting} */
function keptSorting(kept) {
  const keys = all("[data-sort]").map((button) => button.dataset.sort);
  const key = keys.find((known) => known === kept.get("sort")) ?? COSTLIEST_FIRST.key;
  const order = ["ascending", "descending"].find((known) => known === kept.get("order"));
  return { key, order: order ?? firstOrder(key) };
}

/** @param {HTMLElement} form */
function startLeaderboard(form) {
  const rows = all("#leaderboard tbody tr");
  const kept = new URLSearchParams(location.search);
  let sorting = keptSorting(kept);
  field("text").value = kept.get("text") ?? "";
  restoreSelect("category", kept.get("category"));
  restoreSelect("state", kept.get("state"));
  filterRows(rows);
  sortRows(rows, sorting);

  const keep = () => {
    const pairs = FILTERS.map((name) => [name, field(name).value]);
    if (sorting.key !== COSTLIEST_FIRST.key || sorting.order !== COSTLIEST_FIRST.order) {
      pairs.push(["sort", sorting.key], ["order", sorting.order]);
    }
    keepInAddress(pairs);
  };
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    filterRows(rows);
    keep();
  });
  one("#no-match button").addEventListener("click", () => {
    FILTERS.forEach((name) => (field(name).value = ""));
    filterRows(rows);
    keep();
    field("text").focus();
  });
  for (const button of all("[data-sort]")) {
    button.addEventListener("click", () => {
      const key = String(button.dataset.sort);
      const reversed = sorting.order === "ascending" ? "descending" : "ascending";
      sorting = { key, order: key === sorting.key ? reversed : firstOrder(key) };
      sortRows(rows, sorting);
      keep();
    });
  }
}

all("#filters").forEach(startLeaderboard);
/** @param {number} value */
const number = (value) => value.toLocaleString("en-US");
/** @param {number} value @param {number} places */
const round = (value, places) => Math.round(value * 10 ** places) / 10 ** places;
/** @param {HTMLElement} element @param {string} key */
const datum = (element, key) => Number(element.dataset[key]);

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
  if (form.id === "calculator") calculator(form);
}
