/** A map that forgets what was used longest ago, for values that can be made again. */
export class Recent<Value> {
  readonly #values = new Map<string, Value>();

  constructor(private readonly most = 10_000) {}

  get(key: string): Value | undefined {
    const value = this.#values.get(key);
    return value === undefined ? undefined : this.set(key, value);
  }

  set(key: string, value: Value): Value {
    this.#values.delete(key);
    this.#values.set(key, value);
    const [oldest] = this.#values.keys();
    if (oldest !== undefined && this.#values.size > this.most) this.#values.delete(oldest);
    return value;
  }

  values(): Value[] {
    return [...this.#values.values()];
  }

  delete(key: string): void {
    this.#values.delete(key);
  }
}
