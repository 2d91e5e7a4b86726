// The course's page, the overview and the sheet: the place on the page, outdated results, and dropped files.

import { showError } from "./app.js";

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
