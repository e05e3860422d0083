// Puts the reader's own time beside each one in UTC, where the two differ. Only the browser knows the zone.
const clock = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short" });
const calendar = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });

for (const time of document.querySelectorAll("time")) {
  const instant = new Date(time.dateTime);
  if (!instant.getTimezoneOffset()) continue;
  const day = instant.getDate() === instant.getUTCDate() ? "" : `${calendar.format(instant)} `;
  const local = document.createElement("span");
  local.className = "local";
  local.textContent = `(${day}${clock.format(instant)})`;
  time.after(" ", local);
}
