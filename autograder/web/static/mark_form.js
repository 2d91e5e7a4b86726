// The form beside an answer: the rubric's items, a typed score and a comment. It also edits the rubric.

import { $, ask, counted, showError, whileBusy } from "./app.js";
import { focusAnswer } from "./marking_keys.js";

const KEYS = [..."1234567890"];

export const inShort = (score) => String(Math.round(score * 100) / 100);

/** If a colleague has also written a comment since the draft was made, the form shows both. */
function mergedComment(present, draft) {
  if ((draft?.comment ?? null) === null) return present;
  const isNew = present !== draft.commentBefore && present !== draft.comment.trim();
  return isNew ? `${present}\n${draft.comment}`.trim() : draft.comment;
}

export class MarkForm {
  uses = {}; // how many students have each item

  #call;
  #onChange;
  #own = { choice: { items: [], typed: "" }, comment: "" }; // what the answer has, or was just given
  #rubric = null;
  #answer = null;
  #ticked = new Set();
  #keys = new Map(); // by item. An item keeps its key while the page is open, whatever a colleague deletes
  #editing = null;
  #deleted = [];

  /** `call(name, message)` sends a change of the rubric to the server. */
  constructor(call, onChange) {
    this.#call = call;
    this.#onChange = onChange;
    $("typed").addEventListener("input", () => this.#tick([]));
    $("comment").addEventListener("input", onChange);
    const form = $("item-dialog").querySelector("form");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#saveItem(form);
    });
    form.elements.delete.addEventListener("click", () => this.#deleteItem(form));
  }

  /** Show an answer's own mark, or a draft that was left on it. With no answer, only the rubric can be changed. */
  show(answer, draft) {
    this.#answer = answer;
    const typed = answer && answer.score !== null && !answer.items.length ? String(answer.score) : "";
    const comment = (answer?.comment ?? "").replace(/\r\n?/g, "\n"); // as a text field has it
    this.#own = { choice: { items: [...(answer?.items ?? [])].sort(), typed }, comment };
    const choice = draft?.choice ?? this.#own.choice;
    $("typed").value = choice.typed;
    $("comment").value = mergedComment(comment, draft);
    $("mark").querySelector("fieldset").disabled = !answer;
    $("accept").hidden = (answer?.automatic ?? null) === null;
    if (answer) $("points").textContent = inShort(answer.points);
    showError($("mark"), "");
    this.#tick(choice.items);
  }

