// Usage: scenes.mjs SCENE URL [ARGUMENT...]
//
// What people do in the console. `cases/console.rs` sets each scene's service up.

import assert from "node:assert/strict";
import console from "node:console";
import { once } from "node:events";
import { createServer } from "node:http";
import { performance } from "node:perf_hooks";
import process from "node:process";

import { Visitor, browser } from "./browser.mjs";

const [scene, url, ...parameters] = process.argv.slice(2);

async function browse(token) {
  const visitor = await Visitor.of(url);
  await visitor.page.goto("/stacks/shop/dev/history");
  await visitor.fill("Token", "wardian_guess");
  await visitor.press("Sign in with a token");
  await visitor.sees("does not know the token");
  await visitor.inspect("sign-in");
  await visitor.fill("Token", ` ${token} `);
  await visitor.press("Sign in with a token");
  await visitor.sees("Try release 1.5.0", "1 created");
  await visitor.inspect("history");

  await visitor.follow("Diff");
  assert.deepEqual(await visitor.steps(), ["update web-0", "update web-1", "create web-2"]);
  await visitor.sees('"storefront:1.4.0"', '"storefront:1.5.0"');
  await visitor.fill("From version", "0");
  await visitor.press("Compare");
  await visitor.sees("From version 0 to 2", "password [secret]");
  await visitor.doesNotSee("the-dev-password");
  await visitor.inspect("diff");

  await visitor.follow("Resources");
  const children = visitor.page.locator("li:has(> div > a:text-is('storage')) li a");
  assert.deepEqual(await children.allTextContents(), ["cache", "database"]);
  await visitor.inspect("resources");
  await visitor.fill("Search the resources", "DATAB");
  await visitor.press("Search");
  assert.deepEqual(await visitor.page.locator(".tree a").allTextContents(), ["shop-dev", "storage", "database"]);
  for (const link of ["database", "Outputs", "Configuration"]) {
    await visitor.follow(link);
    await visitor.doesNotSee("the-dev-password");
    await visitor.inspect(link.toLowerCase());
    await visitor.press("Show secrets");
    await visitor.sees("the-dev-password");
  }

  await visitor.follow("Stacks");
  const states = { dev: "Healthy", staging: "Drifted", tls: "Stalled", prod: "Awaits approval" };
  for (const [name, state] of Object.entries(states)) {
    assert.match(await visitor.row(`shop/${name}`).first().textContent(), new RegExp(state));
  }
  await visitor.inspect("stacks");
  await visitor.fill("Search the stacks", "nothing");
  await visitor.press("Search");
  await visitor.sees("No stack has");
  await visitor.fill("Search the stacks", "TL");
  await visitor.press("Search");
  await visitor.follow("shop/tls");
  await visitor.follow("See why");
  const causes = await visitor.page.locator(".vertex.cause title").allTextContents();
  assert.deepEqual(
    ["balancer", "certificate", "dns-record"].map((name) => causes.join().includes(name)),
    [true, true, false],
  );
  await visitor.sees("let certificate = server");
  await visitor.inspect("stalled");

  await visitor.follow("Operations");
  await visitor.inspect("operations");
  await visitor.page.goto("/operations/op-absent");
  await visitor.sees("Not found", "op-absent");
  await visitor.inspect("not-found");
  visitor.leave();
}

async function change(reviewerToken, deployerToken) {
  const reviewer = await Visitor.with(url, reviewerToken, "/stacks/shop/prod");
  await reviewer.inspect("protected");
  await reviewer.follow("Review");
  const preview = reviewer.page.url();
  assert.deepEqual(await reviewer.steps(), ["delete web-2", "replace cache", "update web-0", "update web-1"]);
  await reviewer.inspect("preview");
  const author = await Visitor.with(url, deployerToken, preview);
  await author.sees("someone else has to approve");
  await author.doesNotSee("/approve");

  await reviewer.press("Approve");
  await reviewer.sees("destroys 2 resources");
  assert.deepEqual(await reviewer.steps(), ["delete web-2", "replace cache"]);
  await reviewer.inspect("confirm");
  await reviewer.press("Approve, and destroy 2 resources");
  await reviewer.sees("reviewer approved it");
  await author.page.reload();
  await author.press("Run this plan");
  await author.press("Run, and destroy 2 resources");
  await author.awaitState("Succeeded");
  await author.sees("1 deleted", "1 replaced");
  await author.inspect("up");

  await author.page.goto("/stacks/shop/prod");
  await author.press("Preview a destroy");
  await author.awaitState("Awaits approval");
  await reviewer.page.goto(author.page.url());
  await reviewer.press("Reject");
  await reviewer.awaitState("Rejected");

  await author.page.goto("/stacks/shop/dev/history");
  await author.press("Preview a rollback");
  await author.awaitState("Succeeded");
  await author.press("Run this plan");
  await author.press("Run, and destroy 1 resource");
  await author.awaitState("Succeeded");
  await author.sees("Rollback of shop/dev to version 1", "Left version 3");

  await author.page.goto("/stacks/shop/staging");
  await author.press("Check for drift");
  await author.awaitState("Found drift");
  assert.deepEqual(await author.steps(), ["gone cache", "drift web-0"]);
  await author.inspect("drift");
  reviewer.leave();
  author.leave();
}

