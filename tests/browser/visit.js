// @ts-check
// Opens a report, does one of the things in readers.js, and prints what it saw for tests/it/html to
// judge: `node visit.js FILE READER [ARGUMENT]`. Set CHROMIUM to a browser that is not on PATH, and
// SCREENSHOT to a file to get a picture of the page.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { contexts, readers } from "./readers.js";

const [file, reader, argument] = process.argv.slice(2);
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
  const viewport = { width: 1400, height: 1000 };
  const page = await browser.newPage({ viewport, offline: true, ...contexts[reader] });
  page.setDefaultTimeout(120_000);
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => {
    if (!request.url().startsWith(url)) problems.push(`requested ${request.url()}`);
  });
  page.on("dialog", (dialog) => dialog.dismiss().then(() => problems.push("a dialog opened")));
  await page.goto(url);
  const seen = await readers[reader](page, argument);
  if (process.env.SCREENSHOT) {
    await page.screenshot({ path: process.env.SCREENSHOT, fullPage: true });
  }
  console.log(JSON.stringify({ seen, problems }));
} finally {
  await browser.close();
}
