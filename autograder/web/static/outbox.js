// Marks on their way to the server. Each is kept in the browser's storage until the server has recorded it, or until
// the marker has dealt with its refusal. So neither a reload nor a stopped server loses one.

const RETRY_MILLISECONDS = 2000;

export class Outbox {
  waiting = []; // in the order of marking
  refused = []; // each with its `reason`
  trouble = ""; // why the server cannot take marks just now

  #prefix;
  #send;
  #onChange;
  #sending = null;

  /** `send(letter)` resolves to why the letter was refused, or to nothing. It throws if it is to be tried again. */
  constructor(store, send, onChange) {
    [this.#prefix, this.#send, this.#onChange] = [`autograder-mark:${store}:`, send, onChange];
  }

  /** Send what an earlier page has left. The server takes a mark twice without harm. */
  resume() {
    for (const name of Object.keys(localStorage).filter((each) => each.startsWith(this.#prefix)).sort()) {
      const letter = JSON.parse(localStorage.getItem(name));
      (letter.reason ? this.refused : this.waiting).push(letter);
    }
    this.#start();
  }

  add(letter) {
    letter.name = `${this.#prefix}${Date.now()}:${Math.random()}`;
    localStorage.setItem(letter.name, JSON.stringify(letter));
    this.waiting.push(letter);
    this.#start();
  }

  discard(letter) {
    localStorage.removeItem(letter.name);
    this.refused = this.refused.filter((each) => each !== letter);
    this.#onChange();
  }

  /** Wait until everything is sent, or until the server turns out to be away. Resolves to whether all was sent. */
  async flushed() {
    await this.#sending;
    return !this.waiting.length;
  }

  #start() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    this.#onChange();
  }

  async #sendAll() {
    while (this.waiting.length) {
      const [letter] = this.waiting;
      try {
        letter.reason = await this.#send(letter);
      } catch (failure) {
        this.trouble = failure.message;
        this.#onChange();
        setTimeout(() => this.#start(), RETRY_MILLISECONDS);
        return;
      }
      this.trouble = "";
      this.waiting.shift();
      if (letter.reason) {
        localStorage.setItem(letter.name, JSON.stringify(letter));
        this.refused.push(letter);
      } else {
        localStorage.removeItem(letter.name);
      }
      this.#onChange();
    }
  }
}
