// Marks on their way to the server. Each is kept in the browser's storage until the server has recorded it, or until
// the marker has dealt with its refusal. So neither a reload nor a stopped server loses one.

export const STORED = "autograder-mark:"; // begins the name of each in the storage
const RETRY_MILLISECONDS = 2000;

export class Outbox {
  waiting = []; // in the order of marking
  refused = []; // each with its `reason`
  trouble = ""; // why the server cannot take marks just now

  #prefix;
  #send;
  #onChange;
  #sending = null;

  /** `send(sent)` resolves to why the mark was refused, or to nothing. It throws if it is to be tried again. */
  constructor(store, send, onChange) {
    this.#prefix = `${STORED}${store}:`;
    this.#send = send;
    this.#onChange = onChange;
  }

  /** Send what an earlier page has left. The server takes a mark twice without harm. */
  resume() {
    for (const name of Object.keys(localStorage).filter((each) => each.startsWith(this.#prefix)).sort()) {
      const sent = { ...JSON.parse(localStorage.getItem(name)), isAdopted: true };
      (sent.reason ? this.refused : this.waiting).push(sent);
    }
    this.#start();
  }

  add(sent) {
    sent.name = `${this.#prefix}${Date.now()}:${Math.random()}`;
    localStorage.setItem(sent.name, JSON.stringify(sent));
    this.waiting.push(sent);
    this.#start();
  }

  discard(sent) {
    localStorage.removeItem(sent.name);
    this.refused = this.refused.filter((each) => each !== sent);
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
      const [sent] = this.waiting;
      try {
        // The page that made it may still be open, and may have sent it and then undone it.
        if (!sent.isAdopted || localStorage.getItem(sent.name)) sent.reason = await this.#send(sent);
      } catch (failure) {
        this.trouble = failure.message;
        this.#onChange();
        setTimeout(() => this.#start(), RETRY_MILLISECONDS);
        return;
      }
      this.trouble = "";
      this.waiting.shift();
      if (sent.reason) {
        localStorage.setItem(sent.name, JSON.stringify(sent));
        this.refused.push(sent);
      } else {
        localStorage.removeItem(sent.name);
      }
      this.#onChange();
    }
  }
}
