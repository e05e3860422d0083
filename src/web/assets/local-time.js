// Puts the reader's own time beside each one in UTC, where the two differ. Only the browser knows the zone.
// It is written the same in every language, so that it can be pasted into any field that takes a time.
for (const time of document.querySelectorAll("time")) {
  const instant = new Date(time.dateTime);
  const offset = -Math.round(instant.getTimezoneOffset());
  if (!offset) continue;
  const [day, clock] = new Date(instant.getTime() + offset * 60000).toISOString().split("T");
  const [hours, minutes] = [Math.floor(Math.abs(offset) / 60), Math.abs(offset) % 60];
  const zone = `GMT${offset < 0 ? "-" : "+"}${hours}${minutes ? `:${String(minutes).padStart(2, "0")}` : ""}`;
  const local = document.createElement("span");
  local.className = "local";
  local.textContent = `(${time.dateTime.startsWith(day) ? "" : `${day} `}${clock.slice(0, 5)} ${zone})`;
  time.after(" ", local);
}
