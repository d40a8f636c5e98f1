// Usage: node scripts/screenshots.js FOLDER
// Saves the whole page in each size and scheme, and calculator.png, which is the one in docs.

import { join } from "node:path";

import { DESKTOP, launch, PAGE, PHONE } from "./browser.js";

const browser = await launch();
const page = await browser.newPage();
await page.goto(PAGE);
const save = (name, options) => page.screenshot({ path: join(process.argv[2], `${name}.png`), fullPage: true, ...options });

for (const [device, size] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
  await page.setViewportSize(size);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await save(`${device}-${colorScheme}`);
  }
}
const { y, height } = await page.locator(".answers").boundingBox();
await save("calculator", { clip: { x: 0, y: 0, width: DESKTOP.width, height: y + height + 16 } });
await browser.close();