async function operate(token) {
  const operator = await Visitor.with(url, token);
  await operator.sees("storefront", "0 of 2", "of 1 GiB");
  await operator.inspect("tenants");
  await operator.follow("storefront");
  await operator.sees("protected: [shop/prod]");
  await operator.inspect("tenant");

  await operator.follow("Its tokens");
  await operator.fill("Label", "auditor");
  await operator.page.getByLabel("read", { exact: true }).check();
  await operator.fill("Stacks", "shop/dev");
  await operator.inspect("tokens");
  await operator.press("Make the token");
  const auditor = await Visitor.with(url, await operator.page.locator(".secret").textContent());
  await auditor.sees("shop/dev");
  await auditor.doesNotSee("shop/prod");
  await auditor.page.goto("/stacks/shop/dev/outputs");
  await auditor.sees("takes the right update");
  const posted = await auditor.page.evaluate(async () => (await fetch("", { method: "POST" })).status);
  assert.equal(posted, 403);

  await operator.follow("Back to the tokens");
  await operator.press("Revoke auditor");
  await operator.press("Revoke the token");
  await auditor.page.reload();
  await auditor.sees("Sign in");

  await operator.follow("Audit log");
  await operator.inspect("audit");
  await operator.follow("Next page");
  await operator.sees("tenant-put");
  await operator.fill("Action", "secrets-shown");
  await operator.press("Filter");
  assert.equal(await operator.page.locator("tbody tr").count(), 3);
  operator.leave();
}

/** Each line that it prints is the cue for the test's next step. */
async function watch(token, operatorToken, running, queued) {
  const visitor = await Visitor.with(url, token, `/operations/${running}`);
  const { page } = visitor;
  await page.locator(".log", { hasText: "the password is [secret]" }).waitFor();
  await page.locator(".vertex.working").first().waitFor();
  await page.evaluate(() => (globalThis.isFirstLoad = true));
  console.log("it is watching");
  await page.locator(".steps li", { hasText: /server-0.*started/s }).waitFor();
  await page.locator(".vertex.waiting", { hasText: "server-1" }).waitFor();
  await page.locator(".log", { hasText: / 2\n/ }).waitFor();
  assert.ok(await page.evaluate(() => globalThis.isFirstLoad));
  const log = await page.locator(".log div").allTextContents();
  await page.reload();
  assert.equal((await page.locator(".log div").allTextContents()).join(""), log.join(""));
  await visitor.inspect("running");

  const operator = await Visitor.with(url, operatorToken, "/queue");
  await operator.sees("Running", "Queued", "1 of 8");
  await operator.inspect("queue");
  console.log("it has seen the step");
  await page.getByText("The service does not answer").waitFor();
  console.log("it has missed the service");
  await visitor.awaitState("Interrupted");
  await visitor.follow("Recover");
  await visitor.sees("the next up creates another");
  assert.deepEqual(await visitor.steps(), ["create server-0"]);
  await visitor.inspect("recover");
  await visitor.press("Recover the stack");
  await visitor.awaitState("Succeeded");

  await page.goto(`/operations/${queued}`);
  await page.locator(".steps li", { hasText: /server-0.*started/s }).waitFor();
  await visitor.press("Cancel");
  await visitor.press("Kill it");
  await visitor.press("Kill the engine");
  await visitor.awaitState("Interrupted");
  visitor.leave();
  operator.leave();
}

