import { svg } from "../dom.js";

const PATHS = {
  Overview: "M3 12h4l3-8 4 16 3-8h4",
  Portals: "M5 21V4h14v17M2 21h20M9 13h6M12.5 10l3 3-3 3",
  Zones: "M4 4h6.5v6.5H4zM13.5 4H20v6.5h-6.5zM4 13.5h6.5V20H4zM13.5 13.5H20V20h-6.5z",
  Sensors: "M10 14V5a2 2 0 0 1 4 0v9a4 4 0 1 1-4 0zM18 6h2M18 10h2",
  Rules: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  Theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
