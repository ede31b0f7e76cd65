// @ts-check
// Draws each set of pictures from its exact values, with exposure, a wipe and a magnifier.
//
// An image is one picture with its slices stacked. `x` and `y` count its texels as the shader
// does, and a `row` counts them down the screen. model/mismatch.rs says which texels the page has.

/**
 * @typedef {object} Layout
 * @property {number[]} start Where the picture lies in its level.
 * @property {number[]} size
 * @property {number} first The texel to start on, counted with x fastest.
 * @property {number} wrong
 * @property {string[]} words What a texel of each grade is.
 * @property {boolean} flipped Whether y runs up the screen.
 * @property {number} step
 * @property {number[]} overview
 * @property {number[]} tile
 * @property {number[][]} tiles
 * @property {number[]} white For each channel, the stored value that is white at first.
 * @property {"float" | "int" | "uint"} type
 *
 * @typedef {Float32Array | Int32Array | Uint32Array} Values
 * @typedef {{ black: number, gain: number, opaque: boolean }} Look
 * @typedef {(index: number, pixels: Uint8ClampedArray, at: number) => void} Painter
 */

/** Texels along a side of the magnifier. report.css has the same number. */
const LOUPE = 15;
const GRADE = { same: 0, within: 1, beyond: 2, uncompared: 3 };

const MAGENTA = [255, 0, 255, 255];
const CYAN = [0, 255, 255, 255];
const BLUE = [26, 77, 179, 255];

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {string} base64 */
async function inflate(base64) {
  const deflated = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
  const stream = deflated.stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * Each texel's channels in turn, from the planes that pictures.rs lays out.
 * @param {string} base64
 * @param {Layout} layout
 * @returns {Promise<Values>}
 */
async function readValues(base64, { white, type }) {
  const planes = await inflate(base64);
  const stride = white.length * 4;
  const count = planes.length / stride;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < stride; plane++) {
    for (let index = 0; index < count; index++) {
      bytes[index * stride + plane] = planes[plane * count + index];
    }
  }
  if (type === "float") return new Float32Array(bytes.buffer);
  return type === "int" ? new Int32Array(bytes.buffer) : new Uint32Array(bytes.buffer);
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
  const shortest = candidates.find((short) => Math.fround(short) === value) ?? value;
  return Math.abs(shortest) >= 1e9 ? shortest.toExponential() : String(shortest);
}

/**
 * @param {Values} values
 * @param {Layout} layout
 * @param {Look} look
 * @returns {Painter}
 */
function colourPainter(values, { white }, look) {
  const channels = white.length;
  return (index, pixels, at) => {
    const first = index * channels;
    for (let c = 0; c < 3; c++) {
      const channel = channels === 1 ? 0 : c;
      const value = channel < channels ? values[first + channel] / white[channel] : look.black;
      pixels[at + c] = (value - look.black) * look.gain * 255;
    }
    pixels[at + 3] = channels < 4 || look.opaque ? 255 : (values[first + 3] / white[3]) * 255;
    for (let c = 0; c < channels; c++) {
      if (Number.isNaN(values[first + c])) return pixels.set(MAGENTA, at);
      if (!Number.isFinite(values[first + c])) pixels.set(CYAN, at);
    }
  };
}

/**
 * The colours are those of `difference_colour` in check/saving.rs.
 * @param {Uint8Array} grades
 * @param {Painter} paintActual
 * @returns {Painter}
 */
function differencePainter(grades, paintActual) {
  return (index, pixels, at) => {
    if (grades[index] === GRADE.beyond) return pixels.set(MAGENTA, at);
    if (grades[index] === GRADE.within) return pixels.set(BLUE, at);
    paintActual(index, pixels, at);
    const grey = (pixels[at] + pixels[at + 1] + pixels[at + 2]) / 10;
    pixels[at] = pixels[at + 1] = pixels[at + 2] = grey;
    pixels[at + 3] = 255;
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} size
 * @param {Painter} paint
 * @param {(column: number, row: number) => number | undefined} indexAt
 */
function draw(canvas, [width, height], paint, indexAt) {
  const picture = new ImageData(width, height);
  const pixels = picture.data;
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const index = indexAt(column, row);
      if (index !== undefined) paint(index, pixels, (row * width + column) * 4);
    }
  }
  Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(picture, 0, 0);
}

