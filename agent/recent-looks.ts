const KEPT = 16;

/**
 * The answers to the last looks at a screen, for a caller whose link was cut. A look can use news up, such as
 * what a snapshot had not yet reported, so a second look would not tell the same.
 */
export class RecentLooks {
  readonly #answers = new Map<string, Promise<unknown>>();

  once(key: string, look: () => Promise<unknown>): Promise<unknown> {
    const answer = this.#answers.get(key) ?? look();
    this.#answers.set(key, answer);
    const [oldest] = this.#answers.keys();
    if (oldest !== undefined && this.#answers.size > KEPT) this.#answers.delete(oldest);
    return answer;
  }
}
