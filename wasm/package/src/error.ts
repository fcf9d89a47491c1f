import type { Diagnostic, ErrorCode, ErrorData } from "./model.js";

/** What every function of the package throws. */
export class CharthouseError extends Error implements ErrorData {
  override readonly name = "CharthouseError";
  readonly code: ErrorCode;
  /** Whether the same call may succeed later. */
  readonly retryable: boolean;
  /** The places in the chart or the values that are at fault. */
  readonly diagnostics: Diagnostic[];

  constructor(data: Pick<ErrorData, "code" | "message"> & Partial<ErrorData>, options?: { cause?: unknown }) {
    super(data.message, options);
    this.code = data.code;
    this.retryable = data.retryable ?? false;
    this.diagnostics = data.diagnostics ?? [];
  }

  toJSON(): ErrorData {
    return { code: this.code, message: this.message, retryable: this.retryable, diagnostics: this.diagnostics };
  }
}

/** @internal */
export function invalidRequest(message: string): CharthouseError {
  return new CharthouseError({ code: "invalid_request", message });
}

/** @internal */
export function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}

/** @internal */
export function ioError(what: string, cause: unknown): CharthouseError {
  return new CharthouseError({ code: "io", message: `cannot read ${what}: ${messageOf(cause)}` }, { cause });
}
