// @ts-check
// The commands and the badge that a server's page offers for copying.
/* global all, element */

/** Only the browser knows the address at which the site is served. */
function fillInAddresses() {
  for (const part of all("[data-address]")) {
    const { href } = new URL(String(part.dataset.address), location.href);
    part.textContent = "encoded" in part.dataset ? encodeURIComponent(href) : href;
  }
  all(".unserved").forEach((note) => (note.hidden = true));
}

/** @param {HTMLElement} snippet */
function addCopyButton(snippet) {
  const what = String(snippet.dataset.copy);
  const button = element("button", { type: "button", ariaLabel: `Copy ${what}` }, "Copy");
  const outcome = element("span", { className: "quiet", role: "status" });
  button.addEventListener("click", async () => {
    all(".copy span").forEach((earlier) => (earlier.textContent = ""));
    try {
      await navigator.clipboard.writeText(String(snippet.textContent));
      outcome.textContent = "Copied.";
    } catch {
      // A page that is served without HTTPS has no clipboard.
      getSelection()?.selectAllChildren(snippet);
      outcome.textContent = "It is selected. Press Ctrl+C or ⌘C to copy it.";
    }
  });
  snippet.after(element("p", { className: "copy" }, button, outcome));
}

if (location.protocol !== "file:") fillInAddresses();
all("[data-copy]").forEach(addCopyButton);
