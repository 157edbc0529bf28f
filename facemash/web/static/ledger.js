// What this browser has asked of one set, in order, and what became of it. Every page and tab
// shares it through localStorage. An entry is a choice on a ballot, or a cull's throw.
//
//   sending ──answer──▶ counted ──undo──▶ undoing ──outcome──▶ undone, or kept if refused
//      └────undo────▶ recalled ──answer──────┘
//   An answer that is a refusal leads from sending or recalled to refused.
//
// Each of the three facts is written once, under a key of its own, and the state follows from
// them. So two tabs never overwrite each other, and a late or repeated reply changes nothing.

const FACTS = ["answer", "undo", "outcome"];
const WAITING = ["sending", "recalled", "undoing"];
const KEEP_MS = 24 * 3600 * 1000;
const KEEP_ENTRIES = 100;

function stateOf({ answer, undo, outcome }) {
  if (!answer) return undo ? "recalled" : "sending";
  if (answer.refusal) return "refused";
  if (!undo) return "counted";
  if (!outcome) return "undoing";
  return outcome.refusal ? "kept" : "undone";
}

export const isWaiting = ({ state }) => WAITING.includes(state);
export const pairOf = ({ left, right }) => [left.id, right.id].sort().join();

export class Ledger {
  // One for each set that has entries.
  static all() {
    const keys = Object.keys(readAll("facemash "));
    return [...new Set(keys.map((key) => key.split(" ")[0]))].map((api) => new Ledger(api));
  }

  constructor(api) {
    this.api = api;
    this.prefix = `facemash ${api} `;
    this.#forgetOld();
    this.seen = new Map(this.entries.map(({ id, state }) => [id, state]));
  }

  // Oldest first.
  get entries() {
    const records = readAll(this.prefix);
    return Object.keys(records)
      .filter((key) => !key.includes(" "))
      .map((id) => {
        const entry = { ...records[id], id };
        for (const fact of FACTS) entry[fact] = records[`${id} ${fact}`];
        return { ...entry, state: stateOf(entry) };
      })
      .sort((a, b) => a.time - b.time || a.id.localeCompare(b.id));
  }

  get waiting() {
    return this.entries.filter(isWaiting);
  }

  get isUndoing() {
    return this.waiting.some(({ undo }) => undo);
  }

  // What Undo would take back, under the server's limits. One undo at a time: whoever presses
  // again while nothing seems to happen means the same vote.
  undoable({ undoSeconds, undoDepth }) {
    const entries = this.entries.filter(({ state }) => state !== "refused");
    const last = entries.filter(({ state }) => state !== "undone").at(-1);
    if (!last || last.undo || this.isUndoing) return undefined;
    if (last.item) return last;
    const later = entries.slice(entries.indexOf(last) + 1).filter(({ item }) => !item);
    const isRecent = !last.answer || Date.now() - last.answer.time < 1000 * undoSeconds;
    return isRecent && new Set(later.map(({ pair }) => pair)).size < undoDepth ? last : undefined;
  }

  // Returns the new entry's id.
  add(entry) {
    this.#forgetOld();
    // The order must hold even if the clock is set back.
    const time = Math.max(Date.now(), ...this.entries.map(({ time }) => time + 1));
    const id = `${time}-${Math.random().toString(36).slice(2)}`;
    write(this.prefix + id, { ...entry, time });
    return id;
  }

  record(id, fact, details) {
    const entry = this.entries.find((entry) => entry.id === id);
    if (entry && !entry[fact]) write(`${this.prefix}${id} ${fact}`, { ...details, time: Date.now() });
  }

  // The entries whose state has changed since the last call, whichever tab changed it.
  takeChanges() {
    const changed = this.entries.filter(({ id, state }) => this.seen.get(id) !== state);
    for (const { id, state } of changed) this.seen.set(id, state);
    return changed;
  }

  #forgetOld() {
    this.entries.forEach((entry, place, all) => {
      const isOld = Date.now() - (entry.answer ?? entry).time > KEEP_MS || place < all.length - KEEP_ENTRIES;
      if (!isOld || isWaiting(entry)) return;
      for (const name of [entry.id, ...FACTS.map((fact) => `${entry.id} ${fact}`)]) erase(this.prefix + name);
    });
  }
}

// Where storage is blocked or full, records last as long as the page.
const unsaved = new Map();

function readAll(prefix) {
  const texts = [...(attempt(() => Object.entries(localStorage)) ?? []), ...unsaved];
  const records = texts
    .filter(([key]) => key.startsWith(prefix))
    .map(([key, text]) => [key.slice(prefix.length), attempt(() => JSON.parse(text))]);
  return Object.fromEntries(records.filter(([, record]) => record));
}

function write(key, record) {
  const text = JSON.stringify(record);
  if (!attempt(() => (localStorage[key] = text))) unsaved.set(key, text);
}

function erase(key) {
  unsaved.delete(key);
  attempt(() => localStorage.removeItem(key));
}

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}
