// Moves the stage between trips to the server: while a slider is held, a run is played or a start is dragged.
// The files beside this one are joined in front of it.

const PLAYER = `<button type="button" class="play">Play</button>
  <button type="button" aria-label="One step back">‹</button>
  <input type="range" aria-label="Step shown" min="0">
  <button type="button" aria-label="One step on">›</button>
  <span aria-live="polite"></span>`;
const memory = (globalThis.descentLabStage ??= {}); // outlasts the player, which Streamlit may build anew
const DRAG = 6; // a pointer that moves fewer pixels than this has only clicked

// Show some frames on every chart and in the equation or, given none, go back to what Python drew.
function draw(animation, frames, options) {
  document.querySelector(".st-key-transport")?.toggleAttribute("data-live", Boolean(frames));
  document.querySelector(".st-key-verdict")?.toggleAttribute("data-stale", Boolean(options?.stale));
  memory.marks = frames && marks(animation, frames, options);
  sendMarks();
  if (!frames) return;
  const now = frames.at(-1);
  const cells = { step: stepName(now), equation: equation(animation, now), mse: number(now.mse) };
  if (options.overflows) Object.assign(cells, { step: "Descent", equation: animation.words.overflow });
  for (const name in cells) document.querySelector(`.equations .${name}`)?.replaceChildren(cells[name]);
}

const sendMarks = () => dispatchEvent(new CustomEvent("descentlab", { detail: memory.marks }));

// A chart that Streamlit builds anew, as when a pin changes its height, has missed the marks that were sent.
function followCharts(signal) {
  const isChart = (node) => node.matches?.(".corners_marks path"); // these are drawn once it has its data
  const observer = new MutationObserver((changes) => {
    if (memory.marks && changes.some((change) => [...change.addedNodes].some(isChart))) setTimeout(sendMarks);
  });
  observer.observe(document.body, { subtree: true, childList: true });
  signal.addEventListener("abort", () => observer.disconnect());
}

const stepName = (frame) => `Step ${frame.step.toLocaleString("en-US")}`;

// Streamlit's sliders tell the server only on release, but their accessible value follows the hand.
function followSliders(animation, signal, pause) {
  const stopOf = (label, stops) => stops[document.querySelector(`input[aria-label="${label}"]`)?.ariaValueText];
  let drawn = animation;
  function redraw() {
    const { rate, diverges } = stopOf("Learning rate", animation.rates) ?? animation;
    const { iterations, axis } = stopOf("Iterations", animation.lengths) ?? animation;
    if (rate === drawn.rate && iterations === drawn.iterations) return;
    drawn = { rate, iterations };
    pause();
    if (rate === animation.rate && iterations === animation.iterations) return draw(animation, null);
    const frames = evaluate(animation.form, rate, iterations);
    const axes = { cost: { ...(iterations === animation.iterations ? {} : axis), ...heightAxis(animation, frames, diverges) } };
    draw(animation, frames, { diverges, axes, overflows: frames.at(-1).step < iterations, stale: true });
  }
  const observer = new MutationObserver(redraw);
  const changes = { subtree: true, childList: true, attributeFilter: ["aria-valuetext"] };
  observer.observe(document.querySelector(".st-key-sliders") ?? document.body, changes);
  signal.addEventListener("abort", () => observer.disconnect());
  redraw();
}

