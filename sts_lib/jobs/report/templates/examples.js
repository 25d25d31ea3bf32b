// The examples on either side of one rule's line, and the keys that move among their words.

const examples = await unpacked("packed-cards").json();
const EXAMPLES_AT_A_TIME = 4;
const mostShown = { dropped: EXAMPLES_AT_A_TIME, kept: EXAMPLES_AT_A_TIME };
const STOPS = ".sts-side span, .sts-costs li";

function cardOf(example) {
  if (!example.card) {
    const holder = document.createElement("template");
    holder.innerHTML = example.html; // The templates have escaped its texts.
    example.card = holder.content.firstElementChild;
    prepare(example.card);
  }
  return example.card;
}

function sideOf(rule, isKept) {
  if (rule === conflictRule) return isKept ? "no conflict" : "a conflict";
  const name = byId(`${rule.id}-label`).firstElementChild.textContent;
  const [inside, outside] = rule.is_floor ? ["from", "under"] : ["up to", "over"];
  return `${name.replace(/^\w\w+/, (word) => word.toLowerCase())} ${isKept ? inside : outside} ${bound(rule)}`;
}

function showExamples(rule, byLevel) {
  const others = rules.filter((other) => other !== rule);
  const eligible = examples.filter(({ levels }) => others.every((x) => passes(x, levels[x.axis])));
  const near = rule === conflictRule ? scoreRule : rule; // which has no distance of its own
  const distance = ({ levels }) => Math.abs(levels[near.axis] - near.stop - 0.5);
  eligible.sort((x, y) => distance(x) - distance(y));

  const kept = keptOf(rule, byLevel);
  for (const [id, isKept, total] of [["kept", true, kept], ["dropped", false, sum(byLevel) - kept]]) {
    const side = byId(`${id}-side`);
    const found = eligible.filter(({ levels }) => passes(rule, levels[rule.axis]) === isKept);
    side.querySelector("h3 span").textContent =
      isOff(rule) ? pairs(total) : `${pairs(total)}, with ${sideOf(rule, isKept)}`;
    side.querySelector(".list").replaceChildren(...found.slice(0, mostShown[id]).map(cardOf));
    side.querySelector(".remark").textContent =
      found.length ? howFar(rule, byLevel, found.slice(0, EXAMPLES_AT_A_TIME)) : whyNone(rule, isKept, total);
    byId(`more-${id}`).hidden = found.length <= mostShown[id];
  }
  byId("examples").dataset.column = rule.column ?? "";
}

// Says so if one side's first examples reach beyond a twentieth of the scale, and beyond two stops.
function howFar(rule, byLevel, first) {
  if (rule === conflictRule || isOff(rule)) return "";
  const levels = first.map((example) => example.levels[rule.axis]);
  const last = levels.at(-1);
  const isAbove = last > rule.stop;
  const edge = isAbove ? Math.min(last, rule.steps) : Math.max(last - 1, 0);
  if (Math.abs(edge - rule.stop) <= Math.max(rule.steps / 20, 2)) return "";

  const nearer = isAbove ? byLevel.slice(rule.stop + 1, last) : byLevel.slice(last + 1, rule.stop + 1);
  const undrawn = sum(nearer) - levels.filter((level) => level !== last).length;
  const distance = Math.abs(rule.stops[edge] - rule.stops[rule.stop]).toFixed(rule.digits);
  const reason = undrawn ? `The page’s sample lacks ${pairs(undrawn)} nearer to it.` : "No other pair is nearer.";
  return `The first examples lie far from the line, up to ${distance} away. ${reason}`;
}

function whyNone(rule, isKept, total) {
  if (total) return "None of them is among the pairs that were drawn for this page.";
  if (isKept) return "No pair passes all the rules.";
  return isOff(rule) ? "This rule is off." : "This rule drops no pair that the others keep.";
}

// Tab stops once at a pair, and the arrow keys move among its words and costs.
function prepare(card) {
  card.querySelectorAll(STOPS).forEach((stop, index) => (stop.tabIndex = index ? -1 : 0));
}

document.querySelectorAll("article").forEach(prepare);
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.altKey || event.metaKey || !event.target.matches?.(STOPS)) return;
  const card = event.target.closest("article");
  const stops = [...card.querySelectorAll(STOPS)];
  const forward = card.querySelector(".sts-side p").dir === "rtl" ? -1 : 1;
  stops[stops.indexOf(event.target) + forward * step]?.focus();
  event.preventDefault();
});
