import { z } from "zod";

const count = z.number().optional();
const words = z.string().optional();
const replySchema = z.object({
  Status: words,
  Message: words,
  ExistingJobStatus: words,
  NumberLoadedRows: count,
  NumberFilteredRows: count,
  ErrorURL: words,
  TxnId: count,
  // An FE's refusal.
  msg: words,
  data: z.unknown().optional(),
});

export type LoadReply =
  /** `visible` is false while the rows cannot be read yet. */
  | { outcome: "committed"; rows: number | null; filtered: number; visible: boolean; errorUrl?: string }
  /** An earlier request with this label went through. */
  | { outcome: "committedEarlier" }
  /** The label is taken by a load that may yet go through or fail. */
  | { outcome: "unknown" }
  | { outcome: "failed"; message: string; errorUrl?: string; fromBackEnd: boolean }
  | { outcome: "unreadable" };

function parse(body: string) {
  try {
    return replySchema.parse(JSON.parse(body));
  } catch {
    return undefined;
  }
}

/** Failures come with HTTP 200, and may count rows as loaded, so only `Status` tells. */
export function readLoadReply(body: string): LoadReply {
  const reply = parse(body);
  const detail = typeof reply?.data === "string" ? ` ${reply.data}` : "";
  const message = reply?.Message ?? (reply?.msg && reply.msg + detail) ?? reply?.Status;
  if (!reply || message === undefined) return { outcome: "unreadable" };
  const { Status: status, ErrorURL: errorUrl } = reply;
  if (status === "Success" || status === "Publish Timeout") {
    const [rows, filtered] = [reply.NumberLoadedRows ?? null, reply.NumberFilteredRows ?? 0];
    return { outcome: "committed", rows, filtered, visible: status === "Success", errorUrl };
  }
  if (status === "Label Already Exists" || message.includes("has already been used")) {
    return { outcome: reply.ExistingJobStatus === "FINISHED" ? "committedEarlier" : "unknown" };
  }
  return { outcome: "failed", message, errorUrl, fromBackEnd: reply.TxnId !== undefined };
}
