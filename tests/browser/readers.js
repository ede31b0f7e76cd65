// @ts-check
// Ways of using a report. Each gives back what it saw, and judges nothing.

/** @import { BrowserContextOptions, Locator, Page } from "playwright-core" */

/** @param {Page} page */
const listed = (page) => page.locator(".case:not([hidden]) .name").allTextContents();

/** @param {Locator} parts */
const texts = async (parts) =>
  (await parts.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());

/**
 * A set of pictures, once the script has drawn it.
 * @param {Page} page
 */
async function pictures(page, number = 0) {
  const section = page.locator(".pictures").nth(number);
  await section.scrollIntoViewIfNeeded();
  await section.and(page.locator(".drawn")).waitFor();
  return section;
}

/**
 * The magnifier's position, and then the values beneath the pictures.
 * @param {Locator} section
 */
const readout = (section) =>
  texts(section.locator(".position, :is(.expected, .actual) .loupe output"));

/**
 * The colours of a canvas at columns and rows.
 * @param {Locator} canvas
 * @param {number[][]} places
 */
const colours = (canvas, places) =>
  canvas.evaluate(
    (/** @type {HTMLCanvasElement} */ drawn, all) =>
      all.map(([x, y]) => [...(drawn.getContext("2d")?.getImageData(x, y, 1, 1).data ?? [])]),
    places,
  );

/**
 * A place in an element, given as fractions of its size.
 * @param {Locator} element
 * @param {number} across
 * @param {number} down
 */
async function within(element, across, down) {
  const box = await element.boundingBox();
  return { position: { x: (box?.width ?? 0) * across, y: (box?.height ?? 0) * down } };
}

/**
 * The box that an outline takes, in texels of the picture.
 * @param {Locator} path
 */
const extent = (path) =>
  path.evaluate((/** @type {SVGPathElement} */ drawn) => {
    const { x, y, width, height } = drawn.getBBox();
    return [x, y, width, height];
  });

/** @type {Record<string, BrowserContextOptions>} */
export const contexts = {
  phone: { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true },
  withoutScript: { javaScriptEnabled: false },
};

