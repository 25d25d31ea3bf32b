// The charts that follow the rules. Each is drawn in a box of 100 by 100.

const MOST_BARS = 100;
const place = (rule) => (100 * rule.stop) / rule.steps;
const draw = (chart, shape, path) => chart.querySelector(`.${shape}`).setAttribute("d", path);

// Gives the pairs in the tallest bar. The end bars take what lies beyond them.
function drawHistogram(rule, byLevel) {
  const bars = Math.min(rule.steps, MOST_BARS);
  const [all, kept] = [new Array(bars).fill(0), new Array(bars).fill(0)];
  byLevel.forEach((number, level) => {
    const step = Math.min(Math.max(level - 1, 0), rule.steps - 1);
    const bar = Math.floor((step * bars) / rule.steps);
    all[bar] += number;
    if (passes(rule, level)) kept[bar] += number;
  });
  const [peak, width] = [Math.max(...all), 100 / bars];
  const gap = Math.min(width / 10, 0.4);
  const shape = (number, bar) =>
    number ? `M${bar * width + gap} 100v${-Math.max((100 * number) / peak, 1)}h${width - 2 * gap}V100z` : "";
  const chart = byId(`${rule.id}-chart`);
  draw(chart, "dropped", all.map(shape).join(""));
  draw(chart, "kept", kept.map(shape).join(""));
  draw(chart, "line", isOff(rule) ? "" : `M${place(rule)} 0V100`);
  return peak;
}

function drawCurves(byLabel) {
  const [precision, recall] = [[], []];
  for (let stop = scoreRule.steps, good = 0, bad = 0; stop >= 0; stop--) {
    good += byLabel[GOOD_LABEL][stop + 1];
    bad += byLabel[BAD_LABEL][stop + 1];
    const x = (100 * stop) / scoreRule.steps;
    if (good + bad) precision.push(`${x} ${(100 * bad) / (good + bad)}`);
    if (allGood) recall.push(`${x} ${100 - (100 * good) / allGood}`);
  }
  const curve = (points) => (points.length ? `M${points.join("L")}` : "");
  draw(byId("curves"), "precision", curve(precision));
  draw(byId("curves"), "recall", curve(recall));
  draw(byId("curves"), "line", `M${place(scoreRule)} 0V100`);
}

function drawFrame(frame) {
  const { width, height } = frame.ownerSVGElement.viewBox.baseVal;
  const top = height * (1 - place(rules.find((rule) => rule.column === "overlap")) / 100);
  const left = (width * place(scoreRule)) / 100;
  frame.setAttribute("d", `M${left} ${top}H${width}V${height}H${left}z`);
}
