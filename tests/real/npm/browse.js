// Uses the site at the given address as a person would, and prints what it saw.
import { launchChromium } from "./chromium.js";

const site = process.argv[2];
const browser = await launchChromium();
const page = await browser.newPage();
const seen = { problems: [], calculations: [] };
page.on("pageerror", (error) => seen.problems.push(error.message));
page.on("console", (message) => message.type() === "error" && seen.problems.push(message.text()));
page.on("request", (request) => request.url().startsWith(site) || seen.problems.push(`fetched ${request.url()}`));
page.on("load", async () => (await page.evaluate(() => globalThis.pwned).catch(() => false)) && seen.problems.push("ran a script"));

const names = () => page.locator("#leaderboard tbody tr:visible a").allTextContents();
await page.goto(`${site}/index.html`);
seen.atFirst = await names();
await page.getByRole("button", { name: /^Tokens/ }).click();
seen.byTokensUp = await names();
await page.getByRole("button", { name: /^Server/ }).click();
seen.byName = await names();
await page.getByLabel("Find").fill("MA");
seen.matching = await names();
await page.getByLabel("Find").fill("");
await page.getByLabel("Show").selectOption("failed");
seen.failed = await names();
await page.getByRole("link", { name: "down", exact: true }).click();

await page.goto(`${site}/servers/hostile.html`);
seen.hostileTools = await page.locator("td.name code").allTextContents();
seen.verify = await page.locator("pre").first().textContent();

const figures = () => page.locator("data:not(#sent)").evaluateAll((elements) => elements.map((element) => element.value && Number(element.value)));
await page.getByRole("link", { name: "Calculator", exact: true }).click();
for (const name of ["large", "many", "small"]) await page.locator(`input[value=${name}]`).check();
for (const mode of ["fullLoad", "upFront", "codeMode", "toolSearch"]) {
  for (const model of [0, 1, 2]) {
    const searcher = { toolSearch: "Claude Code", codeMode: "Codex" }[mode];
    await page.locator("[name=client]").selectOption(searcher ? { label: searcher } : "");
    await page.locator("[name=mode]").selectOption(searcher ? "search" : mode);
    await page.locator("[name=model]").selectOption({ index: model });
    seen.calculations.push({ mode, model, figures: await figures() });
  }
}
await page.goto(page.url());
seen.afterReload = await figures();
await page.goto(`${site}/calculator.html?server=large&server=many&server=small&mode=toolSearch&model=Gemini+3.1+Pro+Preview`);
seen.fromOldLink = await figures();
await browser.close();
console.log(JSON.stringify(seen));
