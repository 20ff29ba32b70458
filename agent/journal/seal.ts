import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { pack, unpack } from '../../shared/link/message.ts';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * All that the journal keeps of a call is derived from the call's key, which is itself kept nowhere. So
 * its file gives away neither what was typed nor what was read, not even to someone who guesses.
 */
export class Seal {
  /** The name that the call goes by in the journal. */
  readonly id: string;

  constructor(private readonly key: string) {
    this.id = this.#derive('id').toString('base64url', 0, 16);
  }

  fingerprint(request: unknown): string {
    return this.#derive(pack(request)).toString('base64url', 0, 16);
  }

  close(value: unknown): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#derive('outcome'), nonce);
    return Buffer.concat([nonce, cipher.update(pack(value)), cipher.final(), cipher.getAuthTag()]);
  }

  open(sealed: Buffer): unknown {
    const decipher = createDecipheriv(CIPHER, this.#derive('outcome'), sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return unpack(
      Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]),
    );
  }

  #derive(purpose: string | Buffer): Buffer {
    return createHmac('sha256', this.key).update(purpose).digest();
  }
}
