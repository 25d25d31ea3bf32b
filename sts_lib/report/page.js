const byId = (id) => document.getElementById(id);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const STEPS_PER_POINT = 20;
// Pairs by whether they have a conflict, by score rounded down, and by overlap rounded up.
const grid = JSON.parse(byId("grid").textContent);

function keptByScore(minScore, maxOverlap, noConflicts) {
  const layers = noConflicts ? grid.slice(0, 1) : grid;
  const [first, last] = [minScore, maxOverlap].map((x) => Math.round(x * STEPS_PER_POINT));
  const kept = grid[0].map((_, score) =>
    score < first ? 0 : sum(layers.flatMap((layer) => layer[score].slice(0, last + 1))),
  );
  return [...kept.slice(0, -2), sum(kept.slice(-2))]; // A score of 5 is in the last bar.
}

const all = keptByScore(0, 1, false);

function update() {
  const [minScore, maxOverlap] = ["min-score", "max-overlap"].map((id) => {
    const value = byId(id).valueAsNumber;
    document.querySelector(`output[for=${id}]`).textContent = value.toFixed(2);
    return value;
  });
  const noConflicts = byId("no-conflicts").checked;
  const kept = keptByScore(minScore, maxOverlap, noConflicts);
  [...byId("histogram").children].forEach((bar, index) => {
    bar.firstElementChild.style.height = `${(100 * kept[index]) / (all[index] || 1)}%`;
  });
  byId("kept").textContent = sum(kept).toLocaleString("en");
  byId("kept-share").textContent = `${((100 * sum(kept)) / (sum(all) || 1)).toFixed(1)}%`;
  byId("options").textContent =
    ` --min-score ${minScore}` +
    (maxOverlap < 1 ? ` --max-overlap ${maxOverlap}` : "") +
    (noConflicts ? " --no-conflicts" : "");
}

byId("rules").addEventListener("input", update);
addEventListener("pageshow", update); // by when a browser has restored the controls
