// Goes through the answers to one question. The next answer is fetched ahead and marks are saved behind, so a
// marker never waits for the server.

import { request, toast } from "./app.js";
import { MarkForm, inShort } from "./mark_form.js";
import { Outbox } from "./outbox.js";

const $ = (id) => document.getElementById(id);
const CALL_SECONDS = 10; // how often the page renews its claims, and hears of colleagues' work
const IDLE_SECONDS = 600; // after which it lets go of its answers
const LONGEST_TRAIL = 40;

const { base, query, store, first } = $("marking").dataset;
const page = [...crypto.getRandomValues(new Uint32Array(4))].join("-");

// Each stop is an answer that has been on screen: { answer, draft, letter, isSkipped }.
const trail = [];
let position = 0; // in the trail; at its length, there is no answer to show
let ahead = null; // the next answer, already claimed
let left = 0; // answers that are not for this page, because colleagues hold them
let lost = []; // the ids of the answers that this page wanted, and a colleague holds
let stamp = -1;
let fetchTrouble = "";
let lastActive = Date.now();
let queue = Promise.resolve();
const undoable = []; // each stop with its letter, in the order of marking

const form = new MarkForm(changeRubric);
const outbox = new Outbox(store, send, drawSaving);
const studentOf = (answer) => Object.keys(answer.students)[0];

// Talking to the server

async function call(name, message, isOwnChange = false) {
  const reply = await request(`${base}${name}?${query}`, message);
  if (reply.stamp >= stamp) {
    stamp = reply.stamp;
    if (form.setRubric(reply.rubric) && !isOwnChange) toast("A colleague has changed the rubric.");
    form.setComments(reply.comments);
    const { marked, waiting } = reply.progress;
    Object.assign($("progress"), { max: marked + waiting || 1, value: marked });
    $("marked").textContent = `${marked} of ${marked + waiting} marked`;
  }
  return reply;
}

async function changeRubric(name, message) {
  await outbox.flushed();
  try {
    return await call(name, message, true);
  } catch (failure) {
    await withClaims("mark/hold").catch(() => null); // to show the rubric as it is now
    throw failure;
  }
}

/** Calls that claim answers take turns, so that each names all that the page holds by then. */
function withClaims(name, more = {}, then = () => {}) {
  const turn = queue.then(async () => {
    const unfinished = trail.filter((stop, place) => place === position || (!stop.letter && !stop.isSkipped));
    const answers = [...unfinished.map((stop) => stop.answer), ...(ahead ? [ahead] : [])];
    const holding = [...answers.map((answer) => answer.id), ...outbox.waiting.map((letter) => letter.answer)];
    const passed = [...trail.filter((stop) => !stop.isGivenBack).map((stop) => stop.answer), ...answers].map(studentOf);
    const reply = await call(name, { page, holding, passed, ...more });
    lost = reply.lost;
    if (ahead && lost.includes(ahead.id)) ahead = null;
    then(reply);
    drawNotice();
    return reply;
  });
  queue = turn.catch(() => null);
  return turn;
}

let fetching = null;
function fetchAhead() {
  if (ahead) return null;
  fetching ??= withClaims("mark/next", {}, (reply) => ([ahead, left, fetchTrouble] = [reply.answer, reply.left, ""]))
    .catch((failure) => (fetchTrouble = failure.message))
    .finally(() => (fetching = null));
  return fetching;
}

async function send(letter) {
  let reply;
  try {
    reply = await call("mark/save", { students: letter.students, mark: letter.mark });
  } catch (failure) {
    if (failure.isRefusal) return failure.message;
    throw failure;
  }
  letter.after = reply.versions;
  const conflicts = Object.entries(reply.conflicts);
  if (!conflicts.length) return "";
  letter.student = conflicts[0][0];
  const all = Object.keys(letter.students).length;
  return `${conflicts.length < all ? `For ${conflicts.length} of its ${all} students, ` : "Reason: "}${conflicts[0][1]}.`;
}

// Moving about

/** One move at a time. Keys that are pressed meanwhile are dropped, since they were not meant for the next answer. */
async function move(step) {
  if ($("marking").ariaBusy) return;
  $("marking").ariaBusy = "true";
  if (trail[position]) trail[position].draft = form.isChanged && !trail[position].isJustSaved ? form.draft : null;
  try {
    await step();
  } catch (failure) {
    toast(failure.message);
  } finally {
    $("marking").ariaBusy = null;
  }
}

