// Points out marks that an earlier marking page in this browser could not save.

import { counted } from "./app.js";
import { STORED } from "./outbox.js";

const marks = Object.keys(localStorage)
  .filter((name) => name.startsWith(STORED))
  .map((name) => JSON.parse(localStorage.getItem(name)));
if (marks.length && !document.getElementById("marking")) {
  const link = Object.assign(document.createElement("a"), { href: marks[0].address, textContent: "Open the question again" });
  const banner = Object.assign(document.createElement("p"), { className: "banner bad", role: "alert" });
  banner.append(`This browser holds ${counted(marks.length, "mark")} that the gradebook may not have. `, link);
  document.querySelector("main").prepend(banner);
}
