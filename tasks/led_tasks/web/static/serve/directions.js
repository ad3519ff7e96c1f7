// Directions, as the Observer meets them. Headings are radians, clockwise; there are eight sectors.

import { metres } from "led/common/format.js";

export const SECTOR = Math.PI / 4;
export const DIRECTIONS = [
  "Ahead",
  "Ahead right",
  "Right",
  "Behind right",
  "Behind",
  "Behind left",
  "Left",
  "Ahead left",
];
const STAIRS_METRES = 0.3;

/** The sector that `heading` lies in, from 0 to 7, counted clockwise from the sector `facing`. */
export function sectorOf(heading, facing = 0) {
  return (((Math.round(heading / SECTOR) - facing) % 8) + 8) % 8;
}

/** "↑" or "↓" for an exit that takes stairs, and otherwise "". */
export function climb({ rise }) {
  if (Math.abs(rise) < STAIRS_METRES) return "";
  return rise > 0 ? "↑" : "↓";
}

export function describeExit(exit, number, facing) {
  const stairs = { "↑": ", going up", "↓": ", going down", "": "" }[climb(exit)];
  const direction = DIRECTIONS[sectorOf(exit.heading, facing)].toLowerCase();
  return `Exit ${number + 1}: ${direction}, ${metres(exit.distance)}${stairs}`;
}
