// Does what visitors come to the site for, at each of the given addresses, and fails on a wrong result.
// `crowded_results` in tests/it/board/site.rs makes the servers that it expects.
import assert from "node:assert/strict";
import { launchChromium } from "./chromium.js";

const names = (page) => page.locator("#leaderboard tbody tr:visible a").allTextContents();
const text = (page, selector) => page.locator(selector).innerText();
const chosen = (page) => page.locator("#attribution .name").allTextContents();
const click = (page, role, name) => page.getByRole(role, { name, exact: true }).click();
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

async function pickACategory(page, site) {
  await page.goto(`${site}/index.html`);
  assert.equal(await text(page, "[data-name=brave-search] .category"), "search & web");
  await page.locator("[name=category]").selectOption("search & web");
  assert.deepEqual(await names(page), ["brave-search", "trails", "broken"]);
}

async function search(page, site) {
  await page.goto(`${site}/index.html`);
  await page.getByLabel("Find").fill("brave search");
  assert.deepEqual(await names(page), ["brave-search"]);
  assert.ok(await page.getByText("No server matches").isHidden());
  await page.getByLabel("Find").fill("no such thing");
  assert.ok(await page.getByText("No server matches").isVisible());
  await click(page, "button", "Clear the filters");
  assert.equal(await text(page, "#shown"), "78 of 78 shown");
}

async function comeBackToTheSameView(page, site) {
  await page.goto(`${site}/index.html`);
  await page.getByLabel("Find").fill("web");
  await page.getByLabel("Show").selectOption("measured");
  await click(page, "button", "Server");
  await click(page, "button", "Server");
  await click(page, "link", "brave-search");
  await page.waitForURL(`${site}/servers/brave-search.html`);
  for (const arrive of [() => page.goBack(), () => page.reload()]) {
    await arrive();
    assert.deepEqual(await names(page), ["trails", "brave-search"]);
    assert.equal(await page.getByLabel("Find").inputValue(), "web");
    assert.equal(await page.getByLabel("Show").inputValue(), "measured");
    assert.equal(await text(page, "[aria-sort=descending]"), "Server");
  }
}

async function readWhyAServerFailed(page, site) {
  await page.goto(`${site}/index.html?state=failed&sort=nonsense`);
  assert.deepEqual(await page.locator(".reason:visible").allInnerTexts(), [
    "startup-failure Error: Cannot find module 'glaze'",
    "not-applicable Runs only on Windows.",
  ]);
}

async function readAServersPage(page, site) {
  await page.goto(`${site}/servers/brave-search.html`);
  assert.deepEqual(await page.locator(".trend circle").allTextContents(), ["2026-08-16: 2,400 tokens", "2026-08-18: 2,500 tokens"]);
  await click(page, "button", "Copy the verify command");
  assert.equal(await clipboard(page), `mcp-cost verify ${site}/results/brave-search/measurement.json`);
  const repository = page.getByText("Clone its repository").getByRole("link");
  assert.match(await repository.innerText(), /^https:\/\/github\.com\/[^/]+\/[^/]+$/);
  assert.equal(await repository.getAttribute("href"), await repository.innerText());
  await click(page, "button", "Copy the install command");
  assert.equal(await clipboard(page), "cargo install --locked --path .");
  await click(page, "button", "Copy the badge");
  const endpoint = encodeURIComponent(`${site}/badges/brave-search.json`);
  assert.equal(await clipboard(page), `[![context cost](https://img.shields.io/endpoint?url=${endpoint})](${page.url()})`);
  assert.doesNotMatch(await text(page, "main"), /SITE/);
  await click(page, "link", "search & web");
  await page.waitForURL(/index/);
  assert.equal(await text(page, "#shown"), "3 of 78 shown");
}

async function seeClientProblems(page, site) {
  await page.goto(`${site}/servers/trails.html`);
  assert.match(await text(page, "#problems"), /Claude Code/);
  await page.goto(`${site}/calculator.html?server=trails&client=claude-code`);
  assert.equal(await text(page, "#caveats"), "With trails, Claude Code drops 1 tool.");
  await page.goto(`${site}/index.html?text=trails`);
  assert.equal(await text(page, "[data-name=trails] .loss"), "Claude Code drops 1 tool.");
  await page.getByLabel("Client").selectOption("codex");
  await page.reload();
  assert.equal(await text(page, "[data-name=trails] .loss"), "");
  await page.goto(`${site}/calculator.html?server=trails&server=filler-1&mode=search&client=codex`);
  assert.match(await text(page, "#caveats"), /more than loading every tool/);
}

