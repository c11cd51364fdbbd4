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
