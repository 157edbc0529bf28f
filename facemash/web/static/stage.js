// Shows a ballot's two pictures at the same instant, once both are decoded.

const SIDES = ["left", "right"];
const TINY_PIXELS = 128;

export class Stage {
  constructor(pair, phoneQuery) {
    this.pair = pair;
    this.phone = matchMedia(phoneQuery);
    this.loading = new WeakMap();
    this.#restartClock();
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.earlierMs += performance.now() - this.since;
      this.since = performance.now();
    });
    // The oldest browsers have no container units.
    new ResizeObserver(([{ contentRect }]) => {
      pair.style.setProperty("--stage-width", `${contentRect.width}px`);
      pair.style.setProperty("--stage-height", `${contentRect.height}px`);
    }).observe(pair.parentElement);
  }

  get images() {
    return [...this.pair.querySelectorAll("img")];
  }

  get isScrolledAway() {
    const { top, height } = this.pair.getBoundingClientRect();
    return top + height / 2 < 0;
  }

  // How long the pair has been on show, less any time in a tab out of sight.
  get msOnScreen() {
    return Math.round(this.earlierMs + performance.now() - this.since);
  }

  // Resolves to the two images, or rejects if either cannot be had.
  preload(ballot) {
    if (!this.loading.has(ballot)) {
      this.loading.set(ballot, Promise.all(SIDES.map((side) => this.#load(ballot[side]))));
    }
    return this.loading.get(ballot);
  }

  show(ballot, images) {
    SIDES.forEach((side, i) => {
      const ratio = ballot[side].width / ballot[side].height;
      this.pair.style.setProperty(`--${side}-ratio`, ratio);
      this.pair.style.setProperty(`--${side}-root`, Math.sqrt(ratio));
      const [picture, caption] = this.pair.children[i].children;
      picture.replaceWith(images[i]);
      if (caption) caption.textContent = ballot[side].title ?? "";
    });
    this.pair.classList.add("ready");
    this.#restartClock();
  }

  #restartClock() {
    Object.assign(this, { since: performance.now(), earlierMs: 0 });
  }

  async #load({ image, small, width, height }) {
    const element = Object.assign(new Image(), { alt: "", draggable: false });
    element.classList.toggle("tiny", Math.max(width, height) < TINY_PIXELS);
    const loaded = new Promise((onload, onerror) => Object.assign(element, { onload, onerror }));
    element.src = this.phone.matches ? small : image;
    await loaded;
    // A browser short of memory refuses to decode ahead, and then does it when drawing.
    await element.decode().catch(() => {});
    return element;
  }
}
