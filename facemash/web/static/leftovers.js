// Any page sends the votes and undos that an earlier one left waiting, and says how they stand.
import { Courier } from "./courier.js";
import { Ledger } from "./ledger.js";
import { News } from "./news.js";

export function deliverLeftovers(line) {
  const news = new News(line);
  let isRunning = false;

  async function run() {
    if (isRunning || document.hidden) return;
    isRunning = true;
    // The voting page looks after its own set.
    for (const ledger of Ledger.all()) if (ledger.api !== line.dataset.except) await deliverAll(ledger, news);
    isRunning = false;
  }

  run();
  addEventListener("pageshow", run);
  document.addEventListener("visibilitychange", run);
}

async function deliverAll(ledger, news) {
  const courier = new Courier(ledger);
  for (let waiting; (waiting = ledger.waiting).length; ) {
    news.setTrouble(news.describe(waiting, true));
    if (!(await courier.deliver(waiting[0]))) await courier.pause();
    for (const entry of ledger.takeChanges()) news.report(entry, true);
  }
  news.setTrouble("");
}
