// What surrounds the pages: the bar at the top, and the form that asks for a token.

import { address } from "./address.js";
import { html } from "./dom.js";
import { say } from "./language.js";
import { badge, staleNote } from "./parts.js";

function freshness(status) {
  if (status.isStale) return badge(say("Stale", "已过时"), "bad");
  return status.data && badge(say("Live", "实时"), "good");
}

const SCOPES = { read: "只读", operate: "运维", money: "资金" };

function holder({ name, scope }) {
  return html(
    "span",
    { id: "holder", class: "muted", "data-key": "holder" },
    name,
    " ",
    badge(say(`${scope} token`, `${SCOPES[scope]}权限`), "plain"),
  );
}

function tab({ label, paths }, shownPath) {
  return html("a", { href: address(paths[0]), "aria-current": paths.includes(shownPath) && "page" }, label);
}

/** `signedIn` is absent until then. */
export function topBar(signedIn) {
  const { sections, path, status, token, signOut } = signedIn ?? {};
  return [
    html(
      "div",
      { class: "bar" },
      html("h1", {}, "Switchback"),
      signedIn && [
        html(
          "nav",
          { "aria-label": say("Pages", "页面") },
          sections.map((section) => tab(section, path)),
        ),
        html("span", { id: "freshness" }, freshness(status)),
        token && holder(token),
        html("button", { id: "sign-out", class: "quiet", onclick: signOut }, say("Sign out", "退出")),
      ],
    ),
    html("div", { id: "stale", role: "alert" }, signedIn && staleNote(status)),
  ];
}

export function signInForm(problem, signIn) {
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(event.target.elements.token.value.trim());
  };
  const [tokens, file] = ["admin.tokens", "admin.token"].map((name) => html("code", {}, name));
  return html(
    "form",
    { id: "sign-in", class: "card", onsubmit },
    html("h2", {}, say("Sign in", "登录")),
    html("label", { for: "token" }, say("Admin token", "管理令牌")),
    html("input", {
      id: "token",
      type: "password",
      autocomplete: "current-password",
      required: true,
      pattern: "\\s*[!-~]+\\s*",
      title: say("Visible ASCII, with no spaces", "可见的 ASCII 字符，不含空格"),
    }),
    html(
      "p",
      { class: "muted" },
      say(
        ["One of ", tokens, ", or the content of ", file, " in the data folder. It stays in this tab only."],
        ["请输入 ", tokens, " 中的一个令牌，或数据目录中 ", file, " 的内容。令牌只保存在当前标签页。"],
      ),
    ),
    html("p", { class: "problem", role: "alert" }, problem),
    html("button", { class: "primary" }, say("Sign in", "登录")),
  );
}
