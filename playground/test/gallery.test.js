import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { skip } from "../../tests/browser/chromium.mjs";
import { GALLERY } from "../src/gallery.js";
import { usePlayground } from "./playground.js";
import { underNode } from "./under-node.js";

const SMALL = {
  "mandelbrot.js": "48",
  "path-tracer.js": "24",
  "game-of-life.js": "32 life.png 20",
  "rule-110.js": "128",
  "n-bodies.js": "64",
  "gaussian-blur.js": "64",
  "fuzzy-match.js": "200",
};

const open = usePlayground();

test("the gallery draws and prints what node does, in split loops", { skip }, async (t) => {
  const playground = await open(t);
  const { page } = playground;
  await page.selectOption("#device", "cpu");
  for (const { file, title } of GALLERY) {
    await t.test(title, async () => {
      const { text, picture } = underNode(file, SMALL[file]);
      await playground.choose(title);
      await page.fill("#args", SMALL[file]);
      assert.equal(await playground.run(), text);
      if (picture) assert.deepEqual(await playground.picture(), picture);
      assert.ok((await page.locator("#loops .chip.cpu").count()) > 0);
    });
  }
});

test("an animation keeps its frames", { skip }, async (t) => {
  const playground = await open(t);
  await playground.choose("Game of Life");
  await playground.page.fill("#args", "32 life.png 20");
  await playground.run();
  await playground.page.press("#frame", "Home");
  assert.equal(await playground.text("#picture-facts"), "1 / 20 · 32 × 32");
  await playground.page.click("#play");
  await playground.page.waitForSelector("#picture-facts:has-text('20 / 20')");
});

test("the Mandelbrot set zooms where it is clicked, and past f32", { skip }, async (t) => {
  const playground = await open(t);
  const { page } = playground;
  await page.fill("#args", "48 set.png 0 0 4");
  await playground.run();
  const { width, height } = await page.locator("#canvas").boundingBox();
  await page.click("#canvas", { position: { x: width / 4, y: height / 4 } });
  await playground.settled();
  const view = (await page.inputValue("#args")).split(" ").slice(2);
  assert.deepEqual(
    view.map((it) => Number(it).toFixed(1)),
    ["-1.0", "0.7", "0.8"],
  );

  await playground.press("#zoom-deep");
  assert.match(await playground.text("#output"), /f32 could tell 1 of these 48 columns apart/);
  const { picture } = underNode("mandelbrot.js", await page.inputValue("#args"));
  assert.deepEqual(await playground.picture(), picture);
  assert.ok(new Set(picture.pixels).size > 100);

  await page.fill("#args", `8 "my set.png" 0 0 4`);
  await playground.run();
  await playground.press("#zoom-in");
  assert.equal(await page.inputValue("#args"), `8 "my set.png" 0 0 0.8`);
});

test("the blur takes the user's picture", { skip }, async (t) => {
  const playground = await open(t);
  const { page } = playground;
  await playground.choose("Blur");
  const notPicture = { name: "notes.png", mimeType: "image/png", buffer: Buffer.from("text") };
  await page.setInputFiles("#chosen", notPicture);
  await page.waitForSelector("#status:has-text('cannot decode notes.png')");

  const path = fileURLToPath(new URL("../../docs/pictures/path-tracer.png", import.meta.url));
  await page.setInputFiles("#chosen", path);
  await page.waitForSelector("#status[data-state=done]");
  const { picture } = underNode("gaussian-blur.js", `1 blurred.png ${path}`);
  assert.deepEqual(await playground.picture(), picture);

  await page.fill("#args", "1 blurred.png pictures/forgotten.png");
  assert.match(await playground.press("#run"), /Use "Choose a picture"/);
});
