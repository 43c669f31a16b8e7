import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import hive from "hive-driver";
import type { OperationHandle, SessionHandle, Status } from "hive-driver/dist/hive/Types/index.js";
import { unlessAborted } from "../../cluster/waiting.ts";
import type { Row } from "../../common/table.ts";
import { resultMeter, TooManyRows } from "../engine.ts";
import type { ThriftConnections } from "./thrift-connections.ts";
import { decodeRows, type ThriftColumn } from "./thrift-values.ts";

const {
  TOperationState: State,
  TProtocolVersion,
  TStatusCode,
  TFetchOrientation,
  TGetInfoType,
} = hive.thrift.TCLIService_types;
const UNFINISHED = [State.INITIALIZED_STATE, State.PENDING_STATE, State.RUNNING_STATE];
/** The client parses a reply again each time more of it arrives, so large replies are slow. */
const FETCH_ROWS = 2000;
/** So that a frozen server cannot hold up an abort. */
const CANCEL_WAIT_MS = 3000;

/** An error that Spark sent. */
export class SparkError extends Error {}

/** Spark's own words, without Java's class names, the stack trace and the plan that it appends. */
function sparkError(message = "Spark gave no reason."): Error {
  const [text = message] = message.split(/\n\s+at |;\n(?=['A-Z])|\n+Driver stacktrace:/);
  return new SparkError(
    text.replace(/^(Error running query: |(?:\[\S+\] )?(?:[a-z]\w*\.)+\w+(Exception|Error): )+/, "").trim(),
  );
}

/** A Spark session, with its own settings, current database and temporary views. */
export class ThriftSession {
  readonly #connections: ThriftConnections;
  readonly #sessionHandle: SessionHandle;
  #closing: Promise<unknown> = Promise.resolve();

  private constructor(connections: ThriftConnections, sessionHandle: SessionHandle) {
    this.#connections = connections;
    this.#sessionHandle = sessionHandle;
  }

  /** When a socket closes, the server ends only the last session opened on it. One of its own outlives no killed run. */
  static async open(connections: ThriftConnections, { ownSocket = true } = {}): Promise<ThriftSession> {
    const request = { client_protocol: TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10, username: connections.user };
    const { sessionHandle } = checked(await connections.call((driver) => driver.openSession(request), { ownSocket }));
    return new ThriftSession(connections, sessionHandle);
  }

  /**
   * A statement sent with `runAsync: false` has no handle until it ends, so it could not be cancelled. Waiting
   * is still not polling: the server holds a status request and answers it the moment the statement ends.
   */
  async run(statement: string, signal?: AbortSignal, limitSeconds?: number): Promise<Row[]> {
    signal?.throwIfAborted();
    // The driver's type says Buffer, but Thrift writes a 64-bit field from a number.
    const queryTimeout = limitSeconds as unknown as Buffer | undefined;
    const request = { sessionHandle: this.#sessionHandle, statement, runAsync: true, queryTimeout };
    const started = this.#call((driver) => driver.executeStatement(request));
    const end = (how: "cancelOperation" | "closeOperation") =>
      started.then(({ operationHandle }) => this.#call((driver) => driver[how]({ operationHandle }))).catch(() => {});
    try {
      const result = started.then(({ operationHandle }) => this.#result(operationHandle));
      return await (signal ? unlessAborted(result, signal) : result);
    } catch (error) {
      if (signal?.aborted) await Promise.race([end("cancelOperation"), sleep(CANCEL_WAIT_MS, null, { ref: false })]);
      throw error;
    } finally {
      // After the caller has had the last row, and so has stopped its clock.
      this.#closing = setImmediate().then(() => end("closeOperation"));
    }
  }

  /** Waits until the last statement has been closed. */
  async idle(): Promise<void> {
    await Promise.race([this.#closing, sleep(CANCEL_WAIT_MS, null, { ref: false })]);
  }

  /** The cheapest call that the server answers. */
  async askName(): Promise<void> {
    const request = { sessionHandle: this.#sessionHandle, infoType: TGetInfoType.CLI_SERVER_NAME };
    await this.#call((driver) => driver.getInfo(request));
  }

  /** The same session, for when the sockets that it was opened on are lost. */
  over(connections: ThriftConnections): ThriftSession {
    return new ThriftSession(connections, this.#sessionHandle);
  }

  async close(): Promise<void> {
    await this.#call((driver) => driver.closeSession({ sessionHandle: this.#sessionHandle }));
  }

  async #result(operationHandle: OperationHandle): Promise<Row[]> {
    for (;;) {
      const status = await this.#call((driver) => driver.getOperationStatus({ operationHandle }));
      if (status.operationState === State.FINISHED_STATE) break;
      if (status.operationState === State.TIMEDOUT_STATE) throw new Error("The server ended the query at its timeout.");
      if (!UNFINISHED.includes(status.operationState)) throw sparkError(status.errorMessage ?? undefined);
    }
    const rows: Row[] = [];
    const fits = resultMeter();
    const request = { operationHandle, orientation: TFetchOrientation.FETCH_NEXT, maxRows: FETCH_ROWS };
    for (;;) {
      const { results } = await this.#call((driver) => driver.fetchResults(request));
      const batch = decodeRows((results?.columns ?? []) as unknown as ThriftColumn[]);
      if (!batch.every(fits)) throw new TooManyRows();
      rows.push(...batch);
      // Spark never sets hasMoreRows, but it fills every batch except the last.
      if (batch.length < FETCH_ROWS) return rows;
    }
  }

  async #call<T extends { status: Status }>(request: (driver: hive.HiveDriver) => Promise<T>): Promise<T> {
    return checked(await this.#connections.call(request));
  }
}

function checked<T extends { status: Status }>(response: T): T {
  if (response.status.statusCode < TStatusCode.ERROR_STATUS) return response;
  throw sparkError(response.status.errorMessage ?? undefined);
}
