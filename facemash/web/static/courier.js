// Carries a ledger's waiting entries to the server, oldest first, and records what it says.
// Every request is safe to repeat, so any tab may carry any entry.

export class Courier {
  constructor(ledger) {
    this.ledger = ledger;
    this.failures = 0;
    // The server's own words, while it answers that it is busy or ill.
    this.excuse = null;
  }

  // One request for one waiting entry. Resolves as `request` does.
  async deliver(entry, after) {
    const isUndo = entry.state === "undoing";
    const { token, choice, ms, pass } = entry;
    let response;
    if (entry.item) {
      const { csrfToken } = entry.undo ?? entry;
      response = await this.request("PATCH", `items/${entry.item}`, { hidden: !isUndo }, { csrfToken });
    } else if (isUndo) {
      response = await this.request("DELETE", `votes/${entry.answer.vote}`, undefined, { pass });
    } else {
      response = await this.request("POST", "votes", { token, choice, ms, after }, { pass });
    }
    if (response && isUndo) this.ledger.record(entry.id, "outcome", outcomeOf(response));
    else if (response) this.ledger.record(entry.id, "answer", this.#answerTo(entry, response));
    return response;
  }

  #answerTo(entry, { error, vote }) {
    if (!error) return { vote: vote?.id, changes: vote?.changes, verdict: vote?.verdict };
    // A used ballot is this entry's own earlier try only if the log holds this very choice,
    // and no other entry accounts for it.
    const isOwn = error.code === "ballot_used" && vote.choice === entry.choice && !vote.undone
      && !this.ledger.entries.some(({ id, answer }) => id !== entry.id && answer?.vote === vote.id);
    return isOwn ? { vote: vote.id } : { refusal: error };
  }

  // Resolves to the server's JSON, or to null if there is no real answer and it is worth another try.
  // In a frame, `pass` stands in for the voter's cookie.
  async request(method, path, body, { csrfToken = "", pass } = {}) {
    this.excuse = null;
    const address = new URL(`${this.ledger.api}/${path}`, location.href);
    if (pass) address.searchParams.set("pass", pass);
    try {
      const response = await fetch(address, {
        method,
        body: body && JSON.stringify(body),
        headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken },
        keepalive: method !== "GET",
        signal: deadline(this.failures ? 20_000 : 6000),
      });
      const reply = await response.json();
      if (response.status >= 500 || [408, 429].includes(response.status)) this.excuse = reply.error.message;
      else if (response.ok || reply.error.code) {
        this.failures = 0;
        return reply;
      }
    } catch {
      // Offline, too slow, or the page of a captive portal or a proxy.
    }
    this.failures++;
    return null;
  }

  // The wait before another try. It ends early if the network comes back.
  pause() {
    const milliseconds = Math.min(200 * 2 ** this.failures, 4000) * (0.75 + Math.random() / 2);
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
}

function outcomeOf({ error, vote, ballot, voter }) {
  return error && !vote?.undone ? { refusal: error } : { ballot, voter };
}

// Safari 15 has no AbortSignal.timeout.
export function deadline(milliseconds) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), milliseconds);
  return controller.signal;
}
