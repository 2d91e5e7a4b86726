// Turns keys and buttons of the marking page into its actions.

import { $ } from "./app.js";

const KEYS = {
  ArrowLeft: "back",
  p: "back",
  ArrowRight: "skip",
  n: "skip",
  u: "undo",
  a: "accept",
  i: "add",
  c: "comment",
  s: "score",
  t: "asTyped",
  "?": "help",
};

export const focusAnswer = () => $("answer").focus({ preventScroll: true });

/** `actions` has a function for each name in KEYS and each `data-does`, and `save` and `toggle`. */
export function listen(actions) {
  document.addEventListener("keydown", (event) => {
    const action = actionFor(event, actions);
    if (!action) return;
    event.preventDefault();
    // A key that is pressed while the page moves was not meant for the next answer.
    if (!event.repeat && !$("marking").ariaBusy) action();
  });
  $("marking").addEventListener("click", (event) => actions[event.target.closest("[data-does]")?.dataset.does]?.());
  $("mark").addEventListener("submit", (event) => {
    event.preventDefault();
    actions.save();
  });
  for (const dialog of [$("keys-dialog"), $("item-dialog")]) dialog.addEventListener("close", focusAnswer);
}

function actionFor(event, actions) {
  const { target, key } = event;
  if (event.isComposing || event.altKey) return null;
  const isEnter = key === "Enter" && !event.shiftKey;
  if (document.querySelector("dialog[open]")) {
    return isEnter && target.matches("textarea") ? () => target.form.requestSubmit() : null;
  }
  if (isEnter) return target.matches("a, button, summary") ? null : actions.save;
  if (target.matches("textarea, #typed")) return key === "Escape" ? focusAnswer : null;
  if (event.ctrlKey || event.metaKey) return null;
  // Also by the key's place, so that the digits need no Shift on a French keyboard.
  const digit = /^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1];
  if (digit) return () => actions.toggle(digit);
  return actions[KEYS[key.length === 1 ? key.toLowerCase() : key]];
}
