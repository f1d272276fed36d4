// Drives the built playground as a user does.

import assert from "node:assert/strict";
import { after, before } from "node:test";
import { fileURLToPath } from "node:url";
import { launch, serve, skip } from "../../tests/browser/chromium.mjs";

const PATIENCE_MS = 60_000;

class Playground {
  constructor(page) {
    this.page = page;
  }

  /** The same page in a second tab of this profile. */
  async newTab() {
    const tab = new Playground(await this.page.context().newPage());
    await tab.page.goto(this.page.url());
    return tab;
  }

  text(selector) {
    return this.page.locator(selector).textContent();
  }

  choose(title) {
    return this.page.locator("#gallery button", { hasText: title }).click();
  }

  async write(script) {
    await this.page.locator("#editor .cm-content").focus();
    await this.page.keyboard.press("Control+A");
    await this.page.keyboard.insertText(script);
  }

  /** Gives the status bar's text. */
  async settled() {
    await this.page.waitForSelector("#status:not([data-state=busy])");
    return this.text("#status");
  }

  async press(button, script) {
    if (script !== undefined) await this.write(script);
    await this.page.click(button);
    return this.settled();
  }

  /** Fails unless the script succeeds, and gives what it printed. */
  async run(script) {
    assert.match(await this.press("#run", script), /^Finished/, await this.text("#output"));
    return this.text("#output");
  }

  /** The last frame, as it is on the canvas. */
  async picture() {
    if (await this.page.isVisible("#frame")) await this.page.press("#frame", "End");
    const [width, height, rgb] = await this.page.$eval("#canvas", (canvas) => {
      const { width, height } = canvas;
      const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
      return [width, height, new Uint8Array(data.filter((_, i) => i % 4 !== 3)).toBase64()];
    });
    return { width, height, pixels: new Uint8ClampedArray(Buffer.from(rgb, "base64")) };
  }
}

/** Gives a function that opens the playground in a new profile, for the length of one test. */
export function usePlayground(options) {
  let browser, site;
  before(async () => {
    if (skip) return;
    // Serving the folder above it shows that it works from a sub-path.
    site = await serve(fileURLToPath(new URL("..", import.meta.url)));
    browser = await launch(options);
  });
  after(async () => {
    await browser?.close();
    site?.close();
  });
  return async (test, { link, ...profile } = {}) => {
    const context = await browser.newContext(profile);
    const page = await context.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    page.setDefaultTimeout(PATIENCE_MS);
    test.after(async () => {
      await context.close();
      assert.deepEqual(errors, []);
    });
    await page.goto(link ?? `${site.url}dist/`);
    const playground = new Playground(page);
    await playground.settled();
    return playground;
  };
}
