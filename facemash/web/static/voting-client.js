// Talks to the API for the voting page. It holds one ballot ahead, and sends one request at a
// time, so that the page never waits and the server sees choices in order.

const AHEAD = 2;

export class VotingClient {
  // `page` is told what happens: changed, counted, undone, trouble and notice.
  constructor(setup, csrfToken, page) {
    this.setup = setup;
    this.csrfToken = csrfToken;
    this.page = page;
    this.voter = setup.turn.voter;
    this.outbox = new Outbox(setup.api);
    // An unsent choice from an earlier visit may be about the very pair that the page came with.
    this.held = setup.turn.ballot && !this.outbox.waiting.length ? [setup.turn.ballot] : [];
    this.ending = this.outbox.waiting.length ? null : setup.turn.reason;
    // What can be undone outlives a reload, or a look at the ranking.
    this.historyKey = `facemash ${setup.api}`;
    this.history = stored(() => JSON.parse(sessionStorage.getItem(this.historyKey))) ?? [];
    this.errands = [];
  }

  get ballot() {
    return this.errands.length ? undefined : this.held[0];
  }

  get votes() {
    return this.voter.votes + this.outbox.waiting.filter(({ choice }) => choice !== "skip").length;
  }

  get skipsLeft() {
    const skipping = this.outbox.waiting.filter(({ choice }) => choice === "skip").length;
    return this.voter.skips_left === null ? Infinity : this.voter.skips_left - skipping;
  }

  get canUndo() {
    const last = this.history.at(-1);
    return this.outbox.waiting.length > 0 || Boolean(last && Date.now() < last.until);
  }

  choose(choice) {
    this.outbox.add({ token: this.held.shift().token, choice });
    this.carryOn();
  }

  undo() {
    // If the choice meant is still on its way and gets refused, an earlier one must not go instead.
    const meant = this.errands.length ? null : this.outbox.waiting.at(-1);
    this.errands.push(() => meant?.refused || this.#undoLast());
    this.carryOn();
  }

  throwOut(side) {
    const ballot = this.held[0];
    this.errands.push(async () => {
      if (!(await this.#setHidden(ballot[side].id, true))) return;
      this.held = [];
      this.history.push({ item: ballot[side].id, ballot, until: Infinity });
      this.page.notice(this.setup.text.thrownOut);
    });
    this.carryOn();
  }

  // For a ballot whose pictures would not load: one may have been hidden since.
  discard(ballot) {
    if (this.held.includes(ballot)) this.held.length = this.held.indexOf(ballot);
    this.carryOn();
  }

  carryOn() {
    this.ending = null;
    this.run();
  }

  async run() {
    this.page.changed();
    if (this.running) return;
    this.running = true;
    for (;;) {
      if (this.outbox.waiting.length) await this.#sendFirst();
      else if (this.errands.length) await this.#runErrand();
      else if (this.held.length < AHEAD && !this.ending) await this.#fetchBallot();
      else break;
      stored(() => sessionStorage.setItem(this.historyKey, JSON.stringify(this.history)));
      this.page.changed();
    }
    this.running = false;
  }

  async #runErrand() {
    await this.errands[0]();
    this.errands.shift();
    this.ending = null;
  }

  async #sendFirst() {
    const entry = this.outbox.waiting[0];
    const body = { token: entry.token, choice: entry.choice, after: this.held.at(-1)?.token };
    const { status, reply, retried } = await this.#request("POST", "votes", body);
    this.outbox.remove(entry);
    this.ending = null;
    const used = reply.error?.code === "ballot_used";
    if (status === 201 || (used && retried)) {
      this.history.push({ vote: reply.vote.id, until: Date.now() + 1000 * this.setup.undoSeconds });
      this.history = this.history.filter((past, i, all) => past.item || i >= all.length - this.setup.undoDepth);
      this.page.counted(reply.vote, entry.choice);
      if (retried) this.page.notice(this.setup.text.arrived);
    } else if (!(used && entry.restored)) {
      entry.refused = true;
      this.page.notice(used ? this.setup.text.repeat : reply.error.message);
      if (!used) this.held = [];
    }
    if (status === 201) this.#accept(reply, body.after);
  }

  async #fetchBallot() {
    const after = this.held.at(-1)?.token;
    const { status, reply } = await this.#request("GET", after ? `ballot?after=${after}` : "ballot");
    if (status === 200) this.#accept(reply, after);
    else if (after) this.held = [];
    else {
      this.ending = "failed";
      location.reload();
    }
  }