/** Finds texels among those that the page has. */
class Texels {
  /**
   * @param {Layout} layout
   * @param {Uint8Array} grades
   */
  constructor(layout, grades) {
    this.layout = layout;
    this.grades = grades;
    this.width = layout.size[0];
    this.rows = layout.size[1] * layout.size[2];
    this.tiles = new Map(layout.tiles.map((tile, number) => [tile.join(), number]));
    this.wrong = this.listWrong();
  }

  /**
   * Turns a row into a y, or a y into a row.
   * @param {number} row
   */
  flip(row, rows = this.rows) {
    return this.layout.flipped ? rows - 1 - row : row;
  }

  /**
   * Where the values of a texel are, if the page has them.
   * @param {number} x
   * @param {number} y
   */
  index(x, y) {
    const { step, overview, tile } = this.layout;
    if (x < 0 || y < 0 || x >= this.width || y >= this.rows) return undefined;
    if (step === 1) return y * this.width + x;
    const number = this.tiles.get([Math.floor(x / tile[0]), Math.floor(y / tile[1])].join());
    if (number === undefined) return undefined;
    return overview[0] * overview[1] + (number * tile[1] + (y % tile[1])) * tile[0] + (x % tile[0]);
  }

  /** The wrong texels that the page has, in order, each counted with x fastest. */
  listWrong() {
    const { step, tile, tiles } = this.layout;
    const [width, height] = step === 1 ? [this.width, this.rows] : tile;
    const found = [];
    for (const [column, row] of step === 1 ? [[0, 0]] : tiles) {
      for (let y = row * height; y < (row + 1) * height; y++) {
        for (let x = column * width; x < (column + 1) * width; x++) {
          const index = this.index(x, y);
          if (index !== undefined && this.grades[index] === GRADE.beyond) {
            found.push(y * this.width + x);
          }
        }
      }
    }
    return Uint32Array.from(found).sort();
  }

  /**
   * A texel's coordinates in its level, and how it was judged.
   * @param {number} x
   * @param {number} y
   */
  describe(x, y) {
    const { start, size, wrong, words } = this.layout;
    const at = [x, y % size[1], Math.floor(y / size[1])].map((part, axis) => part + start[axis]);
    const name = `texel (${at.slice(0, size[2] > 1 || start[2] > 0 ? 3 : 2).join(", ")})`;
    const index = this.index(x, y);
    if (index === undefined) return `${name}: the page does not hold its values`;
    if (this.grades[index] !== GRADE.beyond) return `${name}: ${words[this.grades[index]]}`;
    const [number, held] = [this.wrong.indexOf(y * this.width + x) + 1, this.wrong.length].map(
      (count) => count.toLocaleString("en"),
    );
    const which = this.wrong.length < wrong ? `the ${held} that the page holds` : held;
    return `${name}: ${words[GRADE.beyond]}, ${number} of ${which}`;
  }
}

/**
 * @typedef {object} Figure
 * @property {HTMLElement} element
 * @property {Values | undefined} values
 * @property {Painter} paint
 * @property {HTMLCanvasElement[]} canvases Its own, and the wipe's.
 */

/** One set of pictures, with the magnifier that they share. */
class Viewer {
  x = 0;
  y = 0;

  /**
   * @param {HTMLElement} section
   * @param {Texels} texels
   * @param {Look} look
   * @param {Figure[]} figures
   */
  constructor(section, texels, look, figures) {
    this.section = section;
    this.texels = texels;
    this.look = look;
    this.figures = figures;
  }

