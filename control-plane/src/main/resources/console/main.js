// Signs in, opens the page that the address names, and keeps it fresh.
//
// A section of the console is `{ label, paths, open(visit) }`. `open` returns `{ feeds, content() }`:
// what to poll, and the page as it is now. `visit` has the address's `path` and `parameters`, the
// `status` feed, `may(scope)` for the token, and `draw()`.

import { current } from "./address.js";
import { get, session } from "./api.js";
import { channels } from "./channels/page.js";
import { headline } from "./channels/summary.js";
import { byId, show } from "./dom.js";
import { Feed } from "./feed.js";
import { signInForm, topBar } from "./frame.js";
import { LOCALE, say } from "./language.js";
import { payments } from "./payments/page.js";
import { reconciliation } from "./reconciliation/page.js";
import { report } from "./report/page.js";

const SECTIONS = [channels, payments, reconciliation, report];
const SCOPES = ["read", "operate", "money"];
const TICK_MS = 250;

/** Both are present while signed in. */
let shared;
let page;

function draw() {
  if (!page) return;
  const { status, token } = shared;
  const news = (status.isStale || status.data) && headline(status).text;
  document.title = news ? `${news} · Switchback` : "Switchback";
  document.body.classList.toggle("stale", status.isStale);
  show(
    byId("top"),
    topBar({ sections: SECTIONS, path: page.path, status, token: token.data, signOut: () => askForToken() }),
  );
  show(byId("page"), page.content());
}

async function refresh(feed) {
  const asking = shared;
  await feed.refresh();
  if (asking !== shared) return;
  if (feed.problem?.status === 401)
    askForToken(say("The daemon does not accept this token.", "守护进程不接受这个令牌。"));
  else draw();
}

function tick() {
  if (!page) return;
  [...Object.values(shared), ...page.feeds].filter((feed) => feed.isDue).forEach(refresh);
  if (shared.status.isStale) draw();
}

function openPage() {
  if (!shared) return;
  const { path, parameters } = current();
  const section = SECTIONS.find(({ paths }) => paths.includes(path));
  const { status, token } = shared;
  const may = (scope) => SCOPES.indexOf(token.data?.scope) >= SCOPES.indexOf(scope);
  page = { path: section ? path : "", ...(section ?? channels).open({ path, parameters, status, may, draw }) };
  clear();
  draw();
  // A page may take the focus. Otherwise the keyboard goes on from its top.
  (document.querySelector("#page [autofocus]") ?? byId("page")).focus({ preventScroll: true });
  scrollTo(0, 0);
  tick();
}

function clear() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  show(byId("page"));
}

function start() {
  shared = { status: new Feed(900, () => get("status")), token: new Feed(5000, () => get("token")) };
  openPage();
}

function askForToken(problem) {
  shared = page = undefined;
  session.close();
  document.title = "Switchback";
  clear();
  show(byId("top"), topBar());
  show(
    byId("page"),
    signInForm(problem, (token) => {
      session.open(token);
      start();
    }),
  );
  byId("token").focus();
}

document.documentElement.lang = LOCALE;
addEventListener("hashchange", openPage);
setInterval(tick, TICK_MS);
if (session.isOpen()) start();
else askForToken();
