import type { Viz } from "@viz-js/viz";

/** A library that did not load throws when it is asked for, so the page loses only that library's figures. */
export interface ChartLibraries {
  plot(): typeof import("./plot.ts");
  graphviz(): Viz;
}

function resultOf<T>(result: PromiseSettledResult<T>): () => T {
  return () => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  };
}

/** Call it before a run as well: Ctrl-C also ends tsx's compiler, and the report that follows could not load its charts. */
export async function loadChartLibraries({ graphs = false } = {}): Promise<ChartLibraries> {
  const [plot, graphviz] = await Promise.allSettled([
    import("./plot.ts"),
    graphs ? import("@viz-js/viz").then(({ instance }) => instance()) : Promise.reject(new Error("No graphs to draw.")),
  ]);
  return { plot: resultOf(plot), graphviz: resultOf(graphviz) };
}
