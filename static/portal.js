// Every page works without this, except that a job's page must then be reloaded by hand, and nothing asks before deleting.
const zoneCookie = `myportal_zone=${encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone)}`;
if (!document.cookie.includes(zoneCookie)) {
  document.cookie = `${zoneCookie}; path=/; max-age=31536000; samesite=lax`;
  // Times were just shown in another zone. The check on the cookie keeps a blocked one from looping.
  if (document.cookie.includes(zoneCookie) && !zoneCookie.endsWith("=UTC") && document.querySelector(".value, .glance")) location.reload();
}

const paste = document.querySelector(".paste");
paste?.elements.urls.addEventListener("keydown", (event) => {
  // Enter also confirms Japanese input.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  paste.requestSubmit();
});
paste?.elements.files?.addEventListener("change", () => paste.submit());

// The cover lies over the viewer's frame too, which would take a drop for itself.
const cover = document.getElementById("drop");
const hasFiles = (event) => cover && event.dataTransfer.types.includes("Files");
addEventListener("dragenter", (event) => hasFiles(event) && (cover.hidden = false));
cover?.addEventListener("dragover", (event) => event.preventDefault());
cover?.addEventListener("dragleave", () => (cover.hidden = true));
cover?.addEventListener("drop", (event) => {
  event.preventDefault();
  cover.hidden = true;
  const input = document.querySelector("[data-takes-drops]") ?? paste.elements.files;
  input.files = event.dataTransfer.files;
  input.form.submit();
});

// A repository has thousands of other files.
document.querySelector("[data-only]")?.addEventListener("change", ({ target }) => {
  const kept = new DataTransfer();
  for (const file of target.files) {
    const isWanted = target.dataset.only.split(" ").some((end) => file.name.endsWith(end)) && !file.webkitRelativePath.includes("/.");
    if (isWanted) kept.items.add(file);
  }
  target.files = kept.files;
});

const POPUPS = ".menu[open]";
addEventListener("click", ({ target }) => {
  for (const popup of document.querySelectorAll(POPUPS)) popup.open = popup.contains(target);
  if (target.matches("input[readonly]")) target.select();
});
// A double click's second request would carry the session that its first has just ended, as after a new password.
let lastSubmit = {};
addEventListener("submit", (event) => {
  const { submitter, timeStamp } = event;
  const question = submitter?.dataset.confirm;
  const isRepeated = submitter && submitter === lastSubmit.submitter && timeStamp - lastSubmit.timeStamp < 1000;
  if (isRepeated || (question && !confirm(question))) event.preventDefault();
  else lastSubmit = { submitter, timeStamp };
});
addEventListener("keydown", ({ key }) => {
  const popup = key === "Escape" && document.querySelector(POPUPS);
  if (!popup) return;
  popup.open = false;
  popup.querySelector("summary").focus();
});

// This page as it is now, or null. A failure is shown until a later request succeeds.
const failure = document.getElementById("failure");
async function fetchThisPage() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
    if (!response.ok) throw new Error(response.statusText);
    const text = await response.text();
    failure.textContent = "";
    if (!response.redirected) return new DOMParser().parseFromString(text, "text/html");
    // Going there directly would lose the message that this request has just used up.
    location.reload();
    // Asking again would start the move afresh, so the caller waits for good.
    return new Promise(() => {});
  } catch {
    failure.textContent ||= failure.dataset.words;
    return null;
  }
}

async function followJob() {
  const live = document.querySelector("#live[data-working]");
  if (!live) return;
  const next = (await fetchThisPage())?.getElementById("live");
  const isInUse = live.querySelector(":focus, button:hover") && next?.hasAttribute("data-working");
  if (next && !isInUse) live.replaceWith(next);
  setTimeout(followJob, next ? 600 : 2000);
}
setTimeout(followJob, 300);
