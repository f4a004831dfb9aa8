// Correcting a value, by pointing at the page or by typing.
(() => {
  const form = document.getElementById("correct");
  if (!form) return;
  const fields = form.elements;

  function fill({ text = "", before = "", after = "", at = "", pointed = "" }) {
    for (const [name, value] of Object.entries({ text, before, after, at, pointed })) fields[name].value = String(value);
  }

  function showNewAttribute() {
    document.getElementById("new-attribute").hidden = fields.attribute.value !== "";
  }

  function fix(attribute, round = "", text = "") {
    setMode("correct");
    fields.attribute.value = attribute;
    fields.round.value = round;
    fill({ text });
    showNewAttribute();
    fields.text.focus();
  }

  modes.correct = {
    form,
    take(data) {
      if (data.type !== "point") return;
      fill({ ...data, pointed: "1" });
      fields.text.focus();
    },
  };

  // Once the words are edited they are the user's own, and are stored as typed.
  fields.text.addEventListener("input", () => (fields.pointed.value = ""));
  fields.attribute.addEventListener("change", () => {
    fields.round.value = "";
    showNewAttribute();
  });
  for (const button of document.querySelectorAll("[data-fix]")) {
    button.addEventListener("click", () => fix(button.dataset.fix, button.dataset.round));
  }
  showNewAttribute();

  // From Review, or from a correction that was refused.
  const asked = new URLSearchParams(location.hash.slice(1));
  if (asked.has("fix")) {
    fix(asked.get("fix"), asked.get("round") ?? new URLSearchParams(location.search).get("round") ?? "", asked.get("text") ?? "");
    for (const name of ["new_title", "kind"]) if (asked.get(name)) fields[name].value = asked.get(name);
  }
})();
