// Asks before a change is made, and shows why it failed.

import { html, show } from "./dom.js";
import { say } from "./language.js";
import { field } from "./parts.js";

export function reasonField(placeholder) {
  const title = say("Some words, not only spaces", "请写明原因，不能只有空格");
  return field(
    say("Reason", "原因"),
    html("input", {
      name: "reason",
      required: true,
      pattern: ".*\\S.*",
      maxlength: 500,
      autocomplete: "off",
      placeholder,
      title,
    }),
  );
}

/** Only an answer below 500 proves that nothing was changed. */
export function failureText({ status, message }) {
  return status < 500
    ? say(`Refused: ${message}.`, `已被拒绝：${message}。`)
    : say(`It may or may not have been applied: ${message}.`, `无法确定是否已生效：${message}。`);
}

/**
 * Opens a form of `content`, and gives its fields to `send`. Resolves to what `send` returned, or
 * to undefined if the user cancelled. `gate` is given a function that allows or forbids confirming.
 */
export function ask({ id, title, content, confirm, isDangerous, send, gate }) {
  const problem = html("p", { class: "problem", role: "alert" });
  const cancel = html("button", { type: "button", onclick: () => dialog.close() }, say("Back", "返回"));
  const submit = html("button", { id: "confirm", class: isDangerous ? "primary danger" : "primary" }, confirm);
  const state = { isSending: false, isAllowed: true };
  let result;
  function set(change) {
    Object.assign(state, change);
    cancel.disabled = state.isSending;
    submit.disabled = state.isSending || !state.isAllowed;
  }
  async function onsubmit(event) {
    event.preventDefault();
    show(problem);
    set({ isSending: true });
    try {
      result = await send(Object.fromEntries(new FormData(event.target)));
      set({ isSending: false });
      dialog.close();
    } catch (failure) {
      show(problem, failureText(failure));
      set({ isSending: false });
      submit.focus();
    }
  }
  const dialog = html(
    "dialog",
    { id, "aria-label": title },
    html(
      "form",
      { onsubmit },
      html("h2", {}, title),
      content,
      problem,
      html("div", { class: "actions" }, cancel, submit),
    ),
  );
  // What has been sent cannot be called back, so its answer is waited for.
  dialog.oncancel = () => !state.isSending;
  gate?.((isAllowed) => set({ isAllowed }));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      // A second Escape closes a dialog whatever `oncancel` says.
      if (state.isSending) {
        dialog.showModal();
      } else {
        dialog.remove();
        resolve(result);
      }
    };
  });
}
