// Picking a list. The lists themselves are worked out on the server.
(() => {
  const form = document.getElementById("pick");
  if (!form) return;
  const part = (name) => document.getElementById(`pick-${name}`);
  const emptyColumn = () => ({ wanted: [], unwanted: [] });
  let picks = [emptyColumn()];
  let current = 0;
  let result = {};
  let latestRequest = 0;

  async function refreshPicks() {
    const request = ++latestRequest;
    form.elements.picks.value = JSON.stringify(picks);
    showColumns();
    const answer = await fetch(form.action, { method: "POST", body: new FormData(form) })
      .then((response) => response.json())
      .catch(() => ({ error: form.dataset.failed }));
    if (request !== latestRequest) return;
    result = answer;
    showResult();
  }

  function showColumns() {
    const group = part("columns");
    // Buttons are kept where they can be, so that the focus stays on them.
    while (group.children.length > picks.length) group.lastChild.remove();
    while (group.children.length < picks.length) {
      const place = group.children.length;
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: `${group.dataset.name} ${place + 1}` });
      button.addEventListener("click", () => {
        current = place;
        showColumns();
        showResult();
      });
      group.append(button);
    }
    [...group.children].forEach((button, place) => button.setAttribute("aria-pressed", place === current));
    group.hidden = part("remove").hidden = picks.length < 2;
    part("reset").disabled = picks.length < 2 && !picks[0].wanted.length && !picks[0].unwanted.length;
  }

  function showResult() {
    const rows = result.rows ?? [];
    part("summary").textContent = result.error ?? result.summary;
    part("table").replaceChildren();
    for (const cells of rows) {
      const row = part("table").insertRow();
      for (const text of cells) row.insertCell().textContent = text;
      if (cells.length > 1) row.cells[current]?.classList.add("current");
    }
    part("column").disabled = form.querySelector("[value=download]").disabled = !rows.length;
    form.querySelector("[value=records]").disabled = !rows.length;
    form.querySelector("[value=collect]").disabled = !result.has_links;
    tellFrame();
  }

  // The frame takes the last column for the current one.
  function litColumns() {
    const columns = result.columns ?? [];
    return [...columns.filter((_, place) => place !== current), columns[current] ?? []];
  }

  function takePick({ node, isLit }) {
    const column = picks[current];
    const [add, remove] = isLit ? ["unwanted", "wanted"] : ["wanted", "unwanted"];
    if (column[remove].includes(node)) column[remove] = column[remove].filter((other) => other !== node);
    else if (!column[add].includes(node)) column[add].push(node);
    refreshPicks();
  }

  part("column").addEventListener("click", () => {
    if (picks.at(-1).wanted.length) picks.push(emptyColumn());
    current = picks.length - 1;
    refreshPicks();
  });
  part("remove").addEventListener("click", () => {
    picks.splice(current, 1);
    current = Math.min(current, picks.length - 1);
    part("column").focus();
    refreshPicks();
  });
  part("reset").addEventListener("click", () => {
    picks = [emptyColumn()];
    current = 0;
    refreshPicks();
  });

  modes.pick = { form, columns: litColumns, take: (data) => data.type === "pick" && Number.isInteger(data.node) && takePick(data) };
})();
