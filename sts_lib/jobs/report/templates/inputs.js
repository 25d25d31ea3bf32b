// How a finger, the mouse and a typed number move a slider, and how the rules outlast a reload.

const LEAST_DRAG = 8; // pixels

// A browser moves a slider as soon as it is touched, even by a swipe that then scrolls the page.
// So the track takes the pointer instead, and a finger must tap it or move along it.
function followPointer(rule, slider) {
  const track = slider.parentElement;
  let start = null;
  let isDragging = false;

  function moveTo(event) {
    const { left, width } = track.getBoundingClientRect();
    slider.value = Math.round((rule.steps * (event.clientX - left)) / width);
    slider.focus({ preventScroll: true, focusVisible: false });
    show(rule);
  }

  track.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    start = event;
    isDragging = event.pointerType === "mouse";
    track.setPointerCapture(event.pointerId);
    if (isDragging) moveTo(event);
  });
  track.addEventListener("pointermove", (event) => {
    if (event.pointerId !== start?.pointerId) return;
    const across = Math.abs(event.clientX - start.clientX);
    const down = Math.abs(event.clientY - start.clientY);
    isDragging ||= across > Math.max(LEAST_DRAG, 2 * down);
    if (isDragging) moveTo(event);
  });
  track.addEventListener("lostpointercapture", () => (start = null));
  track.addEventListener("mousedown", (event) => event.preventDefault()); // It would take the focus.
  track.addEventListener("click", (event) => {
    if (!isDragging && event.target !== slider) moveTo(event);
  });
}

// A comma is a decimal point, unless it parts the thousands of a scale that has them.
function typedNumber(rule, text) {
  const plain = text.normalize("NFKC").trim().replace("−", "-");
  const hasThousands = rule.stops.at(-1) >= 1000 && /^-?\d+(,\d{3})+(\.\d*)?$/.test(plain);
  return plain ? Number(plain.replaceAll(",", hasThousands ? "" : ".")) : NaN;
}

// A number goes to the nearest stop, and any other text leaves the rule as it was. Leaving the box
// changes nothing but its text, so that the click which left it finds the page as it was.
function followBox(rule, slider, box) {
  let before = slider.value;

  function settle() {
    before = slider.value;
    box.value = bound(rule);
  }

  box.addEventListener("focus", () => (before = slider.value));
  box.addEventListener("blur", settle);
  box.addEventListener("input", () => {
    const number = typedNumber(rule, box.value);
    const distances = rule.stops.map((stop) => Math.abs(stop - number));
    slider.value = Number.isFinite(number) ? distances.indexOf(Math.min(...distances)) : before;
    show(rule, box);
  });
  box.addEventListener("keydown", (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1, Enter: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    slider.valueAsNumber += step;
    show(rule);
    settle();
  });
}

// The key ends with the counts' checksum, so that a new report in the same file starts afresh.
const MEMORY = `${location.pathname} ${byId("packed-grid").textContent.slice(-12)}`;

function remember() {
  const stops = rules.map((rule) => rule.stop);
  try {
    sessionStorage.setItem(MEMORY, JSON.stringify({ stops, axis: shownRule.axis }));
  } catch {
    // A browser may refuse storage. Then the rules last only as long as the page.
  }
}

function remembered() {
  try {
    return JSON.parse(sessionStorage.getItem(MEMORY));
  } catch {
    return null;
  }
}
