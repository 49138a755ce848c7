// One page of a list that holds still. Its rows stay in place and up to date; new ones wait.

import { get } from "../api.js";
import { Feed } from "../feed.js";
import { inConflict, isOpen } from "./attempt.js";
import { search } from "./search.js";

const EVERY_MS = 3000;
// A row that has settled seldom changes again.
const SETTLED_EVERY_MS = 30_000;

/** Its `data` is the page as the daemon gives it now; `shown` is what the reader has. */
export class Rows extends Feed {
  shown;
  /** The cursor that follows the last row on show. */
  next;
  #readAt = new Map();

  constructor(filters, limit, after) {
    super(EVERY_MS, async () => this.#follow(await search(filters, limit, after)));
  }

  /** How many rows of the present page are not on show. */
  get waiting() {
    return this.data.payments.filter(({ attempt }) => !this.shown.has(attempt)).length;
  }

  catchUp(page = this.data) {
    this.shown = new Map(page.payments.map((row) => [row.attempt, row]));
    this.next = page.next;
    this.#readAt.clear();
  }

  async #follow(page) {
    if (!this.shown) this.catchUp(page);
    const { shown } = this;
    const listed = new Map(page.payments.map((row) => [row.attempt, row]));
    // One at a time, so that a browser's few connections stay free for the status. While the
    // journal is behind, each would wait for it.
    for (const [attempt, row] of shown) {
      shown.set(attempt, listed.get(attempt) ?? (page.current ? await this.#reread(row) : row));
    }
    return page;
  }

  async #reread(row) {
    const isFresh = Date.now() - this.#readAt.get(row.attempt) < SETTLED_EVERY_MS;
    if (isFresh && !isOpen(row) && !inConflict(row)) return row;
    try {
      const now = await get(`payments/${encodeURIComponent(row.attempt)}`);
      this.#readAt.set(row.attempt, Date.now());
      return now;
    } catch (failure) {
      // A success that no request explained is no longer listed once its attempt has been found.
      if (failure.status === 404) return row;
      throw failure;
    }
  }
}
