for (const choice of document.querySelectorAll("[data-submits]")) choice.addEventListener("change", () => choice.form.requestSubmit());

for (const button of document.querySelectorAll("[data-prints]")) Object.assign(button, { hidden: false, onclick: () => print() });

addEventListener("click", ({ target }) => {
  if (target.matches("[data-moves-up]")) {
    const item = target.closest("li");
    item.previousElementSibling?.before(item);
    target.focus();
  }
  const row = target.closest(".glance");
  if (row && !target.closest("a, button, summary, label") && !getSelection().toString()) row.querySelector("details").toggleAttribute("open");
});

// Without this, a column's menu opens in the middle of the window.
for (const button of document.querySelectorAll("[popovertarget]")) {
  const menu = button.popoverTargetElement;
  button.addEventListener("click", () =>
    requestAnimationFrame(() => {
      const { left, bottom } = button.getBoundingClientRect();
      const within = (wanted, room) => `${Math.max(8, Math.min(wanted, room - 8))}px`;
      menu.style.margin = `${within(bottom, innerHeight - menu.offsetHeight)} 0 0 ${within(left, innerWidth - menu.offsetWidth)}`;
    }),
  );
}

// After a change to a column, the table is shown again once its pages are read, but not under someone's hands.
let isTouched = false;
addEventListener("input", () => (isTouched = true));
async function followReading() {
  const next = await fetchThisPage();
  const isDone = next && !next.getElementById("being-read");
  if (isTouched) return;
  if (isDone && !document.querySelector(":popover-open, details[open]")) location.reload();
  else setTimeout(followReading, 1500);
}
if (document.querySelector("main:has(> .banner.success) #being-read")) setTimeout(followReading, 1000);

const map = document.querySelector(".map");
if (map) {
  const box = map.viewBox.baseVal;
  const towns = [...map.querySelectorAll(".town")].reverse();
  const unitsAPixel = () => 1 / map.getScreenCTM().a;

  // Markers keep their size, and a label gives way to that of a busier town.
  function redraw() {
    map.style.setProperty("--zoom", unitsAPixel());
    const taken = [];
    const labels = towns.map((town) => town.querySelector("text"));
    // A label that would be cut at the right edge goes to the left of its marker.
    for (const label of labels) label.classList.remove("left");
    const edge = map.getBoundingClientRect().right;
    for (const label of labels.filter((label) => label.getBoundingClientRect().right > edge)) label.classList.add("left");
    for (const [label, own] of labels.map((label) => [label, label.getBoundingClientRect()])) {
      const isFree = !taken.some((other) => own.left < other.right + 12 && other.left < own.right + 12 && own.top < other.bottom && other.top < own.bottom);
      label.style.opacity = isFree ? 1 : 0;
      if (isFree) taken.push(own);
    }
  }

  function zoom(factor, around = { x: box.x + box.width / 2, y: box.y + box.height / 2 }) {
    factor = Math.min(Math.max(box.width * factor, 15), 4800) / box.width;
    Object.assign(box, { x: around.x - (around.x - box.x) * factor, y: around.y - (around.y - box.y) * factor, width: box.width * factor, height: box.height * factor });
    redraw();
  }

  const pointOf = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
  for (const button of document.querySelectorAll("[data-zoom]")) button.addEventListener("click", () => zoom(Number(button.dataset.zoom)));
  document.querySelector("[data-box]")?.addEventListener("click", ({ target }) => {
    const [x, y, width, height] = target.dataset.box.split(" ").map(Number);
    Object.assign(box, { x, y, width, height });
    redraw();
  });
  map.addEventListener("dblclick", (event) => zoom(0.5, pointOf(event)));
  map.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(event.deltaY / 400), pointOf(event));
  });
  let held;
  map.addEventListener("pointerdown", (event) => (held = pointOf(event)));
  addEventListener("pointerup", () => (held = null));
  map.addEventListener("pointermove", (event) => {
    if (!held) return;
    const now = pointOf(event);
    Object.assign(box, { x: box.x + held.x - now.x, y: box.y + held.y - now.y });
  });
  map.addEventListener("click", ({ target }) => target.dataset.town && location.replace(`#${target.dataset.town}`));
  new ResizeObserver(redraw).observe(map);
}
