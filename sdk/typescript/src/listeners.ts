/** The callbacks subscribed to one thing. */

export class Listeners<T> {
  // Boxed, so that one function subscribed twice is two subscriptions.
  readonly #all = new Set<{ listener: (value: T) => void }>();

  get any(): boolean {
    return this.#all.size > 0;
  }

  /** Returns the function that unsubscribes, which then calls `removed`. */
  add(listener: (value: T) => void, removed: () => void): () => void {
    const entry = { listener };
    this.#all.add(entry);
    return () => {
      if (this.#all.delete(entry)) removed();
    };
  }

  /** Each runs on a stack of its own, so one that throws disturbs neither the others nor the SDK. */
  notify(value: T): void {
    for (const entry of this.#all) {
      queueMicrotask(() => {
        if (this.#all.has(entry)) entry.listener(value);
      });
    }
  }
}
