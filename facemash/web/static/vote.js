// The voting page: keys, clicks, and what is shown when.
import { Stage } from "./stage.js";
import { Viewer } from "./viewer.js";
import { VotingClient } from "./voting-client.js";

// The second half of a double click or a key's bounce must not land on the new pair.
const POINTER_REST_MS = 250;
const KEY_REST_MS = 100;
const ARROWS = { ArrowLeft: "left", ArrowUp: "left", ArrowRight: "right", ArrowDown: "right" };

const part = (id) => document.getElementById(id);
const form = part("ballot");
const setup = JSON.parse(form.dataset.setup);
const stage = new Stage(form.querySelector(".pair"), setup.phone);
const viewer = new Viewer(part("viewer"), setup.detail);
const client = new VotingClient(setup, form.elements.csrf_token.value, {
  changed: render, counted, undone, trouble, notice,
});

const lastTime = { choice: -Infinity, undo: -Infinity };
const watched = new WeakSet();
let unloadable = null;
let shown = null;
let noticeTimer;

function render() {
  part("undo").disabled = !client.canUndo;
  part("skip").disabled = client.skipsLeft <= 0;
  if (setup.quota) {
    part("quota").value = part("votes-cast").textContent = client.votes;
    part("skips-left").textContent = client.skipsLeft;
  }
  for (const ballot of client.held) {
    if (watched.has(ballot)) continue;
    watched.add(ballot);
    stage.preload(ballot).catch(() => failedToLoad(ballot));
  }
  const wanted = client.ballot;
  form.classList.toggle("waiting", !wanted || wanted !== shown);
  if (wanted && wanted !== shown) {
    stage.preload(wanted).then((images) => wanted === client.ballot && show(wanted, images), () => {});
  } else if (!client.held.length && client.ending) {
    shown = null;
    showSection(client.ending);
  }
}

function failedToLoad(ballot) {
  if (ballot === client.ballot) {
    unloadable = ballot.token;
    notice(setup.text.unloadable);
  }
  setTimeout(() => client.discard(ballot), 1500);
}

function show(ballot, images) {
  shown = ballot;
  stage.show(ballot, images);
  form.classList.remove("waiting");
  form.elements.token.value = ballot.token;
  if (part("prompt")) part("prompt").textContent = ballot.prompt;
  if (part("report")) part("report").search = `?item=${ballot.left.id}&item=${ballot.right.id}`;
  showSection(null);
}

function showSection(ending) {
  for (const element of form.querySelectorAll("[data-voting]")) element.hidden = ending !== null;
  for (const element of form.querySelectorAll("[data-ending]")) {
    const wasHidden = element.hidden;
    element.hidden = element.dataset.ending !== ending;
    if (wasHidden && !element.hidden) element.focus();
  }
}

function counted(vote, choice) {
  document.querySelectorAll(".flash").forEach((message) => message.remove());
  speak(choice === "skip" ? setup.text.skipped : setup.text.counted);
  const chips = (vote.changes ?? []).map(({ id, title, elo, change }) => {
    const chip = document.createElement("span");
    const picture = Object.assign(new Image(), { alt: title, src: `${setup.media}${id}/thumbnail.webp` });
    const points = Object.assign(document.createElement("b"), {
      className: change < 0 ? "down" : "up",
      textContent: `${Math.round(change) < 0 ? "−" : "+"}${Math.abs(Math.round(change))}`,
    });
    chip.append(picture, ` ${Math.round(elo)} `, points);
    return chip;
  });
  part("changes").replaceChildren(...chips);
}

function undone() {
  part("changes").replaceChildren();
  notice(setup.text.undone);
}

// Stays until the trouble is over.
function trouble(text) {
  clearTimeout(noticeTimer);
  if (part("trouble").textContent !== text) part("trouble").textContent = text;
}

function notice(text) {
  trouble(text);
  noticeTimer = setTimeout(trouble, 3000, "");
}

// A screen reader stays silent if the text is the same as last time.
function speak(text) {
  part("spoken").textContent = part("spoken").textContent === text ? `${text}\u00a0` : text;
}

function rested(kind, restMs) {
  if (performance.now() - lastTime[kind] < restMs) return false;
  lastTime[kind] = performance.now();
  return true;
}

function act(button, restMs) {
  if (button.disabled || button.closest("[hidden]")) return;
  if (button.id === "undo") return rested("undo", restMs) && client.undo();
  // Only Skip works on a pair that cannot be seen: under a quota it would come back for ever.
  const isStuck = button.id === "skip" && client.ballot?.token === unloadable;
  if (!isStuck && (!shown || shown !== client.ballot)) return;
  if (button.id === "enlarge") return viewer.open(shown);
  if (!rested("choice", restMs)) return;
  if (button.dataset.throw) client.throwOut(button.dataset.throw);
  else client.choose(button.value);
}

form.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button || button.form !== form) return;
  event.preventDefault();
  // `detail` counts the clicks of a burst, and is 0 for a key.
  if (event.detail !== 2 || button.id === "undo") act(button, event.detail ? POINTER_REST_MS : KEY_REST_MS);
});

document.addEventListener("keydown", (event) => {
  if (viewer.isOpen || event.defaultPrevented || event.target.matches("input, #prompt:focus-visible")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const buttons = [...form.querySelectorAll("button")];
  const button = buttons.find(({ value, dataset }) => dataset.key === key || value === ARROWS[event.key]);
  if (button || (event.repeat && key === "enter")) event.preventDefault();
  if (event.repeat) return;
  if (button) act(button, KEY_REST_MS);
  else if (key === "f" && shown) viewer.open(shown, true);
});

// Undo runs out with time, and a tab left open may find that a closed set has opened.
setInterval(() => (part("undo").disabled = !client.canUndo), 1000);
document.addEventListener("visibilitychange", () => document.hidden || client.carryOn());
client.run();