function showStop(place) {
  position = place;
  const stop = trail[place];
  $("answer").hidden = !stop;
  $("finished").hidden = Boolean(stop);
  if (stop) [$("answer").innerHTML, stop.isSkipped, stop.isJustSaved] = [stop.answer.html, false, false];
  else drawFinished();
  form.show(stop?.answer ?? null, stop?.draft);
  drawNotice();
  drawSaving();
  $(stop ? "answer" : "finished").focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function showNew() {
  await fetchAhead();
  if (ahead) trail.push({ answer: ahead });
  const place = ahead ? trail.length - 1 : trail.length;
  ahead = null;
  showStop(place);
  if (trail[place]) fetchAhead();
}

/** Show an answer as it stands now. It joins the trail unless `place` is given. */
async function reopen(student, place = trail.length, draft = null) {
  if (!(await outbox.flushed())) throw new Error("Earlier answers can be opened once your marks are saved.");
  const { answer } = await withClaims("mark/open", { student });
  if (ahead?.id === answer.id) ahead = null;
  trail[place] = Object.assign(trail[place] ?? { draft }, { answer });
  showStop(place);
  fetchAhead();
}

const goTo = (place) => reopen(studentOf(trail[place].answer), place);

function save(isAutomatic = false) {
  const stop = trail[position];
  const mark = stop && !$("marking").ariaBusy && form.mark(isAutomatic);
  if (!mark) return;
  const { id, students, automatic } = stop.answer;
  const score = isAutomatic ? automatic : form.score;
  stop.letter = { answer: id, student: studentOf(stop.answer), students, mark, score, draft: form.draft };
  stop.isJustSaved = true;
  undoable.push([stop, stop.letter]);
  outbox.add(stop.letter);
  move(() => {
    const unfinished = trail.findIndex((each) => !each.letter && !each.isSkipped);
    return unfinished < 0 ? showNew() : goTo(unfinished).catch(showNew);
  });
}

async function undo() {
  if (!undoable.length) return toast("There is no mark of yours to undo on this page.");
  if (!(await outbox.flushed())) throw new Error("Your last mark can be undone once it is saved.");
  const [stop, letter] = undoable.at(-1);
  await withClaims("mark/open", { student: letter.student }); // or a colleague could get it once it is unmarked
  try {
    await call("mark/undo", { before: letter.students, after: letter.after ?? {} });
  } catch (failure) {
    if (failure.isRefusal) undoable.pop();
    throw failure;
  }
  undoable.pop();
  outbox.discard(letter);
  stop.letter = undoable.findLast(([each]) => each === stop)?.[1];
  stop.draft = null;
  await goTo(trail.indexOf(stop));
  if (letter.mark.comment) $("comment").value = letter.mark.comment; // it took longer to write than the mark
  toast("The mark is undone.");
}

const DOES = {
  back: () => position > 0 && move(() => goTo(position - 1)),
  skip: () =>
    trail[position] &&
    move(() => {
      trail[position].isSkipped = true;
      return position + 1 < trail.length ? goTo(position + 1) : showNew();
    }),
  undo: () => move(undo),
  accept: () => !$("accept").hidden && save(true),
  add: () => form.editItem(),
  counting: () => form.switchCounting(),
  revisit: () =>
    move(() => {
      for (const stop of skipped()) stop.isGivenBack = true;
      return showNew();
    }),
  comment: () => $("comment").focus(),
  score: () => $("typed").select(),
  help: () => $("keys-dialog").showModal(),
};
const KEYS = { ArrowLeft: "back", p: "back", ArrowRight: "skip", n: "skip", u: "undo", a: "accept", i: "add", c: "comment", s: "score", "?": "help" };

// Drawing

const skipped = () => trail.filter((stop) => stop.isSkipped && !stop.letter && !stop.isGivenBack && stop.answer.isWaiting);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function drawFinished() {
  const parts = [];
  if (left) parts.push(`Colleagues have the other ${counted(left, "answer")} open. If they stop, you get the rest.`);
  if (skipped().length) parts.push(`You skipped ${counted(skipped().length, "answer")}.`);
  const title = fetchTrouble ? "The next answer cannot be fetched" : parts.length ? "Nothing more for you" : "That was the last answer";
  $("finished").querySelector("h1").textContent = title;
  $("finished").querySelector("p").textContent = fetchTrouble || parts.join(" ") || "You can still go back, or undo.";
  $("finished").querySelector("button").hidden = !skipped().length;
}

function drawNotice() {
  $("notice").hidden = !lost.includes(trail[position]?.answer.id);
  $("notice").textContent = "A colleague has this answer open too. If they save first, your mark is not saved over theirs.";
}

function drawSaving() {
  const { waiting, refused, trouble } = outbox;
  const isBad = trouble || refused.length;
  $("saving").textContent = isBad ? "Not saved" : waiting.length ? "Saving" : "Saved";
  $("saving").className = `badge ${isBad ? "bad" : waiting.length ? "" : "good"}`;
  const banner = (text, ...buttons) => element("div", { className: "banner bad" }, element("span", {}, text), ...buttons);
  const banners = refused.map((letter) =>
    banner(
      `Your mark of ${inShort(letter.score)}${letter.mark.comment ? `, with "${letter.mark.comment}",` : ""} was not saved. ${letter.reason}`,
      element("button", { onclick: () => move(() => lookAgain(letter)) }, "Look again"),
      element("button", { onclick: () => outbox.discard(letter) }, "Discard mine"),
    ),
  );
  if (trouble) {
    const kept = "They are kept in this browser, and are sent as soon as the server answers.";
    banners.unshift(banner(`Not saved yet: ${counted(waiting.length, "mark")}. ${trouble} ${kept}`));
  }
  const words = banners.map((each) => each.textContent).join("");
  if (words !== $("troubles").textContent) $("troubles").replaceChildren(...banners);
  drawTrail();
}

async function lookAgain(letter) {
  await reopen(letter.student, trail.length, letter.draft);
  outbox.discard(letter);
}

function drawTrail() {
  const buttons = trail.map((stop, place) => {
    const score = stop.letter?.score ?? stop.answer.score;
    const text = score === null ? "·" : inShort(score);
    const ariaLabel = `Answer ${place + 1}, ${score === null ? "not marked" : `marked ${text}`}`;
    const onclick = () => move(() => goTo(place));
    const className = stop.letter?.reason ? "bad" : "";
    return element("button", { ariaLabel, onclick, className, tabIndex: -1, ariaCurrent: place === position ? "true" : null }, text);
  });
  const start = Math.max(Math.min(position - LONGEST_TRAIL / 2, trail.length - LONGEST_TRAIL), 0);
  $("trail").replaceChildren(...(trail.length > 1 ? buttons.slice(start, start + LONGEST_TRAIL) : []));
}

// Keys, buttons and the clock

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing || event.altKey) return;
  const isEnter = key === "Enter" && !event.shiftKey;
  if (document.querySelector("dialog[open]")) {
    if (isEnter && target.matches("textarea")) event.preventDefault(), target.form.requestSubmit();
    return;
  }
  const isTyping = target.matches("textarea, #typed");
  // By the key's place, so that the digits need no Shift on a French keyboard.
  const digit = /^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1];
  let act;
  if (isEnter && !target.matches("a, button, summary")) act = () => save();
  else if (isTyping && key === "Escape") act = () => $("answer").focus({ preventScroll: true });
  else if (isTyping || event.ctrlKey || event.metaKey) return;
  else if (digit) act = () => form.toggleByKey(digit);
  else act = DOES[KEYS[key.length === 1 ? key.toLowerCase() : key]];
  if (!act) return;
  event.preventDefault();
  if (!event.repeat && !$("marking").ariaBusy) act();
});

