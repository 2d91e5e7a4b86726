// Sends a form that has files: each is uploaded first, and the form then names it by the id that the server gave it.

import { Failure, goOn, request, whileBusy, xsrfHeader } from "./app.js";

const MB = 1 << 20;
const BROKEN_OFF =
  "The upload was interrupted. Check that the server is running, and choose the file again. A folder must be zipped first.";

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
  if (status === 403) return "You are no longer logged in. Log in again in another tab.";
  if (status === 413) return "The file is too large for a proxy between you and the server. Upload it in parts.";
  return BROKEN_OFF;
}

async function send(form, button, inputs) {
  const fields = new URLSearchParams(new FormData(form, button));
  const bar = Object.assign(document.createElement("progress"), { ariaLabel: "Uploading" });
  const cancelled = new AbortController();
  form.closest("dialog")?.addEventListener("close", () => cancelled.abort(), { once: true });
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
    bar.remove();
    if (!cancelled.signal.aborted) throw failure;
  }
}

for (const form of document.querySelectorAll("form:has([data-field])")) {
  form.addEventListener("submit", (event) => {
    const inputs = [...form.querySelectorAll("[data-field]")].filter((input) => input.files.length);
    if (!inputs.length) return;
    event.preventDefault();
    whileBusy(form, () => send(form, event.submitter, inputs));
  });
}