  /** What the marker has changed. A part that is untouched is null, so that a colleague's later work shows there. */
  get draft() {
    const choice = { items: [...this.#ticked].sort(), typed: $("typed").value };
    return {
      choice: JSON.stringify(choice) === JSON.stringify(this.#own.choice) ? null : choice,
      comment: $("comment").value === this.#own.comment ? null : $("comment").value,
      commentBefore: this.#own.comment,
    };
  }

  get isChanged() {
    const { choice, comment } = this.draft;
    return choice !== null || comment !== null;
  }

  get hasOldPoints() {
    return Boolean(this.#answer && this.#rubric) && this.#answer.points !== this.#rubric.points;
  }

  /** Take what the form holds as given. */
  settle() {
    this.#own = { choice: this.draft.choice ?? this.#own.choice, comment: $("comment").value };
  }

  /** The score that the form gives: null while it gives none, and NaN if what was typed is no fitting score. */
  get score() {
    if (this.#ticked.size) return Math.min(Math.max(this.#sum(), 0), this.#answer.points);
    const typed = $("typed").value.trim().replace(",", ".");
    if (!typed) return null;
    return /^(\d+\.?\d*|\.\d+)$/.test(typed) && Number(typed) <= this.#answer.points ? Number(typed) : NaN;
  }

  /** The mark for the server; or nothing, after saying what is missing. */
  mark(isAutomatic) {
    const { comment } = this.draft;
    if (isAutomatic) return { comment };
    if (this.score === null) return this.#complain("Choose an item by its number, or type a score.");
    if (Number.isNaN(this.score)) return this.#complain(`Type a score between 0 and ${inShort(this.#answer.points)}.`);
    if (!this.#ticked.size) return { score: this.score, comment };
    return { items: [...this.#ticked], deducts: this.#rubric.deducts, comment };
  }

  toggleByKey(key) {
    const [id] = [...this.#keys].find(([, each]) => each === key) ?? [];
    if (this.#rubric?.items.some(({ item }) => item.id === id)) this.#toggle(id);
  }

  setRubric(rubric) {
    if (!rubric || JSON.stringify(rubric) === JSON.stringify(this.#rubric)) return false;
    const isChange = this.#rubric !== null;
    this.#rubric = rubric;
    $("items").replaceChildren(...rubric.items.map((each) => this.#row(each)));
    $("counting").textContent = rubric.deducts ? "Taken from full marks" : "Added up from zero";
    this.#tick([...this.#ticked]);
    return isChange;
  }

  setComments(comments) {
    if (comments.join("\n") === [...$("usual").children].map((button) => button.title).join("\n")) return;
    const buttons = comments.map((text) => {
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: text, title: text });
      button.addEventListener("click", () => {
        $("comment").value = `${$("comment").value}\n${text}`.trim();
        focusAnswer();
        this.#onChange();
      });
      return button;
    });
    $("usual").replaceChildren(...buttons);
  }

  editItem(shown = null) {
    if (!this.#rubric) return;
    const form = $("item-dialog").querySelector("form");
    this.#editing = shown?.item ?? null;
    $("item-title").textContent = shown ? "Change this item" : "New item";
    form.elements.points.value = shown?.typed ?? "";
    form.elements.comment.value = shown?.item.comment ?? "";
    form.elements.level.checked = shown?.item.is_level ?? false;
    form.elements.delete.hidden = !shown;
    const sign = this.#rubric.deducts ? "The points are taken off. Type +1 to give one back." : "Type -1 to take a point off.";
    form.querySelector("p").textContent = shown ? `${sign} The marks of ${counted(this.uses[shown.item.id] ?? 0, "student")} change with this item.` : sign;
    showError(form, "");
    $("item-dialog").showModal();
  }

  async switchCounting() {
    await this.#attempt($("mark"), "rubric/counting", !this.#rubric.deducts);
  }

  async restoreItem() {
    if (await this.#attempt($("mark"), "rubric/restore", this.#deleted.at(-1))) this.#deleted.pop();
    $("deleted").hidden = !this.#deleted.length;
    focusAnswer();
  }

  #complain(message) {
    showError($("mark"), message);
    $("mark").querySelector(".error").scrollIntoView({ block: "nearest" });
  }

  async #saveItem(form) {
    const { points, comment, level } = Object.fromEntries(new FormData(form));
    const edit = { shown: this.#editing, points, comment, is_level: Boolean(level), deducts: this.#rubric.deducts };
    const reply = await this.#attempt(form, "rubric/item", edit);
    if (!reply) {
      // Saving again is then a decision about the item as it is now.
      this.#editing = this.#rubric.items.find(({ item }) => item.id === this.#editing?.id)?.item ?? this.#editing;
      return;
    }
    $("item-dialog").close();
    if (!this.#editing) this.#toggle(reply.item);
  }

  async #deleteItem(form) {
    const item = this.#editing;
    const uses = this.uses[item.id];
    const question = `The marks of ${counted(uses, "student")} have this item. If you delete it, you must mark an answer again if its mark has no other item, or if this item was its level.`;
    if (uses && !(await ask(question, "Delete it"))) return;
    if (!(await this.#attempt(form, "rubric/delete", item))) return;
    this.#deleted.push(item);
    $("deleted").hidden = false;
    $("item-dialog").close();
  }

  async #attempt(form, name, message) {
    let reply = null;
    await whileBusy(form, async () => (reply = await this.#call(name, message)));
    return reply;
  }

  #row(shown) {
    const { item } = shown;
    if (!this.#keys.has(item.id)) this.#keys.set(item.id, KEYS[this.#keys.size] ?? "·");
    const row = $("item-row").content.firstElementChild.cloneNode(true);
    row.querySelector("kbd").textContent = this.#keys.get(item.id);
    row.classList.toggle("level", item.is_level);
    row.querySelector("b").textContent = (item.points > 0 ? "+" : "") + inShort(item.points).replace("-", "−");
    row.querySelector(".item-comment").innerHTML = shown.html;
    row.querySelector("input").value = item.id;
    row.querySelector("input").addEventListener("change", () => this.#toggle(item.id));
    row.querySelector("button").addEventListener("click", () => this.editItem(shown));
    return row;
  }

  #toggle(id) {
    if (!this.#answer) return this.#tick([]);
    $("typed").value = "";
    showError($("mark"), "");
    const levels = this.#rubric.items.filter(({ item }) => item.is_level).map(({ item }) => item.id);
    const replaced = levels.includes(id) && !this.#ticked.has(id) ? levels : [id];
    const kept = [...this.#ticked].filter((each) => !replaced.includes(each));
    this.#tick(this.#ticked.has(id) ? kept : [...kept, id]);
  }

  #tick(ids) {
    const boxes = [...$("items").querySelectorAll("input")];
    for (const box of boxes) box.checked = ids.includes(box.value);
    this.#ticked = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
    const score = this.#answer ? this.score : null;
    const isCapped = this.#ticked.size && Math.abs(score - this.#sum()) > 1e-6;
    $("score").textContent = score === null ? "–" : Number.isNaN(score) ? "?" : inShort(score);
    $("capped").textContent = isCapped ? `The items add up to ${inShort(this.#sum())}, which is cut to ${inShort(score)}.` : "";
    this.#onChange();
  }

  #sum() {
    const chosen = this.#rubric.items.filter(({ item }) => this.#ticked.has(item.id));
    return chosen.reduce((sum, { item }) => sum + item.points, this.#rubric.start);
  }
}