  // The reply follows on from `after`. It is no use unless that is still the last pair we know of.
  #accept({ ballot, reason, voter }, after) {
    this.voter = voter;
    if (after !== (this.held.at(-1) ?? this.outbox.waiting.at(-1))?.token) return;
    if (ballot) this.held.push(ballot);
    // "No more" may be out of date, if the voter chose again while this reply was on its way.
    else if (!this.outbox.waiting.length) this.ending = reason;
  }

  async #undoLast() {
    const last = this.history.pop();
    if (!last) return;
    let ballot = last.ballot;
    if (last.item) {
      if (!(await this.#setHidden(last.item, false))) return;
      this.held = [];
    } else {
      const { status, reply, retried } = await this.#request("DELETE", `votes/${last.vote}`);
      if (status !== 200) {
        // After a retry, "no such vote" means that the first try worked.
        if (retried && status === 404) this.held = [];
        else this.page.notice(reply.error.message);
        return;
      }
      ballot = reply.ballot;
      this.voter = reply.voter;
    }
    if (ballot) this.held = [ballot, ...this.held].slice(0, AHEAD);
    this.page.undone();
  }

  async #setHidden(item, hidden) {
    const { status, reply } = await this.#request("PATCH", `items/${item}`, { hidden });
    if (status !== 200) this.page.notice(reply.error.message);
    return status === 200;
  }

  // Tries until the server gives a real answer. Every request here is safe to repeat.
  async #request(method, path, body) {
    for (let tries = 0; ; tries++) {
      try {
        const response = await fetch(`${this.setup.api}/${path}`, {
          method,
          body: body && JSON.stringify(body),
          headers: { "Content-Type": "application/json", "X-CSRFToken": this.csrfToken },
          keepalive: method === "POST",
          signal: AbortSignal.timeout(tries ? 20_000 : 6000),
        });
        if (response.status < 500 && response.status !== 429) {
          const reply = await response.json();
          if (tries) this.page.trouble("");
          return { status: response.status, reply, retried: tries > 0 };
        }
      } catch {
        // Offline, too slow, or a captive portal's page: all are worth another try.
      }
      const { retrying, offline } = this.setup.text;
      this.page.trouble(this.outbox.waiting.length ? retrying : offline);
      await pause(Math.min(400 * 2 ** tries, 4000) * (0.75 + Math.random() / 2));
    }
  }
}

function pause(milliseconds) {
  return new Promise((wake) => {
    const timer = setTimeout(done, milliseconds);
    addEventListener("online", done);
    function done() {
      clearTimeout(timer);
      removeEventListener("online", done);
      wake();
    }
  });
}

// Choices not yet acknowledged. They are also kept in localStorage, so a closed tab loses none.
class Outbox {
  constructor(api) {
    this.prefix = `facemash ${api} `;
    const saved = stored(() => Object.entries(localStorage)) ?? [];
    this.waiting = saved
      .filter(([key]) => key.startsWith(this.prefix))
      .map(([, value]) => ({ ...JSON.parse(value), restored: true }))
      .sort((a, b) => a.time - b.time);
  }

  add(choice) {
    const entry = { ...choice, time: Date.now() };
    this.waiting.push(entry);
    stored(() => localStorage.setItem(this.prefix + entry.token, JSON.stringify(entry)));
  }

  remove(entry) {
    this.waiting = this.waiting.filter((other) => other !== entry);
    stored(() => localStorage.removeItem(this.prefix + entry.token));
  }
}

function stored(use) {
  try {
    return use();
  } catch {
    return undefined; // storage is blocked or full; retrying from memory still works
  }
}
