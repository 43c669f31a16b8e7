/** An engine's own settings by name, as a scenario gives them. */
export type Settings = Record<string, string | number | boolean>;