  /** @param {string} name */
  input(name) {
    return /** @type {HTMLInputElement} */ (this.section.querySelector(`input.${name}`));
  }

  /**
   * @param {string} selector
   * @param {string} text
   * @param {Element} within
   */
  say(selector, text, within = this.section) {
    const output = within.querySelector(selector);
    if (output) output.textContent = text;
  }

  redraw() {
    const { overview, white, type } = this.texels.layout;
    this.look.gain = 2 ** this.input("exposure").valueAsNumber;
    this.look.opaque = this.input("opaque")?.checked ?? false;
    /** @type {(column: number, row: number) => number} */
    const indexAt = (column, row) => this.texels.flip(row, overview[1]) * overview[0] + column;
    for (const { canvases, paint } of this.figures) {
      const [own, wiped] = canvases;
      draw(own, overview, paint, indexAt);
      if (!wiped) continue;
      Object.assign(wiped, { width: own.width, height: own.height });
      wiped.getContext("2d")?.drawImage(own, 0, 0);
    }
    const [black, top] = [this.look.black, this.look.black + 1 / this.look.gain].map((value) =>
      type === "float"
        ? showFloat(Math.fround(+value.toPrecision(3)))
        : Math.round(value * white[0]),
    );
    this.say(".range", `black is ${black}, white is ${top}`);
    this.moveTo(this.x, this.y);
  }

