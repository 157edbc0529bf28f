// Steps through the places, from tenth to first. Presenters' clickers send Page Down and Page Up.

const slides = [...document.querySelectorAll(".slide")];
const publish = document.getElementById("publish");
const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
let current = 0;

function step(by) {
  current = Math.min(Math.max(current + by, 0), slides.length - 1);
  slides.forEach((slide, i) => slide.classList.toggle("current", i === current));
  publish.hidden = current < slides.length - 1;
}

document.addEventListener("keydown", (event) => {
  if (event.key in STEPS && !event.repeat) step(STEPS[event.key]);
});
document.addEventListener("click", ({ target }) => {
  if (target.dataset.step) step(Number(target.dataset.step));
  else if (target.closest(".slides")) step(1);
});
step(0);
