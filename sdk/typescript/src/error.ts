/** The one error that calls fail with. */

import type { ErrorCode, ErrorReply } from "./types.js";

export class MusterError extends Error {
  override readonly name = "MusterError";
  /**
   * The server's `error_code`, which a newer server may add to; `network` if no reply came;
   * `unexpected_reply` if something other than Muster answered.
   */
  readonly code: ErrorCode | "network" | "unexpected_reply" | (string & {});
  /** The HTTP status, or 0 if no reply came. */
  readonly status: number;
  /** The field at fault, if there is one. */
  readonly field: string | undefined;
  /** What a program needs to go on, such as `session_id`. */
  readonly details: Readonly<Record<string, unknown>>;
  readonly requestId: string | undefined;
  readonly retryAfterSecs: number | undefined;

  /** @internal */
  constructor(code: string, status: number, desc: string, more: More = {}) {
    super(desc, "cause" in more ? { cause: more.cause } : {});
    this.code = code;
    this.status = status;
    this.field = more.field ?? undefined;
    this.details = more.details ?? {};
    this.requestId = more.request_id;
    this.retryAfterSecs = more.retryAfterSecs;
  }

  /** Whether the same call may succeed later. A write that fails this way may have taken effect. */
  get transient(): boolean {
    return [0, 408, 429].includes(this.status) || this.status >= 500;
  }
}

type More = Partial<ErrorReply> & { retryAfterSecs?: number; cause?: unknown };

/** Whether Muster itself said no. Anything else is a reason for background work to try again. */
export function isRefusal(error: unknown): error is MusterError {
  return error instanceof MusterError && !error.transient && error.status !== 401 && error.code !== "unexpected_reply";
}

export function retryAfterMs(error: unknown): number {
  return error instanceof MusterError ? (error.retryAfterSecs ?? 0) * 1000 : 0;
}
