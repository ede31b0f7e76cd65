// @ts-check
// Adds a wipe and a magnifier to each set of pictures. The page reads well without them.

/** Texels along a side of the magnifier, and the pixels that each gets. */
const LOUPE = { texels: 15, pixels: 12 };

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Record<string, string | number>} properties
 */
function add(parent, tag, properties = {}) {
  const child = parent.appendChild(document.createElement(tag));
  Object.assign(child, properties);
  return child;
}

/** @param {string | undefined} text */
const numbers = (text) => (text ?? "").split(" ").map(Number);

/** @param {string} base64 */
async function inflate(base64) {
  const deflated = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
  const stream = deflated.stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * The shortest decimal that is this 32-bit float.
 * @param {number} value
 */
function showFloat(value) {
  if (Object.is(value, -0)) return "-0";
  /** @param {number} digits */
  const rounded = (digits) => Number(value.toPrecision(digits));
  const candidates = Array.from({ length: 9 }, (_, index) => rounded(index + 1));
  return String(candidates.find((short) => Math.fround(short) === value) ?? value);
}

/**
 * One texel's stored values, from the planes that pictures.rs lays out.
 * @param {Uint8Array} planes
 * @param {number} index
 * @param {DOMStringMap} image
 */
function showTexel(planes, index, { channels, type }) {
  const length = Number(channels) * 4;
  const planeLength = planes.length / length;
  const { buffer } = Uint8Array.from({ length }, (_, plane) => planes[plane * planeLength + index]);
  const whole = type === "int" ? new Int32Array(buffer) : new Uint32Array(buffer);
  const values = type === "float" ? Array.from(new Float32Array(buffer), showFloat) : whole;
  return `(${values.join(", ")})`;
}

/**
 * @param {Element} figures
 * @param {HTMLImageElement} expected
 * @param {HTMLImageElement} actual
 */
function addWipe(figures, expected, actual) {
  const figure = add(figures, "figure", { className: "wipe" });
  add(figure, "figcaption", { textContent: "expected | actual" });
  const stack = add(figure, "div");
  add(stack, "img", { src: expected.src, alt: expected.alt });
  const top = add(stack, "img", { src: actual.src, alt: actual.alt });
  const ariaLabel = "Where expected gives way to actual";
  const slider = add(figure, "input", { type: "range", ariaLabel });
  slider.addEventListener("input", () => {
    top.style.setProperty("clip-path", `inset(0 0 0 ${slider.value}%)`);
  });
  slider.dispatchEvent(new Event("input"));
}

/**
 * Returns what moves the magnifier to a column and row, whose texel is number `index`.
 * @param {HTMLElement} figure
 * @param {HTMLImageElement} picture
 * @param {DOMStringMap} image
 */
async function addLoupe(figure, picture, image) {
  const side = LOUPE.texels * LOUPE.pixels;
  const context = add(figure, "canvas", { width: side, height: side }).getContext("2d");
  const readout = add(figure, "output");
  const planes = figure.dataset.values ? await inflate(figure.dataset.values) : undefined;
  await picture.decode();
  /** @type {(column: number, row: number, index: number) => void} */
  const show = (column, row, index) => {
    readout.value = planes ? showTexel(planes, index, image) : "";
    if (!context) return;
    const half = (LOUPE.texels - 1) / 2;
    context.reset();
    context.imageSmoothingEnabled = false;
    const { texels } = LOUPE;
    context.drawImage(picture, column - half, row - half, texels, texels, 0, 0, side, side);
    for (const [grown, colour] of ["white", "black"].entries()) {
      const [corner, edge] = [half * LOUPE.pixels - 0.5 - grown, LOUPE.pixels + 1 + 2 * grown];
      context.strokeStyle = colour;
      context.strokeRect(corner, corner, edge, edge);
    }
  };
  return show;
}

/** @param {HTMLElement} section */
async function enhance(section) {
  const image = section.dataset;
  const [width, height, depth] = numbers(image.size);
  const start = numbers(image.start);
  const first = numbers(image.first);
  const rows = height * depth;
  /** @param {number} row */
  const flip = (row) => ("flipped" in image ? rows - 1 - row : row);
  const pictures = [...section.querySelectorAll("img")];
  const loupes = await Promise.all(
    pictures.map((picture) => addLoupe(picture.parentElement ?? section, picture, image)),
  );
  const figures = section.querySelector(".figures");
  if (figures && pictures.length > 1) addWipe(figures, pictures[0], pictures[1]);
  const position = add(section, "output", { className: "position" });
  add(section, "span", {
    className: "quiet",
    textContent: " Point at a picture, or click one and use the arrow keys.",
  });

  let [column, row] = [0, 0];
  /** @type {(x: number, y: number) => void} */
  const moveTo = (x, y) => {
    column = Math.min(Math.max(Math.floor(x), 0), width - 1);
    row = Math.min(Math.max(Math.floor(y), 0), rows - 1);
    const shown = [column, flip(row) % height, Math.floor(flip(row) / height)];
    const at = shown.map((part, axis) => part + start[axis]);
    position.value = `texel (${at.slice(0, depth > 1 || start[2] > 0 ? 3 : 2).join(", ")})`;
    for (const show of loupes) show(column, row, flip(row) * width + column);
  };
  for (const picture of section.querySelectorAll("img")) {
    picture.tabIndex = 0;
    picture.onpointermove = ({ clientX, clientY }) => {
      const box = picture.getBoundingClientRect();
      moveTo(((clientX - box.left) / box.width) * width, ((clientY - box.top) / box.height) * rows);
    };
    picture.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      moveTo(column + ARROWS[event.key][0], row + ARROWS[event.key][1]);
    };
  }
  moveTo(first[0] - start[0], flip((first[2] - start[2]) * height + first[1] - start[1]));
}

// Values take memory once inflated, so a set of pictures waits until it is scrolled to.
const observer = new IntersectionObserver((entries) => {
  for (const { isIntersecting, target } of entries) {
    if (!isIntersecting || !(target instanceof HTMLElement)) continue;
    observer.unobserve(target);
    enhance(target);
  }
});
for (const section of document.querySelectorAll(".pictures")) observer.observe(section);
