// The server acts once on a double click, but the browser would drop its first reply, which may
// hold the only copy of a new token or session. So the second click is not sent.

const DOUBLE_CLICK_MS = 1000;
const sentAt = new WeakMap();

document.addEventListener("submit", (event) => {
  const { target: form, timeStamp } = event;
  if (form.method !== "post") return;
  if (timeStamp - sentAt.get(form) < DOUBLE_CLICK_MS) event.preventDefault();
  else sentAt.set(form, timeStamp);
});
