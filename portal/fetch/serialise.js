// The page as HTML that reads the same without its scripts, or null past the limit.
(limit) => {
  // Elements of a document with no window load nothing and run nothing.
  const inert = document.implementation.createHTMLDocument("");
  const rulesOf = (sheet) => Array.from(sheet.cssRules, (rule) => rule.cssText).join("\n");

  const copyInto = (parent, node) => {
    if (node.nodeType === Node.TEXT_NODE) return parent.append(node.data);
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches("noscript, meta[http-equiv=refresh i]")) return;
    // A shadow root's styles would spread over the page, so only what they hide is kept to.
    const inShadow = node.getRootNode() !== document;
    if (inShadow && getComputedStyle(node).display === "none") return;
    const copy = parent.appendChild(inert.importNode(node, false));
    if (node.localName === "script" && node.type !== "application/ld+json") return;
    // Styling libraries insert rules that the element's text does not show.
    if (node.localName === "style" && node.sheet && !node.textContent.trim()) return copy.append(rulesOf(node.sheet));
    const slotted = node.localName === "slot" ? node.assignedNodes() : [];
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) copyInto(copy, child);
  };

  const holder = inert.createElement("div");
  copyInto(holder, document.documentElement);
  for (const sheet of document.adoptedStyleSheets) {
    (holder.querySelector("body") ?? holder).appendChild(inert.createElement("style")).append(rulesOf(sheet));
  }
  const html = (document.compatMode === "CSS1Compat" ? "<!DOCTYPE html>" : "") + holder.innerHTML;
  return html.length > limit ? null : html;
}
