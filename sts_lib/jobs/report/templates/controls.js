// The sliders and their boxes, the command, and all that follows when one moves.

let shownRule = scoreRule;

const optionOf = (rule) =>
  rule === conflictRule ? rule.option : `${rule.option} ${rule.stops[rule.stop]}`;

// Each choice of rules has an output of its own, so a new command never meets an earlier output.
function endingOf(rule) {
  const name = rule.id.replace(/^(min|max)-/, "");
  if (rule === conflictRule) return `-${name}`;
  return `${rule === scoreRule ? "" : `-${name}`}-${rule.stops[rule.stop]}`;
}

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
  const inForce = rules.filter((rule) => !isOff(rule));
  const options = inForce.map((rule) => `<span>${optionOf(rule)}</span>`);
  document.querySelectorAll(".rules").forEach((each) => (each.innerHTML = options.join(" ")));
  document.querySelectorAll(".ending").forEach((each) => (each.textContent = inForce.map(endingOf).join("")));

  if (byId("copy")) byId("copy").textContent = "Copy";
  if (byId("frame")) drawFrame(byId("frame"));
  if (byId("curves")) showLabels(byLabel);
  document.getElementsByName("line").forEach((tab, axis) => (tab.checked = axis === shownRule.axis));
  showExamples(shownRule, byLevel[shownRule.axis]);
  remember();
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
  byId("precision-counts").textContent = `${count(good)} of ${count(good + bad)}`;
  byId("recall-counts").textContent = `${count(good)} of ${count(allGood)}`;
  drawCurves(byLabel);
}

function show(rule, typing) {
  if (rule !== shownRule) mostShown.kept = mostShown.dropped = EXAMPLES_AT_A_TIME;
  shownRule = rule;
  update(typing);
}

// The new pairs come where the button was, and the first of them takes the focus from it.
function showMore(side) {
  const list = byId(`${side}-side`).querySelector(".list");
  const shown = list.children.length;
  mostShown[side] = shown + 2 * EXAMPLES_AT_A_TIME;
  update();
  list.children[shown].tabIndex = -1;
  list.children[shown].focus();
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

const earlier = remembered();
if (earlier) shownRule = rules[earlier.axis];
for (const rule of rules.filter((rule) => byId(rule.id))) {
  const control = byId(rule.id);
  control.addEventListener("input", () => show(rule));
  if (rule === conflictRule) {
    control.checked = earlier?.stops[rule.axis] === 0;
  } else {
    if (earlier) control.value = earlier.stops[rule.axis];
    followPointer(rule, control);
    followBox(rule, control, byId(`${rule.id}-box`));
  }
}
document.getElementsByName("line").forEach((tab, axis) => (tab.onchange = () => show(rules[axis])));
byId("copy")?.addEventListener("click", copyCommand);
for (const side in mostShown) byId(`more-${side}`).onclick = () => showMore(side);

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details.row:not([open])");
  folded.forEach((each) => (each.open = true));
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});
update();
document.body.classList.add("ready");
