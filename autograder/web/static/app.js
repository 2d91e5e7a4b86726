// What every screen does: sends forms, shows messages and a job's progress, and opens dialogs.

const NOTHING_LOST = "What you typed is still here.";
let isLeaving = false;

export const $ = (id) => document.getElementById(id);
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** A request that failed. If `isRefusal`, the server has answered, and the same request would fail again. */
export class Failure extends Error {
  constructor(message, isRefusal) {
    super(message);
    this.isRefusal = isRefusal;
  }
}

export function xsrfHeader() {
  const cookie = document.cookie.match(/(?:^|; )_xsrf=([^;]+)/); // it is renewed by logging in again
  return { "X-XSRFToken": cookie ? cookie[1] : document.querySelector("meta[name=xsrf]").content };
}

/** GET, or POST a form's fields or any other value as JSON. Returns the reply, or throws a Failure. */
export async function request(url, body, options = {}) {
  if (body !== undefined) {
    const isForm = body instanceof URLSearchParams;
    options = { method: "POST", body: isForm ? body : JSON.stringify(body), ...options };
  }
  let response;
  try {
    response = await fetch(url, { headers: xsrfHeader(), ...options });
  } catch {
    throw new Failure("The server does not answer. Check that it is running.", false);
  }
  const reply = await response.json().catch(() => null);
  if (!reply) throw new Failure("You are no longer logged in. In another tab, log in again, or open the address that the server printed when it last started.", false);
  if (!response.ok) throw new Failure(reply.error, response.status === 409);
  return reply;
}

export function toast(message) {
  const box = $("toast");
  box.textContent = message;
  clearTimeout(box.timer);
  box.timer = setTimeout(() => (box.textContent = ""), 4000 + 50 * message.length);
}

export function showError(form, message) {
  form.querySelector(".error")?.remove();
  if (!message) return;
  const line = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: message });
  form.append(line);
}

/** Act on the server's `Done`. */
export function goOn({ message, go_to: address }) {
  isLeaving = true;
  if (message) sessionStorage.setItem("autograder-message", message);
  if (address && new URL(address, location).href.split("#")[0] !== location.href.split("#")[0]) location.assign(address);
  else location.reload();
}

/** Ask before a step that is hard to take back. Resolves to whether the user pressed the button. */
export function ask(question, buttonLabel) {
  const dialog = $("ask-dialog");
  $("ask-question").textContent = question;
  $("ask-yes").textContent = buttonLabel;
  dialog.returnValue = ""; // Escape would leave the last answer there
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

/** Run `step` unless the form is busy, and show its failure in the form. A step that calls `goOn` leaves it busy. */
export async function whileBusy(form, step) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  showError(form, "");
  try {
    await step();
    if (isLeaving) return;
  } catch (failure) {
    showError(form, failure.isRefusal ? failure.message : `Not saved. ${failure.message} ${NOTHING_LOST}`);
  }
  form.ariaBusy = null;
}

async function submit(form, button) {
  if (form.ariaBusy) return;
  const fields = new URLSearchParams(new FormData(form, button));
  const question = form.dataset.confirm;
  if (question && !(await ask(question, button?.textContent ?? "Go on"))) return;
  await whileBusy(form, async () => goOn(await request(form.getAttribute("action"), fields)));
}

function hasTypedText() {
  return [...document.querySelectorAll("main input, main textarea")].some((field) => field.value !== field.defaultValue);
}

async function followJob(box) {
  const reply = await request(box.dataset.url).catch(() => null);
  if (reply) box.innerHTML = reply.html;
  if (!reply || reply.is_running) setTimeout(followJob, 500, box);
  else if (!hasTypedText() && !document.querySelector("[data-never-reloads]")) goOn({ message: box.querySelector("b")?.textContent });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.name) {
    const name = encodeURIComponent(new FormData(form).get("name"));
    document.cookie = `autograder-name=${name}; path=${form.dataset.name}; max-age=31536000; samesite=lax`;
    location.reload();
  } else if (form.getAttribute("method") === "post" && !event.defaultPrevented) {
    event.preventDefault();
    submit(form, event.submitter);
  }
});

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[data-opens]");
  if (opener) $(opener.dataset.opens).showModal();
  event.target.closest("[data-closes]")?.closest("dialog").close();
});

if (new URL(location).searchParams.has("token")) {
  const address = new URL(location); // the server has set its cookie, and a copied link must not hold the token
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
toast(sessionStorage.getItem("autograder-message") ?? "");
sessionStorage.removeItem("autograder-message");
if ($("job")) followJob($("job"));
