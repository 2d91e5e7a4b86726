// Sorts and searches the table of the class, and shows it a part at a time.

import { counted } from "./app.js";

const PART = 100;
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const table = document.getElementById("class");
const search = document.getElementById("search");
const more = document.getElementById("more");
const rows = [...(document.getElementById("rows")?.content.children ?? [])];
let limit = PART;

function plain(text) {
  return text.normalize("NFD").replace(/\p{Mark}/gu, "").toLowerCase();
}

/** The scores get their addresses here, since those would be most of a large page. The Tab key passes them by. */
function withLinks(row) {
  const address = row.querySelector("th a").getAttribute("href");
  for (const link of row.querySelectorAll("td a:not([href])")) {
    link.href = `${address}#${table.tHead.rows[0].cells[link.parentNode.cellIndex].dataset.anchor}`;
    link.tabIndex = -1;
  }
  return row;
}

function show() {
  const words = plain(search.value).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => plain(row.dataset.words).includes(word)));
  table.tBodies[0].replaceChildren(...found.slice(0, limit).map(withLinks));
  more.hidden = found.length <= limit;
  const all = counted(found.length, "student");
  document.getElementById("count").textContent = !found.length ? "No student matches." : more.hidden ? all : `The first ${limit} of ${all}`;
}

/** Rows with nothing in the column come last in either order, since a score that is not known is not a low one. */
function sortBy(heading, order) {
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const isNumber = heading.classList.contains("number");
  const cells = rows.map((row) => row.cells[heading.cellIndex]);
  const values = new Map(cells.map((cell) => [cell.parentNode, isNumber ? cell.dataset.value : cell.textContent.trim()]));
  const compare = isNumber ? (a, b) => a - b : collator.compare;
  rows.sort((first, second) => {
    const [a, b] = [values.get(first), values.get(second)];
    return a && b ? compare(a, b) * (order === "ascending" ? 1 : -1) : !a - !b;
  });
  show();
}

if (table) {
  table.tHead.addEventListener("click", (event) => {
    const heading = event.target.closest("th");
    if (heading) sortBy(heading, heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending");
  });
  search.addEventListener("input", () => {
    limit = PART;
    show();
  });
  more.addEventListener("click", () => {
    const first = limit;
    limit += 2 * PART;
    show();
    table.tBodies[0].rows[first].querySelector("a").focus();
  });
  sortBy(table.querySelector("[aria-sort]"), "ascending");
  const isNarrowed = !document.querySelector(".chips > :first-child[aria-current]");
  if (isNarrowed || location.hash === "#list") document.getElementById("list").scrollIntoView();
}

// In a low window the figures would push the table out of sight, so there they start folded.
if (innerHeight < 800) document.getElementById("numbers")?.removeAttribute("open");
