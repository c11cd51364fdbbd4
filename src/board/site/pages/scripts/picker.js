// @ts-check
// The calculator's list of servers. It is one stop for the Tab key, however long it is.
/* global all, one, element, matches, foundBy */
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

/** The server of exactly that name, or each one that a word names, or else the first in the list. @param {string} search */
function bestMatches(search) {
  const listed = listedServers();
  /** @param {string} name */
  const named = (name) => listed.filter((box) => matches(name, serverName(box)) && matches(serverName(box), name));
  const choices = [named(search), search.split(/[\s,]+/).flatMap(named), listed.slice(0, 1)];
  return choices.find((boxes) => boxes.length > 0) ?? [];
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
    if (event.key === "Enter" && search.value.trim()) {
      const best = bestMatches(search.value);
      if (best.length === 0) return;
      best.forEach((box) => (box.checked = true));
      search.value = "";
      narrowList("");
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