// Wire up the player's buttons and its slider. Returns functions that pause it and play it from the start.
function player(animation, frames, root, signal) {
  const [play, back, slider, forth, spoken] = root.children;
  let timer = null;
  function show(index) {
    slider.value = index;
    memory.index = Number(slider.value);
    slider.ariaValueText = stepName(frames[slider.value]);
    const shown = frames.slice(0, Number(slider.value) + 1);
    draw(animation, shown.length < frames.length ? shown : null, { diverges: animation.diverges });
  }
  function pause() {
    clearTimeout(timer);
    timer = null;
    play.textContent = "Play";
  }
  function stop() {
    pause();
    const now = frames[slider.value];
    spoken.textContent = `${stepName(now)}: ${equation(animation, now)}, MSE ${number(now.mse)}`;
  }
  function advance(index) {
    show(index);
    play.textContent = "Pause";
    if (index >= frames.length - 1) return stop();
    timer = setTimeout(advance, Math.max(25, 400 / (1 + index / 3)), index + 1); // slowly at first
  }
  const jump = (by) => () => {
    show((Number(slider.value) + by) % frames.length); // one step on from the end is the start
    stop();
  };
  play.onclick = () => (timer ? stop() : advance((Number(slider.value) + 1) % frames.length));
  [back.onclick, slider.oninput, forth.onclick] = [jump(-1), jump(0), jump(1)];
  signal.addEventListener("abort", pause);
  slider.max = frames.length - 1;
  show(memory.run === animation.run ? memory.index : frames.length - 1); // a pin leaves a paused run where it is
  memory.run = animation.run;
  root.hidden = !animation.player;
  return { pause, play: () => advance(0) };
}

// Draw the start under a dragging pointer, and give its β to `letGo` on release.
function followHand(animation, frames, signal, pause, letGo) {
  const pixels = (pointer) => [pointer.clientX, pointer.clientY];
  let [toBeta, pressed, dragging] = [null, null, false];
  function press(event) {
    pressed = pixels(event);
    toBeta = event.button ? null : grab(animation, frames, event.target, pressed, event.pointerType === "touch");
  }
  function move(event) {
    if (!toBeta) return;
    dragging ||= Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) >= DRAG;
    if (!dragging) return;
    pause();
    const frame = frameAt(animation.form, toBeta(pixels(event)));
    const arrow = animation.roles.arrow && arrowAt(animation, frame);
    const axes = toBeta.byLine && animation.views.valley ? roomFor(animation, frame) : {};
    draw(animation, [frame], { byHand: true, arrow, axes, stale: true });
  }
  function release(event) {
    if (dragging) {
      document.querySelector("#vg-tooltip-element")?.classList.remove("visible"); // it tells of the old run
      if (event.type === "pointerup") letGo(toBeta(pixels(event)));
      else draw(animation, null);
    }
    [toBeta, dragging] = [null, false];
  }
  addEventListener("pointerdown", press, { signal });
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", release, { signal });
  addEventListener("pointercancel", release, { signal });
  addEventListener("touchstart", (event) => toBeta && event.preventDefault(), { signal, passive: false });
}

// The rows of frame_table, in charts/animation.py.
function readFrames({ table, width }) {
  const bytes = Uint8Array.from(atob(table), (character) => character.charCodeAt(0));
  const numbers = new Float64Array(bytes.buffer);
  const frames = [];
  for (let first = 0; first < numbers.length; first += width) {
    const [step, excess, mse, held_out, ...beta] = numbers.subarray(first, first + width);
    frames.push({ step, excess, mse, held_out, beta });
  }
  return frames;
}

// Set up the player, and listen to the sliders and the pointer, for one run.
function animate(animation, parentElement, setTriggerValue) {
  if (!parentElement.querySelector(".player")) {
    parentElement.append(Object.assign(document.createElement("div"), { className: "player", innerHTML: PLAYER }));
  }
  const root = parentElement.querySelector(".player");
  root.listeners?.abort();
  const { signal } = (root.listeners = new AbortController());

  const frames = readFrames(animation);
  const { pause, play } = player(animation, frames, root, signal);
  followCharts(signal);
  if (animation.rates) followSliders(animation, signal, pause);
  followHand(animation, frames, signal, pause, (beta) => {
    memory.dropped = true;
    setTriggerValue("start", beta);
  });
  if (memory.dropped && animation.player) play();
  memory.dropped = false;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const stop = () => parentElement.querySelector(".player")?.listeners.abort();
  memory.onFrames = () => {
    if (memory.frames?.scenery !== data.scenery) return stop(); // either may arrive first
    animate({ ...JSON.parse(data.json), ...JSON.parse(memory.frames.json) }, parentElement, setTriggerValue);
  };
  memory.onFrames();
  return stop;
}
