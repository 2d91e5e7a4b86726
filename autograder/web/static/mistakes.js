// Chooses members of a group of mistakes, and gives them one score or comment after a review.

import { counted, goOn, request, showError, whileBusy } from "./app.js";

const dialog = document.getElementById("give");
const form = dialog.querySelector("form");
const fields = document.getElementById("give-fields");
const plan = document.getElementById("give-plan");
let group = null; // the one that the dialog is for
let reviewed = null; // what the plan on the screen would give, and to whom
let isGiven = false;

const membersIn = (part) => [...part.querySelectorAll(".member input")];
const chosenIn = (part) => membersIn(part).filter((box) => box.checked);

function showChoice(section) {
  for (const box of section.querySelectorAll("[data-all]")) {
    const part = box.closest(box.dataset.all);
    const chosen = chosenIn(part).length;
    box.checked = chosen === membersIn(part).length;
    box.indeterminate = chosen > 0 && !box.checked;
  }
  const [button, chosen] = [section.querySelector("[data-give]"), chosenIn(section).length];
  button.disabled = !chosen;
  button.textContent = chosen ? `Comment or score for ${counted(chosen, "student")}` : "Nobody is ticked";
}

function showPlan(html) {
  [fields.hidden, plan.hidden] = [Boolean(html), !html];
  plan.innerHTML = html;
}

function edit() {
  reviewed = null;
  showError(form, "");
  showPlan("");
  form.elements.comment.focus();
}

async function review() {
  const { score, comment, reason, may_replace: mayReplace } = form.elements;
  const mark = {
    question: dialog.dataset.question,
    failure: group.dataset.failure,
    members: Object.fromEntries(chosenIn(group).map((box) => [box.name, box.value])),
    score: score.value === "" ? null : score.valueAsNumber,
    comment: comment.value,
    reason: reason.value,
    may_replace: Boolean(mayReplace?.checked),
  };
  reviewed = null;
  const reply = await request(dialog.dataset.review, mark);
  reviewed = { ...mark, members: Object.fromEntries(reply.reached.map((key) => [key, mark.members[key]])) };
  showPlan(reply.html);
}

async function give() {
  const reply = await request(dialog.dataset.give, { ...reviewed, may_lower: Boolean(form.elements.may_lower?.checked) });
  isGiven = Boolean(reply.html);
  if (isGiven) showPlan(reply.html);
  else goOn(reply);
}

/** While a step is under way the dialog stays as it is, so that the answer is never shown for another choice. */
async function run(step) {
  if (form.ariaBusy) return;
  form.inert = true;
  await whileBusy(form, step);
  form.inert = false;
  (plan.hidden ? form.elements.comment : plan).focus();
}

for (const section of document.querySelectorAll(".mistake")) {
  showChoice(section);
  section.addEventListener("change", ({ target }) => {
    if (target.dataset.all) {
      const part = target.closest(target.dataset.all);
      for (const box of membersIn(part)) box.checked = target.checked;
      if (target.checked) part.querySelector("details")?.setAttribute("open", "");
    }
    showChoice(section);
  });
  section.querySelector("[data-give]").addEventListener("click", () => {
    if (form.ariaBusy) return;
    if (group !== section) form.reset();
    group = section;
    document.getElementById("give-title").textContent = `${section.dataset.title}: ${counted(chosenIn(section).length, "student")}`;
    dialog.showModal();
    edit();
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  run(reviewed ? give : review);
});
plan.addEventListener("change", (event) => event.target.name === "may_replace" && run(review));
plan.addEventListener("click", (event) => event.target.closest("[data-back]") && edit());
dialog.addEventListener("cancel", (event) => form.ariaBusy && event.preventDefault());
dialog.addEventListener("close", () => isGiven && location.reload());
