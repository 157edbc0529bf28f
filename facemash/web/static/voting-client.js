// The voting page's mind, with no drawing: which ballots it holds, and when to ask for more. It
// holds one ahead, and sends one request at a time, so that the page never waits and the server
// sees choices in order. What has been chosen lives in the ledger.
import { Courier } from "./courier.js";
import { Ledger, isWaiting, pairOf } from "./ledger.js";

const AHEAD = 2;
// How long another tab has to send its own entries, before this one helps.
const TAKE_OVER_MS = 3000;

export class VotingClient {
  // `page.changed()` asks for a redraw. `page.settled(entry)` tells of an entry's last state.
  constructor(setup, csrfToken, page) {
    this.setup = setup;
    this.csrfToken = csrfToken;
    this.page = page;
    this.ledger = new Ledger(setup.api);
    this.courier = new Courier(this.ledger);
    this.voter = setup.turn.voter;
    this.completion = setup.turn.completion;
    // The entries that this page made, undid or carried, and so answers for.
    this.own = new Set();
    // Why no ballot can be had: "cookies", or "refused" with the server's `refusal`. It is final.
    this.halt = navigator.cookieEnabled || setup.pass ? null : "cookies";
    this.strangerBallots = 0;
    // The entries that changed while the latest request was out. Its reply may not know of them.
    this.meanwhile = [];
    if (setup.castByForm) this.ledger.record(this.ledger.add({ pass: setup.pass }), "answer", { vote: setup.castByForm });

    // The server may have drawn this page before it heard of the latest entries.
    const { ballot, reason } = setup.turn;
    const { entries } = this.ledger;
    const isStale = (entry) => isWaiting(entry) || (entry.state === "counted" && spoils(entry, ballot));
    this.held = ballot && !this.halt && !entries.some(isStale) ? [ballot] : [];
    // A bad link must not fall back on whoever last voted in this browser.
    if (reason === "link") this.halt = reason;
    this.noMore = entries.length ? null : reason;
  }

  // The pair to answer now. There is none while an undo or a throw may still change it.
  get ballot() {
    return this.ledger.waiting.some(({ undo, item }) => undo || item) ? undefined : this.held[0];
  }

  // Why there is nothing to answer, once that is certain.
  get ending() {
    return this.halt ?? (this.held.length || this.ledger.waiting.length ? null : this.noMore);
  }

  get votes() {
    const coming = this.#unsent.filter(({ choice }) => choice !== "skip").length;
    return Math.min(this.voter.votes + coming, this.setup.quota ?? Infinity);
  }

  get skipsLeft() {
    const coming = this.#unsent.filter(({ choice }) => choice === "skip").length;
    return Math.max(0, (this.voter.skips_left ?? Infinity) - coming);
  }

  get canUndo() {
    return Boolean(this.ledger.undoable(this.setup));
  }

