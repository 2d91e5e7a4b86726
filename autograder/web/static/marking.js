// Goes through the answers to one question. The next answer is fetched ahead and marks are saved behind, so a
// marker never waits for the server.

import { $, ask, counted, request, toast } from "./app.js";
import { MarkForm, inShort } from "./mark_form.js";
import { listen } from "./marking_keys.js";
import { drawBadge, drawFinished, drawProgress, drawTrail, drawTroubles } from "./marking_view.js";
import { Outbox } from "./outbox.js";

const CALL_SECONDS = 10; // how often the page renews its claims, and hears of colleagues' work
const IDLE_SECONDS = 600; // after which it lets go of its answers

const { base, query, store, first, personal } = $("marking").dataset;
const page = [...crypto.getRandomValues(new Uint32Array(4))].join("-");

// The answers that have been on screen. Each is { answer } as the server gave it, and may have: `draft`, what was
// left unsaved in the form; `sent`, its last mark from here; `isSkipped`; and `isOfferedAgain`, after it was skipped.
const history = [];
const undoable = []; // each is [shown, sent], in the order of marking
let position = 0; // in the history; at its length, there is no answer to show
let ahead = null; // the next answer, already claimed
let fetching = null;
let fetchTrouble = "";
let heldByOthers = 0; // how many answers are left that this page cannot have
let lost = []; // the ids of the answers that this page wanted, and a colleague holds
let stamp = -1;
let claimCalls = Promise.resolve();
let lastActive = Date.now();

const form = new MarkForm(changeRubric, draw);
const outbox = new Outbox(store, send, draw);
const studentOf = (answer) => Object.keys(answer.students)[0];
const isUnfinished = (shown) => !shown.sent && !shown.isSkipped;
const isIdle = () => Date.now() - lastActive > IDLE_SECONDS * 1000;
const skipped = () => history.filter((shown) => shown.isSkipped && !shown.isOfferedAgain && !shown.sent && shown.answer.isWaiting);
const abandoned = () => history.filter((shown, place) => shown.draft && !shown.answer.isWaiting && place !== position);

// Talking to the server

async function call(name, message, isOwnChange = false) {
  const reply = await request(`${base}${name}?${query}`, message);
  if (reply.stamp >= stamp) {
    stamp = reply.stamp;
    if (form.setRubric(reply.rubric) && !isOwnChange) toast("A colleague has changed the rubric.");
    form.setComments(reply.comments);
    form.uses = reply.uses;
    drawProgress(reply.progress);
  }
  return reply;
}

async function changeRubric(name, message) {
  await outbox.flushed();
  try {
    return await call(name, message, true);
  } catch (failure) {
    await callWithClaims("mark/hold").catch(() => null); // to show the rubric as it is now
    throw failure;
  }
}

/** Calls that claim answers take turns, so that each names all that the page holds by then. */
function callWithClaims(name, more = {}, onReply = () => {}) {
  const turn = claimCalls.then(async () => {
    const open = history.filter((shown, place) => place === position || isUnfinished(shown)).map((shown) => shown.answer);
    if (ahead) open.push(ahead);
    const holding = [...open.map((answer) => answer.id), ...outbox.waiting.map((sent) => sent.answer)];
    const had = history.filter((shown) => !shown.isOfferedAgain).map((shown) => shown.answer);
    const reply = await call(name, { page, holding, passed: [...had, ...open].map(studentOf), ...more });
    lost = reply.lost;
    if (ahead && lost.includes(ahead.id)) ahead = null;
    onReply(reply);
    draw();
    return reply;
  });
  claimCalls = turn.catch(() => null);
  return turn;
}

function fetchAhead() {
  if (ahead) return null;
  fetching ??= callWithClaims("mark/next", {}, (reply) => {
    ahead = reply.answer;
    heldByOthers = reply.left;
    fetchTrouble = "";
  })
    .catch((failure) => (fetchTrouble = failure.message))
    .finally(() => (fetching = null));
  return fetching;
}

