// @ts-check
// Uses a report as a reader would, and prints what it saw for tests/it/html.rs to judge.
// Set CHROMIUM to a browser that is not on PATH, and SCREENSHOT to a file to get a picture of the page.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  // Chromium does not start as root with its sandbox.
  chromiumSandbox: process.getuid?.() !== 0,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
  ],
});
try {
  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 }, offline: true });
  const url = pathToFileURL(process.argv[2]).href;
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on(
    "request",
    (request) => request.url() !== url && problems.push(`requested ${request.url()}`),
  );
  page.on("dialog", (dialog) => dialog.dismiss().then(() => problems.push("a dialog opened")));
  await page.goto(url);

  /** @param {import("playwright-core").Locator} pictures */
  const readouts = async (pictures) => {
    await pictures.scrollIntoViewIfNeeded();
    await pictures.locator(".position").waitFor();
    return pictures.locator("output").allTextContents();
  };
  const [colours, floats] = await page.locator(".pictures").all();
  const atFirst = await readouts(colours);
  const magnified = await colours
    .locator("canvas")
    .evaluateAll((/** @type {HTMLCanvasElement[]} */ loupes) =>
      loupes.map((loupe) => [
        ...(loupe.getContext("2d")?.getImageData(loupe.width / 2, loupe.height / 2, 1, 1).data ??
          []),
      ]),
    );
  const actual = colours.locator(".actual img");
  await actual.click({ position: { x: ((await actual.boundingBox())?.width ?? 0) - 3, y: 3 } });
  const atTopRight = await readouts(colours);
  await page.keyboard.press("ArrowDown");
  const afterArrow = await readouts(colours);
  await colours.getByRole("slider").fill("25");
  const seen = {
    cases: await page
      .locator(".case")
      .evaluateAll((cases) =>
        cases.map((one) => [one.querySelector(".name")?.textContent, one.hasAttribute("open")]),
      ),
    line: (await page.locator(".finding .concerned").textContent())?.trim(),
    wipe: await colours
      .locator(".wipe img + img")
      .evaluate((top) => getComputedStyle(top).clipPath),
    floats: await readouts(floats),
  };
  if (process.env.SCREENSHOT)
    await page.screenshot({ path: process.env.SCREENSHOT, fullPage: true });
  console.log(JSON.stringify({ ...seen, atFirst, magnified, atTopRight, afterArrow, problems }));
} finally {
  await browser.close();
}
