import { expect } from 'vitest';

/** Chooses the last step in sight whose row has this text. */
export async function pick(page, text) {
  const row = page.getByRole('option').filter({ hasText: text }).last();
  await row.click();
  await expect.poll(() => row.getAttribute('aria-selected')).toBe('true');
}

export function selectedIn(page) {
  return page.getByRole('option', { selected: true }).textContent();
}

/** The colour that a picture has under the middle of a mark, or else at its own middle, as 0xRRGGBB. */
export function colourOf(image, mark = 'img') {
  return image.evaluate((picture, selector) => {
    const [shown, spot] = [picture, picture.parentNode.querySelector(selector)].map((each) =>
      each.getBoundingClientRect(),
    );
    const scale = picture.naturalWidth / shown.width;
    const canvas = new OffscreenCanvas(1, 1).getContext('2d');
    const [x, y] = [spot.x + spot.width / 2 - shown.x, spot.y + spot.height / 2 - shown.y];
    canvas.drawImage(picture, -Math.floor(x * scale), -Math.floor(y * scale));
    const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
    return (red << 16) | (green << 8) | blue;
  }, mark);
}

/** The frame on the stage, once it is that of the selected step. */
export function frameIn(page) {
  return page.locator('.picture[aria-busy="false"] img');
}
