// Prints the two figures of each server and client, as each of the site's pages shows them.
import { launchChromium } from "./chromium.js";

const site = process.argv[2];
const browser = await launchChromium();
const page = await browser.newPage();
const seen = {};

function note(server, client, place, figures) {
  ((seen[server] ??= {})[client] ??= {})[place] = figures;
}

await page.goto(`${site}/index.html`);
const servers = await page.locator("[data-state=measured] a").allTextContents();
const clients = await page.locator("[name=client] option").evaluateAll((options) => options.map((option) => option.value));
for (const client of clients) {
  await page.locator("[name=client]").selectOption(client);
  for (const server of servers) note(server, client, "table", await page.locator(`[data-name="${server}"] .sent`).allInnerTexts());
}
for (const server of servers) {
  await page.goto(`${site}/servers/${server}.html`);
  for (const client of clients) note(server, client, "page", await page.locator(`[data-client=${client}] .number`).allInnerTexts());
  await page.getByRole("link", { name: "Open it in the calculator" }).click();
  for (const client of clients) {
    await page.locator("[name=client]").selectOption(client);
    const [totals, shares] = [[], []];
    for (const mode of ["upFront", "fullLoad"]) {
      await page.locator("[name=mode]").selectOption(mode);
      totals.push(await page.locator("#sent").innerText());
      shares.push(await page.locator("#attribution .number").first().innerText());
    }
    note(server, client, "calculator", totals);
    note(server, client, "shares", shares);
  }
}
await browser.close();
console.log(JSON.stringify(seen));
