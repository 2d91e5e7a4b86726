// Sends a form that holds a file. The file is the request's body, and the other fields go into its address.

import { goOn, request, showError } from "./app.js";

async function upload(form) {
  const [file] = form.querySelector("[type=file]").files;
  if (file.size > form.dataset.largestMb * 2 ** 20) {
    return showError(form, `${file.name} is larger than ${form.dataset.largestMb} MB. Upload the notebook alone.`);
  }
  const address = new URL(form.getAttribute("action"), location);
  for (const [name, value] of new FormData(form)) address.searchParams.set(name, value.name ?? value);
  form.ariaBusy = "true";
  showError(form, "");
  try {
    const body = new Blob([file], { type: "application/octet-stream" });
    goOn(await request(address, undefined, { method: "POST", body }));
  } catch (failure) {
    showError(form, failure.isRefusal ? failure.message : `Not saved. ${failure.message}`);
    form.ariaBusy = null;
  }
}

document.addEventListener(
  "submit",
  (event) => {
    if (!event.target.matches("[data-replaces-work]")) return;
    event.preventDefault();
    if (!event.target.ariaBusy) upload(event.target);
  },
  { capture: true },
);
