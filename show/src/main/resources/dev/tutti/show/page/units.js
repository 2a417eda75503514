function formatScaled(value, base, units, digits) {
  let unit = 0;
  // A value that rounds up to the next unit takes it: "1 µs" rather than "1000 ns".
  const magnitude = Math.max(value, Number(value.toPrecision(digits)));
  while (unit < units.length - 1 && magnitude >= base ** (unit + 1)) unit++;
  const number = value / base ** unit;
  return `${number >= 10 ** digits ? Math.round(number) : +number.toPrecision(digits)} ${units[unit]}`;
}

export const formatBytes = (bytes) =>
  formatScaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"], 3);

export const formatDuration = (nanos, digits = 3) =>
  formatScaled(nanos, 1000, ["ns", "µs", "ms", "s"], digits);

export const formatCount = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Approximately `targetCount` round values between `from` and `to`. */
export function computeTicks(from, to, targetCount) {
  const minStep = (to - from) / targetCount;
  const power = 10 ** Math.floor(Math.log10(minStep));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= minStep);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** The interval between labeled ranks, when each rank has `pixels` of space. */
export const computeLabelStride = (pixels) => 2 ** Math.max(0, Math.ceil(Math.log2(13 / pixels)));

export const formatShare = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** Such as "rank 2", or "ranks 0, 1, 3-63". */
export function formatRanks(ranks) {
  const ranges = [];
  for (const rank of ranks.toSorted((a, b) => a - b)) {
    if (ranges.at(-1)?.last === rank - 1) ranges.at(-1).last = rank;
    else ranges.push({ first: rank, last: rank });
  }
  const texts = ranges.map(({ first, last }) =>
    first === last ? first : `${first}${last - first === 1 ? ", " : "-"}${last}`,
  );
  return `${ranks.length === 1 ? "rank" : "ranks"} ${texts.join(", ")}`;
}

/** The item for which `getCost` is lowest; undefined if there are none. */
export function findMinimum(items, getCost) {
  let [best, lowestCost] = [undefined, Infinity];
  for (const item of items) {
    const cost = getCost(item);
    if (cost < lowestCost) [best, lowestCost] = [item, cost];
  }
  return best;
}

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
