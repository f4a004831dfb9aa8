// Runs on a foreign page. The portal fills in its address, and leaves this line out.
(() => {
  const target = TARGET;
  const copy = document.documentElement.cloneNode(true);
  copy.querySelectorAll("script:not([type='application/ld+json']), input, textarea, meta:not([name=description], [property^='og:'])").forEach((each) => each.remove());
  const style = document.createElement("style");
  for (const sheet of document.styleSheets) {
    try {
      style.append(`@media ${sheet.media.mediaText || "all"}{${[...sheet.cssRules].map((rule) => rule.cssText).join("")}}`);
    } catch {}
  }
  copy.append(style);
  const html = `\ufeff<!doctype html>${copy.outerHTML}`;
  const portal = open(target + encodeURIComponent(location.href));
  const isPage = document.contentType.includes("html");
  addEventListener("message", ({ source }) => isPage && source === portal && portal.postMessage(html, new URL(target).origin));
})();
