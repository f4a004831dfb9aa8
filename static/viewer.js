// The viewer's side of the frame. Messages only fill in forms; saving one is always the user's own click.
const frame = document.getElementById("frame");
const targets = JSON.parse(document.getElementById("targets")?.textContent ?? "{}");
const forms = { correct: document.getElementById("correct"), pick: document.getElementById("pick") };
const emptyColumn = () => ({ wanted: [], unwanted: [] });
let mode = "read";
let picks = [emptyColumn()];
let lit = [];
let latestRequest = 0;

function tellFrame() {
  frame?.contentWindow.postMessage({ mode, columns: mode === "pick" ? lit : [] }, "*");
}

function setMode(next) {
  mode = next;
  for (const [name, form] of Object.entries(forms)) {
    if (!form) continue;
    form.hidden = name !== mode;
    document.querySelector(`[data-mode=${name}]`).setAttribute("aria-expanded", name === mode);
  }
  tellFrame();
}

function fix(attribute, round = "") {
  setMode("correct");
  const fields = forms.correct.elements;
  fields.attribute.value = attribute;
  fields.round.value = round;
  showNewAttribute();
  fields.text.focus();
}

function showNewAttribute() {
  document.getElementById("new-attribute").hidden = forms.correct.elements.attribute.value !== "";
}

function takePointed(message) {
  const fields = forms.correct.elements;
  for (const name of ["text", "before", "after"]) fields[name].value = String(message[name]);
  fields.text.focus();
}

async function refreshPicks() {
  const form = forms.pick;
  const request = ++latestRequest;
  form.elements.picks.value = JSON.stringify(picks);
  const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
  const result = await response.json();
  if (request !== latestRequest) return;
  const rows = result.rows ?? [];
  lit = result.columns ?? [];
  document.getElementById("pick-summary").textContent = result.error ?? result.summary;
  const table = document.getElementById("pick-table");
  table.replaceChildren();
  for (const cells of rows) {
    const row = table.insertRow();
    for (const text of cells) row.insertCell().textContent = text;
  }
  for (const button of form.querySelectorAll("button")) button.disabled = button.value === "collect" ? !result.has_links : !rows.length;
  tellFrame();
}

function takePick({ node, isLit }) {
  const column = picks.at(-1);
  const [add, remove] = isLit ? ["unwanted", "wanted"] : ["wanted", "unwanted"];
  if (column[remove].includes(node)) column[remove] = column[remove].filter((other) => other !== node);
  else column[add].push(node);
  refreshPicks();
}

addEventListener("message", ({ source, data }) => {
  if (!frame || source !== frame.contentWindow) return;
  if (data.type === "ready") tellFrame();
  else if (data.type === "open" && Number.isInteger(data.link) && targets[data.link]) location.assign(targets[data.link]);
  else if (data.type === "point" && mode === "correct") takePointed(data);
  else if (data.type === "pick" && mode === "pick" && Number.isInteger(data.node)) takePick(data);
  else if (data.type === "leave") document.querySelector(`[data-mode=${mode}]`)?.focus();
});

// A worker is reading the page again. Show the result, unless the reader has begun to correct, pick or type.
let hasTyped = false;
addEventListener("input", () => (hasTyped = true));
async function awaitReading(wait) {
  await new Promise((resolve) => setTimeout(resolve, wait));
  const text = await fetch(location.href).then((response) => response.text(), () => "");
  const isRead = text && !new DOMParser().parseFromString(text, "text/html").getElementById("being-read");
  if (isRead && mode === "read" && !hasTyped) location.reload();
  else awaitReading(Math.min(wait * 1.5, 30000));
}
if (document.getElementById("being-read")) awaitReading(300);

for (const button of document.querySelectorAll("[data-mode]")) {
  button.addEventListener("click", () => setMode(mode === button.dataset.mode ? "read" : button.dataset.mode));
}
for (const button of document.querySelectorAll("[data-fix]")) {
  button.addEventListener("click", () => fix(button.dataset.fix, button.dataset.round));
}
if (forms.correct) {
  showNewAttribute();
  forms.correct.elements.attribute.addEventListener("change", () => {
    forms.correct.elements.round.value = "";
    showNewAttribute();
  });
  const asked = new URLSearchParams(location.hash.slice(1)).get("fix");
  if (asked) fix(asked, new URLSearchParams(location.search).get("round") ?? "");
}
document.getElementById("pick-column")?.addEventListener("click", () => {
  if (picks.at(-1).wanted.length) picks.push(emptyColumn());
  refreshPicks();
});
document.getElementById("pick-reset")?.addEventListener("click", () => {
  picks = [emptyColumn()];
  refreshPicks();
});