  /** Makes the least finite value black if it is negative, and the greatest one white. */
  fit() {
    const { white } = this.texels.layout;
    let [least, greatest] = [0, 0];
    for (const { values = [] } of this.figures) {
      for (let at = 0; at < values.length; at++) {
        const channel = at % white.length;
        if (channel === 3 || !Number.isFinite(values[at])) continue;
        least = Math.min(least, values[at] / white[channel]);
        greatest = Math.max(greatest, values[at] / white[channel]);
      }
    }
    const stops = greatest > least ? -Math.log2(greatest - least) : 0;
    const slider = this.input("exposure");
    slider.min = String(Math.min(Number(slider.min), stops));
    slider.max = String(Math.max(Number(slider.max), stops));
    slider.valueAsNumber = stops;
    this.look.black = least;
    this.redraw();
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  moveTo(x, y) {
    const { width, rows, layout } = this.texels;
    this.x = Math.min(Math.max(x, 0), width - 1);
    this.y = Math.min(Math.max(y, 0), rows - 1);
    this.say(".position", this.texels.describe(this.x, this.y));
    this.section.style.setProperty("--x", String((this.x + 0.5) / width));
    this.section.style.setProperty("--y", String((this.texels.flip(this.y) + 0.5) / rows));
    const index = this.texels.index(this.x, this.y);
    const channels = layout.white.length;
    for (const { element, values, paint } of this.figures) {
      const texel =
        index === undefined ? [] : values?.subarray(index * channels, (index + 1) * channels);
      const shown = Array.from(texel ?? [], layout.type === "float" ? showFloat : String);
      this.say("output", shown.length > 0 ? `(${shown.join(", ")})` : "", element);
      const loupe = element.querySelector(".loupe canvas");
      if (!(loupe instanceof HTMLCanvasElement)) continue;
      draw(loupe, [LOUPE, LOUPE], paint, (column, row) =>
        this.texels.index(...this.underLoupe(column, row)),
      );
    }
  }

  /**
   * The texel at a column and row of the magnifier.
   * @param {number} column
   * @param {number} row
   * @returns {[number, number]}
   */
  underLoupe(column, row) {
    const half = (LOUPE - 1) / 2;
    return [this.x + column - half, this.texels.flip(this.texels.flip(this.y) + row - half)];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  pin(x, y) {
    this.input("pin").checked = true;
    this.moveTo(x, y);
  }

  /**
   * Goes to the next wrong texel or the previous one, and round at the ends.
   * @param {boolean} forwards
   */
  goToWrong(forwards) {
    const { wrong, width } = this.texels;
    const here = this.y * width + this.x;
    const found = forwards
      ? (wrong.find((other) => other > here) ?? wrong.at(0))
      : (wrong.findLast((other) => other < here) ?? wrong.at(-1));
    if (found !== undefined) this.pin(found % width, Math.floor(found / width));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    if (event.key in ARROWS) {
      const [right, down] = ARROWS[event.key];
      this.pin(this.x + right, this.texels.flip(this.texels.flip(this.y) + down));
    } else if (key === "n" || key === "p") this.goToWrong(key === "n");
    else if (key === "escape") this.input("pin").checked = false;
    else return;
    event.preventDefault();
  }

  listen() {
    const { width, rows } = this.texels;
    /** @type {(event: PointerEvent) => [number, number]} */
    const inPicture = (event) => {
      const [column, row] = cellAt(event, width, rows);
      return [column, this.texels.flip(row)];
    };
    for (const frame of this.all(".frame")) {
      frame.onpointermove = (event) => {
        if (!this.input("pin").checked) this.moveTo(...inPicture(event));
      };
      // A touch that scrolls the page ends in `pointercancel`, and so picks nothing.
      frame.onpointerup = (event) => this.pin(...inPicture(event));
      frame.onkeydown = (event) => this.press(event);
    }
    // A finger is wider than a texel, so the last few are crossed in the magnifier.
    for (const loupe of this.all(".loupe canvas")) {
      loupe.onpointerup = (event) => this.pin(...this.underLoupe(...cellAt(event, LOUPE, LOUPE)));
    }
    for (const button of this.all(".next, .previous")) {
      button.onclick = () => this.goToWrong(button.matches(".next"));
    }
    for (const button of this.all(".fit")) button.onclick = () => this.fit();
    for (const input of this.all(".exposure, .opaque")) input.oninput = () => this.redraw();
    for (const slider of this.section.querySelectorAll(".wipe input")) {
      if (!(slider instanceof HTMLInputElement)) continue;
      slider.oninput = () => this.section.style.setProperty("--wipe", `${slider.value}%`);
    }
  }

  /** @param {string} selector */
  all(selector) {
    return /** @type {NodeListOf<HTMLElement>} */ (this.section.querySelectorAll(selector));
  }
}

/**
 * The cell under the pointer, if the element that listens is a grid.
 * @param {PointerEvent} event
 * @param {number} columns
 * @param {number} rows
 * @returns {[number, number]}
 */
function cellAt({ currentTarget, clientX, clientY }, columns, rows) {
  const box = /** @type {Element} */ (currentTarget).getBoundingClientRect();
  return [
    Math.floor(((clientX - box.left) / box.width) * columns),
    Math.floor(((clientY - box.top) / box.height) * rows),
  ];
}

/** @param {HTMLElement} section */
async function enhance(section) {
  /** @type {Layout} */
  const layout = JSON.parse(section.dataset.layout ?? "");
  const texels = new Texels(layout, await inflate(section.dataset.grades ?? ""));
  const look = { black: 0, gain: 1, opaque: false };
  const wipe = section.querySelector(".wipe .frame");
  /** @type {Figure[]} */
  const figures = [];
  for (const element of section.querySelectorAll("figure")) {
    if (element.matches(".wipe")) continue;
    const encoded = element.dataset.values;
    const values = encoded ? await readValues(encoded, layout) : undefined;
    // The difference follows the actual picture.
    const paint = values
      ? colourPainter(values, layout, look)
      : differencePainter(texels.grades, figures[figures.length - 1].paint);
    const canvases = [document.createElement("canvas")];
    element.querySelector("img")?.after(canvases[0]);
    if (values && wipe) canvases.push(wipe.appendChild(document.createElement("canvas")));
    figures.push({ element, values, paint, canvases });
  }
  const viewer = new Viewer(section, texels, look, figures);
  viewer.moveTo(layout.first % texels.width, Math.floor(layout.first / texels.width));
  viewer.redraw();
  viewer.listen();
  section.classList.add("drawn");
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
