// @ts-check
// Adds up the chosen servers, with the same sums as `mcp-cost stack`.
/* global all, one, field, element, number, sentBy, sentText, keptInAddress, keepInAddress, restoreSelect, startPicker, chosenServers, serverName */

/** @typedef {"fullLoad" | "upFront" | "search"} Mode */
/** @typedef {{ id: string, title: string, mode: Mode, holdsBack: boolean }} Choice The client, and how it loads tools. */

/** Older links have one value for both the client and its search. */
const CLIENT_OF_OLD_MODE = new Map([["toolSearch", "claude-code"], ["codeMode", "codex"]]);
/** The most tools that a maker's API takes in one request. OpenAI's limit is that of Chat Completions. */
const MOST_TOOLS = new Map([["OpenAi", 128], ["Google", 512]]);

/** @param {number} value @param {number} places */
const round = (value, places) => Math.round(value * 10 ** places) / 10 ** places;
/** @param {HTMLElement} holder @param {string} key */
const datum = (holder, key) => Number(holder.dataset[key]);
/** @param {number} part @param {number} whole */
const percent = (part, whole) => `${(Math.round((1000 * part) / whole) / 10).toFixed(1)}%`;
/** @param {number[]} ends */
const range = ([fewest, most]) => (fewest === most ? number(most) : `${number(fewest)}–${number(most)}`);
/** @param {HTMLElement[]} servers @param {(server: HTMLElement) => number} part */
const sum = (servers, part) => servers.reduce((total, server) => total + part(server), 0);

/** The fewest and the most tokens of one server. @param {HTMLElement} server @param {Choice} choice */
function tokensOf(server, { id, mode, holdsBack }, inClaude = false) {
  const sent = sentBy(server, id);
  const counts = (holdsBack && sent.heldBack) || sent;
  const sizes = inClaude ? counts.claude : counts;
  return mode === "search" ? sizes.search : [sizes[mode], sizes[mode]];
}

/** Whether the client's limit for all servers together changes what it sends. @param {HTMLElement[]} servers @param {string} id */
function holdsAllBack(servers, id) {
  const hasTheLimit = servers.length > 1 && sentBy(servers[0], id).heldBack !== null;
  return hasTheLimit && sum(servers, (server) => sentBy(server, id).tools) > datum(one("#calculator"), "mostTools");
}

