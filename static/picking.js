// Picking a list. The lists themselves are worked out on the server.
(() => {
  const form = document.getElementById("pick");
  if (!form) return;
  const emptyColumn = () => ({ wanted: [], unwanted: [] });
  let picks = [emptyColumn()];
  let lit = [];
  let latestRequest = 0;

  async function refreshPicks() {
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

  document.getElementById("pick-column").addEventListener("click", () => {
    if (picks.at(-1).wanted.length) picks.push(emptyColumn());
    refreshPicks();
  });
  document.getElementById("pick-reset").addEventListener("click", () => {
    picks = [emptyColumn()];
    refreshPicks();
  });

  modes.pick = { form, columns: () => lit, take: (data) => data.type === "pick" && Number.isInteger(data.node) && takePick(data) };
})();
