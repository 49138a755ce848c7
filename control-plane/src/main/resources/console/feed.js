// One kind of data, polled. It keeps the last good answer, and knows how old that is.

const GRACE_MS = 4000;

export class Feed {
  data;
  problem;
  #everyMs;
  #load;
  #askedAt = -Infinity;
  #dataAskedAt = -Infinity;
  #loadedAt = Date.now();
  #loading = false;

  /** `load` is given the last data and its age, and returns the new data. */
  constructor(everyMs, load) {
    this.#everyMs = everyMs;
    this.#load = load;
  }

  /** Makes it due now, as after a change. */
  expire() {
    this.#askedAt = -Infinity;
  }

  /** Whether the data was asked for after this reading of `performance.now()`. */
  isNewerThan(moment) {
    return this.#dataAskedAt > moment;
  }

  get ageMs() {
    return Date.now() - this.#loadedAt;
  }

  get isStale() {
    return this.problem !== undefined || this.ageMs > this.#everyMs + GRACE_MS;
  }

  get isDue() {
    return !this.#loading && performance.now() - this.#askedAt >= this.#everyMs;
  }

  async refresh() {
    this.#loading = true;
    const askedAt = performance.now();
    this.#askedAt = askedAt;
    try {
      this.data = await this.#load(this.data, this.ageMs);
      this.#dataAskedAt = askedAt;
      this.#loadedAt = Date.now();
      this.problem = undefined;
    } catch (problem) {
      this.problem = problem;
    }
    this.#loading = false;
  }
}
