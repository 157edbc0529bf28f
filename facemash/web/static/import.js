// Shows how a vote file is read without leaving the page, which would drop the chosen file.

const form = document.getElementById("import");
const understood = document.getElementById("understood");
let latest = 0;

// What is imported must be what was shown.
const outdate = () => understood.querySelector("[value=import]")?.remove();

async function look() {
  if (!form.reportValidity()) return;
  outdate();
  const asked = ++latest;
  const body = new FormData(form);
  body.set("step", "preview");
  let fresh = null;
  try {
    const reply = await fetch(form.action, { method: "POST", body });
    fresh = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("understood");
  } catch {
    // The plain form, below, shows what went wrong.
  }
  if (asked !== latest) return;
  if (!fresh) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "step", value: "preview" }));
    return form.submit();
  }
  const focused = document.activeElement.id;
  understood.replaceChildren(...fresh.childNodes);
  if (focused) document.getElementById(focused)?.focus();
}

form.addEventListener("submit", (event) => {
  if (event.submitter?.value === "import") return;
  event.preventDefault();
  look();
});
form.addEventListener("input", outdate);
form.addEventListener("change", ({ target }) => {
  if (target.type === "file") understood.querySelector("details")?.remove();
  if (target.type === "file" || target.matches("select")) look();
});
