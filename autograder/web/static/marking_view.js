// Draws what stands around the answer on the marking page: progress, troubles, and the answers so far.

import { $, counted } from "./app.js";
import { inShort } from "./mark_form.js";

const LONGEST_TRAIL = 40;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function drawProgress({ marked, waiting }) {
  Object.assign($("progress"), { max: marked + waiting || 1, value: marked });
  $("marked").textContent = `${marked} of ${marked + waiting} marked`;
}

export function drawBadge(text, tone) {
  Object.assign($("saving"), { textContent: text, className: `badge ${tone}` });
}

/** Each trouble is { text, actions }, and its actions are functions by their labels. */
export function drawTroubles(troubles) {
  const banners = troubles.map(({ text, actions = {} }) => {
    const buttons = Object.entries(actions).map(([label, onclick]) => element("button", { onclick }, label));
    return element("div", { className: "banner bad" }, element("span", {}, text), ...buttons);
  });
  const words = banners.map((banner) => banner.textContent).join("");
  if (words !== $("troubles").textContent) $("troubles").replaceChildren(...banners); // or the focus would be lost
}

/** A button for each answer so far. Each is given as { score, isUnsaved }. */
export function drawTrail(answers, position, goTo) {
  const buttons = answers.map(({ score, isUnsaved }, place) => {
    const text = score === null ? "·" : inShort(score);
    const properties = {
      ariaLabel: `Answer ${place + 1}, ${score === null ? "not marked" : `marked ${text}`}`,
      ariaCurrent: place === position ? "true" : null,
      className: isUnsaved ? "bad" : "",
      tabIndex: -1,
      onclick: () => goTo(place),
    };
    return element("button", properties, text);
  });
  const start = Math.max(Math.min(position - LONGEST_TRAIL / 2, answers.length - LONGEST_TRAIL), 0);
  $("trail").replaceChildren(...(answers.length > 1 ? buttons.slice(start, start + LONGEST_TRAIL) : []));
}

export function drawFinished({ heldByOthers, skipped, trouble }) {
  const parts = [];
  if (heldByOthers) parts.push(`Colleagues have ${counted(heldByOthers, "more answer")} open. If they stop, you get what is left.`);
  if (skipped) parts.push(`You skipped ${counted(skipped, "answer")}.`);
  let title = parts.length ? "Nothing more for you" : "That was the last answer";
  if (trouble) title = "The next answer cannot be fetched";
  $("finished").querySelector("h1").textContent = title;
  $("finished").querySelector("p").textContent = trouble || parts.join(" ") || "You can still go back, or undo.";
  $("finished").querySelector("button").hidden = !skipped;
  for (const link of $("finished").querySelectorAll("a")) link.hidden = Boolean(trouble);
}
