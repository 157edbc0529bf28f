// The server speaks UTC; people read and type their own time.

export function localiseTimes(root) {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, {
    day: "numeric", month: "short", year: "numeric", hour: "numeric", minute: "2-digit",
  });
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.textContent = format.format(new Date(time.dateTime));
  }
}

// The field holds a wall-clock time, and utc_offset the minutes from it to UTC.
export function localiseClosingField() {
  const field = document.getElementById("closes_at");
  if (!field) return;
  const offset = field.form.elements.utc_offset;
  if (field.defaultValue) {
    const instant = new Date(Date.parse(`${field.defaultValue}Z`) + offset.value * 60_000);
    const wallClock = new Date(instant - instant.getTimezoneOffset() * 60_000);
    field.value = wallClock.toISOString().slice(0, 16);
  }
  document.querySelector("[data-time-zone]").textContent =
    Intl.DateTimeFormat().resolvedOptions().timeZone;
  // The offset on that date, which daylight saving may make different from today's.
  field.form.addEventListener("formdata", ({ formData }) => {
    formData.set("utc_offset", field.value ? new Date(field.value).getTimezoneOffset() : 0);
  });
}
