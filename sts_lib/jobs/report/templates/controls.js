// The sliders and their boxes, the command, and all that follows when one moves.

let shownRule = scoreRule;
let mostShown = EXAMPLES_AT_A_TIME;

const optionOf = (rule) =>
  rule === conflictRule ? rule.option : `${rule.option} ${rule.stops[rule.stop]}`;

function readControls() {
  for (const rule of rules) {
    const control = byId(rule.id);
    rule.stop = rule === conflictRule ? Number(!control?.checked) : control.valueAsNumber;
  }
}

function update(typing) {
  readControls();
  const { byLevel, byLabel } = tally();
  for (const rule of rules.filter((rule) => byId(rule.id))) showRule(rule, byLevel[rule.axis], typing);

  const kept = keptOf(scoreRule, byLevel[0]);
  byId("kept").textContent = count(kept);
  byId("kept-noun").textContent = kept === 1 ? "pair" : "pairs";
  byId("kept-share").textContent = percent(kept, scored);
  const options = rules.filter((rule) => !isOff(rule)).map((rule) => `<span>${optionOf(rule)}</span>`);
  document.querySelectorAll(".rules").forEach((each) => (each.innerHTML = options.join(" ")));

  if (byId("copy")) byId("copy").textContent = "Copy";
  if (byId("frame")) drawFrame(byId("frame"));
  if (byId("curves")) showLabels(byLabel);
  document.getElementsByName("line").forEach((tab, axis) => (tab.checked = axis === shownRule.axis));
  showExamples(shownRule, byLevel[shownRule.axis], mostShown);
}

function showRule(rule, byLevel, typing) {
  if (rule !== scoreRule) {
    const dropped = sum(byLevel) - keptOf(rule, byLevel);
    byId(`${rule.id}-drops`).textContent = isOff(rule) ? "Off" : `Drops ${pairs(dropped)}`;
    byId(`${rule.id}-drops`).classList.toggle("on", !isOff(rule));
  }
  if (rule === conflictRule) return;
  const [box, peak] = [byId(`${rule.id}-box`), drawHistogram(rule, byLevel)];
  if (box !== typing) box.value = bound(rule);
  byId(rule.id).setAttribute("aria-valuetext", bound(rule));
  if (rule === scoreRule) byId("peak").textContent = `Tallest bar: ${pairs(peak)}`;
}

function showLabels(byLabel) {
  const [good, bad] = [GOOD_LABEL, BAD_LABEL].map((label) => keptOf(scoreRule, byLabel[label]));
  byId("precision").textContent = good + bad ? percent(good, good + bad) : "none";
  byId("recall").textContent = allGood ? percent(good, allGood) : "none";
  byId("judged-counts").textContent =
    `Of the labelled pairs, the rules keep ${count(good + bad)}. ` +
    `The good ones among them are ${count(good)}, out of ${count(allGood)} in all.`;
  drawCurves(byLabel);
}

function show(rule, typing) {
  if (rule !== shownRule) mostShown = EXAMPLES_AT_A_TIME;
  shownRule = rule;
  update(typing);
}

// A number between two stops goes to the nearer, and the box says so once it is left.
function takeNumber(rule, event) {
  const [box, slider] = [event.target, byId(rule.id)];
  const isTyped = event instanceof InputEvent && event.inputType;
  if (!Number.isNaN(box.valueAsNumber)) {
    const distances = rule.stops.map((stop) => Math.abs(stop - box.valueAsNumber));
    slider.value = distances.indexOf(Math.min(...distances));
    const isNudged = event.type === "input" && !isTyped && slider.valueAsNumber === rule.stop;
    // Stops may lie further apart than the box's arrows step.
    if (isNudged) slider.valueAsNumber += Math.sign(box.valueAsNumber - rule.stops[rule.stop]);
  }
  show(rule, isTyped ? box : null);
}

async function copyCommand() {
  const command = byId("command");
  try {
    await navigator.clipboard.writeText(command.textContent);
    byId("copy").textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(command); // A page that is served over HTTP has no clipboard.
    byId("copy").textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
}

for (const rule of rules) {
  byId(rule.id)?.addEventListener("input", () => show(rule));
  for (const type of ["input", "change"]) {
    byId(`${rule.id}-box`)?.addEventListener(type, (event) => takeNumber(rule, event));
  }
}
document.getElementsByName("line").forEach((tab, axis) => (tab.onchange = () => show(rules[axis])));
byId("copy")?.addEventListener("click", copyCommand);
byId("more").addEventListener("click", () => {
  mostShown += 2 * EXAMPLES_AT_A_TIME;
  update();
});

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details.row:not([open])");
  folded.forEach((each) => (each.open = true));
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});
addEventListener("pageshow", () => update()); // by when a browser has restored the controls
update();
document.body.classList.add("ready");
