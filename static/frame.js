// Runs inside the sandboxed page. It shows what the page's scripts would have shown, and tells the portal
// what the reader pointed at. It has no origin, so it can do nothing else.
(() => {
  const CONTEXT = 40;
  let mode = "read";
  let hovered = null;

  const tell = (message) => parent.postMessage(message, "*");
  const textLength = (element) => element.textContent.trim().length;
  const force = (element, name, value) => element.style.setProperty(name, value, "important");

  function isCurtain(element, style) {
    const box = element.getBoundingClientRect();
    const covers = box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.9;
    const isNamedLoader = /pre-?load|loader|loading|spinner/i.test(`${element.id} ${element.getAttribute("class")}`);
    const isOnTop = style.position === "fixed" && Number(style.zIndex) > 100;
    const floats = style.position === "fixed" || style.position === "absolute";
    return floats && textLength(element) < 60 && ((covers && isOnTop) || isNamedLoader);
  }

  // Menus and captions that appear on hover float; content that waits to fade in does not.
  function awaitsFadeIn(element, style) {
    const isUnseen = style.opacity === "0" || style.visibility === "hidden";
    const floats = style.position === "fixed" || style.position === "absolute";
    if (!isUnseen || element.closest("nav, [role=menu], [role=dialog], [aria-hidden=true]")) return false;
    if (floats) return textLength(element) > 0.5 * textLength(document.body);
    const isInherited = style.opacity !== "0" && element.parentElement && getComputedStyle(element.parentElement).visibility === "hidden";
    return !isInherited && (textLength(element) > 1 || element.matches("img, :has(img)"));
  }

  function reveal() {
    for (const element of document.querySelectorAll("html, [data-mp-node], body")) {
      const style = getComputedStyle(element);
      if (element === document.body || element === document.documentElement) {
        if (style.display === "none") force(element, "display", "block");
      } else if (isCurtain(element, style)) {
        force(element, "display", "none");
        continue;
      }
      if (awaitsFadeIn(element, style)) {
        const shown = { transition: "none", animation: "none", opacity: "1", visibility: "visible", transform: "none" };
        for (const [name, value] of Object.entries(shown)) force(element, name, value);
      }
    }
  }

  function hover(element) {
    hovered?.removeAttribute("data-mp-hover");
    hovered = element;
    hovered?.setAttribute("data-mp-hover", "");
  }

  function textAround(range, side) {
    const around = document.createRange();
    around.selectNodeContents(document.body);
    if (side === "before") around.setEnd(range.startContainer, range.startOffset);
    else around.setStart(range.endContainer, range.endOffset);
    const text = around.toString().replace(/\s+/g, " ");
    return side === "before" ? text.slice(-CONTEXT) : text.slice(0, CONTEXT);
  }

  // How many letters of the element stand before a click, so that the server can tell a line's dates apart.
  function lettersBefore(element, { clientX, clientY }) {
    const caret = document.caretPositionFromPoint?.(clientX, clientY);
    const old = caret ? null : document.caretRangeFromPoint?.(clientX, clientY);
    const [node, offset] = caret ? [caret.offsetNode, caret.offset] : [old?.startContainer, old?.startOffset];
    if (!node || !element.contains(node)) return "";
    const range = document.createRange();
    range.selectNodeContents(element);
    range.setEnd(node, offset);
    return [...range.toString().replace(/\s/g, "")].length;
  }

  function point(element, click) {
    if (mode === "pick") {
      const lit = element.closest("[data-mp-picked=now]");
      return tell({ type: "pick", node: Number((lit ?? element).dataset.mpNode), isLit: Boolean(lit) });
    }
    const selection = getSelection();
    const range = selection.isCollapsed ? document.createRange() : selection.getRangeAt(0);
    if (selection.isCollapsed) range.selectNodeContents(element);
    // innerText would change the letter case that CSS transforms; the server ignores case.
    const text = selection.isCollapsed ? (element.innerText ?? element.textContent) : selection.toString();
    const at = click && selection.isCollapsed ? lettersBefore(element, click) : "";
    tell({ type: "point", text: text.trim(), at, before: textAround(range, "before"), after: textAround(range, "after") });
  }

  function step(by) {
    const hasOwnText = (element) => [...element.childNodes].some((node) => (node.nodeType === Node.TEXT_NODE || node.nodeName.startsWith("MP-")) && node.textContent.trim());
    const stops = [...document.querySelectorAll("[data-mp-node]")].filter((element) => hasOwnText(element) && element.getClientRects().length);
    hover(stops[Math.max(0, Math.min(stops.length - 1, stops.indexOf(hovered) + by))]);
    hovered?.scrollIntoView({ block: "nearest" });
  }

  function follow(event) {
    const link = event.target.closest("mp-link");
    if (!link) return;
    event.preventDefault();
    tell({ type: "open", link: Number(link.dataset.mpLink) });
  }

  addEventListener("click", (event) => {
    if (!event.isTrusted) return;
    if (mode === "read") return follow(event);
    event.preventDefault();
    point(event.target.closest("[data-mp-node]") ?? document.body, event);
  }, true);

  addEventListener("keydown", (event) => {
    if (!event.isTrusted) return;
    if (mode === "read") return event.key === "Enter" && follow(event);
    const by = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (by && !event.shiftKey) step(by);
    else if (event.key === "Enter" && hovered) point(hovered);
    else if (event.key === "Escape") tell({ type: "leave" });
    else return;
    event.preventDefault();
  }, true);

  addEventListener("mousemove", (event) => mode !== "read" && hover(event.target.closest("[data-mp-node]")));

  addEventListener("message", ({ source, data }) => {
    if (source !== parent || source === window) return;
    mode = data.mode;
    hover(mode === "read" ? null : hovered);
    document.documentElement.toggleAttribute("data-mp-pointing", mode !== "read");
    const states = new Map(data.columns.flatMap((nodes, index) => nodes.map((node) => [node, index === data.columns.length - 1 ? "now" : "earlier"])));
    for (const element of document.querySelectorAll("[data-mp-node]")) {
      const state = states.get(Number(element.dataset.mpNode));
      if (state) element.setAttribute("data-mp-picked", state);
      else element.removeAttribute("data-mp-picked");
    }
  });

  addEventListener("DOMContentLoaded", () => {
    reveal();
    const mark = document.querySelector("mp-mark");
    for (let fold = mark?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    mark?.scrollIntoView({ block: "center", behavior: "instant" });
    tell({ type: "ready" });
  });
})();