  get #unsent() {
    return this.ledger.waiting.filter(({ state, token }) => token && state === "sending");
  }

  // `ms` is how long the pair was on screen.
  choose(choice, ms) {
    const ballot = this.held.shift();
    this.own.add(this.ledger.add({ token: ballot.token, pair: pairOf(ballot), choice, ms, pass: this.setup.pass }));
    this.carryOn();
  }

  throwOut(side) {
    const [ballot] = this.held;
    this.own.add(this.ledger.add({ item: ballot[side].id, pair: pairOf(ballot), ballot, csrfToken: this.csrfToken }));
    this.carryOn();
  }

  undo() {
    const entry = this.ledger.undoable(this.setup);
    if (!entry) return;
    this.own.add(entry.id);
    this.ledger.record(entry.id, "undo", entry.item ? { csrfToken: this.csrfToken } : {});
    this.carryOn();
  }

  // For a ballot whose pictures would not load: one may have been hidden since.
  discard(ballot) {
    if (this.held.includes(ballot)) this.held.length = this.held.indexOf(ballot);
    this.carryOn();
  }

  // Another tab has written to the ledger.
  overhear() {
    this.#catchUp();
    clearTimeout(this.takeOver);
    this.takeOver = setTimeout(() => this.run(), this.ledger.waiting.length ? TAKE_OVER_MS : 0);
  }

  carryOn() {
    this.noMore = null;
    this.run();
  }

  async run() {
    this.#catchUp();
    if (this.isRunning) return;
    this.isRunning = true;
    for (;;) {
      const [entry] = this.ledger.waiting;
      if (!entry && (this.halt || this.noMore || this.held.length >= AHEAD)) break;
      this.meanwhile = [];
      await (entry ? this.#deliver(entry) : this.#fetchBallot());
      this.#catchUp();
      if (this.courier.failures) await this.courier.pause();
    }
    // What was failing may have been settled by another tab.
    this.courier.failures = 0;
    this.isRunning = false;
    this.#catchUp();
  }

  async #deliver(entry) {
    this.own.add(entry.id);
    const after = this.held.at(-1)?.token;
    const reply = await this.courier.deliver(entry, after);
    this.#catchUp();
    if (reply?.voter && entry.state !== "undoing") this.#accept(reply, after);
  }

  async #fetchBallot() {
    const after = this.held.at(-1)?.token;
    const reply = await this.courier.request("GET", after ? `ballot?after=${after}` : "ballot", undefined, { pass: this.setup.pass });
    if (!reply) return;
    if (!reply.error) {
      if (after) this.strangerBallots = 0;
      this.#catchUp();
      if (after || !this.meanwhile.length) this.#accept(reply, after);
      return;
    }
    this.held = [];
    // One ballot that is not ours means a new cookie. Two running mean that none is being kept.
    if (reply.error.code !== "ballot_invalid") Object.assign(this, { halt: "refused", refusal: reply.error.message });
    else if (++this.strangerBallots > 1) this.halt = "cookies";
  }

  // The reply follows on from `after`. It is no use unless that is still the last pair we know of.
  #accept({ ballot, reason, voter, completion }, after) {
    Object.assign(this, { voter, completion });
    const { waiting } = this.ledger;
    if (after !== (this.held.at(-1) ?? waiting.at(-1))?.token) return;
    // "No more" may be out of date, if the voter chose again while this reply was on its way.
    if (!ballot) this.noMore = waiting.length ? null : reason;
    else if (this.held.length < AHEAD && ![...waiting, ...this.meanwhile].some((entry) => spoils(entry, ballot))) {
      this.held.push(ballot);
    }
  }

  // Brings the held ballots into line with whatever has happened in the ledger.
  #catchUp() {
    const changes = this.ledger.takeChanges();
    for (const entry of changes) this.#follow(entry);
    this.meanwhile.push(...changes);
    if (changes.length) this.noMore = null;
    for (const entry of changes) if (this.own.has(entry.id) && !isWaiting(entry)) this.page.settled(entry);
    this.page.changed();
  }

  #follow(entry) {
    const { id, state, item, answer, outcome } = entry;
    if (!this.own.has(id)) {
      // Under a quota the pairs come in a fixed order, which another tab has now moved along.
      if (this.setup.quota || this.held.some((ballot) => spoils(entry, ballot))) this.held = [];
    } else if (state === "undone") {
      const again = entry.ballot ?? outcome.ballot;
      const rest = this.held.filter((ballot) => again && !item && pairOf(ballot) !== pairOf(again));
      this.held = again ? [again, ...rest].slice(0, AHEAD) : [];
      this.voter = outcome.voter ?? this.voter;
    } else if (state === "refused") {
      if (this.setup.quota || answer.refusal.code !== "ballot_used") this.held = [];
    } else if (item && state === "counted") this.held = [];
  }
}

// Whether an entry has used up a ballot, or one of its pictures.
function spoils({ pair, item }, ballot) {
  if (!ballot) return false;
  return item ? item === ballot.left.id || item === ballot.right.id : pair === pairOf(ballot);
}