async function escape(token, operatorToken, shown, ...paths) {
  const visitor = await Visitor.with(url, token);
  const operator = await Visitor.with(url, operatorToken, "/tokens");
  const check = async (viewer) => {
    await viewer.sees(shown);
    await viewer.doesNotSee("\x1b");
    await viewer.doesNotSee("\u202e");
    assert.equal(await viewer.page.locator("main img, main script, main i").count(), 0, viewer.page.url());
  };
  await check(operator);
  for (const path of paths) {
    await visitor.page.goto(path);
    await check(visitor);
  }
  await visitor.sees("// </pre><img src=x onerror=alert(1)>");
  assert.ok((await visitor.page.locator(".vertex title").allTextContents()).join().includes(shown));
  await visitor.inspect("hostile");
  await visitor.page.goto("/stacks/hostile/dev");
  await visitor.follow(`named${shown}`);
  await check(visitor);
  visitor.leave();
  operator.leave();
}

async function forge(token, strangerToken, preview) {
  const visitor = await Visitor.with(url, token, "/sign-in?next=//127.0.0.1:1/");
  assert.equal(visitor.page.url(), `${url}/`);
  const [cookie] = await visitor.page.context().cookies();
  assert.deepEqual([cookie.httpOnly, cookie.sameSite, cookie.value.includes(token)], [true, "Lax", false]);
  const headers = (await visitor.page.goto(`/operations/${preview}`)).headers();
  assert.match(headers["content-security-policy"], /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);

  // Another port of this host is the same site, so the browser sends the cookie along.
  const form = `<form method="post" action="${url}/operations/${preview}/approve?confirmed=yes"><button>Go</button>`;
  const neighbour = createServer((_, response) => response.setHeader("content-type", "text/html").end(form));
  await once(neighbour.listen(0, "127.0.0.1"), "listening");
  await visitor.page.goto(`http://127.0.0.1:${neighbour.address().port}/`);
  await visitor.press("Go");
  await visitor.sees("not sent from one of the console's own pages");
  neighbour.close();
  const post = async (more) =>
    (await visitor.page.request.post(`/operations/${preview}/approve`, { headers: more })).status();
  assert.deepEqual([await post({}), await post({ origin: "null" })], [403, 403]);
  assert.equal((await visitor.page.goto(`/operations/${preview}/approve`)).status(), 404);

  const stranger = await Visitor.with(url, strangerToken);
  await stranger.sees("There are no stacks yet");
  await stranger.inspect("empty");
  const ofStack = ["", "/outputs", "/config", "/history", "/diff", "/recover"].map((it) => `/stacks/shop/dev${it}`);
  for (const path of [...ofStack, `/operations/${preview}`, `/operations/${preview}/news`]) {
    assert.equal((await stranger.page.goto(path)).status(), 404, path);
  }
  for (const path of ["/tenants", "/tenants/red", "/queue", "/tokens"]) {
    assert.equal((await stranger.page.goto(path)).status(), 403, path);
  }
  await stranger.page.context().addCookies([{ ...cookie, value: `A${cookie.value}` }]);
  await stranger.page.goto("/");
  await stranger.sees("Sign in");
  stranger.leave();
}

async function signIn() {
  const attempt = async (person) => {
    const visitor = await Visitor.of(url);
    await visitor.page.goto("/operations?awaited=yes");
    await visitor.inspect("provider");
    await visitor.page.getByRole("button", { name: "identity provider" }).click();
    await visitor.page.locator("[name=login]").fill(person);
    await visitor.page.locator("[name=password]").fill("any");
    await visitor.press("Sign-in");
    await visitor.press("Continue");
    return visitor;
  };
  await (await attempt("erin")).sees("No rule lets");
  const carol = await attempt("carol");
  assert.equal(carol.page.url(), `${url}/operations?awaited=yes`);
  assert.match(await carol.page.locator("header").textContent(), /red · carol@example.com/);
  await carol.page.goto("/sign-in/callback?code=another&state=another");
  await carol.sees("began in another browser");
  await carol.page.goto("/");
  await carol.press("Sign out");
  await carol.page.goto("/");
  await carol.sees("Sign in");
  carol.leave();
}

/** Prints the median time from asking for a page to its first frame after it has loaded, in milliseconds. */
async function measure(token, path, selector, count) {
  const { page } = await Visitor.with(url, token, "/operations");
  const times = [];
  for (let round = 0; round < 5; round++) {
    await page.goto("/operations");
    const start = performance.now();
    await page.goto(path);
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
    times.push(performance.now() - start);
  }
  const lines = (all) => all.flatMap((it) => it.textContent.trimEnd().split("\n")).length;
  assert.ok((await page.locator(selector).evaluateAll(lines)) >= Number(count));
  console.log(Math.round(times.sort((a, b) => a - b)[2]));
}

try {
  await { browse, change, operate, watch, escape, forge, signIn, measure }[scene](...parameters);
} finally {
  await browser.close();
}
