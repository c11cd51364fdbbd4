// @ts-check
// Filters and sorts the leaderboard. The address holds the view, so a reload shows the same one.
/* global all, one, field, number, foundBy, sentBy, sentText, keptInAddress, keepInAddress, restoreSelect */

/** @typedef {{ key: string, order: string }} Sorting */

const FILTERS = ["text", "category", "state"];
/** @type {Sorting} */
const COSTLIEST_FIRST = { key: "tokens", order: "descending" };

/** Words read best from A, and figures from the largest. @param {string} key */
const firstOrder = (key) => (["name", "category", "grade"].includes(key) ? "ascending" : "descending");

/** @param {HTMLElement[]} rows */
function filterRows(rows) {
  const [text, category, state] = FILTERS.map((name) => field(name).value);
  const found = new Set(foundBy(rows, (row) => `${row.dataset.name} ${row.dataset.category}`, text));
  for (const row of rows) {
    const isInCategory = !category || row.dataset.category === category;
    const isInState = !state || row.dataset.state === state;
    row.hidden = !(found.has(row) && isInCategory && isInState);
  }
  const shown = rows.filter((row) => !row.hidden).length;
  one("#shown").textContent = `${shown} of ${rows.length} shown`;
  one("#no-match").hidden = shown > 0;
}

/** Shows the chosen client's figures, and keeps them for sorting. @param {HTMLElement[]} rows */
function showClient(rows) {
  const client = one("[name=client] option:checked");
  for (const row of rows.filter((row) => row.dataset.sent)) {
    const sent = sentBy(row, field("client").value);
    const cells = row.querySelectorAll(".sent");
    /** @type {("upFront" | "fullLoad")[]} */ (["upFront", "fullLoad"]).forEach((key, column) => {
      row.dataset[key] = sent.isLost ? "" : String(sent[key]);
      cells[column].textContent = sentText(row, sent, number(sent[key]));
    });
    row.querySelector(".loss")?.replaceChildren(sent.losses && `${client.textContent} ${sent.losses}.`);
  }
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
  // Older links sort by `model`, for what a model is sent.
  const wanted = kept.get("sort")?.toLowerCase().replace(/^model$/, "fullload");
  const key = keys.find((known) => known?.toLowerCase() === wanted) ?? COSTLIEST_FIRST.key;
  const order = ["ascending", "descending"].find((known) => known === kept.get("order")?.toLowerCase());
  return { key, order: order ?? firstOrder(key) };
}

/** @param {HTMLElement} form */
function startLeaderboard(form) {
  const rows = all("#leaderboard tbody tr");
  const kept = keptInAddress();
  let sorting = keptSorting(kept);
  field("text").value = kept.get("text") ?? "";
  restoreSelect("category", kept.get("category"));
  restoreSelect("state", kept.get("state"));
  restoreSelect("client", kept.get("client"));
  showClient(rows);
  filterRows(rows);
  sortRows(rows, sorting);

  const keep = () => {
    const pairs = FILTERS.map((name) => [name, field(name).value]);
    if (!one("[name=client] option").matches(":checked")) pairs.push(["client", field("client").value]);
    if (sorting.key !== COSTLIEST_FIRST.key || sorting.order !== COSTLIEST_FIRST.order) {
      pairs.push(["sort", sorting.key], ["order", sorting.order]);
    }
    keepInAddress(pairs);
  };
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", (event) => {
    if (event.target === field("client")) {
      showClient(rows);
      sortRows(rows, sorting);
    }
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