/** Send one mark of the outbox. Resolves to why it was refused, or to nothing. */
async function send(sent) {
  let reply;
  try {
    reply = await call("mark/save", { students: sent.students, mark: sent.mark });
  } catch (failure) {
    if (failure.isRefusal) return failure.message;
    throw failure;
  }
  sent.after = reply.versions;
  const conflicts = Object.entries(reply.conflicts);
  if (!conflicts.length) return "";
  const [student, why] = conflicts[0];
  sent.student = student;
  const all = Object.keys(sent.students).length;
  return conflicts.length < all ? `For ${conflicts.length} of its ${all} students, ${why}.` : `Reason: ${why}.`;
}

async function keepUp() {
  if (isIdle()) return;
  await callWithClaims("mark/hold").catch(() => null);
  if (!history[position] && !document.querySelector("dialog[open]")) move(showNew);
}

// Moving about

/** One move at a time. What is unsaved in the form stays with its answer. */
async function move(step) {
  if ($("marking").ariaBusy) return;
  $("marking").ariaBusy = "true";
  if (history[position]) history[position].draft = form.isChanged ? form.draft : null;
  try {
    await step();
  } catch (failure) {
    toast(failure.message);
  } finally {
    $("marking").ariaBusy = null;
  }
}

function show(place) {
  position = place;
  const shown = history[place];
  $("answer").hidden = !shown;
  $("finished").hidden = Boolean(shown);
  if (shown) {
    $("answer").innerHTML = shown.answer.html;
    shown.isSkipped = false;
  }
  form.show(shown?.answer ?? null, shown?.draft);
  $(shown ? "answer" : "finished").focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function showNew() {
  await fetchAhead();
  if (!ahead) return show(history.length);
  history.push({ answer: ahead });
  ahead = null;
  show(history.length - 1);
  fetchAhead();
}

/** Show an answer as it stands now. It joins the history unless `place` is given. */
async function reopen(student, isPersonal, place = history.length, draft = null) {
  if (!(await outbox.flushed())) throw new Error("Earlier answers can be opened once your marks are saved.");
  const { answer } = await callWithClaims("mark/open", { student, is_personal: isPersonal });
  if (ahead?.id === answer.id) ahead = null;
  history[place] = Object.assign(history[place] ?? { draft }, { answer });
  show(place);
  fetchAhead();
}

const goTo = (place) => reopen(studentOf(history[place].answer), history[place].answer.isPersonal, place);

async function save(isAutomatic) {
  const shown = history[position];
  const mark = shown && !$("marking").ariaBusy && form.mark(isAutomatic);
  if (!mark) return;
  const { id, students, automatic, isPersonal, overriddenBy } = shown.answer;
  const replacesOverride = overriddenBy && (isAutomatic || form.draft.choice);
  if (replacesOverride && !(await ask(`${overriddenBy} set this score by hand, with a reason. Replace it?`, "Replace it"))) return;
  mark.is_personal = isPersonal;
  const score = isAutomatic ? automatic : form.score;
  shown.sent = { address: location.href, answer: id, student: studentOf(shown.answer), students, mark, score, draft: form.draft };
  form.settle();
  undoable.push([shown, shown.sent]);
  outbox.add(shown.sent);
  move(() => {
    const unfinished = history.findIndex(isUnfinished);
    return unfinished < 0 ? showNew() : goTo(unfinished).catch(showNew);
  });
}

function skip() {
  history[position].isSkipped = true;
  return position + 1 < history.length ? goTo(position + 1) : showNew();
}

function revisit() {
  for (const shown of skipped()) shown.isOfferedAgain = true;
  return showNew();
}

async function undo() {
  if (!undoable.length) return toast("There is no mark of yours to undo on this page.");
  if (!(await outbox.flushed())) throw new Error("Your last mark can be undone once it is saved.");
  const [shown, sent] = undoable.at(-1);
  await callWithClaims("mark/open", { student: sent.student }); // or a colleague could get it once it is unmarked
  try {
    await call("mark/undo", { before: sent.students, after: sent.after ?? {} });
  } catch (failure) {
    if (failure.isRefusal) undoable.pop();
    throw failure;
  }
  undoable.pop();
  outbox.discard(sent);
  shown.sent = undoable.findLast(([each]) => each === shown)?.[1];
  shown.draft = { ...sent.draft, choice: null }; // the comment is kept, since it took longer to write than the mark
  await goTo(history.indexOf(shown));
  toast("The mark is undone.");
}

async function lookAgain(sent) {
  await reopen(sent.student, sent.mark.is_personal, history.length, sent.draft);
  outbox.discard(sent);
}

function dropDraft(shown) {
  shown.draft = null;
  draw();
}

// What the marker sees of all this

function troubles() {
  const found = [];
  if (outbox.trouble) {
    const kept = "Marks are kept in this browser, and are sent as soon as the server answers.";
    found.push({ text: `Not saved yet: ${counted(outbox.waiting.length, "mark")}. ${outbox.trouble} ${kept}` });
  }
  if (form.hasOldPoints) {
    found.push({ text: "The question's points have changed.", actions: { "Reload the page": () => location.reload() } });
  }
  for (const sent of outbox.refused) {
    const comment = sent.mark.comment ? `, with "${sent.mark.comment}",` : "";
    const actions = { "Look again": () => move(() => lookAgain(sent)), "Discard mine": () => outbox.discard(sent) };
    found.push({ text: `Your mark of ${inShort(sent.score)}${comment} was not saved. ${sent.reason}`, actions });
  }
  for (const shown of abandoned()) {
    const place = history.indexOf(shown);
    const actions = { "Go back to it": () => move(() => goTo(place)), "Discard the change": () => dropDraft(shown) };
    found.push({ text: `You changed answer ${place + 1}, and left it without pressing Enter. Its earlier mark still counts.`, actions });
  }
  return found;
}

function draw() {
  const found = troubles();
  drawTroubles(found);
  if (found.length) drawBadge("Not saved", "bad");
  else if (form.isChanged) drawBadge("Enter saves", "part");
  else if (outbox.waiting.length) drawBadge("Saving", "");
  else drawBadge("Saved", "good");
  const answers = history.map((shown) => ({
    score: shown.sent?.score ?? shown.answer.score,
    isUnsaved: outbox.refused.includes(shown.sent) || abandoned().includes(shown),
  }));
  drawTrail(answers, position, (place) => move(() => goTo(place)));
  drawFinished({ heldByOthers, skipped: skipped().length, trouble: fetchTrouble });
  $("notice").hidden = !lost.includes(history[position]?.answer.id);
}

// Starting and ending

listen({
  save: () => save(false),
  accept: () => !$("accept").hidden && save(true),
  toggle: (key) => form.toggleByKey(key),
  back: () => position > 0 && move(() => goTo(position - 1)),
  skip: () => history[position] && move(skip),
  undo: () => move(undo),
  revisit: () => move(revisit),
  add: () => form.editItem(),
  restore: () => form.restoreItem(),
  counting: () => form.switchCounting(),
  comment: () => $("comment").focus(),
  score: () => $("typed").select(),
  asTyped: () => $("marking").classList.toggle("as-typed"),
  help: () => $("keys-dialog").showModal(),
});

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
  if (outbox.waiting.length || form.isChanged || abandoned().length) event.preventDefault();
});
addEventListener("pagehide", () => request(`${base}mark/leave?${query}`, { page }, { keepalive: true }).catch(() => null));

async function begin() {
  outbox.resume();
  await outbox.flushed();
  try {
    const { inherited } = await call("mark/begin", {});
    if (inherited) toast(`${counted(inherited, "answer")} got the mark of an identical answer.`);
    if (first) return await reopen(first, personal !== undefined);
  } catch (failure) {
    toast(failure.message);
  }
  return showNew();
}

move(begin);