/** @type {Record<string, (page: Page, argument: string) => Promise<unknown>>} */
export const readers = {
  /** The text of whatever each of some selectors finds. */
  async read(page, selectors) {
    /** @type {string[]} */
    const all = JSON.parse(selectors);
    return Promise.all(all.map((selector) => texts(page.locator(selector))));
  },

  async skim(page) {
    const badges = page.locator("summary .status");
    const backgrounds = await badges.evaluateAll((all) =>
      all.map((badge) => getComputedStyle(badge).backgroundColor),
    );
    return {
      title: await page.title(),
      date: Date.parse((await page.locator("time").getAttribute("datetime")) ?? "") / 1000,
      driver: await texts(page.locator("header .driver")),
      names: await listed(page),
      unfolded: await page.locator(".case[open] .name").allTextContents(),
      badges: await texts(badges),
      colours: new Set(backgrounds).size,
    };
  },

  async filter(page) {
    const showAll = async () => {
      await page.getByRole("button", { name: "Show all" }).click();
      await page.locator(".case[hidden]").first().waitFor({ state: "detached" });
    };
    await page.getByRole("searchbox").fill("OUTSIDE `colours`");
    const byMessage = await listed(page);
    await page.getByRole("searchbox").fill("known");
    const byName = await listed(page);
    await showAll();
    await page.getByLabel("failed as known").check();
    await page.getByRole("checkbox", { name: "skipped" }).check();
    const byStatus = await listed(page);
    const count = await page.getByRole("status").first().textContent();
    await showAll();
    await page.getByLabel("Finding").selectOption("clamped-store");
    return { byMessage, byName, byStatus, count, byFinding: await listed(page) };
  },

  /** Follows the link of one case, in a fresh page and then past a filter that hides it. */
  async link(page, name) {
    const entry = page.locator(".case", { has: page.getByText(name, { exact: true }) });
    const unfoldedAtFirst = await page.locator(".case[open]").count();
    await entry.getByRole("link").click();
    const url = page.url();
    const state = async () => {
      await entry.and(page.locator("[open]:not([hidden])")).waitFor();
      const box = await entry.boundingBox();
      return box !== null && box.y > -1 && box.y < 1000;
    };
    await page.goto("about:blank");
    await page.goto(url);
    const isInView = await state();
    await page.goto(url.replace(/#.*/, "#"));
    await page.getByRole("searchbox").fill("many/1234");
    const found = await listed(page);
    await page.goto(url);
    const drawn = await page.locator(".drawn").count();
    const address = new URL(url).hash;
    return { unfoldedAtFirst, address, isInView, found, pastFilter: await state(), drawn };
  },

  async point(page) {
    const section = await pictures(page);
    const [frame, loupes] = [section.locator(".actual .frame"), section.locator(".loupe canvas")];
    const atFirst = await readout(section);
    const magnified = [];
    for (const loupe of await loupes.all()) magnified.push(...(await colours(loupe, [[7, 7]])));
    await frame.hover(await within(frame, 0.01, 0.99));
    const hovered = await readout(section);
    await frame.click(await within(frame, 0.99, 0.01));
    await frame.hover(await within(frame, 0.01, 0.99));
    const pinned = await readout(section);
    await page.keyboard.press("ArrowDown");
    const afterArrow = await readout(section);
    await page.keyboard.press("Escape");
    await frame.hover(await within(frame, 0.01, 0.01));
    const unpinned = await readout(section);
    await section.getByRole("slider", { name: "gives way" }).fill("25");
    const top = section.locator(".wipe canvas + canvas");
    const wipe = await top.evaluate((canvas) => getComputedStyle(canvas).clipPath);
    const floats = await readout(await pictures(page, 1));
    return { atFirst, magnified, hovered, pinned, afterArrow, unpinned, wipe, floats };
  },

  /** What each set of pictures starts on. */
  async starts(page) {
    const seen = [];
    for (let number = 0; number < (await page.locator(".pictures").count()); number++) {
      const section = await pictures(page, number);
      const above = await texts(section.locator("h3 + p, figcaption"));
      seen.push([...above, ...(await readout(section))]);
    }
    return seen;
  },

  /** The top row's first texels, before and after the exposure is changed. */
  async expose(page) {
    const section = await pictures(page);
    const row = [0, 1, 2, 3].map((x) => [x, 0]);
    const actual = section.locator(".actual .frame canvas");
    const atFirst = await colours(actual, row);
    const difference = await colours(section.locator(".difference .frame canvas"), row);
    await section.getByLabel("Exposure").fill("-2");
    const darker = await colours(actual, row);
    await section.getByRole("button", { name: "Fit" }).click();
    return {
      readout: await readout(section),
      atFirst,
      difference,
      darker,
      fitted: await colours(actual, row),
      range: await section.locator(".range").textContent(),
      nan: await extent(section.locator(".actual path.nan")),
      infinite: await extent(section.locator(".actual path.infinite")),
    };
  },

  async stepThrough(page) {
    const section = await pictures(page);
    const seen = [await readout(section)];
    for (const name of ["Next", "Next", "Next", "Previous"]) {
      await section.getByRole("button", { name }).click();
      seen.push(await readout(section));
    }
    const frame = section.locator(".actual .frame");
    await frame.click(await within(frame, 0.25, 0.25));
    const elsewhere = (await readout(section))[0].replace(/.*: /, "");
    return { seen, elsewhere, outline: await extent(section.locator(".actual path.wrong")) };
  },

  /** Tabs from the top of the page to the last actual picture, which is not yet drawn. */
  async keyboard(page) {
    await page.setViewportSize({ width: 1400, height: 300 });
    const reached = [];
    for (let presses = 0; presses < 60 && reached.at(-1) !== "actual heights"; presses++) {
      await page.keyboard.press("Tab");
      const label = await page.evaluate(() => document.querySelector(".frame:focus")?.ariaLabel);
      if (label) reached.push(label);
    }
    const section = await pictures(page, 1);
    await page.keyboard.press("n");
    await page.keyboard.press("ArrowUp");
    return { reached, at: (await readout(section))[0] };
  },

  async phone(page) {
    const section = await pictures(page);
    const frame = section.locator(".actual .frame");
    await frame.tap(await within(frame, 0.53, 0.06));
    const tapped = (await readout(section))[0];
    const loupe = section.locator(".actual .loupe canvas");
    await loupe.tap(await within(loupe, 9.5 / 15, 8.5 / 15));
    const overflowing = await page
      .locator("body, body :is(pre, p, h3, li, summary, figure)")
      .evaluateAll((all) =>
        all
          .filter((part) => part.scrollWidth > part.clientWidth + 1 && !part.matches("figure"))
          .concat(all.filter((part) => part.getBoundingClientRect().right > 360))
          .map((part) => part.outerHTML.slice(0, 80)),
      );
    const broken = await page
      .locator("summary :is(.status, .code)")
      .evaluateAll((all) => all.filter((part) => part.getClientRects().length > 1).length);
    return { tapped, inLoupe: (await readout(section))[0], overflowing, broken };
  },

  async withoutScript(page) {
    const count = (/** @type {string} */ selector) => page.locator(`${selector}:visible`).count();
    return { pictures: await count("img"), controls: await count(":is(button, input)") };
  },
};
