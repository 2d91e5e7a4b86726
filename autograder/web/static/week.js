// Sends a form that has files: each is uploaded first, and the form then names it by the id that the server gave it.

import { Failure, goOn, request, showError, xsrfHeader } from "./app.js";

const MB = 1 << 20;
const BROKEN_OFF =
  "The upload broke off. Check that the server is running, and choose the file again. A folder must be zipped first.";

/** fetch() cannot tell how far an upload has come. */
function upload(input, bar, signal) {
  const [file] = input.files;
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", `${input.dataset.url}?${new URLSearchParams({ name: file.name })}`);
    sending.responseType = "json";
    sending.setRequestHeader("Content-Type", "application/octet-stream");
    for (const [name, value] of Object.entries(xsrfHeader())) sending.setRequestHeader(name, value);
    sending.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded });
    sending.onloadend = () => {
      if (sending.response?.id) resolve(sending.response.id);
      else reject(new Failure(sending.response?.error ?? explain(sending.status), true));
    };
    signal.addEventListener("abort", () => sending.abort());
    sending.send(file);
  });
}

function explain(status) {
  if (status === 403) return "The server no longer knows you. Log in again in another tab.";
  if (status === 413) return "A proxy before the server does not let so large a file through. Upload it in parts.";
  return BROKEN_OFF;
}

async function send(form, button, inputs) {
  const fields = new URLSearchParams(new FormData(form, button));
  const bar = Object.assign(document.createElement("progress"), { ariaLabel: "Uploading" });
  const cancelled = new AbortController();
  form.closest("dialog")?.addEventListener("close", () => cancelled.abort(), { once: true });
  form.ariaBusy = "true";
  showError(form, "");
  try {
    for (const { files, dataset } of inputs) {
      if (files[0].size > dataset.largestMb * MB) {
        throw new Failure(`${files[0].name} is larger than ${dataset.largestMb} MB. Is it the right file?`, true);
      }
    }
    for (const input of inputs) {
      input.after(bar);
      fields.set(input.dataset.field, await upload(input, bar, cancelled.signal));
    }
    goOn(await request(form.getAttribute("action"), fields));
  } catch (failure) {
    if (!cancelled.signal.aborted) showError(form, failure.message);
    form.ariaBusy = null;
    bar.remove();
  }
}

for (const form of document.querySelectorAll("form:has([data-field])")) {
  form.addEventListener("submit", (event) => {
    const inputs = [...form.querySelectorAll("[data-field]")].filter((input) => input.files.length);
    if (!inputs.length) return;
    event.preventDefault();
    if (!form.ariaBusy) send(form, event.submitter, inputs);
  });
}

// What a step did is told at the top of the page. In the queue, the user's place is kept.
addEventListener("pageshow", () => setTimeout(() => (history.scrollRestoration = "auto")));
document.addEventListener("submit", (event) => {
  history.scrollRestoration = event.target.closest("#queue") ? "auto" : "manual";
});

// A result that no longer fits the form's choices must not be taken for theirs.
for (const form of document.querySelectorAll("[data-outdates]")) {
  form.addEventListener("change", () => {
    document.getElementById(form.dataset.outdates).classList.add("outdated");
    form.querySelector("button").classList.add("primary");
  });
}

const mainInput = document.querySelector(".drop input");

function isForMainInput(event) {
  const isOnOtherInput = event.target.matches?.("input[type=file]") && event.target !== mainInput;
  return event.dataTransfer.types.includes("Files") && !isOnOtherInput;
}

document.addEventListener("dragover", (event) => {
  if (isForMainInput(event)) event.preventDefault();
  document.documentElement.classList.toggle("dragging", isForMainInput(event));
});
document.addEventListener("dragleave", () => document.documentElement.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  document.documentElement.classList.remove("dragging");
  if (!isForMainInput(event)) return;
  event.preventDefault();
  const openDialog = document.querySelector("dialog[open]");
  if (mainInput.form.ariaBusy || (openDialog && !openDialog.contains(mainInput))) return;
  const dialog = mainInput.closest("dialog");
  if (dialog && !dialog.open) dialog.showModal();
  const isOne = event.dataTransfer.files.length === 1;
  showError(mainInput.form, isOne ? "" : "Drop one file at a time. Put several submissions into one zip.");
  if (!isOne) return;
  mainInput.files = event.dataTransfer.files;
  mainInput.dispatchEvent(new Event("change", { bubbles: true }));
});
