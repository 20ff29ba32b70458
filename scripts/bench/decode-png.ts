import { crc32, inflateSync } from 'node:zlib';

export interface Decoded {
  width: number;
  height: number;
  /** A pixel as 0xRRGGBB. */
  at(x: number, y: number): number;
}

const SIGNATURE = '\x89PNG\r\n\x1a\n';
const RGBA = 6;

/** Reads an 8-bit RGB or RGBA PNG, and checks every checksum. It shares no code with the encoder. */
export function decodePng(bytes: Uint8Array): Decoded {
  const png = Buffer.from(bytes);
  if (png.toString('latin1', 0, 8) !== SIGNATURE) throw new Error('This is not a PNG.');
  const data: Buffer[] = [];
  for (let start = 8; start < png.length; ) {
    const end = start + 8 + png.readUInt32BE(start);
    if (png.readUInt32BE(end) !== crc32(png.subarray(start + 4, end))) throw new Error('A chunk is corrupt.');
    if (png.toString('latin1', start + 4, start + 8) === 'IDAT') data.push(png.subarray(start + 8, end));
    start = end + 4;
  }
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  const depth = png.readUInt8(25) === RGBA ? 4 : 3;
  const stride = 1 + width * depth;
  const lines = inflateSync(Buffer.concat(data));
  if (lines.length !== stride * height) throw new Error('The pixels do not fill the image.');
  for (let start = 0; start < lines.length; start += stride) {
    const filter = lines.readUInt8(start);
    for (let at = start + 1; filter !== 0 && at < start + stride; at++) {
      const [left, corner] = at - start > depth ? [lines[at - depth], lines[at - depth - stride]] : [];
      lines[at] = lines.readUInt8(at) + predict(filter, left, lines[at - stride], corner);
    }
  }
  return { width, height, at: (x, y) => lines.readUIntBE(y * stride + 1 + x * depth, 3) };
}

function predict(filter: number, left = 0, above = 0, corner = 0): number {
  if (filter === 1) return left;
  if (filter === 2) return above;
  if (filter === 3) return (left + above) >> 1;
  const miss = (neighbour: number): number => Math.abs(left + above - corner - neighbour);
  if (miss(left) <= miss(above) && miss(left) <= miss(corner)) return left;
  return miss(above) <= miss(corner) ? above : corner;
}
