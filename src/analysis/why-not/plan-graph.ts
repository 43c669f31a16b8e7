import { type Exchange, type Join, type Operator, type Scan, SHUFFLE_KINDS } from "../../engines/facts.ts";

/** One input of a join or aggregate. */
export interface OperatorInput {
  /** The shuffle that brought its rows, if one did. */
  shuffle: Exchange | undefined;
  /** The scans whose stored distribution the rows still had before that: those not behind a further exchange. */
  scans: Scan[];
  /** Whether those rows were aggregated on their way from the scans. */
  grouped: boolean;
  /** Whether they were neither aggregated nor joined. */
  scanOnly: boolean;
  /** The conditions of the inner joins on that way. */
  equalities: Join["keys"];
}

export class PlanGraph {
  readonly #byId: Map<string, Operator>;

  constructor(operators: readonly Operator[]) {
    this.#byId = new Map(operators.map((operator) => [operator.id, operator]));
  }

  #inputs({ inputs }: Operator): Operator[] {
    return inputs.flatMap((id) => this.#byId.get(id) ?? []);
  }

  /** The operators under `start`, as far as `passes` lets the walk go. A set visits each once, whatever the evidence holds. */
  #under(start: Operator, passes: (operator: Operator) => boolean): Operator[] {
    const reached = new Set([start]);
    for (const operator of reached)
      if (passes(operator)) for (const input of this.#inputs(operator)) reached.add(input);
    return [...reached];
  }

  sides(operator: Operator): OperatorInput[] {
    return this.#inputs(operator).map((input) => {
      // Down through what only carries rows. An adaptive planner may shuffle a side and then broadcast it.
      const carriers = new Set([input]);
      let [root, shuffle]: [Operator, Exchange | undefined] = [input, undefined];
      for (const carrier of carriers) {
        root = carrier;
        if (carrier.kind === "exchange" && SHUFFLE_KINDS.includes(carrier.distribution)) shuffle = carrier;
        const [next] = this.#inputs(carrier);
        if (!shuffle && next && (carrier.kind === "other" || carrier.kind === "exchange")) carriers.add(next);
      }
      const below = this.#under(root, (each) => each === root || each.kind !== "exchange");
      const scans = below.filter((each) => each.kind === "scan");
      const equalities = below.flatMap((each) => (each.kind === "join" && each.type === "inner" ? each.keys : []));
      const grouped = below.some(({ kind }) => kind === "aggregate");
      return { shuffle, scans, grouped, scanOnly: !grouped && !below.some(({ kind }) => kind === "join"), equalities };
    });
  }
}