/** Reads `200000`, `200,000`, `200.000`, `200k`, `1,000k` and `1.5M`. NaN for anything else. @param {string} typed */
function windowSize(typed) {
  const [, amount = "", unit] = typed.toLowerCase().replace(/tokens?|[\s_']/g, "").match(/^([\d.,]+)([km]?)$/) ?? [];
  // Before a unit, three digits can also be a fraction, as in `8.192k` and `1,048M`.
  const hasThousands = unit ? unit === "k" && /^\d{1,3}(,\d{3}|\.000)$/.test(amount) : /^\d{1,3}([.,]\d{3})+$/.test(amount);
  const value = Number(hasThousands ? amount.replace(/\D/g, "") : amount.replace(",", "."));
  const size = unit ? Math.round(value * (unit === "k" ? 1e3 : 1e6)) : value;
  return Number.isInteger(size) && size >= 1 ? size : NaN;
}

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

/** @param {HTMLInputElement[]} servers @param {Choice} choice @param {number} total */
function showShares(servers, choice, total) {
  /** @param {HTMLInputElement} server */
  const weight = (server) => (server.dataset.gap ? -1 : tokensOf(server, choice)[1]);
  const rows = servers.toSorted((a, b) => weight(b) - weight(a)).map((server) => {
    const { gap, page } = server.dataset;
    const figure = gap ? "unknown" : sentText(server, sentBy(server, choice.id), range(tokensOf(server, choice)));
    const share = weight(server) > 0 ? percent(weight(server), total) : "";
    const bar = element("span", { className: "bar", hidden: !share });
    bar.style.width = share;
    return element(
      "tr",
      {},
      element("td", { className: "name" }, page ? element("a", { href: page }, serverName(server)) : serverName(server)),
      element("td", { className: "number" }, figure),
      element("td", { className: "number" }, share),
      element("td", { className: "chart wide", ariaHidden: "true" }, bar),
      element("td", { className: "number" }, removeButton(server)),
    );
  });
  one("#attribution").replaceChildren(...rows);
  one("#shares").hidden = servers.length === 0;
  one("#chosen").textContent = servers.length > 0 ? `${servers.length} chosen: ${servers.map(serverName).join(", ")}` : "None chosen";
}

/** What the figures leave out. @param {HTMLInputElement[]} servers @param {Choice} choice */
function caveats(servers, choice) {
  const gaps = [];
  const losses = [];
  for (const server of servers) {
    const { gap, lacksInstructions } = server.dataset;
    const sent = gap ? null : sentBy(server, choice.id);
    if (gap) gaps.push(`${serverName(server)} ${gap}`);
    if (lacksInstructions !== undefined && !sent?.isLost) gaps.push(`the instructions of ${serverName(server)} were not recorded`);
    if (sent?.ownLosses) losses.push(`With ${serverName(server)}, ${choice.title} ${sent.ownLosses}.`);
  }
  return gaps.length > 0 ? [`The total is a lower bound: ${gaps.join("; ")}.`, ...losses] : losses;
}

/** Why the model's API would refuse every request. @param {HTMLInputElement[]} measured @param {string} id @param {HTMLElement} model */
function refusals(measured, id, model) {
  const { maker = "", api } = model.dataset;
  const refused = measured.filter((server) => sentBy(server, id).refusedBy.includes(maker));
  const notes = refused.map((server) => `With ${serverName(server)}, ${api} refuses every request, as its users report.`);
  const tools = sum(measured, (server) => sentBy(server, id).definitions);
  const limit = MOST_TOOLS.get(maker) ?? Infinity;
  if (tools > limit) notes.push(`These servers have ${number(tools)} tools, and ${api} refuses more than ${limit}, as its users report.`);
  return notes;
}

/** What could surprise in the figures of these servers together. @param {HTMLElement[]} measured @param {Choice} choice */
function remarks(measured, { id, title, mode, holdsBack }) {
  const sent = measured.map((server) => sentBy(server, id)).filter(({ isLost }) => !isLost);
  const notes = [];
  if (mode === "search" && !holdsBack && sent.length > 0 && sent.every(({ upFront, fullLoad }) => upFront === fullLoad)) {
    notes.push(`${title} sends all of these tools up front, so there is nothing to search for.`);
  }
  if (mode === "search" && sent.some(({ search, fullLoad }) => search[1] > fullLoad)) {
    notes.push("A search adds the tools that it finds to what was sent up front. For a small server, that is more than loading every tool.");
  }
  if (holdsBack) {
    notes.push(`These servers have too many tools together for ${title} to send up front. It sends their names, and a tool to search with.`);
  }
  if (id === "opencode-2" && mode !== "fullLoad" && measured.length > 1) {
    notes.push(`${title} has one budget for the tools of all servers, so it may send less up front than this sum.`);
  }
  return notes;
}

/** Shows the figures, and returns them as a summary to be read aloud. */
function calculate() {
  const servers = chosenServers();
  const measured = servers.filter((server) => !server.dataset.gap);
  const model = one("[name=model] option:checked");
  const id = field("client").value || String(model.dataset.client);
  const client = one(`[name=client] [value=${id}]`);
  const title = String(client.textContent);
  const choice = { id, title, mode: /** @type {Mode} */ (field("mode").value), holdsBack: holdsAllBack(measured, id) };

  const searchTool = choice.holdsBack ? datum(one("#calculator"), "searchTokens") : 0;
  /** @param {(server: HTMLElement) => number[]} tokens */
  const totals = (tokens) => [0, 1].map((end) => searchTool + Math.round(sum(measured, (server) => tokens(server)[end])));
  const sent = totals((server) => tokensOf(server, choice));
  const counted = totals((server) => {
    const { maker } = model.dataset;
    const ratio = maker === "Google" ? datum(server, "geminiRatio") || 1 : 1;
    return tokensOf(server, choice, maker === "Anthropic").map((tokens) => tokens * ratio);
  });
  const most = counted[1];

  const hasGaps = measured.length < servers.length;
  const lacksInstructions = measured.some((server) => "lacksInstructions" in server.dataset && !sentBy(server, id).isLost);
  const isLost = measured.length > 0 && measured.every((server) => sentBy(server, id).isLost);
  /** @param {string} figure @param {number} value @param {string} text */
  const show = (figure, value, text, instead = "") => {
    const isOfTheClient = figure !== "total";
    const isUnknown = Number.isNaN(value) || (hasGaps && measured.length === 0);
    const standIn = instead || (isUnknown ? "unknown" : isLost && isOfTheClient && "lost");
    const sign = hasGaps || (lacksInstructions && isOfTheClient) ? "≥ " : "";
    one(`#${figure}`).setAttribute("value", standIn ? "" : String(value));
    one(`#${figure}`).textContent = standIn || `${sign}${text}`;
  };
  const total = sum(measured, (server) => datum(server, "tokens"));
  show("total", total, number(total));
  show("sent", sent[1], range(sent));
  show("loaded", most, range(counted));
  const size = windowSize(field("window").value);
  show("share", round((100 * most) / size, 2), percent(most, size));
  const caches = most >= datum(model, "minimum");
  const refused = refusals(measured, id, model);
  const isCaptured = client.dataset.capturedWith === model.dataset.maker;
  const noPrice = isCaptured ? "refused" : "unknown";
  for (const [figure, multiple] of [["cold", "write"], ["cached", "read"]]) {
    const dollars = round((most * datum(model, "input") * (caches ? datum(model, multiple) : 1)) / 1000, 4);
    show(figure, dollars, dollars.toLocaleString("en-US", { style: "currency", currency: "USD" }), refused.length > 0 ? noPrice : "");
  }

  const notes = [...refused];
  if (refused.length > 0 && !isCaptured) notes.push(`${title} may avoid that, but its requests were not checked with this model.`);
  notes.push(...caveats(servers, choice), ...remarks(measured, choice));
  if (most > size) notes.unshift(`These servers ${counted[0] > size ? "do" : "may"} not fit in a window of ${number(size)} tokens.`);
  if (Number.isNaN(size)) notes.push("Give the window as a number of tokens, such as 200,000 or 200k.");
  one("#caveats").replaceChildren(...notes.map((note) => element("li", {}, note)));
  one("#client").textContent = title;
  one("#uncached").hidden = caches || most === 0 || refused.length > 0;
  showShares(servers, choice, sent[1]);
  return [`${servers.length} chosen. Tokens sent: ${one("#sent").textContent}. Share of the window: ${one("#share").textContent}.`, ...notes].join(" ");
}

/** A maker's client runs that maker's models, so the choice of one brings the other. */
function chooseTheClientsModel() {
  const ownModels = all("[name=model] option").filter(({ dataset }) => dataset.client === field("client").value && dataset.maker !== "Other");
  if (ownModels.length > 0 && !ownModels.includes(one("[name=model] option:checked"))) {
    restoreSelect("model", ownModels[0].getAttribute("value"));
  }
}

/** @param {HTMLFormElement} form */
function startCalculator(form) {
  const kept = keptInAddress();
  const oldClient = CLIENT_OF_OLD_MODE.get(kept.get("mode") ?? "");
  restoreSelect("model", kept.get("model"));
  restoreSelect("client", oldClient ?? kept.get("client"));
  if (!kept.get("model")) chooseTheClientsModel();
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
    if (event.target === field("client")) chooseTheClientsModel();
    if (event.target !== one("#find")) changed();
  });
  calculate();
}

document.querySelectorAll("form#calculator").forEach((form) => startCalculator(/** @type {HTMLFormElement} */ (form)));
