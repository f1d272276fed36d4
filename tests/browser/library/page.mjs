// Opens `plain.html`, which loads the library with no bundler, for the length of a suite.

import assert from "node:assert/strict";
import { after, afterEach, before } from "node:test";
import { fileURLToPath } from "node:url";
import { launch, serve } from "../chromium.mjs";

/** Gives ways to run a function in the page, and in the library's worker. */
export function usePage(options) {
  const complaints = [];
  let browser, server, page;
  before(async () => {
    server = await serve(fileURLToPath(new URL("../../..", import.meta.url)));
    browser = await launch(options);
    page = await browser.newPage();
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    await page.goto(`${server.url}tests/browser/library/plain.html`);
  });
  afterEach(() => assert.deepEqual(complaints.splice(0), []));
  after(async () => {
    await browser?.close();
    server?.close();
  });
  return {
    inPage: (fn, argument) => page.evaluate(fn, argument),
    inWorker: (fn) => page.workers().at(-1).evaluate(fn),
  };
}
