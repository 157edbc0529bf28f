// Marks how far each picture in the gallery has moved since the page was opened.

const region = document.querySelector("[data-live]");
const firstSeen = new Map();

function mark() {
  for (const tile of region.querySelectorAll("[data-place]")) {
    const { key, place } = tile.dataset;
    if (!firstSeen.has(key)) firstSeen.set(key, Number(place));
    const gained = firstSeen.get(key) - place;
    if (!gained) continue;
    const way = gained > 0 ? "up" : "down";
    const badge = tile.querySelector(".movement");
    badge.className = `movement ${way}`;
    badge.textContent = `${gained > 0 ? "▲" : "▼"}${Math.abs(gained)}`;
    badge.setAttribute("role", "img");
    badge.setAttribute("aria-label", region.dataset[way].replace("#", Math.abs(gained)));
  }
}

// An update wipes the marks, since the server's copy is the same for everyone.
region.addEventListener("updated", mark);
mark();
