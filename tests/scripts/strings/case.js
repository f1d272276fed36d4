// Case mapping of every script that has a case, and of what stands around a sigma.
const blocks = [[0, 0x600], [0x10a0, 0x1100], [0x13a0, 0x1400], [0x1c80, 0x2200], [0x24b0, 0x24f0],
  [0x2c00, 0x2d30], [0xa640, 0xa800], [0xab50, 0xabc0], [0xd7fe, 0xd802], [0xfb00, 0xfb20],
  [0xff20, 0xff60], [0x10400, 0x105c0], [0x10c80, 0x10d90], [0x118a0, 0x118e0], [0x16e40, 0x16ee0],
  [0x1e900, 0x1e950], [0xe0000, 0xe0030]];
for (const [start, end] of process.argv[2] === "all" ? [[0, 0x110000]] : blocks) {
  let hash = 0;
  for (let point = start; point < end; point++) {
    const letter = String.fromCodePoint(point);
    const text = letter.toUpperCase() + `${letter}Σ a${letter}Σ${letter}`.toLowerCase();
    for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
  }
  console.log(start.toString(16), hash);
}
console.log("aßﬃΐ𐐨z".repeat(60).toUpperCase(), "İSTANBUL İİ".toLowerCase(), "ΟΔΟΣ. Σ Α'Σ'Α".toLowerCase());
