import { BloomwireError } from "bloomwire";

/** Text that cannot be read. The message says what to type instead. */
export class Unreadable extends Error {}

/** What `work` gives, or the refusal that it throws. Any other error is a bug, and passes on. */
export function attempt<T>(work: () => T): T | Unreadable | BloomwireError {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unreadable || error instanceof BloomwireError) return error;
    throw error;
  }
}

/** What `work` gives, unless it is refused. */
export function ifPossible<T>(work: () => T): T | undefined {
  const result = attempt(work);
  return result instanceof Error ? undefined : result;
}
