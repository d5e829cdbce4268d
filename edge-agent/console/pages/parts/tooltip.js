import { h, patch } from "../dom.js";

const GAP = 14;

export function showTooltip(x, y, title, ...lines) {
  const tooltip = document.getElementById("tooltip");
  patch(tooltip, [h("b", title), lines.map((line) => line && h("span", line))]);
  tooltip.hidden = false;
  const left = Math.min(x - tooltip.offsetWidth / 2, innerWidth - tooltip.offsetWidth - GAP);
  tooltip.style.left = `${Math.max(GAP, left)}px`;
  tooltip.style.top = `${Math.max(0, y - tooltip.offsetHeight - GAP)}px`;
}

export function hideTooltip() {
  document.getElementById("tooltip").hidden = true;
}
