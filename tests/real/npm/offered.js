// Prints the servers that the site at the given address offers, in its table and in its calculator.
import { launchChromium } from "./chromium.js";

const site = process.argv[2];
const browser = await launchChromium();
const page = await browser.newPage();
await page.goto(`${site}/index.html`);
const table = await page.locator("#leaderboard tbody a").allInnerTexts();
await page.goto(`${site}/calculator.html`);
const calculator = await page.locator("#servers .name").allInnerTexts();
await browser.close();
console.log(JSON.stringify({ table, calculator }));
