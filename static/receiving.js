// Takes the page from the bookmarklet. Only a page of the very site that the address names may send it.
(() => {
  const form = document.getElementById("collect");
  const site = form && URL.parse(form.elements.urls.value)?.origin;
  if (!window.opener || !site) return;
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== window.opener || origin !== site || typeof data !== "string") return;
    const chosen = new DataTransfer();
    chosen.items.add(new File([data], "page.html", { type: "text/html" }));
    form.elements.files.files = chosen.files;
    form.elements.is_live.value = "1";
    document.getElementById("received").hidden = false;
    document.getElementById("not-received")?.remove();
  });
  window.opener.postMessage("ready", site);
})();
