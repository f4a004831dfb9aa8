// The texts that decide and that a reader cannot see whole: cut by a box around them, or beyond the screen's sides.
() => {
  const DECIDING = [
    ".glance .name > div > a", ".glance .badges > *", ".glance .name .note b", ".glance td.active .main",
    ".glance td .main:not(.prose)", ".glance .line > span:not(.unseen)", ".glance td .note", ".glance td .note > span", "thead [aria-sort] a", ".lane > a",
  ];
  function isCut(element) {
    const range = new Range();
    range.selectNodeContents(element);
    const text = range.getBoundingClientRect();
    if (text.left < 0 || text.right > innerWidth + 1) return true;
    for (let around = element; around; around = around.parentElement) {
      const box = around.getBoundingClientRect();
      // A cell does not clip, but what leaves it lies over its neighbour.
      const bounds = getComputedStyle(around).overflowX !== "visible" || around.matches("td, th");
      if (bounds && (text.right > box.right + 1 || text.bottom > box.bottom + 3)) return true;
    }
    return false;
  }
  const shown = [...document.querySelectorAll(DECIDING)].filter((each) => each.checkVisibility() && each.textContent.trim());
  return { measured: shown.length, cut: shown.filter(isCut).map((each) => each.textContent.trim()) };
}
