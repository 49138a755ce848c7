// Asks before a change is made, and shows why it failed.

import { html, show } from "./dom.js";
import { say } from "./language.js";
import { field } from "./parts.js";

export function reasonField(placeholder) {
  const title = say("Some words, not only spaces", "请写明原因，不能只有空格");
  return field(say("Reason", "原因"), html("input", {
    name: "reason", required: true, pattern: ".*\\S.*", maxlength: 500, autocomplete: "off", placeholder, title,
  }));
}

/** Only an answer below 500 proves that nothing was changed. */
export function failureText({ status, message }) {
  return status < 500
    ? say(`Refused: ${message}.`, `已被拒绝：${message}。`)
    : say(`It may or may not have been applied: ${message}.`, `无法确定是否已生效：${message}。`);
}

/**
 * Opens a form of `content`, and gives its fields to `send`. Resolves to what `send` returned, or
 * to undefined if the user cancelled.
 */
export function ask({ title, content, confirm, isDangerous, send }) {
  const problem = html("p", { class: "problem", role: "alert" });
  const cancel = html("button", { type: "button", onclick: () => dialog.close() }, say("Back", "返回"));
  const submit = html("button", { class: isDangerous ? "primary danger" : "primary" }, confirm);
  let result;
  async function onsubmit(event) {
    event.preventDefault();
    show(problem);
    submit.disabled = cancel.disabled = true;
    try {
      result = await send(Object.fromEntries(new FormData(event.target)));
      dialog.close();
    } catch (failure) {
      show(problem, failureText(failure));
      submit.disabled = cancel.disabled = false;
      submit.focus();
    }
  }
  const dialog = html("dialog", { "aria-label": title },
    html("form", { onsubmit }, html("h2", {}, title), content, problem, html("div", { class: "actions" }, cancel, submit)));
  // What has been sent cannot be called back, so its answer is waited for.
  dialog.oncancel = () => !cancel.disabled;
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(result);
    };
  });
}
