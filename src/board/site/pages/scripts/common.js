// @ts-check
// What the other scripts share. They are served as one file, since a browser loads no modules
// from a folder on disk.
/* exported all, one, field, element, number, wordsOf, keywordsOf, foundBy, sentBy, sentText, keptInAddress, keepInAddress, restoreSelect */
"use strict";

/** @param {string} selector @returns {HTMLElement[]} */
const all = (selector) => Array.from(document.querySelectorAll(selector));
/** @param {string} selector */
const one = (selector) => all(selector)[0];
/** @param {string} name */
const field = (name) => /** @type {HTMLInputElement} */ (one(`form [name=${name}]`));
/** @param {number} value */
const number = (value) => value.toLocaleString("en-US");

/** @typedef {{ upFront: number, fullLoad: number, search: number[] }} Sizes */
/** @typedef {Sizes & { claude: Sizes }} Counts */
/** @typedef {Counts & { heldBack: Counts | null, tools: number, isLost: boolean, losses: string, ownLosses: string, definitions: number, refusedBy: string[] }} Sent */

/** @param {HTMLElement} server @param {string} client @returns {Sent} */
const sentBy = (server, client) => JSON.parse(String(server.dataset.sent))[client];

/** A figure of one server, as figure.html writes it. @param {HTMLElement} server @param {Sent} sent @param {string} figure */
function sentText(server, sent, figure) {
  if (sent.isLost) return "lost";
  return "lacksInstructions" in server.dataset ? `≥ ${figure}` : figure;
}

/**
 * Text is added as text, never as markup.
 * @param {string} tag @param {object} properties @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Case and punctuation do not count, so that "brave search" finds `brave-search`. @param {string} text */
const wordsOf = (text) => text.toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean);
/** Without the words that people add to any server's name. @param {string} text */
const keywordsOf = (text) => wordsOf(text).filter((word) => !["mcp", "server", "servers", "the", "and"].includes(word));

/**
 * The items that have every word of the search. If none has, the words name several items, as in "github slack".
 * @template T @param {T[]} items @param {(item: T) => string} textOf @param {string} search
 */
function foundBy(items, textOf, search) {
  /** @param {T} item @param {string} word */
  const has = (item, word) => wordsOf(textOf(item)).join("").includes(word);
  const withEveryWord = items.filter((item) => wordsOf(search).every((word) => has(item, word)));
  if (withEveryWord.length > 0) return withEveryWord;
  const names = keywordsOf(search).filter((word) => word.length > 2);
  return items.filter((item) => names.some((word) => has(item, word)));
}

/** The address's query, with its names in lower case. */
const keptInAddress = () => new URLSearchParams(Array.from(new URLSearchParams(location.search), ([name, value]) => [name.toLowerCase(), value]));

/** Empty values are left out, to keep links short. @param {string[][]} pairs */
function keepInAddress(pairs) {
  const address = new URL(location.href);
  address.search = String(new URLSearchParams(pairs.filter(([, value]) => value)));
  history.replaceState(null, "", address);
  keepInMenu();
}

/** Each link of the top menu leads to its page as this tab last showed it. */
function keepInMenu() {
  try {
    for (const link of /** @type {HTMLAnchorElement[]} */ (all("nav a"))) {
      if (link.hasAttribute("aria-current")) sessionStorage.setItem(link.pathname, location.search);
      link.search = sessionStorage.getItem(link.pathname) ?? "";
    }
  } catch {
    // A browser may forbid storage. The links then lead to the plain pages.
  }
}

/** A value that the list does not offer gives its first. @param {string} name @param {string | null} value */
function restoreSelect(name, value) {
  const select = /** @type {HTMLSelectElement} */ (one(`select[name=${name}]`));
  select.selectedIndex = Math.max(0, Array.from(select.options).findIndex((option) => option.value.toLowerCase() === value?.toLowerCase()));
}

// Unlike `load`, this also fires when Back restores a page.
addEventListener("pageshow", keepInMenu);

// A jump would add a step to the history, and Back would then show an address that the page has left behind.
one(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  one("#content").focus();
});