async function chooseAWindow(page, site) {
  await page.goto(`${site}/calculator.html?server=brave-search&model=Gemini+3.1+Pro+Preview`);
  assert.deepEqual([await text(page, "#loaded"), await text(page, "#share")], ["2,697", "1.3%"]);
  await page.getByLabel("Window").fill("0");
  assert.equal(await text(page, "#share"), "unknown");
  await page.getByLabel("Window").fill("32000");
  await page.reload();
  assert.equal(await page.getByLabel("Window").inputValue(), "32000");
  assert.equal(await text(page, "#share"), "8.4%");
  for (const typed of ["32k", "32 K", "32,000", "32.000", "32 000 tokens", "0.032M"]) {
    await page.getByLabel("Window").fill(typed);
    assert.equal(await text(page, "#share"), "8.4%", typed);
  }
  for (const [typed, share] of [["1,000k", "0.3%"], ["1.000k", "0.3%"], ["1,000M", "0.3%"], ["8.192k", "32.9%"], ["1.5", "unknown"], ["k", "unknown"]]) {
    await page.getByLabel("Window").fill(typed);
    assert.equal(await text(page, "#share"), share, typed);
  }
}

async function openALinkWithGaps(page, site) {
  await page.goto(`${site}/calculator.html?server=filler-1&server=broken&server=<b>gone</b>`);
  // Changing another control must not drop them from the address.
  await page.locator("[name=client]").selectOption("codex");
  await page.reload();
  assert.equal(await text(page, "#caveats"), "The total is a lower bound: <b>gone</b> is not on this site; broken could not be measured.");
  assert.equal(await text(page, "#total"), "≥ 40");
  await click(page, "button", "Remove filler-1");
  assert.equal(await text(page, "#total"), "unknown");
}

async function pickWithTheKeyboard(page, site) {
  await page.goto(`${site}/calculator.html`);
  await page.getByLabel("Find a server").fill("brave search");
  await page.keyboard.press("Enter");
  await page.keyboard.type("filler 6");
  for (const key of ["Tab", "End", "ArrowUp", "Space"]) await page.keyboard.press(key);
  assert.deepEqual((await chosen(page)).sort(), ["brave-search", "filler-64"]);
  assert.equal(await text(page, "#chosen"), "2 chosen: brave-search, filler-64");
  await page.getByLabel("Find a server").fill("");
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal(await text(page, "#chosen"), "None chosen");
  assert.doesNotMatch(page.url(), /server=/);
}

async function typeAsPeopleDo(page, site) {
  await page.goto(`${site}/index.html`);
  await page.getByLabel("Find").fill("trails brave");
  assert.deepEqual(await names(page), ["brave-search", "trails"]);
  await page.goto(`${site}/calculator.html?Server=Brave-Search&CLIENT=Codex`);
  assert.deepEqual([await chosen(page), await text(page, "#client")], [["brave-search"], "Codex"]);
  assert.equal(await page.locator("[name=mode]").inputValue(), "upFront");
  await page.getByLabel("Find a server").fill("trails crowd");
  await page.keyboard.press("Enter");
  assert.equal(await text(page, "#chosen"), "3 chosen: brave-search, crowd, trails");
}

async function addOnlyTheServersThatWereMeant(page, site) {
  for (const [typed, added, leftOut] of [
    ["shop mcp", ["shop-dev"], ""],
    ["the Atlas MCP server", ["mcp-atlas"], ""],
    ["store", ["store"], ""],
    ["store mcp", ["store-mcp"], ""],
    ["brave search, trails", ["brave-search", "trails"], ""],
    ["brave search and trails mcp", ["brave-search", "trails"], ""],
    ["globe calendar", [], "globe calendar"],
    ["trails admin", [], "trails admin"],
    ["filler", [], "filler"],
    ["mcp server", [], "mcp server"],
    ["<b>gone</b>, trai,", ["trails"], "<b>gone</b>"],
  ]) {
    await page.goto(`${site}/calculator.html`);
    await page.getByLabel("Find a server").fill(typed);
    await page.keyboard.press("Enter");
    assert.deepEqual((await chosen(page)).sort(), added, typed);
    assert.equal(await page.getByLabel("Find a server").inputValue(), leftOut);
    assert.equal(await text(page, "#no-server"), leftOut && `Not added: ${leftOut}. No server fits, or several do.`);
  }
}

async function sortByWhatIsLoaded(page, site) {
  await page.goto(`${site}/index.html?state=measured`);
  for (const order of ["descending", "ascending"]) {
    await click(page, "button", "Loaded");
    assert.equal(await text(page, `[aria-sort=${order}]`), "Loaded");
    assert.equal((await names(page)).at(-1), "dropped");
  }
  assert.deepEqual(await page.locator("[data-name=dropped] .sent").allInnerTexts(), ["lost", "lost"]);
  await page.goto(`${site}/calculator.html?server=dropped`);
  assert.deepEqual([await text(page, "#sent"), await text(page, "#cold")], ["lost", "lost"]);
}

