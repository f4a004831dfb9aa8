// The viewer's side of the frame. Messages only fill in forms; saving one is always the user's own click.
// correcting.js and picking.js each add a mode: its form, what the frame is told, and what to do with its messages.
const frame = document.getElementById("frame");
const targets = JSON.parse(document.getElementById("targets")?.textContent ?? "{}");
const modes = {};
let mode = "read";

function tellFrame() {
  frame?.contentWindow.postMessage({ mode, columns: modes[mode]?.columns?.() ?? [] }, "*");
}

function setMode(next) {
  mode = next;
  for (const [name, { form }] of Object.entries(modes)) {
    form.hidden = name !== mode;
    document.querySelector(`[data-mode=${name}]`).setAttribute("aria-expanded", name === mode);
  }
  tellFrame();
}

addEventListener("message", ({ source, data }) => {
  if (!frame || source !== frame.contentWindow) return;
  if (data.type === "ready") tellFrame();
  else if (data.type === "open" && Number.isInteger(data.link) && targets[data.link]) location.assign(targets[data.link]);
  else if (data.type === "leave") document.querySelector(`[data-mode=${mode}]`)?.focus();
  else modes[mode]?.take(data);
});

// A worker is reading the page again. Show the result, unless the reader has begun to correct, pick or type.
let hasTyped = false;
addEventListener("input", () => (hasTyped = true));
async function awaitReading(wait) {
  await new Promise((resolve) => setTimeout(resolve, wait));
  const page = await fetchThisPage();
  const isRead = page && !page.getElementById("being-read");
  if (isRead && mode === "read" && !hasTyped) location.reload();
  else awaitReading(Math.min(wait * 1.5, 30000));
}
if (document.getElementById("being-read")) awaitReading(300);

for (const button of document.querySelectorAll("[data-mode]")) {
  button.addEventListener("click", () => setMode(mode === button.dataset.mode ? "read" : button.dataset.mode));
}
