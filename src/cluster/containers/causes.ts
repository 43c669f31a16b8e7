/** A shell reports death by signal n as 128 + n. */
const EXIT = { illegalInstruction: 132, killed: 137 };
const SETTINGS = "(in Docker Desktop: Settings, Resources)";

export const MORE_MEMORY = `Give Docker more memory ${SETTINGS}`;
export const MORE_DISK = `See what Docker holds with docker system df, then free some or enlarge its disk ${SETTINGS}.`;

interface Signs {
  /** A container's logs, or the runtime's error. */
  text: string;
  exitCode?: number;
  outOfMemory?: boolean;
  architecture?: string;
}

/** What probably ended a container and what to do, as sentences. Empty when nothing points anywhere. */
export function likelyCause({ text, exitCode, outOfMemory, architecture }: Signs): string {
  const lessWork = `${MORE_MEMORY}, or use fewer --nodes or a smaller --scale.`;
  if (outOfMemory) return `It ran out of memory. ${lessWork}`;
  if (exitCode === EXIT.illegalInstruction || /SIGILL|Illegal instruction|not support.* AVX2/i.test(text)) {
    return architecture === "amd64"
      ? "The likely cause is a processor or virtual machine without AVX2, which this image needs. Use another machine, or name a build without AVX2 with --image."
      : "The likely cause is an instruction that this processor lacks. Try another version.";
  }
  if (/No space left on device|DiskLimitException|Free capacity left for meta dir/i.test(text)) {
    return `The likely cause is a full disk. ${MORE_DISK}`;
  }
  // Not a bare "OutOfMemoryError": start scripts print JVM options that hold the word.
  if (/java\.lang\.OutOfMemoryError|std::bad_alloc|Cannot allocate memory/.test(text)) {
    return `The likely cause is too little memory. ${lessWork}`;
  }
  if (exitCode === EXIT.killed) return `It was killed, by hand or for lack of memory. ${lessWork}`;
  if (/address pool/i.test(text)) return "Docker has too many networks. Remove ours with: layoutbench clean --kept";
  return "";
}
