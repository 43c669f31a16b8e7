const MAX_STEPS = 20;
const MAX_LENGTH = 300;

/** `[3: k, INT, false]` becomes `3: k`, and `f[(x); args: …]` becomes `f(x)`. */
const withoutTypes = (expression: string) =>
  expression
    .replace(/\[(\d+: [^[\]]{1,300}?), [A-Za-z]\w*(?:[(<][^[\]]{0,300})?, (?:true|false)\]/g, "$1")
    .replace(/; args: [^[\]]{0,1000}\]/g, "")
    .replace(/(?<=\w)\[\(/g, "(");

/**
 * Turns a printed expression into a key. StarRocks computes a key such as a cast in a Project below the join, and
 * the join names only the slot, `14: cast`. So each slot that `plan` computes is replaced by its expression.
 */
export function slotResolver(plan = ""): (expression: string) => string {
  const computed = new Map<string, string>();
  for (const [, verbose, plain, expression = ""] of plan.matchAll(/^[| ]*(?:(\d+) <-> |<slot (\d+)> : )(.+)/gm)) {
    const slot = verbose ?? plain ?? "";
    const text = expression.trim();
    const isItself = text.startsWith(`${slot}: `) || text.startsWith(`[${slot}: `);
    if (!isItself && !computed.has(slot)) computed.set(slot, text);
  }

  const resolved = new Map<string, string | undefined>();
  function expansion(slot: string, steps: number): string | undefined {
    const expression = computed.get(slot);
    if (expression !== undefined && !resolved.has(slot) && steps < MAX_STEPS) {
      resolved.set(slot, undefined);
      const text = resolve(expression, steps + 1);
      if (text.length <= MAX_LENGTH) resolved.set(slot, text);
    }
    return resolved.get(slot);
  }
  function resolve(expression: string, steps: number): string {
    return withoutTypes(expression).replace(
      /'[^']*'|\b(\d+): (\w*)(\(?)/g,
      (literal, slot: string | undefined, name: string, call: string) => {
        if (slot === undefined) return literal;
        return (name && !call ? expansion(slot, steps) : undefined) ?? name + call;
      },
    );
  }
  return (expression) => resolve(expression, 0);
}
