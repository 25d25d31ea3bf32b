// How many pairs the rules keep. A pair has a level on each axis of the grid: one for each
// slider (see sliders.py), then whether it has a conflict, and then its label.

const byId = (id) => document.getElementById(id);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const count = (number) => number.toLocaleString("en");
const pairs = (number) => `${count(number)} pair${number === 1 ? "" : "s"}`;

function percent(part, whole) {
  const share = (100 * part) / (whole || 1);
  if (share > 0 && share < 0.1) return "<0.1%";
  return share > 99.9 && share < 100 ? ">99.9%" : `${share.toFixed(1)}%`;
}

function unpacked(id) {
  const bytes = Uint8Array.from(atob(byId(id).textContent), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

// Undoes Grid.packed.
function readGrid(planes, shape) {
  const size = planes.length / 16;
  const numberAt = (index) => {
    let number = 0;
    for (let plane = 7; plane >= 0; plane--) number = number * 256 + planes[2 * size * plane + index];
    return number;
  };
  const counts = new Float64Array(size);
  const levels = shape.map(() => new Uint16Array(size));
  for (let index = 0, cell = 0; index < size; index++) {
    cell += numberAt(index);
    counts[index] = numberAt(size + index);
    for (let axis = shape.length - 1, rest = cell; axis >= 0; axis--) {
      levels[axis][index] = rest % shape[axis];
      rest = Math.floor(rest / shape[axis]);
    }
  }
  return { counts, levels };
}

const { shape, sliders } = JSON.parse(byId("settings").textContent);
const grid = readGrid(new Uint8Array(await unpacked("packed-grid").arrayBuffer()), shape);
const scored = sum(grid.counts);
const [CONFLICT_AXIS, LABEL_AXIS] = [sliders.length, sliders.length + 1];
const [BAD_LABEL, GOOD_LABEL] = [1, 2];

// A rule is at a stop of its axis. The one on conflicts is a ceiling with two stops.
const rules = [...sliders, { option: "--no-conflicts", stops: [0, 1], is_floor: false }].map(
  (rule, axis) => ({ ...rule, axis, id: rule.option.slice(2), steps: rule.stops.length - 1 }),
);
const [scoreRule, conflictRule] = [rules[0], rules[CONFLICT_AXIS]];

const isOff = (rule) => rule !== scoreRule && rule.stop === (rule.is_floor ? 0 : rule.steps);
const passes = (rule, level) =>
  isOff(rule) || (rule.is_floor ? level > rule.stop : level <= rule.stop);
const bound = (rule) => rule.stops[rule.stop].toFixed(rule.digits);

// For each rule, the pairs that pass all the others, by level. `byLabel` divides the score's.
function tally() {
  const byLevel = rules.map((rule) => new Float64Array(shape[rule.axis]));
  const byLabel = [0, 1, 2].map(() => new Float64Array(shape[0]));
  const fails = rules.map((rule) => Uint8Array.from(byLevel[rule.axis], (_, n) => !passes(rule, n)));
  const { counts, levels } = grid;
  for (let cell = 0; cell < counts.length; cell++) {
    let broken = 0;
    for (let axis = 0; axis <= CONFLICT_AXIS; axis++) broken |= fails[axis][levels[axis][cell]] << axis;
    if (broken & (broken - 1)) continue; // It breaks two rules or more.
    for (let axis = 0; axis <= CONFLICT_AXIS; axis++) {
      if (!broken || broken === 1 << axis) byLevel[axis][levels[axis][cell]] += counts[cell];
    }
    if (broken <= 1) byLabel[levels[LABEL_AXIS][cell]][levels[0][cell]] += counts[cell];
  }
  return { byLevel, byLabel };
}

const keptOf = (rule, byLevel) => sum(byLevel.filter((_, level) => passes(rule, level)));
const allGood = sum(grid.counts.filter((_, cell) => grid.levels[LABEL_AXIS][cell] === GOOD_LABEL));
