// @ts-check
// Adds up the chosen servers, with the same sums as `mcp-cost stack`.
/* global all, one, field, element, keepInAddress, restoreSelect, startPicker, chosenServers, serverName */

/** @typedef {{ fullLoad: number[], upFront: number[], search: number[], problem: string | null }} Sent */

/** Older links have one value for both the client and its search. */
const CLIENT_OF_OLD_MODE = new Map([["toolSearch", "claude-code"], ["codeMode", "codex"]]);

/** @param {number} value */
const number = (value) => value.toLocaleString("en-US");
/** @param {number} value @param {number} places */
const round = (value, places) => Math.round(value * 10 ** places) / 10 ** places;
/** @param {HTMLElement} holder @param {string} key */
const datum = (holder, key) => Number(holder.dataset[key]);
/** @param {number} part @param {number} whole */
const percent = (part, whole) => `${(Math.round((1000 * part) / whole) / 10).toFixed(1)}%`;
/** @param {HTMLElement} server @param {string} client @returns {Sent} */
const sentBy = (server, client) => JSON.parse(String(server.dataset.sent))[client];

/** @param {HTMLInputElement} server */
function removeButton(server) {
  const button = element("button", { type: "button", className: "remove", ariaLabel: `Remove ${serverName(server)}` }, "×");
  button.addEventListener("click", () => {
    const place = all("#attribution button").indexOf(button);
    server.click();
    // The table is drawn again, and the focus must not be lost with the old one.
    const left = all("#attribution button");
    (left[place] ?? left.at(-1) ?? one("#find")).focus();
  });
  return button;
}

/** @param {HTMLInputElement[]} servers @param {number} total */
function showShares(servers, total) {
  /** @param {HTMLInputElement} server */
  const weight = (server) => (server.dataset.gap ? -1 : datum(server, "tokens"));
  const rows = servers.toSorted((a, b) => weight(b) - weight(a)).map((server) => {
    const { gap, page } = server.dataset;
    const share = gap ? "" : percent(datum(server, "tokens"), total);
    const bar = element("span", { className: "bar", hidden: Boolean(gap) });
    bar.style.width = share;
    return element(
      "tr",
      {},
      element("td", { className: "name" }, page ? element("a", { href: page }, serverName(server)) : serverName(server)),
      element("td", { className: "number" }, gap ? "unknown" : number(datum(server, "tokens"))),
      element("td", { className: "number" }, share),
      element("td", { className: "chart wide", ariaHidden: "true" }, bar),
      element("td", { className: "number" }, removeButton(server)),
    );
  });
  one("#attribution").replaceChildren(...rows);
  one("#shares").hidden = servers.length === 0;
  one("#chosen").textContent = servers.length > 0 ? `${servers.length} chosen: ${servers.map(serverName).join(", ")}` : "None chosen";
}

/** What the figures leave out. @param {HTMLInputElement[]} servers @param {HTMLElement} client */
function caveats(servers, client) {
  const gaps = [];
  const problems = [];
  for (const server of servers) {
    if (server.dataset.gap) {
      gaps.push(`${serverName(server)} ${server.dataset.gap}`);
      continue;
    }
    const { problem } = sentBy(server, String(client.getAttribute("value")));
    if (problem) problems.push(`${client.dataset.title} ${problem} ${serverName(server)}.`);
  }
  return gaps.length > 0 ? [`The total is a lower bound: ${gaps.join("; ")}.`, ...problems] : problems;
}

/** Shows the figures, and returns them as a summary to be read aloud. */
function calculate() {
  const servers = chosenServers();
  const measured = servers.filter((server) => !server.dataset.gap);
  const model = one("[name=model] option:checked");
  const clientId = field("client").value || String(model.dataset.client);
  const client = one(`[name=client] [value=${clientId}]`);
  const mode = /** @type {"fullLoad" | "upFront" | "search"} */ (field("mode").value);

  /** @param {(server: HTMLElement) => number} part */
  const sum = (part) => measured.reduce((total, server) => total + part(server), 0);
  const total = sum((server) => datum(server, "tokens"));
  const [fewest, most] = [0, 1].map((end) => Math.round(sum((server) => sentBy(server, clientId)[mode][end]) * datum(model, "ratio")));

  const isLowerBound = measured.length < servers.length;
  /** @param {string} id @param {number} value @param {string} text */
  const show = (id, value, text) => {
    const isUnknown = Number.isNaN(value) || (isLowerBound && measured.length === 0);
    one(`#${id}`).setAttribute("value", isUnknown ? "" : String(value));
    one(`#${id}`).textContent = isUnknown ? "unknown" : `${isLowerBound ? "≥ " : ""}${text}`;
  };
  show("total", total, number(total));
  show("loaded", most, fewest === most ? number(most) : `${number(fewest)}–${number(most)}`);
  const size = field("window").validity.valid ? field("window").valueAsNumber : NaN;
  show("share", round((100 * most) / size, 2), percent(most, size));
  const caches = most >= datum(model, "minimum");
  for (const [id, multiple] of [["cold", "write"], ["cached", "read"]]) {
    const dollars = round((most * datum(model, "input") * (caches ? datum(model, multiple) : 1)) / 1000, 4);
    show(id, dollars, dollars.toLocaleString("en-US", { style: "currency", currency: "USD" }));
  }

  const notes = caveats(servers, client);
  if (Number.isNaN(size)) notes.push("Give the window as a whole number of tokens, such as 200000.");
  one("#caveats").replaceChildren(...notes.map((note) => element("li", {}, note)));
  one("#client").textContent = String(client.dataset.title);
  one("#uncached").hidden = caches || most === 0;
  one("#no-search").hidden = mode === "fullLoad" || "searches" in client.dataset;
  showShares(servers, total);
  return [`${servers.length} chosen. Tokens sent: ${one("#loaded").textContent}. Share of the window: ${one("#share").textContent}.`, ...notes].join(" ");
}

/** @param {HTMLFormElement} form */
function startCalculator(form) {
  const kept = new URLSearchParams(location.search);
  const oldClient = CLIENT_OF_OLD_MODE.get(kept.get("mode") ?? "");
  restoreSelect("model", kept.get("model"));
  restoreSelect("client", oldClient ?? kept.get("client"));
  restoreSelect("mode", oldClient ? "search" : kept.get("mode"));
  field("window").value = kept.get("window") ?? field("window").defaultValue;

  const changed = () => {
    keepInAddress(Array.from(new FormData(form), ([name, value]) => [name, String(value)]));
    // A screen reader hears one summary, rather than every figure that changed.
    one("#announcement").textContent = calculate();
  };
  startPicker(kept.getAll("server"), changed);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", (event) => {
    if (event.target !== one("#find")) changed();
  });
  calculate();
}

document.querySelectorAll("form#calculator").forEach((form) => startCalculator(/** @type {HTMLFormElement} */ (form)));
