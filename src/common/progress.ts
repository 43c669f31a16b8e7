/** How long work tells its caller where it stands. Only the command line prints it. */
export interface Progress {
  /** Runs `work` as one named step. `update` replaces the step's status line. */
  step<T>(title: string, work: (update: (status: string) => void) => Promise<T>): Promise<T>;
  /** A line that stays on screen. */
  notice(message: string): void;
}