$("marking").addEventListener("click", (event) => DOES[event.target.closest("[data-does]")?.dataset.does]?.());
$("mark").addEventListener("submit", (event) => (event.preventDefault(), save()));
$("keys-dialog").addEventListener("close", () => $("answer").focus({ preventScroll: true }));

const isIdle = () => Date.now() - lastActive > IDLE_SECONDS * 1000;

async function keepUp() {
  if (isIdle()) return;
  await withClaims("mark/hold").catch(() => null);
  if (!trail[position] && !document.querySelector("dialog[open]")) move(showNew);
}

for (const name of ["keydown", "pointerdown"]) {
  document.addEventListener(name, () => {
    const wasIdle = isIdle();
    lastActive = Date.now();
    if (!wasIdle) return;
    ahead = null;
    keepUp();
  });
}
setInterval(keepUp, CALL_SECONDS * 1000);

addEventListener("beforeunload", (event) => {
  if (outbox.waiting.length || (trail[position] && !trail[position].isJustSaved && form.isChanged)) event.preventDefault();
});
addEventListener("pagehide", () => request(`${base}mark/leave?${query}`, { page }, { keepalive: true }).catch(() => null));

outbox.resume();
await outbox.flushed();
move(() => (first ? reopen(first).catch((failure) => (toast(failure.message), showNew())) : showNew()));
