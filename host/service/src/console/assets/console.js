// @ts-check
// Every page works without this script. It shows times as they are for the visitor, and follows an unfinished operation.

const POLL_MILLISECONDS = 1000;

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNIT_SECONDS = [
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
];

/** @returns {void} */
function showTimes() {
  const relative = new Intl.RelativeTimeFormat("en");
  const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
  for (const time of document.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    const seconds = (moment.getTime() - Date.now()) / 1000;
    const unit = UNIT_SECONDS.find(([, length]) => Math.abs(seconds) >= length);
    time.title = exact.format(moment);
    if (time.closest(".exact")) time.textContent = time.title;
    else time.textContent = unit ? relative.format(Math.trunc(seconds / unit[1]), unit[0]) : "just now";
  }
}

/**
 * The first box is the cause, or the one that was chosen.
 * @returns {void}
 */
function centrePicture() {
  const canvas = document.querySelector(".canvas");
  const box = canvas?.querySelector(".vertex")?.getBoundingClientRect();
  if (!canvas || !box) return;
  const view = canvas.getBoundingClientRect();
  canvas.scrollBy(box.x - view.x - (view.width - box.width) / 2, box.y - view.y - (view.height - box.height) / 2);
}

/**
 * Puts a new picture in place, and keeps the visitor's position, focus and open list.
 * @param {HTMLElement} picture
 * @returns {void}
 */
function replacePicture(picture) {
  const old = document.getElementById("picture");
  if (old?.querySelector("details")?.open) picture.querySelector("details")?.setAttribute("open", "");
  if (!old || old.isEqualNode(picture)) return;
  const { scrollLeft = 0, scrollTop = 0 } = old.querySelector(".canvas") ?? {};
  const focused = old.contains(document.activeElement) ? document.activeElement?.id : undefined;
  old.replaceWith(picture);
  picture.querySelector(".canvas")?.scrollTo(scrollLeft, scrollTop);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * @param {Document} news HTML that the server has made, with its text escaped.
 * @returns {void}
 */
function applyNews(news) {
  const picture = news.getElementById("picture");
  if (picture) replacePicture(picture);

  for (const step of news.querySelectorAll("#steps > li")) {
    const known = document.getElementById(step.id);
    if (known) known.replaceWith(step);
    else document.getElementById("steps")?.append(step);
  }

  const log = document.getElementById("log");
  if (!log) return;
  const wasAtEnd = log.scrollTop + log.clientHeight >= log.scrollHeight - 8;
  for (const block of news.querySelectorAll("#log > div")) log.append(block);
  if (wasAtEnd) log.scrollTop = log.scrollHeight;
}

/**
 * Asks for what has happened after the last event that the page has, so no event is lost when the service restarts.
 * @param {HTMLElement} status
 * @returns {Promise<void>}
 */
async function follow(status) {
  const query = new URLSearchParams(location.search);
  query.set("after", status.dataset.cursor ?? "0");
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    if (document.hidden) continue;
    try {
      const response = await fetch(`${location.pathname}/news?${query}`);
      // The session has ended, or the operation is gone. The page itself will say which.
      if (response.redirected || [403, 404].includes(response.status)) return location.reload();
      if (!response.ok) throw new Error(response.statusText);
      const news = new DOMParser().parseFromString(await response.text(), "text/html");
      const { cursor = "0", reload } = news.getElementById("news")?.dataset ?? {};
      if (reload !== undefined) return location.reload();
      applyNews(news);
      query.set("after", cursor);
      status.textContent = "";
    } catch {
      status.textContent ||= "The service does not answer. This page keeps trying, and goes on where it left off.";
    }
  }
}

showTimes();
setInterval(showTimes, 30_000);
centrePicture();

const status = document.getElementById("news");
if (status) {
  const log = document.getElementById("log");
  log?.scrollTo(0, log.scrollHeight);
  void follow(status);
}