async function getTheClientsOwnModel(page, site) {
  const model = () => page.locator("[name=model]").inputValue();
  await page.goto(`${site}/servers/brave-search.html`);
  await click(page, "link", "Gemini CLI");
  await page.waitForURL(/calculator/);
  assert.match(await model(), /Gemini/);
  assert.equal(await text(page, "#loaded"), "2,697");
  await page.locator("[name=client]").selectOption("codex");
  assert.match(await model(), /GPT/);
  await page.locator("[name=client]").selectOption("opencode");
  assert.match(await model(), /GPT/);
  await page.goto(`${site}/calculator.html?client=codex&model=Claude+Opus+5.5`);
  assert.match(await model(), /Claude/);
}

async function seeTheProblemsOfTheModelsApi(page, site) {
  const [claude, gpt] = [{ index: 0 }, { index: 1 }];
  const price = /^\$\d/;
  for (const [server, client, model, notes, cost] of [
    ["tags", "opencode", gpt, /^With tags, OpenAI's API refuses every request.*OpenCode may avoid that/s, /^unknown$/],
    ["tags", "opencode", claude, /^$/, price],
    // Codex's model reads the tools as text, so the API checks no schema.
    ["tags", "codex", gpt, /^$/, price],
    ["trails", "opencode", claude, /^With trails, Anthropic's API refuses every request, as its users report\.$/, /^refused$/],
    ["trails", "opencode", gpt, /^$/, price],
    ["crowd", "opencode", gpt, /^These servers have 129 tools, and OpenAI's API refuses more than 128/, /^unknown$/],
    ["crowd", "opencode", claude, /^$/, price],
  ]) {
    await page.goto(`${site}/calculator.html?server=${server}&client=${client}`);
    await page.locator("[name=model]").selectOption(model);
    assert.match(await text(page, "#caveats"), notes, page.url());
    for (const figure of ["#cold", "#cached"]) assert.match(await text(page, figure), cost, page.url());
  }
}

async function chooseMoreThanFits(page, site) {
  await page.goto(`${site}/calculator.html?server=brave-search&client=gemini-cli&window=2697`);
  assert.equal(await text(page, "#caveats"), "");
  await page.getByLabel("Window").fill("2696");
  assert.equal(await text(page, "#caveats"), "These servers do not fit in a window of 2,696 tokens.");
}

async function leaveAndReturnByTheMenu(page, site) {
  const follow = async (name) => {
    await page.locator("nav").getByRole("link", { name }).click();
    await page.waitForLoadState();
  };
  await page.goto(`${site}/calculator.html?server=trails`);
  await page.locator("input[value=crowd]").check();
  await follow("Leaderboard");
  await page.getByLabel("Find").fill("brave");
  for (const name of ["Method", "Calculator", "Calculator"]) await follow(name);
  assert.equal(await text(page, "#chosen"), "2 chosen: crowd, trails");
  await follow("Leaderboard");
  assert.deepEqual(await names(page), ["brave-search"]);
}

async function goBackAfterTheSkipLink(page, site) {
  await page.goto(`${site}/method.html`);
  await page.goto(`${site}/index.html`);
  for (const key of ["Tab", "Enter", "Tab"]) await page.keyboard.press(key);
  await page.keyboard.type("trails");
  assert.deepEqual(await names(page), ["trails"]);
  await page.goBack();
  assert.equal(page.url(), `${site}/method.html`);
}

async function readTheMethod(page, site) {
  await page.goto(`${site}/method.html`);
  assert.match(await text(page, "main"), /Claude Opus 5\.5\s+\$4\.00\s+\$5\.00\s+\$0\.20/);
  assert.match(await text(page, "main"), /A from 90, B from 75, C from 60, D from 40, and F below/);
}

async function fitAPhone(page, site) {
  await page.setViewportSize({ width: 320, height: 740 });
  const tables = ["index.html", "index.html?sort=upFront&client=gemini-cli", "index.html?sort=fullLoad"];
  for (const path of [...tables, "calculator.html?server=brave-search&server=broken&mode=search", "method.html", "servers/trails.html"]) {
    await page.goto(`${site}/${path}`);
    assert.equal(await page.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth), 0, path);
  }
}

const VISITS = [
  pickACategory,
  search,
  comeBackToTheSameView,
  readWhyAServerFailed,
  readAServersPage,
  seeClientProblems,
  chooseAWindow,
  openALinkWithGaps,
  pickWithTheKeyboard,
  typeAsPeopleDo,
  addOnlyTheServersThatWereMeant,
  sortByWhatIsLoaded,
  getTheClientsOwnModel,
  seeTheProblemsOfTheModelsApi,
  chooseMoreThanFits,
  leaveAndReturnByTheMenu,
  goBackAfterTheSkipLink,
  readTheMethod,
  fitAPhone,
];

const browser = await launchChromium();
try {
  for (const site of process.argv.slice(2)) {
    const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (request) => request.url().startsWith(`${site}/`) || problems.push(`fetched ${request.url()}`));
    for (const visit of VISITS) {
      await visit(page, site);
      assert.deepEqual(problems, [], visit.name);
    }
    console.log(`Every visit passed at ${site}.`);
    await page.close();
  }
} finally {
  await browser.close();
}
