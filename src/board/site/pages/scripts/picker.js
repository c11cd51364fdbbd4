// @ts-check
// The calculator's list of servers. It is one stop for the Tab key, however long it is.
/* global all, one, element, wordsOf, keywordsOf, foundBy */
/* exported startPicker, chosenServers, serverName */

const serverBoxes = () => /** @type {HTMLInputElement[]} */ (all("[name=server]"));
const chosenServers = () => serverBoxes().filter((box) => box.checked);
const listedServers = () => serverBoxes().filter((box) => !box.parentElement?.hidden);
/** @param {HTMLInputElement} box */
const serverName = (box) => String(box.nextElementSibling?.textContent);

/** A link may name a server that this site does not have. It is listed, so that it does not vanish. @param {string} name */
function listUnknownServer(name) {
  const box = element("input", { type: "checkbox", name: "server", value: name });
  box.dataset.gap = "is not on this site";
  const note = element("span", { className: "quiet" }, "unknown");
  one("#servers").prepend(element("label", {}, box, element("span", { className: "name" }, name), note));
}

/** @param {EventTarget | null | undefined} stop */
function setTabStop(stop) {
  serverBoxes().forEach((box) => (box.tabIndex = box === stop ? 0 : -1));
}

/** @param {string} search */
function narrowList(search) {
  const found = new Set(foundBy(serverBoxes(), (box) => `${serverName(box)} ${box.dataset.category ?? ""}`, search));
  serverBoxes().forEach((box) => box.parentElement?.toggleAttribute("hidden", !found.has(box)));
  const listed = listedServers();
  setTabStop(listed[0]);
  one("#no-server").textContent = listed.length > 0 ? "" : "No server matches.";
}

/** @param {KeyboardEvent} event */
function moveInList(event) {
  const listed = listedServers();
  const now = listed.findIndex((box) => box === event.target);
  const next = { ArrowDown: now + 1, ArrowUp: now - 1, Home: 0, End: listed.length - 1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  (next < 0 ? one("#find") : listed[next])?.focus();
}

/** @param {(name: string) => boolean} fits */
function onlyServer(fits) {
  const fitting = serverBoxes().filter((box) => fits(serverName(box)));
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** "postgres mcp" is `postgres-mcp` if there is one, and otherwise `postgres`. @param {string} typed */
function serverNamed(typed) {
  /** @param {(text: string) => string[]} split */
  const withTheSame = (split) => onlyServer((name) => split(name).join("") === split(typed).join(""));
  return withTheSame(wordsOf) ?? withTheSame(keywordsOf);
}

/** The servers whose names follow one another, or none if a word is left over. @param {string[]} words @returns {HTMLInputElement[]} */
function serversInARow(words) {
  for (let end = words.length; end > 0; end--) {
    const first = serverNamed(words.slice(0, end).join(" "));
    if (!first) continue;
    if (keywordsOf(words.slice(end).join(" ")).length === 0) return [first];
    const others = serversInARow(words.slice(end));
    return others.length > 0 ? [first, ...others] : [];
  }
  return [];
}

/** Every word must fit, so that "google calendar" is not taken for `google-maps`. @param {string} phrase */
function serversMeant(phrase) {
  const keywords = keywordsOf(phrase);
  /** @param {string} name */
  const hasEveryKeyword = (name) => keywords.every((keyword) => wordsOf(name).some((word) => word.startsWith(keyword)));
  const server = serverNamed(phrase) ?? onlyServer(hasEveryKeyword);
  return server ? [server] : serversInARow(wordsOf(phrase));
}

/** What names no server stays in the field, to be corrected. @param {HTMLInputElement} search */
function addTyped(search) {
  const leftOut = [];
  for (const phrase of search.value.split(/[,;]/).filter((part) => part.trim())) {
    const meant = serversMeant(phrase);
    meant.forEach((box) => (box.checked = true));
    if (meant.length === 0) leftOut.push(phrase.trim());
  }
  search.value = leftOut.join(", ");
  narrowList(search.value);
  if (leftOut.length > 0) one("#no-server").textContent = `Not added: ${search.value}. No server fits, or several do.`;
}

/** @param {string[]} kept The servers that the address names. @param {() => void} changed */
function startPicker(kept, changed) {
  /** @param {string} name */
  const boxOf = (name) => serverBoxes().find((box) => [box.value, serverName(box)].some((known) => known.toLowerCase() === name.toLowerCase()));
  for (const name of kept.filter(Boolean)) {
    if (!boxOf(name)) listUnknownServer(name);
  }
  const chosen = kept.map(boxOf);
  serverBoxes().forEach((box) => (box.checked = chosen.includes(box)));
  narrowList("");

  const search = /** @type {HTMLInputElement} */ (one("#find"));
  search.addEventListener("input", () => narrowList(search.value));
  search.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown") {
      event.preventDefault();
      listedServers().at(0)?.focus();
    }
    if (event.key === "Enter") {
      addTyped(search);
      changed();
    }
  });
  one("#servers").addEventListener("keydown", moveInList);
  one("#servers").addEventListener("focusin", (event) => setTabStop(event.target));
  one("#clear").addEventListener("click", () => {
    serverBoxes().forEach((box) => (box.checked = false));
    search.value = "";
    narrowList("");
    changed();
  });
}
