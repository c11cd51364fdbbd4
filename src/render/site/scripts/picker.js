// @ts-check
// The calculator's list of servers. It is one stop for the Tab key, however long it is.
/* global all, one, element, matches */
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
  for (const box of serverBoxes()) {
    box.parentElement?.toggleAttribute("hidden", !matches(`${serverName(box)} ${box.dataset.category ?? ""}`, search));
  }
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

/** The server of exactly that name, or else the first in the list. @param {string} search */
function bestMatch(search) {
  const listed = listedServers();
  return listed.find((box) => matches(search, serverName(box))) ?? listed.at(0);
}

/** @param {string[]} kept The servers that the address names. @param {() => void} changed */
function startPicker(kept, changed) {
  const known = serverBoxes().map((box) => box.value);
  new Set(kept.filter((name) => name && !known.includes(name))).forEach(listUnknownServer);
  serverBoxes().forEach((box) => (box.checked = kept.includes(box.value)));
  narrowList("");

  const search = /** @type {HTMLInputElement} */ (one("#find"));
  search.addEventListener("input", () => narrowList(search.value));
  search.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown") {
      event.preventDefault();
      listedServers().at(0)?.focus();
    }
    if (event.key === "Enter" && search.value.trim()) {
      const match = bestMatch(search.value);
      if (!match) return;
      match.checked = true;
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
