// Headless Chromium, and what every page of the console is held to.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import process from "node:process";

import axe from "axe-core";
import { chromium } from "playwright-core";

/** A hang is a failure after this long. No test asserts on a time. */
const PATIENCE = 120_000;

const DESK = { width: 1536, height: 860 };
const PHONE = { width: 360, height: 740 };

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();

// No name resolves, so the browser reaches only the addresses on loopback that it is given.
export const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});

/** Someone with a browser of their own. */
export class Visitor {
  /** Dialogs, errors of scripts, breaches of the content policy, and requests to other sites. */
  problems = [];

  static async of(url) {
    const visitor = new Visitor();
    const context = await browser.newContext({ baseURL: url, viewport: DESK });
    context.setDefaultTimeout(PATIENCE);
    const page = await context.newPage();
    const note = (problem) => page.url().startsWith(url) && visitor.problems.push(problem);
    page.on("dialog", (dialog) => note(`a dialog: ${dialog.message()}`));
    page.on("pageerror", (error) => note(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && note(message.text()));
    page.on("request", (it) => !it.isNavigationRequest() && !it.url().startsWith(url) && note(it.url()));
    return Object.assign(visitor, { page });
  }

  static async with(url, token, path = "/") {
    const visitor = await Visitor.of(url);
    await visitor.page.goto(path);
    await visitor.fill("Token", token);
    await visitor.press("Sign in with a token");
    return visitor;
  }

  async fill(label, text) {
    await this.page.getByLabel(label).fill(text);
  }

  /** Uses a button or a link by the keyboard, and waits for the page that it leads to. */
  async use(element) {
    const loaded = this.page.waitForEvent("load");
    await element.first().press("Enter");
    await loaded;
  }

  press(name, within = this.page) {
    return this.use(within.getByRole("button", { name, exact: true }));
  }

  follow(name, within = this.page) {
    return this.use(within.getByRole("link", { name, exact: true }));
  }

  row(text) {
    return this.page.getByRole("row").filter({ hasText: text });
  }

  async sees(...texts) {
    const shown = (await this.page.locator("main").textContent()).replace(/\s+/g, " ");
    for (const text of texts) assert.ok(shown.includes(text), `${this.page.url()} lacks ${text}: ${shown}`);
  }

  async doesNotSee(text) {
    assert.ok(!(await this.page.content()).includes(text), `${this.page.url()} has ${text}`);
  }

  /** Waits, with no help, until the page's operation or stack is in this state. */
  async awaitState(state) {
    await this.page.locator("h1 .badge", { hasText: state }).waitFor();
    await this.page.waitForLoadState();
  }

  /** Each step's kind and name, in order. */
  async steps() {
    const headings = await this.page.locator(".steps .heading").all();
    return Promise.all(headings.map(async (it) => (await it.locator(".badge, b").allTextContents()).join(" ")));
  }

  /** Checks the page, light on a desk and dark on a phone. With WARDIAN_SCREENSHOTS, it saves both in that folder. */
  async inspect(name) {
    await this.page.evaluate(axe.source);
    for (const [colorScheme, viewport] of Object.entries({ dark: PHONE, light: DESK })) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.setViewportSize(viewport);
      const folder = process.env.WARDIAN_SCREENSHOTS;
      if (folder) await this.page.screenshot({ path: `${folder}/${name}-${colorScheme}.png`, fullPage: true });
      // Its own requests for style sheets would be breaches of the content policy.
      const { violations } = await this.page.evaluate(() => globalThis.axe.run({ preload: false }));
      for (const { id, nodes } of violations) this.problems.push(`${name}, ${colorScheme}: ${id} at ${nodes[0].html}`);
      const width = await this.page.evaluate(() => document.documentElement.scrollWidth);
      if (width > viewport.width) this.problems.push(`${name}, ${colorScheme}: it is ${width} pixels wide`);
    }
  }

  leave() {
    assert.deepEqual(this.problems, []);
  }
}
